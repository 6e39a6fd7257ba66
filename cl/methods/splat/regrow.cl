/* Lays out the rows that each splat becomes, along a Morton curve if asked. */
#define SCALAR_LANES
#include "base/maths.h"
#include "methods/splat/layout.h"

#define AXIS_BITS (PLACE_KEY_BITS / 3)

/* All of space is drawn into a cube, whose middle half holds what lies within the radius. */
INLINE uint cell_of(float offset, float radius)
{
    float share = offset / (radius + magnitude(offset));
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

KERNEL regrow_place_keys(global const float *means, uint count, curve_frame frame,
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
KERNEL regrow_rank_rows(global const uint *order, global const uint *starts, uint count,
                        global uint *ranked_rows)
{
    size_t rank = get_global_id(0);
    if (rank < count)
        ranked_rows[rank] = starts[order[rank] + 1] - starts[order[rank]];
}

KERNEL regrow_unrank_starts(global const uint *order, global const uint *ranked_starts, uint count,
                            global uint *starts)
{
    size_t rank = get_global_id(0);
    if (rank < count)
        starts[order[rank]] = ranked_starts[rank];
}
