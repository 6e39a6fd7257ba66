/*
 * The update of a splat's spherical harmonics. Their gradient, four fifths of a splat's, is the
 * basis times the gradient by its colour, so it is formed as it is applied and never stored.
 */
#ifndef MOTE_CL_METHODS_SPLAT_COLOUR_STEP_H
#define MOTE_CL_METHODS_SPLAT_COLOUR_STEP_H

#include "methods/splat/harmonics.h"
#include "ops/adam.h"
#include "raster/footprint.h"

#define ROW (3 * COEFFICIENTS)
#define OF_LANE(vectors, index) (((const float *)&(vectors)[index])[lane])

/* A colour that was clamped at zero passes no gradient. */
INLINE vint load_colour_gradient(vfloat d_colour[3], global const screen_sum *screen_sums,
                                 float sum_unit, global const float *colours, lane_rows rows)
{
    UNROLL
    for (uint channel = 0; channel < 3; channel++)
        d_colour[channel] = load_sum(screen_sums, sum_unit, rows, SUM_COLOUR + channel);
    vint reached = was_reached(d_colour[0], d_colour[1], d_colour[2]);
    UNROLL
    for (uint channel = 0; channel < 3; channel++)
        d_colour[channel] =
            usable(d_colour[channel], reached && load_column(colours, rows, 3, channel) > 0.0f);
    return reached;
}

/*
 * Adam with shared moments: a channel has one first moment, the constant harmonic's, and one second
 * moment, of the mean square over all its harmonics. That square is given as a product `a b`, so
 * that it is rounded only once. Returns the step for a unit of gradient and of rate.
 */
INLINE vfloat advance_shared_moments(global float *first_moments, global float *second_moments,
                                     lane_rows rows, uint channel, vfloat gradient, vfloat a,
                                     vfloat b, vint applies, adam_rates rates, vfloat *first)
{
    vfloat old_first = *first = load_column(first_moments, rows, 3, channel);
    vfloat old_second = load_column(second_moments, rows, 3, channel), second = old_second;
    vfloat denominator = adam_moments(first, &second, gradient, fused(a, b, -second), rates);
    store_column(applies ? *first : old_first, first_moments, rows, 3, channel);
    store_column(applies ? second : old_second, second_moments, rows, 3, channel);
    return quotient(-rates.step_scale, denominator);
}

/*
 * For one view, that mean square is the constant harmonic's own square. Gives the constant's step,
 * and the others' for each unit of their basis functions.
 */
INLINE void shared_steps(global float *first_moments, global float *second_moments, lane_rows rows,
                         uint channel, vfloat d_colour, vint applies, colour_update update,
                         adam_rates rates, vfloat *constant_step, vfloat *higher_step)
{
    vfloat gradient = SH_CONSTANT * d_colour, first;
    vfloat scale = advance_shared_moments(first_moments, second_moments, rows, channel, gradient,
                                          gradient, gradient, applies, rates, &first);
    *constant_step = first * scale * update.constant_rate;
    *higher_step = d_colour * scale * update.higher_rate;
}

/* A channel after its steps under shared moments. */
INLINE float16 stepped_channel(float16 values, float16 steps, colour_update update)
{
    float16 keep = update.higher_keep, limit = update.max_higher;
    keep.s0 = 1;
    limit.s0 = update.max_constant;
    values = fma(values, keep, steps);
    return values > limit ? limit : values < -limit ? -limit : values;
}

/* The gradient by the mean that comes through colour: moving a splat changes its view direction. */
INLINE float4 direction_gradient(global const float *sh, size_t splat, float4 direction,
                                 sh_params params, float3 d_colour)
{
    if (params.coefficients <= 1)
        return 0.0f;
    float16 weights = d_colour.x * load_channel(sh, splat, 0) +
                      d_colour.y * load_channel(sh, splat, 1) +
                      d_colour.z * load_channel(sh, splat, 2);
    float4 d_direction = harmonics_gradient(direction, params.coefficients, weights);
    float radial = fma(direction.x, d_direction.x,
                       fma(direction.y, d_direction.y, direction.z * d_direction.z));
    return (d_direction - direction * radial) * direction.w;
}

INLINE void store_direction_gradient(global float *d_means, global const float *sh, size_t splat,
                                     float4 direction, sh_params params, float3 d_colour)
{
    float4 d_mean = direction_gradient(sh, splat, direction, params, d_colour);
    d_means[3 * splat] = d_mean.x;
    d_means[3 * splat + 1] = d_mean.y;
    d_means[3 * splat + 2] = d_mean.z;
}

#endif
