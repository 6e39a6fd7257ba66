/* A work-item takes a block, and holds a pixel's whole map in one vector. */
#include "ops/bilateral.h"

/* For each level, the map at the cell's left edge in one row of pixels, and its change across. */
typedef struct {
    affine left, change;
} row_maps;

INLINE void load_row(row_maps *maps, global const float4 *grid, grid_shape shape, grid_block block,
                     float down)
{
    uint x = block.across.cell, y = block.down.cell;
    for (uint level = 0; level < shape.levels; level++) {
        maps[level].left = blend(load_node(grid, shape, x, y, level),
                                 load_node(grid, shape, x, y + 1, level), down);
        maps[level].change = blend(load_node(grid, shape, x + 1, y, level),
                                   load_node(grid, shape, x + 1, y + 1, level), down) -
                             maps[level].left;
    }
}

INLINE affine map_at(const row_maps *maps, uint level, float across)
{
    return add_scaled(maps[level].left, maps[level].change, across);
}

KERNEL recolour(global const float4 *restrict grid, grid_cover cover,
                global const float *restrict render, global float *restrict picture)
{
    if (get_global_id(0) >= block_count(cover))
        return;
    grid_block block = block_at(get_global_id(0), cover);
    row_maps maps[GRID_MAX_LEVELS];
    for (uint y = block.down.first; y < block.down.end; y++) {
        load_row(maps, grid, cover.grid, block,
                 share_of_cell(y, cover.cells_per_row, block.down.cell));
        for (uint x = block.across.first; x < block.across.end; x++) {
            float across = share_of_cell(x, cover.cells_per_column, block.across.cell);
            grid_pixel pixel = load_pixel(render, cover, x, y);
            affine map = blend(map_at(maps, pixel.level, across),
                               map_at(maps, pixel.level + 1, across), pixel.share);
            store_colour(recoloured(map, pixel.colour), picture, cover, x, y);
        }
    }
}

INLINE void add_to_row(row_maps *sums, affine d_map, float across)
{
    sums->left += d_map;
    sums->change = add_scaled(sums->change, d_map, across);
}

KERNEL recolour_backward(global const float4 *restrict grid, grid_cover cover,
                         global const float *restrict render, global float *restrict d_picture,
                         global float4 *restrict block_sums)
{
    uint index = get_global_id(0), levels = cover.grid.levels;
    if (index >= block_count(cover))
        return;
    grid_block block = block_at(index, cover);
    row_maps maps[GRID_MAX_LEVELS], d_maps[GRID_MAX_LEVELS];
    affine sums[GRID_MAX_LEVELS][GRID_CORNERS];
    for (uint level = 0; level < levels; level++) {
        d_maps[level].left = d_maps[level].change = 0.0f;
        for (uint corner = 0; corner < GRID_CORNERS; corner++)
            sums[level][corner] = 0.0f;
    }
    for (uint y = block.down.first; y < block.down.end; y++) {
        float down = share_of_cell(y, cover.cells_per_row, block.down.cell);
        load_row(maps, grid, cover.grid, block, down);
        for (uint x = block.across.first; x < block.across.end; x++) {
            float across = share_of_cell(x, cover.cells_per_column, block.across.cell);
            grid_pixel pixel = load_pixel(render, cover, x, y);
            float4 d_out = load_colour(d_picture, cover, x, y);
            affine d_map = gradient_by_map(pixel.colour, d_out);
            add_to_row(d_maps + pixel.level, d_map * (1 - pixel.share), across);
            add_to_row(d_maps + pixel.level + 1, d_map * pixel.share, across);
            float4 d_colour =
                gradient_by_colour(map_at(maps, pixel.level, across),
                                   map_at(maps, pixel.level + 1, across), pixel, levels, d_out);
            store_colour(d_colour, d_picture, cover, x, y);
        }
        for (uint level = 0; level < levels; level++) {
            affine sides[2] = {d_maps[level].left - d_maps[level].change, d_maps[level].change};
            UNROLL
            for (uint corner = 0; corner < GRID_CORNERS; corner++)
                sums[level][corner] = add_scaled(sums[level][corner], sides[corner % 2],
                                                 corner / 2 ? down : 1 - down);
            d_maps[level].left = d_maps[level].change = 0.0f;
        }
    }
    for (uint level = 0; level < levels; level++)
        for (uint corner = 0; corner < GRID_CORNERS; corner++)
            store_sum(sums[level][corner], block_sums, levels, index, corner, level);
}
