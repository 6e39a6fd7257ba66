/*
 * The loss with a work-item per block. Rows stream through a ring that stays in the first-level
 * cache: each is blurred along its length once, and then serves eleven output rows.
 */
#include "loss/image_loss.h"

#define WIDTH CPU_LOSS_BLOCK_WIDTH
#define HEIGHT CPU_LOSS_BLOCK_HEIGHT
#define VECTORS (WIDTH / LANES)
/* The halo, in whole vectors. */
#define MARGIN 16
#define RING 16
/* A block's rows are too short for the processor to foresee the next. */
#define ROWS_AHEAD 2

INLINE float lane_sum(float8 v)
{
    float4 halves = v.lo + v.hi;
    return (halves.x + halves.z) + (halves.y + halves.w);
}

/* Zero outside the picture. */
INLINE float8 load_pixels(global const float *plane, loss_shape shape, int x, int y)
{
    if (x < 0 || x >= (int)shape.width || y < 0 || y >= (int)shape.height)
        return 0.0f;
    PREFETCH(plane + (y + ROWS_AHEAD) * shape.stride + x);
    float8 pixels = GLOBAL8(plane + y * shape.stride + x);
    return x + LANE_NUMBERS < (int)shape.width ? pixels : (float8)0.0f;
}

/* An unaligned load takes twice the time. As integers, each of these shifts is one instruction. */
INLINE void load_four_taps(const float *row, float8 taps[4])
{
    int16 both = (int16)(as_int8(PRIVATE8(row)), as_int8(PRIVATE8(row + 4)));
    taps[0] = as_float8(both.lo);
    taps[1] = as_float8(both.s1238567c);
    taps[2] = as_float8(both.s238967cd);
    taps[3] = as_float8(both.s389a7cde);
}

INLINE void blur_row(const float *row, float8 *blurred, int vectors)
{
#define ALONG(tap) taps[tap]
    for (int v = 0; v < vectors; v++, row += LANES) {
        float8 taps[SSIM_TAPS];
        load_four_taps(row, taps);
        load_four_taps(row + 4, taps + 4);
        UNROLL
        for (int tap = 8; tap < SSIM_TAPS; tap++)
            taps[tap] = PRIVATE8(row + tap);
        blurred[v] = BLUR(ALONG);
    }
}

/* The padding, in whole vectors. */
INLINE int padding_vectors(loss_shape shape)
{
    return divide_up(shape.padding, LANES);
}

#define DOWN(tap) ring[(row - HALO + (tap)) % RING][map][v]

