#include "geometry/georeference.h"

#include "base/portable_math.h"

/* The WGS 84 ellipsoid. */
#define EQUATORIAL_RADIUS 6378137.0
#define FLATTENING (1 / 298.257223563)
#define ECCENTRICITY_SQUARED (FLATTENING * (2 - FLATTENING))

#define RADIANS (M_PI / 180)

/* The length of the ellipsoid's normal, from its surface to the Earth's axis. */
static double normal_length(double latitude)
{
    return EQUATORIAL_RADIUS /
           sqrt(1 - ECCENTRICITY_SQUARED * portable_pow(portable_sin(latitude), 2));
}

bool georeference_is_geocentric(vec3 position)
{
    const double greatest_altitude = 20000;
    position.z /= 1 - FLATTENING;
    return fabs(vec3_length(position) - EQUATORIAL_RADIUS) < greatest_altitude;
}

/* To a millionth of a degree, so that the origin can be printed exactly. */
static double rounded_degrees(double radians)
{
    return round(radians / RADIANS * 1e6) / 1e6;
}

georeference georeference_under(vec3 geocentric)
{
    double from_axis = portable_hypot(geocentric.x, geocentric.y), latitude = 0;
    /* Each round gains over two digits. */
    for (int i = 0; i < 8; i++)
        latitude = portable_atan2(geocentric.z + ECCENTRICITY_SQUARED * normal_length(latitude) *
                                                     portable_sin(latitude),
                                  from_axis);
    return (georeference){.kind = GEOREFERENCE_TOPOCENTRIC,
                          .latitude = rounded_degrees(latitude),
                          .longitude = rounded_degrees(portable_atan2(geocentric.y, geocentric.x))};
}

static vec3 zenith(const georeference *frame)
{
    double latitude = frame->latitude * RADIANS, longitude = frame->longitude * RADIANS;
    return (vec3){portable_cos(latitude) * portable_cos(longitude),
                  portable_cos(latitude) * portable_sin(longitude), portable_sin(latitude)};
}

vec3 georeference_direction(const georeference *frame, vec3 geocentric)
{
    vec3 east = {-portable_sin(frame->longitude * RADIANS),
                 portable_cos(frame->longitude * RADIANS), 0};
    vec3 up = zenith(frame);
    return (vec3){vec3_dot(east, geocentric), vec3_dot(vec3_cross(up, east), geocentric),
                  vec3_dot(up, geocentric)};
}

vec3 georeference_point(const georeference *frame, vec3 geocentric)
{
    vec3 up = zenith(frame);
    double normal = normal_length(frame->latitude * RADIANS);
    vec3 origin = vec3_scale(up, normal + frame->altitude);
    origin.z -= ECCENTRICITY_SQUARED * normal * up.z;
    return georeference_direction(frame, vec3_sub(geocentric, origin));
}
