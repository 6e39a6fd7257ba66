#include "edit/framing.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "edit/filter.h"
#include "edit/source.h"
#include "geometry/quantile.h"
#include "geometry/similarity.h"

enum {
    SAMPLES = 8192,
    CORE_ROUNDS = 4,
    MIN_CORE_PERCENT = 15,
    AZIMUTHS = 16,
    SIGHT_LINES = 48,
    MAX_OCCLUDERS = 4096,
};

#define HALF_FIELD_OF_VIEW (25 * M_PI / 180)
#define ELEVATION (20 * M_PI / 180)
#define MARGIN 1.06
#define FAINT_LOGIT (-2.0F)
/* An isolated object reaches at most this many radii of its core, */
#define MAX_CORE_RADII 8
/* and the splats well outside it cover less than this share of the sky. */
#define MAX_SKY 0.05

static const vec3 default_up = {0, -1, 0};

typedef struct occluder {
    vec3 mean;
    vec3 axes[3]; /* each divided by its standard deviation */
    double opacity;
} occluder;

typedef struct occluder_list {
    occluder *items; /* the caller frees them, either way */
    size_t count;
} occluder_list;

static occluder occluder_of(const splat_cloud *cloud, size_t row)
{
    quaternion rotation = quaternion_load(cloud->rotations + 4 * row);
    occluder found = {cloud_mean(cloud, row),
                      .opacity = 1 / (1 + portable_exp(-(double)cloud->opacities[row]))};
    for (size_t i = 0; i < 3; i++) {
        vec3 axis = quaternion_rotate(rotation, vec3_axis(i));
        /* A flat splat is given a thickness that doubles can follow. */
        double log_scale = fmaxf(cloud->scales[3 * row + i], cloud_log_size(cloud, row) - 7);
        found.axes[i] = vec3_scale(vec3_unit(axis), portable_exp(-log_scale));
    }
    return found;
}

/* The splats within a ball that cover most. Positions are relative to the origin, as means are. */
static bool find_occluders(const splat_cloud *cloud, vec3 centre, double radius,
                           occluder_list *list, mote_error *err)
{
    uint32_t count = cloud->header.count;
    *list = (occluder_list){allocate(MAX_OCCLUDERS, sizeof(occluder), err), 0};
    float *scores = allocate(count, sizeof *scores, err);
    bool *is_chosen = allocate(count, sizeof *is_chosen, err);
    bool ok = list->items && scores && is_chosen;
    if (ok) {
        for (size_t row = 0; row < count; row++) {
            bool is_within = vec3_distance(cloud_mean(cloud, row), centre) <= radius;
            scores[row] = is_within ? splat_importance(cloud, row, 0) : -INFINITY;
        }
        mark_highest(scores, count, MIN(count, MAX_OCCLUDERS), is_chosen);
        for (size_t row = 0; row < count; row++)
            if (is_chosen[row] && isfinite(scores[row]))
                list->items[list->count++] = occluder_of(cloud, row);
    }
    free(scores);
    free(is_chosen);
    return ok;
}

/* Roughly, the share of all directions from the centre that splats beyond the radius cover. */
static double sky_covered(const splat_cloud *cloud, vec3 centre, double radius)
{
    double covered = 0;
    for (size_t row = 0; row < cloud->header.count; row++) {
        vec3 offset = vec3_sub(cloud_mean(cloud, row), centre);
        double squared = vec3_dot(offset, offset);
        /* Face on, a splat covers 2 pi times its importance, of a sphere's 4 pi. */
        if (squared > radius * radius)
            covered += portable_exp((double)splat_importance(cloud, row, 0)) / (2 * squared);
    }
    return -portable_expm1(-covered);
}

