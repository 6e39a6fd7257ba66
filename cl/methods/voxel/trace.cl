/*
 * Plenoxels' rendering (Fridovich-Keil, Yu et al. 2022) and its gradient, with a work-item for each
 * ray. A ray holds the eight points around it,
 * so a point's harmonics are read once while it is near, and its gradient is written once.
 */
#include "methods/voxel/path.h"
#include "methods/voxel/spheres.h"

#include "base/harmonics.h"
#include "loss/ray_loss.h"

typedef struct {
    float8 basis;
    float4 colours[CORNERS];
    global const float *voxels;
    global const float4 *texels;
    uint rows;
    uint held[CORNERS];
    float transmittance;
    uint touches;
    bool is_backward; /* testing the backward state's address would spill it on AMD's GPUs */
} traversal;

typedef struct {
    global voxel_touch *touches;
    global uint *keys, *values;
    uint ray, end;
    float4 gradients[CORNERS];
    float4 d_colour;
    float behind; /* the loss's gradient by the logarithm of the transmittance */
    float beta; /* the same of the beta prior, for voxels alone; kept apart, as it can be far larger
                 */
    float sparsity;
} backward_state;

INLINE void begin_traversal(traversal *self, const ray_path *path, trace_params plan,
                            global const float *voxels, global const float4 *texels)
{
    self->voxels = voxels;
    self->texels = texels;
    self->rows = plan.rows;
    self->basis = harmonics(path->direction, 9).s12345678;
    self->transmittance = 1;
    self->touches = 0;
    self->is_backward = false;
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++) {
        self->held[slot] = NO_ROW;
        self->colours[slot] = 0.0f;
    }
}

INLINE float4 fold(float8 terms)
{
    return terms.lo + terms.hi;
}

/* Its fourth component means nothing. */
INLINE float4 colour_of_voxel(const traversal *self, uint row)
{
    global const float *voxel = self->voxels + (size_t)row * VOXEL_FLOATS;
    float4 red = fold(GLOBAL8(voxel + VOXEL_RED) * self->basis);
    float4 green = fold(GLOBAL8(voxel + VOXEL_GREEN) * self->basis);
    float4 blue = fold(GLOBAL8(voxel + VOXEL_BLUE) * self->basis);
    float4 first = (float4)(red.lo, green.lo) + (float4)(red.hi, green.hi);
    float4 second = blue + blue.zwxy;
    float4 sum = (float4)(first.even, second.even) + (float4)(first.odd, second.odd);
    return fma(*(global const float4 *)(voxel + VOXEL_BASE), (float4)CONSTANT_HARMONIC, sum);
}

INLINE void release(traversal *self, backward_state *back, int slot)
{
    if (self->held[slot] == NO_ROW)
        return;
    uint at = self->touches++;
    if (!self->is_backward || at >= back->end)
        return;
    float4 gradient = back->gradients[slot];
    store_three(gradient, back->touches[at].gradient);
    back->touches[at].gradient[3] = gradient.w;
    back->touches[at].ray = back->ray;
    back->keys[at] = self->held[slot];
    back->values[at] = at;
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
        PREFETCH(self->voxels + row * VOXEL_FLOATS);
        PREFETCH(self->voxels + row * VOXEL_FLOATS + VOXEL_BLUE);
        PREFETCH(self->voxels + row * VOXEL_FLOATS + VOXEL_DENSITY);
    }
#endif
    float4 colour = 0.5f;
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++) {
        uint key = found->keys[slot];
        if (key != self->held[slot]) {
            release(self, back, slot);
            self->held[slot] = key;
            if (self->is_backward)
                back->gradients[slot] = 0.0f;
            if (are_texels)
                self->colours[slot] = CONSTANT_HARMONIC * self->texels[key - self->rows];
            else
                self->colours[slot] = key == NO_ROW ? (float4)0.0f : colour_of_voxel(self, key);
        }
        colour = fma((float4)found->weights[slot], self->colours[slot], colour);
    }
    return colour;
}

INLINE float4 shade(traversal *self, const stencil *found, float length, bool are_texels,
                    float4 sum)
{
    float4 colour = interpolate_colour(self, 0, found, are_texels);
    float weight = absorb(&self->transmittance, found->density * length);
    return fma((float4)weight, colour < 0.0f ? (float4)0.0f : colour, sum);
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
    ray_path path = path_of(own, plan);
    traversal self;
    stencil found;
    float4 sum = 0.0f;
    int first_step = path.steps, end_step = 0;
    begin_traversal(&self, &path, plan, voxels, texels);
    for (int step = 0; step < path.steps && self.transmittance >= plan.min_transmittance; step++) {
        if (!sample_at(&path, &grid, plan.least_density, &step, &found))
            continue;
        first_step = min(first_step, step);
        end_step = step + 1;
        if (depth_scale == 0)
            sum = shade(&self, &found, path.length, false, sum);
        else
            sum += absorb(&self.transmittance, found.density * path.length) *
                   distance_of(&path, step) * own->axial * depth_scale;
    }
    if (segments) {
        segments[index].transmittance = self.transmittance;
        segments[index].first_step = first_step;
        segments[index].end_step = end_step;
    }

    sphere_ray beyond = sphere_ray_of(own);
    for (int sphere = 0;
         sphere < plan.spheres.steps && self.transmittance >= plan.min_transmittance; sphere++) {
        float length;
        if (intersect_sphere(&beyond, plan, texels, sphere, &found, &length))
            sum = shade(&self, &found, length, true, sum);
    }
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++)
        release(&self, 0, slot);
    if (touch_counts)
        touch_counts[index] = self.touches;
    store_three(plan.closing_grey < 0 ? sum : sum + self.transmittance * plan.closing_grey,
                own->colour);
    own->transmittance = plan.closing_grey < 0 ? self.transmittance : 0.0f;
}

