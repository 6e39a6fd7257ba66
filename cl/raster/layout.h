/* Shared by host and device: the rasteriser's constants and kernel arguments. */
#ifndef MOTE_CL_RASTER_LAYOUT_H
#define MOTE_CL_RASTER_LAYOUT_H

/* A cpu tile is as large as the first-level cache allows, so that most splats fall in just one. */
#define CPU_TILE_WIDTH 32
#define CPU_TILE_HEIGHT 32
#define GPU_TILE_WIDTH 16
#define GPU_TILE_HEIGHT 16

/* A splat that would leave this transmittance or less is not blended, and ends the pixel. */
#define MIN_TRANSMITTANCE 1e-4f

/* The dilation of splats that are not antialiased. */
#define CLASSIC_DILATION 0.3f

/*
 * A picture's planes are red, green, blue, alpha, and then any extra channels. The gpu family's
 * backward pass has local memory for the sums of this many.
 */
#define COLOUR_CHANNELS 3
#define ALPHA_PLANE 3
#define FIRST_EXTRA_PLANE 4
#define MAX_EXTRA_CHANNELS 5

/*
 * A splat's plane takes this many: its offset d from the camera, and its unit normal n, which faces
 * the camera. The ray r = (x / z, y / z, 1) meets it, or a blend of such, at the depth d / -(n .
 * r).
 */
#define PLANE_CHANNELS 4
#define FIRST_NORMAL_PLANE (FIRST_EXTRA_PLANE + 1)
/* Of the sum of a splat's variances, what each gains, so that no plane is seen quite edge on. */
#define PLANE_LEAST_VARIANCE 1e-4f
/* The shares of a pixel's coverage, about the half, for its median depth and for smoothing that. */
#define MEDIAN_BAND 0.2f
#define SMOOTHING_BAND 0.8f
/* In pixel widths. Where the two depths differ by more, the pixel is on an outline. */
#define SMOOTHING_REACH 6.0f

/* Floats in a footprint; see footprint.h. */
#define FOOTPRINT_WIDTH 8

/*
 * The screen sums: what the backward blend adds up over each splat's pixels. Here g is the gradient
 * of the loss by log(alpha), and footprint.h defines a, b, u and v.
 */
enum {
    SUM_G,
    SUM_GU,
    SUM_GV,
    SUM_GUU,
    SUM_GUV,
    SUM_GVV,
    SUM_COLOUR,                                    /* the gradient by each colour channel */
    SUM_ABSOLUTE_X = SUM_COLOUR + COLOUR_CHANNELS, /* |g (a u + b v)|, for AbsGS (Ye et al. 2024) */
    SUM_ABSOLUTE_Y,                                /* |g v| */
    SUM_EXTRA,                                     /* the gradient by each extra channel */
};

/* The cpu family pads a splat's sums to whole vectors of four. */
#define CPU_SUM_ROW_WITH(extras) ((SUM_EXTRA + (extras) + 3) / 4 * 4)

/* Splats that one work-group of the gpu family lists for the depth sort, and whose sums it clears.
 */
#define GPU_LIST_BLOCK 256

/* Pairs that one work-item of the gpu family emits. */
#define GPU_EMIT_RUN 8

/* Depths are positive floats, which sort like their low 31 bits. */
#define DEPTH_KEY_BITS 31

/* Floats in a splat's share of the camera's gradient: translation, then rotation. */
#define CAMERA_GRADIENT_WIDTH 6

typedef struct raster_camera {
    /* The rows of world-to-camera. Mesa 22 gets the size of a two-dimensional array wrong. */
    float right[3], down[3], forward[3];
    float position[3];
    float fx, fy, cx, cy;
    float width, height;
    float near_plane;
    float dilation; /* added to the screen covariance, in square pixels */
    unsigned int is_antialiased;
    float trimmed_doublings;      /* from MIN_ALPHA up to the cutoff; see raster_options */
    unsigned int is_orthographic; /* as in raster_options */
} raster_camera;

/* The picture, and the run of its tiles, in reading order, that is being worked on. */
typedef struct raster_band {
    unsigned int width, height, stride;
    unsigned int tiles_across;
    unsigned int first_tile, end_tile;
    unsigned int first_row, end_row; /* of tiles */
} raster_band;

/*
 * Which of each tile's pairs one launch of the gpu family blends. A tile is cut into as many slices
 * as `parts`, or fewer if it is shallow, or more to keep each within max_length.
 */
typedef struct raster_slice {
    unsigned int index, parts, max_length;
} raster_slice;

/* Which splats a step hides. */
typedef struct dropout_rule {
    float share;
    unsigned int key;
} dropout_rule;

/* How densification measures the gradient by a splat's position on the screen. */
typedef struct screen_metric {
    float unit_x, unit_y; /* in pixels */
    unsigned int is_absolute;
} screen_metric;

/* How much of the gradient the backward pass computes. */
typedef struct raster_detail {
    float gradient_cutoff; /* a pixel passes no gradient once its transmittance is this or less */
    unsigned int with_absolute_sums;
} raster_detail;

#endif
