/* Recolouring a picture by a bilateral grid: what the two families share. */
#ifndef MOTE_CL_OPS_BILATERAL_H
#define MOTE_CL_OPS_BILATERAL_H

#define SCALAR_LANES
#include "base/maths.h"
#include "ops/bilateral_layout.h"

#define LUMA ((float4)(0.299f, 0.587f, 0.114f, 0.0f))

/* A node's three rows, and a fourth of zeros. */
typedef float16 affine;

INLINE affine load_node(global const float4 *grid, grid_shape shape, uint x, uint y, uint level)
{
    global const float4 *rows =
        grid + (size_t)((y * shape.width + x) * shape.levels + level) * GRID_NODE_ROWS;
    return (affine)(rows[0], rows[1], rows[2], (float4)0.0f);
}

INLINE affine add_scaled(affine sum, affine term, float weight)
{
    return fma(term, (affine)weight, sum);
}

INLINE affine blend(affine from, affine to, float share)
{
    return add_scaled(from, to - from, share);
}

/* The pixels from `first` up to `end` along one side, all in one cell. */
typedef struct {
    uint cell, first, end;
} stretch;

INLINE uint first_pixel(uint cell, uint nodes, uint pixels)
{
    return cell == nodes - 1 ? pixels : divide_up(cell * max(pixels - 1, 1U), nodes - 1);
}

INLINE stretch stretch_at(uint index, uint cuts, uint nodes, uint pixels)
{
    uint cell = index / cuts, cut = index - cell * cuts;
    uint first = first_pixel(cell, nodes, pixels);
    uint size = first_pixel(cell + 1, nodes, pixels) - first;
    stretch part = {cell, first + size * cut / cuts, first + size * (cut + 1) / cuts};
    return part;
}

typedef struct {
    stretch across, down;
} grid_block;

INLINE uint block_count(grid_cover cover)
{
    return (cover.grid.width - 1) * cover.cuts_across * (cover.grid.height - 1) * cover.cuts_down;
}

INLINE grid_block block_at(uint index, grid_cover cover)
{
    uint in_row = (cover.grid.width - 1) * cover.cuts_across;
    grid_block block = {
        stretch_at(index % in_row, cover.cuts_across, cover.grid.width, cover.width),
        stretch_at(index / in_row, cover.cuts_down, cover.grid.height, cover.height)};
    return block;
}

/* How far through its cell a pixel lies. */
INLINE float share_of_cell(uint pixel, float cells_per_pixel, uint cell)
{
    return fma((float)pixel, cells_per_pixel, -(float)cell);
}

INLINE float4 load_colour(global const float *planes, grid_cover cover, uint x, uint y)
{
    size_t plane = (size_t)cover.stride * cover.height;
    global const float *at = planes + (size_t)y * cover.stride + x;
    return (float4)(at[0], at[plane], at[2 * plane], 1.0f);
}

INLINE void store_colour(float4 colour, global float *planes, grid_cover cover, uint x, uint y)
{
    size_t plane = (size_t)cover.stride * cover.height;
    global float *at = planes + (size_t)y * cover.stride + x;
    at[0] = colour.x;
    at[plane] = colour.y;
    at[2 * plane] = colour.z;
}

typedef struct {
    float4 colour; /* clamped, and ended by a one */
    int4 is_unclamped;
    uint level;
    float share; /* of the level above */
} grid_pixel;

/* A NaN comes through in the colour, for the loss to find, but never in the level. */
INLINE grid_pixel load_pixel(global const float *render, grid_cover cover, uint x, uint y)
{
    float4 raw = load_colour(render, cover, x, y);
    float4 positive = 0.0f > raw ? (float4)0.0f : raw;
    float4 colour = 1.0f < positive ? (float4)1.0f : positive;
    float depth = fma(colour.x, LUMA.x, fma(colour.y, LUMA.y, colour.z * LUMA.z)) *
                  (float)(cover.grid.levels - 1);
    float top = (float)(cover.grid.levels - 2);
    int level = (int)(depth < top ? depth : top);
    grid_pixel pixel = {colour, colour == raw, level, depth - (float)level};
    return pixel;
}

INLINE affine in_each_row(float4 colour)
{
    return (affine)(colour, colour, colour, colour);
}

INLINE float4 recoloured(affine map, float4 colour)
{
    affine terms = map * in_each_row(colour);
    float8 pairs = terms.even + terms.odd;
    return pairs.even + pairs.odd;
}

INLINE affine gradient_by_map(float4 colour, float4 d_out)
{
    return (affine)(colour * d_out.x, colour * d_out.y, colour * d_out.z, (float4)0.0f);
}

INLINE float4 back_through(affine map, float4 d_out)
{
    return fma(map.s0123, (float4)d_out.x, fma(map.s4567, (float4)d_out.y, map.s89ab * d_out.z));
}

/* A colour acts through the map, and also chooses it from between the levels `below` and `above`.
 */
INLINE float4 gradient_by_colour(affine below, affine above, grid_pixel pixel, uint levels,
                                 float4 d_out)
{
    float4 rise = back_through(above - below, d_out);
    float4 terms = rise * pixel.colour;
    float d_luma = ((terms.x + terms.y) + (terms.z + terms.w)) * (float)(levels - 1);
    float4 d_colour = fma(rise, (float4)pixel.share, back_through(below, d_out));
    return pixel.is_unclamped ? fma(LUMA, (float4)d_luma, d_colour) : (float4)0.0f;
}

INLINE void store_sum(affine sum, global float4 *block_sums, uint levels, uint block, uint corner,
                      uint level)
{
    global float4 *rows =
        block_sums + (((size_t)block * GRID_CORNERS + corner) * levels + level) * GRID_NODE_ROWS;
    rows[0] = sum.s0123;
    rows[1] = sum.s4567;
    rows[2] = sum.s89ab;
}

#endif
