/* The errors that an adjustment can minimise, with their derivatives. */
#ifndef MOTE_SFM_RESIDUALS_H
#define MOTE_SFM_RESIDUALS_H

#include "sfm/reconstruction.h"

#include <string.h>

enum {
    CENTRE_FREEDOMS = 3,
    POSE_FREEDOMS = 6, /* those, and then a small turn in the camera's axes */
    PHOTO_FREEDOMS = POSE_FREEDOMS + INTRINSIC_COUNT,
};

/* Of one observation. The derivatives by a centre are those by the point, negated. */
typedef struct residual {
    size_t count;
    struct residual_row {
        double value;
        vec3 by_point, by_turn;
        double by_intrinsics[INTRINSIC_COUNT];
    } rows[3];
} residual;

static inline void list_pose_slopes(const struct residual_row *row, double slopes[POSE_FREEDOMS])
{
    const vec3 by_pose[] = {vec3_scale(row->by_point, -1), row->by_turn};
    memcpy(slopes, by_pose, sizeof by_pose);
}

/* From a unit ray in the camera's axes to the point's direction, times a scale. */
void chord_from_ray(const pose *at, vec3 ray, vec3 point, double scale, residual *error);

typedef void residual_function(const reconstruction *scene, observation seen, vec3 point,
                               residual *error);

/*
 * How far the point is from the part of its ray that lies beyond a distance of 1. With the
 * rotations known this is convex, and nothing can shrink to a point: Ozyesil and Singer 2015.
 */
residual_function distance_from_ray;
/* That chord, in pixels. */
residual_function angle_from_ray;
/* The reprojection error, in pixels. A panorama has the angle. */
residual_function distance_in_photo;

#endif
