/* A hash grid's gradient. One work-item owns a level and adds its samples in order, so floats do.
 */
#include "ops/hash_grid.h"

KERNEL scatter_gradients(global const grid_level *restrict levels, uint level_count,
                         uint padded_count, global const float *restrict table, encoding_rows rows,
                         float units, global entry *restrict sums)
{
    (void)units;
    uint level = get_global_id(0);
    if (level >= level_count)
        return;
    uint first_row = rows.d_features + level * FEATURES;
    for (size_t first = 0; first < padded_count; first += LANES) {
        global const float *sample = table + sample_start(rows.height, first);
        corners found;
        find_corners(levels + level, &ROW(sample, rows.inputs), &found);
        _Pragma("unroll 1") for (uint lane = 0; lane < LANES; lane++)
        {
            entry gradient = load_entry_rows(sample + lane, first_row);
            UNROLL
            for (int corner = 0; corner < CORNERS; corner++) {
                global entry *sum = sums + found.entries[corner].lanes[lane];
                *sum = fma(gradient, (entry)found.weights[corner].lanes[lane], *sum);
            }
        }
    }
}
