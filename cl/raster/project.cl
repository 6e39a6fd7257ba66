/* Projection and its gradient, for splats that are given as tables of activated values. */
#define PLANES (COLOUR_CHANNELS + VARIANT)
#include "raster/projection.h"

INLINE splat_shape load_shape(global const float *means, global const float *scales,
                              global const float *rotations, global const float *opacities,
                              lane_rows rows)
{
    vec3 size = load_vec3(scales, rows);
    splat_shape shape = {load_vec3(means, rows),
                         {size.x, size.y, size.z},
                         load_rotation(rotations, rows),
                         load_column(opacities, rows, 1, 0)};
    return shape;
}

KERNEL project(global const float *restrict means, global const float *restrict scales,
               global const float *restrict rotations, global const float *restrict opacities,
               uint count, raster_camera cam, global float *restrict footprints,
               global float *restrict radii, global float *restrict depths)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    splat_shape shape = load_shape(means, scales, rotations, opacities, rows);
    store_projection(&shape, &cam, rows, footprints, radii, depths);
}

/* d_camera may be null. */
KERNEL project_backward(global const float *restrict means, global const float *restrict scales,
                        global const float *restrict rotations,
                        global const float *restrict opacities, uint count, raster_camera cam,
                        global const float *restrict radii,
                        global const screen_sum *restrict screen_sums, float sum_unit,
                        global float *restrict d_means, global float *restrict d_scales,
                        global float *restrict d_rotations, global float *restrict d_opacities,
                        global float *restrict d_colours, global float *restrict d_extras,
                        global float *restrict d_screen, global float *restrict d_camera)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vint visible = load_column(radii, rows, 1, 0) > 0.0f;
    splat_shape shape = load_shape(means, scales, rotations, opacities, rows);
    vfloat sums[SCREEN_SUMS];
    load_sums(sums, screen_sums, sum_unit, rows);
    shape_gradient d = project_sums_back(&shape, &cam, sums);

    store_gradient3(d.mean, visible, d_means, rows, 3, 0);
    store_gradient(d.rotation_w, visible, d_rotations, rows, 4, 0);
    store_gradient3(d.rotation_v, visible, d_rotations, rows, 4, 1);
    store_gradient(quotient(d.log_opacity, shape.opacity), visible, d_opacities, rows, 1, 0);
    UNROLL
    for (int i = 0; i < 3; i++) {
        store_gradient(d.scales[i], visible, d_scales, rows, 3, i);
        store_gradient(sums[SUM_COLOUR + i], visible, d_colours, rows, 3, i);
    }
    UNROLL
    for (int i = 0; i < EXTRA_CHANNELS; i++)
        store_gradient(sums[SUM_EXTRA + i], visible, d_extras, rows, EXTRA_CHANNELS, i);
    UNROLL
    for (int i = 0; i < 4; i++)
        store_gradient(d.screen[i], visible, d_screen, rows, 4, i);
    if (d_camera)
        store_camera_gradient(&d, visible, d_camera, rows);
}
