/* What both strategies use: the order of the new rows, and the lowering of opacities. */
#define SCALAR_LANES
#include "base/maths.h"
#include "methods/splat/layout.h"

#define AXIS_BITS (MORTON_KEY_BITS / 3)

/* All of space is contracted into a cube, whose middle half holds what lies within the radius. */
INLINE uint cell_of(float offset, float radius)
{
    float share = quotient(offset, radius + magnitude(offset));
    float cell = is_finite(share) ? (share + 1) * (1 << (AXIS_BITS - 1)) : 0.0f;
    return min((uint)cell, (1U << AXIS_BITS) - 1);
}

INLINE uint spread_bits(uint bits)
{
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
}

KERNEL refine_morton_keys(global const float *means, uint count, morton_frame frame,
                          global uint *keys, global uint *order)
{
    size_t splat = get_global_id(0);
    if (splat >= count)
        return;
    keys[splat] = spread_bits(cell_of(means[3 * splat] - frame.x, frame.radius)) |
                  spread_bits(cell_of(means[3 * splat + 1] - frame.y, frame.radius)) << 1 |
                  spread_bits(cell_of(means[3 * splat + 2] - frame.z, frame.radius)) << 2;
    order[splat] = splat;
}

/* `starts` has been scanned in the stored order. */
KERNEL refine_sort_counts(global const uint *order, global const uint *starts, uint count,
                          global uint *sorted_counts)
{
    size_t sorted = get_global_id(0);
    if (sorted < count)
        sorted_counts[sorted] = starts[order[sorted] + 1] - starts[order[sorted]];
}

KERNEL refine_unsort_starts(global const uint *order, global const uint *sorted_starts, uint count,
                            global uint *starts)
{
    size_t sorted = get_global_id(0);
    if (sorted < count)
        starts[order[sorted]] = sorted_starts[sorted];
}

/* What is left of an opacity that would fall below zero; such a splat is not drawn. */
#define FADED 1e-4f

KERNEL limit_opacity(global float *logits, uint count, float limit)
{
    lane_rows rows = rows_of_item(count);
    if (has_rows(rows))
        store_column(at_most(load_column(logits, rows, 1, 0), limit), logits, rows, 1, 0);
}

KERNEL decay_opacity(global float *logits, uint count, float decay)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vfloat opacity = sigmoid(load_column(logits, rows, 1, 0));
    store_column(logit(within(opacity - decay, FADED, 1 - FADED)), logits, rows, 1, 0);
}
