/* What rays find voxels by, made from the list of their cells. */
#include "methods/voxel/lattice.h"

/* The blocks start empty. A list that is out of order or off the lattice sets `faults`. */
KERNEL index_voxels(global const uint *cells, global const float *voxels, uint rows,
                    uint block_count, global voxel_block *blocks, global float *densities,
                    volatile global uint *faults)
{
    uint row = get_global_id(0);
    if (row >= rows)
        return;
    densities[row + 1] = voxels[(size_t)row * VOXEL_FLOATS + VOXEL_DENSITY];
    uint block = cells[row] / BLOCK_CELLS;
    if (block >= block_count || (row > 0 && cells[row - 1] >= cells[row])) {
        atomic_or(faults, 1);
        return;
    }
    if (row > 0 && cells[row - 1] / BLOCK_CELLS == block)
        return;
    ulong word = 0;
    for (uint at = row; at < min(row + BLOCK_CELLS, rows) && cells[at] / BLOCK_CELLS == block; at++)
        word |= 1UL << cells[at] % BLOCK_CELLS;
    blocks[block].cells = word;
    blocks[block].first_row = row;
}

/* A sample also reads the next cell up each axis, so the low faces of further blocks count. */
KERNEL seed_clearance(global const voxel_block *blocks, uint block_count, lattice_shape lattice,
                      global uchar *seeds)
{
    uint block = get_global_id(0);
    if (block >= block_count)
        return;
    int4 sides = sides_of(lattice), corner = cell_at(sides, block, 0);
    ulong near = 0;
    UNROLL
    for (int i = 0; i < CORNERS; i++) {
        int4 other = corner + BLOCK_SIDE * ((int4)(i, i >> 1, i >> 2, 0) & 1);
        if (other.x < sides.x && other.y < sides.y && other.z < sides.z)
            near |= blocks[block_of(sides, other)].cells & (i & 1 ? LOW_X_FACE : ~0UL) &
                    (i & 2 ? LOW_Y_FACE : ~0UL) & (i & 4 ? LOW_Z_FACE : ~0UL);
    }
    seeds[block] = near ? 0 : MOST_CLEARANCE;
}

KERNEL pool_clearances(global const uchar *restrict clearances, lattice_shape lattice, uint count,
                       global uchar *restrict pooled)
{
    uint cluster = get_global_id(0);
    if (cluster >= count)
        return;
    int4 sides = sides_of(lattice),
         corner = cell_at(BLOCK_SIDE * clusters_along(sides), cluster, 0);
    corner.xyz *= CLUSTER_SIDE / BLOCK_SIDE;
    int least = MOST_CLEARANCE;
    for (int i = 0; i < BLOCK_CELLS; i++) {
        int4 cell = corner + BLOCK_SIDE * ((int4)(i, i >> 2, i >> 4, 0) & 3);
        if (cell.x < sides.x && cell.y < sides.y && cell.z < sides.z)
            least = min(least, (int)clearances[block_of(sides, cell)]);
    }
    pooled[cluster] = least;
}

KERNEL clear_live(global voxel_block *blocks, uint block_count, global const uchar *clearances)
{
    uint block = get_global_id(0);
    if (block < block_count && !clearances[block])
        blocks[block].live = 0;
}

KERNEL find_live(global const uint *cells, global const float *densities, uint rows,
                 lattice_shape lattice, global voxel_block *blocks)
{
    uint row = get_global_id(0);
    if (row < rows && densities[row + 1] > 0)
        mark_live(blocks, sides_of(lattice), cells[row]);
}
