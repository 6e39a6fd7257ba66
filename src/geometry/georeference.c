#include "geometry/georeference.h"

#include "base/number.h"
#include "base/path.h"
#include "base/portable_math.h"

#include <stdio.h>
#include <string.h>

/* The WGS 84 ellipsoid. */
#define EQUATORIAL_RADIUS 6378137.0
#define FLATTENING (1 / 298.257223563)
#define ECCENTRICITY_SQUARED (FLATTENING * (2 - FLATTENING))

#define RADIANS (M_PI / 180)
#define SEPARATORS " \t,"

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
static double rounded_degrees(double degrees)
{
    return round(degrees * 1e6) / 1e6;
}

static geodetic_position geodetic_of(vec3 geocentric)
{
    double from_axis = portable_hypot(geocentric.x, geocentric.y), latitude = 0;
    /* Each round gains over two digits. */
    for (int i = 0; i < 8; i++)
        latitude = portable_atan2(geocentric.z + ECCENTRICITY_SQUARED * normal_length(latitude) *
                                                     portable_sin(latitude),
                                  from_axis);
    return (geodetic_position){
        latitude / RADIANS, portable_atan2(geocentric.y, geocentric.x) / RADIANS,
        from_axis * portable_cos(latitude) + geocentric.z * portable_sin(latitude) -
            EQUATORIAL_RADIUS * EQUATORIAL_RADIUS / normal_length(latitude)};
}

georeference georeference_under(vec3 geocentric)
{
    geodetic_position position = geodetic_of(geocentric);
    return (georeference){.kind = GEOREFERENCE_TOPOCENTRIC,
                          .latitude = rounded_degrees(position.latitude),
                          .longitude = rounded_degrees(position.longitude)};
}

static geodetic_position origin_of(const georeference *frame)
{
    return (geodetic_position){frame->latitude, frame->longitude, frame->altitude};
}

static vec3 zenith(geodetic_position position)
{
    double latitude = position.latitude * RADIANS, longitude = position.longitude * RADIANS;
    return (vec3){portable_cos(latitude) * portable_cos(longitude),
                  portable_cos(latitude) * portable_sin(longitude), portable_sin(latitude)};
}

/* East, north and up, in geocentric coordinates. */
static void find_axes(const georeference *frame, vec3 axes[3])
{
    axes[0] = (vec3){-portable_sin(frame->longitude * RADIANS),
                     portable_cos(frame->longitude * RADIANS), 0};
    axes[2] = zenith(origin_of(frame));
    axes[1] = vec3_cross(axes[2], axes[0]);
}

vec3 georeference_geocentric(geodetic_position position)
{
    vec3 up = zenith(position);
    double normal = normal_length(position.latitude * RADIANS);
    vec3 point = vec3_scale(up, normal + position.altitude);
    point.z -= ECCENTRICITY_SQUARED * normal * up.z;
    return point;
}

geodetic_position georeference_position(const georeference *frame, vec3 point)
{
    vec3 axes[3];
    find_axes(frame, axes);
    return geodetic_of(
        vec3_add(georeference_geocentric(origin_of(frame)), vec3_combine(axes, point)));
}

vec3 georeference_direction(const georeference *frame, vec3 geocentric)
{
    vec3 axes[3];
    find_axes(frame, axes);
    return vec3_dots(axes, geocentric);
}

vec3 georeference_point(const georeference *frame, vec3 geocentric)
{
    return georeference_direction(frame,
                                  vec3_sub(geocentric, georeference_geocentric(origin_of(frame))));
}

georeference_text georeference_format(const georeference *frame)
{
    georeference_text result = {""};
    if (frame->kind == GEOREFERENCE_TOPOCENTRIC)
        snprintf(result.text, sizeof result.text, "WGS84 %s %s %s",
                 format_real(frame->latitude).text, format_real(frame->longitude).text,
                 format_real(frame->altitude).text);
    if (frame->kind == GEOREFERENCE_PROJECTED)
        snprintf(result.text, sizeof result.text, "EPSG:%u %s %s %s", frame->epsg,
                 format_real(frame->offset.x).text, format_real(frame->offset.y).text,
                 format_real(frame->offset.z).text);
    return result;
}

static bool take_word(const char **text, const char *word)
{
    *text += strspn(*text, SEPARATORS);
    size_t length = strlen(word);
    for (size_t i = 0; i < length; i++)
        TRY(path_lower_case((*text)[i]) == word[i]);
    *text += length;
    return true;
}

/* The whole text must be so many numbers. */
static bool take_numbers(const char *text, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = scan_real(text, &end);
        TRY(end != text && fabs(numbers[i]) < 1e9);
        text = end + strspn(end, SEPARATORS);
    }
    return !*text;
}

bool georeference_parse(const char *text, georeference *frame)
{
    double v[4];
    if (take_word(&text, "wgs84")) {
        TRY(take_numbers(text, v, 3) && fabs(v[0]) <= 90 && fabs(v[1]) <= 180);
        *frame = (georeference){GEOREFERENCE_TOPOCENTRIC, v[0], v[1], .altitude = v[2]};
        return true;
    }
    TRY(take_word(&text, "epsg:") && take_numbers(text, v, 4) && v[0] >= 1 && v[0] == floor(v[0]));
    *frame = (georeference){GEOREFERENCE_PROJECTED, .epsg = (uint32_t)v[0], vec3_of(v + 1)};
    return true;
}
