/*
 * Adam on the harmonics' coefficients, with a work-group per block. Their gradient, four fifths of
 * a splat's, is formed from factors in local memory, while neighbouring items take neighbouring
 * coefficients.
 */
#include "methods/splat/harmonics.h"
#include "ops/adam.h"

#define ROW (3 * COEFFICIENTS)

KERNEL sh_adam_step(global float *restrict sh, global float *restrict first_moments,
                    global float *restrict second_moments, global const float *restrict means,
                    global const float *restrict d_colours, uint count, shading light,
                    float constant_rate, float higher_rate, adam_rates rates)
{
    local float bases[SH_ADAM_BLOCK][17]; /* the spare column staggers the banks */
    size_t first = get_group_id(0) * SH_ADAM_BLOCK;
    uint splats = min((size_t)SH_ADAM_BLOCK, count - first);
    FOR_EACH_LANE (i, splats)
        vstore16(harmonics(sight_line(means, first + i, light), light), 0, bases[i]);
    local_barrier();

    FOR_EACH_LANE (i, splats * ROW) {
        uint harmonic = i % COEFFICIENTS;
        /* Until a harmonic is in use its moments are zero, and so is its update. */
        if (harmonic >= light.coefficients)
            continue;
        float gradient = bases[i / ROW][harmonic] * d_colours[3 * first + i / COEFFICIENTS];
        lane_rows at = {first * ROW + i, (size_t)count * ROW};
        adam_update(sh, first_moments, second_moments, at, gradient,
                    harmonic == 0 ? constant_rate : higher_rate, rates);
    }
}
