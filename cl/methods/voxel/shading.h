/* Plenoxels' rendering (Fridovich-Keil, Yu et al. 2022) and its gradient, a sample at a time. */
#ifndef MOTE_CL_METHODS_VOXEL_SHADING_H
#define MOTE_CL_METHODS_VOXEL_SHADING_H

#include "methods/voxel/path.h"
#include "methods/voxel/spheres.h"

#include "base/harmonics.h"
#include "loss/ray_loss.h"

/* What the colours of a sample's points are added to. */
#define BASE_COLOUR 0.5f
/* The sine of the angle below the horizon from which a ray counts wholly as falling. */
#define FALLING_SLOPE 0.125f

/* The colours of voxels and texels, as one ray sees them. */
typedef struct {
    float8 basis;
    global const float *voxels;
    global const float4 *texels;
    uint rows;
} palette;

INLINE palette palette_of(const ray_path *path, trace_params plan, global const float *voxels,
                          global const float4 *texels)
{
    palette seen = {harmonics(path->direction, 9).s12345678, voxels, texels, plan.rows};
    return seen;
}

INLINE float4 fold(float8 terms)
{
    return terms.lo + terms.hi;
}

/* Its fourth component means nothing. */
INLINE float4 colour_of_voxel(global const float *voxels, float8 basis, uint row)
{
    global const float *voxel = voxels + (size_t)row * VOXEL_FLOATS;
    float4 red = fold(GLOBAL8(voxel + VOXEL_RED) * basis);
    float4 green = fold(GLOBAL8(voxel + VOXEL_GREEN) * basis);
    float4 blue = fold(GLOBAL8(voxel + VOXEL_BLUE) * basis);
    float4 first = (float4)(red.lo, green.lo) + (float4)(red.hi, green.hi);
    float4 second = blue + blue.zwxy;
    float4 sum = (float4)(first.even, second.even) + (float4)(first.odd, second.odd);
    return fma(*(global const float4 *)(voxel + VOXEL_BASE), (float4)CONSTANT_HARMONIC, sum);
}

INLINE float4 colour_of_point(const palette *seen, uint key, bool is_texel)
{
    if (is_texel)
        return CONSTANT_HARMONIC * seen->texels[key - seen->rows];
    return key == NO_ROW ? (float4)0.0f : colour_of_voxel(seen->voxels, seen->basis, key);
}

INLINE float4 add_sample(float4 sum, float4 colour, float weight)
{
    return fma((float4)weight, colour < 0.0f ? (float4)0.0f : colour, sum);
}

/* These two give zero if the distortion loss is off. */
INLINE float log_distance_of_step(const ray_path *path, trace_params plan, int step)
{
    return plan.measures_spread ? log_distance(distance_of(path, step)) : 0.0f;
}

INLINE float log_distance_of_sphere(const sphere_ray *path, trace_params plan)
{
    float distance = path->distance * (float)(1 << (plan.lattice.cascades - 1));
    return plan.measures_spread ? log_distance(distance) : 0.0f;
}

/* Takes in a sample that lies behind all so far. */
INLINE ray_spread widen_spread(ray_spread spread, float weight, float log_distance)
{
    spread.distortion += 2 * weight * (log_distance * spread.weight - spread.moment);
    spread.weight += weight;
    spread.moment += weight * log_distance;
    return spread;
}

/* What is filled of the transmittance goes to the rest of the ray's weights, in proportion. */
INLINE void finish_ray(global ray *own, trace_params plan, float4 sum, float transmittance)
{
    float falls = at_most(at_least(own->direction[1] * (1 / FALLING_SLOPE), 0.0f), 1.0f);
    float filled = transmittance * fma(falls, plan.fills[1] - plan.fills[0], plan.fills[0]);
    sum = quotient(sum, (float4)(1 - filled));
    transmittance = quotient(transmittance - filled, 1 - filled);
    store_three(plan.closing_grey < 0 ? sum : sum + transmittance * plan.closing_grey, own->colour);
    own->transmittance = plan.closing_grey < 0 ? transmittance : 0.0f;
}

/* The loss's gradient along one ray. */
typedef struct {
    float4 d_colour;
    float behind; /* by the logarithm of the transmittance */
    float beta; /* the same of the beta prior, for voxels alone; kept apart, as it can be far larger
                 */
    float sparsity, distortion;
    float2 moments; /* as in a ray_spread: of the samples in front, less those of the rest */
} ray_slopes;

