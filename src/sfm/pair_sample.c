#include "sfm/pair_sample.h"

#include "base/alloc.h"
#include "base/random.h"
#include "sfm/two_view.h"

enum {
    MATCHES = 100,
    TRIALS = 24,
};

#define TOLERANCE 2.0 /* pixels */

static bool is_of_use(const reconstruction *scene, const photo_pair *pair, int64_t cam)
{
    return pair->count >= MIN_SAMPLED_MATCHES &&
           (cam == ANY_CAMERA || (scene->photos[pair->photos[0]].camera == cam &&
                                  scene->photos[pair->photos[1]].camera == cam));
}

pair_sample pair_sample_draw(const reconstruction *scene, const pair_list *list, int64_t cam)
{
    size_t count = 0, passed = 0;
    for (size_t i = 0; i < list->count; i++)
        count += is_of_use(scene, &list->pairs[i], cam);
    pair_sample sample = {0};
    for (size_t i = 0; i < list->count && sample.count < SAMPLED_PAIRS; i++)
        if (is_of_use(scene, &list->pairs[i], cam) &&
            passed++ >= sample.count * count / SAMPLED_PAIRS)
            sample.pairs[sample.count++] = &list->pairs[i];
    return sample;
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
double pair_sample_cost(const reconstruction *scene, const photo_pair *pair,
                        const intrinsics *first, const intrinsics *second)
{
    uint32_t count = MIN(pair->count, MATCHES);
    const feature *features[MATCHES][2];
    ray_pair rays[MATCHES];
    for (uint32_t i = 0; i < count; i++) {
        const feature *a = features[i][0] = observed_feature(scene, matched_feature(pair, i, 0));
        const feature *b = features[i][1] = observed_feature(scene, matched_feature(pair, i, 1));
        rays[i] = (ray_pair){intrinsics_ray(first, a->x, a->y), intrinsics_ray(second, b->x, b->y)};
    }
    double pixel_angle = (intrinsics_pixel_angle(first) + intrinsics_pixel_angle(second)) / 2;
    two_view_search search = {
        rays, count, TOLERANCE * pixel_angle, TRIALS,
        random_key(scene->seed, (uint64_t)pair->photos[0] << 32 | pair->photos[1], "calibration")};
    relative_pose motion;
    if (!two_view_estimate(&search, &motion))
        return count;
    double cost = 0;
    for (uint32_t i = 0; i < count; i++) {
        vec3 in_b = vec3_cross(motion.translation, mat3_apply(&motion.rotation, rays[i].a));
        vec3 in_a =
            mat3_apply_transposed(&motion.rotation, vec3_cross(rays[i].b, motion.translation));
        double error = vec3_dot(rays[i].b, in_b);
        double slope = squared_slope(first, features[i][0], rays[i].a, in_a) +
                       squared_slope(second, features[i][1], rays[i].b, in_b);
        cost += error * error / (error * error + slope + 1e-30);
    }
    return cost;
}
