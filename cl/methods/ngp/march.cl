/*
 * Marching through the occupancy cascades. A ray's steps are numbered from its camera, so where a
 * sample lies does not depend on what was skipped before it.
 * A work-item has one ray, and its lanes are steps in a row.
 */
#include "methods/ngp/cascades.h"
#include "rays/table.h"

typedef struct {
    float4 origin, direction;
    float4 inverse_speed; /* distance for each unit along an axis */
    float jitter;
    int end;
} ray_path;

/* What a ray finds in its next steps. */
typedef struct {
    int first;
    uint occupied; /* a bit for each lane */
    vfloat place[3], distance;
} stride;

INLINE vfloat distance_at(march_params plan, vfloat step)
{
    vfloat even = step * plan.length;
    if (!any_lane(step > plan.knee))
        return even;
    return step <= plan.knee
               ? even
               : plan.knee * plan.length * exponential(plan.cone * (step - plan.knee));
}

/* The first whose sample is no nearer. */
INLINE int step_at(march_params plan, float jitter, float distance)
{
    float step = quotient(distance, plan.length);
    if (step > plan.knee)
        step = plan.knee * fma(LN_2, float_in(logarithm2((vfloat)(step * plan.cone)), 0), 1.0f);
    step -= jitter;
    step = step > 1e9f ? 1e9f : step;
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

/* How far the ray goes on in the empty space about the last lane's cell. */
INLINE float length_of_gap(const ray_path *path, march_params plan, const cascade_cell *own,
                           bool is_block_empty, int clearance)
{
    const int last = LANES - 1;
    float4 at = (float4)(float_in(own->at[0], last), float_in(own->at[1], last),
                         float_in(own->at[2], last), 0.0f);
    int4 cell = (int4)(int_in(own->cell[0], last), int_in(own->cell[1], last),
                       int_in(own->cell[2], last), 0);
    int around = BLOCK_SIDE * max(clearance - 1, 0), size = is_block_empty ? BLOCK_SIDE : 1;
    int4 corner = cell & -size;
    /* Past a cascade's faces, another cascade applies. */
    float4 low = convert_float4(max(corner - around, (int4)0));
    float4 high = convert_float4(min(corner + size + around, (int4)(int)plan.cascades.resolution));
    float4 left = (path->direction >= 0.0f ? high - at : at - low) * path->inverse_speed;
    float least = left.y < left.x ? left.y : left.x;
    return quotient(left.z < least ? left.z : least, float_in(own->per_length, last));
}

/* Moves `step` past them, and past any empty space that they end in. */
INLINE stride take_stride(const ray_path *path, march_params plan, global const ulong *occupied,
                          global const uchar *clearances, int *step)
{
    stride found = {.first = *step};
    found.distance = distance_at(plan, convert_vfloat(*step + LANE_NUMBERS) + path->jitter);
    found.place[0] = fused(path->direction.x, found.distance, path->origin.x);
    found.place[1] = fused(path->direction.y, found.distance, path->origin.y);
    found.place[2] = fused(path->direction.z, found.distance, path->origin.z);
    cascade_cell own = find_cell(plan.cascades, found.place);
    ulong word = 0;
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        word = occupied[int_in(own.block, lane)];
        found.occupied |= (uint)(word >> int_in(own.bit, lane) & 1) << lane;
    }
    *step += LANES;
    if (!(found.occupied >> (LANES - 1))) {
        float gap =
            length_of_gap(path, plan, &own, !word, clearances[int_in(own.block, LANES - 1)]);
        float leave = float_in(found.distance, LANES - 1) + (gap > 0 ? gap : 0.0f);
        *step = max(*step, step_at(plan, path->jitter, leave));
    }
    found.occupied &= (1U << min(path->end - found.first, LANES)) - 1;
    return found;
}

INLINE int lowest_bit(uint bits)
{
    return 31 - (int)clz(bits & -bits);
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
        while (step < path.end && found < allowance) {
            stride next = take_stride(&path, plan, occupied, clearances, &step);
            if (next.occupied && !found)
                own->step = next.first + lowest_bit(next.occupied);
            found += popcount(next.occupied);
        }
        own->is_terminated = step >= path.end && found <= allowance;
    }
    counts[index] = min(found, allowance);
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
    for (uint next = runs[index], end = runs[index + 1]; next < end && step < path.end;) {
        stride found = take_stride(&path, plan, occupied, clearances, &step);
        vfloat length = at_least(plan.cone * found.distance, plan.length);
        for (; found.occupied && next < end; found.occupied &= found.occupied - 1) {
            int lane = lowest_bit(found.occupied);
            global float *sample = table + sample_start(height, next++);
            UNROLL
            for (int axis = 0; axis < 3; axis++)
                ROW(sample, SAMPLE_POSITION + axis) =
                    fma(float_in(found.place[axis], lane), per_box, 0.5f);
            ROW(sample, SAMPLE_DISTANCE) = float_in(found.distance, lane);
            ROW(sample, SAMPLE_THICKNESS) = float_in(length, lane);
            rays[index].step = found.first + lane + 1;
        }
    }
}