/* Takes the ray's loss, so it is called once for each. */
INLINE ray_slopes begin_backward(uint index, global const ray *own, voxel_segment segment,
                                 voxel_loss weights, RAY_LOSS_PARAMETERS)
{
    float counts = pixels[index].weight, left = segment.transmittance;
    ray_weights scales = {counts, 1.0f / 3, weights.error, true};
    ray_gradients loss = ray_loss_backward(index, load_three(own->colour), own->transmittance,
                                           scales, RAY_LOSS_ARGUMENTS);
    float distortion = counts * weights.distortion;
    ray_slopes slopes = {loss.d_colour,
                         dot_three(loss.d_pixel, loss.pixel) +
                             2 * distortion * segment.spread.distortion,
                         counts * weights.beta * (1 - quotient(left, 1.001f - left)),
                         counts * weights.sparsity,
                         distortion,
                         -(float2)(segment.spread.weight, segment.spread.moment)};
    return slopes;
}

/* The gradient of the Cauchy sparsity prior by a density. */
INLINE float sparsity_gradient(float sparsity, float density)
{
    return quotient(sparsity * 4 * density, fma(2 * density, density, 1.0f));
}

/* The gradient by a sample's colour and density, without that prior. The transmittance is after it.
 */
INLINE float4 sample_backward(ray_slopes *slopes, float4 colour, float weight, float transmittance,
                              float length, float log_distance, bool are_texels)
{
    float4 d_colour = colour < 0.0f ? (float4)0.0f : slopes->d_colour;
    slopes->moments += 2 * weight * (float2)(1.0f, log_distance);
    float shown = dot_three(d_colour, colour) +
                  2 * slopes->distortion * (log_distance * slopes->moments.x - slopes->moments.y);
    slopes->behind = fma(-weight, shown, slopes->behind);
    float behind = are_texels ? slopes->behind : slopes->behind + slopes->beta;
    d_colour.w = fma(transmittance, shown, -behind);
    return (float4)(weight, weight, weight, length) * d_colour;
}

/* From that, to the gradient by the weight of one of the sample's points. */
INLINE float weight_backward(const grid_index *grid, uint key, float4 colour, float4 d_sample)
{
    return dot_three(d_sample, colour) + d_sample.w * grid->densities[key + 1];
}

/* From those, to the gradient by the sample's place: the derivative of trilinear interpolation. */
INLINE float4 place_backward(const grid_index *grid, float4 unclamped,
                             const float d_weights[CORNERS])
{
    float4 place = place_within(unclamped, grid->sides), sum = 0.0f, shares[2];
    int4 cell = cell_below(place, grid->sides, 0);
    find_shares(place, cell, shares);
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++) {
        float4 own =
            (float4)(shares[slot & 1].x, shares[slot >> 1 & 1].y, shares[slot >> 2].z, 0.0f);
        int4 is_upper = (cell ^ (int4)(slot, slot >> 1, slot >> 2, 0)) & 1;
        sum += d_weights[slot] * convert_float4(2 * is_upper - 1) * own.yzxw * own.zxyw;
    }
    return place == unclamped ? sum : (float4)0.0f;
}

/* And on, to the gradient by the point in the world that a step samples. */
INLINE float4 point_backward(global const ray *own, const ray_path *path, trace_params plan,
                             const grid_index *grid, int step, const float d_weights[CORNERS])
{
    float4 point = load_three(own->origin) + distance_of(path, step) * load_three(own->direction);
    float4 place = fma(path->stride, (float4)(float)step, path->start);
    return from_cells_backward(point, plan, place_backward(grid, place, d_weights)) *
           cascade_shrinkage(path->cascade);
}

/* The first and the end of a leg's steps that a segment covers. */
INLINE int2 steps_within(voxel_segment segment, const ray_path *path, int leg)
{
    return (int2)(max(segment.first_step - leg * LEG_STEPS, 0),
                  min(segment.end_step - leg * LEG_STEPS, path->steps));
}

/* Where a ray's touches go, to be sorted by key. Those of one key must be put in order. */
typedef struct {
    global voxel_touch *touches;
    global uint *keys, *values;
    uint ray, end;
} touch_list;

INLINE touch_list touch_list_of(global voxel_touch *touches, global uint *keys, global uint *values,
                                uint ray, uint end)
{
    touch_list list = {.touches = touches, .ray = ray, .end = end};
    list.keys = keys;
    list.values = values;
    return list;
}

INLINE void put_touch(const touch_list *list, uint at, uint key, float4 gradient)
{
    if (at >= list->end)
        return;
    store_three(gradient, list->touches[at].gradient);
    list->touches[at].gradient[3] = gradient.w;
    list->touches[at].ray = list->ray;
    list->keys[at] = key;
    list->values[at] = at;
}

#endif
