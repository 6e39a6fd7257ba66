/* Joining matches into tracks, and finding their points. Tolerances are in pixels. */
#ifndef MOTE_SFM_TRACKS_H
#define MOTE_SFM_TRACKS_H

#include "sfm/view_graph.h"

/* Replaces the tracks with those of the graph's inliers, whose points are zero. */
bool tracks_join(reconstruction *scene, const view_graph *graph, mote_error *err);
/* Finds their points. A track that shows several is split, and what fits none is dropped. */
bool tracks_triangulate(reconstruction *scene, double tolerance, mote_error *err);
/* Drops the observations that their points miss, or whose photos are not placed. */
void tracks_filter(reconstruction *scene, double tolerance);

/* Moves to the front long tracks that give each photo about so many observations. */
bool tracks_choose(reconstruction *scene, uint32_t per_photo, uint32_t *count, mote_error *err);

#endif
