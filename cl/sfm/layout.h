/* Shared by host and device: the constants and kernel arguments of features and matching. */
#ifndef MOTE_CL_SFM_LAYOUT_H
#define MOTE_CL_SFM_LAYOUT_H

/* The scale space of Lowe 2004. An octave has a plane below its levels, and two above. */
#define SIFT_LEVELS 3
#define SIFT_PLANES (SIFT_LEVELS + 3)
#define SIFT_BORDER 4 /* pixels without extrema */
#define SIFT_MIN_CONTRAST (0.01f / SIFT_LEVELS)
#define SIFT_MAX_EDGE_RATIO 10.0f
#define SIFT_MAX_MOVES 4

#define BLUR_MAX_RADIUS 10
#define GPU_BLUR_SIDE 32
#define CPU_BLUR_WIDTH 256
#define CPU_BLUR_HEIGHT 64
#define SIFT_ROW_ALIGNMENT 32

/* Patches are sampled this many sigmas apart. */
#define PATCH_SPACING 0.75f
#define DIRECTION_BINS 32
#define DIRECTION_REACH 6 /* in samples */
/* The cotangent of 35 degrees, which is as far as a gradient counts for a direction. */
#define DIRECTION_SHARPNESS 1.428148f
#define SECOND_DIRECTION_SHARE 0.8f
#define MAX_DIRECTIONS 2

#define DESCRIPTOR_CELLS 4 /* each way */
#define CELL_SPACING 4     /* in samples */
#define CELL_BINS 8
#define DESCRIPTOR_SIZE 128
#define DESCRIPTOR_CAP 0.2f
/* With this length and these bytes, any dot product fits 16 bits, and each byte is also signed. */
#define DESCRIPTOR_LENGTH 250
#define DESCRIPTOR_MAX_BYTE 127

#define GPU_NEAREST_QUERIES 128 /* for a work-group */

/* One plane of the pyramid, in floats. The rest of its octave follows it. */
typedef struct sift_plane {
    unsigned first, width, height, stride;
} sift_plane;

typedef struct blur_taps {
    unsigned radius;
    float weights[BLUR_MAX_RADIUS + 1];
} blur_taps;

/* In its octave, whose first pixel's centre is at zero. */
typedef struct sift_extremum {
    float x, y, level, contrast;
    unsigned octave;
} sift_extremum;

typedef struct sift_keypoint {
    sift_plane plane;
    float x, y, sigma;
    unsigned unused;
} sift_keypoint;

/* Two runs of descriptors to compare, and where each one's results begin. */
typedef struct descriptor_run {
    unsigned first, count, results;
} descriptor_run;

typedef struct comparison {
    descriptor_run sides[2];
} comparison;

/*
 * The two greatest dot products of a descriptor with the other side's. Each is in the upper half of
 * a key whose lower half is the complement of an index, so among equals the first ranks highest.
 * Only the best has an index.
 */
typedef struct nearest_two {
    unsigned best, second;
} nearest_two;

#define NEAREST_KEY(product, index) ((unsigned)(product) << 16 | (~(unsigned)(index)&0xffffU))
#define KEY_PRODUCT(key) ((key) >> 16)
#define KEY_INDEX(key) (~(key)&0xffffU)

#endif
