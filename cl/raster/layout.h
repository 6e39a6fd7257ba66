/* Shared by host and device: the rasteriser's constants and kernel arguments. */
#ifndef MOTE_CL_RASTER_LAYOUT_H
#define MOTE_CL_RASTER_LAYOUT_H

/* A cpu tile is one vector wide, so a splat costs it one loop. */
#define CPU_TILE_WIDTH 8
#define CPU_TILE_HEIGHT 32
#define GPU_TILE_WIDTH 16
#define GPU_TILE_HEIGHT 16

/* Floats in a footprint; see footprint.h. */
#define FOOTPRINT_WIDTH 8

/* What blending sums for each splat. The cpu family pads a row of them to 12 floats. */
#define SCREEN_SUMS 11
#define CPU_SUM_ROW 12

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
} raster_camera;

/* The picture, and the run of its tiles, in reading order, that is being worked on. */
typedef struct raster_band {
    unsigned int width, height, stride;
    unsigned int tiles_across;
    unsigned int first_tile, end_tile;
} raster_band;

#endif
