/* Shared by host and device: the occupancy cascades and the tables of samples. */
#ifndef MOTE_CL_METHODS_NGP_LAYOUT_H
#define MOTE_CL_METHODS_NGP_LAYOUT_H

#define NGP_MAX_BATCH (1 << 21)
/* The highest logarithm of a density. A step of any length is opaque long before. */
#define NGP_DENSEST 15.0f

/* The gpu family sums the table's gradients in these units of one ray's loss. */
#define NGP_GRADIENT_UNITS 0x1p36f

#define DENSITY_UNITS 0x1p20f /* of the mean density */
#define DENSITY_BOUND 0x1p16f

/* Cascade k is a cube of side 2^k. It applies only outside the one within it. */
typedef struct cascade_shape {
    unsigned int resolution, count;
} cascade_shape;

/* Steps are `length` long up to number `knee`, and then `cone` times their distance. */
typedef struct march_params {
    float length, cone, knee;
    cascade_shape cascades;
} march_params;

/* One in so many cells is probed, in turn. */
typedef struct probe_plan {
    unsigned int update, empty_period, occupied_period;
    unsigned int by_blocks; /* all the cells of a block count as occupied if any is */
} probe_plan;

/*
 * The rows of a table of kept samples. One of marched samples ends where `ray_inputs` start. The
 * colour network reads from `outputs` up to `colour`.
 */
typedef struct field_rows {
    unsigned int features, outputs; /* the density network's inputs and outputs */
    unsigned int ray_inputs;        /* harmonics of the direction, then an appearance code */
    unsigned int code, colour;
    /* The gradient by any row from `features` on lies this many rows further. */
    unsigned int to_gradient;
    unsigned int d_thickness, d_position, height;
} field_rows;

/* What is added to the gradient by a sample's log density. */
typedef struct density_penalties {
    float lift;                /* taken off, below a density of one */
    float near, near_distance; /* added, close to the camera */
} density_penalties;

typedef struct field_update {
    float rate, gradient_scale, weight_decay;
    float average_blend; /* how far the averages move to the trained values; may be zero */
} field_update;

#endif
