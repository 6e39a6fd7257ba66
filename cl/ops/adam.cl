/* Adam on a flat array. */
#include "ops/adam.h"

KERNEL adam_step(global float *values, global float *first_moments, global float *second_moments,
                 global const float *gradients, ulong count, float rate, adam_rates rates)
{
    lane_rows at = rows_of_item(count);
    if (has_rows(at))
        adam_update(values, first_moments, second_moments, at, load_column(gradients, at, 1, 0),
                    rate, rates);
}
