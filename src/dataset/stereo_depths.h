/* A coarse depth map of one view, by PatchMatch with slanted planes (Bleyer et al. 2011). */
#ifndef MOTE_DATASET_STEREO_DEPTHS_H
#define MOTE_DATASET_STEREO_DEPTHS_H

#include "dataset/stereo_views.h"

/*
 * A plane, as a view sees it about one pixel. Nearness is the view's focus depth over depth: it
 * changes linearly across a plane's picture, and moves a point linearly in other views.
 */
typedef struct stereo_plane {
    float nearness, per_x, per_y;
} stereo_plane;

typedef struct stereo_node {
    stereo_plane plane;
    float cost; /* one less the correlation with the neighbours that match best */
} stereo_node;

/* A node in the middle of each square of `spacing` pixels. */
typedef struct depth_grid {
    stereo_node *nodes;
    uint32_t columns, rows;
    float spacing;
} depth_grid;

static inline float grid_position(const depth_grid *grid, uint32_t index)
{
    return ((float)index + 0.5F) * grid->spacing;
}

static inline bool node_is_matched(const stereo_node *node)
{
    return node->cost < 0.35F;
}

/* Fills a grid of about `count` nodes, which is to be freed. `up` is the world's. */
bool stereo_match(const stereo_view *view, size_t count, vec3 up, uint64_t key, depth_grid *grid,
                  mote_error *err);

#endif
