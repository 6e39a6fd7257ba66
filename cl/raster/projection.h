/*
 * EWA splatting (Zwicker et al. 2001): from splats in the world to footprints on the screen, and
 * back for their gradients. A method includes this to fuse projection with its own kernels.
 */
#ifndef MOTE_CL_RASTER_PROJECTION_H
#define MOTE_CL_RASTER_PROJECTION_H

#include "base/layout.h"
#include "base/vec3.h"
#include "raster/footprint.h"

#define FAR_PLANE 1e10f
/* How far beyond the picture's edge, as a share of its size, the Jacobian follows a splat. */
#define JACOBIAN_MARGIN 0.15f
/* sqrt(log2(e) / 2): from standard deviations to the units of u and v. */
#define WHITENING 0.849321800f
/* Its inverse square. With L the footprint's factor, the conic is this times L^T L. */
#define CONIC_SCALE (2 * LN_2)

/* The square of the least factor that antialiasing applies to an opacity. */
#define MIN_COMPENSATION_SQUARED (0.005f * 0.005f)

/* The share of its area that an alpha cutoff leaves even to a faint splat, so that it can recover.
 */
#define LEAST_UNTRIMMED 0.4f

typedef struct {
    vec3 mean;
    vfloat scales[3];
    unit_quaternion rotation;
    vfloat opacity;
} splat_shape;

typedef struct {
    vec3 centre; /* in the camera's frame, as are the axes */
    vec3 unit_axes[3], axes[3];
    vfloat inverse_z;
    vfloat tan_x, tan_y;
    vfloat clamped_x, clamped_y;
    vec3 screen_x, screen_y; /* the three axes' extents along each screen direction */
    vfloat variance_x, variance_y, covariance, determinant;
    vfloat sharp_determinant; /* before dilation */
    vfloat a, b, c;
} projection;

#define AXIS(name) make_vec3(cam->name[0], cam->name[1], cam->name[2])

INLINE vec3 to_camera(const raster_camera *cam, vec3 v)
{
    return make_vec3(vec3_dot(AXIS(right), v), vec3_dot(AXIS(down), v), vec3_dot(AXIS(forward), v));
}

INLINE vec3 to_world(const raster_camera *cam, vec3 v)
{
    return vec3_add(vec3_add(vec3_scale(AXIS(right), v.x), vec3_scale(AXIS(down), v.y)),
                    vec3_scale(AXIS(forward), v.z));
}

INLINE vec3 offset_from_eye(const raster_camera *cam, vec3 point)
{
    return vec3_add(point, make_vec3(-cam->position[0], -cam->position[1], -cam->position[2]));
}

INLINE vfloat clamp_tangent(vfloat tangent, float size, float focal, float centre)
{
    float margin = JACOBIAN_MARGIN * size;
    return within(tangent, quotient(-(centre + margin), focal),
                  quotient(size - centre + margin, focal));
}

/*
 * The screen covariance J W R S S^T R^T W^T J^T (Kerbl et al. 2023, eqs. 5 and 6), of which only
 * the factor J W R S is formed. Its two rows are screen_x and screen_y.
 */
INLINE void project_shape(projection *p, const raster_camera *cam, const splat_shape *shape)
{
    p->centre = to_camera(cam, offset_from_eye(cam, shape->mean));
    p->inverse_z = quotient(1.0f, p->centre.z);
    p->tan_x = p->centre.x * p->inverse_z;
    p->tan_y = p->centre.y * p->inverse_z;
    p->clamped_x = clamp_tangent(p->tan_x, cam->width, cam->fx, cam->cx);
    p->clamped_y = clamp_tangent(p->tan_y, cam->height, cam->fy, cam->cy);
    if (cam->is_orthographic) {
        p->inverse_z = 1.0f;
        p->tan_x = p->centre.x;
        p->tan_y = p->centre.y;
        p->clamped_x = p->clamped_y = 0.0f;
    }

    rotated_axes(shape->rotation, p->unit_axes);
    vfloat along_x[3], along_y[3];
    UNROLL
    for (int i = 0; i < 3; i++) {
        p->unit_axes[i] = to_camera(cam, p->unit_axes[i]);
        p->axes[i] = vec3_scale(p->unit_axes[i], shape->scales[i]);
        along_x[i] = fused(-p->clamped_x, p->axes[i].z, p->axes[i].x);
        along_y[i] = fused(-p->clamped_y, p->axes[i].z, p->axes[i].y);
    }
    p->screen_x = vec3_scale(make_vec3(along_x[0], along_x[1], along_x[2]), cam->fx * p->inverse_z);
    p->screen_y = vec3_scale(make_vec3(along_y[0], along_y[1], along_y[2]), cam->fy * p->inverse_z);

    float dilation = cam->dilation;
    p->variance_x = vec3_dot(p->screen_x, p->screen_x) + dilation;
    p->variance_y = vec3_dot(p->screen_y, p->screen_y) + dilation;
    p->covariance = vec3_dot(p->screen_x, p->screen_y);
    /* By Lagrange's identity, a sum of positive terms where the usual form would cancel. */
    vec3 area = vec3_cross(p->screen_x, p->screen_y);
    p->sharp_determinant = vec3_dot(area, area);
    p->determinant =
        fused(dilation, p->variance_x + p->variance_y - dilation, p->sharp_determinant);

    p->a = quotient(WHITENING, sqrt(p->variance_x));
    p->c = WHITENING * sqrt(quotient(p->variance_x, p->determinant));
    p->b = quotient(-p->c * p->covariance, p->variance_x);
}

