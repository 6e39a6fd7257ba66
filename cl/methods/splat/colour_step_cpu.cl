/* The harmonics' update, with a work-item for a vector of splats and then a vector per channel. */
#include "methods/splat/colour_step.h"

INLINE void update_with_own_moments(global float *sh, global float *first_moments,
                                    global float *second_moments, size_t splat, float16 basis,
                                    const float d_colour[3], colour_update update, adam_rates rates)
{
    /* Each channel stores all 16 harmonics; the next overwrites those that are not kept. */
    float gradients[ROW + 16];
    UNROLL
    for (uint channel = 0; channel < 3; channel++) {
        PRIVATE8(gradients + channel * COEFFICIENTS) = basis.lo * d_colour[channel];
        PRIVATE8(gradients + channel * COEFFICIENTS + 8) = basis.hi * d_colour[channel];
    }
    UNROLL
    for (uint i = 0; i < ROW; i += LANES) {
        uint8 harmonic = (i + as_uint8(LANE_NUMBERS)) % COEFFICIENTS;
        lane_rows at = {i, ROW};
        adam_update(sh + splat * ROW, first_moments + splat * ROW, second_moments + splat * ROW, at,
                    PRIVATE8(gradients + i),
                    harmonic == 0 ? (float8)update.constant_rate : (float8)update.higher_rate,
                    rates);
    }
}

/* For a splat that was reached, `colours` ends up as the gradient by its mean. */
KERNEL colour_step(global float *restrict sh, global float *restrict first_moments,
                   global float *restrict second_moments, global const float *restrict means,
                   global const float *restrict radii,
                   global const screen_sum *restrict screen_sums, float sum_unit, uint count,
                   sh_params params, colour_update update, adam_rates rates,
                   global float *restrict colours)
{
    size_t first = get_global_id(0) * COLOUR_STEP_BLOCK;
    for (lane_rows rows = {first, count}; rows.first < first + COLOUR_STEP_BLOCK && has_rows(rows);
         rows.first += LANES) {
        if (update.is_sparse && !any_lane(load_column(radii, rows, 1, 0) > 0.0f))
            continue;
        float8 d_colours[3], constant_steps[3], higher_steps[3];
        int8 reached = load_colour_gradient(d_colours, screen_sums, sum_unit, colours, rows);
        int8 applies = reached || (int8)update.is_sparse == 0;
        if (!any_lane(applies))
            continue;
        if (update.shares_moments) {
            UNROLL
            for (uint channel = 0; channel < 3; channel++)
                shared_steps(first_moments, second_moments, rows, channel, d_colours[channel],
                             applies, update, rates, &constant_steps[channel],
                             &higher_steps[channel]);
        }
        sight_line line = sight_line_of(means, rows, params);
        store_vec3(direction_gradient(sh, rows, line, params, d_colours), colours, rows);
        float16 bases[LANES];
        find_bases(bases, line, params);

        for (uint lane = 0; lane < LANES && rows.first + lane < count; lane++) {
            size_t splat = rows.first + lane;
            if (!((const int *)&applies)[lane])
                continue;
            float d_colour[3] = {OF_LANE(d_colours, 0), OF_LANE(d_colours, 1),
                                 OF_LANE(d_colours, 2)};
            float16 basis = bases[lane];
            if (!update.shares_moments) {
                update_with_own_moments(sh, first_moments, second_moments, splat, basis, d_colour,
                                        update, rates);
                continue;
            }
            UNROLL
            for (uint channel = 0; channel < 3; channel++) {
                float16 steps = basis * OF_LANE(higher_steps, channel);
                steps.s0 = OF_LANE(constant_steps, channel);
                store_channel(stepped_channel(load_channel(sh, splat, channel), steps, update), sh,
                              splat, channel);
            }
        }
    }
}
