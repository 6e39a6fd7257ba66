/* Making a coarser level of detail, by merging neighbouring splats. */
#ifndef MOTE_FORMATS_SPLATS_DECIMATE_H
#define MOTE_FORMATS_SPLATS_DECIMATE_H

#include "formats/splat_file.h"

/*
 * Merges until `wanted` splats are left, which is at least one. They keep their order, at the start
 * of the same arrays, and those that were not merged keep their bits. No value may be NaN.
 */
bool splats_decimate(splat_cloud *splats, uint32_t wanted, mote_error *err);

/* A splat's standard deviations, kept within a range whose products a double can hold. */
vec3 splat_deviations(const splat_cloud *splats, size_t row);

#endif
