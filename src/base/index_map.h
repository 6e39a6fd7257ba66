/* A hash table that numbers 64-bit keys from zero, in the order in which they are first added. */
#ifndef MOTE_BASE_INDEX_MAP_H
#define MOTE_BASE_INDEX_MAP_H

#include "base/error.h"

#define NO_INDEX UINT32_MAX

/* A zeroed one is empty. */
typedef struct index_map {
    struct index_slot *slots;
    size_t slot_count;
    uint32_t count;
} index_map;

/* NO_INDEX if the key is absent. */
uint32_t index_map_find(const index_map *map, uint64_t key);
/* The key is new if *index is the count from before the call. */
bool index_map_add(index_map *map, uint64_t key, uint32_t *index, mote_error *err);
void index_map_free(index_map *map);

#endif
