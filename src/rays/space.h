/* The coordinates that rays are traced in: the subject fills a cube of side one about zero. */
#ifndef MOTE_RAYS_SPACE_H
#define MOTE_RAYS_SPACE_H

#include "dataset/dataset.h"

enum {
    MAX_BOX_SCALE = 128
};

typedef struct ray_space {
    vec3 centre;
    double side;      /* of the cube, in the dataset's units */
    const vec3 *axes; /* three, orthonormal; NULL for the world's own */
} ray_space;

/* About the cameras' focus, with a side of `cube_size` times their mean distance from it. */
ray_space ray_space_fit(const dataset *data, double cube_size);
/* How many times larger than the cube a box must be to hold the scene: a power of two. */
uint32_t ray_space_box_scale(const dataset *data, ray_space space);
/* The pixels that span the cube's side at its centre, in the mean photo. */
double ray_space_pixels_across(const dataset *data, ray_space space);

vec3 ray_space_direction(ray_space space, vec3 in_world);
vec3 ray_space_point(ray_space space, vec3 in_world);
/* Along the space's axes and from its centre, but still in the dataset's units. */
camera ray_space_camera(ray_space space, const camera *cam);

#endif
