/*
 * From a splat's screen sums to its new place, size, rotation and opacity. The gradients go from
 * projection through activation into Adam without being stored.
 */
#include "methods/splat/layout.h"
#include "methods/splat/stored.h"
#include "ops/adam.h"

#define TRAINED(name)                                                 \
    global float *restrict name, global float *restrict name##_first, \
        global float *restrict name##_second
#define WITH_MOMENTS(name) name, name##_first, name##_second

/* An item's rows of a table are `width` runs of LANES floats, which Adam takes in memory order. */
INLINE void update_rows(TRAINED(table), lane_rows rows, uint width, const vfloat *gradients,
                        vint applies, float rate, adam_rates rates)
{
    float flat[4 * LANES];
    UNROLL
    for (uint column = 0; column < width; column++) {
        float lanes[LANES];
        PRIVATE_LANES(lanes) = applies ? gradients[column] : (vfloat)NO_GRADIENT;
        UNROLL
        for (uint lane = 0; lane < LANES; lane++)
            flat[lane * width + column] = lanes[lane];
    }
    UNROLL
    for (uint run = 0; run < width; run++) {
        lane_rows at = {width * rows.first + run * LANES, width * rows.count};
        if (has_rows(at))
            adam_update(WITH_MOMENTS(table), at, PRIVATE_LANES(flat + run * LANES), rate, rates);
    }
}

INLINE void note_growth(global float *growth, lane_rows rows, vfloat x, vfloat y, vfloat radius,
                        const raster_camera *camera)
{
    vfloat noted[GROWTH_WIDTH];
    UNROLL
    for (int i = 0; i < GROWTH_WIDTH; i++)
        noted[i] = load_column(growth, rows, GROWTH_WIDTH, i);
    noted[GROWTH_GRADIENT_SUM] += usable(sqrt(fused(x, x, y * y)), radius > 0.0f);
    noted[GROWTH_VIEWS] += radius > 0.0f ? (vfloat)1.0f : (vfloat)0.0f;
    noted[GROWTH_SCREEN_SIZE] =
        at_least(noted[GROWTH_SCREEN_SIZE], radius / max(camera->width, camera->height));
    UNROLL
    for (int i = 0; i < GROWTH_WIDTH; i++)
        store_column(noted[i], growth, rows, GROWTH_WIDTH, i);
}

/* The gradient, by the logarithm of one size, of the largest over the smallest. */
INLINE vfloat ratio_gradient(const vfloat sizes[3], uint axis, float limit)
{
    vfloat largest = at_least(sizes[0], at_least(sizes[1], sizes[2]));
    vfloat smallest = at_most(sizes[0], at_most(sizes[1], sizes[2]));
    /* The bound keeps the square that Adam takes finite. */
    vfloat ratio = at_most(largest / smallest, 1e12f);
    vfloat slope = sizes[axis] == largest ? ratio : sizes[axis] == smallest ? -ratio : (vfloat)0.0f;
    return ratio > limit ? slope : (vfloat)0.0f;
}

/* `d_sight_lines` is the gradient by the mean that comes through colour. d_camera may be null. */
KERNEL shape_step(TRAINED(means), TRAINED(log_scales), TRAINED(rotations), TRAINED(logits),
                  uint count, raster_camera camera, global const float *restrict radii,
                  global const screen_sum *restrict screen_sums, float sum_unit,
                  global const float *restrict d_sight_lines, shape_update update, adam_rates rates,
                  global float *restrict growth, global float *restrict d_camera)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vfloat radius = load_column(radii, rows, 1, 0);
    vint visible = radius > 0.0f;
    if (update.is_sparse && !d_camera && !any_lane(visible))
        return;
    vfloat sums[SCREEN_SUMS];
    load_sums(sums, screen_sums, sum_unit, rows);
    vint reached = was_reached(sums[SUM_COLOUR], sums[SUM_COLOUR + 1], sums[SUM_COLOUR + 2]);
    splat_shape shape = activate_shape(means, log_scales, rotations, logits, rows);
    shape_gradient d = project_sums_back(&shape, &camera, sums);

    if (d_camera)
        store_camera_gradient(&d, visible, d_camera, rows);
    if (update.notes_growth) {
        bool absolute = update.uses_absolute_gradient;
        note_growth(growth, rows, (absolute ? d.screen[2] : d.screen[0]) * update.growth_unit_x,
                    (absolute ? d.screen[3] : d.screen[1]) * update.growth_unit_y, radius, &camera);
    }
    vint applies = reached || (vint)update.is_sparse == 0;
    if (!any_lane(applies))
        return;

    vec3 d_mean = vec3_add(d.mean, load_vec3(d_sight_lines, rows));
    vfloat by_mean[3] = {usable(d_mean.x, reached), usable(d_mean.y, reached),
                         usable(d_mean.z, reached)};
    update_rows(WITH_MOMENTS(means), rows, 3, by_mean, applies, update.means_rate, rates);

    vfloat by_log_scale[3];
    UNROLL
    for (uint i = 0; i < 3; i++) {
        by_log_scale[i] = fused(shape.scales[i], update.size_penalty,
                                usable(d.scales[i] * shape.scales[i], reached));
        if (update.ratio_penalty != 0)
            by_log_scale[i] +=
                update.ratio_penalty * ratio_gradient(shape.scales, i, update.ratio_limit);
    }
    update_rows(WITH_MOMENTS(log_scales), rows, 3, by_log_scale, applies, update.scales_rate,
                rates);

    vfloat by_rotation[4] = {usable(d.rotation_w, reached), usable(d.rotation_v.x, reached),
                             usable(d.rotation_v.y, reached), usable(d.rotation_v.z, reached)};
    update_rows(WITH_MOMENTS(rotations), rows, 4, by_rotation, applies, update.rotations_rate,
                rates);

    vfloat by_logit = fused(shape.opacity, update.opacity_penalty, usable(d.log_opacity, reached)) *
                      (1.0f - shape.opacity);
    update_rows(WITH_MOMENTS(logits), rows, 1, &by_logit, applies, update.opacities_rate, rates);
}
