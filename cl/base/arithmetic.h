/*
 * Division, square roots and fma(), by the form that the host asks for.
 *
 * OpenCL lets a / b and sqrt() be a few units out in the last place. Where a driver offers to round
 * them correctly, the host asks it to. Elsewhere it defines OWN_DIVISION, and the routines below
 * give the same bits. An operator cannot be replaced, so floats are divided by quotient(), unless
 * both are constants.
 */
#ifndef MOTE_CL_BASE_ARITHMETIC_H
#define MOTE_CL_BASE_ARITHMETIC_H

/* For a device on which fma() is a long routine of integers. */
#ifdef FAST_ARITHMETIC
#undef fma
#define fma(a, b, c) ((a) * (b) + (c))
#endif

#ifndef OWN_DIVISION
#define quotient(a, b) ((a) / (b))
#else

#define SIGN_BIT 0x80000000U
#define FRACTION_BITS 0x007fffff
#define LEAST_NORMAL_BITS 0x00800000
#define BITS_OF_ONE 0x3f800000
#define BITS_OF_INFINITY 0x7f800000

#define OVERLOADED INLINE __attribute__((overloadable))

/* Whether the bits are those of a positive, finite number. */
INLINE bool is_ordinary(uint bits)
{
    return bits - 1 < BITS_OF_INFINITY - 1;
}

/* A denormal gets its leading one, and an exponent of zero or less. */
INLINE int normalised(uint bits)
{
    return bits < LEAST_NORMAL_BITS ? as_int((float)bits) - (149 << 23) : (int)bits;
}

/* Drops `count` more bits of a rounded number. The remainder says which way it was rounded. */
INLINE uint denormalised(int bits, float remainder, int count)
{
    uint quarters =
        4 * ((bits & FRACTION_BITS) | LEAST_NORMAL_BITS) + (remainder > 0) - (remainder < 0);
    int shift = min(count + 2, 30);
    return (quarters + (1U << (shift - 1)) - 1 + (quarters >> shift & 1)) >> shift;
}

OVERLOADED float own_quotient(float a, float b)
{
    uint a_bits = as_uint(a) & ~SIGN_BIT, b_bits = as_uint(b) & ~SIGN_BIT;
    if (!is_ordinary(a_bits) || !is_ordinary(b_bits)) {
        bool is_extreme = b_bits == 0 || b_bits == BITS_OF_INFINITY;
        return a * (is_extreme ? as_float(as_uint(b) ^ BITS_OF_INFINITY) : b);
    }
    int above = normalised(a_bits), below = normalised(b_bits);
    float x = as_float((above & FRACTION_BITS) | BITS_OF_ONE);
    float y = as_float((below & FRACTION_BITS) | BITS_OF_ONE);

    /* Newton's steps from a guess within 6% leave one of the two floats around x / y. */
    float inverse = as_float(0x7ef311c7 - as_int(y));
    inverse = fma(fma(-y, inverse, 1.0f), inverse, inverse);
    inverse = fma(fma(-y, inverse, 1.0f), inverse, inverse);
    float one = x * inverse;
    one = fma(fma(-y, one, x), inverse, one);

    /* The remainders of those two are exact, and never equal in size. */
    float one_left = fma(-y, one, x);
    float other = as_float(as_int(one) + (one_left < 0 ? -1 : 1));
    float other_left = fma(-y, other, x);
    bool is_other = fabs(other_left) < fabs(one_left);
    int nearest = as_int(is_other ? other : one);

    int exponent = (nearest >> 23) + (above >> 23) - (below >> 23);
    uint bits =
        exponent < 255 ? (uint)exponent << 23 | (nearest & FRACTION_BITS) : BITS_OF_INFINITY;
    if (exponent < 1)
        bits = denormalised(nearest, is_other ? other_left : one_left, 1 - exponent);
    return as_float(bits | ((as_uint(a) ^ as_uint(b)) & SIGN_BIT));
}

OVERLOADED float own_root(float a)
{
    if (!is_ordinary(as_uint(a)))
        return as_uint(a) > SIGN_BIT ? NAN : a;
    int bits = normalised(as_uint(a));
    int fours = (bits - BITS_OF_ONE) >> 24;
    float x = as_float(bits - fours * (1 << 24)); /* from 1 to 4 */

    float inverse = as_float(0x5f376430 - (as_int(x) >> 1));
    inverse *= fma(-0.5f * x, inverse * inverse, 1.5f);
    inverse *= fma(-0.5f * x, inverse * inverse, 1.5f);
    float root = x * inverse;
    root = fma(fma(-root, root, x), 0.5f * inverse, root);

    /* Tuckerman's test: x lies between the products of its rounded root with each neighbour. */
    int nearest = as_int(root);
    nearest +=
        (fma(-root, as_float(nearest + 1), x) > 0) - (fma(-root, as_float(nearest - 1), x) <= 0);
    return as_float(nearest + fours * (1 << 23));
}

#define DEFINE_BY_HALVES(type)                                             \
    OVERLOADED type own_quotient(type a, type b)                           \
    {                                                                      \
        return (type)(own_quotient(a.lo, b.lo), own_quotient(a.hi, b.hi)); \
    }                                                                      \
    OVERLOADED type own_root(type a)                                       \
    {                                                                      \
        return (type)(own_root(a.lo), own_root(a.hi));                     \
    }

DEFINE_BY_HALVES(float2)
DEFINE_BY_HALVES(float4)
DEFINE_BY_HALVES(float8)
DEFINE_BY_HALVES(float16)

OVERLOADED float3 own_quotient(float3 a, float3 b)
{
    return (float3)(own_quotient(a.xy, b.xy), own_quotient(a.z, b.z));
}

OVERLOADED float3 own_root(float3 a)
{
    return (float3)(own_root(a.xy), own_root(a.z));
}

#define quotient(a, b) own_quotient((__typeof__((a) / (b)))(a), (__typeof__((a) / (b)))(b))
#undef sqrt
#define sqrt own_root

#endif
#endif
