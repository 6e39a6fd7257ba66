/* From the stored logarithms and logits to the shapes that are drawn. */
#ifndef MOTE_CL_METHODS_SPLAT_STORED_H
#define MOTE_CL_METHODS_SPLAT_STORED_H

#include "raster/projection.h"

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

#endif
