/*
 * Tracing in training, with a work-group for each ray, because a batch has too few to fill a GPU.
 * The results have the bits of trace.cl's. A ray goes forward a chunk of steps at a time:
 *
 *   1. A lane per step reads the memory for its sample, whether or not the ray will get there.
 *   2. One item follows the ray through the chunk, leaps included, and lists the samples that
 * count.
 *   3. A lane per slot of the stencil goes down that list, and counts or writes its points'
 * touches.
 */
#include "methods/voxel/shading.h"

#define CHUNK 32

typedef struct {
    /* The spare column gives each slot another bank. */
    uint keys[CORNERS][CHUNK + 1];
    float weights[CORNERS][CHUNK + 1];
    float4 colours[CHUNK]; /* going backward, step 2 puts the samples' gradients here */
    float alphas[CHUNK], passed[CHUNK], lengths[CHUNK], log_distances[CHUNK], priors[CHUNK];
    int next_steps[CHUNK];
    uchar is_dense[CHUNK], listed[CHUNK];
    uint listed_count;
} chunk;

/* What the group carries from one chunk to the next. */
typedef struct {
    float4 sum;
    voxel_segment segment;
    int step;
    uint touches;
    uint held[CORNERS];
    float4 gradients[CORNERS];
    ray_slopes slopes;
} ray_progress;

/* What stays the same along a leg of the ray. Only the backward pass has a list. */
typedef struct {
    palette seen;
    grid_index grid;
    ray_path path;
    int leg;
    global const ray *own;
    touch_list list;
    trace_params plan;
    bool is_backward;
} ray_work;

/* The analyser follows one work-item, so it misses what item 0 stores for all. */
/* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult) */
INLINE ray_work begin_ray(global const ray *own, trace_params plan, INDEX_PARAMETERS,
                          global const float *voxels, global const float4 *texels,
                          local ray_progress *progress)
{
    ray_work work = {
        .grid = INDEX_OF(plan.lattice), .path = path_of(own, plan, 0), .own = own, .plan = plan};
    work.seen = palette_of(&work.path, plan, voxels, texels);
    FOR_EACH_LANE (slot, CORNERS) {
        progress->held[slot] = NO_ROW;
        progress->gradients[slot] = 0.0f;
    }
    if (get_local_id(0) == 0) {
        progress->sum = 0.0f;
        progress->touches = 0;
        voxel_segment segment = {.transmittance = 1, .first_step = INT_MAX};
        progress->segment = segment;
    }
    return work;
}

INLINE void begin_leg(ray_work *work, int leg)
{
    work->leg = leg;
    if (leg)
        work->path = path_of(work->own, work->plan, leg);
}

/* Step 1. Among the texels, a step is a sphere. */
INLINE void read_sample(const ray_work *work, int step, bool are_texels, float sparsity, uint lane,
                        local chunk *samples)
{
    stencil found;
    float length = work->path.length;
    int last_empty = step;
    bool is_dense;
    if (are_texels) {
        sphere_ray beyond =
            advanced_to(sphere_ray_of(work->own, work->plan), work->plan.spheres, step);
        is_dense = intersect_sphere(&beyond, work->plan, work->seen.texels, step, &found, &length);
        samples->log_distances[lane] = log_distance_of_sphere(&beyond, work->plan);
    } else {
        is_dense =
            sample_at(&work->path, &work->grid, work->plan.least_density, &last_empty, &found);
        samples->log_distances[lane] = log_distance_of_step(&work->path, work->plan, step);
    }
    samples->next_steps[lane] = max(last_empty, step) + 1;
    samples->is_dense[lane] = is_dense;
    if (!is_dense)
        return;
    float4 colour = BASE_COLOUR;
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++) {
        samples->keys[slot][lane] = found.keys[slot];
        samples->weights[slot][lane] = found.weights[slot];
        colour = fma((float4)found.weights[slot],
                     colour_of_point(&work->seen, found.keys[slot], are_texels), colour);
    }
    float passed = 1;
    samples->colours[lane] = colour;
    samples->alphas[lane] = absorb(&passed, found.density * length);
    samples->passed[lane] = passed;
    if (work->is_backward) {
        samples->lengths[lane] = length;
        samples->priors[lane] = sparsity_gradient(sparsity, found.density);
    }
}