/* Pass a null `maps` when only the totals are wanted. */
KERNEL loss_compare(global const float *restrict render, global const float *restrict target,
                    loss_shape shape, global float *restrict maps, global uint *totals)
{
    loss_block block = block_of_group(shape, WIDTH, HEIGHT);
    uint rows = min((uint)HEIGHT, shape.height - block.y);
    int vectors = min((uint)VECTORS, divide_up(shape.width - block.x, LANES));
    float8 ring[RING][4][VECTORS];
    float8 absolute = 0, squared = 0, dissimilarity = 0;
    int lead = padding_vectors(shape);

    for (uint row = 0; row < rows + HALO; row++) {
        int line = block.y + (int)row - shape.padding;
        bool is_own_row = line >= block.y && line < block.y + (int)rows;
        if (!is_own_row && !has_ssim(shape))
            continue;
        float8 staged[4][(WIDTH + MARGIN) / LANES];
        for (int v = 0; v < vectors + MARGIN / LANES; v++) {
            int left = block.x + (v - lead) * LANES;
            float8 x = clamp_colour(load_pixels(render + block.channel, shape, left, line));
            float8 y = load_pixels(target + block.channel, shape, left, line);
            staged[0][v] = x;
            staged[1][v] = y;
            staged[2][v] = fused(x, x, y * y);
            staged[3][v] = x * y;
            if (is_own_row && v >= lead && v < lead + vectors) {
                absolute += magnitude(x - y);
                squared = fused(x - y, x - y, squared);
            }
        }
        if (!has_ssim(shape))
            continue;
        for (int map = 0; map < 4; map++)
            blur_row((const float *)staged[map] + lead * LANES - shape.padding,
                     ring[row % RING][map], vectors);
        if (row < HALO)
            continue;

        uint top = block.y + row - HALO;
        int window_columns =
            (int)top < window_count(shape, shape.height) ? window_count(shape, shape.width) : 0;
        for (int v = 0; v < vectors; v++) {
            float8 blurred[4], derivatives[SSIM_MAPS];
            UNROLL
            for (int map = 0; map < 4; map++)
                blurred[map] = BLUR(DOWN);
            float8 ssim = window_ssim(blurred, derivatives);
            int8 fits = block.x + v * LANES + LANE_NUMBERS < window_columns;
            dissimilarity += fits ? 1.0f - ssim : (float8)0.0f;
            if (!maps)
                continue;
            size_t at = SSIM_MAPS * block.channel + top * shape.stride + block.x + v * LANES;
            UNROLL
            for (int map = 0; map < SSIM_MAPS; map++, at += block.plane) {
                PREFETCH(maps + at + ROWS_AHEAD * shape.stride);
                GLOBAL8(maps + at) = fits ? derivatives[map] : (float8)0.0f;
            }
        }
    }
    add_to_total(totals, LOSS_ABSOLUTE_ERROR, lane_sum(absolute), shape);
    add_to_total(totals, LOSS_SQUARED_ERROR, lane_sum(squared), shape);
    add_to_total(totals, LOSS_DISSIMILARITY, lane_sum(dissimilarity), shape);
}

KERNEL loss_gradient(global const float *restrict render, global const float *restrict target,
                     loss_shape shape, global const float *restrict maps, loss_weights weights,
                     global float *restrict gradient)
{
    loss_block block = block_of_group(shape, WIDTH, HEIGHT);
    uint rows = min((uint)HEIGHT, shape.height - block.y);
    int vectors = min((uint)VECTORS, divide_up(shape.width - block.x, LANES));
    float8 ring[RING][SSIM_MAPS][VECTORS];
    int lead = MARGIN / LANES - padding_vectors(shape);

    for (uint row = has_ssim(shape) ? 0 : HALO; row < rows + HALO; row++) {
        int y = block.y + (int)row - HALO;
        float8 staged[SSIM_MAPS][(WIDTH + MARGIN) / LANES];
        int map_count = has_ssim(shape) ? SSIM_MAPS : 0;
        for (int map = 0; map < map_count; map++)
            for (int v = 0; v < vectors + MARGIN / LANES; v++)
                staged[map][v] =
                    load_pixels(maps + SSIM_MAPS * block.channel + map * block.plane, shape,
                                block.x + (v - lead) * LANES, y + shape.padding);
        for (int map = 0; map < map_count; map++)
            blur_row((const float *)staged[map] + lead * LANES + shape.padding - HALO,
                     ring[row % RING][map], vectors);
        if (row < HALO)
            continue;

        size_t at = block.channel + y * shape.stride + block.x;
        for (int v = 0; v < vectors; v++, at += LANES) {
            size_t ahead = at + ROWS_AHEAD * shape.stride;
            PREFETCH(render + ahead);
            PREFETCH(target + ahead);
            PREFETCH(gradient + ahead);
            float8 blurred[SSIM_MAPS] = {0};
            if (has_ssim(shape)) {
                UNROLL
                for (int map = 0; map < SSIM_MAPS; map++)
                    blurred[map] = BLUR(DOWN);
            }
            GLOBAL8(gradient + at) =
                pixel_gradient(GLOBAL8(render + at), GLOBAL8(target + at), blurred, weights);
        }
    }
}
