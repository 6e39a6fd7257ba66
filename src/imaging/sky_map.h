/*
 * The colour of the sky in every direction: one square picture, in Lambert's azimuthal equal-area
 * projection about the zenith, which has no seams.
 */
#ifndef MOTE_IMAGING_SKY_MAP_H
#define MOTE_IMAGING_SKY_MAP_H

#include "base/error.h"
#include "geometry/vec3.h"

enum {
    SKY_MAP_SIDE = 256, /* a texel is about 0.9 degrees wide */
    SKY_MAP_TEXELS = SKY_MAP_SIDE * SKY_MAP_SIDE,
};

/* The sine of the least elevation of sky, which allows for an up that is a little off. */
#define SKY_HORIZON (-0.03)

typedef struct sky_frame {
    vec3 axes[3];  /* orthonormal; the last is up */
    vec3 centre;   /* of the cameras */
    double radius; /* the scene's */
} sky_frame;

typedef struct sky_map {
    sky_frame frame;
    float texels[SKY_MAP_TEXELS][3];
} sky_map;

sky_frame sky_frame_of(vec3 up, vec3 centre, double radius);
/* Directions are unit vectors. */
vec3 sky_map_colour(const sky_map *map, vec3 direction);
/* Texels in the corners stand for straight down. */
vec3 sky_texel_direction(const sky_frame *frame, size_t texel);

/* Weighted sums of colours, and of the weights, for each texel and each coarser level. */
typedef struct sky_samples sky_samples;

/* The caller frees it. */
sky_samples *sky_samples_create(mote_error *err);
void sky_samples_add(sky_samples *samples, const sky_frame *frame, vec3 direction, vec3 colour,
                     double weight);
/*
 * Sets each texel to the mean of its samples, and continues those smoothly where there are none.
 * Below the horizon it fades to `ground`. The samples are used up.
 */
void sky_map_fit(sky_map *map, sky_samples *samples, vec3 ground);

#endif
