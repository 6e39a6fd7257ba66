/* Where a dataset's coordinates lie on the Earth. */
#ifndef MOTE_GEOMETRY_GEOREFERENCE_H
#define MOTE_GEOMETRY_GEOREFERENCE_H

#include "geometry/vec3.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum georeference_kind {
    GEOREFERENCE_NONE,
    GEOREFERENCE_TOPOCENTRIC, /* on the plane that touches the Earth at the origin */
    GEOREFERENCE_PROJECTED,   /* on a map's grid */
} georeference_kind;

/* In either kind, coordinates are metres east, north and up. */
typedef struct georeference {
    georeference_kind kind;
    double latitude, longitude, altitude; /* of a topocentric origin: degrees and metres, WGS 84 */
    uint32_t epsg;                        /* the code of a projection */
    vec3 offset;                          /* the origin's place in that projection */
} georeference;

/* Degrees and metres, WGS 84. */
typedef struct geodetic_position {
    double latitude, longitude, altitude;
} geodetic_position;

vec3 georeference_geocentric(geodetic_position position);
/* Of a point in a topocentric frame. */
geodetic_position georeference_position(const georeference *frame, vec3 point);

/* Whether a position can be a geocentric (ECEF) one, near the Earth's surface. */
bool georeference_is_geocentric(vec3 position);
/* A topocentric frame at altitude zero, under or over a geocentric position. */
georeference georeference_under(vec3 geocentric);
/* From geocentric coordinates to those of a topocentric frame. */
vec3 georeference_direction(const georeference *frame, vec3 geocentric);
vec3 georeference_point(const georeference *frame, vec3 geocentric);

#define GEOREFERENCE_EXAMPLE "WGS84 46.8427 -91.9942 160"

typedef struct georeference_text {
    char text[128];
} georeference_text;

/* "WGS84 LATITUDE LONGITUDE ALTITUDE", "EPSG:CODE X Y Z", or nothing for none. */
georeference_text georeference_format(const georeference *frame);
/* Of the first two. */
bool georeference_parse(const char *text, georeference *frame);

#endif
