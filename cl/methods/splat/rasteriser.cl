/* Between splats as they are stored and the tables of raster/project.cl, in both directions. */
#define SCALAR_LANES
#include "methods/splat/colour_step.h"

KERNEL activate(global const float *restrict log_scales, global const float *restrict logits,
                uint count, global float *restrict scales, global float *restrict opacities)
{
    size_t splat = get_global_id(0);
    if (splat >= count)
        return;
    UNROLL
    for (size_t i = 3 * splat; i < 3 * splat + 3; i++)
        scales[i] = exponential(log_scales[i]);
    opacities[splat] = sigmoid(logits[splat]);
}

/*
 * Carries the tables' gradients back, in place. A colour's becomes the part of the mean's that
 * comes through the view direction, whose sum moves the camera.
 */
KERNEL activate_backward(global const float *restrict means, global const float *restrict scales,
                         global const float *restrict opacities, global const float *restrict sh,
                         global const float *restrict colours, global const float *restrict radii,
                         uint count, sh_params params, global float *restrict d_means,
                         global float *restrict d_scales, global float *restrict d_opacities,
                         global float *restrict d_colours, global float *restrict d_sh)
{
    size_t splat = get_global_id(0);
    if (splat >= count)
        return;
    bool visible = radii[splat] > 0;
    lane_rows rows = {splat, count};
    sight_line line = sight_line_of(means, rows, params);
    float16 basis;
    find_bases(&basis, line, params);
    float d_colour[3];
    UNROLL
    for (uint k = 0; k < 3; k++) {
        /* A colour that was clamped at zero passes no gradient. */
        d_colour[k] = visible && colours[3 * splat + k] > 0 ? d_colours[3 * splat + k] : 0.0f;
        store_channel(basis * d_colour[k], d_sh, splat, k);
    }
    vec3 turn = direction_gradient(sh, rows, line, params, d_colour);
    const float d_mean[3] = {turn.x, turn.y, turn.z};
    UNROLL
    for (uint k = 0; k < 3; k++) {
        size_t i = 3 * splat + k;
        d_colours[i] = usable(d_mean[k], visible);
        d_means[i] += d_colours[i];
        d_scales[i] = usable(d_scales[i] * scales[i], visible);
    }
    float opacity = opacities[splat];
    d_opacities[splat] = usable(d_opacities[splat] * opacity * (1 - opacity), visible);
}
