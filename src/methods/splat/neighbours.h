/* How closely points lie to one another. */
#ifndef MOTE_METHODS_SPLAT_NEIGHBOURS_H
#define MOTE_METHODS_SPLAT_NEIGHBOURS_H

#include "base/error.h"

/* For each point of [count][3], its mean distance to the three nearest others; zero if alone. */
bool neighbour_distances(const float *points, uint32_t count, float *distances, mote_error *err);

#endif
