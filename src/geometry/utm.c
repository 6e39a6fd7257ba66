#include "geometry/utm.h"

#include "base/portable_math.h"

#define DEGREE (M_PI / 180)
#define EQUATORIAL_RADIUS 6378137.0
#define FLATTENING (1 / 298.257223563)
#define CENTRAL_SCALE 0.9996
#define FALSE_EASTING 5e5
#define FALSE_NORTHING 1e7 /* south of the equator */

enum {
    FIRST_NORTHERN = 32601,
    FIRST_SOUTHERN = 32701,
    ZONES = 60,
    ZONE_WIDTH = 6, /* degrees */
};

uint32_t utm_zone_of(geodetic_position position)
{
    uint32_t column = (uint32_t)((remainder(position.longitude, 360) + 180) / ZONE_WIDTH) % ZONES;
    return column + (position.latitude < 0 ? FIRST_SOUTHERN : FIRST_NORTHERN);
}

static double inverse_tanh(double x)
{
    return (portable_log1p(x) - portable_log1p(-x)) / 2;
}

/* Krueger's series (1912) in the third flattening, to the third order: good to a millimetre. */
vec3 utm_project(uint32_t zone, geodetic_position position)
{
    const double n = FLATTENING / (2 - FLATTENING), eccentricity = 2 * sqrt(n) / (1 + n);
    const double terms[] = {n / 2 - 2 * n * n / 3 + 5 * n * n * n / 16,
                            13 * n * n / 48 - 3 * n * n * n / 5, 61 * n * n * n / 240};
    bool is_southern = zone >= FIRST_SOUTHERN;
    double meridian =
        (zone - (is_southern ? FIRST_SOUTHERN : FIRST_NORTHERN) + 0.5) * ZONE_WIDTH - 180;
    double longitude = (position.longitude - meridian) * DEGREE;
    double sine = portable_sin(position.latitude * DEGREE);

    /* On the conformal sphere. */
    double sin_latitude =
        portable_tanh(inverse_tanh(sine) - eccentricity * inverse_tanh(eccentricity * sine));
    double cos_latitude = sqrt(1 - sin_latitude * sin_latitude);
    double xi = portable_atan2(sin_latitude, cos_latitude * portable_cos(longitude));
    double eta = inverse_tanh(cos_latitude * portable_sin(longitude));

    double east = eta, north = xi;
    for (int i = 0; i < 3; i++) {
        double order = 2 * (i + 1), growth = portable_exp(order * eta);
        east += terms[i] * portable_cos(order * xi) * (growth - 1 / growth) / 2;
        north += terms[i] * portable_sin(order * xi) * (growth + 1 / growth) / 2;
    }
    double radius = CENTRAL_SCALE * EQUATORIAL_RADIUS / (1 + n) * (1 + n * n / 4);
    return (vec3){FALSE_EASTING + radius * east, is_southern * FALSE_NORTHING + radius * north,
                  position.altitude};
}
