/* A hash grid's gradient. One work-item owns a level and adds its samples in order, so floats do.
 */
#include "ops/hash_grid_walk.h"

KERNEL scatter_gradients(global const grid_level *restrict levels, uint level_count,
                         uint padded_count, global const float *restrict table, encoding_rows rows,
                         float units, global entry *restrict sums)
{
    (void)units;
    uint level = get_global_id(0);
    if (level >= level_count)
        return;
    level_walk walk;
    start_walk(&walk, levels, level, sums, table, rows, rows.d_features, 0, padded_count);
    for (; walk.first < walk.end; walk.first += LANES) {
        const corners *found = take_corners(&walk);
        global const float *sample = table + sample_start(rows.height, walk.first);
        _Pragma("unroll 1") for (uint lane = 0; lane < LANES; lane++)
        {
            prefetch_entries(&walk, lane);
            entry_parts gradient;
            UNROLL
            for (int i = 0; i < FEATURES; i++)
                gradient.features[i] = ROW(sample + lane, walk.first_row + i);
            UNROLL
            for (int corner = 0; corner < CORNERS; corner++) {
                global entry *sum = sums + found->entries[corner].lanes[lane];
                *sum = fma(gradient.whole, (entry)found->weights[corner].lanes[lane], *sum);
            }
        }
    }
}
