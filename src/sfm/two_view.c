#include "sfm/two_view.h"

#include "base/alloc.h"
#include "geometry/matrix.h"
#include "sfm/minimal.h"

enum {
    SAMPLE = 5,
    FREEDOMS = 5,
    MIN_TRIALS = 16,
    MAX_SCORED = 200, /* of the matches, while searching */
    FIRST_POOL = 20,  /* the likeliest, from which the first sample comes */
    LOCAL_STEPS = 4,
    FINAL_STEPS = 8,
};

/* The share of a turn that looks like parallax through a lens that is only roughly known. */
#define FLAW_OF_LENS 0.015

/* The epipolar constraint, and the square of its gradient by both rays: Sampson's error. */
typedef struct epipolar_error {
    double value, squared_slope;
    vec3 turned; /* the first ray, in the second camera's axes */
} epipolar_error;

static inline epipolar_error error_of(const relative_pose *motion, ray_pair rays)
{
    vec3 turned = mat3_apply(&motion->rotation, rays.a), t = motion->translation;
    double along_a = vec3_dot(t, turned), along_b = vec3_dot(t, rays.b);
    return (epipolar_error){vec3_dot(rays.b, vec3_cross(t, turned)),
                            2 - along_a * along_a - along_b * along_b + 1e-12, turned};
}

/* Rays that are nearly parallel may meet on either side. */
static inline bool meets_in_front(vec3 t, vec3 a, vec3 b, double tolerance)
{
    vec3 normal = vec3_cross(a, b);
    return (vec3_dot(vec3_cross(b, t), normal) > 0 && vec3_dot(vec3_cross(a, t), normal) > 0) ||
           2 - 2 * vec3_dot(a, b) < tolerance * tolerance;
}

/* The squared error as a share of the squared tolerance, up to 1 for an outlier. */
static inline double truncated_error(const relative_pose *motion, ray_pair rays, double tolerance)
{
    epipolar_error error = error_of(motion, rays);
    double limit = error.squared_slope * tolerance * tolerance, square = error.value * error.value;
    return square < limit && meets_in_front(motion->translation, error.turned, rays.b, tolerance)
               ? square / limit
               : 1;
}

bool two_view_agrees(const relative_pose *motion, ray_pair rays, double tolerance)
{
    return truncated_error(motion, rays, tolerance) < 1;
}

relative_pose two_view_between(const pose *a, const pose *b)
{
    return (relative_pose){mat3_product(b->rotation, mat3_transposed(a->rotation)),
                           vec3_unit(pose_point(b, a->centre))};
}

typedef struct scored_pose {
    relative_pose motion;
    double cost, inlier_share;
} scored_pose;

/* MSAC's cost, over every so many matches. It gives up on passing the limit. */
static scored_pose score(const two_view_search *search, relative_pose motion, uint32_t stride,
                         double limit)
{
    scored_pose scored = {.motion = motion};
    uint32_t inliers = 0;
    for (uint32_t i = 0; i < search->count && scored.cost < limit; i += stride) {
        double error = truncated_error(&motion, search->rays[i], search->tolerance);
        scored.cost += error;
        inliers += error < 1;
    }
    scored.inlier_share = inliers / ceil((double)search->count / stride);
    return scored;
}

/* A step of Gauss and Newton's, with Cauchy's weights on the inliers. */
static relative_pose improve(const two_view_search *search, relative_pose motion, uint32_t stride)
{
    vec3 t = motion.translation, side = vec3_unit(vec3_cross(t, vec3_axis(fabs(t.x) > 0.5)));
    vec3 other_side = vec3_cross(t, side);
    double normal[FREEDOMS * FREEDOMS] = {0}, step[FREEDOMS] = {0}, ridge[FREEDOMS];
    for (uint32_t i = 0; i < search->count; i += stride) {
        double share = truncated_error(&motion, search->rays[i], 2 * search->tolerance);
        if (share >= 1)
            continue;
        epipolar_error error = error_of(&motion, search->rays[i]);
        vec3 a = error.turned, b = search->rays[i].b;
        double pull = error.value / error.squared_slope;
        double pull_a = pull * vec3_dot(t, a), pull_b = pull * vec3_dot(t, b);
        vec3 by_turn = vec3_cross(a, vec3_add_scaled(vec3_cross(b, t), t, pull_a));
        vec3 by_shift = vec3_add_scaled(vec3_add_scaled(vec3_cross(a, b), a, pull_a), b, pull_b);
        const double slopes[FREEDOMS] = {by_turn.x, by_turn.y, by_turn.z, vec3_dot(by_shift, side),
                                         vec3_dot(by_shift, other_side)};
        double weight = 1 / (error.squared_slope * (1 + 64 * share));
        for (size_t row = 0; row < FREEDOMS; row++) {
            step[row] -= weight * slopes[row] * error.value;
            for (size_t k = 0; k <= row; k++)
                normal[row * FREEDOMS + k] += weight * slopes[row] * slopes[k];
        }
    }
    for (size_t row = 0; row < FREEDOMS; row++)
        ridge[row] = search->tolerance * search->tolerance;
    cholesky_factor(normal, FREEDOMS, ridge, 0);
    cholesky_solve(normal, FREEDOMS, step);
    return (relative_pose){
        mat3_product(rotation_of_step(vec3_of(step)), motion.rotation),
        vec3_unit(vec3_add_scaled(vec3_add_scaled(t, side, step[3]), other_side, step[4]))};
}

