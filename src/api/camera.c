#include "api/camera.h"

#include "run/scene.h"

/* Lets through a pose that was written with three decimals. */
#define ROTATION_TOLERANCE 1e-2

mote_camera public_camera_of(const camera *cam)
{
    return (mote_camera){cam->width,
                         cam->height,
                         cam->fx,
                         cam->fy,
                         cam->cx,
                         cam->cy,
                         {{cam->right.x, cam->down.x, cam->forward.x, cam->position.x},
                          {cam->right.y, cam->down.y, cam->forward.y, cam->position.y},
                          {cam->right.z, cam->down.z, cam->forward.z, cam->position.z}}};
}

static vec3 pose_column(const mote_camera *given, size_t column)
{
    return (vec3){given->camera_to_world[0][column], given->camera_to_world[1][column],
                  given->camera_to_world[2][column]};
}

/* Three unit vectors span a unit volume only at right angles. */
static bool has_rotation(const camera *cam)
{
    double volume = vec3_dot(vec3_cross(cam->right, cam->down), cam->forward);
    return fabs(vec3_length(cam->right) - 1) < ROTATION_TOLERANCE &&
           fabs(vec3_length(cam->down) - 1) < ROTATION_TOLERANCE &&
           fabs(vec3_length(cam->forward) - 1) < ROTATION_TOLERANCE &&
           fabs(volume - 1) < ROTATION_TOLERANCE;
}

bool public_camera_read(const mote_camera *given, camera *cam, mote_error *err)
{
    *cam = (camera){given->width,
                    given->height,
                    given->fx,
                    given->fy,
                    given->cx,
                    given->cy,
                    pose_column(given, 0),
                    pose_column(given, 1),
                    pose_column(given, 2),
                    pose_column(given, 3)};
    TRY(scene_check_size(cam, err));
    bool is_finite = isfinite(cam->fx + cam->fy + cam->cx + cam->cy + vec3_length(cam->position));
    return (is_finite && cam->fx > 0 && cam->fy > 0 && has_rotation(cam)) ||
           FAIL_USAGE(err, "the camera is not valid; give it finite numbers, positive focal "
                           "lengths, and a rotation in the first three columns of its pose");
}
