/* Between the stored logarithms and logits, and the sizes and opacities that are drawn. */
#include "base/maths.h"
#include "methods/splat/layout.h"

/* An item's rows of a three-wide table are three runs of LANES floats, in memory order. */
INLINE lane_rows run_of(lane_rows rows, uint run)
{
    lane_rows flat = {3 * rows.first + run * LANES, 3 * rows.count};
    return flat;
}

KERNEL activate(global const float *restrict log_scales, global const float *restrict logits,
                uint count, global float *restrict scales, global float *restrict opacities)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    store_column(sigmoid(load_column(logits, rows, 1, 0)), opacities, rows, 1, 0);
    for (uint run = 0; run < 3 && has_rows(run_of(rows, run)); run++) {
        lane_rows at = run_of(rows, run);
        store_column(exponential(load_column(log_scales, at, 1, 0)), scales, at, 1, 0);
    }
}

KERNEL activate_backward(global const float *restrict scales,
                         global const float *restrict opacities, uint count,
                         global float *restrict d_scales, global float *restrict d_opacities)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vfloat opacity = load_column(opacities, rows, 1, 0);
    vfloat slope = opacity * (1.0f - opacity);
    store_column(load_column(d_opacities, rows, 1, 0) * slope, d_opacities, rows, 1, 0);
    for (uint run = 0; run < 3 && has_rows(run_of(rows, run)); run++) {
        lane_rows at = run_of(rows, run);
        store_column(load_column(d_scales, at, 1, 0) * load_column(scales, at, 1, 0), d_scales, at,
                     1, 0);
    }
}

/* The gradient is measured per half picture, so that thresholds hold at any resolution. */
KERNEL note_growth(global const float *restrict d_screen, global const float *restrict radii,
                   uint count, uint absolute, float width, float height,
                   global float *restrict growth)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vfloat x = load_column(d_screen + (absolute ? 2 : 0), rows, 4, 0) * (0.5f * width);
    vfloat y = load_column(d_screen + (absolute ? 2 : 0), rows, 4, 1) * (0.5f * height);
    vfloat radius = load_column(radii, rows, 1, 0);
    vfloat noted[GROWTH_WIDTH];
    UNROLL
    for (int i = 0; i < GROWTH_WIDTH; i++)
        noted[i] = load_column(growth, rows, GROWTH_WIDTH, i);
    noted[GROWTH_GRADIENT_SUM] += sqrt(fused(x, x, y * y));
    noted[GROWTH_VIEWS] += radius > 0.0f ? (vfloat)1.0f : (vfloat)0.0f;
    noted[GROWTH_SCREEN_SIZE] = at_least(noted[GROWTH_SCREEN_SIZE], radius / max(width, height));
    UNROLL
    for (int i = 0; i < GROWTH_WIDTH; i++)
        store_column(noted[i], growth, rows, GROWTH_WIDTH, i);
}
