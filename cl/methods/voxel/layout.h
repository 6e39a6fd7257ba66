/* Shared by host and device: the sparse grid, its background spheres, and a step's gradients. */
#ifndef MOTE_CL_METHODS_VOXEL_LAYOUT_H
#define MOTE_CL_METHODS_VOXEL_LAYOUT_H

/*
 * A voxel's floats: the eight harmonics of degrees 1 and 2 for each channel, and then a quad of the
 * three constant terms and the density. A texel of the background is such a quad alone.
 */
enum {
    VOXEL_RED = 0,
    VOXEL_GREEN = 8,
    VOXEL_BLUE = 16,
    VOXEL_BASE = 24,
    VOXEL_DENSITY = 27,
    VOXEL_FLOATS = 28,
    VOXEL_QUADS = 7,
};

#define CONSTANT_HARMONIC 0.282094792f
#define NO_ROW 0xffffffffU
#define VOXEL_BLOCK_BYTES 16
/*
 * The cells across a cluster of blocks, whose clearance is the least of theirs. Unlike the blocks'
 * clearances, those of all clusters stay in a cache.
 */
#define CLUSTER_SIDE 16

/*
 * Cells along each axis, in whole blocks. Each further cascade has as many in a box twice as wide,
 * and applies only outside the one within it. A cell's number is its block's times BLOCK_CELLS plus
 * its bit, and voxels are stored in the order of their cells.
 */
typedef struct lattice_shape {
    int x, y, z;
    int cascades;
} lattice_shape;

/* Texels by longitude (twice the height), then latitude, then layer. No steps mean no spheres. */
typedef struct sphere_shape {
    int height, layers, steps;
} sphere_shape;

typedef struct trace_params {
    lattice_shape lattice;
    sphere_shape spheres;
    float centre[3], radius[3]; /* of the first cascade's box */
    float ndc[2];               /* the factors of x / z and y / z; zeros for a box in plain space */
    float step;                 /* in cells */
    float least_density, min_transmittance;
    float closing_grey; /* an opaque grey behind the scene, or negative */
    /* For rays that rise and that fall: how much of their transmittance is filled, from 0 to 1. */
    float fills[2];
    unsigned int rows;         /* the key of a texel is this plus its number */
    unsigned int skips_voxels; /* only the spheres are there */
    unsigned int jitters, measures_spread;
} trace_params;

/* A ray goes in through the cascades and out again, in legs. None has as many steps as this. */
#define LEG_STEPS 0x10000

/* Sums over a ray's samples, for the distortion loss. */
typedef struct ray_spread {
    float weight, moment; /* the second is of weights times log distances */
    float distortion;
} ray_spread;

/* What the backward pass needs of the forward one. */
typedef struct voxel_segment {
    float transmittance;      /* behind the voxels */
    int first_step, end_step; /* of their samples that count, plus LEG_STEPS for each leg before */
    ray_spread spread;        /* with the spheres */
} voxel_segment;

/* The weights of a step's loss terms, with the mean over its rays taken. */
typedef struct voxel_loss {
    float error, sparsity, beta, distortion;
} voxel_loss;

/* The gradient by a voxel's colour and density, from one ray's run of samples near it. */
typedef struct voxel_touch {
    float gradient[4];
    unsigned int ray;
} voxel_touch;

/* In the sorted values, this marks a quad of the smoothing's gradients in place of a touch. */
#define FROM_SMOOTHING 0x80000000U

/* A run of voxels or texels, which may wrap round, and where its gradients go. */
typedef struct smoothing {
    unsigned int first, count, total;
    unsigned int first_item, first_quad; /* among the sorted items, and the gradients */
    float colour_weight, density_weight;
} smoothing;

typedef struct rmsprop_step {
    float colour_rate, density_rate, texel_colour_rate, texel_density_rate;
    float harmonic_rate; /* in place of colour_rate, above degree 0 */
    float blend;         /* of the mean squares */
    unsigned int rows, texels;
} rmsprop_step;

#endif
