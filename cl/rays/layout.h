/*
 * Shared by host and device: rays, and the samples along them. Lengths are in sides of the scene's
 * central cube, from its centre.
 */
#ifndef MOTE_CL_RAYS_LAYOUT_H
#define MOTE_CL_RAYS_LAYOUT_H

#ifdef __OPENCL_C_VERSION__
#include "imaging/compose_layout.h"
#else
#include <cl/imaging/compose_layout.h>
#endif

typedef struct ray_camera {
    float position[3], right[3], down[3], forward[3];
    float fx, fy, cx, cy;
    float gain[3]; /* how much brighter than the scene its photo is */
    vignette lens;
} ray_camera;

/* A training ray's pixel in its photo. */
typedef struct ray_pixel {
    unsigned int camera;
    unsigned short x, y;
    unsigned char rgba[4];
    float weight;
    unsigned char sky[3], sky_kind; /* what lies behind it, as its photo would show that */
    short error[3], has_error;      /* left by the loss: render minus photo, in ERROR_UNITS */
} ray_pixel;

/* Rays are cut to a cube about the centre, and start no nearer to their camera than `near`. */
typedef struct ray_bounds {
    float half_side, near;
} ray_bounds;

#define NO_SAMPLE 0xffffffffU

typedef struct ray {
    float origin[3], direction[3];
    float near, far;
    float axial;  /* depth along the camera's axis, for each unit of distance */
    float jitter; /* where in each of its steps it is sampled, from 0 to 1 */

    int step;                   /* the next to sample */
    unsigned int is_terminated; /* it has left the scene, or is opaque */
    unsigned int is_dropped;    /* its samples found no room, so it takes no part in the loss */
    unsigned int last_kept;     /* or NO_SAMPLE */
    float transmittance;        /* so far */
    float carry;                /* the running sum by which thinning keeps a faint sample */
    float colour[3];            /* of a picture's ray, so far */
} ray;

/* The first rows of any table of samples; see MLP_BLOCK. A field adds its own. */
enum {
    SAMPLE_POSITION = 0,
    SAMPLE_DISTANCE = 3,
    SAMPLE_THICKNESS, /* optical: density times length */
    SAMPLE_HEAD,
};

/* Where compositing finds colours in a table of kept samples, and leaves gradients. */
typedef struct sample_rows {
    unsigned int height, colour, d_colour, d_thickness;
} sample_rows;

/* A sample that shows. Those of one ray are chained from back to front. */
typedef struct kept_sample {
    unsigned int source; /* its place among those that were marched with it */
    unsigned int ray, previous;
    float weight, transmittance_behind;
} kept_sample;

typedef struct culling {
    float min_transmittance; /* at which a ray is opaque */
    float thinning;          /* a sample of less weight is kept only by chance */
} culling;

/* The columns of a ray's gradient by its photo's corrections. An appearance code comes last. */
enum {
    BY_LOG_GAIN = 0,
    BY_TRANSLATION = 3, /* of the camera */
    BY_ROTATION = 6,    /* about the camera's centre */
    BY_VIGNETTE = 9,
    BY_CODE = BY_VIGNETTE + VIGNETTE_TERMS,
};

#endif
