/* One splat seen by one camera, as gsplat 1.5 defines it: covariance, Jacobian and conic. */
#ifndef MOTE_SELFTEST_REFERENCE_RASTER_H
#define MOTE_SELFTEST_REFERENCE_RASTER_H

#include "cl/raster/layout.h"
#include "geometry/camera.h"
#include "selftest/workspace.h"

#include <stdbool.h>

#define FAINTEST_ALPHA (1.0 / 255)

/* Everything that the rasteriser has a gradient for. The last two are zero until differenced. */
enum splat_input {
    INPUT_MEAN = 0,
    INPUT_SCALE = 3,
    INPUT_ROTATION = 6,
    INPUT_OPACITY = 10,
    INPUT_COLOUR = 11,
    INPUT_EXTRA = 14,
    INPUT_SCREEN_SHIFT = INPUT_EXTRA + MAX_EXTRA_CHANNELS,
    INPUT_CAMERA_MOTION =
        INPUT_SCREEN_SHIFT + 2, /* t, then w, of p -> p + t + w x p in the camera's frame */
    INPUTS = INPUT_CAMERA_MOTION + CAMERA_GRADIENT_WIDTH,
};

typedef struct plain_splat {
    double inputs[INPUTS];
} plain_splat;

typedef struct projected_splat {
    double x, y, depth;
    double conic_xx, conic_xy, conic_yy;
    double opacity; /* after antialiasing */
    double radius;  /* three deviations along the longer axis, not yet rounded up */
    bool is_visible;
    bool is_barely_culled; /* its box misses the picture by no more than rounding */
    bool has_clamped_jacobian;
} projected_splat;

/* Of a quaternion w, x, y, z of any length. */
void reference_rotation(const double quaternion[4], double matrix[3][3]);

/* The filter is as in raster_options. */
projected_splat reference_project(const plain_splat *splat, const camera *cam, double near_plane,
                                  double antialiasing_filter);

/*
 * The picture of gsplat 1.5 and its gradients, by trying every splat at every pixel. It needs no
 * tiles: a splat's box holds all the pixels where its alpha reaches 1/255.
 *
 * The picture jumps where a splat becomes too faint and where a pixel stops, and its gradient
 * jumps at the cap on alpha. A decision that float rounding could reverse is a "doubt". A pixel
 * with doubts may match any of its outcomes, but must match one.
 */

typedef struct plain_scene {
    workspace *space; /* lends the memory of all that is made from the scene */
    camera cam;
    double near_plane;
    double antialiasing_filter; /* as in raster_options */
    double alpha_cutoff;        /* likewise, but the reference ignores it */
    double gradient_cutoff;     /* as in raster_detail */
    colour background;
    size_t count;
    plain_splat *splats;
    size_t extra_channels;
    bool weighs_all_planes; /* the loss has a gradient by alpha and the extra channels too */
} plain_scene;

enum {
    MAX_PLANES = FIRST_EXTRA_PLANE + MAX_EXTRA_CHANNELS
};

static inline size_t picture_planes(const plain_scene *scene)
{
    return FIRST_EXTRA_PLANE + scene->extra_channels;
}

static inline size_t weighted_planes(const plain_scene *scene)
{
    return scene->weighs_all_planes ? picture_planes(scene) : COLOUR_CHANNELS;
}

typedef struct pixel_layer {
    uint32_t splat;
    bool is_capped;
} pixel_layer;

/* The decisions made at one pixel. */
typedef struct pixel_trace {
    pixel_layer *layers; /* those blended, nearest first */
    size_t count;
    size_t gradient_count; /* of those, the ones above the gradient's cut-off */
    unsigned doubts;
    bool has_stopped;
} pixel_trace;

typedef struct traced_picture {
    const plain_scene *scene;
    projected_splat *seen;
    uint32_t *order; /* of the visible splats, nearest first */
    size_t visible;
    bool has_close_depths; /* so that rounding could change their order */
    size_t pixel_count;
    pixel_trace *pixels;
    /* For tests to show that a scene reaches the branch it was made for. */
    size_t doubtful_pixels, stopped_pixels, capped_layers, most_layers;
} traced_picture;

traced_picture reference_trace(const plain_scene *scene);

/* After the splats have changed a little: projects them again, but keeps every decision. */
void reference_follow(traced_picture *traced);

/* A pixel has a value for each of the picture's planes. */
void reference_pixel(const traced_picture *traced, size_t pixel, double *values);
/* Of the outcomes that the pixel's doubts allow, the nearest to `drawn`. */
void reference_nearest_pixel(const traced_picture *traced, size_t pixel, const float *drawn,
                             double *values);

double reference_layer_alpha(const traced_picture *traced, size_t pixel, pixel_layer layer);

/* reference_planes.c. The second is times alpha, for splats whose extra channels are their planes.
 */
void reference_plane(const plain_splat *splat, const camera *cam, double plane[PLANE_CHANNELS]);
double reference_median_depth(const traced_picture *traced, size_t pixel);

enum {
    GRADIENT_ABSOLUTE_SCREEN = INPUTS, /* 2: by the screen shift, each pixel's part made positive */
    GRADIENTS = INPUTS + 2,
};

typedef struct splat_gradient {
    double values[GRADIENTS];
    /* What floats may lose: it follows the sizes of the terms, which the values may cancel. */
    double tolerances[GRADIENTS];
} splat_gradient;

/* For each splat, of the picture's dot product with `weights`: rows of weighted planes. */
splat_gradient *reference_backward(const traced_picture *traced, const double *weights);

#define EVERY_SPLAT SIZE_MAX

/* The same for one input of one splat, or of all together, from a central difference. */
double reference_difference(traced_picture *traced, const double *weights, size_t splat,
                            size_t input);

#endif
