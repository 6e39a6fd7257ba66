/* What kernels on rays share: tables of samples, vectors, clipping and absorption. */
#ifndef MOTE_CL_RAYS_TABLE_H
#define MOTE_CL_RAYS_TABLE_H

#include "ops/table.h"
#include "rays/layout.h"

INLINE float4 load_three(global const float *first)
{
    return (float4)(first[0], first[1], first[2], 0.0f);
}

INLINE void store_three(float4 value, global float *first)
{
    first[0] = value.x;
    first[1] = value.y;
    first[2] = value.z;
}

INLINE float4 cross_three(float4 a, float4 b)
{
    return a.yzxw * b.zxyw - a.zxyw * b.yzxw;
}

/* From the gradients by a ray's origin and direction, to its row of `by_ray`. */
INLINE void store_pose_gradient(float4 direction, float4 d_origin, float4 d_direction,
                                global float *row)
{
    store_three(d_origin, row + BY_TRANSLATION);
    store_three(cross_three(direction, d_direction), row + BY_ROTATION);
}

/* The rest is for programs with one lane. */
#if LANES == 1

/* Narrows a span of distances to where `start + distance * rate` lies from `low` to `high`. */
INLINE float2 clip_span(float2 span, float start, float rate, float low, float high)
{
    if (magnitude(rate) < 1e-20f)
        return start >= low && start <= high ? span : (float2)0.0f;
    float enter = quotient((rate > 0 ? low : high) - start, rate);
    float leave = quotient((rate > 0 ? high : low) - start, rate);
    return (float2)(at_least(span.x, enter), at_most(span.y, leave));
}

/*
 * One term of the quadrature of volume rendering (NeRF, Mildenhall et al. 2020): returns a sample's
 * weight, and lowers the transmittance by its optical thickness.
 */
INLINE float absorb(float *transmittance, float thickness)
{
    /* One minus the exponential would lose the faintest to rounding. */
    bool is_faint = thickness < 0.01f;
    float passed = exponential(-thickness);
    float alpha =
        is_faint ? thickness * fma(thickness, fma(thickness, 1.0f / 6, -0.5f), 1) : 1 - passed;
    float weight = *transmittance * alpha;
    *transmittance *= is_faint ? 1 - alpha : passed;
    return weight;
}

/*
 * The distortion loss (Mip-NeRF 360, Barron et al. 2022) is taken in the logarithm of distance,
 * which no unit of length changes.
 */
INLINE float log_distance(float distance)
{
    return LN_2 * logarithm2(at_least(distance, 1e-6f));
}

#endif

#endif
