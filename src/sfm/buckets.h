/* Two ways of grouping numbered things: by a key, and by joining them. */
#ifndef MOTE_SFM_BUCKETS_H
#define MOTE_SFM_BUCKETS_H

#include "base/error.h"

#define NO_BUCKET UINT32_MAX

/* The numbers of the things that have each key, in ascending order. A zeroed one is empty. */
typedef struct buckets {
    uint32_t *starts, *items;
} buckets;

/* The keys lie `stride` bytes apart, and are below `key_count` or NO_BUCKET. Free it either way. */
bool buckets_fill(buckets *all, size_t key_count, const uint32_t *keys, size_t stride, size_t count,
                  mote_error *err);
void buckets_free(buckets *all);

static inline uint32_t bucket_size(const buckets *all, size_t key)
{
    return all->starts[key + 1] - all->starts[key];
}

static inline const uint32_t *bucket_items(const buckets *all, size_t key)
{
    return all->items + all->starts[key];
}

/* Disjoint sets, as an array of parents that the caller frees. A set's root is its lowest member.
 */
uint32_t *sets_create(size_t count, mote_error *err);
uint32_t sets_root(uint32_t *parents, uint32_t member);
/* Returns whether they were apart. */
bool sets_join(uint32_t *parents, uint32_t a, uint32_t b);

#endif
