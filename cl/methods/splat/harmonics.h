/* A splat's spherical harmonics. VARIANT is how many are stored for each channel. */
#ifndef MOTE_CL_METHODS_SPLAT_HARMONICS_H
#define MOTE_CL_METHODS_SPLAT_HARMONICS_H

#include "base/harmonics.h"
#include "base/vec3.h"
#include "methods/splat/layout.h"

#define COEFFICIENTS (VARIANT % VARIANT_WITH_PLANES)

/* From the camera to a splat. */
typedef struct {
    vec3 direction;
    vfloat nearness; /* one over the distance */
} sight_line;

INLINE sight_line sight_line_of(global const float *means, lane_rows rows, sh_params params)
{
    vec3 ray =
        vec3_add(load_vec3(means, rows), make_vec3(-params.eye_x, -params.eye_y, -params.eye_z));
    vfloat squared = vec3_dot(ray, ray), zero = 0.0f;
    /* A splat at the camera or at infinity is culled, but must not give NaN. */
    vint is_apart = squared > 0.0f && squared < INFINITY;
    vfloat nearness = is_apart ? quotient(1.0f, sqrt(squared)) : zero;
    ray = make_vec3(is_apart ? ray.x : zero, is_apart ? ray.y : zero, is_apart ? ray.z : zero);
    sight_line line = {vec3_scale(ray, nearness), nearness};
    return line;
}

/*
 * Harmonics are computed with a lane for each splat, and stored with a vector for each. These two
 * go between those forms.
 */
INLINE void to_splats(const vfloat terms[16], float16 splats[LANES])
{
#if LANES == 1
    splats[0] = vload16(0, terms);
#else
    float8 low[LANES], high[LANES];
    transpose_eight(terms, low);
    transpose_eight(terms + 8, high);
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        splats[lane] = (float16)(low[lane], high[lane]);
#endif
}

INLINE void to_terms(const float16 splats[LANES], vfloat terms[16])
{
#if LANES == 1
    vstore16(splats[0], 0, terms);
#else
    float8 low[LANES], high[LANES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        low[lane] = splats[lane].lo;
        high[lane] = splats[lane].hi;
    }
    transpose_eight(low, terms);
    transpose_eight(high, terms + 8);
#endif
}

INLINE void find_bases(float16 bases[LANES], sight_line line, sh_params params)
{
    vec3 to = line.direction;
    const vfloat polynomials[16] = {HARMONIC_POLYNOMIALS(vfloat, to.x, to.y, to.z)};
    to_splats(polynomials, bases);
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        bases[lane] *= active_factors(params.coefficients);
}

/* The first step of a dot product. */
INLINE float8 halved_product(float16 a, float16 b)
{
    return fma(a.lo, b.lo, a.hi * b.hi);
}

/* The sum of each splat's eight. */
INLINE vfloat sum_eights(const float8 eights[LANES])
{
#if LANES == 1
    float4 folded = eights[0].lo + eights[0].hi;
    const float four[4] = {folded.x, folded.y, folded.z, folded.w};
#else
    float8 four[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        four[i] =
            (float8)(eights[i].lo, eights[i + 4].lo) + (float8)(eights[i].hi, eights[i + 4].hi);
    transpose_halves(four);
#endif
    return (four[0] + four[2]) + (four[1] + four[3]);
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
