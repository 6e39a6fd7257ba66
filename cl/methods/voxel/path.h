/* A ray's path through the lattice: in legs, each through one cascade in steps of one length. */
#ifndef MOTE_CL_METHODS_VOXEL_PATH_H
#define MOTE_CL_METHODS_VOXEL_PATH_H

#include "methods/voxel/lattice.h"
#include "rays/table.h"

typedef struct {
    float4 start, stride; /* in cells */
    float4 inverse_speed; /* steps for each cell, along each axis */
    float4 direction;     /* in the lattice's own space */
    float length;         /* of a step there, with the cascade shrunk to the size of the first */
    int steps, cascade;
    /* A sample's distance from the camera is a ratio of two lines in its step's number. */
    float2 ratio_start, ratio_stride;
} ray_path;

/* NeRF's normalised device coordinates, if the scene has them. The fourth component is 1 / z. */
INLINE float4 to_lattice_space(float4 point, trace_params plan)
{
    if (plan.ndc[0] == 0)
        return (float4)(point.xyz, 1.0f);
    float inverse_depth = quotient(1.0f, point.z);
    return (float4)(plan.ndc[0] * point.x * inverse_depth, plan.ndc[1] * point.y * inverse_depth,
                    1 - 2 * inverse_depth, inverse_depth);
}

INLINE float4 cells_per_unit(trace_params plan)
{
    return quotient(0.5f * convert_float4(sides_of(plan.lattice)),
                    (float4)(plan.radius[0], plan.radius[1], plan.radius[2], 1.0f));
}

/* Turns a gradient by a point's place in cells into that by the point itself. */
INLINE float4 from_cells_backward(float4 point, trace_params plan, float4 d_place)
{
    float4 d_mapped = d_place * cells_per_unit(plan), mapped = to_lattice_space(point, plan);
    if (plan.ndc[0] == 0)
        return d_mapped;
    float d_z = 2 * mapped.w * d_mapped.z - mapped.x * d_mapped.x - mapped.y * d_mapped.y;
    return mapped.w * (float4)(plan.ndc[0] * d_mapped.x, plan.ndc[1] * d_mapped.y, d_z, 0.0f);
}

INLINE int count_legs(trace_params plan)
{
    return 2 * plan.lattice.cascades - 1;
}

/* The part of a span before the cascade within, or after it. One that misses it is all before. */
INLINE float2 outside_inner_cascade(float2 span, float4 origin, float4 direction, bool is_before)
{
    float2 within = clip_span(span, origin.x, direction.x, -0.5f, 0.5f);
    within = clip_span(within, origin.y, direction.y, -0.5f, 0.5f);
    within = clip_span(within, origin.z, direction.z, -0.5f, 0.5f);
    if (!(within.x < within.y))
        within = span.y;
    return is_before ? (float2)(span.x, within.x) : (float2)(within.y, span.y);
}

/* Normalised device coordinates keep lines straight, so the two ends give the rest. */
INLINE ray_path path_of(global const ray *own, trace_params plan, int leg)
{
    int outward = leg - (plan.lattice.cascades - 1), cascade = max(outward, -outward);
    float4 origin = load_three(own->origin) * cascade_shrinkage(cascade);
    float4 direction = load_three(own->direction);
    float2 ends = (float2)(own->near, own->far) * cascade_shrinkage(cascade);
    if (cascade)
        ends = outside_inner_cascade(ends, origin, direction, outward < 0);
    if (plan.ndc[0] != 0)
        ends = clip_span(ends, origin.z, direction.z, 1.0f, 1e9f);
    float4 from = to_lattice_space(fma(direction, (float4)ends.x, origin), plan);
    float4 to = to_lattice_space(fma(direction, (float4)ends.y, origin), plan);
    float extent = ends.y - ends.x;
    if (plan.ndc[0] != 0) {
        extent = sqrt(dot_three(to - from, to - from));
        direction = (float4)(quotient((to - from).xyz, extent), 0.0f);
    }

    float4 sides = convert_float4(sides_of(plan.lattice));
    float4 per_unit = cells_per_unit(plan);
    float4 centre = (float4)(plan.centre[0], plan.centre[1], plan.centre[2], 0.0f);
    float4 start = fma(from - centre, per_unit, 0.5f * sides - 0.5f), speed = direction * per_unit;
    ray_path path;
    path.direction = direction;
    path.cascade = cascade;
    path.length = quotient(plan.step, sqrt(dot_three(speed, speed)));
    path.stride = speed * path.length;
    speed = path.stride < 0.0f ? -path.stride : path.stride;
    path.inverse_speed = quotient(1.0f, speed > 1e-20f ? speed : (float4)1e-20f);

    float2 span = (float2)(0.0f, quotient(extent, path.length));
    span = clip_span(span, start.x, path.stride.x, -0.5f, sides.x - 0.5f);
    span = clip_span(span, start.y, path.stride.y, -0.5f, sides.y - 0.5f);
    span = clip_span(span, start.z, path.stride.z, -0.5f, sides.z - 0.5f);
    float first = span.x + (plan.jitters ? own->jitter : 0.5f);
    path.start = fma(path.stride, (float4)first, start);
    bool crosses = !own->is_terminated && !plan.skips_voxels && ends.x < ends.y && first < span.y;
    float most = quotient(sides.x + sides.y + sides.z, plan.step);
    path.steps = crosses ? (int)at_most(span.y - first, most) + 1 : 0;

    ends *= (float)(1 << cascade);
    float2 near_ratio = from.w * (float2)(ends.x, 1.0f), far_ratio = to.w * (float2)(ends.y, 1.0f);
    path.ratio_stride = (far_ratio - near_ratio) * quotient(path.length, extent);
    path.ratio_start = fma(path.ratio_stride, (float2)first, near_ratio);
    return path;
}

INLINE float distance_of(const ray_path *path, int step)
{
    float2 ratio = fma(path->ratio_stride, (float2)(float)step, path->ratio_start);
    return quotient(ratio.x, at_least(ratio.y, 1e-6f));
}

INLINE float4 place_of(const ray_path *path, int step, int4 sides)
{
    return place_within(fma(path->stride, (float4)(float)step, path->start), sides);
}

/* Whether a step's sample is dense enough to count. `step` may move on through empty space. */
INLINE bool sample_at(const ray_path *path, const grid_index *grid, float least_density, int *step,
                      stencil *found)
{
    float4 place = place_of(path, *step, grid->sides);
    int4 cell = cell_below(place, grid->sides, path->cascade);
    uint block = block_of(grid->sides, cell);
    int size = CLUSTER_SIDE, clearance = grid->cluster_clearances[cluster_of(grid->sides, cell)];
    if (!clearance) {
        size = BLOCK_SIDE;
        clearance = grid->clearances[block];
    }
    if (clearance) {
        int around = BLOCK_SIDE * (clearance - 1);
        int4 corner = cell & -size;
        int4 edge = path->stride >= 0.0f ? corner + size + around : corner - around;
        float4 left = convert_float4(edge) - place;
        left = (left < 0.0f ? -left : left) * path->inverse_speed;
        *step += (int)at_most(at_most(left.x, left.y), left.z);
        return false;
    }
    if (!may_be_dense(grid->blocks + block, cell))
        return false;
    find_stencil(grid, place, cell, found);
    return found->density > least_density;
}

#endif
