/*
 * Counter-based random numbers. A value depends only on its key and index, so there is no
 * generator state to save, and no order of drawing to keep. cl/base/random.h draws the same
 * bits on the device. Stored runs depend on these exact functions.
 */
#ifndef MOTE_BASE_RANDOM_H
#define MOTE_BASE_RANDOM_H

#include <stdint.h>

/* One stream per purpose, such as "background", and per count of views seen. */
uint64_t random_key(uint64_t seed, uint64_t views_seen, const char *purpose);

uint64_t random_bits(uint64_t key, uint64_t index);
/* In [0, 1). */
float random_uniform(uint64_t key, uint64_t index);
/* In [0, limit). */
uint32_t random_below(uint64_t key, uint64_t index, uint32_t limit);
/* Standard normal. */
float random_normal(uint64_t key, uint64_t index);
/* Fills order with a permutation of 0 to count - 1. */
void random_permutation(uint64_t key, uint32_t *order, uint32_t count);

#endif
