/* The Universal Transverse Mercator projection, on WGS 84. */
#ifndef MOTE_GEOMETRY_UTM_H
#define MOTE_GEOMETRY_UTM_H

#include "geometry/georeference.h"

/* The EPSG code of the zone that holds a position. */
uint32_t utm_zone_of(geodetic_position position);
/* Its easting, northing and altitude on such a zone's grid, in metres. */
vec3 utm_project(uint32_t zone, geodetic_position position);

#endif
