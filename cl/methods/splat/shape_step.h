/* A splat's stored shape: its activation, its gradients from the screen sums, and its update. */
#ifndef MOTE_CL_METHODS_SPLAT_SHAPE_STEP_H
#define MOTE_CL_METHODS_SPLAT_SHAPE_STEP_H

#include "methods/splat/layout.h"
#include "ops/adam.h"
#include "raster/splat_plane.h"

INLINE splat_shape activate_shape(global const float *means, global const float *log_scales,
                                  global const float *rotations, global const float *logits,
                                  lane_rows rows)
{
    vec3 log_size = load_vec3(log_scales, rows);
    splat_shape shape = {
        load_vec3(means, rows),
        {exponential(log_size.x), exponential(log_size.y), exponential(log_size.z)},
        load_rotation(rotations, rows),
        sigmoid(load_column(logits, rows, 1, 0))};
    return shape;
}

#define TRAINED(name)                                                 \
    global float *restrict name, global float *restrict name##_first, \
        global float *restrict name##_second
#define WITH_MOMENTS(name) name, name##_first, name##_second

/* An item's rows of a table are `width` runs of LANES floats, which Adam takes in memory order. */
INLINE void update_rows(TRAINED(table), lane_rows rows, uint width, const vfloat *gradients,
                        vint applies, vfloat rate, adam_rates rates)
{
    float flat[4 * LANES], flat_rates[4 * LANES];
    UNROLL
    for (uint column = 0; column < width; column++) {
        float lanes[LANES];
        PRIVATE_LANES(lanes) = applies ? gradients[column] : (vfloat)NO_GRADIENT;
        UNROLL
        for (uint lane = 0; lane < LANES; lane++)
            flat[lane * width + column] = lanes[lane];
        PRIVATE_LANES(lanes) = rate;
        UNROLL
        for (uint lane = 0; lane < LANES; lane++)
            flat_rates[lane * width + column] = lanes[lane];
    }
    UNROLL
    for (uint run = 0; run < width; run++) {
        lane_rows at = {width * rows.first + run * LANES, width * rows.count};
        if (has_rows(at))
            adam_update(WITH_MOMENTS(table), at, PRIVATE_LANES(flat + run * LANES),
                        PRIVATE_LANES(flat_rates + run * LANES), rates);
    }
}

/* What one view adds to a splat's statistics. */
INLINE void view_stats(vfloat added[STATS_WIDTH], const shape_gradient *d, vfloat radius,
                       const raster_camera *cam, screen_metric metric)
{
    added[STAT_GRADIENT_SUM] = usable(screen_gradient_norm(d, metric), radius > 0.0f);
    added[STAT_VIEWS] = radius > 0.0f ? (vfloat)1.0f : (vfloat)0.0f;
    added[STAT_SCREEN_SIZE] = quotient(radius, max(cam->width, cam->height));
}

INLINE void accumulate_stats(global float *stats, lane_rows rows, const vfloat added[STATS_WIDTH])
{
    vec3 loaded = load_vec3(stats, rows);
    vfloat totals[STATS_WIDTH] = {loaded.x, loaded.y, loaded.z};
    totals[STAT_GRADIENT_SUM] += added[STAT_GRADIENT_SUM];
    totals[STAT_VIEWS] += added[STAT_VIEWS];
    totals[STAT_SCREEN_SIZE] = at_least(totals[STAT_SCREEN_SIZE], added[STAT_SCREEN_SIZE]);
    store_vec3(make_vec3(totals[0], totals[1], totals[2]), stats, rows);
}

/* `d_mean_by_colour` is the gradient by the mean that comes through colour. */
INLINE void stored_gradients(vfloat gradients[SHAPE_GRADIENTS], const shape_gradient *d,
                             const splat_shape *shape, vec3 d_mean_by_colour, vint reached)
{
    vec3 d_mean = vec3_add(d->mean, d_mean_by_colour);
    const vfloat all[SHAPE_GRADIENTS] = {d_mean.x,
                                         d_mean.y,
                                         d_mean.z,
                                         d->scales[0] * shape->scales[0],
                                         d->scales[1] * shape->scales[1],
                                         d->scales[2] * shape->scales[2],
                                         d->rotation_w,
                                         d->rotation_v.x,
                                         d->rotation_v.y,
                                         d->rotation_v.z,
                                         d->log_opacity};
    UNROLL
    for (int i = 0; i < SHAPE_GRADIENTS; i++)
        gradients[i] = usable(all[i], reached);
}

