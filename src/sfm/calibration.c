/*
 * Each focal length of a range is tried on a few pairs, and the one whose relative poses leave the
 * least error wins. That serves any lens. Flights that look down, and circles about a subject, say
 * little of the focal length, so the likely one has a head start.
 */
#include "sfm/calibration.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"
#include "base/thread.h"
#include "sfm/view_graph.h"

enum {
    PAIRS = 24,
    MIN_PAIRS = 2,
    MATCHES = 100,
    MIN_PAIR_MATCHES = 50,
    TRIALS = 24,
    STEPS = 9, /* each way from the likely focal length */
    CANDIDATES = 2 * STEPS + 1,
};

#define STEP 0.13     /* in the logarithm */
#define TOLERANCE 2.0 /* pixels */
/* The share of the cost that is added at e times the likely focal length. */
#define DOUBT_OF_STATED 0.4
#define DOUBT_OF_USUAL 0.04
#define FISHEYE_HANDICAP 1.3

typedef struct sampled_pair {
    const feature *features[MATCHES][2];
    uint32_t count;
} sampled_pair;

typedef struct calibration {
    sampled_pair pairs[PAIRS];
    uint32_t pair_count;
    uint64_t key;
    intrinsics candidates[2 * CANDIDATES]; /* as it is, and as a fisheye */
    double costs[2 * CANDIDATES];
} calibration;

static bool is_of_use(const reconstruction *scene, const photo_pair *pair, uint32_t cam)
{
    return pair->count >= MIN_PAIR_MATCHES && scene->photos[pair->photos[0]].camera == cam &&
           scene->photos[pair->photos[1]].camera == cam;
}

static void sample_pair(calibration *work, const reconstruction *scene, const photo_pair *pair)
{
    sampled_pair *sample = &work->pairs[work->pair_count];
    sample->count = 0;
    for (uint32_t i = 0; i < pair->count && sample->count < MATCHES; i++) {
        for (size_t side = 0; side < 2; side++)
            sample->features[sample->count][side] =
                observed_feature(scene, matched_feature(pair, i, side));
        sample->count += !match_is_still(scene, pair, i);
    }
    work->pair_count += sample->count >= MIN_PAIR_MATCHES / 2;
}

static void sample_pairs(calibration *work, const reconstruction *scene, const pair_list *list,
                         uint32_t cam)
{
    size_t count = 0, passed = 0;
    for (size_t i = 0; i < list->count; i++)
        count += is_of_use(scene, &list->pairs[i], cam);
    work->pair_count = 0;
    for (size_t i = 0; i < list->count && work->pair_count < PAIRS; i++)
        if (is_of_use(scene, &list->pairs[i], cam) && passed++ >= work->pair_count * count / PAIRS)
            sample_pair(work, scene, &list->pairs[i]);
}

/* The square of how fast a ray leaves a plane, for each pixel that its feature moves. */
static double squared_slope(const intrinsics *cam, const feature *at, vec3 ray, vec3 normal)
{
    double step = cam->pixel;
    double across = vec3_dot(vec3_sub(intrinsics_ray(cam, at->x + step, at->y), ray), normal);
    double down = vec3_dot(vec3_sub(intrinsics_ray(cam, at->x, at->y + step), ray), normal);
    return across * across + down * down;
}

/* Sampson's errors are taken in pixels. As angles they would favour the widest lens. */
static double cost_of_pair(const intrinsics *cam, const sampled_pair *pair, uint64_t key)
{
    ray_pair rays[MATCHES];
    for (uint32_t i = 0; i < pair->count; i++) {
        const feature *a = pair->features[i][0], *b = pair->features[i][1];
        rays[i] = (ray_pair){intrinsics_ray(cam, a->x, a->y), intrinsics_ray(cam, b->x, b->y)};
    }
    two_view_search search = {rays, pair->count, TOLERANCE * intrinsics_pixel_angle(cam), TRIALS,
                              key};
    relative_pose motion;
    if (!two_view_estimate(&search, &motion))
        return pair->count;
    double cost = 0;
    for (uint32_t i = 0; i < pair->count; i++) {
        vec3 in_b = vec3_cross(motion.translation, mat3_apply(&motion.rotation, rays[i].a));
        vec3 in_a =
            mat3_apply_transposed(&motion.rotation, vec3_cross(rays[i].b, motion.translation));
        double error = vec3_dot(rays[i].b, in_b);
        double slope = squared_slope(cam, pair->features[i][0], rays[i].a, in_a) +
                       squared_slope(cam, pair->features[i][1], rays[i].b, in_b);
        cost += error * error / (error * error + slope + 1e-30);
    }
    return cost;
}

static bool try_candidate(void *user, size_t index, mote_error *err)
{
    (void)err;
    calibration *work = user;
    const intrinsics *cam = &work->candidates[index];
    double cost = 0, away = STEP * ((double)(index % CANDIDATES) - STEPS);
    for (uint32_t i = 0; i < work->pair_count; i++)
        cost += cost_of_pair(cam, &work->pairs[i], work->key + i);
    work->costs[index] =
        cost * (index < CANDIDATES ? 1 : FISHEYE_HANDICAP) *
        (1 + away * away * (cam->stated_focal > 0 ? DOUBT_OF_STATED : DOUBT_OF_USUAL));
    return true;
}

static bool calibrate(calibration *work, intrinsics *cam, mote_error *err)
{
    size_t count = cam->may_be_fisheye ? 2 * CANDIDATES : CANDIDATES, best = STEPS;
    for (size_t i = 0; i < count; i++) {
        intrinsics *candidate = &work->candidates[i];
        *candidate = *cam;
        if (i >= CANDIDATES)
            candidate->model = colmap_find_camera_model("OPENCV_FISHEYE");
        intrinsics_reset(candidate, intrinsics_likely_focal(candidate) *
                                        portable_exp(STEP * ((double)(i % CANDIDATES) - STEPS)));
    }
    TRY(parallel_for(count, try_candidate, work, err));
    for (size_t i = 0; i < count; i++)
        best = work->costs[i] < work->costs[best] ? i : best;
    *cam = work->candidates[best];
    return true;
}

bool calibrate_cameras(reconstruction *scene, const pair_list *pairs, mote_error *err)
{
    calibration *work = allocate(1, sizeof *work, err);
    TRY(work);
    work->key = random_key(scene->seed, 0, "calibration");
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->camera_count; i++) {
        intrinsics *cam = &scene->cameras[i];
        intrinsics_reset(cam, intrinsics_likely_focal(cam));
        sample_pairs(work, scene, pairs, i);
        ok = progress_report(&scene->progress, "calibrating camera", i, scene->camera_count, err) &&
             (work->pair_count < MIN_PAIRS || !intrinsics_has(cam, INTRINSIC_FOCAL) ||
              calibrate(work, cam, err));
    }
    free(work);
    return ok;
}