static scored_pose refine(const two_view_search *search, scored_pose start, uint32_t stride,
                          int steps)
{
    relative_pose motion = start.motion;
    for (int step = 0; step < steps; step++)
        motion = improve(search, motion, stride);
    scored_pose refined = score(search, motion, stride, start.cost);
    return refined.cost < start.cost ? refined : start;
}

/* Of the four poses of an essential matrix, one that has the sample in front: Horn 1990. */
static bool decompose(mat3 essential, const vec3 a[SAMPLE], const vec3 b[SAMPLE], double tolerance,
                      relative_pose *motion)
{
    mat3 columns = mat3_transposed(essential), cofactors, crossed;
    vec3 t = {0};
    for (size_t i = 0; i < 3; i++) {
        cofactors.rows[i] = vec3_cross(columns.rows[(i + 1) % 3], columns.rows[(i + 2) % 3]);
        t = vec3_dot(cofactors.rows[i], cofactors.rows[i]) > vec3_dot(t, t) ? cofactors.rows[i] : t;
    }
    double squared_scale = 0;
    t = vec3_unit(t);
    for (size_t i = 0; i < 3; i++) {
        crossed.rows[i] = vec3_cross(t, columns.rows[i]);
        squared_scale += vec3_dot(columns.rows[i], columns.rows[i]) / 2;
    }
    for (int twist = -1; twist <= 1; twist += 2) {
        for (size_t i = 0; i < 3; i++)
            columns.rows[i] = vec3_add_scaled(vec3_scale(cofactors.rows[i], 1 / squared_scale),
                                              crossed.rows[i], twist / sqrt(squared_scale));
        motion->rotation = mat3_transposed(columns);
        for (int way = -1; way <= 1; way += 2) {
            motion->translation = vec3_scale(t, way);
            size_t i = 0;
            while (i < SAMPLE &&
                   meets_in_front(motion->translation, mat3_apply(&motion->rotation, a[i]), b[i],
                                  tolerance))
                i++;
            if (i == SAMPLE)
                return true;
        }
    }
    return false;
}

/* Rounding leaves a solution a little short of a rotation. */
static mat3 made_orthonormal(mat3 m)
{
    vec3 x = vec3_unit(m.rows[0]), y = vec3_unit(vec3_reject(m.rows[1], x));
    return (mat3){{x, y, vec3_cross(x, y)}};
}

static mat3 best_rotation(const ray_pair *rays, uint32_t count)
{
    mat3 sums = {0}, turn;
    for (uint32_t i = 0; i < count; i++) {
        sums.rows[0] = vec3_add_scaled(sums.rows[0], rays[i].a, rays[i].b.x);
        sums.rows[1] = vec3_add_scaled(sums.rows[1], rays[i].a, rays[i].b.y);
        sums.rows[2] = vec3_add_scaled(sums.rows[2], rays[i].a, rays[i].b.z);
    }
    nearest_rotation(sums.rows, turn.rows);
    return turn;
}

/* Samples come from a pool that grows, as in Chum and Matas 2005. */
bool two_view_estimate(const two_view_search *search, relative_pose *found)
{
    uint32_t stride = 1 + (search->count - 1) / MAX_SCORED;
    /* Five points say nothing where the camera has only turned. */
    scored_pose best =
        score(search, (relative_pose){best_rotation(search->rays, SAMPLE), vec3_axis(0)}, stride,
              INFINITY);
    double best_unrefined = best.cost;
    for (uint32_t trial = 0;
         trial < search->max_trials &&
         (trial < MIN_TRIALS || !has_drawn_enough(trial, best.inlier_share, SAMPLE));
         trial++) {
        uint32_t sample[SAMPLE], pool = MAX(FIRST_POOL, search->count / 2) + trial / 4;
        draw_sample(search->key, trial, MIN(pool, search->count), SAMPLE, sample);
        vec3 a[SAMPLE], b[SAMPLE];
        for (size_t i = 0; i < SAMPLE; i++) {
            a[i] = search->rays[sample[i]].a;
            b[i] = search->rays[sample[i]].b;
        }
        mat3 essentials[MAX_ESSENTIALS];
        for (size_t i = solve_five_points(a, b, essentials); i-- > 0;) {
            relative_pose motion;
            if (!decompose(essentials[i], a, b, search->tolerance, &motion))
                continue;
            motion.rotation = made_orthonormal(motion.rotation);
            scored_pose scored = score(search, motion, stride, best_unrefined);
            if (scored.cost >= best_unrefined)
                continue;
            best_unrefined = scored.cost;
            scored = refine(search, scored, stride, LOCAL_STEPS);
            best = scored.cost < best.cost ? scored : best;
        }
    }
    *found = refine(search, score(search, best.motion, 1, INFINITY), 1, FINAL_STEPS).motion;
    return best.inlier_share > 0;
}

bool two_view_only_turns(const ray_pair *rays, uint32_t count, double noise)
{
    mat3 turn = best_rotation(rays, count);
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += fmax(ray_error(rays[i].b, mat3_apply(&turn, rays[i].a)), 0);
    return sqrt(sum / count) < noise + FLAW_OF_LENS * vec3_distance(turn.rows[2], vec3_axis(2));
}
