/* The multiresolution hash encoding, and its gradient by position. */
#include "ops/hash_grid.h"

/* All samples pass through one level before the next, so that its entries stay in the cache. */
KERNEL encode_samples(global const grid_level *restrict levels, uint level_count,
                      global const entry *restrict entries, uint padded_count,
                      global float *restrict table, encoding_rows rows)
{
    uint item = get_global_id(0), per_level = padded_count / LANES, level = item / per_level;
    if (level >= level_count)
        return;
    global float *sample =
        table + sample_start(rows.height, (size_t)(item - level * per_level) * LANES);
    corners found;
    find_corners(levels + level, &ROW(sample, rows.inputs), &found);
    _Pragma("unroll 1") for (uint lane = 0; lane < LANES; lane++)
    {
        entry_parts sum = {(entry)0.0f};
        UNROLL
        for (int corner = 0; corner < CORNERS; corner++)
            sum.whole = fma(entries[found.entries[corner].lanes[lane]],
                            (entry)found.weights[corner].lanes[lane], sum.whole);
        UNROLL
        for (int i = 0; i < FEATURES; i++)
            ROW(sample + lane, rows.features + level * FEATURES + i) = sum.features[i];
    }
}

/* The gradient by each corner's weight. */
INLINE void weigh_corners(corners *found, global const entry *entries, global const float *sample,
                          uint first_row)
{
    _Pragma("unroll 1") for (uint lane = 0; lane < LANES; lane++)
    {
        entry gradient = load_entry_rows(sample + lane, first_row);
        UNROLL
        for (int corner = 0; corner < CORNERS; corner++) {
            entry_parts terms = {entries[found->entries[corner].lanes[lane]] * gradient};
            float sum = 0;
            UNROLL
            for (int i = 0; i < FEATURES; i++)
                sum += terms.features[i];
            found->weights[corner].lanes[lane] = sum;
        }
    }
}

KERNEL encode_backward(global const grid_level *restrict levels, uint level_count,
                       global const entry *restrict entries, uint padded_count,
                       global float *restrict table, encoding_rows rows)
{
    size_t first = get_global_id(0) * LANES;
    if (first >= padded_count)
        return;
    global float *sample = table + sample_start(rows.height, first);
    vfloat sums[DIMENSIONS] = {0.0f};
    for (uint level = 0; level < level_count; level++) {
        corners found;
        find_corners(levels + level, &ROW(sample, rows.inputs), &found);
        weigh_corners(&found, entries, sample, rows.d_features + level * FEATURES);
        UNROLL
        for (int i = 0; i < DIMENSIONS * CORNERS; i++) {
            int axis = i / CORNERS, corner = i % CORNERS;
            vfloat across = 1.0f;
            UNROLL
            for (int other = 0; other < DIMENSIONS; other++)
                if (other != axis)
                    across *= found.shares[other][corner >> other & 1];
            float slope = corner >> axis & 1 ? levels[level].scale : -levels[level].scale;
            sums[axis] = fused(across * slope, found.weights[corner].whole, sums[axis]);
        }
    }
    UNROLL
    for (int axis = 0; axis < DIMENSIONS; axis++) {
        /* Outside the box, the encoding is that of the nearest face. */
        vfloat position = ROW_LANES(sample, rows.inputs + axis);
        ROW_LANES(sample, rows.d_inputs + axis) =
            position < 0.0f || position > 1.0f ? (vfloat)0.0f : sums[axis];
    }
}
