#include "rays/space.h"

#include "base/alloc.h"

enum {
    /* With nothing to go by, the box reaches six times as far as the cameras stand. */
    UNKNOWN_BOX_SCALE = 16,
    STRAY_POINTS_IN_HUNDRED = 1,
};

vec3 ray_space_direction(ray_space space, vec3 in_world)
{
    const vec3 *axes = space.axes;
    if (!axes)
        return in_world;
    return (vec3){vec3_dot(in_world, axes[0]), vec3_dot(in_world, axes[1]),
                  vec3_dot(in_world, axes[2])};
}

vec3 ray_space_point(ray_space space, vec3 in_world)
{
    return vec3_scale(ray_space_direction(space, vec3_sub(in_world, space.centre)), 1 / space.side);
}

camera ray_space_camera(ray_space space, const camera *cam)
{
    camera own = *cam;
    own.position = ray_space_direction(space, vec3_sub(cam->position, space.centre));
    own.right = ray_space_direction(space, cam->right);
    own.down = ray_space_direction(space, cam->down);
    own.forward = ray_space_direction(space, cam->forward);
    return own;
}

static double count_typical(const dataset *data)
{
    double count = 0;
    for (size_t i = 0; i < data->view_count; i++)
        count += view_is_typical(&data->views[i]);
    return count;
}

ray_space ray_space_fit(const dataset *data, double cube_size)
{
    double sum = 0;
    for (size_t i = 0; i < data->view_count; i++)
        if (view_is_typical(&data->views[i]))
            sum += vec3_length(vec3_sub(data->views[i].camera.position, data->frame.focus));
    double distance = sum / count_typical(data);
    /* Cameras on one spot stand at their own focus. */
    return (ray_space){data->frame.focus,
                       .side = cube_size * MAX(distance, data->frame.radius / 2)};
}

double ray_space_pixels_across(const dataset *data, ray_space space)
{
    double pixel_sizes = 0;
    for (size_t i = 0; i < data->view_count; i++) {
        const camera *cam = &data->views[i].camera;
        if (view_is_typical(&data->views[i]))
            pixel_sizes += fmax(vec3_length(ray_space_point(space, cam->position)), 0.5) / cam->fx;
    }
    return count_typical(data) / pixel_sizes;
}

/* The side of the least cube about the centre that holds the point. */
static double side_around(ray_space space, vec3 point)
{
    vec3 at = ray_space_point(space, point);
    return 2 * fmax(fabs(at.x), fmax(fabs(at.y), fabs(at.z)));
}

/* A subject that is cut out of its photos is no larger than what they take in. */
static double side_in_view(const dataset *data, ray_space space)
{
    double sum = 0;
    for (size_t i = 0; i < data->view_count; i++) {
        const camera *cam = &data->views[i].camera;
        if (view_is_typical(&data->views[i]))
            sum += vec3_length(ray_space_point(space, cam->position)) *
                   fmax(cam->width / cam->fx, cam->height / cam->fy);
    }
    return sum / count_typical(data);
}

static bool holds_points(const dataset *data, ray_space space, double side)
{
    size_t outside = 0;
    for (size_t i = 0; i < data->point_count; i++)
        outside += side_around(space, data->points[i].position) > side;
    return 100 * outside <= STRAY_POINTS_IN_HUNDRED * data->point_count;
}

/* Walls and sky have few points or none, so the box also reaches well past the cameras. */
static double side_of_surroundings(const dataset *data, ray_space space)
{
    double side = 0;
    for (size_t i = 0; i < data->view_count; i++)
        if (view_is_typical(&data->views[i]))
            side = fmax(side, 2 * side_around(space, data->views[i].camera.position));
    return data->point_count ? side : fmax(side, UNKNOWN_BOX_SCALE);
}

uint32_t ray_space_box_scale(const dataset *data, ray_space space)
{
    double side = data->stated_box_scale;
    bool is_stated = side > 0;
    if (!is_stated)
        side = data->is_cut_out ? side_in_view(data, space) : side_of_surroundings(data, space);
    uint32_t scale = 1;
    while (scale < MAX_BOX_SCALE &&
           (scale < side || !(is_stated || holds_points(data, space, scale))))
        scale *= 2;
    return scale;
}
