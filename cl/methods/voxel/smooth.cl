/*
 * The gradient of Plenoxels' total variation, gathered. Each point's term is the length of its
 * three forward differences, so a point takes part in its own and in those of the three before it.
 */
#include "methods/voxel/spheres.h"

#define OUTSIDE (NO_ROW - 1)
#define TERMS 4

/* For the point and the three before it: itself, and the next along each axis. */
typedef struct {
    uint keys[TERMS][4];
} neighbours;

INLINE int4 offset_of(int term, int member)
{
    return (int4)((member == 1) - (term == 1), (member == 2) - (term == 2),
                  (member == 3) - (term == 3), 0);
}

INLINE bool lies_within(int4 point, int4 sides)
{
    return (uint)point.x < (uint)sides.x && (uint)point.y < (uint)sides.y &&
           (uint)point.z < (uint)sides.z;
}

INLINE float4 quad_of(global const float4 *quads, uint stride, uint key)
{
    return key < OUTSIDE ? quads[(size_t)key * stride] : (float4)0.0f;
}

/* An empty cell is a zero in the lanes where `counts_empty` is one, and no neighbour elsewhere. */
INLINE float4 variation_gradient(global const float4 *quads, uint stride, const neighbours *around,
                                 int4 sides, float4 counts_empty)
{
    const float scales[3] = {sides.x * 0x1p-8f, sides.y * 0x1p-8f, sides.z * 0x1p-8f};
    float4 gradient = 0.0f;
    UNROLL
    for (int term = 0; term < TERMS; term++) {
        uint centre = around->keys[term][0];
        float4 own = quad_of(quads, stride, centre), squares = 1e-9f, pull = 0.0f;
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            uint next = around->keys[term][1 + axis];
            float4 counts = centre == NO_ROW || next == NO_ROW ? counts_empty : (float4)1.0f;
            counts *= centre == OUTSIDE || next == OUTSIDE ? 0.0f : scales[axis];
            float4 difference = counts * (quad_of(quads, stride, next) - own);
            squares = fma(difference, difference, squares);
            if (term == 0 || term == 1 + axis)
                pull = fma(difference, (float4)(term ? scales[axis] : -scales[axis]), pull);
        }
        gradient += quotient(pull, sqrt(squares));
    }
    return gradient;
}

INLINE uint member_of(smoothing run, uint index)
{
    return run.first + index - (run.first + index < run.total ? 0 : run.total);
}

INLINE float4 base_weights(smoothing run)
{
    return (float4)((float3)run.colour_weight, run.density_weight);
}

KERNEL smooth_voxels(smoothing run, lattice_shape lattice, global const uint *cells,
                     global const voxel_block *blocks, global const float4 *voxels,
                     global float4 *gradients, global uint *keys, global uint *values)
{
    uint index = get_global_id(0);
    if (index >= run.count)
        return;
    uint row = member_of(run, index), first_quad = run.first_quad + index * VOXEL_QUADS;
    int4 sides = sides_of(lattice);
    int4 cell = cell_at(sides, cells[row] / BLOCK_CELLS, cells[row] % BLOCK_CELLS);
    neighbours around;
    UNROLL
    for (int i = 0; i < 4 * TERMS; i++) {
        int4 point = cell + offset_of(i / 4, i % 4);
        around.keys[i / 4][i % 4] =
            lies_within(point, sides) ? row_in_block(blocks + block_of(sides, point), bit_of(point))
                                      : OUTSIDE;
    }
    _Pragma("unroll 1") for (int quad = 0; quad < VOXEL_QUADS; quad++)
    {
        bool is_base = quad == VOXEL_QUADS - 1;
        gradients[first_quad + quad] =
            (is_base ? base_weights(run) : (float4)run.colour_weight) *
            variation_gradient(voxels + quad, VOXEL_QUADS, &around, sides,
                               (float4)((float3)0.0f, is_base ? 1.0f : 0.0f));
    }
    keys[run.first_item + index] = row;
    values[run.first_item + index] = FROM_SMOOTHING | first_quad;
}

KERNEL smooth_texels(smoothing run, sphere_shape shape, uint rows, global const float4 *texels,
                     global float4 *gradients, global uint *keys, global uint *values)
{
    uint index = get_global_id(0);
    if (index >= run.count)
        return;
    int texel = (int)member_of(run, index), column = texel / shape.layers;
    int4 sides = (int4)(2 * shape.height, shape.height, shape.layers, 1);
    int4 own = (int4)(column / shape.height, column - column / shape.height * shape.height,
                      texel - column * shape.layers, 0);
    neighbours around;
    UNROLL
    for (int i = 0; i < 4 * TERMS; i++) {
        int4 point = own + offset_of(i / 4, i % 4);
        point.x += point.x < 0 ? sides.x : point.x == sides.x ? -sides.x : 0;
        around.keys[i / 4][i % 4] = lies_within(point, sides) ? texel_at(shape, point) : OUTSIDE;
    }
    gradients[run.first_quad + index] =
        base_weights(run) * variation_gradient(texels, 1, &around, sides, 0.0f);
    keys[run.first_item + index] = rows + texel;
    values[run.first_item + index] = FROM_SMOOTHING | (run.first_quad + index);
}
