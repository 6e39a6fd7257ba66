/* Shared by host and device. */
#ifndef MOTE_CL_LOSS_LAYOUT_H
#define MOTE_CL_LOSS_LAYOUT_H

#define SSIM_TAPS 11

/* The running totals: 64-bit cells, of which the first three count in LOSS_UNITS. */
#define LOSS_ABSOLUTE_ERROR 0
#define LOSS_SQUARED_ERROR 1
#define LOSS_DISSIMILARITY 2
#define LOSS_NON_FINITE_BLOCKS 3
#define LOSS_TOTALS 4
#define LOSS_UNITS 0x1p44f

/* For each channel, SSIM's derivatives by a window's mean, mean square and mean product. */
#define SSIM_MAPS 3

typedef struct loss_shape {
    unsigned int width, height, stride;
    int padding;                  /* zeros around the picture: none, or half a window */
    float per_sample, per_window; /* one over their counts; zero when SSIM is not taken */
} loss_shape;

/* Each includes the division by the count of samples or windows. */
typedef struct loss_weights {
    float absolute_error, squared_error, dissimilarity;
} loss_weights;

/* For the robust loss. */
#define ERROR_UNITS 4096  /* in the range of a colour */
#define VARIANCE_UNIT 256 /* in squares of those */
#define CELL_SAMPLES 8    /* the most pixels each way that a cell's mean takes */
#define OUTLIER_WEIGHT 0.03125f

/* A part of a photo. */
typedef struct error_cell {
    short error[3]; /* the mean of render minus photo */
    short is_outlier;
    /* Of the grey levels within it. */
    short photo_mean; /* in ERROR_UNITS */
    short photo_variance, render_variance, covariance;
} error_cell;

/* Square cells over a picture's planes. */
typedef struct cell_layout {
    unsigned int width, height, stride;
    unsigned int side, across, down;
} cell_layout;

typedef struct ray_loss {
    float huber_delta, distortion;
    float grey;           /* of the background, or negative for a random colour behind each ray */
    float units_per_loss; /* of the total */
} ray_loss;

/* The 64-bit cells of the total for rays. */
enum {
    RAY_LOSS_SUM,
    RAY_LOSS_FAULTS,
    RAY_LOSS_CELLS,
};

#endif
