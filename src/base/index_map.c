#include "base/index_map.h"

#include "base/alloc.h"

typedef struct index_slot {
    uint64_t key;
    uint32_t number; /* the index plus one; zero in a free slot */
} index_slot;

/* The key's slot or the free one for it, by Fibonacci hashing and linear probing. */
static index_slot *slot_for(const index_map *map, uint64_t key)
{
    size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - __builtin_ctzll(map->slot_count));
    while (map->slots[at].number && map->slots[at].key != key)
        at = (at + 1) & (map->slot_count - 1);
    return &map->slots[at];
}

uint32_t index_map_find(const index_map *map, uint64_t key)
{
    return map->count ? slot_for(map, key)->number - 1 : NO_INDEX;
}

static bool grow(index_map *map, mote_error *err)
{
    index_map larger = {.slot_count = MAX(2 * map->slot_count, 64), .count = map->count};
    TRY(map->count < UINT32_MAX / 2 || FAIL_MEMORY(err));
    TRY(larger.slots = allocate(larger.slot_count, sizeof *larger.slots, err));
    for (size_t i = 0; i < map->slot_count; i++)
        if (map->slots[i].number)
            *slot_for(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

bool index_map_add(index_map *map, uint64_t key, uint32_t *index, mote_error *err)
{
    TRY(map->count < map->slot_count / 3 * 2 || grow(map, err));
    index_slot *slot = slot_for(map, key);
    if (!slot->number)
        *slot = (index_slot){key, ++map->count};
    *index = slot->number - 1;
    return true;
}

void index_map_free(index_map *map)
{
    free(map->slots);
    *map = (index_map){0};
}