/* Along a segment. */
static double transmittance_between(const occluder_list *list, vec3 from, vec3 to)
{
    double transmittance = 1;
    for (size_t i = 0; i < list->count && transmittance > 1e-3; i++) {
        const occluder *item = &list->items[i];
        /* In these coordinates the occluder is a unit Gaussian. */
        vec3 start = vec3_dots(item->axes, vec3_sub(from, item->mean));
        vec3 direction = vec3_dots(item->axes, vec3_sub(to, from));
        double nearest = -vec3_dot(start, direction) / vec3_dot(direction, direction);
        vec3 miss = vec3_add_scaled(start, direction, nearest);
        if (nearest > 0 && nearest < 1 && vec3_dot(miss, miss) < 11)
            transmittance *= 1 - item->opacity * portable_exp(-vec3_dot(miss, miss) / 2);
    }
    return transmittance;
}

typedef struct ball {
    vec3 centre;
    double radius;
} ball;

/* A sample of the splats, rotated so that up is -y. */
typedef struct splat_sample {
    similarity to_model;
    double splat_size;
    size_t count;
    float points[SAMPLES][3];
    float distances[SAMPLES]; /* from the last centre */
    float chosen[SAMPLES][3];
} splat_sample;

static void take_sample(const splat_cloud *cloud, const similarity *upright, float least_logit,
                        splat_sample *sample)
{
    size_t stride = divide_up(cloud->header.count, SAMPLES);
    sample->count = 0;
    for (size_t row = 0; row < cloud->header.count; row += stride) {
        vec3 point = similarity_direction(upright, cloud_mean(cloud, row));
        if (!(vec3_length(point) < 1e30) || cloud->opacities[row] < least_logit)
            continue;
        sample->distances[sample->count] = cloud_log_size(cloud, row);
        vec3_store(point, sample->points[sample->count++]);
    }
    double log_size = quantile_of_floats(sample->distances, 1, sample->count, 0.5);
    sample->splat_size = portable_exp(fmin(fmax(log_size, -30), 30));
}

static void measure_from(splat_sample *sample, vec3 centre)
{
    for (size_t i = 0; i < sample->count; i++)
        sample->distances[i] = (float)vec3_distance(vec3_load(sample->points[i]), centre);
}

static double radius_holding(const splat_sample *sample, double share)
{
    return quantile_of_floats(sample->distances, 1, sample->count, share);
}

/* Copies the points within the radius to `chosen`, and returns their number. */
static size_t choose_within(splat_sample *sample, double radius)
{
    size_t count = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (sample->distances[i] <= radius)
            vec3_store(vec3_load(sample->points[i]), sample->chosen[count++]);
    return count;
}

/* The ball that holds all but the outliers. */
static ball find_whole(splat_sample *sample)
{
    measure_from(sample, quantile_of_points(sample->points[0], sample->count, 0.5));
    size_t count = choose_within(sample, 2 * radius_holding(sample, 0.9));
    vec3 centre = vec3_scale(vec3_add(quantile_of_points(sample->chosen[0], count, 0.005),
                                      quantile_of_points(sample->chosen[0], count, 0.995)),
                             0.5);
    measure_from(sample, centre);
    return (ball){centre, radius_holding(sample, 0.995 * (double)count / (double)sample->count)};
}

/*
 * The ball with the most splats for its radius: their number grows faster than the radius while
 * there is more of the subject to take in, and slower in the surroundings.
 */
static ball find_core(splat_sample *sample)
{
    ball core = {quantile_of_points(sample->points[0], sample->count, 0.5), 0};
    for (int round = 0; round < CORE_ROUNDS; round++) {
        measure_from(sample, core.centre);
        double best = 0;
        for (int percent = MIN_CORE_PERCENT; percent < 100; percent += 2) {
            double radius = radius_holding(sample, percent / 100.0);
            double density = radius > 0 ? percent / radius : 0;
            if (density > best) {
                best = density;
                core.radius = radius;
            }
        }
        core.centre =
            quantile_of_points(sample->chosen[0], choose_within(sample, core.radius), 0.5);
    }
    return core;
}

