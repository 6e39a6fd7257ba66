/* Choosing the cells of a new lattice, with a bit for each, and filling them from the old one. */
#include "methods/voxel/path.h"

/* Where a cell's centre lies in another lattice of the same box. */
INLINE float4 place_in(int4 sides, int4 cell, int4 own_sides)
{
    float4 ratio = quotient(convert_float4(sides), convert_float4(own_sides));
    return place_within(fma(convert_float4(cell) + 0.5f, ratio, (float4)-0.5f), sides);
}

/* Whether a sample outside the cascade within can read the cell. */
INLINE bool is_in_shell(int4 sides, int4 cell)
{
    int4 twice = 2 * cell + 1 - sides;
    int4 is_outside = 2 * (max(twice, -twice) + 2) > sides;
    return !cell.w || is_outside.x || is_outside.y || is_outside.z;
}

/* The radius is in half sides of the last cascade, which alone is cut to it. */
KERNEL mark_ball(lattice_shape lattice, uint block_count, float radius, global ulong *marks)
{
    uint block = get_global_id(0);
    if (block >= block_count)
        return;
    int4 sides = sides_of(lattice), corner = cell_at(sides, block, 0);
    ulong word = 0;
    for (int bit = 0; bit < BLOCK_CELLS; bit++) {
        int4 cell = corner + ((int4)(bit, bit >> 2, bit >> 4, 0) & 3);
        float4 place = quotient(convert_float4(2 * cell + 1 - sides), convert_float4(sides));
        bool is_in_ball =
            cell.w + 1 < lattice.cascades || dot_three(place, place) <= radius * radius;
        word |= (ulong)(is_in_ball && is_in_shell(sides, cell)) << bit;
    }
    marks[block] = word;
}

KERNEL mark_dense(lattice_shape old, INDEX_PARAMETERS, lattice_shape lattice, uint block_count,
                  float least_density, global ulong *marks)
{
    uint block = get_global_id(0);
    if (block >= block_count)
        return;
    grid_index grid = INDEX_OF(old);
    int4 sides = sides_of(lattice), corner = cell_at(sides, block, 0);
    ulong word = 0;
    for (int bit = 0; bit < BLOCK_CELLS; bit++) {
        float4 place =
            place_in(grid.sides, corner + ((int4)(bit, bit >> 2, bit >> 4, 0) & 3), sides);
        int4 below = cell_below(place, grid.sides, corner.w);
        if (clearances[block_of(grid.sides, below)])
            continue;
        stencil found;
        find_stencil(&grid, place, below, &found);
        word |= (ulong)(found.density >= least_density) << bit;
    }
    marks[block] = word;
}

/*
 * Traces the old grid, and marks the new cell below each sample that has enough weight. A word's
 * halves take 32-bit atomics, the low one first.
 */
KERNEL mark_by_weight(global const ray *rays, uint count, trace_params plan, INDEX_PARAMETERS,
                      lattice_shape lattice, float least_weight, volatile global uint *marks)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    grid_index grid = INDEX_OF(plan.lattice);
    int4 sides = sides_of(lattice);
    float4 ratio = quotient(convert_float4(sides), convert_float4(grid.sides));
    float transmittance = 1;
    for (int leg = 0; leg < count_legs(plan) && transmittance >= plan.min_transmittance; leg++) {
        ray_path path = path_of(rays + index, plan, leg);
        for (int step = 0; step < path.steps && transmittance >= plan.min_transmittance; step++) {
            stencil found;
            if (!sample_at(&path, &grid, plan.least_density, &step, &found) ||
                absorb(&transmittance, found.density * path.length) < least_weight)
                continue;
            float4 place =
                fma(fma(path.stride, (float4)(float)step, path.start) + 0.5f, ratio, (float4)-0.5f);
            int4 cell = cell_below(place_within(place, sides), sides, path.cascade);
            uint bit = bit_of(cell);
            atomic_or(marks + 2 * (size_t)block_of(sides, cell) + bit / 32, 1U << bit % 32);
        }
    }
}

