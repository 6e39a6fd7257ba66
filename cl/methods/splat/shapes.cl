/* The per-splat passes, fused with activation and with Adam, so that no gradient is stored. */
#include "methods/dropout.h"
#include "methods/splat/shape_step.h"

KERNEL project_splats(global const float *restrict means, global const float *restrict log_scales,
                      global const float *restrict rotations, global const float *restrict logits,
                      uint count, raster_camera cam, crop_slabs crop, dropout_rule dropout,
                      global float *restrict footprints, global float *restrict radii,
                      global float *restrict depths)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vec3 log_size = load_vec3(log_scales, rows);
    vfloat size = exponential(at_least(log_size.x, at_least(log_size.y, log_size.z)));
    if (!any_lane(may_be_visible(&cam, load_vec3(means, rows), size))) {
        store_culled(rows, footprints, radii, depths);
        return;
    }
    splat_shape shape = activate_shape(means, log_scales, rotations, logits, rows);
    shape.opacity = is_in_crop(shape.mean, &crop) ? shape.opacity : (vfloat)0.0f;
    if (dropout.share > 0)
        shape.opacity = is_dropped(dropout, rows) ? (vfloat)0.0f : shape.opacity;
    store_projection(&shape, &cam, rows, footprints, radii, depths);
}

/* d_camera may be null. */
KERNEL shape_step(TRAINED(means), TRAINED(log_scales), TRAINED(rotations), TRAINED(logits),
                  uint count, raster_camera cam, global const float *restrict radii,
                  global const screen_sum *restrict screen_sums, float sum_unit,
                  global const float *restrict d_means_by_colour, shape_update update,
                  screen_metric metric, adam_rates rates, global float *restrict stats,
                  global float *restrict sampling_rates, global float *restrict d_camera)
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
    shape_gradient d = all_sums_back(&shape, &cam, sums);

    if (d_camera)
        store_camera_gradient(&d, visible, d_camera, rows);
    if (update.gathers_stats) {
        vfloat added[STATS_WIDTH];
        view_stats(added, &d, radius, &cam, metric);
        accumulate_stats(stats, rows, added);
    }
    vint applies = reached || (vint)update.is_sparse == 0;
    if (!any_lane(applies))
        return;
    vfloat gradients[SHAPE_GRADIENTS];
    stored_gradients(gradients, &d, &shape, load_vec3(d_means_by_colour, rows), reached);
    vec3 ray = offset_from_eye(&cam, shape.mean);
    vfloat seen_rate =
        usable(quotient((vfloat)update.focal_length, sqrt(vec3_dot(ray, ray))), reached);
    update_shape(WITH_MOMENTS(means), WITH_MOMENTS(log_scales), WITH_MOMENTS(rotations),
                 WITH_MOMENTS(logits), rows, &shape, gradients, applies, sampling_rates, seen_rate,
                 &update, rates);
}

/*
 * A large splat beside the cameras' path veils the views from there, though no photo may show that.
 * So its size is bounded by its distance from the path too.
 */
KERNEL note_path(global const float *restrict means, uint count, camera_leg leg,
                 global float *restrict sampling_rates)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vec3 direction = make_vec3(leg.direction[0], leg.direction[1], leg.direction[2]);
    vec3 ray =
        vec3_add(load_vec3(means, rows), make_vec3(-leg.start[0], -leg.start[1], -leg.start[2]));
    ray = vec3_add(ray, vec3_scale(direction, -within(vec3_dot(ray, direction), 0.0f, leg.length)));
    vint has_shown = load_column(sampling_rates, rows, 1, 0) > 0.0f;
    vfloat rate = quotient((vfloat)leg.focal_length, sqrt(vec3_dot(ray, ray)));
    raise_sampling_rate(sampling_rates, rows, usable(rate, has_shown));
}
