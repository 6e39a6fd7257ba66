/* Adam for the networks, and the running averages that pictures are drawn with. */
#include "methods/ngp/layout.h"
#include "ops/adam.h"

KERNEL update_weights(global float *values, global float *first_moments,
                      global float *second_moments, global const float *sums,
                      global float *averages, ulong length, field_update update, adam_rates rates)
{
    lane_rows at = rows_of_item(length);
    if (!has_rows(at))
        return;
    vfloat gradient = fused(load_column(sums, at, 1, 0), update.gradient_scale,
                            load_column(values, at, 1, 0) * update.weight_decay);
    adam_update(values, first_moments, second_moments, at, gradient, update.rate, rates);
    vfloat average = load_column(averages, at, 1, 0);
    store_column(fused(load_column(values, at, 1, 0) - average, update.average_blend, average),
                 averages, at, 1, 0);
}