/* Marks the next cell up one axis from each that is marked, and perhaps the next down. */
KERNEL dilate_marks(global const ulong *restrict from, lattice_shape lattice, uint block_count,
                    uint axis, uint goes_both_ways, global ulong *restrict to)
{
    uint block = get_global_id(0);
    if (block >= block_count)
        return;
    int4 sides = sides_of(lattice), corner = cell_at(sides, block, 0);
    int place = axis == 0 ? corner.x : axis == 1 ? corner.y : corner.z;
    int side = axis == 0 ? sides.x : axis == 1 ? sides.y : sides.z;
    uint stride = block_of(sides, BLOCK_SIDE * (int4)(axis == 0, axis == 1, axis == 2, 0));
    uint shift = 1 << 2 * axis, across = (BLOCK_SIDE - 1) * shift;
    ulong low = axis == 0 ? LOW_X_FACE : axis == 1 ? LOW_Y_FACE : LOW_Z_FACE, own = from[block];
    ulong before = place > 0 ? from[block - stride] : 0;
    ulong after = place + BLOCK_SIDE < side ? from[block + stride] : 0;
    ulong up = (own << shift & ~low) | (before >> across & low);
    ulong down = (own & ~low) >> shift | (after & low) << across;
    to[block] = own | up | (goes_both_ways ? down : 0);
}

KERNEL count_marks(global const ulong *marks, uint block_count, global uint *counts)
{
    uint block = get_global_id(0);
    if (block < block_count)
        counts[block] = count_bits(marks[block]);
}

KERNEL list_marks(global const ulong *marks, global const uint *starts, uint block_count,
                  global uint *cells)
{
    uint block = get_global_id(0);
    if (block >= block_count)
        return;
    for (uint bit = 0, row = starts[block]; row < starts[block + 1]; bit++)
        if (marks[block] >> bit & 1)
            cells[row++] = block * BLOCK_CELLS + bit;
}

/* The density ends a row, of voxels and of texels alike. */
KERNEL set_densities(global float *values, uint rows, uint width, float density)
{
    size_t row = get_global_id(0);
    if (row < rows)
        values[(row + 1) * width - 1] = density;
}

KERNEL set_marked_densities(global const ulong *marks, global const uint *cells, uint rows,
                            float density, global float *voxels)
{
    size_t row = get_global_id(0);
    if (row >= rows)
        return;
    bool is_marked = marks[cells[row] / BLOCK_CELLS] >> cells[row] % BLOCK_CELLS & 1;
    voxels[row * VOXEL_FLOATS + VOXEL_DENSITY] = is_marked ? density : 0.0f;
}

KERNEL resample_voxels(lattice_shape old, INDEX_PARAMETERS, global const float4 *old_voxels,
                       lattice_shape lattice, global const uint *cells, uint rows,
                       global float4 *voxels)
{
    size_t row = get_global_id(0);
    if (row >= rows)
        return;
    grid_index grid = INDEX_OF(old);
    int4 sides = sides_of(lattice);
    int4 cell = cell_at(sides, cells[row] / BLOCK_CELLS, cells[row] % BLOCK_CELLS);
    float4 place = place_in(grid.sides, cell, sides);
    stencil found;
    find_stencil(&grid, place, cell_below(place, grid.sides, cell.w), &found);
    _Pragma("unroll 1") for (int quad = 0; quad < VOXEL_QUADS; quad++)
    {
        float4 sum = 0.0f;
        UNROLL
        for (int slot = 0; slot < CORNERS; slot++)
            if (found.keys[slot] != NO_ROW)
                sum = fma((float4)found.weights[slot],
                          old_voxels[(size_t)found.keys[slot] * VOXEL_QUADS + quad], sum);
        voxels[row * VOXEL_QUADS + quad] = sum;
    }
}
