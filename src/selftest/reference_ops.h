/* Plain C statements of what the kernels in cl/ops compute. */
#ifndef MOTE_SELFTEST_REFERENCE_OPS_H
#define MOTE_SELFTEST_REFERENCE_OPS_H

#include "geometry/vec3.h"
#include "imaging/bilateral_grid.h"
#include "loss/image_loss.h"
#include "ops/mlp.h"
#include "selftest/workspace.h"

/* count + 1 sums, each of the values before it, stopping at UINT32_MAX. */
uint32_t *reference_scan(workspace *space, const uint32_t *values, size_t count);

/* The indices of the keys, in stable order of their low bits. */
uint32_t *reference_sort(workspace *space, const uint32_t *keys, size_t count, uint32_t bits);

typedef struct adam_params {
    double rate, beta1, beta2, epsilon;
} adam_params;

typedef struct adam_element {
    double value, first, second;
} adam_element;

/* Algorithm 1 of Kingma and Ba (2015). `update` counts from 1. */
adam_element reference_adam(adam_element old, double gradient, int64_t update,
                            const adam_params *recipe);

/* Rows of RGB pixels: the photo over a background, sampled, with leftover pixels dropped. */
double *reference_photo(workspace *space, const image *photo, photo_sampling sampling,
                        colour background);

/* The central difference of a function by one number of its context, which is left as it was. */
double reference_slope(double (*function)(void *context), void *context, double *parameter);

enum {
    MOST_HARMONICS = 16
};

/* Spherical harmonics of the direction from eye to mean. Those above the degree are zero. */
void reference_harmonics(const double mean[3], vec3 eye, uint32_t degree,
                         double basis[MOST_HARMONICS]);

/* A network in plain C, a sample at a time. */

typedef struct plain_mlp {
    mlp_shape shape;
    double *weights;
    double *units, *deltas; /* the inputs, then each layer's outputs */
    double least_margin;    /* in the latest sample, of a hidden unit from its kink */
} plain_mlp;

/* With random weights. */
plain_mlp sample_mlp(workspace *space, mlp_shape shape);

/* The outputs last until the next call. */
const double *reference_mlp(plain_mlp *net, const double *inputs);
/* For the latest sample. Adds to d_weights, and returns the gradient by the inputs. */
const double *reference_mlp_backward(plain_mlp *net, const double *d_outputs, double *d_weights);

/* L1, squared error and SSIM per channel: unpadded as in pytorch-msssim, or padded as by Inria. */

/* Rows of RGB pixels. The render is clamped to [0, 1] as it is read. */
typedef struct picture_pair {
    size_t width, height;
    double *render;
    const double *target;
} picture_pair;

loss_sums reference_loss_sums(const picture_pair *pair, ssim_padding padding);
double reference_loss(const picture_pair *pair, const loss_terms *recipe);
/* The loss's derivative by one sample of the render, from a central difference. */
double reference_loss_slope(const picture_pair *pair, const loss_terms *recipe, size_t sample);
/* Whether a sample is so near a corner of the loss that rounding could choose the side. */
bool reference_loss_has_kink(const picture_pair *pair, size_t sample);

/* A plain C statement of the bilateral grid. Grids are differences from the identity. */

typedef struct grid_lookup {
    grid_shape shape;
    const double *grid;
    uint32_t width, height; /* of the picture */
} grid_lookup;

/* Recolours one pixel. With `d_grid`, also adds to it the gradient of d_out . out by the grid. */
void reference_recolour(const grid_lookup *lookup, size_t pixel, const double in[3], double out[3],
                        const double *d_out, double *d_grid);
/* The gradient of d_out . out by one channel of the pixel. */
double reference_recolour_slope(const grid_lookup *lookup, size_t pixel, const double in[3],
                                size_t channel, const double d_out[3]);

double reference_roughness(grid_shape shape, const double *grid);
double reference_roughness_slope(grid_shape shape, double *grid, size_t at);

/* Some samples are beyond [0, 1]. No pixel is near a clamp or a level, where the slope jumps. */
double *sample_render(workspace *space, size_t pixels, uint32_t levels);

/* The factor at a point of a picture of that size. */
double reference_vignette(const double *terms, double width, double height, double x, double y);

#endif
