/* Activation and projection in one pass. */
#include "methods/splat/stored.h"

KERNEL project_splats(global const float *restrict means, global const float *restrict log_scales,
                      global const float *restrict rotations, global const float *restrict logits,
                      uint count, raster_camera camera, global float *restrict footprints,
                      global float *restrict radii, global float *restrict depths,
                      global uint *restrict order)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    splat_shape shape = activate_shape(means, log_scales, rotations, logits, rows);
    store_projection(&shape, &camera, rows, footprints, radii, depths, order);
}
