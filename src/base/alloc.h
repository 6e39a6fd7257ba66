/* Checked sizes and host allocation. Release everything from here with free(). */
#ifndef MOTE_BASE_ALLOC_H
#define MOTE_BASE_ALLOC_H

#include "base/error.h"

#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* These saturate at UINT64_MAX, which no allocation, file or limit accepts. */
static inline uint64_t size_mul(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t size_add(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return size_mul(divide_up(value, multiple), multiple);
}

/* Zeroed memory for count items. A count of zero succeeds too. */
void *allocate(uint64_t count, uint64_t item_size, mote_error *err);

/*
 * Makes room for `needed` items in an array that holds *capacity, and zeroes the new ones.
 * Returns the array, which may have moved, or NULL, in which case the old one is still valid.
 */
void *grow_array(void *items, size_t *capacity, size_t needed, size_t item_size, mote_error *err);

char *copy_string(const char *string, mote_error *err);

#endif
