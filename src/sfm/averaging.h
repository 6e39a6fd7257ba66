/* The rotations of all photos, from those of pairs. */
#ifndef MOTE_SFM_AVERAGING_H
#define MOTE_SFM_AVERAGING_H

#include "sfm/view_graph.h"

/* The sizes of the sets of photos that the edges join. */
typedef struct piece_sizes {
    uint32_t largest, next;
    uint32_t count; /* of those that are large enough for a model */
} piece_sizes;

enum {
    MIN_PIECE = 3
};

/* Marks as placed the photos of the largest of some disjoint sets, and no others. */
bool place_largest_piece(reconstruction *scene, uint32_t *sets, piece_sizes *sizes,
                         mote_error *err);

/* Places the largest piece, with no centres as yet, and drops the edges that disagree with it. */
bool average_rotations(reconstruction *scene, view_graph *graph, piece_sizes *sizes,
                       mote_error *err);

#endif
