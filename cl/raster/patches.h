/*
 * A tile of the gpu family has a logical lane for each pixel. Runs of 32 lanes cover 8x4 patches,
 * which skip as a whole the splats that miss them, and all splats once their pixels are finished.
 */
#ifndef MOTE_CL_RASTER_PATCHES_H
#define MOTE_CL_RASTER_PATCHES_H

#include "raster/footprint.h"

#define PIXELS (TILE_WIDTH * TILE_HEIGHT)
#define PATCH_WIDTH 8
#define PATCH_HEIGHT 4
#define PATCH (PATCH_WIDTH * PATCH_HEIGHT)
#define PATCHES (PIXELS / PATCH)

INLINE uint2 pixel_in_tile(uint lane)
{
    uint patch = lane / PATCH, place = lane % PATCH;
    return (uint2)(patch % 2 * PATCH_WIDTH + place % PATCH_WIDTH,
                   patch / 2 * PATCH_HEIGHT + place / PATCH_WIDTH);
}

/* A bit for each patch that the ellipse meets. `centre` is relative to the tile's first pixel. */
INLINE uint reached_patches(footprint f, float2 centre)
{
    float slope = quotient(-f.b * f.c, f.a * f.a + f.b * f.b);
    uint patches = 0;
    UNROLL
    for (uint patch = 0; patch < PATCHES; patch++) {
        float2 first = convert_float2(pixel_in_tile(patch * PATCH)) - centre;
        float2 low = first - SLACK;
        float2 high = first + (float2)(PATCH_WIDTH - 1 + SLACK, PATCH_HEIGHT - 1 + SLACK);
        /* The least u^2 + v^2 lies in the column or the row that is nearest to the centre. */
        float dx = within(0.0f, low.x, high.x), dy = within(0.0f, low.y, high.y);
        float u = f.a * dx, v = within(0.0f, f.b * dx + f.c * low.y, f.b * dx + f.c * high.y);
        float in_column = u * u + v * v;
        dx = within(slope * dy, low.x, high.x);
        u = f.a * dx;
        v = f.b * dx + f.c * dy;
        patches |= (uint)(at_most(in_column, u * u + v * v) <= f.reach * f.reach) << patch;
    }
    return patches;
}

/* Splats are taken in rounds. A round's patch bits, a byte for each splat, make a uint2. */
#define ROUND 8
#define IN_EACH_BYTE 0x01010101U

/* The round's splats that reach the patch, as bits from the highest down. */
INLINE uint hits_of_patch(uint2 round, uint patch)
{
    /* The product brings the four bytes' bits together at the top of the word. */
    uint2 packed = (round >> patch & IN_EACH_BYTE) * 0x80402010U & 0xf0000000U;
    return packed.x | packed.y >> 4;
}

INLINE uint take_first_hit(uint *hits)
{
    uint index = clz(*hits);
    *hits ^= 0x80000000U >> index;
    return index;
}

typedef struct {
    uint open_pixels[PATCHES];
    uint open_patches; /* a bit for each */
} tile_progress;

INLINE void open_all_pixels(local tile_progress *progress)
{
    FOR_EACH_LANE (patch, PATCHES)
        progress->open_pixels[patch] = PATCH;
    if (get_local_id(0) == 0)
        progress->open_patches = (1U << PATCHES) - 1;
    local_barrier();
}

INLINE void finish_pixel(local tile_progress *progress, uint lane)
{
    if (atomic_dec(&progress->open_pixels[lane / PATCH]) == 1)
        atomic_and(&progress->open_patches, ~(1U << lane / PATCH));
}

#endif
