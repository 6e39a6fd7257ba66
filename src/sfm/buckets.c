#include "sfm/buckets.h"

#include "base/alloc.h"

static uint32_t key_at(const uint32_t *keys, size_t stride, size_t index)
{
    return keys[index * (stride / sizeof *keys)];
}

bool buckets_fill(buckets *all, size_t key_count, const uint32_t *keys, size_t stride, size_t count,
                  mote_error *err)
{
    *all = (buckets){allocate(key_count + 2, sizeof(uint32_t), err),
                     allocate(count, sizeof(uint32_t), err)};
    TRY(all->starts && all->items);
    /* Each start is found one place late, and moves up as the bucket before it is filled. */
    for (size_t i = 0; i < count; i++)
        if (key_at(keys, stride, i) != NO_BUCKET)
            all->starts[key_at(keys, stride, i) + 2]++;
    for (size_t key = 2; key <= key_count; key++)
        all->starts[key] += all->starts[key - 1];
    for (size_t i = 0; i < count; i++)
        if (key_at(keys, stride, i) != NO_BUCKET)
            all->items[all->starts[key_at(keys, stride, i) + 1]++] = (uint32_t)i;
    return true;
}

void buckets_free(buckets *all)
{
    free(all->starts);
    free(all->items);
    *all = (buckets){0};
}

uint32_t *sets_create(size_t count, mote_error *err)
{
    uint32_t *parents = allocate(count, sizeof *parents, err);
    for (uint32_t i = 0; parents && i < count; i++)
        parents[i] = i;
    return parents;
}

uint32_t sets_root(uint32_t *parents, uint32_t member)
{
    for (; parents[member] != member; member = parents[member])
        parents[member] = parents[parents[member]];
    return member;
}

bool sets_join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = sets_root(parents, a);
    b = sets_root(parents, b);
    parents[MAX(a, b)] = MIN(a, b);
    return a != b;
}
