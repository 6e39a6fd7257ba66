/* The device's side of src/base/random.h. */
#ifndef MOTE_CL_BASE_RANDOM_H
#define MOTE_CL_BASE_RANDOM_H

#include "base/maths.h"

INLINE ulong random_bits(ulong key, ulong index)
{
    ulong z = key + (index + 1) * 0x9e3779b97f4a7c15UL;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9UL;
    z = (z ^ z >> 27) * 0x94d049bb133111ebUL;
    return z ^ z >> 31;
}

/* In [0, 1). */
INLINE float random_uniform(ulong key, ulong index)
{
    return (float)(uint)(random_bits(key, index) >> 40) * 0x1p-24f;
}

#if LANES == 1
INLINE float random_normal(ulong key, ulong index)
{
    ulong bits = random_bits(key, index);
    float radius = sqrt(-2 * LN_2 * logarithm2((float)((uint)(bits >> 40) + 1) * 0x1p-24f));
    return radius * sine_of_half_turns((float)((uint)bits & 0xffffff) * 0x1p-24f - 0.5f);
}
#endif

#endif
