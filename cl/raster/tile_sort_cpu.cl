/* Sorts each tile's pairs by depth, with a work-item per tile, whose list stays in the cache. */
#include "base/prelude.h"

#define PASSES 4
#define DIGITS 256
/* Below this, clearing and summing the counters costs more than inserting. */
#define SHORT_LIST 48

INLINE void sort_by_insertion(global uint *keys, global uint *values, uint count)
{
    for (uint i = 1; i < count; i++) {
        uint key = keys[i], value = values[i], place = i;
        for (; place && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            values[place] = values[place - 1];
        }
        keys[place] = key;
        values[place] = value;
    }
}

/* Returns the array in which the values end up. */
INLINE global uint *sort_by_digits(global uint *keys, global uint *values, global uint *spare_keys,
                                   global uint *spare_values, uint count)
{
    uint least = ~0U, most = 0;
    for (uint i = 0; i < count; i++) {
        least = min(least, keys[i]);
        most = max(most, keys[i]);
    }
    /* Depths within a factor of four of each other need only three passes. */
    for (uint shift = 0; shift < 8 * PASSES && (most - least) >> shift; shift += 8) {
        uint next[DIGITS];
        for (uint digit = 0; digit < DIGITS; digit++)
            next[digit] = 0;
        for (uint i = 0; i < count; i++)
            next[(keys[i] - least) >> shift & (DIGITS - 1)]++;
        for (uint digit = 0, sum = 0; digit < DIGITS; digit++) {
            uint here = next[digit];
            next[digit] = sum;
            sum += here;
        }
        for (uint i = 0; i < count; i++) {
            uint key = keys[i];
            uint place = next[(key - least) >> shift & (DIGITS - 1)]++;
            spare_keys[place] = key;
            spare_values[place] = values[i];
        }
        global uint *sorted_keys = spare_keys, *sorted_values = spare_values;
        spare_keys = keys;
        spare_values = values;
        keys = sorted_keys;
        values = sorted_values;
    }
    return values;
}

/* Equal depths stay in order. Leaves each pair's splat in its key. */
KERNEL sort_tiles(global const uint *restrict depths, global const uint *restrict owners,
                  global const uint *restrict tile_starts, global uint *keys, global uint *places,
                  global uint *spare_keys, global uint *spare_places)
{
    uint first = tile_starts[get_global_id(0)];
    uint count = tile_starts[get_global_id(0) + 1] - first;
    if (count == 0)
        return;
    keys += first;
    places += first;
    for (uint i = 0; i < count; i++)
        keys[i] = depths[owners[places[i]]];
    global const uint *sorted = places;
    if (count < SHORT_LIST)
        sort_by_insertion(keys, places, count);
    else
        sorted = sort_by_digits(keys, places, spare_keys + first, spare_places + first, count);
    for (uint i = 0; i < count; i++) {
        uint place = sorted[i];
        places[i] = place;
        keys[i] = owners[place];
    }
}
