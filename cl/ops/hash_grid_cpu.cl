/* A hash grid's features, and their gradient by position. An item takes a run of samples. */
#include "ops/hash_grid_walk.h"

/* All samples pass through one level before the next, so that its entries stay in the cache. */
KERNEL encode_samples(global const grid_level *restrict levels, uint level_count,
                      global const entry *restrict entries, uint padded_count,
                      global float *restrict table, encoding_rows rows)
{
    uint runs = divide_up(padded_count, HASH_GRID_CPU_RUN), level = get_global_id(0) / runs;
    uint start = get_global_id(0) % runs * HASH_GRID_CPU_RUN;
    if (level >= level_count)
        return;
    level_walk walk;
    start_walk(&walk, levels, level, entries, table, rows, rows.features, start,
               min(start + HASH_GRID_CPU_RUN, padded_count));
    for (; walk.first < walk.end; walk.first += LANES) {
        const corners *found = take_corners(&walk);
        global float *sample = table + sample_start(rows.height, walk.first);
        _Pragma("unroll 1") for (uint lane = 0; lane < LANES; lane++)
        {
            prefetch_entries(&walk, lane);
            interpolate(found, lane, entries, &ROW(sample + lane, walk.first_row));
        }
    }
}

KERNEL encode_backward(global const grid_level *restrict levels, uint level_count,
                       global const entry *restrict entries, uint padded_count,
                       global float *restrict table, encoding_rows rows)
{
    uint start = get_global_id(0) * HASH_GRID_CPU_RUN;
    uint end = min(start + HASH_GRID_CPU_RUN, padded_count);
    vfloat sums[HASH_GRID_CPU_RUN / LANES][DIMENSIONS] = {{0.0f}};
    for (uint level = 0; level < level_count; level++) {
        level_walk walk;
        start_walk(&walk, levels, level, entries, table, rows, rows.d_features, start, end);
        for (; walk.first < end; walk.first += LANES) {
            const corners *found = take_corners(&walk);
            global const float *sample = table + sample_start(rows.height, walk.first);
            _Pragma("unroll 1") for (uint lane = 0; lane < LANES; lane++)
                prefetch_entries(&walk, lane);
            add_slopes(found, levels[level].scale, entries, &ROW(sample, walk.first_row),
                       sums[(walk.first - start) / LANES]);
        }
    }
    for (uint first = start; first < end; first += LANES)
        store_slopes(sums[(first - start) / LANES], table + sample_start(rows.height, first), rows);
}
