/* Adam (Kingma and Ba 2015, algorithm 1), for kernels that fuse it with their gradients. */
#ifndef MOTE_CL_OPS_ADAM_H
#define MOTE_CL_OPS_ADAM_H

#include "base/maths.h"
#include "ops/layout.h"

/*
 * Defines a function that advances the moments and returns the step's denominator. Its `excess` is
 * the squared gradient less the second moment. `absolute` is fabs() for that type.
 */
#define DEFINE_ADAM_MOMENTS(name, type, absolute)                                             \
    INLINE type name(type *first, type *second, type gradient, type excess, adam_rates rates) \
    {                                                                                         \
        *first = fma(gradient - *first, (type)rates.first_blend, *first);                     \
        *second = fma(excess, (type)rates.second_blend, *second);                             \
        *first = absolute(*first) < TINY_MOMENT ? (type)0.0f : *first;                        \
        *second = absolute(*second) < TINY_MOMENT ? (type)0.0f : *second;                     \
        return sqrt(*second) + rates.epsilon;                                                 \
    }

DEFINE_ADAM_MOMENTS(adam_moments, vfloat, magnitude)

INLINE vfloat adam_observe(vfloat *first, vfloat *second, vfloat gradient, adam_rates rates)
{
    return adam_moments(first, second, gradient, fused(gradient, gradient, -*second), rates);
}

/* As a gradient, this leaves an element and its moments as they are. */
#define NO_GRADIENT NAN

/* Updates the elements `at` of three arrays. */
INLINE void adam_update(global float *values, global float *first_moments,
                        global float *second_moments, lane_rows at, vfloat gradient, vfloat rate,
                        adam_rates rates)
{
    vfloat value = load_column(values, at, 1, 0);
    vfloat old_first = load_column(first_moments, at, 1, 0), first = old_first;
    vfloat old_second = load_column(second_moments, at, 1, 0), second = old_second;
    vfloat size = adam_observe(&first, &second, gradient, rates);
    vint applies = is_finite(gradient);
    store_column(applies ? fused(quotient(first, size), -rate * rates.step_scale, value) : value,
                 values, at, 1, 0);
    store_column(applies ? first : old_first, first_moments, at, 1, 0);
    store_column(applies ? second : old_second, second_moments, at, 1, 0);
}

#endif
