/* Which pairs of photos, and which of their matches, agree with a geometry. */
#ifndef MOTE_SFM_VIEW_GRAPH_H
#define MOTE_SFM_VIEW_GRAPH_H

#include "sfm/reconstruction.h"
#include "sfm/two_view.h"

typedef struct view_edge {
    const photo_pair *pair;
    bool *is_inlier;       /* for each match */
    uint32_t inlier_count; /* zero if the pair is not to be used */
    /* From view_graph_estimate(). */
    relative_pose motion;
    uint32_t verified_count; /* its inliers then */
    bool only_turns;
} view_edge;

/* A zeroed one is empty. */
typedef struct view_graph {
    view_edge *edges;
    uint32_t count;
    bool *flags;
} view_graph;

bool view_graph_create(view_graph *graph, const pair_list *pairs, mote_error *err);
void view_graph_free(view_graph *graph);

/* These two order the edges by their inliers, the most first. */
/* By each pair's own best relative pose. */
bool view_graph_estimate(view_graph *graph, const reconstruction *scene, mote_error *err);
/* By the photos' poses, with a tolerance in pixels. */
bool view_graph_follow_poses(view_graph *graph, const reconstruction *scene, double tolerance,
                             mote_error *err);

/*
 * Whether many of a pair's matches fit a motion of their own, which turns otherwise than the
 * photos' poses do. Both must be placed.
 */
bool view_graph_find_rival(const reconstruction *scene, const photo_pair *pair, bool *is_found,
                           mote_error *err);

#endif
