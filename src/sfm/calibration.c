/*
 * Each focal length of a range is tried on a few pairs, and the one whose relative poses leave the
 * least error wins. Flights that look down, and circles about a subject, say little of the focal
 * length, so the likely one has a head start.
 */
#include "sfm/calibration.h"

#include "base/portable_math.h"
#include "base/thread.h"
#include "sfm/pair_sample.h"

enum {
    MIN_PAIRS = 2
};

/* The share of the cost that is added at e times the likely focal length. */
#define DOUBT_OF_STATED 0.4
#define DOUBT_OF_USUAL 0.04
#define FISHEYE_HANDICAP 1.3

typedef struct calibration {
    const reconstruction *scene;
    pair_sample sample;
    double costs[2 * FOCAL_CANDIDATES]; /* as the lens is, and as a fisheye */
} calibration;

static intrinsics candidate_for(const intrinsics *cam, size_t index)
{
    intrinsics candidate = *cam;
    if (index >= FOCAL_CANDIDATES)
        candidate.model = colmap_find_camera_model("OPENCV_FISHEYE");
    intrinsics_reset(&candidate,
                     intrinsics_likely_focal(&candidate) * portable_exp(focal_step(index)));
    return candidate;
}

static bool try_candidate(void *user, size_t index, mote_error *err)
{
    (void)err;
    calibration *work = user;
    double cost = 0, away = focal_step(index);
    for (uint32_t i = 0; i < work->sample.count; i++) {
        const photo_pair *pair = work->sample.pairs[i];
        intrinsics first = candidate_for(camera_of_photo(work->scene, pair->photos[0]), index);
        intrinsics second = candidate_for(camera_of_photo(work->scene, pair->photos[1]), index);
        double doubt = intrinsics_has_stated_focal(&first) ? DOUBT_OF_STATED : DOUBT_OF_USUAL;
        cost += pair_sample_cost(work->scene, pair, &first, &second) * (1 + away * away * doubt);
    }
    work->costs[index] = cost * (index < FOCAL_CANDIDATES ? 1 : FISHEYE_HANDICAP);
    return true;
}

/* Of the first so many candidates. */
static bool find_best(const reconstruction *scene, pair_sample sample, size_t count, size_t *best,
                      mote_error *err)
{
    calibration work = {scene, .sample = sample};
    *best = FOCAL_STEPS;
    if (sample.count < MIN_PAIRS)
        return true;
    TRY(parallel_for(count, try_candidate, &work, err));
    for (size_t i = 0; i < count; i++)
        *best = work.costs[i] < work.costs[*best] ? i : *best;
    return true;
}

bool calibrate_cameras(reconstruction *scene, const pair_list *pairs, mote_error *err)
{
    for (uint32_t i = 0; i < scene->camera_count; i++) {
        intrinsics *cam = &scene->cameras[i];
        size_t best = FOCAL_STEPS,
               count = cam->may_be_fisheye ? 2 * FOCAL_CANDIDATES : FOCAL_CANDIDATES;
        TRY(progress_report(&scene->progress, "calibrating camera", i, scene->camera_count, err) &&
            (!intrinsics_has(cam, INTRINSIC_FOCAL) ||
             find_best(scene, pair_sample_draw(scene, pairs, i), count, &best, err)));
        *cam = candidate_for(cam, best);
    }
    return true;
}

bool calibrate_together(reconstruction *scene, const pair_list *pairs, mote_error *err)
{
    size_t best;
    TRY(find_best(scene, pair_sample_draw(scene, pairs, ANY_CAMERA), FOCAL_CANDIDATES, &best, err));
    for (intrinsics *cam = scene->cameras; cam < scene->cameras + scene->camera_count; cam++) {
        *cam = candidate_for(cam, best);
        cam->guessed_focal = cam->values[INTRINSIC_FOCAL];
    }
    return true;
}
