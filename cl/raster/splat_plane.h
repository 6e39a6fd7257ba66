/*
 * A splat as a plane, for depth and normals. Along each ray a Gaussian has a peak, and to first
 * order the peaks form the plane through its centre c whose normal is along -inverse(covariance) c
 * (Zhang et al. 2024, RaDe-GS). That tends to the shortest axis as the splat flattens, and never
 * jumps between axes. A plane's offset and normal are blended as extra channels (Chen et al. 2024,
 * PGSR); see layout.h.
 */
#ifndef MOTE_CL_RASTER_SPLAT_PLANE_H
#define MOTE_CL_RASTER_SPLAT_PLANE_H

#include "raster/projection.h"

/* In the camera's frame. */
typedef struct {
    vec3 centre, axes[3];
    vfloat inverse_trace; /* of the covariance */
    vfloat precisions[3]; /* along each axis, times that trace */
    vfloat inverse_length;
    vec3 normal;
    vfloat offset;
} splat_plane;

INLINE void find_plane(splat_plane *p, const splat_shape *shape, const raster_camera *cam)
{
    vec3 scales = make_vec3(shape->scales[0], shape->scales[1], shape->scales[2]);
    vec3 away = make_vec3(0.0f, 0.0f, 0.0f);
    p->centre = to_camera(cam, offset_from_eye(cam, shape->mean));
    p->inverse_trace = quotient(1.0f, vec3_dot(scales, scales));
    rotated_axes(shape->rotation, p->axes);
    UNROLL
    for (int i = 0; i < 3; i++) {
        p->axes[i] = to_camera(cam, p->axes[i]);
        p->precisions[i] = quotient(1.0f, shape->scales[i] * shape->scales[i] * p->inverse_trace +
                                              PLANE_LEAST_VARIANCE);
        away = vec3_add(away,
                        vec3_scale(p->axes[i], p->precisions[i] * vec3_dot(p->axes[i], p->centre)));
    }
    p->inverse_length = quotient(1.0f, sqrt(vec3_dot(away, away)));
    p->normal = vec3_scale(away, -p->inverse_length);
    p->offset = -vec3_dot(p->normal, p->centre);
}

/* Adds what passes through the plane, whose channels have the gradients in `sums`. */
INLINE void add_plane_gradient(shape_gradient *d, const splat_shape *shape,
                               const raster_camera *cam, const vfloat sums[PLANE_CHANNELS])
{
    splat_plane p;
    find_plane(&p, shape, cam);
    vec3 d_normal = vec3_add(make_vec3(sums[1], sums[2], sums[3]), vec3_scale(p.centre, -sums[0]));
    vec3 d_away = vec3_scale(
        vec3_add(d_normal, vec3_scale(p.normal, -vec3_dot(p.normal, d_normal))), -p.inverse_length);
    vec3 d_centre = vec3_scale(p.normal, -sums[0]), torque = make_vec3(0.0f, 0.0f, 0.0f);
    /* The normal does not change with the precisions' common factor, so that is held constant. */
    vfloat by_variance[3], by_trace = 0;
    UNROLL
    for (int i = 0; i < 3; i++) {
        vfloat along = p.precisions[i] * vec3_dot(p.axes[i], p.centre);
        vfloat d_along = p.precisions[i] * vec3_dot(p.axes[i], d_away);
        vec3 d_axis = vec3_add(vec3_scale(d_away, along), vec3_scale(p.centre, d_along));
        d_centre = vec3_add(d_centre, vec3_scale(p.axes[i], d_along));
        torque = vec3_add(torque, vec3_cross(p.axes[i], d_axis));
        by_variance[i] = -along * d_along * p.inverse_trace;
        by_trace += PLANE_LEAST_VARIANCE * by_variance[i];
    }
    UNROLL
    for (int i = 0; i < 3; i++)
        d->scales[i] += 2 * shape->scales[i] * (by_variance[i] + by_trace);

    unit_quaternion q = shape->rotation;
    vec3 turn = vec3_scale(to_world(cam, torque), 2 * q.inverse_length);
    d->mean = vec3_add(d->mean, to_world(cam, d_centre));
    d->rotation_w -= vec3_dot(turn, q.v);
    d->rotation_v = vec3_add(d->rotation_v, vec3_add(vec3_scale(turn, q.w), vec3_cross(turn, q.v)));
    d->camera_translation = vec3_add(d->camera_translation, d_centre);
    d->camera_rotation =
        vec3_add(d->camera_rotation, vec3_add(torque, vec3_cross(p.centre, d_centre)));
}

/* project_sums_back(), with the planes' part in a program that is built for them. */
INLINE shape_gradient all_sums_back(const splat_shape *shape, const raster_camera *cam,
                                    const vfloat sums[SCREEN_SUMS])
{
    shape_gradient d = project_sums_back(shape, cam, sums);
#if EXTRA_CHANNELS
    add_plane_gradient(&d, shape, cam, sums + SUM_EXTRA);
#endif
    return d;
}

#endif
