/*
 * The harmonics' update, with a work-group per block. A lane per splat leaves the gradient's
 * factors in local memory; then neighbouring items take neighbouring coefficients.
 */
#include "methods/splat/colour_step.h"

/* For a splat that was reached, `colours` ends up as the gradient by its mean. */
KERNEL colour_step(global float *sh, global float *restrict first_moments,
                   global float *restrict second_moments, global const float *restrict means,
                   global const float *restrict radii,
                   global const screen_sum *restrict screen_sums, float sum_unit, uint count,
                   sh_params params, colour_update update, adam_rates rates,
                   global float *restrict colours)
{
    local float bases[COLOUR_STEP_BLOCK][17]; /* the spare column staggers the banks */
    /* For each channel: what its harmonics are multiplied by, and with shared moments, a step. */
    local float factors[3 * COLOUR_STEP_BLOCK], constant_steps[3 * COLOUR_STEP_BLOCK];
    size_t first = get_group_id(0) * COLOUR_STEP_BLOCK;
    uint splats = min((size_t)COLOUR_STEP_BLOCK, count - first);
    FOR_EACH_LANE (i, splats) {
        lane_rows rows = {first + i, count};
        float d_colour[3] = {0.0f, 0.0f, 0.0f};
        int reached = radii[rows.first] > 0 &&
                      load_colour_gradient(d_colour, screen_sums, sum_unit, colours, rows);
        bool applies = reached || !update.is_sparse;
        if (applies) {
            sight_line line = sight_line_of(means, rows, params);
            float16 basis;
            find_bases(&basis, line, params);
            vstore16(basis, 0, bases[i]);
            if (reached)
                store_vec3(direction_gradient(sh, rows, line, params, d_colour), colours, rows);
        }
        UNROLL
        for (uint channel = 0; channel < 3; channel++) {
            float factor = d_colour[channel], constant_step = 0;
            if (applies && update.shares_moments)
                shared_steps(first_moments, second_moments, rows, channel, d_colour[channel], true,
                             update, rates, &constant_step, &factor);
            factors[3 * i + channel] = applies ? factor : NO_GRADIENT;
            constant_steps[3 * i + channel] = constant_step;
        }
    }
    /* Other items are about to write the coefficients that have just been read. */
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    FOR_EACH_LANE (i, splats * ROW) {
        uint harmonic = i % COEFFICIENTS;
        float factor = factors[i / COEFFICIENTS];
        /* Until a harmonic is in use its moments are zero, and so is its update. */
        if (harmonic >= params.coefficients || !is_finite(factor))
            continue;
        float product = bases[i / ROW][harmonic] * factor;
        lane_rows at = {first * ROW + i, (size_t)count * ROW};
        if (!update.shares_moments)
            adam_update(sh, first_moments, second_moments, at, product,
                        harmonic == 0 ? update.constant_rate : update.higher_rate, rates);
        else if (harmonic == 0)
            sh[at.first] = within(sh[at.first] + constant_steps[i / COEFFICIENTS],
                                  -update.max_constant, update.max_constant);
        else
            sh[at.first] = within(fma(sh[at.first], update.higher_keep, product),
                                  -update.max_higher, update.max_higher);
    }
}
