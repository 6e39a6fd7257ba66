#include "base/random.h"

#include "base/portable_math.h"

#include <math.h>

/* SplitMix64 (Steele, Lea and Flood, 2014), entered at any index. */
uint64_t random_bits(uint64_t key, uint64_t index)
{
    uint64_t z = key + (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

uint64_t random_key(uint64_t seed, uint64_t views_seen, const char *purpose)
{
    uint64_t key = random_bits(random_bits(seed, 0), views_seen);
    for (; *purpose; purpose++)
        key = random_bits(key, (unsigned char)*purpose);
    return key;
}

float random_uniform(uint64_t key, uint64_t index)
{
    return (float)(random_bits(key, index) >> 40) * 0x1p-24F;
}

uint32_t random_below(uint64_t key, uint64_t index, uint32_t limit)
{
    return (uint32_t)((random_bits(key, index) >> 32) * limit >> 32);
}

/* Box and Muller's transform, on two 24-bit fields of one draw. */
float random_normal(uint64_t key, uint64_t index)
{
    uint64_t bits = random_bits(key, index);
    double radius = sqrt(-2 * portable_log((double)((bits >> 40) + 1) * 0x1p-24));
    return (float)(radius * portable_sin(M_PI * ((double)(bits & 0xffffff) * 0x1p-24 - 0.5)));
}

void random_permutation(uint64_t key, uint32_t *order, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = random_below(key, i, i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}