static bool is_enclosed(splat_sample *sample, const splat_cloud *cloud)
{
    vec3 middle = quantile_of_points(sample->points[0], sample->count, 0.5);
    measure_from(sample, middle);
    return sky_covered(cloud, similarity_point(&sample->to_model, middle),
                       1.5 * radius_holding(sample, 0.9)) >= MAX_SKY;
}

static double viewing_distance(const splat_sample *sample, ball subject)
{
    return (MARGIN * subject.radius + 2 * sample->splat_size) / portable_sin(HALF_FIELD_OF_VIEW);
}

/* In the model's axes. Azimuth 0 looks along z, as the first camera of a capture tends to. */
static vec3 eye_for(const splat_sample *sample, ball subject, int azimuth)
{
    double angle = 2 * M_PI * azimuth / AZIMUTHS;
    vec3 outwards = {portable_cos(ELEVATION) * portable_sin(angle), -portable_sin(ELEVATION),
                     -portable_cos(ELEVATION) * portable_cos(angle)};
    vec3 offset = vec3_scale(outwards, viewing_distance(sample, subject));
    return similarity_point(&sample->to_model, vec3_add(subject.centre, offset));
}

static bool measure_visibility(splat_sample *sample, const splat_cloud *cloud, ball subject,
                               double visibility[AZIMUTHS], mote_error *err)
{
    occluder_list occluders;
    bool ok = find_occluders(cloud, similarity_point(&sample->to_model, subject.centre),
                             1.25 * viewing_distance(sample, subject), &occluders, err);
    measure_from(sample, subject.centre);
    size_t count = choose_within(sample, subject.radius);
    for (size_t line = 0; ok && line < SIGHT_LINES; line++) {
        vec3 target = similarity_point(&sample->to_model,
                                       vec3_load(sample->chosen[line * count / SIGHT_LINES]));
        for (int i = 0; i < AZIMUTHS; i++)
            visibility[i] += transmittance_between(&occluders, eye_for(sample, subject, i), target);
    }
    free(occluders.items);
    return ok;
}

/* The middle of the arc with most visibility, or 0 if all are alike. */
static int best_azimuth(const double visibility[AZIMUTHS])
{
    int best = 0;
    double most = 0;
    for (int i = 0; i < AZIMUTHS; i++) {
        double sum = 0;
        for (int step = -3; step <= 3; step++)
            sum += (4 - abs(step)) * visibility[(i + step + AZIMUTHS) % AZIMUTHS];
        if (sum > most) {
            most = sum;
            best = i;
        }
    }
    return best;
}

bool frame_subject(const splat_cloud *cloud, framing *result, mote_error *err)
{
    splat_sample *sample = allocate(1, sizeof *sample, err);
    TRY(sample);
    result->up = vec3_is_zero(cloud->header.up) ? default_up : cloud->header.up;
    similarity upright = similarity_between(vec3_unit(result->up), default_up);
    sample->to_model = similarity_between(default_up, vec3_unit(result->up));
    take_sample(cloud, &upright, FAINT_LOGIT, sample);
    if (sample->count <= MIN(cloud->header.count, SAMPLES) / 10)
        take_sample(cloud, &upright, -INFINITY, sample);

    ball subject = {0};
    double visibility[AZIMUTHS] = {0};
    bool ok = true;
    if (sample->count) {
        ball whole = find_whole(sample);
        ball core = find_core(sample);
        bool is_alone = whole.radius <= MAX_CORE_RADII * core.radius && !is_enclosed(sample, cloud);
        subject = is_alone ? whole : core;
        ok = is_alone || measure_visibility(sample, cloud, core, visibility, err);
    }
    vec3 origin = cloud->header.origin;
    result->eye = vec3_add(origin, eye_for(sample, subject, best_azimuth(visibility)));
    result->focus = vec3_add(origin, similarity_point(&sample->to_model, subject.centre));
    free(sample);
    return ok;
}