INLINE vint touches_picture(vfloat centre, vfloat extent, float size)
{
    vfloat radius = ceil(extent);
    return centre + radius > 0.0f && centre - radius < size;
}

/*
 * A quick test that passes every splat that store_projection() would not cull. `size` is at least
 * its largest standard deviation.
 */
INLINE vint may_be_visible(const raster_camera *cam, vec3 mean, vfloat size)
{
    const float deviations = 3.4f; /* just beyond where an opaque splat falls to MIN_ALPHA */
    vec3 centre = to_camera(cam, offset_from_eye(cam, mean));
    vfloat depth = cam->is_orthographic ? (vfloat)1.0f : centre.z;
    float margin = deviations * (1 + cam->dilation) + 1;
    /* In pixels times depth, from the picture's middle. No clamped tangent exceeds the last term.
     */
    float half_width = 0.5f * cam->width, half_height = 0.5f * cam->height;
    vfloat x = magnitude(fused(centre.x, cam->fx, depth * (cam->cx - half_width)));
    vfloat y = magnitude(fused(centre.y, cam->fy, depth * (cam->cy - half_height)));
    float spread_x = cam->fx + fabs(cam->cx - half_width) + (0.5f + JACOBIAN_MARGIN) * cam->width;
    float spread_y = cam->fy + fabs(cam->cy - half_height) + (0.5f + JACOBIAN_MARGIN) * cam->height;
    return centre.z >= cam->near_plane &&
           x <= fused(size, deviations * spread_x, depth * (half_width + margin)) &&
           y <= fused(size, deviations * spread_y, depth * (half_height + margin));
}

INLINE void store_footprint(const vfloat fields[FOOTPRINT_WIDTH], global float *footprints,
                            lane_rows rows)
{
    store_four_columns(fields, footprints, rows, FOOTPRINT_WIDTH, 0);
    store_four_columns(fields + 4, footprints, rows, FOOTPRINT_WIDTH, 4);
}

INLINE void store_projection(const splat_shape *shape, const raster_camera *cam, lane_rows rows,
                             global float *footprints, global float *radii, global float *depths)
{
    projection p;
    project_shape(&p, cam, shape);
    vfloat x = fused(p.tan_x, cam->fx, cam->cx);
    vfloat y = fused(p.tan_y, cam->fy, cam->cy);
    vfloat opacity = shape->opacity;
    if (cam->is_antialiased)
        opacity *=
            sqrt(at_least(quotient(p.sharp_determinant, p.determinant), MIN_COMPENSATION_SQUARED));
    vfloat log2_opacity = logarithm2(within(opacity, MIN_ALPHA, 1.0f));
    vfloat doublings = log2_opacity - LOG2_MIN_ALPHA;
    doublings = at_least(doublings - cam->trimmed_doublings, LEAST_UNTRIMMED * doublings);
    /* The slack keeps every pixel that rounding might let through inside the tiles. */
    vfloat reach = sqrt(doublings + 1e-3f);
    vfloat extent_y = reach * sqrt(p.variance_y) * (1 / WHITENING);

    /* Any NaN fails one of these tests. */
    vint visible = p.centre.z >= cam->near_plane && p.centre.z <= FAR_PLANE &&
                   opacity >= MIN_ALPHA && p.determinant < 1e30f &&
                   p.variance_x + p.variance_y < 1e19f &&
                   touches_picture(x, quotient(reach, p.a), cam->width) &&
                   touches_picture(y, extent_y, cam->height);

    vfloat fields[FOOTPRINT_WIDTH] = {x, y, p.a, p.b, p.c, log2_opacity, reach, extent_y};
    UNROLL
    for (int i = 0; i < FOOTPRINT_WIDTH; i++)
        fields[i] = visible ? fields[i] : (vfloat)0.0f;
    store_footprint(fields, footprints, rows);

    vfloat middle = 0.5f * (p.variance_x + p.variance_y);
    vfloat spread = sqrt(at_least(fused(middle, middle, -p.determinant), 0.01f));
    store_column(visible ? ceil(3 * sqrt(middle + spread)) : (vfloat)0.0f, radii, rows, 1, 0);
    store_column(visible ? p.centre.z : (vfloat)MAXFLOAT, depths, rows, 1, 0);
}