/* Step 2. */
INLINE void follow_ray(const ray_work *work, int first, int end, bool are_texels,
                       local chunk *samples, local ray_progress *progress)
{
    float transmittance = progress->segment.transmittance;
    float4 sum = progress->sum;
    ray_spread spread = progress->segment.spread;
    ray_slopes slopes;
    if (work->is_backward)
        slopes = progress->slopes;
    uint count = 0;
    int step = first;
    for (; step < end && transmittance >= work->plan.min_transmittance;
         step = samples->next_steps[step - first]) {
        int lane = step - first;
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): another item has set it */
        if (!samples->is_dense[lane])
            continue;
        samples->listed[count++] = lane;
        float weight = transmittance * samples->alphas[lane];
        transmittance *= samples->passed[lane];
        if (work->is_backward) {
            float4 gradient =
                sample_backward(&slopes, samples->colours[lane], weight, transmittance,
                                samples->lengths[lane], samples->log_distances[lane], are_texels);
            gradient.w += samples->priors[lane];
            samples->colours[lane] = gradient;
        } else {
            sum = add_sample(sum, samples->colours[lane], weight);
            spread = widen_spread(spread, weight, samples->log_distances[lane]);
        }
    }
    if (count) {
        int before = work->leg * LEG_STEPS + first;
        progress->segment.first_step =
            min(progress->segment.first_step, before + samples->listed[0]);
        progress->segment.end_step = before + samples->listed[count - 1] + 1;
    }
    if (work->is_backward) {
        progress->slopes.behind = slopes.behind;
        progress->slopes.moments = slopes.moments;
    }
    progress->segment.spread = spread;
    progress->segment.transmittance = transmittance;
    progress->sum = sum;
    progress->step = step;
    samples->listed_count = count;
}

/* Slots take their places in any order, but a point keeps to one slot, so its touches are in order.
 */
INLINE void release(const ray_work *work, uint key, float4 gradient, local ray_progress *progress)
{
    if (key == NO_ROW)
        return;
    uint at = atomic_inc(&progress->touches);
    if (work->is_backward)
        put_touch(&work->list, at, key, gradient);
}

/* Step 3. */
INLINE void follow_slot(const ray_work *work, uint slot, local const chunk *samples,
                        local ray_progress *progress)
{
    uint held = progress->held[slot];
    float4 gradient = progress->gradients[slot];
    for (uint i = 0; i < samples->listed_count; i++) {
        uint lane = samples->listed[i], key = samples->keys[slot][lane];
        if (key != held) {
            release(work, held, gradient, progress);
            held = key;
            gradient = 0.0f;
        }
        if (work->is_backward)
            gradient = fma((float4)samples->weights[slot][lane], samples->colours[lane], gradient);
    }
    progress->held[slot] = held;
    progress->gradients[slot] = gradient;
}

INLINE bool goes_on(const ray_work *work, int step, int end, local const ray_progress *progress)
{
    return step < end && progress->segment.transmittance >= work->plan.min_transmittance;
}

/* Returns the step at which the ray goes on. A barrier must come before the next chunk. */
INLINE int trace_chunk(const ray_work *work, int first, int end, bool are_texels,
                       local chunk *samples, local ray_progress *progress)
{
    end = min(end, first + CHUNK);
    FOR_EACH_LANE (lane, (uint)(end - first))
        read_sample(work, first + lane, are_texels,
                    work->is_backward ? progress->slopes.sparsity : 0, lane, samples);
    local_barrier();
    if (get_local_id(0) == 0)
        follow_ray(work, first, end, are_texels, samples, progress);
    local_barrier();
    FOR_EACH_LANE (slot, CORNERS)
        follow_slot(work, slot, samples, progress);
    return progress->step;
}

INLINE void trace_steps(const ray_work *work, int end, bool are_texels, local chunk *samples,
                        local ray_progress *progress)
{
    for (int step = 0; goes_on(work, step, end, progress);) {
        step = trace_chunk(work, step, end, are_texels, samples, progress);
        local_barrier();
    }
}

INLINE void release_all(const ray_work *work, local ray_progress *progress)
{
    FOR_EACH_LANE (slot, CORNERS)
        release(work, progress->held[slot], progress->gradients[slot], progress);
}

