/*
 * Adam on the harmonics' coefficients, with a work-item per block. Their gradient, four fifths of
 * a splat's, is formed here and never leaves the cache.
 */
#include "methods/splat/harmonics.h"
#include "ops/adam.h"

#define ROW (3 * COEFFICIENTS)

KERNEL sh_adam_step(global float *restrict sh, global float *restrict first_moments,
                    global float *restrict second_moments, global const float *restrict means,
                    global const float *restrict d_colours, uint count, shading light,
                    float constant_rate, float higher_rate, adam_rates rates)
{
    size_t first = get_global_id(0) * SH_ADAM_BLOCK;
    uint splats = min((size_t)SH_ADAM_BLOCK, count - first);
    /* Each channel stores all 16 harmonics; the next overwrites those that are not kept. */
    float gradients[SH_ADAM_BLOCK * ROW + 16];
    for (uint i = 0; i < splats; i++) {
        float16 basis = harmonics(sight_line(means, first + i, light), light);
        UNROLL
        for (uint channel = 0; channel < 3; channel++) {
            float16 gradient = basis * d_colours[3 * (first + i) + channel];
            PRIVATE8(gradients + (3 * i + channel) * COEFFICIENTS) = gradient.lo;
            PRIVATE8(gradients + (3 * i + channel) * COEFFICIENTS + 8) = gradient.hi;
        }
    }
    for (uint i = 0; i < splats * ROW; i += LANES) {
        uint8 harmonic = (i + (uint8)(0, 1, 2, 3, 4, 5, 6, 7)) % COEFFICIENTS;
        lane_rows at = {first * ROW + i, (size_t)count * ROW};
        adam_update(sh, first_moments, second_moments, at, PRIVATE8(gradients + i),
                    harmonic == 0 ? (float8)constant_rate : (float8)higher_rate, rates);
    }
}
