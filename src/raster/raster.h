/*
 * The differentiable splat rasteriser. It takes activated splats and their channels, and returns
 * the gradients of both. The calls are: project, draw, and perhaps backward.
 *
 * A method can instead fuse its own work with the two per-splat passes, by cl/raster/projection.h.
 * The calls are then: begin, the method's projection, draw, sum, and the method's backward kernels.
 */
#ifndef MOTE_RASTER_RASTER_H
#define MOTE_RASTER_RASTER_H

#include "geometry/camera.h"
#include "raster/binning.h"

/* Tables of floats, a row for each splat. They must not change until the last pass is done. */
typedef struct raster_splats {
    uint32_t count;
    const buffer *means;     /* 3 */
    const buffer *scales;    /* 3: standard deviations along the splat's axes */
    const buffer *rotations; /* 4: w, x, y, z, of any length */
    const buffer *opacities; /* 1: from 0 to 1 */
    const buffer *colours;   /* 3: read only when drawing, and only where the radius is not zero */
    /* Further channels, read like the colours and blended over zero. Kernels are built for the
     * count. */
    uint32_t extra_count; /* up to MAX_EXTRA_CHANNELS */
    const buffer *extras;
    /* In place of those, one extra channel: the depth along the camera's axis. */
    bool with_depth;
} raster_splats;

/* Shaped like the splats, and zero for those that were culled. */
typedef struct raster_gradients {
    buffer means, scales, rotations, opacities, colours, extras;
    /* 4: by the position on the screen, in pixels; then the same with each pixel's part positive */
    buffer screen;
    /*
     * On request, 6 floats in all: by a small translation t and rotation w of everything in the
     * camera's frame, p -> p + t + w x p.
     */
    buffer camera;
} raster_gradients;

/* A zeroed one is ready for use. */
typedef struct raster {
    /* Results. */
    buffer radii;   /* for each splat, three deviations in whole pixels; zero when culled */
    planes picture; /* red, green, blue, alpha, and the extra channels */
    raster_gradients gradients;

    raster_splats splats;
    raster_camera camera;
    binning bins;
    buffer screen_sums; /* see cl/raster/layout.h */
    double sum_unit;
    /* gpu family: the sums are zero but for the splats with a radius, in a pass of this many
     * planes. */
    uint32_t summed_planes;
    buffer depths, pair_sums, camera_scratch;
    buffer carried; /* gpu family: each pixel of the backward pass, between slices */
} raster;

typedef struct raster_options {
    double near_plane;
    double antialiasing_filter; /* its variance in square pixels; zero for the classic picture */
    /* A splat skips the runs of pixels in which its alpha is below this. Zero skips none that show.
     */
    double alpha_cutoff;
    bool is_orthographic; /* the focal lengths are pixels to a unit; no backward pass may follow */
    /* The picture is one in this many pixels each way of another, and has that one's filter. */
    uint32_t pixel_stride;
} raster_options;

/* Makes room for what projection fills. Of the splats, only the count and channels are used. */
void raster_begin(device *dev, raster *rast, const raster_splats *splats, const camera *cam,
                  raster_options options);
/* The same, and then culls, and fills `radii`. */
void raster_project(device *dev, raster *rast, const raster_splats *splats, const camera *cam,
                    raster_options options);

/* Optional, after projection: work that is queued next runs while drawing waits for this count. */
void raster_count_pairs(device *dev, raster *rast);
/* Fills `picture`, holding at most max_pairs pairs at once, or as many as one tile has. Waits. */
bool raster_draw(device *dev, raster *rast, colour background, uint32_t max_pairs, mote_error *err);

/*
 * After drawing with depth or with planes: replaces the first extra plane by the median depth,
 * times alpha.
 */
void raster_find_median_depth(device *dev, raster *rast);

/*
 * Fills `screen_sums` from the gradient of a loss by the picture. That has the three colour
 * planes, or those and alpha, or all of the picture's. The loss should be a mean over pixels: the
 * gpu family sizes its fixed-point sums for that.
 */
void raster_sum(device *dev, raster *rast, const planes *d_picture, raster_detail detail);
/* The same, and then fills `gradients`. */
void raster_backward(device *dev, raster *rast, const planes *d_picture, raster_detail detail,
                     bool with_camera);

/* Waits for each splat's blending weight, as a mean over the picture that was drawn. `scratch`
 * takes three planes. */
bool raster_read_weights(device *dev, raster *rast, planes *scratch, float *weights,
                         mote_error *err);

/* For a method's own backward pass: room for parts of the camera's gradient, and their sum. */
void raster_reserve_camera(device *dev, raster *rast, uint32_t parts);
void raster_total_camera(device *dev, raster *rast, uint32_t parts);

/* Frees everything; the raster can be used again. */
void raster_free(device *dev, raster *rast);

/* Device memory for drawing and for raster_sum(), but for the tables of channels. */
typedef struct raster_costs {
    uint64_t fixed, per_splat, per_pair;
    uint64_t widest_splat_row, widest_pair_row; /* in any one buffer */
} raster_costs;

/* What each splat adds to those for the camera's gradient. */
enum {
    RASTER_CAMERA_BYTES = (CAMERA_GRADIENT_WIDTH + 1) * sizeof(float),
};

raster_costs raster_costs_for(kernel_family family, uint32_t width, uint32_t height,
                              uint32_t extras);

#endif
