/* L1, squared error and SSIM per channel: unpadded as in pytorch-msssim, or padded as by Inria. */
#ifndef MOTE_SELFTEST_REFERENCE_LOSS_H
#define MOTE_SELFTEST_REFERENCE_LOSS_H

#include "ops/loss.h"

/* Rows of RGB pixels. The render is clamped to [0, 1] as it is read. */
typedef struct picture_pair {
    size_t width, height;
    double *render;
    const double *target;
} picture_pair;

loss_sums reference_loss_sums(const picture_pair *pair, ssim_padding padding);
double reference_loss(const picture_pair *pair, const loss_recipe *recipe);
/* The loss's derivative by one sample of the render, from a central difference. */
double reference_loss_slope(const picture_pair *pair, const loss_recipe *recipe, size_t sample);
/* Whether a sample is so near a corner of the loss that rounding could choose the side. */
bool reference_loss_has_kink(const picture_pair *pair, size_t sample);

#endif
