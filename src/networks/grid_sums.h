/*
 * The gradient by a hash grid's entries. The gpu family sums it in fixed point, and a caller's loss
 * can have any scale, so the units follow the gradients that have come since it was last empty.
 */
#ifndef MOTE_NETWORKS_GRID_SUMS_H
#define MOTE_NETWORKS_GRID_SUMS_H

#include "ops/hash_grid.h"

/* A zeroed one suits empty sums. */
typedef struct sum_scale {
    int exponent; /* of the units in one */
    double bound; /* of any sum */
} sum_scale;

float sum_units(sum_scale scale);

/* As hash_grid_scatter(). The gpu family waits, for a word that it finds in `scratch`. */
bool grid_sums_add(device *dev, hash_grid *grid, uint32_t samples, const buffer *table,
                   encoding_rows rows, buffer *sums, sum_scale *scale, buffer *scratch,
                   mote_error *err);
bool grid_sums_read(device *dev, const buffer *sums, sum_scale scale, uint64_t length,
                    float *gradient, mote_error *err);

#endif
