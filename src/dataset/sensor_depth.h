/* A dataset's depth maps, resampled to its training views and brought to its unit of length. */
#ifndef MOTE_DATASET_SENSOR_DEPTH_H
#define MOTE_DATASET_SENSOR_DEPTH_H

#include "dataset/photo_cache.h"

typedef struct sensed_pixel {
    float depth;  /* along the camera's axis */
    float weight; /* up to 1; zero where the depth is unknown */
} sensed_pixel;

/* It covers exactly its view, at a size of its own. */
typedef struct sensor_map {
    size_t view;
    uint32_t width, height;
    sensed_pixel *pixels; /* NULL if the view has no usable map */
} sensor_map;

/* A zeroed one is not loaded yet. */
typedef struct sensor_depths {
    sensor_map *maps; /* one for each training view */
    size_t count, usable_count;
} sensor_depths;

/*
 * Maps that cannot be read, or that do not fit the scene, are left out with a notice. The result
 * depends on the data alone. Free it either way.
 */
bool sensor_depths_load(sensor_depths *depths, const dataset *data, photo_cache *photos,
                        const mote_log *log, mote_error *err);
void sensor_depths_free(sensor_depths *depths);

/* NULL unless the point is in view. *depth becomes the point's own. */
const sensed_pixel *sensor_map_at(const sensor_map *map, const dataset *data, vec3 point,
                                  double *depth);

/* sensor_points.c */

/* Drops the points that lie where the maps know better, and returns how many are left. */
size_t sensor_drop_covered(const sensor_depths *depths, const dataset *data, dataset_point *points,
                           size_t count);
/* Finds up to *count points, spread evenly over the surfaces that the maps show, and sets *count.
 */
bool sensor_points(const sensor_depths *depths, const dataset *data, photo_cache *photos,
                   uint64_t key, dataset_point *points, size_t *count, mote_error *err);

/* sensor_scale.c: compares the maps with points of the scene, and corrects or drops them. */
bool sensor_fit_scale(sensor_depths *depths, const dataset *data, photo_cache *photos,
                      const mote_log *log, mote_error *err);

#endif
