/* Shared by host and device: the arguments of the encodings' kernels. */
#ifndef MOTE_CL_OPS_ENCODING_LAYOUT_H
#define MOTE_CL_OPS_ENCODING_LAYOUT_H

/* Where an encoding's inputs and features, and the gradients by them, start in a table. */
typedef struct encoding_rows {
    unsigned int height;
    unsigned int inputs, features;
    unsigned int d_inputs, d_features;
} encoding_rows;

#define HASH_GRID_MAX_LEVELS 32
#define HASH_GRID_MAX_DIMENSIONS 4
/* A grid's VARIANT is its dimensions times this, plus the logarithm of an entry's floats. */
#define HASH_GRID_VARIANTS 4
/* The samples of a work-item in the cpu family. */
#define HASH_GRID_CPU_RUN 1024

/*
 * The gpu family sums a grid's gradients in fixed point, and bounds each sample's to so many units.
 * A sample's weights add up to one, so fewer than 2^23 samples cannot overflow.
 */
#define HASH_GRID_MOST_UNITS 0x1p40f

typedef struct grid_level {
    float scale;              /* cells across the box */
    unsigned int resolution;  /* of a dense level; zero for a hashed one */
    unsigned int first, size; /* entries of the table */
} grid_level;

typedef struct entry_update {
    float rate, gradient_scale;
    float log2_beta1, log2_beta2;
    float average_blend; /* how far the averages move to the trained values; may be zero */
} entry_update;

#endif
