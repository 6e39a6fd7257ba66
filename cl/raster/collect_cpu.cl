/* The cpu family's sum over tiles. */
#define PLANES (COLOUR_CHANNELS + VARIANT)
#include "raster/footprint.h"

#define QUADS (CPU_SUM_ROW / 4)

/*
 * A splat's pairs lie together, in reading order. Each band carries on from the last one's
 * total, so the additions are the same however the picture was cut.
 */
KERNEL collect_sums(global const float4 *restrict pair_sums,
                    global const uint *restrict pair_starts, uint count, uint is_first_band,
                    global float4 *restrict screen_sums)
{
    size_t splat = get_global_id(0);
    if (splat >= count)
        return;
    global float4 *out = screen_sums + splat * QUADS;
    float4 sums[QUADS];
    UNROLL
    for (int i = 0; i < QUADS; i++)
        sums[i] = is_first_band ? (float4)0.0f : out[i];
    for (size_t pair = pair_starts[splat]; pair < pair_starts[splat + 1]; pair++) {
        UNROLL
        for (int i = 0; i < QUADS; i++)
            sums[i] += pair_sums[pair * QUADS + i];
    }
    UNROLL
    for (int i = 0; i < QUADS; i++)
        out[i] = sums[i];
}
