/* A step of several views: packing the gradients of one, and updating shapes by the sum of all. */
#include "methods/splat/colour_step.h"
#include "methods/splat/shape_step.h"

KERNEL batch_mark(global const float *restrict radii, global const screen_sum *restrict screen_sums,
                  float sum_unit, uint count, uint gathers_stats, global uint *restrict is_touched)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vint touched = gathers_stats
                       ? load_column(radii, rows, 1, 0) > 0.0f
                       : was_reached(load_sum(screen_sums, sum_unit, rows, SUM_COLOUR),
                                     load_sum(screen_sums, sum_unit, rows, SUM_COLOUR + 1),
                                     load_sum(screen_sums, sum_unit, rows, SUM_COLOUR + 2));
    for (uint lane = 0; lane < LANES && rows.first + lane < count; lane++)
        is_touched[rows.first + lane] = ((const int *)&touched)[lane] != 0;
}

/* `starts` is the scan of those marks. d_camera may be null. */
KERNEL batch_pack(global const float *restrict means, global const float *restrict log_scales,
                  global const float *restrict rotations, global const float *restrict logits,
                  global const float *restrict sh, uint count, raster_camera cam, sh_params params,
                  global const float *restrict radii, global const float *restrict colours,
                  global const screen_sum *restrict screen_sums, float sum_unit,
                  shape_update update, screen_metric metric, global const uint *restrict starts,
                  global uint *restrict packed, global float *restrict d_camera)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    size_t end = row_of_lane(rows, LANES - 1) + 1;
    if (!d_camera && starts[end] == starts[rows.first])
        return;
    vfloat radius = load_column(radii, rows, 1, 0);
    vfloat sums[SCREEN_SUMS], gradients[PACKED_SPLAT], added[STATS_WIDTH];
    load_sums(sums, screen_sums, sum_unit, rows);
    splat_shape shape = activate_shape(means, log_scales, rotations, logits, rows);
    shape_gradient d = all_sums_back(&shape, &cam, sums);
    if (d_camera)
        store_camera_gradient(&d, radius > 0.0f, d_camera, rows);
    vint reached =
        load_colour_gradient(gradients + PACKED_COLOUR, screen_sums, sum_unit, colours, rows);
    vec3 d_mean_by_colour = direction_gradient(sh, rows, sight_line_of(means, rows, params), params,
                                               gradients + PACKED_COLOUR);
    stored_gradients(gradients, &d, &shape, d_mean_by_colour, reached);
    view_stats(added, &d, radius, &cam, metric);

    size_t width = update.gathers_stats ? PACKED_WIDTH_WITH_STATS : PACKED_WIDTH;
    for (size_t lane = 0, splat = rows.first; splat < end; lane++, splat++) {
        if (starts[splat + 1] == starts[splat])
            continue;
        bool is_hidden = !((const int *)&reached)[lane];
        global uint *out = packed + starts[splat] * width;
        UNROLL
        for (int i = 0; i < PACKED_SPLAT; i++)
            out[i] = as_uint(OF_LANE(gradients, i));
        out[PACKED_SPLAT] = (uint)splat | (is_hidden ? PACKED_IS_HIDDEN : 0);
        if (update.gathers_stats) {
            out[PACKED_SCREEN_GRADIENT] = as_uint(OF_LANE(added, STAT_GRADIENT_SUM));
            out[PACKED_SCREEN_SIZE] = as_uint(OF_LANE(added, STAT_SCREEN_SIZE));
        }
    }
}

KERNEL batch_update_shapes(TRAINED(means), TRAINED(log_scales), TRAINED(rotations), TRAINED(logits),
                           uint count, global const float *restrict summed, shape_update update,
                           adam_rates rates, global float *restrict stats,
                           global float *restrict sampling_rates)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    if (update.gathers_stats) {
        vfloat added[STATS_WIDTH];
        UNROLL
        for (int i = 0; i < STATS_WIDTH; i++)
            added[i] = load_column(summed, rows, SUMMED_WIDTH, SUMMED_STATS + i);
        accumulate_stats(stats, rows, added);
    }
    vint reached = load_column(summed, rows, SUMMED_WIDTH, SUMMED_VIEWS) > 0.0f;
    vint applies = reached || (vint)update.is_sparse == 0;
    if (!any_lane(applies))
        return;
    vfloat gradients[SHAPE_GRADIENTS];
    UNROLL
    for (int i = 0; i < SHAPE_GRADIENTS; i++)
        gradients[i] = usable(load_column(summed, rows, SUMMED_WIDTH, i), reached);
    splat_shape shape = activate_shape(means, log_scales, rotations, logits, rows);
    update_shape(WITH_MOMENTS(means), WITH_MOMENTS(log_scales), WITH_MOMENTS(rotations),
                 WITH_MOMENTS(logits), rows, &shape, gradients, applies, sampling_rates,
                 load_column(summed, rows, SUMMED_WIDTH, SUMMED_SAMPLING_RATE), &update, rates);
}
