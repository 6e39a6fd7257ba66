/* A hash grid's features, and their gradient by position. An item takes one sample. */
#include "ops/hash_grid.h"

/* All samples pass through one level before the next, so that its entries stay in the cache. */
KERNEL encode_samples(global const grid_level *restrict levels, uint level_count,
                      global const entry *restrict entries, uint padded_count,
                      global float *restrict table, encoding_rows rows)
{
    uint item = get_global_id(0), level = item / padded_count;
    if (level >= level_count)
        return;
    global float *sample = table + sample_start(rows.height, item - level * padded_count);
    corners found;
    find_corners(levels + level, &ROW(sample, rows.inputs), &found);
    interpolate(&found, 0, entries, &ROW(sample, rows.features + level * FEATURES));
}

KERNEL encode_backward(global const grid_level *restrict levels, uint level_count,
                       global const entry *restrict entries, uint padded_count,
                       global float *restrict table, encoding_rows rows)
{
    if (get_global_id(0) >= padded_count)
        return;
    global float *sample = table + sample_start(rows.height, get_global_id(0));
    float sums[DIMENSIONS] = {0.0f};
    for (uint level = 0; level < level_count; level++) {
        corners found;
        find_corners(levels + level, &ROW(sample, rows.inputs), &found);
        add_slopes(&found, levels[level].scale, entries,
                   &ROW(sample, rows.d_features + level * FEATURES), sums);
    }
    store_slopes(sums, sample, rows);
}
