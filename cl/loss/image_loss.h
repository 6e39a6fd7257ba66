/*
 * L1, squared error and SSIM between a render x, clamped to [0, 1], and a target y.
 *
 * SSIM (Wang et al. 2004) takes the windows that lie wholly in the padded picture, each named by
 * its top left pixel there. It needs the variances only as a sum, so four maps are blurred, not
 * five. The first kernel stores each window's derivatives; the second blurs them back onto the
 * pixels.
 */
#ifndef MOTE_CL_LOSS_IMAGE_LOSS_H
#define MOTE_CL_LOSS_IMAGE_LOSS_H

#include "base/fixed_point.h"
#include "base/maths.h"
#include "loss/layout.h"
#include "ops/layout.h"

#define HALO (SSIM_TAPS - 1)

/* A Gaussian of sigma 1.5. SAMPLE is a macro that takes a tap's number. */
#define BLUR(SAMPLE)                                           \
    fused(                                                     \
        SAMPLE(0) + SAMPLE(10), 0.00102838008f,                \
        fused(SAMPLE(1) + SAMPLE(9), 0.00759875814f,           \
              fused(SAMPLE(2) + SAMPLE(8), 0.0360007721f,      \
                    fused(SAMPLE(3) + SAMPLE(7), 0.109360690f, \
                          fused(SAMPLE(4) + SAMPLE(6), 0.213005538f, SAMPLE(5) * 0.266011725f)))))

/* The part of one channel that a work-group takes. */
typedef struct {
    int x, y;
    size_t plane;   /* floats in a plane */
    size_t channel; /* where the channel's plane starts */
} loss_block;

INLINE loss_block block_of_group(loss_shape shape, uint width, uint height)
{
    uint across = divide_up(shape.width, width);
    uint down = divide_up(shape.height, height);
    uint index = get_group_id(0);
    size_t plane = (size_t)shape.stride * shape.height;
    loss_block block = {index % across * width, index / across % down * height, plane,
                        index / across / down * plane};
    return block;
}

INLINE bool has_ssim(loss_shape shape)
{
    return shape.per_window > 0;
}

/* Along a side of that many pixels. */
INLINE int window_count(loss_shape shape, uint pixels)
{
    return (int)pixels + 2 * shape.padding - HALO;
}

INLINE vfloat clamp_colour(vfloat x)
{
    return within(x, 0.0f, 1.0f);
}

/* From the blurred x, y, x^2 + y^2 and xy. */
INLINE vfloat window_ssim(const vfloat blurred[4], vfloat derivatives[SSIM_MAPS])
{
    const float c1 = 1e-4f, c2 = 9e-4f;
    vfloat mean_x = blurred[0], mean_y = blurred[1];
    vfloat product = mean_x * mean_y;
    vfloat squares = fused(mean_x, mean_x, mean_y * mean_y);
    vfloat luminance_top = fused(product, 2.0f, c1);
    vfloat structure_top = fused(blurred[3] - product, 2.0f, c2);
    vfloat luminance_bottom = squares + c1;
    vfloat structure_bottom = blurred[2] - squares + c2;
    vfloat inverse = quotient(1.0f, luminance_bottom * structure_bottom);
    vfloat ssim = luminance_top * structure_top * inverse;
    derivatives[0] = 2 * inverse *
                     fused(mean_y, structure_top - luminance_top,
                           mean_x * ssim * (luminance_bottom - structure_bottom));
    derivatives[1] = -ssim * luminance_bottom * inverse;
    derivatives[2] = 2 * luminance_top * inverse;
    return ssim;
}

INLINE vfloat pixel_gradient(vfloat x, vfloat y, const vfloat blurred[SSIM_MAPS],
                             loss_weights weights)
{
    vfloat ssim = fused(2 * x, blurred[1], fused(y, blurred[2], blurred[0]));
    vfloat rise = weights.absolute_error;
    vfloat errors = fused(x - y, 2 * weights.squared_error,
                          x > y   ? rise
                          : x < y ? -rise
                                  : (vfloat)0.0f);
    return x >= 0.0f && x <= 1.0f ? fused(ssim, -weights.dissimilarity, errors) : (vfloat)0.0f;
}

INLINE void add_to_total(global uint *totals, uint which, float sum, loss_shape shape)
{
    float share = which == LOSS_DISSIMILARITY ? shape.per_window : shape.per_sample;
    if ((as_uint(sum) & 0x7f800000) == 0x7f800000)
        fixed_add(totals + 2 * LOSS_NON_FINITE_BLOCKS, 1);
    else
        fixed_add(totals + 2 * which, sum * share * LOSS_UNITS);
}

#endif
