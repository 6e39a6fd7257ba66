/*
 * Elementary functions. Drivers' own exp and log differ in their last bits; these are plain
 * arithmetic, so they are the same everywhere, and on CPUs they are faster too.
 */
#ifndef MOTE_CL_BASE_MATHS_H
#define MOTE_CL_BASE_MATHS_H

#include "base/lanes.h"

#define LN_2 0.693147181f
#define LOG2_E 1.44269504f

/* fma() wants all three arguments of one type. */
#define fused(a, b, c) fma((vfloat)(a), (vfloat)(b), (vfloat)(c))

/* Each is one instruction where fmin() and fmax() are several. A NaN in `x` comes through. */
INLINE vfloat at_most(vfloat x, vfloat limit)
{
    return limit < x ? limit : x;
}

INLINE vfloat at_least(vfloat x, vfloat limit)
{
    return limit > x ? limit : x;
}

INLINE vfloat within(vfloat x, vfloat low, vfloat high)
{
    return at_most(at_least(x, low), high);
}

INLINE vfloat magnitude(vfloat x)
{
    return as_vfloat(as_vint(x) & 0x7fffffff);
}

/* Tested by its bits, which no optimiser can assume away. */
INLINE vint is_finite(vfloat x)
{
    return (as_vint(x) & 0x7f800000) != 0x7f800000;
}

/* Adding this rounds a small float to a whole number, which lands in the sum's low bits. */
#define ROUNDING_BIAS 12582912.0f

INLINE vfloat times_power_of_two(vfloat x, vfloat biased_exponent)
{
    return as_vfloat(as_vint(x) + (as_vint(biased_exponent) << 23));
}

/* 2^x within 3e-6 of its value, for |x| < 126. Elsewhere the result must be discarded. */
INLINE vfloat quick_exp2(vfloat x)
{
    vfloat biased = x + ROUNDING_BIAS;
    vfloat f = x - (biased - ROUNDING_BIAS);
    vfloat p = fused(f, 0.00958288654f, 0.0559065115f);
    p = fused(p, f, 0.240240986f);
    p = fused(p, f, 0.693124183f);
    return times_power_of_two(fused(p, f, 1.0f), biased);
}

/* 2^f to a few units in the last place, for |f| <= 1/2. */
INLINE vfloat exp2_of_fraction(vfloat f)
{
    vfloat p = fused(f, 0.00132647441f, 0.00967152071f);
    p = fused(p, f, 0.0555073378f);
    p = fused(p, f, 0.24022242f);
    p = fused(p, f, 0.693146978f);
    return fused(p, f, 1.0f);
}

/* 2^(x + doublings), as exact as x is. The sum must lie between -126 and 127. */
INLINE vfloat scaled_exp2(vfloat x, int doublings)
{
    vfloat biased = x + (ROUNDING_BIAS + doublings);
    return times_power_of_two(exp2_of_fraction(x - (biased - (ROUNDING_BIAS + doublings))), biased);
}

/* e^x to a few units in the last place. It levels off at e^-80 and e^80; a NaN comes through. */
INLINE vfloat exponential(vfloat x)
{
    vfloat bounded = within(x, -80.0f, 80.0f);
    vfloat biased = fused(bounded, LOG2_E, ROUNDING_BIAS);
    vfloat f = fused(bounded, LOG2_E, ROUNDING_BIAS - biased);
    return is_finite(bounded) ? times_power_of_two(exp2_of_fraction(f), biased) : x;
}

INLINE vfloat sigmoid(vfloat x)
{
    return quotient(1.0f, 1.0f + exponential(-x));
}

/* For positive, normal x: the series of 2 atanh((m - 1) / (m + 1)), with m near 1. */
INLINE vfloat logarithm2(vfloat x)
{
    const int bits_of_half_root_two = 0x3f3504f3;
    vint exponent = (as_vint(x) - bits_of_half_root_two) >> 23;
    vfloat m = as_vfloat(as_vint(x) - (exponent << 23));
    vfloat t = quotient(m - 1.0f, m + 1.0f);
    vfloat t2 = t * t;
    vfloat p = fused(t2, 1.0f / 9, 1.0f / 7);
    p = fused(p, t2, 1.0f / 5);
    p = fused(p, t2, 1.0f / 3);
    p = fused(p, t2, 1.0f);
    return fused(p, t * (2 * LOG2_E), convert_vfloat(exponent));
}

/* The inverse of sigmoid(), for x strictly between 0 and 1. */
INLINE vfloat logit(vfloat x)
{
    return LN_2 * logarithm2(quotient(x, 1.0f - x));
}

/* sin(pi x) for |x| <= 1/2, by its Taylor series. */
INLINE vfloat sine_of_half_turns(vfloat x)
{
    vfloat angle = x * 3.14159265f;
    vfloat p = 1.0f;
    UNROLL
    for (int n = 10; n > 0; n -= 2)
        p = fused(angle * angle * quotient(-1.0f, n * (n + 1)), p, 1.0f);
    return angle * p;
}

#endif
