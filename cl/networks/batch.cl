/* Between the caller's arrays and a table of samples. */
#include "networks/layout.h"
#include "ops/mlp_loss.h"

/* The table's last block is filled up with zeros. */
KERNEL load_columns(uint count, global const float *restrict array, global float *restrict table,
                    column_map map)
{
    lane_rows at = rows_of_item(count);
    if (at.first >= (size_t)divide_up(count, MLP_BLOCK) * MLP_BLOCK)
        return;
    global float *sample = table + sample_start(map.height, at.first);
    for (uint i = 0; i < map.columns; i++) {
        vfloat value = 0.0f;
        if (has_rows(at))
            value = load_column(array, at, map.width, map.first_column + i);
        ROW_LANES(sample, map.first_row + i) = are_below(at.first, count) ? value : (vfloat)0.0f;
    }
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

/* For a network whose backward kernel cannot do this itself. */
KERNEL compare_samples(mlp_loss loss, global float *table, mlp_place targets, uint outputs,
                       global float *losses)
{
    size_t first = get_global_id(0) * LANES;
    if (first < (size_t)divide_up(loss.samples, MLP_BLOCK) * MLP_BLOCK)
        compare_outputs(loss, table, targets, outputs, first, losses);
}
