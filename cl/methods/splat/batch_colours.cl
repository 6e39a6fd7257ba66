/* A step of several views: adding up what each has packed, and updating the harmonics by that. */
#define SCALAR_LANES
#include "methods/splat/colour_step.h"

/* A view lists each splat at most once. The first to reach it resets its harmonics' sums. */
KERNEL batch_add(global const uint *restrict packed, uint rows, uint width, float share,
                 float focal_length, global const float *restrict means, uint count,
                 sh_params params, global float *restrict summed, global float *restrict summed_sh)
{
    if (get_global_id(0) >= rows)
        return;
    global const uint *row = packed + get_global_id(0) * width;
    size_t splat = row[PACKED_SPLAT] & ~PACKED_IS_HIDDEN;
    if (splat >= count)
        return;
    global float *sums = summed + splat * SUMMED_WIDTH;
    if (width == PACKED_WIDTH_WITH_STATS) {
        global float *own = sums + SUMMED_STATS;
        own[STAT_GRADIENT_SUM] += as_float(row[PACKED_SCREEN_GRADIENT]);
        own[STAT_VIEWS] += 1;
        own[STAT_SCREEN_SIZE] = at_least(own[STAT_SCREEN_SIZE], as_float(row[PACKED_SCREEN_SIZE]));
    }
    if (row[PACKED_SPLAT] & PACKED_IS_HIDDEN)
        return;
    bool is_first = sums[SUMMED_VIEWS] == 0;
    UNROLL
    for (int i = 0; i < SHAPE_GRADIENTS; i++)
        sums[i] = fma(as_float(row[i]), share, sums[i]);
    sums[SUMMED_VIEWS] += 1;
    sight_line line = sight_line_of(means, (lane_rows){splat, count}, params);
    sums[SUMMED_SAMPLING_RATE] = at_least(sums[SUMMED_SAMPLING_RATE], focal_length * line.nearness);
    float16 basis;
    find_bases(&basis, line, params);
    basis *= share;
    UNROLL
    for (uint channel = 0; channel < 3; channel++) {
        float16 before = is_first ? (float16)0.0f : load_channel(summed_sh, splat, channel);
        store_channel(fma(basis, (float16)as_float(row[PACKED_COLOUR + channel]), before),
                      summed_sh, splat, channel);
    }
}

DEFINE_ADAM_MOMENTS(adam_moments16, float16, fabs)

/* A work-item for each channel of each splat. */
KERNEL batch_update_colours(global float *restrict sh, global float *restrict first_moments,
                            global float *restrict second_moments, uint count, uint in_use,
                            global const float *restrict summed,
                            global const float *restrict summed_sh, colour_update update,
                            adam_rates rates)
{
    size_t own = get_global_id(0), splat = own / 3;
    if (splat >= count)
        return;
    uint channel = (uint)(own - 3 * splat);
    bool reached = summed[splat * SUMMED_WIDTH + SUMMED_VIEWS] > 0;
    if (!reached && update.is_sparse)
        return;
    float16 gradient = reached ? load_channel(summed_sh, splat, channel) : (float16)0.0f;
    float8 squares = halved_product(gradient, gradient);
    float mean_square = quotient(sum_eights(&squares), (float)in_use);
    if (!is_finite(mean_square))
        return;
    float16 steps;
    if (update.shares_moments) {
        /* Views may cancel in the constant harmonic alone, so its square bounds no other. */
        float first;
        float scale =
            advance_shared_moments(first_moments, second_moments, (lane_rows){splat, count},
                                   channel, gradient.s0, mean_square, 1.0f, true, rates, &first);
        gradient.s0 = first;
        steps = gradient * scale;
    } else {
        float16 first = load_channel(first_moments, splat, channel);
        float16 second = load_channel(second_moments, splat, channel);
        float16 denominator =
            adam_moments16(&first, &second, gradient, fma(gradient, gradient, -second), rates);
        store_channel(first, first_moments, splat, channel);
        store_channel(second, second_moments, splat, channel);
        steps = quotient(first, denominator) * -rates.step_scale;
    }
    float16 rate = update.higher_rate;
    rate.s0 = update.constant_rate;
    float16 values = load_channel(sh, splat, channel);
    store_channel(update.shares_moments ? stepped_channel(values, steps * rate, update)
                                        : fma(steps, rate, values),
                  sh, splat, channel);
}
