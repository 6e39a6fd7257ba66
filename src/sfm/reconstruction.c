#include "sfm/reconstruction.h"

#include "base/alloc.h"
#include "base/thread.h"

#include <string.h>

void reconstruction_free(reconstruction *scene)
{
    free(scene->cameras);
    free(scene->photos);
    free(scene->rays);
    free(scene->tracks);
    free(scene->observations);
    *scene = (reconstruction){0};
}

bool reconstruction_copy_photos(const reconstruction *scene, reconstruction *copy, mote_error *err)
{
    *copy = (reconstruction){allocate(scene->camera_count, sizeof(intrinsics), err),
                             allocate(scene->photo_count, sizeof(sfm_photo), err),
                             scene->camera_count,
                             scene->photo_count,
                             scene->seed,
                             scene->progress,
                             .feature_count = scene->feature_count};
    TRY(copy->cameras && copy->photos);
    memcpy(copy->cameras, scene->cameras, scene->camera_count * sizeof *copy->cameras);
    memcpy(copy->photos, scene->photos, scene->photo_count * sizeof *copy->photos);
    return true;
}

static bool cast_rays(void *user, size_t index, mote_error *err)
{
    (void)err;
    const reconstruction *scene = user;
    const sfm_photo *photo = &scene->photos[index];
    for (uint32_t i = 0; i < photo->feature_count; i++)
        scene->rays[photo->first_feature + i] = intrinsics_ray(
            &scene->cameras[photo->camera], photo->features[i].x, photo->features[i].y);
    return true;
}

bool reconstruction_count_features(reconstruction *scene, mote_error *err)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < scene->photo_count; count += scene->photos[i++].feature_count)
        scene->photos[i].first_feature = (uint32_t)count;
    scene->feature_count = (uint32_t)count;
    return count <= INT32_MAX ||
           FAIL_DATA(err, "%u photos are too many to place at once; give fewer",
                     scene->photo_count);
}

bool reconstruction_cast_rays(reconstruction *scene, mote_error *err)
{
    if (!scene->rays)
        scene->rays = allocate(scene->feature_count, sizeof *scene->rays, err);
    return scene->rays && parallel_for(scene->photo_count, cast_rays, scene, err);
}

uint32_t reconstruction_placed_count(const reconstruction *scene)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->photo_count; i++)
        count += scene->photos[i].is_placed;
    return count;
}

bool reconstruction_separate_cameras(reconstruction *scene, mote_error *err)
{
    intrinsics *own = allocate(scene->photo_count, sizeof *own, err);
    TRY(own);
    for (uint32_t i = 0; i < scene->photo_count; i++) {
        own[i] = *camera_of_photo(scene, i);
        scene->photos[i].camera = i;
    }
    free(scene->cameras);
    scene->cameras = own;
    scene->camera_count = scene->photo_count;
    return true;
}

uint32_t *reconstruction_number_features(const reconstruction *scene, uint32_t least_length,
                                         mote_error *err)
{
    uint32_t *numbers = allocate(scene->feature_count, sizeof *numbers, err);
    for (uint32_t i = 0; numbers && i < scene->track_count; i++)
        for (uint32_t k = 0; scene->tracks[i].length >= least_length && k < scene->tracks[i].length;
             k++)
            numbers[feature_number(scene, scene->tracks[i].observations[k])] = i + 1;
    return numbers;
}

double reprojection_error(const reconstruction *scene, observation seen, vec3 point)
{
    const intrinsics *cam = camera_of_photo(scene, seen.photo);
    vec3 offset = pose_point(&scene->photos[seen.photo].pose, point);
    const feature *found = observed_feature(scene, seen);
    projection pictured;
    if (!cam->model->focal_count || !intrinsics_project(cam, offset, &pictured))
        return cam->values[INTRINSIC_FOCAL] *
               vec3_distance(observed_ray(scene, seen), vec3_unit(offset));
    return vec3_length((vec3){pictured.pixel[0] - found->x, pictured.pixel[1] - found->y, 0});
}

double misfit_of(const reconstruction *scene, observation seen, vec3 point)
{
    double error =
        reprojection_error(scene, seen, point) / camera_of_photo(scene, seen.photo)->pixel;
    return error * error / (1 + error * error);
}
