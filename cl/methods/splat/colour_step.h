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
    vfloat sums[SCREEN_SUMS];
    load_sums(sums, screen_sums, sum_unit, rows);
    const vfloat *own = sums + SUM_COLOUR;
    vint reached = was_reached(own[0], own[1], own[2]);
    vec3 colour = load_vec3(colours, rows);
    d_colour[0] = usable(own[0], reached && colour.x > 0.0f);
    d_colour[1] = usable(own[1], reached && colour.y > 0.0f);
    d_colour[2] = usable(own[2], reached && colour.z > 0.0f);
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
    values = values > limit ? limit : values;
    return values < -limit ? -limit : values;
}

DEFINE_POLYNOMIALS_GRADIENT(lanes_gradient, vfloat)

/* The gradient by the mean that comes through colour: moving a splat changes its view direction. */
INLINE vec3 direction_gradient(global const float *sh, lane_rows rows, sight_line line,
                               sh_params params, const vfloat d_colour[3])
{
    if (params.coefficients <= 1)
        return make_vec3(0.0f, 0.0f, 0.0f);
    float16 weights[LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++) {
        size_t splat = row_of_lane(rows, lane);
        weights[lane] = (OF_LANE(d_colour, 0) * load_channel(sh, splat, 0) +
                         OF_LANE(d_colour, 1) * load_channel(sh, splat, 1) +
                         OF_LANE(d_colour, 2) * load_channel(sh, splat, 2)) *
                        active_factors(params.coefficients);
    }
    vfloat terms[16], along[3];
    to_terms(weights, terms);
    vec3 to = line.direction;
    lanes_gradient(to.x, to.y, to.z, terms, along);
    vec3 d_direction = make_vec3(along[0], along[1], along[2]);
    return vec3_scale(vec3_add(d_direction, vec3_scale(to, -vec3_dot(to, d_direction))),
                      line.nearness);
}

#endif
