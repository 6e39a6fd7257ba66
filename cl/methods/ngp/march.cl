/*
 * Marching through the occupancy cascades. A ray's steps are numbered from its camera, so where a
 * sample lies does not depend on what was skipped before it.
 */
#define SCALAR_LANES
#include "methods/ngp/cascades.h"
#include "rays/table.h"

typedef struct {
    float4 origin, direction;
    float4 inverse_speed; /* distance for each unit along an axis */
    float jitter;
    int end;
} ray_path;

INLINE float distance_at(march_params plan, float step)
{
    return step <= plan.knee
               ? step * plan.length
               : plan.knee * plan.length * exponential(plan.cone * (step - plan.knee));
}

/* The first whose sample is no nearer. */
INLINE int step_at(march_params plan, float jitter, float distance)
{
    float step = quotient(distance, plan.length);
    if (step > plan.knee)
        step = plan.knee * fma(LN_2, logarithm2(step * plan.cone), 1.0f);
    step = at_most(step - jitter, 1e9f);
    int whole = (int)step;
    return whole + ((float)whole < step);
}

INLINE ray_path path_of(global const ray *own, march_params plan)
{
    float4 direction = load_three(own->direction);
    float4 speed = direction < 0.0f ? -direction : direction;
    ray_path found = {load_three(own->origin), direction,
                      quotient(1.0f, speed > 1e-20f ? speed : (float4)1e-20f), own->jitter,
                      step_at(plan, own->jitter, own->far)};
    return found;
}

/* Whether a step's sample is occupied. If not, `step` moves to the last in the empty space. */
INLINE bool sample_at(const ray_path *path, march_params plan, global const ulong *occupied,
                      global const uchar *clearances, int *step, float4 *sample)
{
    float distance = distance_at(plan, (float)*step + path->jitter);
    float4 place = fma(path->direction, (float4)distance, path->origin);
    cascade_cell own = find_cell(plan.cascades, place);
    ulong word = occupied[own.block];
    *sample = (float4)(place.xyz, distance);
    if (word >> own.bit & 1)
        return true;

    /* Past a cascade's faces, another cascade applies. */
    int around = BLOCK_SIDE * max(clearances[own.block] - 1, 0), size = word ? 1 : BLOCK_SIDE;
    int4 corner = own.cell & -size;
    float4 low = convert_float4(max(corner - around, 0));
    float4 high = convert_float4(min(corner + size + around, (int)plan.cascades.resolution));
    float4 left = (path->direction >= 0.0f ? high - own.at : own.at - low) * path->inverse_speed;
    float leave = distance + quotient(at_most(at_most(left.x, left.y), left.z), own.per_length);
    *step = max(*step, step_at(plan, path->jitter, at_least(leave, distance)) - 1);
    return false;
}

/* A skip must also stop at the cascade within, which fills the middle half of each side. */
KERNEL seed_clearance(global const ulong *occupied, uint blocks, uint side, global uchar *seeds)
{
    uint block = get_global_id(0);
    if (block >= blocks)
        return;
    uint4 place = (uint4)(block, block / side, block / (side * side), 0) % side - side / 4;
    bool is_inner = block >= side * side * side && max(max(place.x, place.y), place.z) < side / 2;
    seeds[block] = occupied[block] || is_inner ? 0 : MOST_CLEARANCE;
}

/* Counts up to `allowance` further samples of each ray, and moves it on to the first of them. */
KERNEL count_samples(global ray *rays, uint count, march_params plan, global const ulong *occupied,
                     global const uchar *clearances, uint allowance, global uint *counts)
{
    uint index = get_global_id(0), found = 0;
    if (index >= count)
        return;
    global ray *own = rays + index;
    if (!own->is_terminated) {
        ray_path path = path_of(own, plan);
        int step = max(own->step, step_at(plan, path.jitter, own->near));
        for (; step < path.end && found < allowance; step++) {
            float4 sample;
            if (sample_at(&path, plan, occupied, clearances, &step, &sample) && found++ == 0)
                own->step = step;
        }
        own->is_terminated = step >= path.end;
    }
    counts[index] = found;
}

/* Their positions are from 0 to 1 across the box, and their thickness is only a length so far. */
KERNEL place_samples(global ray *rays, uint count, march_params plan, global const ulong *occupied,
                     global const uchar *clearances, global const uint *runs, global float *table,
                     uint height)
{
    uint index = get_global_id(0);
    if (index >= count || runs[index] == runs[index + 1])
        return;
    ray_path path = path_of(rays + index, plan);
    float per_box = as_float((128 - plan.cascades.count) << 23);
    int step = rays[index].step;
    for (uint next = runs[index], end = runs[index + 1]; next < end && step < path.end; step++) {
        float4 found;
        if (!sample_at(&path, plan, occupied, clearances, &step, &found))
            continue;
        global float *sample = table + sample_start(height, next++);
        store_three_rows(fma(found, (float4)per_box, (float4)0.5f), sample, SAMPLE_POSITION);
        ROW(sample, SAMPLE_DISTANCE) = found.w;
        ROW(sample, SAMPLE_THICKNESS) = at_least(plan.cone * found.w, plan.length);
    }
    rays[index].step = step;
}