/* Returns the gradient by the sample's colour and density. */
INLINE float4 shade_backward(traversal *self, backward_state *back, const stencil *found,
                             float length, bool are_texels)
{
    float4 colour = interpolate_colour(self, back, found, are_texels);
    float density = found->density, weight = absorb(&self->transmittance, density * length);
    float4 d_colour = colour < 0.0f ? (float4)0.0f : back->d_colour;
    float shown = dot_three(d_colour, colour);
    back->behind = fma(-weight, shown, back->behind);
    float4 gradient = weight * d_colour;
    float behind = are_texels ? back->behind : back->behind + back->beta;
    /* The second term is the gradient of the Cauchy sparsity prior. */
    gradient.w = length * fma(self->transmittance, shown, -behind) +
                 quotient(back->sparsity * 4 * density, fma(2 * density, density, 1.0f));
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++)
        back->gradients[slot] = fma((float4)found->weights[slot], gradient, back->gradients[slot]);
    return gradient;
}

/* From that, to the gradient by the sample's place: the derivative of trilinear interpolation. */
INLINE float4 place_backward(const traversal *self, const grid_index *grid, const stencil *found,
                             float4 unclamped, float4 d_sample)
{
    float4 place = place_within(unclamped, grid->sides), sum = 0.0f, shares[2];
    int4 cell = cell_below(place, grid->sides);
    find_shares(place, cell, shares);
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++) {
        float d_weight = dot_three(d_sample, self->colours[slot]) +
                         d_sample.w * grid->densities[found->keys[slot] + 1];
        float4 own =
            (float4)(shares[slot & 1].x, shares[slot >> 1 & 1].y, shares[slot >> 2].z, 0.0f);
        int4 is_upper = (cell ^ (int4)(slot, slot >> 1, slot >> 2, 0)) & 1;
        sum += d_weight * convert_float4(2 * is_upper - 1) * own.yzxw * own.zxyw;
    }
    return place == unclamped ? sum : (float4)0.0f;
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
    float counts = pixels[index].weight;
    ray_weights scales = {counts, 1.0f / 3, weights.error, true};
    ray_gradients loss = ray_loss_backward(index, load_three(own->colour), own->transmittance,
                                           scales, RAY_LOSS_ARGUMENTS);
    float4 direction = load_three(own->direction), d_origin = 0.0f, d_direction = 0.0f;
    if (VARIANT)
        store_pose_gradient(direction, d_origin, d_direction,
                            by_ray + (size_t)index * by_ray_width);
    if (touch_starts[index] == touch_starts[index + 1])
        return;

    grid_index grid = INDEX_OF(plan.lattice);
    ray_path path = path_of(own, plan);
    traversal self;
    stencil found;
    begin_traversal(&self, &path, plan, voxels, texels);
    self.touches = touch_starts[index];
    self.is_backward = true;
    bases[index] = self.basis;
    backward_state back;
    back.touches = touches;
    back.keys = keys;
    back.values = values;
    back.ray = index;
    back.end = touch_starts[index + 1];
    back.d_colour = loss.d_colour;
    back.sparsity = counts * weights.sparsity;
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++)
        back.gradients[slot] = 0.0f;

    float transmittance = segments[index].transmittance;
    back.beta = counts * weights.beta * (1 - quotient(transmittance, 1.001f - transmittance));
    back.behind = dot_three(loss.d_pixel, loss.pixel);
    for (int step = segments[index].first_step, end = segments[index].end_step; step < end;
         step++) {
        if (!sample_at(&path, &grid, plan.least_density, &step, &found))
            continue;
        float4 d_sample = shade_backward(&self, &back, &found, path.length, false);
        if (!VARIANT)
            continue;
        float distance = distance_of(&path, step);
        float4 place = fma(path.stride, (float4)(float)step, path.start);
        float4 d_point = from_cells_backward(load_three(own->origin) + distance * direction, plan,
                                             place_backward(&self, &grid, &found, place, d_sample));
        d_origin += d_point;
        d_direction += distance * d_point;
    }
    if (VARIANT)
        store_pose_gradient(direction, d_origin, d_direction,
                            by_ray + (size_t)index * by_ray_width);

    sphere_ray beyond = sphere_ray_of(own);
    for (int sphere = 0;
         sphere < plan.spheres.steps && self.transmittance >= plan.min_transmittance; sphere++) {
        float length;
        if (intersect_sphere(&beyond, plan, texels, sphere, &found, &length))
            shade_backward(&self, &back, &found, length, true);
    }
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++)
        release(&self, &back, slot);
}
