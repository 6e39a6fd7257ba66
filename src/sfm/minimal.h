/* Poses from the fewest unit rays that fix them, and drawing those for RANSAC. */
#ifndef MOTE_SFM_MINIMAL_H
#define MOTE_SFM_MINIMAL_H

#include "sfm/rotation.h"

#include <stdint.h>

enum {
    MAX_ESSENTIALS = 10,
    MAX_RESECTIONS = 4,
};

/* The essential matrices for which each b . E a is zero. Returns how many. */
size_t solve_five_points(const vec3 a[5], const vec3 b[5], mat3 essentials[MAX_ESSENTIALS]);
/* The poses from which the points lie along the rays. Returns how many. */
size_t solve_three_points(const vec3 rays[3], const vec3 points[3], pose poses[MAX_RESECTIONS]);

/* `size` different numbers below `count`, which depend on the key and the trial alone. */
void draw_sample(uint64_t key, uint32_t trial, uint32_t count, uint32_t size, uint32_t *sample);
/* Whether so many samples have almost surely held one of inliers only. */
bool has_drawn_enough(uint32_t trials, double inlier_share, uint32_t size);

#endif
