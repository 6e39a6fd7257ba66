/*
 * How the cpu family takes a run of samples through a level of a hash grid. A processor has too few
 * reads under way to hide their latency, so each vector's corners are found a turn early, and their
 * entries are prefetched.
 */
#ifndef MOTE_CL_OPS_HASH_GRID_WALK_H
#define MOTE_CL_OPS_HASH_GRID_WALK_H

#include "ops/hash_grid.h"

/* A smaller level stays in the cache. */
#define LEAST_PREFETCHED_BYTES (1 << 18)

typedef struct {
    global const grid_level *level;
    global const entry *entries;
    global const float *table;
    encoding_rows rows;
    uint first_row;  /* of the level's features, or of their gradients */
    uint first, end; /* the present vector's first sample, and the end of the run */
    corners pair[2];
} level_walk;

INLINE corners *corners_at(level_walk *walk, uint sample)
{
    return walk->pair + sample / LANES % 2;
}

INLINE void look_at(level_walk *walk, uint sample, corners *found)
{
    global const float *own = walk->table + sample_start(walk->rows.height, sample);
    find_corners(walk->level, &ROW(own, walk->rows.inputs), found);
    global const float *in_next_block = &ROW(own, walk->rows.height);
    UNROLL
    for (int i = 0; i < DIMENSIONS; i++)
        PREFETCH(&ROW(in_next_block, walk->rows.inputs + i));
    UNROLL
    for (int i = 0; i < FEATURES; i++)
        PREFETCH(&ROW(in_next_block, walk->first_row + i));
}

INLINE void start_walk(level_walk *walk, global const grid_level *levels, uint level,
                       global const entry *entries, global const float *table, encoding_rows rows,
                       uint first_row, uint first, uint end)
{
    walk->level = levels + level;
    walk->entries = entries;
    walk->table = table;
    walk->rows = rows;
    walk->first_row = first_row + level * FEATURES;
    walk->first = first;
    walk->end = end;
    if (first < end)
        look_at(walk, first, corners_at(walk, first));
}

/* The present vector's corners. The last vector stands in for the one after it. */
INLINE corners *take_corners(level_walk *walk)
{
    uint next = walk->first + LANES;
    look_at(walk, next < walk->end ? next : walk->first, corners_at(walk, next));
    return corners_at(walk, walk->first);
}

/* Call it once for each lane, spread among the present vector's work. */
INLINE void prefetch_entries(level_walk *walk, uint lane)
{
    if (walk->level->size < LEAST_PREFETCHED_BYTES / sizeof(entry))
        return;
    const corners *next = corners_at(walk, walk->first + LANES);
    UNROLL
    for (int corner = 0; corner < CORNERS; corner++)
        PREFETCH(walk->entries + next->entries[corner].lanes[lane]);
}

#endif
