/* What is done to bilateral grids apart from pictures. A work-item takes one row of one node. */
#include "base/prelude.h"
#include "imaging/bilateral_layout.h"
#include "ops/adam.h"

INLINE uint rows_in_grid(grid_shape shape)
{
    return shape.width * shape.height * shape.levels * GRID_NODE_ROWS;
}

/* `mean` may be null. */
KERNEL choose_grid(global const float4 *restrict values, global const float4 *restrict mean,
                   grid_shape shape, uint photo, global float4 *restrict grid)
{
    uint at = get_global_id(0), rows = rows_in_grid(shape);
    if (at >= rows)
        return;
    float4 value = values[(size_t)photo * rows + at];
    if (mean)
        value -= mean[at];
    grid[at] = (int4)(at % GRID_NODE_ROWS) == (int4)(0, 1, 2, 3) ? value + 1.0f : value;
}

/* Adds up the blocks of the cells around each node, in a fixed order. */
KERNEL collect_blocks(global const float4 *restrict block_sums, grid_cover cover,
                      global float4 *restrict gradient)
{
    grid_shape shape = cover.grid;
    uint at = get_global_id(0), column_rows = shape.levels * GRID_NODE_ROWS;
    if (at >= rows_in_grid(shape))
        return;
    uint column = at / column_rows, blocks_in_row = (shape.width - 1) * cover.cuts_across;
    float4 sum = 0.0f;
    for (uint corner = 0; corner < GRID_CORNERS; corner++) {
        /* Before the first cell, these wrap round to beyond the last. */
        uint x = column % shape.width - corner % 2, y = column / shape.width - corner / 2;
        if (x >= shape.width - 1 || y >= shape.height - 1)
            continue;
        for (uint down = y * cover.cuts_down; down < (y + 1) * cover.cuts_down; down++)
            for (uint cut = 0; cut < cover.cuts_across; cut++) {
                size_t block = down * blocks_in_row + x * cover.cuts_across + cut;
                sum += block_sums[(block * GRID_CORNERS + corner) * column_rows + at % column_rows];
            }
    }
    gradient[at] = sum;
}

INLINE float4 pull_along(global const float4 *row, uint place, uint nodes, int step)
{
    return (place > 0 ? *row - row[-step] : (float4)0.0f) +
           (place < nodes - 1 ? *row - row[step] : (float4)0.0f);
}

/* `weights` has, for each axis, the gradient that a difference of one between neighbours gives. */
INLINE float4 roughness_gradient(global const float4 *grid, grid_shape shape, uint at,
                                 float4 weights)
{
    uint node = at / GRID_NODE_ROWS, column = node / shape.levels, y = column / shape.width;
    int column_rows = (int)shape.levels * GRID_NODE_ROWS;
    return pull_along(grid + at, column - y * shape.width, shape.width, column_rows) * weights.x +
           pull_along(grid + at, y, shape.height, column_rows * (int)shape.width) * weights.y +
           pull_along(grid + at, node - column * shape.levels, shape.levels, GRID_NODE_ROWS) *
               weights.z;
}

DEFINE_ADAM_MOMENTS(adam_moments4, float4, fabs)

INLINE void update_moments(global float4 *first_moment, global float4 *second_moment,
                           float4 gradient, adam_rates rates)
{
    float4 first = *first_moment, second = *second_moment;
    adam_moments4(&first, &second, gradient, fma(gradient, gradient, -second), rates);
    *first_moment = first;
    *second_moment = second;
}

INLINE float4 adam_move(float4 first, float4 second, float rate, adam_rates rates)
{
    return quotient(first, sqrt(second) + rates.epsilon) * (-rate * rates.step_scale);
}

/* Roughness is taken from `grid`, a copy, so the values can change at once. */
KERNEL update_one(global float4 *values, global float4 *first_moments,
                  global float4 *second_moments, global const float4 *gradient, grid_shape shape,
                  uint photo, float4 weights, float rate, adam_rates rates,
                  global const float4 *grid, float share_of_mean, global float4 *mean)
{
    uint at = get_global_id(0), rows = rows_in_grid(shape);
    if (at >= rows)
        return;
    size_t own = (size_t)photo * rows + at;
    update_moments(first_moments + own, second_moments + own,
                   gradient[at] + roughness_gradient(grid, shape, at, weights), rates);
    float4 move = adam_move(first_moments[own], second_moments[own], rate, rates);
    values[own] += move;
    mean[at] += move * share_of_mean;
}

/* For all grids Adam takes two passes, which saves a copy of them. */
KERNEL update_all_moments(global const float4 *values, global float4 *first_moments,
                          global float4 *second_moments, global const float4 *gradient,
                          grid_shape shape, uint photo, float4 weights, ulong count,
                          adam_rates rates)
{
    size_t own = get_global_id(0), rows = rows_in_grid(shape);
    if (own >= count)
        return;
    size_t owner = own / rows;
    uint at = own - owner * rows;
    float4 total = roughness_gradient(values + owner * rows, shape, at, weights);
    if (owner == photo)
        total += gradient[at];
    update_moments(first_moments + own, second_moments + own, total, rates);
}

KERNEL update_all_values(global float4 *values, global const float4 *first_moments,
                         global const float4 *second_moments, ulong count, float rate,
                         adam_rates rates)
{
    size_t own = get_global_id(0);
    if (own < count)
        values[own] += adam_move(first_moments[own], second_moments[own], rate, rates);
}
