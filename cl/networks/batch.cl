/* Between the caller's arrays and a table of samples. */
#include "networks/layout.h"
#include "ops/table.h"

/* A table's last block is filled up with zeros. */
INLINE vint is_real(lane_rows at)
{
#if LANES == 1
    return at.first < at.count;
#else
    return (vint)(0, 1, 2, 3, 4, 5, 6, 7) < (int)at.count - (int)at.first;
#endif
}

INLINE bool is_in_table(lane_rows at)
{
    return at.first < (size_t)divide_up(at.count, MLP_BLOCK) * MLP_BLOCK;
}

INLINE vfloat column_of(global const float *array, lane_rows at, column_map map, uint column)
{
    return has_rows(at) ? load_column(array, at, map.width, map.first_column + column)
                        : (vfloat)0.0f;
}

KERNEL load_columns(uint count, global const float *restrict array, global float *restrict table,
                    column_map map)
{
    lane_rows at = rows_of_item(count);
    if (!is_in_table(at))
        return;
    global float *sample = table + sample_start(map.height, at.first);
    for (uint i = 0; i < map.columns; i++)
        ROW_LANES(sample, map.first_row + i) =
            is_real(at) ? column_of(array, at, map, i) : (vfloat)0.0f;
}

KERNEL store_columns(uint count, global float *restrict array, global const float *restrict table,
                     column_map map)
{
    lane_rows at = rows_of_item(count);
    if (!has_rows(at))
        return;
    global const float *sample = table + sample_start(map.height, at.first);
    for (uint i = 0; i < map.columns; i++)
        store_column(ROW_LANES(sample, map.first_row + i), array, at, map.width,
                     map.first_column + i);
}

/*
 * Finds each sample's loss, and its gradient by the outputs. The relative L2 loss is that of
 * Noise2Noise (Lehtinen et al. 2018), which noisy targets do not bias.
 */
KERNEL compare_outputs(uint count, global const float *restrict targets,
                       global float *restrict table, column_map map, uint to_gradient,
                       loss_form form, global float *restrict losses)
{
    lane_rows at = rows_of_item(count);
    if (!is_in_table(at))
        return;
    global float *sample = table + sample_start(map.height, at.first);
    vfloat sum = 0.0f;
    for (uint i = 0; i < map.columns; i++) {
        vfloat output = ROW_LANES(sample, map.first_row + i),
               target = column_of(targets, at, map, i);
        vfloat error = output - target, weight = 1.0f;
        if (form.is_relative)
            weight = quotient(1.0f, (form.is_squared ? output * output : magnitude(target)) +
                                        RELATIVE_LOSS_FLOOR);
        vfloat sign = error > 0.0f ? (vfloat)1.0f : error < 0.0f ? (vfloat)-1.0f : (vfloat)0.0f;
        vfloat slope = weight * (form.is_squared ? error : sign);
        sum = fused(slope, error, sum);
        ROW_LANES(sample, map.first_row + to_gradient + i) =
            is_real(at) ? slope * form.gradient_scale : (vfloat)0.0f;
    }
    GLOBAL_LANES(losses + at.first) = sum;
}