/* What store_projection() stores for splats that are culled. */
INLINE void store_culled(lane_rows rows, global float *footprints, global float *radii,
                         global float *depths)
{
    const vfloat zeros[FOOTPRINT_WIDTH] = {0.0f};
    store_footprint(zeros, footprints, rows);
    store_column(0.0f, radii, rows, 1, 0);
    store_column(MAXFLOAT, depths, rows, 1, 0);
}

/* Garbage for a splat that was culled; see usable(). */
typedef struct {
    vec3 mean;
    vfloat scales[3];
    vfloat rotation_w;
    vec3 rotation_v;
    vfloat log_opacity;
    vfloat screen[4];                         /* see raster_gradients */
    vec3 camera_translation, camera_rotation; /* likewise */
} shape_gradient;

/*
 * Antialiasing, the 2D filter of Mip-Splatting (Yu et al. 2024), scales opacity by the square root
 * of the determinant before dilation over that after.
 */
INLINE void add_antialiasing_gradient(const projection *p, float dilation, vfloat d_log_opacity,
                                      vec3 *d_screen_x, vec3 *d_screen_y)
{
    vint is_unclamped = p->sharp_determinant > MIN_COMPENSATION_SQUARED * p->determinant;
    vfloat by_dilated = is_unclamped ? quotient(d_log_opacity, p->determinant) : (vfloat)0.0f;
    vfloat by_area =
        is_unclamped ? quotient(d_log_opacity, p->sharp_determinant) - by_dilated : (vfloat)0.0f;
    vec3 area = vec3_scale(vec3_cross(p->screen_x, p->screen_y), by_area);
    *d_screen_x = vec3_add(*d_screen_x, vec3_add(vec3_cross(p->screen_y, area),
                                                 vec3_scale(p->screen_x, -dilation * by_dilated)));
    *d_screen_y = vec3_add(*d_screen_y, vec3_add(vec3_cross(area, p->screen_x),
                                                 vec3_scale(p->screen_y, -dilation * by_dilated)));
}

