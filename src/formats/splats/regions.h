/*
 * Sorts splats that may not fit in memory into regions of space, of about equal counts, by way of a
 * scratch file. The regions are the leaves of a k-d tree, in order: a run of them is always cut
 * after its first half, rounded down.
 */
#ifndef MOTE_FORMATS_SPLATS_REGIONS_H
#define MOTE_FORMATS_SPLATS_REGIONS_H

#include "formats/splats/codec.h"
#include "geometry/kd_tree.h"

typedef struct region_store {
    uint32_t count; /* at least one; the sky is one more, after them, and may be empty */
    double span;    /* the diagonal of a box round most of the scene */

    /* Private. */
    splat_header header;     /* with the source's SH degree */
    struct region_cut *cuts; /* before each region but the first */
    uint32_t *starts;        /* the first row of each in the file, and the end */
    input_file file;
} region_store;

/* Takes three passes. `size` is about the most splats in a region. Close the store either way. */
bool region_store_fill(region_store *store, splat_output *out, uint32_t size, mote_error *err);
void region_store_close(region_store *store);

/* The centres of a region's splats, each with its index among them. The caller frees them. */
kd_point *region_store_centres(region_store *store, uint32_t region, uint32_t *count,
                               mote_error *err);
/* The splats themselves, in the order that those centres have been given. Free them either way. */
bool region_store_load(region_store *store, uint32_t region, const kd_point *order,
                       splat_cloud *cloud, mote_error *err);

#endif
