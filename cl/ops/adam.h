/* Adam's update, for kernels that fuse it with the making of a gradient. */
#ifndef MOTE_CL_OPS_ADAM_H
#define MOTE_CL_OPS_ADAM_H

#include "base/maths.h"
#include "ops/adam_rates.h"

/*
 * The moments of something unseen decay without end. They stop short of denormals, which are
 * slow on some devices and flushed on others.
 */
INLINE vfloat flush_tiny(vfloat x)
{
    return magnitude(x) < 1e-34f ? (vfloat)0.0f : x;
}

/* Updates the elements `at` of three arrays. */
INLINE void adam_update(global float *values, global float *first_moments,
                        global float *second_moments, lane_rows at, vfloat gradient, vfloat rate,
                        adam_rates rates)
{
    vfloat value = load_column(values, at, 1, 0);
    vfloat first = load_column(first_moments, at, 1, 0);
    vfloat second = load_column(second_moments, at, 1, 0);
    first = flush_tiny(fused(gradient - first, rates.first_blend, first));
    second = flush_tiny(fused(fused(gradient, gradient, -second), rates.second_blend, second));
    value = fused(first / (sqrt(second) + rates.epsilon), -rate * rates.step_scale, value);
    store_column(value, values, at, 1, 0);
    store_column(first, first_moments, at, 1, 0);
    store_column(second, second_moments, at, 1, 0);
}

#endif