KERNEL wide_trace_rays(global ray *rays, uint count, trace_params plan, INDEX_PARAMETERS,
                       global const float *voxels, global const float4 *texels,
                       global uint *touch_counts, global voxel_segment *segments)
{
    (void)count;
    local chunk samples;
    local ray_progress progress;
    uint index = get_group_id(0);
    ray_work work = begin_ray(rays + index, plan, INDEX_ARGUMENTS, voxels, texels, &progress);
    local_barrier();
    for (int leg = 0; leg < count_legs(plan); leg++) {
        begin_leg(&work, leg);
        trace_steps(&work, work.path.steps, false, &samples, &progress);
    }
    if (get_local_id(0) == 0)
        segments[index] = progress.segment;
    trace_steps(&work, plan.spheres.steps, true, &samples, &progress);
    release_all(&work, &progress);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        /* NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that this is the same item as before
         */
        touch_counts[index] = progress.touches;
        segments[index].spread = progress.segment.spread;
        finish_ray(rays + index, plan, progress.sum, progress.segment.transmittance);
        /* NOLINTEND(clang-analyzer-core.*) */
    }
}

/* For each listed sample, the gradient by its point in the world, and in w its distance. */
INLINE void find_point_gradients(const ray_work *work, int first, local const chunk *samples,
                                 local float4 *d_points)
{
    FOR_EACH_LANE (i, samples->listed_count) {
        int lane = samples->listed[i];
        float d_weights[CORNERS];
        UNROLL
        for (int slot = 0; slot < CORNERS; slot++) {
            uint key = samples->keys[slot][lane];
            d_weights[slot] = weight_backward(
                &work->grid, key, colour_of_point(&work->seen, key, false), samples->colours[lane]);
        }
        float4 d_point = point_backward(work->own, &work->path, work->plan, &work->grid,
                                        first + lane, d_weights);
        /* By arithmetic: Oclgrind takes a lane that is only replaced for one that was never set. */
        float4 distance = (float4)(0.0f, 0.0f, 0.0f, distance_of(&work->path, first + lane));
        d_points[i] = d_point * (float4)(1.0f, 1.0f, 1.0f, 0.0f) + distance;
    }
}

/* As trace_backward(), whose VARIANT it shares. */
KERNEL wide_trace_backward(global const ray *rays, uint count, trace_params plan, INDEX_PARAMETERS,
                           global const float *voxels, global const float4 *texels,
                           global const uint *touch_starts, global const voxel_segment *segments,
                           RAY_LOSS_PARAMETERS, voxel_loss weights, global float8 *bases,
                           global voxel_touch *touches, global uint *keys, global uint *values)
{
    (void)count;
    local chunk samples;
    local ray_progress progress;
    local float4 d_points[CHUNK], d_origin, d_direction;
    uint index = get_group_id(0);
    voxel_segment segment = segments[index];
    ray_work work = begin_ray(rays + index, plan, INDEX_ARGUMENTS, voxels, texels, &progress);
    work.is_backward = true;
    work.list = touch_list_of(touches, keys, values, index, touch_starts[index + 1]);
    if (get_local_id(0) == 0) {
        progress.touches = touch_starts[index];
        progress.slopes = begin_backward(index, rays + index, segment, weights, RAY_LOSS_ARGUMENTS);
        bases[index] = work.seen.basis;
        d_origin = d_direction = 0.0f;
    }
    local_barrier();

    for (int leg = segment.first_step / LEG_STEPS; leg <= (segment.end_step - 1) / LEG_STEPS;
         leg++) {
        begin_leg(&work, leg);
        int2 span = steps_within(segment, &work.path, leg);
        for (int step = span.x; goes_on(&work, step, span.y, &progress);) {
            int first = step;
            step = trace_chunk(&work, first, span.y, false, &samples, &progress);
            if (VARIANT)
                find_point_gradients(&work, first, &samples, d_points);
            local_barrier();
            for (uint i = 0; VARIANT && get_local_id(0) == 0 && i < samples.listed_count; i++) {
                d_origin += d_points[i];
                d_direction += d_points[i].w * d_points[i];
            }
        }
    }
    if (VARIANT && get_local_id(0) == 0)
        store_pose_gradient(load_three(rays[index].direction), d_origin, d_direction,
                            by_ray + (size_t)index * by_ray_width);
    trace_steps(&work, plan.spheres.steps, true, &samples, &progress);
    release_all(&work, &progress);
}
/* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */
