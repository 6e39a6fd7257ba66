/* A splat's spherical harmonics. VARIANT is how many are stored for each channel. */
#ifndef MOTE_CL_METHODS_SPLAT_HARMONICS_H
#define MOTE_CL_METHODS_SPLAT_HARMONICS_H

#include "base/harmonics.h"
#include "methods/splat/layout.h"

#define COEFFICIENTS (VARIANT % VARIANT_WITH_PLANES)

/* The unit direction from the camera in xyz, and one over the distance in w. */
INLINE float4 view_direction(global const float *means, size_t splat, sh_params params)
{
    float x = means[3 * splat] - params.eye_x;
    float y = means[3 * splat + 1] - params.eye_y;
    float z = means[3 * splat + 2] - params.eye_z;
    float squared = fma(x, x, fma(y, y, z * z));
    /* A splat at the camera or at infinity is culled, but must not give NaN. */
    return squared > 0 && squared < INFINITY
               ? (float4)(x, y, z, 1.0f) * quotient(1.0f, sqrt(squared))
               : (float4)0.0f;
}

INLINE float dot16(float16 a, float16 b)
{
    float8 eight = fma(a.lo, b.lo, a.hi * b.hi);
    float4 four = eight.lo + eight.hi;
    float2 two = four.lo + four.hi;
    return two.x + two.y;
}

INLINE float16 load_channel(global const float *sh, size_t splat, uint channel)
{
    global const float *first = sh + (3 * splat + channel) * COEFFICIENTS;
#if COEFFICIENTS == 16
    return *(global const float16 *)first; /* aligned, so a GPU fetches it in wide loads */
#elif COEFFICIENTS == 9
    return (float16)(GLOBAL8(first), first[8], (float3)0.0f, (float4)0.0f);
#elif COEFFICIENTS == 4
    return (float16)(vload4(0, first), (float4)0.0f, (float8)0.0f);
#else
    return (float16)(first[0], (float3)0.0f, (float4)0.0f, (float8)0.0f);
#endif
}

INLINE void store_channel(float16 values, global float *sh, size_t splat, uint channel)
{
    global float *first = sh + (3 * splat + channel) * COEFFICIENTS;
#if COEFFICIENTS == 16
    *(global float16 *)first = values;
#elif COEFFICIENTS == 9
    GLOBAL8(first) = values.lo;
    first[8] = values.s8;
#elif COEFFICIENTS == 4
    vstore4(values.lo.lo, 0, first);
#else
    first[0] = values.s0;
#endif
}

#endif
