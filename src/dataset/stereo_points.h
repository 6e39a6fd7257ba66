/* Starting points, found by matching a capture's photos. */
#ifndef MOTE_DATASET_STEREO_POINTS_H
#define MOTE_DATASET_STEREO_POINTS_H

#include "dataset/photo_cache.h"

/*
 * Finds up to *count points on which training views agree, with a few in the gaps between them, and
 * sets *count. With spares_sky, gaps that are open above the horizon get none. Where the dataset
 * has no points of its own and few are found, some are guessed, so that there is at least one. The
 * result depends on the data and the key alone, not on the number of threads.
 */
bool stereo_points(const dataset *data, photo_cache *photos, uint64_t key, bool spares_sky,
                   dataset_point *points, size_t *count, mote_error *err);

#endif
