/* The relative pose of two photos, from matched unit rays. Errors are angles, in radians. */
#ifndef MOTE_SFM_TWO_VIEW_H
#define MOTE_SFM_TWO_VIEW_H

#include "sfm/rotation.h"

#include <stdint.h>

/* From the first camera's coordinates to the second's. The translation is a unit vector. */
typedef struct relative_pose {
    mat3 rotation;
    vec3 translation;
} relative_pose;

typedef struct two_view_search {
    const ray_pair *rays; /* the likeliest first */
    uint32_t count;       /* at least five */
    double tolerance;
    uint32_t max_trials;
    uint64_t key; /* of random numbers */
} two_view_search;

/* By RANSAC. False if no pose is found at all. */
bool two_view_estimate(const two_view_search *search, relative_pose *found);

/* Whether the rays come that near to meeting, in front of both cameras. */
bool two_view_agrees(const relative_pose *motion, ray_pair rays, double tolerance);
relative_pose two_view_between(const pose *a, const pose *b);
/* Whether a rotation alone takes the first rays to the second. None may be an outlier. */
bool two_view_only_turns(const ray_pair *rays, uint32_t count, double noise);

#endif
