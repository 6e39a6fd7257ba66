#include "edit/filter.h"

#include "base/portable_math.h"
#include "geometry/quantile.h"

/* As a float, this opacity is exactly 1 and this variance exactly 0. */
#define SOLID_LOGIT 20.0F
#define FLAT_LOG_SCALE (-60.0F)

/* A rule, restated for the stored values of one input. */
typedef struct criterion {
    similarity transform;
    vec3 centre;
    float low[3], high[3];
    double limit;
    size_t terms;
    const splat_header *header;
} criterion;

typedef bool splat_test(const criterion *rule, const splat_cloud *part, size_t row);

static bool is_in_box(const criterion *rule, const splat_cloud *part, size_t row)
{
    vec3 at = similarity_offset(&rule->transform, cloud_mean(part, row));
    const float place[3] = {(float)at.x, (float)at.y, (float)at.z};
    bool is_inside = true;
    for (size_t axis = 0; axis < 3; axis++)
        is_inside &= (place[axis] >= rule->low[axis]) & (place[axis] <= rule->high[axis]);
    return is_inside;
}

static bool is_in_sphere(const criterion *rule, const splat_cloud *part, size_t row)
{
    vec3 offset =
        vec3_sub(similarity_offset(&rule->transform, cloud_mean(part, row)), rule->centre);
    return vec3_dot(offset, offset) <= rule->limit;
}

static bool is_of_scene(const criterion *rule, const splat_cloud *part, size_t row)
{
    return !splat_is_sky(rule->header, part->means + 3 * row);
}

static bool is_opaque_enough(const criterion *rule, const splat_cloud *part, size_t row)
{
    return part->opacities[row] >= (float)rule->limit;
}

static bool is_large_enough(const criterion *rule, const splat_cloud *part, size_t row)
{
    return cloud_log_size(part, row) >= (float)rule->limit;
}

static bool is_small_enough(const criterion *rule, const splat_cloud *part, size_t row)
{
    return cloud_log_size(part, row) <= (float)rule->limit;
}

static bool are_finite(const float *values, size_t count)
{
    bool all = true;
    for (size_t i = 0; i < count; i++)
        all &= fabsf(values[i]) < INFINITY;
    return all;
}

/* Allows the infinities that clamp_infinities() makes finite. */
static bool can_be_drawn(const splat_cloud *part, size_t row, size_t terms)
{
    const float *scales = part->scales + 3 * row;
    const float *rotation = part->rotations + 4 * row;
    for (size_t k = 0; k < 3; k++)
        TRY(scales[k] < INFINITY &&
            are_finite(part->sh + (3 * row + k) * sh_coefficient_count(part->header.sh_degree),
                       terms));
    return are_finite(part->means + 3 * row, 3) && part->opacities[row] > -INFINITY &&
           are_finite(rotation, 4) &&
           (rotation[0] != 0 || rotation[1] != 0 || rotation[2] != 0 || rotation[3] != 0);
}

static bool is_drawable(const criterion *rule, const splat_cloud *part, size_t row)
{
    return can_be_drawn(part, row, rule->terms);
}

/* Limits are rounded to floats, as the values were, so a splat exactly on a limit passes. */
static splat_test *restate(const filter *test, const splat_header *header, criterion *out)
{
    const edit *rule = test->rule;
    similarity transform = similarity_then(test->transform, edit_into_box(rule));
    vec3 anchor = similarity_point(&transform, header->origin);
    vec3 low = vec3_sub(rule->vector, anchor);
    vec3 high = vec3_sub(rule->far_corner, anchor);
    *out = (criterion){.transform = transform,
                       .centre = low,
                       .low = {(float)low.x, (float)low.y, (float)low.z},
                       .high = {(float)high.x, (float)high.y, (float)high.z},
                       .terms = sh_coefficient_count(test->sh_degree),
                       .header = header};
    switch (rule->kind) {
    case EDIT_CROP_BOX:
    case EDIT_CUT_BOX:
        return is_in_box;
    case EDIT_CROP_SPHERE:
    case EDIT_CUT_SPHERE:
        out->limit = rule->amount * rule->amount;
        return is_in_sphere;
    case EDIT_NO_SKY:
        return is_of_scene;
    case EDIT_MIN_OPACITY:
        out->limit = fmin(portable_log(rule->amount) - portable_log1p(-rule->amount), SOLID_LOGIT);
        return is_opaque_enough;
    case EDIT_MIN_SIZE:
    case EDIT_MAX_SIZE:
        out->limit = portable_log(rule->amount / test->transform.scale);
        return rule->kind == EDIT_MIN_SIZE ? is_large_enough : is_small_enough;
    default:
        return is_drawable;
    }
}

uint32_t filter_sh_degree(const filter *test)
{
    return test->rule->kind == EDIT_DROP_NON_FINITE ? test->sh_degree : 0;
}

void filter_apply(filter *test, selection *chosen, uint32_t first, const splat_cloud *part)
{
    criterion rule;
    splat_test *passes = restate(test, &chosen->all.header, &rule);
    bool cuts = test->rule->kind == EDIT_CUT_BOX || test->rule->kind == EDIT_CUT_SPHERE;
    for (size_t row = 0; row < part->header.count; row++) {
        if (selection_has(chosen, first + row) && passes(&rule, part, row) == cuts) {
            selection_drop(chosen, first + row);
            test->dropped++;
        }
    }
}

/* The logarithm of opacity times surface area, which unlike volume is not zero for a flat splat. */
float splat_importance(const splat_cloud *cloud, size_t row, uint32_t sh_degree)
{
    if (!can_be_drawn(cloud, row, sh_coefficient_count(sh_degree)))
        return -INFINITY;
    const float *scales = cloud->scales + 3 * row;
    float largest = cloud_log_size(cloud, row);
    float x = portable_expf(scales[0] - largest), y = portable_expf(scales[1] - largest),
          z = portable_expf(scales[2] - largest);
    float score = 2 * largest + portable_logf((x * y + y * z + z * x) /
                                              (1 + portable_expf(-cloud->opacities[row])));
    return isnan(score) ? -INFINITY : score;
}

void mark_highest(const float *scores, uint32_t count, uint32_t wanted, bool *stays)
{
    float lowest = float_at_rank(scores, 1, count, count - wanted);
    for (size_t i = 0; i < count; i++) {
        stays[i] = scores[i] > lowest;
        wanted -= stays[i];
    }
    for (size_t i = 0; i < count && wanted > 0; i++) {
        stays[i] |= scores[i] == lowest;
        wanted -= scores[i] == lowest;
    }
}

void clamp_infinities(splat_cloud *cloud)
{
    for (size_t i = 0; i < cloud->header.count; i++)
        if (cloud->opacities[i] == INFINITY)
            cloud->opacities[i] = SOLID_LOGIT;
    for (size_t i = 0; i < (size_t)3 * cloud->header.count; i++)
        if (cloud->scales[i] == -INFINITY)
            cloud->scales[i] = FLAT_LOG_SCALE;
}
