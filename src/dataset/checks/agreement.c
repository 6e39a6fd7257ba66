#include "dataset/checks/checks.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/thread.h"
#include "dataset/checks/features.h"

enum {
    PAIRS = 5,
    MIN_IN_PAIR = 20, /* matches; unrelated photos have some by chance */
    MIN_IN_ALL = 80,
    POINTS_TRIED = 256, /* against each camera, to choose between readings */
};

#define WANTED_ANGLE 0.15    /* radians: enough to tell conventions apart, and easy to match */
#define TOLERANCE 0.01       /* of a photo's longer side */
#define KEYPOINT_NOISE 0.004 /* likewise: less parallax than this cannot be told from none */
/* The least baseline of a pair, in camera spreads: at first, and when seeking parallax. */
#define NEAR_APART 1e-3
#define FAR_APART 0.5
/* In camera spreads: the depth assumed for a scene that shows no parallax. */
#define UNSEEN_DEPTH 1e3
/* A reading with this share of the best one's matches is not ruled out. */
#define RIVAL_SHARE 0.75

typedef struct photo_pair {
    const camera *cameras[2];
    orb_features features[2];
    orb_match matches[ORB_MAX_KEYPOINTS];
    uint32_t match_count;
} photo_pair;

typedef struct pose_test {
    const dataset *data;
    double spread, least_apart;
    photo_pair pairs[PAIRS];
} pose_test;

/* The angle between two orientations is the same under every convention that is tried below. */
static size_t choose_partner(const pose_test *test, size_t first)
{
    const dataset_view *views = test->data->views;
    const camera *a = &views[first].camera;
    size_t partner = first;
    double least = INFINITY;
    for (size_t i = 0; i < test->data->view_count; i++) {
        const camera *b = &views[i].camera;
        double trace = vec3_dot(a->right, b->right) + vec3_dot(a->down, b->down) +
                       vec3_dot(a->forward, b->forward);
        double cosine = fmin(fmax((trace - 1) / 2, -1), 1);
        double turn = portable_atan2(sqrt((1 - cosine) * (1 + cosine)), cosine);
        double apart = vec3_distance(a->position, b->position) / test->spread;
        double cost = fabs(turn / WANTED_ANGLE - 1) + 2 * apart;
        if (apart > test->least_apart && cost < least) {
            least = cost;
            partner = i;
        }
    }
    return partner;
}

static bool match_pair(void *user, size_t index, mote_error *err)
{
    pose_test *test = user;
    photo_pair *pair = &test->pairs[index];
    size_t count = test->data->view_count;
    pair->match_count = 0;
    size_t views[2] = {(2 * index + 1) * count / (2 * MIN(count, PAIRS))};
    views[1] = choose_partner(test, views[0]);
    if (views[0] == views[1])
        return true;
    for (int i = 0; i < 2; i++) {
        image photo;
        TRY(dataset_load_photo(test->data, views[i], &photo, err));
        bool ok = orb_detect(&photo, &pair->features[i], err);
        image_free(&photo);
        TRY(ok);
        pair->cameras[i] = &test->data->views[views[i]].camera;
    }
    uint32_t found = orb_find_matches(&pair->features[0], &pair->features[1], pair->matches);
    pair->match_count = found < MIN_IN_PAIR ? 0 : found;
    return true;
}

static void negate(vec3 *first, vec3 *second)
{
    *first = vec3_scale(*first, -1);
    *second = vec3_scale(*second, -1);
}

camera pose_reread(camera cam, pose_reading way)
{
    if (way.flips_before)
        negate(&cam.down, &cam.forward);
    if (way.inverts) {
        vec3 x = cam.right, y = cam.down, z = cam.forward, at = cam.position;
        cam.right = (vec3){x.x, y.x, z.x};
        cam.down = (vec3){x.y, y.y, z.y};
        cam.forward = (vec3){x.z, y.z, z.z};
        cam.position = (vec3){-vec3_dot(x, at), -vec3_dot(y, at), -vec3_dot(z, at)};
    }
    if (way.flips_after)
        negate(&cam.down, &cam.forward);
    if (way.rolls)
        negate(&cam.right, &cam.down);
    return cam;
}

static vec3 ray_through(const camera *cam, const orb_keypoint *keypoint)
{
    return vec3_unit(
        camera_ray(cam, keypoint->x * (double)cam->width, keypoint->y * (double)cam->height));
}

static double angle_of_side(const camera *cam)
{
    return MAX(cam->width, cam->height) / cam->fx;
}

/*
 * Counts the matches that satisfy the epipolar constraint, in front of both cameras. If `depths` is
 * given, it gets their distances.
 */
static uint32_t count_inliers(const photo_pair *pair, pose_reading way, double *depths)
{
    if (!pair->match_count)
        return 0;
    camera a = pose_reread(*pair->cameras[0], way), b = pose_reread(*pair->cameras[1], way);
    vec3 baseline = vec3_sub(b.position, a.position);
    double tolerance = TOLERANCE * angle_of_side(&a), noise = KEYPOINT_NOISE * angle_of_side(&a);
    uint32_t count = 0;
    for (uint32_t i = 0; i < pair->match_count; i++) {
        vec3 from_a = ray_through(&a, &pair->features[0].keypoints[pair->matches[i].a]);
        vec3 from_b = ray_through(&b, &pair->features[1].keypoints[pair->matches[i].b]);
        vec3 normal = vec3_unit(vec3_cross(baseline, from_a));
        double parallax = vec3_dot(normal, vec3_cross(from_a, from_b));
        if (!(fabs(vec3_dot(normal, from_b)) < tolerance && parallax > -tolerance))
            continue;
        if (depths)
            depths[count] =
                parallax > noise ? vec3_length(vec3_cross(baseline, from_b)) / parallax : INFINITY;
        count++;
    }
    return count;
}

