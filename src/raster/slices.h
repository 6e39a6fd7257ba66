/*
 * Bounds the work in one launch of a blend. Its time follows the pairs, not the tiles, so the gpu
 * family takes each tile's pairs in slices, front to back, with a launch for each.
 */
#ifndef MOTE_RASTER_SLICES_H
#define MOTE_RASTER_SLICES_H

#include "raster/binning.h"

typedef struct slice_limits {
    uint64_t launch_groups; /* see launch_group_limit() */
    uint32_t loop_limit;    /* see device_info */
    uint32_t group_size;
} slice_limits;

typedef struct slice_plan {
    raster_slice slice; /* the first */
    uint32_t count;
} slice_plan;

slice_plan slices_plan(const band_plan *band, uint32_t splat_count, slice_limits limits);

/* The cpu family takes a tile whole, so it must refuse what could outrun a device's loop limit. */
bool slices_check_whole(const band_plan *band, uint32_t splat_count, const device_info *info,
                        mote_error *err);

#endif
