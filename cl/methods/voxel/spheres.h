/* The background: spheres about the last cascade, evenly spaced in one over their radius. */
#ifndef MOTE_CL_METHODS_VOXEL_SPHERES_H
#define MOTE_CL_METHODS_VOXEL_SPHERES_H

#include "methods/voxel/lattice.h"
#include "rays/table.h"

typedef struct {
    float4 nearest, direction; /* the line's point nearest to the centre */
    float passed;              /* how far beyond that point the camera is */
    float miss_squared;
    float last_inverse_radius; /* one over the radius reached so far */
    float distance;            /* from the camera to there, in the last cascade's half sides */
} sphere_ray;

INLINE sphere_ray sphere_ray_of(global const ray *own, trace_params plan)
{
    float4 origin = load_three(own->origin) * cascade_shrinkage(plan.lattice.cascades - 1);
    float4 direction = load_three(own->direction);
    float passed = dot_three(origin, direction);
    float4 nearest = fma(direction, (float4)-passed, origin);
    float miss_squared = dot_three(nearest, nearest);
    sphere_ray path = {nearest,
                       direction,
                       passed,
                       miss_squared,
                       quotient(1.0f, at_least(sqrt(miss_squared) + 0.001f, 1.0f)),
                       0};
    return path;
}

/* atan2() in half turns, from -1 to 1, and the same on every driver. */
INLINE float atan2_over_pi(float across, float ahead)
{
    float small = at_most(magnitude(across), magnitude(ahead));
    float large = at_least(at_least(magnitude(across), magnitude(ahead)), 1e-30f);
    /* Beyond an eighth of a half turn, the series starts from a quarter. */
    bool is_wide = small > 0.414213562f * large;
    float ratio = quotient(is_wide ? small - large : small, is_wide ? small + large : large);
    float series = 0;
    UNROLL
    for (int power = 13; power > 0; power -= 2)
        series = fma(series, -ratio * ratio, quotient(0.318309886f, (float)power));
    float turns = fma(series, ratio, is_wide ? 0.25f : 0.0f);
    turns = magnitude(across) > magnitude(ahead) ? 0.5f - turns : turns;
    turns = ahead < 0 ? 1 - turns : turns;
    return across < 0 ? -turns : turns;
}

INLINE uint texel_at(sphere_shape shape, int4 point)
{
    int longitude = point.x == 2 * shape.height ? 0 : point.x;
    return (longitude * shape.height + point.y) * shape.layers + point.z;
}

INLINE float inverse_radius_of(sphere_shape shape, int sphere)
{
    return 1 - quotient((float)sphere + 0.5f, (float)shape.steps);
}

/* The ray as intersect_sphere() leaves it after all the spheres before that one. */
INLINE sphere_ray advanced_to(sphere_ray path, sphere_shape shape, int sphere)
{
    if (sphere > 0 && inverse_radius_of(shape, sphere - 1) < path.last_inverse_radius)
        path.last_inverse_radius = inverse_radius_of(shape, sphere - 1);
    return path;
}

/* Whether the ray meets anything as it leaves that sphere, and then over what length. */
INLINE bool intersect_sphere(sphere_ray *path, trace_params plan, global const float4 *texels,
                             int sphere, stencil *found, float *length)
{
    sphere_shape shape = plan.spheres;
    float inverse_radius = inverse_radius_of(shape, sphere);
    if (!(inverse_radius < path->last_inverse_radius))
        return false;
    *length = path->last_inverse_radius - inverse_radius;
    path->last_inverse_radius = inverse_radius;
    float ahead = sqrt(at_least(1 - path->miss_squared * inverse_radius * inverse_radius, 0.0f));
    if (!(ahead > path->passed * inverse_radius))
        return false;
    path->distance = quotient(ahead, inverse_radius) - path->passed;

    float4 unit = fma(path->direction, (float4)ahead, path->nearest * inverse_radius);
    float height = (float)shape.height;
    float4 place =
        (float4)(height * (1 + atan2_over_pi(unit.x, unit.z)),
                 height *
                     (0.5f - atan2_over_pi(unit.y, sqrt(fma(unit.x, unit.x, unit.z * unit.z)))),
                 fma((float)shape.layers, 1 - inverse_radius, -0.5f), 0.0f);
    /* One longitude more closes the ring. */
    int4 sides = (int4)(2 * shape.height + 1, shape.height, shape.layers, 2), ends[2];
    place = place_within(place, sides);
    weigh_slots(place, cell_below(place, sides, 0), &ends[0], &ends[1], found);
    found->density = 0;
    UNROLL
    for (int slot = 0; slot < CORNERS; slot++) {
        uint texel =
            texel_at(shape, (int4)(ends[slot & 1].x, ends[slot >> 1 & 1].y, ends[slot >> 2].z, 0));
        found->keys[slot] = plan.rows + texel;
        found->density = fma(found->weights[slot], texels[texel].w, found->density);
    }
    return found->density > 0;
}

#endif