static uint32_t count_matches(const pose_test *test)
{
    uint32_t total = 0;
    for (size_t i = 0; i < PAIRS; i++)
        total += test->pairs[i].match_count;
    return total;
}

/* Infinite if the photos show no parallax. */
static double median_depth(const pose_test *test, pose_reading way)
{
    double depths[PAIRS * ORB_MAX_KEYPOINTS];
    size_t count = 0;
    for (size_t i = 0; i < PAIRS; i++)
        count += count_inliers(&test->pairs[i], way, depths + count);
    return count < MIN_IN_ALL / 2 ? 0 : quantile_nearest(depths, count, 0.5);
}

static size_t count_points_in_view(const dataset *data, pose_reading way)
{
    position_list points = dataset_point_positions(data);
    size_t tried = MIN(points.count, POINTS_TRIED), seen = 0;
    for (size_t view = 0; view < data->view_count; view++) {
        camera cam = pose_reread(data->views[view].camera, way);
        for (size_t i = 0; i < tried; i++)
            seen += camera_sees(&cam, position_sample(points, i, tried));
    }
    return seen;
}

static const struct {
    pose_verdict verdict;
    pose_reading way;
} readings[] = {
    {.verdict = POSES_AGREE},
    {POSES_FLIPPED, {.flips_after = true}},
    {POSES_ROLLED, {.rolls = true}},
    {POSES_INVERTED, {.inverts = true}},
    {POSES_INVERTED, {.inverts = true, .flips_before = true}},
    {POSES_INVERTED, {.inverts = true, .flips_after = true}},
    {POSES_INVERTED, {.inverts = true, .flips_before = true, .flips_after = true}},
};

/* A flip before inverting only turns the whole world, which photos cannot tell. */
static bool look_alike(pose_reading a, pose_reading b)
{
    return a.inverts == b.inverts && a.flips_after == b.flips_after && a.rolls == b.rolls;
}

/* Of the readings that the photos allow, takes that under which the cameras see most points. */
static agreement choose_reading(const dataset *data, const uint32_t *meeting, size_t best)
{
    size_t seen[COUNT_OF(readings)] = {0}, chosen = best;
    bool is_rival[COUNT_OF(readings)];
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        is_rival[i] = meeting[i] > RIVAL_SHARE * meeting[best];
        seen[i] = is_rival[i] ? count_points_in_view(data, readings[i].way) : 0;
    }
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        chosen = seen[i] > seen[chosen] ? i : chosen;
    bool is_clear = true;
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        is_clear &= !is_rival[i] || look_alike(readings[i].way, readings[chosen].way) ||
                    2 * seen[i] < seen[chosen];
    return (agreement){.verdict = readings[chosen].verdict,
                       .is_clear = is_clear,
                       .reading = readings[is_clear ? chosen : 0].way};
}

static agreement decide(const pose_test *test)
{
    uint32_t total = count_matches(test), meeting[COUNT_OF(readings)] = {0};
    size_t best = 0;
    for (size_t way = 0; way < COUNT_OF(readings); way++) {
        for (size_t i = 0; i < PAIRS; i++)
            meeting[way] += count_inliers(&test->pairs[i], readings[way].way, NULL);
        best = meeting[way] > meeting[best] ? way : best;
    }
    if (total < MIN_IN_ALL)
        return (agreement){.verdict = POSES_UNTESTED};
    if (meeting[best] <= 0.6 * total)
        return (agreement){.verdict = meeting[0] < 0.2 * total ? POSES_DISAGREE : POSES_UNTESTED};
    return meeting[0] > RIVAL_SHARE * meeting[best] ? (agreement){.verdict = POSES_AGREE}
                                                    : choose_reading(test->data, meeting, best);
}

static bool match_pairs(pose_test *test, double least_apart, mote_error *err)
{
    test->least_apart = least_apart;
    return parallel_for(MIN(test->data->view_count, PAIRS), match_pair, test, err);
}

static bool run_test(pose_test *test, agreement *result, mote_error *err)
{
    TRY(match_pairs(test, NEAR_APART, err));
    *result = decide(test);
    if (result->verdict != POSES_AGREE && !result->is_clear)
        return true;
    double depth = median_depth(test, result->reading);
    /* Neighbouring frames of a video show no parallax either. */
    if (isinf(depth)) {
        TRY(match_pairs(test, FAR_APART, err));
        depth = median_depth(test, result->reading);
    }
    result->depth = isinf(depth) ? UNSEEN_DEPTH * test->spread : depth;
    return true;
}

bool agreement_test(const dataset *data, double spread, agreement *result, mote_error *err)
{
    *result = (agreement){.verdict = POSES_UNTESTED};
    pose_test *test = allocate(1, sizeof *test, err);
    TRY(test);
    test->data = data;
    test->spread = spread;
    bool ok = run_test(test, result, err);
    free(test);
    return ok;
}
