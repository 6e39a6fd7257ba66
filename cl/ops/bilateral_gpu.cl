/* A work-item takes a pixel or, to gather the grid's gradient, one level of a block. */
#include "ops/bilateral.h"

typedef struct {
    uint x, y;
} pixel_place;

INLINE pixel_place place_of_item(grid_cover cover)
{
    uint index = get_global_id(0);
    pixel_place at = {index % cover.width, index / cover.width};
    return at;
}

INLINE uint cell_of(uint pixel, float cells_per_pixel, uint nodes)
{
    return min((uint)((float)pixel * cells_per_pixel), nodes - 2);
}

INLINE affine map_at(global const float4 *grid, grid_cover cover, pixel_place at, uint level)
{
    grid_shape shape = cover.grid;
    uint x = cell_of(at.x, cover.cells_per_column, shape.width);
    uint y = cell_of(at.y, cover.cells_per_row, shape.height);
    float across = share_of_cell(at.x, cover.cells_per_column, x);
    affine top =
        blend(load_node(grid, shape, x, y, level), load_node(grid, shape, x + 1, y, level), across);
    affine bottom = blend(load_node(grid, shape, x, y + 1, level),
                          load_node(grid, shape, x + 1, y + 1, level), across);
    return blend(top, bottom, share_of_cell(at.y, cover.cells_per_row, y));
}

KERNEL recolour(global const float4 *restrict grid, grid_cover cover,
                global const float *restrict render, global float *restrict picture)
{
    pixel_place at = place_of_item(cover);
    if (at.y >= cover.height)
        return;
    grid_pixel pixel = load_pixel(render, cover, at.x, at.y);
    affine map = blend(map_at(grid, cover, at, pixel.level),
                       map_at(grid, cover, at, pixel.level + 1), pixel.share);
    store_colour(recoloured(map, pixel.colour), picture, cover, at.x, at.y);
}

/* A block's levels are neighbouring items, which read each pixel together and sum in registers. */
KERNEL sum_blocks(grid_cover cover, global const float *restrict render,
                  global const float *restrict d_picture, global float4 *restrict block_sums)
{
    uint levels = cover.grid.levels;
    uint index = (uint)get_global_id(0) / levels, level = (uint)get_global_id(0) % levels;
    if (index >= block_count(cover))
        return;
    grid_block block = block_at(index, cover);
    affine sums[GRID_CORNERS] = {0.0f, 0.0f, 0.0f, 0.0f};
    for (uint y = block.down.first; y < block.down.end; y++) {
        affine sides[2] = {0.0f, 0.0f};
        for (uint x = block.across.first; x < block.across.end; x++) {
            grid_pixel pixel = load_pixel(render, cover, x, y);
            if (level != pixel.level && level != pixel.level + 1)
                continue;
            float weight = level == pixel.level ? 1 - pixel.share : pixel.share;
            float across = share_of_cell(x, cover.cells_per_column, block.across.cell);
            affine d_map = gradient_by_map(pixel.colour, load_colour(d_picture, cover, x, y));
            sides[0] = add_scaled(sides[0], d_map, weight * (1 - across));
            sides[1] = add_scaled(sides[1], d_map, weight * across);
        }
        float down = share_of_cell(y, cover.cells_per_row, block.down.cell);
        UNROLL
        for (uint corner = 0; corner < GRID_CORNERS; corner++)
            sums[corner] =
                add_scaled(sums[corner], sides[corner % 2], corner / 2 ? down : 1 - down);
    }
    UNROLL
    for (uint corner = 0; corner < GRID_CORNERS; corner++)
        store_sum(sums[corner], block_sums, levels, index, corner, level);
}

KERNEL recolour_backward(global const float4 *restrict grid, grid_cover cover,
                         global const float *restrict render, global float *restrict d_picture)
{
    pixel_place at = place_of_item(cover);
    if (at.y >= cover.height)
        return;
    grid_pixel pixel = load_pixel(render, cover, at.x, at.y);
    float4 d_colour = gradient_by_colour(
        map_at(grid, cover, at, pixel.level), map_at(grid, cover, at, pixel.level + 1), pixel,
        cover.grid.levels, load_colour(d_picture, cover, at.x, at.y));
    store_colour(d_colour, d_picture, cover, at.x, at.y);
}
