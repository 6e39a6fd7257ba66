/* Finding voxels in the sparse grid. */
#ifndef MOTE_CL_METHODS_VOXEL_LATTICE_H
#define MOTE_CL_METHODS_VOXEL_LATTICE_H

#define SCALAR_LANES
#include "base/maths.h"
#include "methods/voxel/layout.h"
#include "rays/blocks.h"

#define CORNERS 8

/* The cells of a block on its lowest face across each axis. */
#define LOW_X_FACE 0x1111111111111111UL
#define LOW_Y_FACE 0x000f000f000f000fUL
#define LOW_Z_FACE 0x000000000000ffffUL

typedef struct {
    ulong cells;
    uint first_row;
    /*
     * A bit for each two cells along x. Where it is clear, no voxel that a sample there would read
     * has a positive density. It may be set needlessly, so it changes no result.
     */
    uint live;
} voxel_block;

/* `densities` starts with a zero, which NO_ROW plus one finds. */
typedef struct {
    global const voxel_block *blocks;
    global const uchar *clearances, *cluster_clearances;
    global const float *densities;
    int4 sides;
} grid_index;

#define INDEX_PARAMETERS                                              \
    global const voxel_block *blocks, global const uchar *clearances, \
        global const uchar *cluster_clearances, global const float *densities
#define INDEX_ARGUMENTS blocks, clearances, cluster_clearances, densities
#define INDEX_OF(lattice)                  \
    {                                      \
        INDEX_ARGUMENTS, sides_of(lattice) \
    }

INLINE int4 sides_of(lattice_shape lattice)
{
    return (int4)(lattice.x, lattice.y, lattice.z, BLOCK_SIDE);
}

/* What takes a cascade's box to the size of the first. */
INLINE float cascade_shrinkage(int cascade)
{
    return as_float((127 - cascade) << 23);
}

/* A cell's fourth coordinate is its cascade. */
INLINE uint block_of(int4 sides, int4 cell)
{
    int layer = cell.w * (sides.z >> 2) + (cell.z >> 2);
    return (layer * (sides.y >> 2) + (cell.y >> 2)) * (sides.x >> 2) + (cell.x >> 2);
}

/* The last may reach past the lattice. */
INLINE int4 clusters_along(int4 sides)
{
    return (sides + CLUSTER_SIDE - 1) / CLUSTER_SIDE;
}

INLINE uint cluster_of(int4 sides, int4 cell)
{
    int4 clusters = clusters_along(sides), own = cell >> 4;
    return ((cell.w * clusters.z + own.z) * clusters.y + own.y) * clusters.x + own.x;
}

INLINE uint bit_of(int4 cell)
{
    return (cell.z & 3) << 4 | (cell.y & 3) << 2 | (cell.x & 3);
}

INLINE int4 cell_at(int4 sides, uint block, uint bit)
{
    uint across = sides.x >> 2, up = sides.y >> 2, deep = sides.z >> 2;
    uint line = block / across, layer = line / up, cascade = layer / deep;
    uint4 corner = (uint4)(block - line * across, line - layer * up, layer - cascade * deep, 0);
    return convert_int4(BLOCK_SIDE * corner +
                        (uint4)((uint3)(bit, bit >> 2, bit >> 4) & 3, cascade));
}

INLINE bool may_be_dense(global const voxel_block *block, int4 cell)
{
    return block->live >> (bit_of(cell) >> 1) & 1;
}

/* For a voxel whose density is positive: samples in the eight cells below it read it. */
INLINE void mark_live(global voxel_block *blocks, int4 sides, uint cell_number)
{
    int4 own = cell_at(sides, cell_number / BLOCK_CELLS, cell_number % BLOCK_CELLS);
    for (int i = 0; i < CORNERS; i++) {
        int4 cell = max(own - ((int4)(i, i >> 1, i >> 2, 0) & 1), (int4)0);
        atomic_or(&blocks[block_of(sides, cell)].live, 1U << (bit_of(cell) >> 1));
    }
}

INLINE uint count_bits(ulong word)
{
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    return __builtin_popcountl(word);
#else
    return popcount((uint)word) + popcount((uint)(word >> 32));
#endif
}

INLINE uint row_in_block(global const voxel_block *block, uint bit)
{
    /* The cell's own bit goes to the top, and those after it out. */
    ulong up_to = block->cells << (BLOCK_CELLS - 1 - bit);
    return (block->first_row + count_bits(up_to) - 1) | ((uint)(up_to >> 63) - 1);
}

/*
 * The eight points around a place. Each has the slot that the parities of its coordinates give,
 * so it keeps that slot for as long as a ray stays near it.
 */
typedef struct {
    uint keys[CORNERS];
    float weights[CORNERS];
    float density;
} stencil;

/* The weights along each axis of the even and of the odd neighbour. */
INLINE void find_shares(float4 place, int4 cell, float4 shares[2])
{
    float4 upper = place - convert_float4(cell), lower = 1.0f - upper;
    shares[0] = (cell & 1) != 0 ? upper : lower;
    shares[1] = (cell & 1) != 0 ? lower : upper;
}

/* `even` and `odd` become the coordinates of each parity. */
INLINE void weigh_slots(float4 place, int4 cell, int4 *even, int4 *odd, stencil *found)
{
    int4 is_odd = cell & 1;
    *even = cell + is_odd;
    *odd = cell + 1 - is_odd;
    float4 shares[2];
    find_shares(place, cell, shares);
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++)
        found->weights[slot] = shares[slot & 1].x * (shares[slot >> 1 & 1].y * shares[slot >> 2].z);
}

/* A place that is no number goes to zero. */
INLINE float4 place_within(float4 place, int4 sides)
{
    float4 last = convert_float4(sides - 1);
    place = place > 0.0f ? place : (float4)0.0f;
    return place < last ? place : last;
}

INLINE int4 cell_below(float4 place, int4 sides, int cascade)
{
    return (int4)(min(convert_int4(place), sides - 2).xyz, cascade);
}

INLINE void find_stencil(const grid_index *grid, float4 place, int4 cell, stencil *found)
{
    int4 ends[2];
    weigh_slots(place, cell, &ends[0], &ends[1], found);
    float sums[2] = {0, 0};
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++) {
        int4 corner = (int4)(ends[slot & 1].x, ends[slot >> 1 & 1].y, ends[slot >> 2].z, cell.w);
        uint row = row_in_block(grid->blocks + block_of(grid->sides, corner), bit_of(corner));
        found->keys[slot] = row;
        sums[slot & 1] = fma(found->weights[slot], grid->densities[row + 1], sums[slot & 1]);
    }
    found->density = sums[0] + sums[1];
}

#endif
