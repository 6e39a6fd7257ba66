/*
 * A hash grid's gradient, in fixed point. Neighbouring work-items take the features of one sample,
 * so their atomics fall in one line of the cache.
 */
#include "base/fixed_point.h"
#include "ops/hash_grid.h"

KERNEL scatter_gradients(global const grid_level *restrict levels, uint level_count,
                         uint padded_count, global const float *restrict table, encoding_rows rows,
                         float units, volatile global uint *sums)
{
    uint item = get_global_id(0) / FEATURES, feature = get_global_id(0) % FEATURES;
    uint level = item / padded_count;
    if (level >= level_count)
        return;
    global const float *sample = table + sample_start(rows.height, item - level * padded_count);
    float gradient = ROW(sample, rows.d_features + level * FEATURES + feature);
    if (gradient == 0 || !is_finite(gradient))
        return;
    float amount = within(gradient * units, -HASH_GRID_MOST_UNITS, HASH_GRID_MOST_UNITS);
    corners found;
    find_corners(levels + level, &ROW(sample, rows.inputs), &found);
    UNROLL
    for (int corner = 0; corner < CORNERS; corner++)
        fixed_add(sums + 2 * ((size_t)found.entries[corner].whole * FEATURES + feature),
                  amount * found.weights[corner].whole);
}
