/* Placing single photos among the points that others have given. */
#ifndef MOTE_SFM_RESECTION_H
#define MOTE_SFM_RESECTION_H

#include "sfm/view_graph.h"

/* Tries each photo that is not placed, by all its matches with those that are. */
bool resect_unplaced(reconstruction *scene, const view_graph *graph, mote_error *err);

#endif
