/*
 * A trial adjustment frees each photo's focal length. Where the scene cannot tell that from the
 * photo's distance it wanders, so only a fall in the errors counts.
 */
#include "sfm/zoom.h"

#include "base/alloc.h"
#include "sfm/adjustment.h"
#include "sfm/tracks.h"

enum {
    OBSERVATIONS = 250 /* of each photo */
};

/* Shares of the cost. Rolling shutters and focusing give up to half as much. */
#define MIN_GAIN_OF_ALL 0.1
#define MIN_GAIN_OF_ONE 0.45

static const adjustment trial_plan = {distance_in_photo, ADJUST_POSES, 1, false, 10, 5e-3};

/* A photo's. */
typedef struct trial_costs {
    double shared, own;
} trial_costs;

/* With only the tracks that it chooses, whose observations stay the scene's. Free it either way. */
static bool copy_scene(reconstruction *scene, reconstruction *copy, mote_error *err)
{
    TRY(reconstruction_copy_photos(scene, copy, err) &&
        tracks_choose(scene, OBSERVATIONS, &copy->track_count, err) &&
        (copy->tracks = allocate(copy->track_count, sizeof *copy->tracks, err)));
    memcpy(copy->tracks, scene->tracks, copy->track_count * sizeof *copy->tracks);
    return reconstruction_cast_rays(copy, err);
}

static bool adjust_copy(reconstruction *copy, bool is_own, trial_costs *costs, mote_error *err)
{
    TRY(adjust(copy, copy->track_count, &trial_plan, err));
    for (const track *at = copy->tracks; at < copy->tracks + copy->track_count; at++) {
        for (const observation *by = at->observations; by < at->observations + at->length; by++)
            *(is_own ? &costs[by->photo].own : &costs[by->photo].shared) +=
                misfit_of(copy, *by, at->point);
    }
    return true;
}

static bool run_trial(reconstruction *copy, trial_costs *costs, mote_error *err)
{
    TRY(adjust_copy(copy, false, costs, err) && reconstruction_separate_cameras(copy, err));
    for (intrinsics *cam = copy->cameras; cam < copy->cameras + copy->camera_count; cam++)
        cam->guessed_focal = cam->values[INTRINSIC_FOCAL];
    return adjust_copy(copy, true, costs, err);
}

static bool shares_camera(const reconstruction *scene, uint32_t photo)
{
    for (uint32_t i = 0; i < scene->photo_count; i++)
        if (i != photo && scene->photos[i].camera == scene->photos[photo].camera)
            return true;
    return false;
}

static bool give_camera(reconstruction *scene, uint32_t photo, const intrinsics *own,
                        mote_error *err)
{
    intrinsics *cameras = grow_array(scene->cameras, &(size_t){scene->camera_count},
                                     scene->camera_count + 1, sizeof *cameras, err);
    TRY(cameras);
    scene->cameras = cameras;
    cameras[scene->camera_count] = *own;
    scene->photos[photo].camera = scene->camera_count++;
    return true;
}

static bool adopt_cameras(reconstruction *scene, const reconstruction *copy,
                          const trial_costs *costs, bool *is_found, mote_error *err)
{
    trial_costs all = {0};
    for (uint32_t i = 0; i < scene->photo_count; i++)
        all = (trial_costs){all.shared + costs[i].shared, all.own + costs[i].own};
    if (all.own < (1 - MIN_GAIN_OF_ALL) * all.shared) {
        *is_found = true;
        TRY(reconstruction_separate_cameras(scene, err));
        memcpy(scene->cameras, copy->cameras, scene->camera_count * sizeof *scene->cameras);
        return true;
    }
    for (uint32_t i = 0; i < scene->photo_count; i++) {
        if (costs[i].own < (1 - MIN_GAIN_OF_ONE) * costs[i].shared && shares_camera(scene, i)) {
            *is_found = true;
            TRY(give_camera(scene, i, &copy->cameras[i], err));
        }
    }
    return true;
}

bool zoom_find_in_tracks(reconstruction *scene, bool *is_found, mote_error *err)
{
    *is_found = false;
    if (scene->camera_count == scene->photo_count || !scene->track_count)
        return true;
    reconstruction copy = {0};
    trial_costs *costs = allocate(scene->photo_count, sizeof *costs, err);
    bool ok = costs && copy_scene(scene, &copy, err) && run_trial(&copy, costs, err) &&
              adopt_cameras(scene, &copy, costs, is_found, err);
    reconstruction_free(&copy);
    free(costs);
    return ok;
}
