/* Cameras, photos and points, as the solver's stages pass them on. */
#ifndef MOTE_SFM_RECONSTRUCTION_H
#define MOTE_SFM_RECONSTRUCTION_H

#include "sfm/features.h"
#include "sfm/intrinsics.h"
#include "sfm/progress.h"
#include "sfm/rotation.h"

typedef struct sfm_photo {
    const char *name;
    uint32_t camera;
    const feature *features;
    uint32_t feature_count;

    uint32_t first_feature; /* among those of all photos */
    bool is_placed;
    pose pose;
} sfm_photo;

typedef struct observation {
    uint32_t photo, feature;
} observation;

/* A point, and the features that show it: at most one in a photo. */
typedef struct track {
    vec3 point;
    observation *observations;
    uint32_t length;
} track;

/* It owns its arrays, but not the photos' names and features. A zeroed one is empty. */
typedef struct reconstruction {
    intrinsics *cameras;
    sfm_photo *photos;
    uint32_t camera_count, photo_count;
    uint64_t seed;
    sfm_progress progress;

    vec3 *rays; /* of all features, in their cameras' axes */
    uint32_t feature_count;
    track *tracks;
    uint32_t track_count;
    observation *observations;
} reconstruction;

void reconstruction_free(reconstruction *scene);
/* With their cameras and poses, but no rays or tracks. Free it either way. */
bool reconstruction_copy_photos(const reconstruction *scene, reconstruction *copy, mote_error *err);
/* Call it first, once the photos have their features. */
bool reconstruction_count_features(reconstruction *scene, mote_error *err);
/* Call it whenever the cameras have changed. */
bool reconstruction_cast_rays(reconstruction *scene, mote_error *err);
uint32_t reconstruction_placed_count(const reconstruction *scene);
/* Gives each photo a camera of its own, like the one that it had. */
bool reconstruction_separate_cameras(reconstruction *scene, mote_error *err);
/* For each feature, its track's number from 1, if that is at least so long; or 0. Free it. */
uint32_t *reconstruction_number_features(const reconstruction *scene, uint32_t least_length,
                                         mote_error *err);

static inline const intrinsics *camera_of_photo(const reconstruction *scene, uint32_t photo)
{
    return &scene->cameras[scene->photos[photo].camera];
}

static inline uint32_t feature_number(const reconstruction *scene, observation seen)
{
    return scene->photos[seen.photo].first_feature + seen.feature;
}

static inline const feature *observed_feature(const reconstruction *scene, observation seen)
{
    return &scene->photos[seen.photo].features[seen.feature];
}

static inline vec3 observed_ray(const reconstruction *scene, observation seen)
{
    return scene->rays[feature_number(scene, seen)];
}

static inline vec3 observed_world_ray(const reconstruction *scene, observation seen)
{
    return mat3_apply_transposed(&scene->photos[seen.photo].pose.rotation,
                                 observed_ray(scene, seen));
}

static inline observation matched_feature(const photo_pair *pair, uint32_t index, size_t side)
{
    return (observation){pair->photos[side], pair->matches[index].features[side]};
}

static inline ray_pair matched_rays(const reconstruction *scene, const photo_pair *pair,
                                    uint32_t index)
{
    return (ray_pair){observed_ray(scene, matched_feature(pair, index, 0)),
                      observed_ray(scene, matched_feature(pair, index, 1))};
}

/* How far from its feature a point is seen, in the photo's pixels. */
double reprojection_error(const reconstruction *scene, observation seen, vec3 point);
/* From 0 to 1, and a half for an error of one of the pixels in which features were sought. */
double misfit_of(const reconstruction *scene, observation seen, vec3 point);

#endif
