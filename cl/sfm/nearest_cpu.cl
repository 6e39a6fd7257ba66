/*
 * Each descriptor's two nearest on the other side, with a work-item per comparison. One pass gives
 * both sides': the first lies across the lanes of vectors, and the second streams past it.
 */
#include "base/prelude.h"
#include "sfm/layout.h"

#define WIDTH 16
#define VECTORS 2
#define TILE (VECTORS * WIDTH)
#define ROWS 4
#define STEPS (DESCRIPTOR_SIZE / 2)

/* Each lane holds two bytes, and gives the sum of their products. */
INLINE ushort16 multiply_pairs(ushort16 a, ushort16 b)
{
#if defined(__clang__) && defined(__AVX2__)
    typedef char bytes __attribute__((vector_size(32)));
    return as_ushort16(
        __builtin_ia32_pmaddubsw256(__builtin_astype(a, bytes), __builtin_astype(b, bytes)));
#else
    const ushort16 low = 0xff, shift = 8;
    return (a & low) * (b & low) + (a >> shift) * (b >> shift);
#endif
}

INLINE ushort16 greater(ushort16 a, ushort16 b)
{
    return a > b ? a : b;
}

typedef union {
    ushort16 vectors[VECTORS];
    ushort lanes[TILE];
} tile_row;

/* Past the end of the run they are zero. */
INLINE void transpose(global const ushort *descriptors, uint count, tile_row *tile)
{
    for (size_t lane = 0; lane < TILE; lane++)
        for (size_t step = 0; step < STEPS; step++)
            tile[step].lanes[lane] = lane < count ? descriptors[lane * STEPS + step] : 0;
}

typedef struct {
    tile_row best, second, index;
} tile_results;

INLINE void offer_to_tile(tile_results *found, uint vector, ushort16 products, uint index)
{
    ushort16 best = found->best.vectors[vector];
    found->index.vectors[vector] =
        products > best ? (ushort16)(ushort)index : found->index.vectors[vector];
    found->second.vectors[vector] =
        greater(found->second.vectors[vector], products > best ? best : products);
    found->best.vectors[vector] = greater(best, products);
}

INLINE uint greatest_key(uint8 keys)
{
    uint4 halves = keys.lo > keys.hi ? keys.lo : keys.hi;
    return max(max(halves.x, halves.y), max(halves.z, halves.w));
}

/* After the first few tiles, few hold anything nearer. */
INLINE void offer_to_row(global nearest_two *found, const ushort16 *products, uint first)
{
    ushort16 most = greater(products[0], products[1]);
    long4 nearer = as_long4(most > (ushort16)(ushort)KEY_PRODUCT(found->second));
    if (!(nearer.x | nearer.y | nearer.z | nearer.w))
        return;
    uint8 bests = 0, seconds = 0;
    UNROLL
    for (uint part = 0; part < TILE / 8; part++) {
        ushort16 both = products[part / 2];
        uint8 indices = first + 8 * part + (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
        uint8 keys = convert_uint8(part % 2 ? both.hi : both.lo) << 16 | (~indices & 0xffff);
        seconds = max(seconds, min(bests, keys));
        bests = max(bests, keys);
    }
    uint best = greatest_key(bests), second = greatest_key(bests == best ? seconds : bests);
    found->second = max(max(found->second, second), min(found->best, best)) & 0xffff0000U;
    found->best = max(found->best, best);
}

KERNEL find_nearest(global const ushort *descriptors, global const comparison *comparisons,
                    uint blocks, global nearest_two *results)
{
    (void)blocks;
    descriptor_run own = comparisons[get_global_id(0)].sides[0];
    descriptor_run other = comparisons[get_global_id(0)].sides[1];
    const nearest_two nothing = {NEAREST_KEY(0, 0), 0};
    for (uint i = 0; i < other.count; i++)
        results[other.results + i] = nothing;

    for (uint first = 0; first < own.count; first += TILE) {
        tile_row tile[STEPS];
        transpose(descriptors + (size_t)(own.first + first) * STEPS, own.count - first, tile);
        tile_results found = {0};
        for (uint top = 0; top < other.count; top += ROWS) {
            global const ushort *rows[ROWS];
            ushort16 sums[ROWS][VECTORS] = {0};
            UNROLL
            for (uint row = 0; row < ROWS; row++)
                rows[row] =
                    descriptors + (size_t)(other.first + min(top + row, other.count - 1)) * STEPS;
#pragma unroll 2
            for (uint step = 0; step < STEPS; step++) {
                UNROLL
                for (uint i = 0; i < ROWS * VECTORS; i++)
                    sums[i / VECTORS][i % VECTORS] += multiply_pairs(
                        tile[step].vectors[i % VECTORS], (ushort16)rows[i / VECTORS][step]);
            }
            UNROLL
            for (uint row = 0; row < ROWS; row++) {
                if (top + row >= other.count)
                    continue;
                UNROLL
                for (uint vector = 0; vector < VECTORS; vector++)
                    offer_to_tile(&found, vector, sums[row][vector], top + row);
                offer_to_row(&results[other.results + top + row], sums[row], first);
            }
        }
        for (uint lane = 0; lane < min((uint)TILE, own.count - first); lane++) {
            nearest_two two = {NEAREST_KEY(found.best.lanes[lane], found.index.lanes[lane]),
                               (uint)found.second.lanes[lane] << 16};
            results[own.results + first + lane] = two;
        }
    }
}
