/* Real spherical harmonics up to degree 3. VARIANT is how many are stored for each channel. */
#ifndef MOTE_CL_METHODS_SPLAT_HARMONICS_H
#define MOTE_CL_METHODS_SPLAT_HARMONICS_H

#include "base/prelude.h"
#include "methods/splat/layout.h"

#define COEFFICIENTS VARIANT

/* Each harmonic is a polynomial in the direction, times its factor here. */
#define HARMONIC_FACTORS                                                                           \
    (float16)(SH_CONSTANT, -0.488602512f, 0.488602512f, -0.488602512f, 1.09254843f, -1.09254843f,  \
              0.315391565f, -1.09254843f, 0.546274215f, -0.590043590f, 2.89061144f, -0.457045799f, \
              0.373176333f, -0.457045799f, 1.44530572f, -0.590043590f)

/* The factors, with zero for harmonics that are not in use. */
INLINE float16 active_factors(shading light)
{
    int16 order = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return order < (int)light.coefficients ? HARMONIC_FACTORS : (float16)0.0f;
}

/* The unit direction from the eye in xyz, and one over the distance in w. */
INLINE float4 sight_line(global const float *means, size_t splat, shading light)
{
    float x = means[3 * splat] - light.eye_x;
    float y = means[3 * splat + 1] - light.eye_y;
    float z = means[3 * splat + 2] - light.eye_z;
    float squared = fma(x, x, fma(y, y, z * z));
    /* A splat at the eye, or lost at infinity, is culled; it must still give numbers. */
    return squared > 0 && squared < INFINITY ? (float4)(x, y, z, 1.0f) * (1.0f / sqrt(squared))
                                             : (float4)0.0f;
}

INLINE float16 harmonics(float4 direction, shading light)
{
    float x = direction.x, y = direction.y, z = direction.z;
    float xx = x * x, yy = y * y, zz = z * z;
    float lobe = fma(5.0f, zz, -1.0f);
    return active_factors(light) * (float16)(1.0f, y, z, x, x * y, y * z, fma(3.0f, zz, -1.0f),
                                             x * z, xx - yy, y * fma(3.0f, xx, -yy), x * y * z,
                                             y * lobe, z * (lobe - 2.0f), x * lobe, z * (xx - yy),
                                             x * fma(-3.0f, yy, xx));
}

/* The gradient, by the direction, of the harmonics summed with these weights. */
INLINE float4 harmonics_gradient(float4 direction, shading light, float16 weights)
{
    float x = direction.x, y = direction.y, z = direction.z;
    float16 w = weights * active_factors(light);
    float lobe = fma(5.0f * z, z, -1.0f), saddle = fma(x, x, -y * y);
    float along_x = w.s3 + w.s4 * y + w.s7 * z + 2 * w.s8 * x + 6 * w.s9 * x * y + w.sa * y * z +
                    w.sd * lobe + 2 * w.se * x * z + 3 * w.sf * saddle;
    float along_y = w.s1 + w.s4 * x + w.s5 * z - 2 * w.s8 * y + 3 * w.s9 * saddle + w.sa * x * z +
                    w.sb * lobe - 2 * w.se * y * z - 6 * w.sf * x * y;
    float along_z = w.s2 + w.s5 * y + 6 * w.s6 * z + w.s7 * x + w.sa * x * y +
                    10 * z * (w.sb * y + w.sd * x) + 3 * w.sc * lobe + w.se * saddle;
    return (float4)(along_x, along_y, along_z, 0.0f);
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
