/* IEEE half floats, as their bits. */
#ifndef MOTE_BASE_HALF_H
#define MOTE_BASE_HALF_H

#include <math.h>
#include <stdint.h>

#define LARGEST_HALF 65504.0F
#define LEAST_NORMAL_HALF 0x1p-14F
#define LEAST_HALF 0x1p-24F

/* The nearest finite one. */
static inline uint16_t half_from_float(float value)
{
    float size = fminf(fabsf(value), LARGEST_HALF);
    int exponent = size < LEAST_NORMAL_HALF ? -14 : ilogbf(size);
    /* The leading one, and any carry from rounding, add to the exponent's field. */
    long bits = (exponent + 14) * 1024L + lrintf(ldexpf(size, 10 - exponent));
    return (uint16_t)(signbit(value) ? bits | 0x8000 : bits);
}

static inline float half_to_float(uint32_t bits)
{
    uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? (float)(1024 + fraction) * (float)(1U << exponent) * 0x1p-25F
                                : (float)fraction * LEAST_HALF;
    return bits >> 15 ? -size : size;
}

#endif
