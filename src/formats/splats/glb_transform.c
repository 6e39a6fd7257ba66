/* Applying a glTF node's transform to splats. */
#include "base/portable_math.h"
#include "formats/splats/glb.h"
#include "geometry/matrix.h"

#include <float.h>

/* Exporters round a transform to floats, or to a few decimals. */
#define SLACK 1e-3

static bool keeps_shapes(const vec3 columns[3], double scale)
{
    for (size_t i = 0; i < 3; i++)
        TRY(fabs(vec3_length(columns[i]) - scale) < SLACK * scale &&
            fabs(vec3_dot(columns[i], columns[(i + 1) % 3])) < SLACK * scale * scale);
    return true;
}

/* The rotation or mirror of the map's polar decomposition, and the least that it scales by. */
static double find_rotation(const vec3 columns[3], vec3 axes[3])
{
    svd3 shape = svd_decompose(columns);
    for (size_t i = 0; i < 3; i++)
        axes[i] = vec3_combine(shape.u, vec3_dots(shape.v, vec3_axis(i)));
    return fmin(fmin(shape.values[0], shape.values[1]), shape.values[2]);
}

/* A mirror is a rotation and a reflection through the centre, which leaves an ellipsoid alone. */
static quaternion rotation_of_ellipsoid(const vec3 axes[3])
{
    double sign = copysign(1, vec3_dot(vec3_cross(axes[0], axes[1]), axes[2]));
    return quaternion_of_axes(vec3_scale(axes[0], sign), vec3_scale(axes[1], sign),
                              vec3_scale(axes[2], sign));
}

bool glb_transform_prepare(glb_transform *transform, const glb_node_matrix *matrix)
{
    const vec3 *columns = matrix->columns;
    for (size_t i = 0; i < 4; i++)
        TRY(vec3_length(columns[i]) <= FLT_MAX);
    *transform = (glb_transform){.columns = {columns[0], columns[1], columns[2]},
                                 .shift = columns[3],
                                 .scale = vec3_length(columns[0])};
    transform->stretches = !keeps_shapes(columns, transform->scale);
    vec3 axes[3];
    if (transform->stretches)
        transform->scale = find_rotation(columns, axes);
    for (size_t i = 0; i < 3; i++) {
        if (!transform->stretches)
            axes[i] = vec3_scale(columns[i], 1 / transform->scale);
        transform->rotates |= vec3_distance(axes[i], vec3_axis(i)) > 1e-9;
    }
    if (transform->rotates) {
        transform->rotation = rotation_of_ellipsoid(axes);
        sh_rotation_prepare(&transform->harmonics, axes);
    }
    return true;
}

bool glb_transform_is_identity(const glb_transform *transform)
{
    return !transform->stretches && !transform->rotates && transform->scale == 1 &&
           vec3_length(transform->shift) == 0;
}

/* A shape that is not finite stays so. */
static void stretch_shape(const vec3 columns[3], float scales[3], float rotation[4])
{
    vec3 radii[3];
    for (size_t i = 0; i < 3; i++) {
        vec3 axis = quaternion_rotate(quaternion_load(rotation), vec3_axis(i));
        radii[i] = vec3_scale(vec3_combine(columns, axis), portable_expf(scales[i]));
    }
    svd3 shape = svd_decompose(radii);
    quaternion_store(rotation_of_ellipsoid(shape.u), rotation);
    for (size_t i = 0; i < 3; i++)
        scales[i] = shape.values[i] == 0 ? log_of_size(0) : (float)portable_log(shape.values[i]);
}

void glb_transform_apply(const glb_transform *transform, splat_cloud *cloud)
{
    if (glb_transform_is_identity(transform))
        return;
    double log_scale = transform->stretches ? 0 : portable_log(transform->scale);
    for (size_t splat = 0; splat < cloud->header.count; splat++) {
        float *mean = cloud->means + 3 * splat, *scales = cloud->scales + 3 * splat;
        float *rotation = cloud->rotations + 4 * splat;
        if (transform->stretches)
            stretch_shape(transform->columns, scales, rotation);
        else if (transform->rotates)
            quaternion_store(quaternion_product(transform->rotation, quaternion_load(rotation)),
                             rotation);
        vec3_store(vec3_add(vec3_combine(transform->columns, vec3_load(mean)), transform->shift),
                   mean);
        for (size_t i = 0; i < 3; i++)
            scales[i] = (float)(scales[i] + log_scale);
    }
    if (transform->rotates)
        sh_rotation_apply(&transform->harmonics, cloud);
}
