/* Each splat's plane, as the rasteriser's extra channels. */
#include "methods/splat/shape_step.h"

KERNEL splat_planes(global const float *restrict means, global const float *restrict log_scales,
                    global const float *restrict rotations, global const float *restrict logits,
                    global const float *restrict radii, uint count, raster_camera cam,
                    global float *restrict planes)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vint visible = load_column(radii, rows, 1, 0) > 0.0f;
    if (!any_lane(visible))
        return;
    splat_shape shape = activate_shape(means, log_scales, rotations, logits, rows);
    splat_plane p;
    find_plane(&p, &shape, &cam);
    const vfloat channels[PLANE_CHANNELS] = {p.offset, p.normal.x, p.normal.y, p.normal.z};
    UNROLL
    for (uint i = 0; i < PLANE_CHANNELS; i++)
        store_column(usable(channels[i], visible), planes, rows, PLANE_CHANNELS, i);
}
