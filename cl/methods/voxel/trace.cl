/*
 * Tracing with a work-item for each ray: all of the cpu family's, and the gpu family's pictures. A
 * ray holds the eight points around it, so a point's harmonics are read once while it is near, and
 * its gradient is written once.
 */
#include "methods/voxel/shading.h"

typedef struct {
    palette seen;
    float4 colours[CORNERS];
    uint held[CORNERS];
    float transmittance;
    ray_spread spread;
    uint touches;
    bool is_backward; /* testing the backward state's address would spill it on AMD's GPUs */
} traversal;

typedef struct {
    touch_list list;
    float4 gradients[CORNERS];
    ray_slopes slopes;
} backward_state;

INLINE void begin_traversal(traversal *self, const ray_path *path, trace_params plan,
                            global const float *voxels, global const float4 *texels)
{
    self->seen = palette_of(path, plan, voxels, texels);
    self->transmittance = 1;
    self->spread.weight = self->spread.moment = self->spread.distortion = 0;
    self->touches = 0;
    self->is_backward = false;
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++) {
        self->held[slot] = NO_ROW;
        self->colours[slot] = 0.0f;
    }
}

INLINE void release(traversal *self, backward_state *back, int slot)
{
    if (self->held[slot] == NO_ROW)
        return;
    uint at = self->touches++;
    if (self->is_backward)
        put_touch(&back->list, at, self->held[slot], back->gradients[slot]);
}

/* The sample's colour, before it is kept from going negative. */
INLINE float4 interpolate_colour(traversal *self, backward_state *back, const stencil *found,
                                 bool are_texels)
{
#ifdef FAMILY_CPU
    /* Left to the branches below, the reads would wait for one another. */
    UNROLL
    for (int slot = 0; slot < CORNERS && !are_texels; slot++) {
        size_t row = found->keys[slot] == NO_ROW ? 0 : found->keys[slot];
        PREFETCH(self->seen.voxels + row * VOXEL_FLOATS);
        PREFETCH(self->seen.voxels + row * VOXEL_FLOATS + VOXEL_BLUE);
        PREFETCH(self->seen.voxels + row * VOXEL_FLOATS + VOXEL_DENSITY);
    }
#endif
    float4 colour = BASE_COLOUR;
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++) {
        uint key = found->keys[slot];
        if (key != self->held[slot]) {
            release(self, back, slot);
            self->held[slot] = key;
            if (self->is_backward)
                back->gradients[slot] = 0.0f;
            self->colours[slot] = colour_of_point(&self->seen, key, are_texels);
        }
        colour = fma((float4)found->weights[slot], self->colours[slot], colour);
    }
    return colour;
}

INLINE float4 shade(traversal *self, const stencil *found, float length, float log_distance,
                    bool are_texels, float4 sum)
{
    float4 colour = interpolate_colour(self, 0, found, are_texels);
    float weight = absorb(&self->transmittance, found->density * length);
    self->spread = widen_spread(self->spread, weight, log_distance);
    return add_sample(sum, colour, weight);
}

/* With a scale, depths take the place of colours. In training, the last two are given. */
KERNEL trace_rays(global ray *rays, uint count, trace_params plan, INDEX_PARAMETERS,
                  global const float *voxels, global const float4 *texels, float depth_scale,
                  global uint *touch_counts, global voxel_segment *segments)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    global ray *own = rays + index;
    grid_index grid = INDEX_OF(plan.lattice);
    ray_path path = path_of(own, plan, 0);
    traversal self;
    stencil found;
    float4 sum = 0.0f;
    voxel_segment segment = {.first_step = INT_MAX};
    begin_traversal(&self, &path, plan, voxels, texels);
    for (int leg = 0; leg < count_legs(plan) && self.transmittance >= plan.min_transmittance;
         leg++) {
        if (leg)
            path = path_of(own, plan, leg);
        for (int step = 0; step < path.steps && self.transmittance >= plan.min_transmittance;
             step++) {
            if (!sample_at(&path, &grid, plan.least_density, &step, &found))
                continue;
            segment.first_step = min(segment.first_step, leg * LEG_STEPS + step);
            segment.end_step = leg * LEG_STEPS + step + 1;
            if (depth_scale == 0)
                sum = shade(&self, &found, path.length, log_distance_of_step(&path, plan, step),
                            false, sum);
            else
                sum += absorb(&self.transmittance, found.density * path.length) *
                       distance_of(&path, step) * own->axial * depth_scale;
        }
    }
    segment.transmittance = self.transmittance;

    sphere_ray beyond = sphere_ray_of(own, plan);
    for (int sphere = 0;
         sphere < plan.spheres.steps && self.transmittance >= plan.min_transmittance; sphere++) {
        float length;
        if (intersect_sphere(&beyond, plan, texels, sphere, &found, &length))
            sum = shade(&self, &found, length, log_distance_of_sphere(&beyond, plan), true, sum);
    }
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++)
        release(&self, 0, slot);
    segment.spread = self.spread;
    if (segments) {
        segments[index] = segment;
        touch_counts[index] = self.touches;
    }
    finish_ray(own, plan, sum, self.transmittance);
}

