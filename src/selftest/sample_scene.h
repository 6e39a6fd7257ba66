/* Random scenes, and their way through the rasteriser. */
#ifndef MOTE_SELFTEST_SAMPLE_SCENE_H
#define MOTE_SELFTEST_SAMPLE_SCENE_H

#include "raster/raster.h"
#include "selftest/reference_raster.h"

#define ONE_BAND UINT32_MAX

typedef struct range {
    double low, high;
} range;

/* Zero ranges get ordinary values. */
typedef struct scene_params {
    uint32_t width, height;
    size_t count;
    range place;  /* of the centres, in picture sizes */
    range depth;  /* the near plane is at 1 */
    range size;   /* of each axis, in pixels */
    range length; /* of the first axis, if it differs */
    range opacity;
    size_t extra_channels; /* with any, the loss weighs all planes */
} scene_params;

/* The camera is rotated and off the origin, with an off-centre principal point and fx != fy. */
plain_scene sample_scene(workspace *space, scene_params params);

/* Puts a splat's centre at a position in the picture. */
void place_splat(plain_splat *splat, const camera *cam, double x, double y, double depth);

/* A gradient for each sample of the weighted planes, of the size that a mean over pixels has. */
double *sample_weights(const plain_scene *scene);

typedef struct raster_result {
    size_t bands;
    const float *pixels, *radii;
    float (*gradients)[GRADIENTS]; /* for each splat, but zero for the camera's motion */
    const float *camera;
} raster_result;

raster *lend_raster(workspace *space);
/* Draws, and goes backward from the weights. */
raster_result rasterise_with(raster *rast, const plain_scene *scene, const double *weights,
                             uint32_t max_pairs);
raster_result rasterise(const plain_scene *scene, const double *weights, uint32_t max_pairs);

#endif
