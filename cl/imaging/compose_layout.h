/* Shared by host and device: how a render becomes what a camera would have recorded. */
#ifndef MOTE_CL_IMAGING_COMPOSE_LAYOUT_H
#define MOTE_CL_IMAGING_COMPOSE_LAYOUT_H

/* A picture of any size is cut into this many cells each way. */
#define SKY_SIDE 64
#define SKY_CELLS 4096

/* What lies behind a pixel. */
enum {
    SKY_NONE,   /* the plain or random background */
    SKY_BEHIND, /* the sky, as it does for those below */
    SKY_EDGE,   /* the photo shows sky close by, and here too if the colour matches */
    SKY_CLEAR,  /* the photo shows nothing but sky */
};

/* How far a channel of a matching colour may be from the sky's. */
#define SKY_TOLERANCE 0.06F

/* Colours are interpolated between the cells' centres. */
typedef struct sky_cell {
    float colour[3];
    unsigned int kind;
} sky_cell;

#define VIGNETTE_TERMS 2

/*
 * The factor 1 + a (r^2 - m) + b (r^4 - n), where r is 0 in the middle of the picture and 1 in its
 * corners, and m and n are the means over the picture. A zeroed one is 1 everywhere.
 */
typedef struct vignette {
    float middle_x, middle_y, per_square_pixel;
    float terms[VIGNETTE_TERMS], means[VIGNETTE_TERMS];
} vignette;

typedef struct compose_params {
    unsigned int width, height, stride;
    float cells_per_column, cells_per_row;
    float background[3]; /* which the render was drawn over */
    float gain[3];
    vignette lens;
    float haze_weight; /* in the loss, of one pixel's alpha where the photo shows sky */
} compose_params;

/* A photo's exposure is fitted to a lattice of pixels, this many each way. */
#define EXPOSURE_SIDE 32
#define EXPOSURE_SAMPLES 1024

typedef struct exposure_sample {
    float light[3];  /* of the scene, without the background */
    float wanted[3]; /* the photo's colour, likewise */
    float weight;    /* zero where the pixel is masked, clipped, or not covered by the scene */
    unsigned short x, y;
} exposure_sample;

#define LEAST_SAMPLE_ALPHA 0.9F
#define CLIPPED_LEVEL 0.985F

#endif
