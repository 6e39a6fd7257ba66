#include "sfm/residuals.h"

/* Where a camera cannot show the point. Nothing pulls it back, but no step is drawn there. */
#define UNSEEN_ERROR 1e3

void distance_from_ray(const reconstruction *scene, observation seen, vec3 point, residual *error)
{
    vec3 ray = observed_world_ray(scene, seen);
    vec3 offset = vec3_sub(point, scene->photos[seen.photo].pose.centre);
    double distance = vec3_dot(offset, ray);
    vec3 miss = vec3_add_scaled(offset, ray, distance > 1 ? -distance : -1);
    error->count = 3;
    for (size_t i = 0; i < 3; i++)
        error->rows[i] = (struct residual_row){
            vec3_dot(miss, vec3_axis(i)),
            .by_point = distance > 1 ? vec3_reject(vec3_axis(i), ray) : vec3_axis(i)};
}

/* From the derivative by the offset, in the camera's axes. */
static struct residual_row row_of(double value, vec3 slope, const pose *at, vec3 offset)
{
    return (struct residual_row){value, mat3_apply_transposed(&at->rotation, slope),
                                 .by_turn = vec3_cross(offset, slope)};
}

void chord_from_ray(const pose *at, vec3 ray, vec3 point, double scale, residual *error)
{
    vec3 offset = pose_point(at, point);
    double nearness = 1 / (vec3_length(offset) + 1e-12);
    vec3 direction = vec3_scale(offset, nearness), miss = vec3_sub(direction, ray);
    error->count = 3;
    for (size_t i = 0; i < 3; i++)
        error->rows[i] =
            row_of(scale * vec3_dot(miss, vec3_axis(i)),
                   vec3_scale(vec3_reject(vec3_axis(i), direction), scale * nearness), at, offset);
}

void angle_from_ray(const reconstruction *scene, observation seen, vec3 point, residual *error)
{
    chord_from_ray(&scene->photos[seen.photo].pose, observed_ray(scene, seen), point,
                   1 / intrinsics_pixel_angle(camera_of_photo(scene, seen.photo)), error);
}

void distance_in_photo(const reconstruction *scene, observation seen, vec3 point, residual *error)
{
    const intrinsics *cam = camera_of_photo(scene, seen.photo);
    const pose *at = &scene->photos[seen.photo].pose;
    vec3 offset = pose_point(at, point);
    projection pictured;
    if (!cam->model->focal_count) {
        angle_from_ray(scene, seen, point, error);
    } else if (!intrinsics_project(cam, offset, &pictured)) {
        *error = (residual){1, {{.value = UNSEEN_ERROR}}};
    } else {
        const feature *found = observed_feature(scene, seen);
        double scale = 1 / cam->pixel;
        error->count = 2;
        for (size_t i = 0; i < 2; i++) {
            error->rows[i] = row_of(scale * (pictured.pixel[i] - (i ? found->y : found->x)),
                                    vec3_scale(pictured.by_ray[i], scale), at, offset);
            for (size_t k = 0; k < INTRINSIC_COUNT; k++)
                error->rows[i].by_intrinsics[k] = scale * pictured.by_value[i][k];
        }
    }
}
