/* Starting points for a capture that has none, found by matching photos along rays. */
#ifndef MOTE_DATASET_STEREO_POINTS_H
#define MOTE_DATASET_STEREO_POINTS_H

#include "dataset/photo_cache.h"

/*
 * Fills all `count` points, using training views only. The result depends on the data and the
 * key alone, not on the number of threads.
 */
bool stereo_points(const dataset *data, photo_cache *photos, uint64_t key, dataset_point *points,
                   size_t count, mote_error *err);

#endif
