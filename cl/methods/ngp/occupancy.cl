/* Keeping the occupancy cascades current, with a work-item for each block. */
#define SCALAR_LANES
#include "base/fixed_point.h"
#include "base/random.h"
#include "methods/ngp/cascades.h"
#include "rays/table.h"

/* As its phase counts up, each cell comes round once in a period. */
INLINE ulong cells_due(uint phase, uint period)
{
    ulong cells = 0;
    for (uint cell = phase % period; cell < BLOCK_CELLS; cell += period)
        cells |= 1UL << cell;
    return cells;
}

KERNEL choose_probes(global const ulong *seen, global const ulong *occupied, uint blocks,
                     probe_plan plan, global ulong *chosen, global uint *counts)
{
    uint block = get_global_id(0);
    if (block >= blocks)
        return;
    uint phase = (uint)(random_bits(0, block) >> 40) + plan.update;
    ulong busy = plan.by_blocks && occupied[block] ? ~0UL : occupied[block];
    ulong cells = seen[block] & (cells_due(phase, plan.empty_period) |
                                 (busy & cells_due(phase, plan.occupied_period)));
    chosen[block] = cells;
    counts[block] = popcount((uint)cells) + popcount((uint)(cells >> 32));
}

INLINE bool has_probes_within(global const uint *starts, uint block, uint first, uint count)
{
    return starts[block + 1] > max(starts[block], first) && starts[block] < first + count;
}

/* The probes from `first` on become samples of unit length, each anywhere in its cell. */
KERNEL place_probes(global const ulong *chosen, global const uint *starts, uint blocks, uint first,
                    uint count, cascade_shape shape, ulong key, global float *table, uint height)
{
    uint block = get_global_id(0);
    if (block >= blocks || !has_probes_within(starts, block, first, count))
        return;
    uint side = shape.resolution / BLOCK_SIDE, cascade = block / (side * side * side);
    uint4 corner =
        BLOCK_SIDE * (uint4)(block % side, block / side % side, block / (side * side) % side, 0);
    float cells = (float)shape.resolution;
    float cell_size = quotient(1.0f, cells * (float)(1 << (shape.count - 1 - cascade)));
    for (uint cell = 0, probe = starts[block] - first; cell < BLOCK_CELLS; cell++) {
        if (!(chosen[block] >> cell & 1) || probe++ >= count)
            continue;
        ulong bits = random_bits(key, (ulong)block * BLOCK_CELLS + cell);
        uint4 jitter = (uint4)((uint)bits, (uint)(bits >> 16), (uint)(bits >> 32), 0) & 0xffff;
        float4 at = convert_float4(corner + ((uint4)(cell, cell >> 2, cell >> 4, 0) & 3)) +
                    convert_float4(jitter) * 0x1p-16f;
        global float *sample = table + sample_start(height, probe - 1);
        store_three_rows((at - 0.5f * cells) * cell_size + 0.5f, sample, SAMPLE_POSITION);
        ROW(sample, SAMPLE_THICKNESS) = 1;
    }
}

KERNEL absorb_probes(global const ulong *chosen, global const uint *starts, uint blocks, uint first,
                     uint count, float decay, global const float *table, uint height,
                     global float *densities)
{
    uint block = get_global_id(0);
    if (block >= blocks || !has_probes_within(starts, block, first, count))
        return;
    for (uint cell = 0, probe = starts[block] - first; cell < BLOCK_CELLS; cell++) {
        if (!(chosen[block] >> cell & 1) || probe++ >= count)
            continue;
        global float *density = densities + (size_t)block * BLOCK_CELLS + cell;
        float found = ROW(table + sample_start(height, probe - 1), SAMPLE_THICKNESS);
        /* The floor keeps denormals away. */
        *density = at_least(at_least(*density * decay, found), 1e-20f);
    }
}

/*
 * A random probe seldom finds a surface that only cuts a corner of its cell, but training samples
 * do. Positive floats are in the order of their bits.
 */
KERNEL absorb_samples(global const float *table, uint count, field_rows rows, cascade_shape shape,
                      volatile global uint *densities)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    global const float *sample = table + sample_start(rows.height, index);
    if (!(ROW(sample, SAMPLE_THICKNESS) > 0))
        return;
    float place[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        place[axis] =
            (ROW(sample, SAMPLE_POSITION + axis) - 0.5f) * (float)(1 << (shape.count - 1));
    cascade_cell own = find_cell(shape, place);
    volatile global uint *density = densities + (size_t)own.block * BLOCK_CELLS + own.bit;
    uint found = as_uint(exponential(at_most(ROW(sample, rows.outputs), NGP_DENSEST)));
    atomic_max(density, found);
}

KERNEL total_density(global const float *densities, uint blocks, volatile global uint *total)
{
    size_t block = get_global_id(0);
    if (block >= blocks)
        return;
    float sum = 0;
    for (uint cell = 0; cell < BLOCK_CELLS; cell++)
        sum += at_most(densities[block * BLOCK_CELLS + cell], DENSITY_BOUND);
    fixed_add(total, sum * DENSITY_UNITS);
}

KERNEL mark_occupied(global const float *densities, global const ulong *seen, uint blocks,
                     float threshold, global ulong *occupied)
{
    size_t block = get_global_id(0);
    if (block >= blocks)
        return;
    ulong cells = 0;
    for (uint cell = 0; cell < BLOCK_CELLS; cell++)
        cells |= (ulong)(densities[block * BLOCK_CELLS + cell] > threshold) << cell;
    occupied[block] = cells & seen[block];
}