#ifdef FAMILY_CPU
/* Returns the gradient by the sample's colour and density. */
INLINE float4 shade_backward(traversal *self, backward_state *back, const stencil *found,
                             float length, float log_distance, bool are_texels)
{
    float4 colour = interpolate_colour(self, back, found, are_texels);
    float weight = absorb(&self->transmittance, found->density * length);
    float4 gradient = sample_backward(&back->slopes, colour, weight, self->transmittance, length,
                                      log_distance, are_texels);
    gradient.w += sparsity_gradient(back->slopes.sparsity, found->density);
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++)
        back->gradients[slot] = fma((float4)found->weights[slot], gradient, back->gradients[slot]);
    return gradient;
}

/*
 * Takes the loss of traced rays, and traces them again to list their gradients by each point.
 * VARIANT 1 also stores each ray's gradient by its camera, through the places of its samples in the
 * grid. That leaves out the spheres, and the change of colour with direction.
 */
KERNEL trace_backward(global const ray *rays, uint count, trace_params plan, INDEX_PARAMETERS,
                      global const float *voxels, global const float4 *texels,
                      global const uint *touch_starts, global const voxel_segment *segments,
                      RAY_LOSS_PARAMETERS, voxel_loss weights, global float8 *bases,
                      global voxel_touch *touches, global uint *keys, global uint *values)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    global const ray *own = rays + index;
    backward_state back;
    voxel_segment segment = segments[index];
    back.slopes = begin_backward(index, own, segment, weights, RAY_LOSS_ARGUMENTS);
    float4 direction = load_three(own->direction), d_origin = 0.0f, d_direction = 0.0f;
    if (VARIANT)
        store_pose_gradient(direction, d_origin, d_direction,
                            by_ray + (size_t)index * by_ray_width);
    if (touch_starts[index] == touch_starts[index + 1])
        return;

    grid_index grid = INDEX_OF(plan.lattice);
    ray_path path = path_of(own, plan, 0);
    traversal self;
    stencil found;
    begin_traversal(&self, &path, plan, voxels, texels);
    self.touches = touch_starts[index];
    self.is_backward = true;
    bases[index] = self.seen.basis;
    back.list = touch_list_of(touches, keys, values, index, touch_starts[index + 1]);
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++)
        back.gradients[slot] = 0.0f;

    for (int leg = segment.first_step / LEG_STEPS; leg <= (segment.end_step - 1) / LEG_STEPS;
         leg++) {
        if (leg)
            path = path_of(own, plan, leg);
        int2 span = steps_within(segment, &path, leg);
        for (int step = span.x; step < span.y; step++) {
            if (!sample_at(&path, &grid, plan.least_density, &step, &found))
                continue;
            float4 d_sample = shade_backward(&self, &back, &found, path.length,
                                             log_distance_of_step(&path, plan, step), false);
            if (!VARIANT)
                continue;
            float d_weights[CORNERS];
            UNROLL
            for (int slot = 0; slot < CORNERS; slot++)
                d_weights[slot] =
                    weight_backward(&grid, found.keys[slot], self.colours[slot], d_sample);
            float4 d_point = point_backward(own, &path, plan, &grid, step, d_weights);
            d_origin += d_point;
            d_direction += distance_of(&path, step) * d_point;
        }
    }
    if (VARIANT)
        store_pose_gradient(direction, d_origin, d_direction,
                            by_ray + (size_t)index * by_ray_width);

    sphere_ray beyond = sphere_ray_of(own, plan);
    for (int sphere = 0;
         sphere < plan.spheres.steps && self.transmittance >= plan.min_transmittance; sphere++) {
        float length;
        if (intersect_sphere(&beyond, plan, texels, sphere, &found, &length))
            shade_backward(&self, &back, &found, length, log_distance_of_sphere(&beyond, plan),
                           true);
    }
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++)
        release(&self, &back, slot);
}
#endif
