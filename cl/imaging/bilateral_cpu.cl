/*
 * A work-item takes a block, eight pixels at a time. Instead of gathering each pixel's maps, it
 * visits every level that any of the eight uses, which is seldom more than three.
 */
#include "imaging/bilateral.h"

typedef struct {
    uint first, last;
} level_range;

INLINE level_range levels_used(float8 level)
{
    float8 low = at_most(level, level.s45670123), high = at_least(level, level.s45670123);
    low = at_most(low, low.s23016745), high = at_least(high, high.s23016745);
    low = at_most(low, low.s10325476), high = at_least(high, high.s10325476);
    level_range range = {(int)low.s0, (int)high.s0 + 1};
    return range;
}

INLINE float start_row(row_map *maps, global const float4 *grid, grid_cover cover, grid_block block,
                       uint y)
{
    float down = share_of_cell(y, cover.cells_per_row, block.down.cell);
    for (uint level = 0; level < cover.grid.levels; level++)
        load_row_map(maps + level, grid, cover.grid, block.across.cell, block.down.cell, level,
                     down);
    return down;
}

INLINE float8 shares_across(uint x, grid_cover cover, grid_block block)
{
    return fused(convert_float8((int)x + LANE_NUMBERS), cover.cells_per_column,
                 -(float)block.across.cell);
}

KERNEL recolour(global const float4 *restrict grid, grid_cover cover,
                global const float *restrict render, global float *restrict picture)
{
    if (get_global_id(0) >= block_count(cover))
        return;
    grid_block block = block_at(get_global_id(0), cover);
    row_map maps[GRID_MAX_LEVELS];
    for (uint y = block.down.first; y < block.down.end; y++) {
        start_row(maps, grid, cover, block, y);
        for (uint x = block.across.first; x < block.across.end; x += LANES) {
            lane_rows at = {x, block.across.end};
            grid_pixel pixel = load_pixel(render, cover, at, y);
            level_range used = levels_used(pixel.level);
            float8 across = shares_across(x, cover, block);
            float8 map[GRID_NODE_FLOATS], out[3] = {0.0f, 0.0f, 0.0f};
            for (uint level = used.first; level <= used.last; level++) {
                map_across(map, maps + level, across);
                add_colour(out, map, &pixel, level);
            }
            store_colours(out, picture, cover, at, y);
        }
    }
}

INLINE float sum_of_lanes(float8 lanes)
{
    float4 half_sums = lanes.lo + lanes.hi;
    return (half_sums.x + half_sums.z) + (half_sums.y + half_sums.w);
}

KERNEL recolour_backward(global const float4 *restrict grid, grid_cover cover,
                         global const float *restrict render, global float *restrict d_picture,
                         global float *restrict block_sums)
{
    uint index = get_global_id(0), levels = cover.grid.levels;
    if (index >= block_count(cover))
        return;
    grid_block block = block_at(index, cover);
    row_map maps[GRID_MAX_LEVELS];
    float8 sums[GRID_MAX_LEVELS][GRID_CORNERS][GRID_NODE_FLOATS];
    for (uint level = 0; level < levels; level++)
        for (uint corner = 0; corner < GRID_CORNERS; corner++)
            for (uint k = 0; k < GRID_NODE_FLOATS; k++)
                sums[level][corner][k] = 0.0f;

    for (uint y = block.down.first; y < block.down.end; y++) {
        float down = start_row(maps, grid, cover, block, y);
        for (uint x = block.across.first; x < block.across.end; x += LANES) {
            lane_rows at = {x, block.across.end};
            int8 is_inside = LANE_NUMBERS < (int)(block.across.end - x);
            grid_pixel pixel = load_pixel(render, cover, at, y);
            level_range used = levels_used(pixel.level);
            float8 across = shares_across(x, cover, block);
            float8 map[GRID_NODE_FLOATS], d_out[3], d_colour[3] = {0.0f, 0.0f, 0.0f};
            load_colours(d_out, d_picture, cover, at, y);
            for (uint level = used.first; level <= used.last; level++) {
                map_across(map, maps + level, across);
                add_gradient(d_colour, map, &pixel, level, levels, d_out);
                float8 weight = is_inside ? weight_of_level(&pixel, level) : (float8)0.0f;
                add_to_corners(sums[level], &pixel, weight, across, down, d_out);
            }
            store_gradient(d_colour, &pixel, d_picture, cover, at, y);
        }
    }

    for (uint level = 0; level < levels; level++)
        for (uint corner = 0; corner < GRID_CORNERS; corner++)
            for (uint k = 0; k < GRID_NODE_FLOATS; k++)
                block_sums[place_of_sum(levels, index, corner, level) + k] =
                    sum_of_lanes(sums[level][corner][k]);
}