/* The gradient, by the logarithm of one size, of the largest over the smallest. */
INLINE vfloat ratio_gradient(const vfloat sizes[3], uint axis, float limit)
{
    vfloat largest = at_least(sizes[0], at_least(sizes[1], sizes[2]));
    vfloat smallest = at_most(sizes[0], at_most(sizes[1], sizes[2]));
    /* The bound keeps the square that Adam takes finite. */
    vfloat ratio = at_most(quotient(largest, smallest), 1e12f);
    vfloat slope = sizes[axis] == largest ? ratio : sizes[axis] == smallest ? -ratio : (vfloat)0.0f;
    return ratio > limit ? slope : (vfloat)0.0f;
}

/*
 * A splat's sampling rate is the most pixels that any photo has given a unit of length there (Yu et
 * al. 2024, section 4.2). It is zero until the splat first shows in a photo.
 */
INLINE vfloat raise_sampling_rate(global float *sampling_rates, lane_rows rows, vfloat seen)
{
    vfloat rate = at_least(load_column(sampling_rates, rows, 1, 0), seen);
    store_column(rate, sampling_rates, rows, 1, 0);
    return rate;
}

INLINE void bound_sizes(global float *log_scales, lane_rows rows, vfloat sampling_rate,
                        const shape_update *update)
{
    vfloat log_pixel = -LN_2 * logarithm2(sampling_rate);
    vec3 loaded = load_vec3(log_scales, rows);
    vfloat sizes[3] = {loaded.x, loaded.y, loaded.z};
    vfloat smallest = at_most(sizes[0], at_most(sizes[1], sizes[2]));
    vfloat widest = log_pixel + update->log_max_size;
    widest = within(update->log_local_size, widest - LN_2, widest);
    vint has_thinned = 0;
    UNROLL
    for (uint i = 0; i < 3; i++) {
        vint is_thickness = sizes[i] == smallest && !has_thinned;
        has_thinned = has_thinned || is_thickness;
        vfloat most =
            is_thickness ? at_most(log_pixel + update->log_max_thickness, widest) : widest;
        vfloat bounded = within(sizes[i], log_pixel + update->log_min_size, most);
        sizes[i] = sampling_rate > 0.0f ? bounded : sizes[i];
    }
    store_vec3(make_vec3(sizes[0], sizes[1], sizes[2]), log_scales, rows);
}

/* Adds the penalties, and takes Adam's step. sampling_rates may be null. */
INLINE void update_shape(TRAINED(means), TRAINED(log_scales), TRAINED(rotations), TRAINED(logits),
                         lane_rows rows, const splat_shape *shape,
                         const vfloat gradients[SHAPE_GRADIENTS], vint applies,
                         global float *sampling_rates, vfloat seen_rate, const shape_update *update,
                         adam_rates rates)
{
    vfloat sampling_rate =
        sampling_rates ? raise_sampling_rate(sampling_rates, rows, seen_rate) : (vfloat)0.0f;
    vfloat pace = update->usual_rate * sampling_rate > 0.0f
                      ? quotient((vfloat)update->usual_rate, sampling_rate)
                      : (vfloat)1.0f;
    /* Copies, because a loop over part of `by` would keep all of it out of registers. */
    vfloat d_mean[3] = {gradients[D_MEAN], gradients[D_MEAN + 1], gradients[D_MEAN + 2]};
    vfloat d_rotation[4] = {gradients[D_ROTATION], gradients[D_ROTATION + 1],
                            gradients[D_ROTATION + 2], gradients[D_ROTATION + 3]};
    update_rows(WITH_MOMENTS(means), rows, 3, d_mean, applies, update->means_rate * pace, rates);

    vfloat d_log_scale[3];
    UNROLL
    for (uint i = 0; i < 3; i++) {
        d_log_scale[i] = fused(shape->scales[i], update->size_penalty, gradients[D_LOG_SCALE + i]);
        if (update->ratio_penalty != 0)
            d_log_scale[i] +=
                update->ratio_penalty * ratio_gradient(shape->scales, i, update->ratio_limit);
    }
    update_rows(WITH_MOMENTS(log_scales), rows, 3, d_log_scale, applies, update->scales_rate,
                rates);
    if (sampling_rates)
        bound_sizes(log_scales, rows, sampling_rate, update);
    update_rows(WITH_MOMENTS(rotations), rows, 4, d_rotation, applies, update->rotations_rate,
                rates);

    vfloat d_logit = fused(shape->opacity, update->opacity_penalty, gradients[D_LOG_OPACITY]) *
                     (1.0f - shape->opacity);
    update_rows(WITH_MOMENTS(logits), rows, 1, &d_logit, applies, update->opacities_rate, rates);
}

#endif
