/* The cells' models, each cropped to its core, to be merged as a stream. */
#ifndef MOTE_CELLS_JOIN_H
#define MOTE_CELLS_JOIN_H

#include "cells/backdrop.h"
#include "methods/method.h"

typedef struct join_params {
    const char *folder;
    bool is_partial; /* takes unfinished cells as they are, and leaves holes for those it cannot */
    bool accepts_other_data;
    /* For runs whose splats must be exported from a checkpoint, as an octree's are. */
    const char *device;
    const char *const *settings;
    level_choice levels;
    const mote_log *log;
} join_params;

/* It must stay at its address while it is open. */
typedef struct joined_cells {
    splat_source *cores; /* and after them any backdrop and sky */
    size_t count;

    /* Private. */
    cell_map map;
    struct joined_cell *cells;
    backdrop_list backdrops;
    splat_cloud merged_backdrops;
    sky_map *skies; /* the sum of the cells' own, and room for one more */
    size_t sky_count;
    splat_cloud dome;
} joined_cells;

/* Gives a notice of every cell that is not ready, before it fails. Close it either way. */
bool cells_join_open(joined_cells *joined, const join_params *params, mote_error *err);
void cells_join_close(joined_cells *joined);

#endif
