/*
 * Orders projected splats by tile and depth. When a picture has more splat-tile pairs than fit, its
 * tiles are cut into bands that are binned one at a time. A band may end in the middle of a row,
 * so room for one pair per splat is always enough.
 */
#ifndef MOTE_RASTER_BINNING_H
#define MOTE_RASTER_BINNING_H

#include "cl/raster/layout.h"
#include "ops/planes.h"
#include "ops/sort.h"

typedef struct band_plan {
    raster_band band;
    uint32_t pairs;
} band_plan;

/* A zeroed one is ready for use. */
typedef struct binning {
    uint32_t splat_count;
    buffer footprints;
    /*
     * Projection puts each splat's depth in the keys. The gpu family then lists the splats that
     * have pairs, sorts them, and takes them in that order. The cpu family takes all, as stored.
     */
    sorter by_depth;
    uint32_t listed_count;
    buffer pair_starts; /* for each splat in that order, its first pair before sorting */
    /*
     * The values are the pairs' splats. In the cpu family the keys end up as those, and the values
     * are the pairs' places before sorting.
     */
    sorter by_tile;
    buffer owners; /* cpu family: the splat at each place */
    uint32_t pair_capacity;
    buffer tile_starts;
    buffer block_starts; /* gpu family: see bin_list */
    scan_scratch scan;
    bool is_counting;
    struct {
        uint32_t total, listed; /* the total is of the pairs and the listed splats */
    } counted;

    band_plan *bands;
    size_t band_count, band_capacity;
    size_t loaded_band;
} binning;

uint64_t binning_tile_count(kernel_family family, uint32_t width, uint32_t height);

/* Makes room for projection to fill the footprints and the depth sort. */
void binning_reserve(device *dev, binning *bins, uint32_t splat_count);
/* Starts counting the pairs, unless it has been started since projection. */
void binning_count(device *dev, binning *bins, const planes *picture);
/* Plans the bands. Waits for that count, and once more when there are several. */
bool binning_plan(device *dev, binning *bins, const planes *picture, uint32_t max_pairs,
                  mote_error *err);
/* Fills by_tile and tile_starts for a band, unless they hold it already. */
void binning_load(device *dev, binning *bins, size_t band);
/* After planning: a float for each splat, valid for those that have pairs. */
void binning_copy_depths(device *dev, const binning *bins, buffer *depths);
/* The splat of each pair of that band, by tile and then by depth. */
const buffer *binning_splats(const device *dev, const binning *bins);
void binning_free(device *dev, binning *bins);

/*
 * Bounds the work in one launch of a blend. Its time follows the pairs, not the tiles, so the gpu
 * family takes each tile's pairs in slices, front to back, with a launch for each.
 */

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
