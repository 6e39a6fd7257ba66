/* Real spherical harmonics up to degree 3, of a unit direction. */
#ifndef MOTE_CL_BASE_HARMONICS_H
#define MOTE_CL_BASE_HARMONICS_H

#include "base/prelude.h"

/* Each harmonic is a polynomial in the direction, times its factor here. */
#define HARMONIC_FACTORS                                                                           \
    (float16)(0.282094792f, -0.488602512f, 0.488602512f, -0.488602512f, 1.09254843f, -1.09254843f, \
              0.315391565f, -1.09254843f, 0.546274215f, -0.590043590f, 2.89061144f, -0.457045799f, \
              0.373176333f, -0.457045799f, 1.44530572f, -0.590043590f)

typedef union {
    float16 whole;
    float terms[16];
} harmonic_terms;

/* The first `count` factors, and then zeros. */
INLINE float16 active_factors(uint count)
{
    int16 order = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return order < (int)count ? HARMONIC_FACTORS : (float16)0.0f;
}

INLINE float16 harmonics(float4 direction, uint count)
{
    float x = direction.x, y = direction.y, z = direction.z;
    float xx = x * x, yy = y * y, zz = z * z;
    float lobe = fma(5.0f, zz, -1.0f);
    return active_factors(count) * (float16)(1.0f, y, z, x, x * y, y * z, fma(3.0f, zz, -1.0f),
                                             x * z, xx - yy, y * fma(3.0f, xx, -yy), x * y * z,
                                             y * lobe, z * (lobe - 2.0f), x * lobe, z * (xx - yy),
                                             x * fma(-3.0f, yy, xx));
}

/* The gradient, by the direction, of the harmonics summed with these weights. */
INLINE float4 harmonics_gradient(float4 direction, uint count, float16 weights)
{
    float x = direction.x, y = direction.y, z = direction.z;
    float16 w = weights * active_factors(count);
    float lobe = fma(5.0f * z, z, -1.0f), saddle = fma(x, x, -y * y);
    float along_x = w.s3 + w.s4 * y + w.s7 * z + 2 * w.s8 * x + 6 * w.s9 * x * y + w.sa * y * z +
                    w.sd * lobe + 2 * w.se * x * z + 3 * w.sf * saddle;
    float along_y = w.s1 + w.s4 * x + w.s5 * z - 2 * w.s8 * y + 3 * w.s9 * saddle + w.sa * x * z +
                    w.sb * lobe - 2 * w.se * y * z - 6 * w.sf * x * y;
    float along_z = w.s2 + w.s5 * y + 6 * w.s6 * z + w.s7 * x + w.sa * x * y +
                    10 * z * (w.sb * y + w.sd * x) + 3 * w.sc * lobe + w.se * saddle;
    return (float4)(along_x, along_y, along_z, 0.0f);
}

#endif
