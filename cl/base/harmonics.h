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

/* Those polynomials, and below their weighted gradient, for floats or for vectors of them. */
/* clang-format off */
#define HARMONIC_POLYNOMIALS(type, x, y, z) \
    (type)1.0f, y, z, x, \
    x * y, y * z, fma((type)3.0f, z * z, (type)-1.0f), x * z, x * x - y * y, \
    y * fma((type)3.0f, x * x, -(y * y)), x * y * z, y * LOBE(type, z), z * (LOBE(type, z) - 2.0f), \
    x * LOBE(type, z), z * (x * x - y * y), x * fma((type)-3.0f, y * y, x * x)
#define LOBE(type, z) fma((type)5.0f, z * z, (type)-1.0f)
/* clang-format on */

#define DEFINE_POLYNOMIALS_GRADIENT(name, type)                                                    \
    INLINE void name(type x, type y, type z, const type w[16], type along[3])                      \
    {                                                                                              \
        type lobe = fma(5.0f * z, z, (type)-1.0f), saddle = fma(x, x, -y * y);                     \
        along[0] = w[3] + w[4] * y + w[7] * z + 2 * w[8] * x + 6 * w[9] * x * y + w[10] * y * z +  \
                   w[13] * lobe + 2 * w[14] * x * z + 3 * w[15] * saddle;                          \
        along[1] = w[1] + w[4] * x + w[5] * z - 2 * w[8] * y + 3 * w[9] * saddle + w[10] * x * z + \
                   w[11] * lobe - 2 * w[14] * y * z - 6 * w[15] * x * y;                           \
        along[2] = w[2] + w[5] * y + 6 * w[6] * z + w[7] * x + w[10] * x * y +                     \
                   10 * z * (w[11] * y + w[13] * x) + 3 * w[12] * lobe + w[14] * saddle;           \
    }

DEFINE_POLYNOMIALS_GRADIENT(polynomials_gradient, float)

INLINE float16 harmonics(float4 direction, uint count)
{
    return active_factors(count) *
           (float16)(HARMONIC_POLYNOMIALS(float, direction.x, direction.y, direction.z));
}

/* The gradient, by the direction, of the harmonics summed with these weights. */
INLINE float4 harmonics_gradient(float4 direction, uint count, float16 weights)
{
    harmonic_terms w = {weights * active_factors(count)};
    float along[3];
    polynomials_gradient(direction.x, direction.y, direction.z, w.terms, along);
    return (float4)(along[0], along[1], along[2], 0.0f);
}

#endif