INLINE shape_gradient project_sums_back(const splat_shape *shape, const raster_camera *cam,
                                        const vfloat sums[SCREEN_SUMS])
{
    projection p;
    project_shape(&p, cam, shape);
    shape_gradient d;

    /* By the footprint's centre, and by the axes' extents. */
    vfloat a = CONIC_SCALE * p.a, b = CONIC_SCALE * p.b, c = CONIC_SCALE * p.c;
    vfloat d_x = fused(a, sums[SUM_GU], b * sums[SUM_GV]);
    vfloat d_y = c * sums[SUM_GV];
    /* Through u and v: the gradient by the covariance would cancel along a thin splat. */
    vec3 u = vec3_scale(p.screen_x, a);
    vec3 v = vec3_add(vec3_scale(p.screen_x, b), vec3_scale(p.screen_y, c));
    vec3 d_u = vec3_add(vec3_scale(u, sums[SUM_GUU]), vec3_scale(v, sums[SUM_GUV]));
    vec3 d_v = vec3_add(vec3_scale(u, sums[SUM_GUV]), vec3_scale(v, sums[SUM_GVV]));
    vec3 d_screen_x = vec3_add(vec3_scale(d_u, a), vec3_scale(d_v, b));
    vec3 d_screen_y = vec3_scale(d_v, c);
    if (cam->is_antialiased)
        add_antialiasing_gradient(&p, cam->dilation, sums[SUM_G], &d_screen_x, &d_screen_y);

    /* By each axis. Turning the splat turns all three, which makes their gradients a torque. */
    vfloat d_along_x[3] = {d_screen_x.x, d_screen_x.y, d_screen_x.z};
    vfloat d_along_y[3] = {d_screen_y.x, d_screen_y.y, d_screen_y.z};
    vfloat d_clamped_x = 0, d_clamped_y = 0;
    vec3 torque = make_vec3(0.0f, 0.0f, 0.0f);
    UNROLL
    for (int i = 0; i < 3; i++) {
        vec3 d_axis;
        d_axis.x = d_along_x[i] * (cam->fx * p.inverse_z);
        d_axis.y = d_along_y[i] * (cam->fy * p.inverse_z);
        d_axis.z = -fused(p.clamped_x, d_axis.x, p.clamped_y * d_axis.y);
        d_clamped_x -= d_axis.x * p.axes[i].z;
        d_clamped_y -= d_axis.y * p.axes[i].z;
        torque = vec3_add(torque, vec3_cross(p.axes[i], d_axis));
        d.scales[i] = vec3_dot(p.unit_axes[i], d_axis);
    }

    vfloat d_tan_x = fused(d_x, cam->fx, p.clamped_x == p.tan_x ? d_clamped_x : (vfloat)0.0f);
    vfloat d_tan_y = fused(d_y, cam->fy, p.clamped_y == p.tan_y ? d_clamped_y : (vfloat)0.0f);
    vfloat d_log_inverse_z = fused(p.tan_x, d_tan_x, p.tan_y * d_tan_y) +
                             vec3_dot(d_screen_x, p.screen_x) + vec3_dot(d_screen_y, p.screen_y);
    vec3 d_centre = vec3_scale(make_vec3(d_tan_x, d_tan_y, -d_log_inverse_z), p.inverse_z);
    d.mean = to_world(cam, d_centre);

    /* The quaternion product (0, 2 torque) q, carried back through the normalisation. */
    unit_quaternion q = shape->rotation;
    vec3 turn = vec3_scale(to_world(cam, torque), 2 * q.inverse_length);
    d.rotation_w = -vec3_dot(turn, q.v);
    d.rotation_v = vec3_add(vec3_scale(turn, q.w), vec3_cross(turn, q.v));

    d.log_opacity = sums[SUM_G];
    d.screen[0] = d_x;
    d.screen[1] = d_y;
    d.screen[2] = CONIC_SCALE * sums[SUM_ABSOLUTE_X];
    d.screen[3] = c * sums[SUM_ABSOLUTE_Y];
    d.camera_translation = d_centre;
    d.camera_rotation = vec3_add(torque, vec3_cross(p.centre, d_centre));
    return d;
}

INLINE vfloat screen_gradient_norm(const shape_gradient *d, screen_metric metric)
{
    vfloat x = (metric.is_absolute ? d->screen[2] : d->screen[0]) * metric.unit_x;
    vfloat y = (metric.is_absolute ? d->screen[3] : d->screen[1]) * metric.unit_y;
    return sqrt(fused(x, x, y * y));
}

INLINE void store_gradient(vfloat value, vint visible, global float *table, lane_rows rows,
                           uint width, uint column)
{
    store_column(usable(value, visible), table, rows, width, column);
}

INLINE void store_gradient3(vec3 value, vint visible, global float *table, lane_rows rows,
                            uint width, uint column)
{
    store_gradient(value.x, visible, table, rows, width, column);
    store_gradient(value.y, visible, table, rows, width, column + 1);
    store_gradient(value.z, visible, table, rows, width, column + 2);
}

INLINE void store_camera_gradient(const shape_gradient *d, vint visible, global float *table,
                                  lane_rows rows)
{
    store_gradient3(d->camera_translation, visible, table, rows, CAMERA_GRADIENT_WIDTH, 0);
    store_gradient3(d->camera_rotation, visible, table, rows, CAMERA_GRADIENT_WIDTH, 3);
}

INLINE vint is_in_slab(vec3 point, const crop_slabs *crop, int i)
{
    vfloat along = vec3_dot(make_vec3(crop->x[i], crop->y[i], crop->z[i]), point);
    return along >= crop->low[i] && along <= crop->high[i];
}

/* Whether a point lies in a crop box. */
INLINE vint is_in_crop(vec3 point, const crop_slabs *crop)
{
    return is_in_slab(point, crop, 0) && is_in_slab(point, crop, 1) && is_in_slab(point, crop, 2);
}

#endif
