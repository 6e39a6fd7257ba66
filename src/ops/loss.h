/* L1, squared error and SSIM between a render, clamped to [0, 1], and a target. */
#ifndef MOTE_OPS_LOSS_H
#define MOTE_OPS_LOSS_H

#include "cl/ops/loss_layout.h"
#include "ops/planes.h"

enum {
    LOSS_TOTALS_BYTES = LOSS_TOTALS * sizeof(int64_t),
    LOSS_SCRATCH_PLANES = 3 * SSIM_MAPS,
};

/* Sums, over the pictures compared, of each one's means. */
typedef struct loss_sums {
    double absolute_error, squared_error;
    double dissimilarity; /* 1 - SSIM; zero for a picture smaller than SSIM's window */
    bool is_finite;
} loss_sums;

static inline bool loss_has_ssim(uint32_t width, uint32_t height)
{
    return width >= SSIM_TAPS && height >= SSIM_TAPS;
}

/* Adds to `totals`, a buffer of LOSS_TOTALS_BYTES that the caller clears. */
void loss_measure(device *dev, const planes *render, const planes *target, buffer *totals);

/* The same, and also the gradient of (1 - ssim_weight) L1 + ssim_weight (1 - SSIM). */
void loss_with_gradient(device *dev, const planes *render, const planes *target, double ssim_weight,
                        buffer *totals, planes *gradient, buffer *scratch);

/* Waits. */
bool loss_read(device *dev, const buffer *totals, loss_sums *sums, mote_error *err);

#endif
