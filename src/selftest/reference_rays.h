/* Rays and compositing in plain C, a ray at a time. */
#ifndef MOTE_SELFTEST_REFERENCE_RAYS_H
#define MOTE_SELFTEST_REFERENCE_RAYS_H

#include "cl/loss/layout.h"
#include "rays/batch.h"
#include "selftest/workspace.h"

/* In the region's space. It misses the region unless `near` is less than `far`. */
typedef struct plain_ray {
    vec3 origin, direction;
    double near, far, axial;
} plain_ray;

static inline vec3 point_on(const plain_ray *line, double distance)
{
    return vec3_add(line->origin, vec3_scale(line->direction, distance));
}

plain_ray reference_cast(const camera *cam, uint32_t x, uint32_t y, const ray_region *region);
/* Keeps the part whose dot product with the axis lies from `low` to `high`. */
void reference_cut_to_slab(plain_ray *line, vec3 axis, double low, double high);

typedef struct plain_sample {
    double distance, thickness, colour[3];
    double boost; /* what culling multiplies the thickness by: zero for a sample that is dropped */
    double weight;
} plain_sample;

/* Sets the boosts. Returns whether rounding could have led to another choice. */
bool reference_cull(plain_sample *samples, size_t count, culling rules, double carry);

typedef struct plain_blend {
    double colour[3], distance, transmittance;
} plain_blend;

/* Sets the weights. */
plain_blend reference_blend(plain_sample *samples, size_t count);

/* What ray number `index` of a batch is compared with. */
typedef struct ray_target {
    ray_pixel pixel;
    double *log_gains;
    uint64_t background_key, index;
    double *vignette; /* its terms, for a photo of a photo_set; may be NULL */
} ray_target;

/* Render minus photo. */
double reference_ray_error(plain_blend sum, const ray_target *target, ray_loss rules,
                           size_t channel);
double reference_ray_loss(plain_sample *samples, size_t count, const ray_target *target,
                          ray_loss rules);

/* A few small photos around a scene, and rays cast into them. */

enum {
    RAY_PHOTOS = 3
};

/* Off the origin and not of unit size, so that a length in the wrong unit shows. */
#define SAMPLE_SPACE ((ray_space){{0.5, -1.25, 2}, .side = 1.75})

typedef struct photo_set {
    camera lenses[RAY_PHOTOS];
    image photos[RAY_PHOTOS]; /* with alpha; the last has a mask */
    double log_gains[RAY_PHOTOS][3];
    double vignette[VIGNETTE_TERMS];
    photo_sky sky;
} photo_set;

/* The cameras look inward, from ever further outside the central cube of SAMPLE_SPACE. */
photo_set *sample_photo_set(workspace *space);

void cast_into_set(workspace *space, ray_batch *batch, const photo_set *set, uint32_t count,
                   const ray_region *region, uint64_t key);
/* The same, in a new batch. */
ray_batch *lend_batch(workspace *space, const photo_set *set, uint32_t count,
                      const ray_region *region, uint64_t key);

static inline ray *fetch_rays(workspace *space, const ray_batch *batch)
{
    return fetch_bytes(space, &batch->rays, batch->count * sizeof(ray));
}

#endif
