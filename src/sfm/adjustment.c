/* Levenberg and Marquardt's method. Each sum belongs to one task, which takes its terms in order.
 */
#include "sfm/adjustment.h"

#include "base/alloc.h"
#include "base/thread.h"
#include "sfm/reduced_system.h"

#include <string.h>

enum {
    POINTS_PER_TASK = 512,
    OWN_STEPS = 4,
};

#define FIRST_DAMPING 1e-4
#define LEAST_DAMPING 1e-9
#define MOST_DAMPING 1e4

/*
 * Many captures cannot tell some intrinsics from the poses, and any number of observations would
 * then fit them to their flaws. So a value may stray by its doubt only if that takes this much, in
 * square pixels, from the error of every observation.
 */
#define PRICE_OF_DOUBT 1e-4

typedef struct camera_freedom {
    uint32_t count;
    uint8_t values[INTRINSIC_COUNT];
    double expected[INTRINSIC_COUNT], stiffness[INTRINSIC_COUNT];
} camera_freedom;

typedef struct problem {
    reconstruction *scene;
    const adjustment *plan;
    uint32_t point_count;

    camera_freedom *freedoms;
    uint32_t *camera_sizes;
    reduced_system system;
    double *task_costs;

    /* As they were before the step that is being tried. */
    vec3 *old_points;
    double *old_costs;
    sfm_photo *old_photos;
    intrinsics *old_cameras;
} problem;

static bool is_free(const intrinsics *cam, size_t value, adjusted_parts parts)
{
    bool is_radial = value == INTRINSIC_DISTORTION || value == INTRINSIC_DISTORTION + 1;
    return intrinsics_has(cam, value) && parts >= (value == INTRINSIC_FOCAL ? ADJUST_POSES
                                                   : is_radial              ? ADJUST_LENSES
                                                                            : ADJUST_EVERYTHING);
}

/* The stiffness is that for one observation. */
static camera_freedom freedom_of(const intrinsics *cam, adjusted_parts parts)
{
    double focal = intrinsics_likely_focal(cam), diagonal = intrinsics_diagonal(cam);
    double last_terms = cam->model->lens == LENS_FISHEYE ? 0.02 : 0.002;
    const double doubts[INTRINSIC_COUNT] = {focal * (intrinsics_has_stated_focal(cam) ? 0.05 : 0.5),
                                            0.002,
                                            0.01 * diagonal,
                                            0.01 * diagonal,
                                            0.2,
                                            0.2,
                                            last_terms,
                                            last_terms};
    intrinsics plain = *cam;
    intrinsics_reset(&plain, focal);
    camera_freedom freedom = {0};
    for (size_t i = 0; i < INTRINSIC_COUNT; i++) {
        if (!is_free(cam, i, parts))
            continue;
        freedom.values[freedom.count] = (uint8_t)i;
        freedom.expected[freedom.count] = plain.values[i];
        freedom.stiffness[freedom.count++] = PRICE_OF_DOUBT / (doubts[i] * doubts[i]);
    }
    return freedom;
}

static size_t point_tasks(const problem *work)
{
    return divide_up(work->point_count, POINTS_PER_TASK);
}

static size_t task_end(const problem *work, size_t task)
{
    return MIN((task + 1) * POINTS_PER_TASK, work->point_count);
}

static bool set_up(problem *work, mote_error *err)
{
    const reconstruction *scene = work->scene;
    adjusted_parts parts = work->plan->parts;
    TRY((work->freedoms = allocate(scene->camera_count, sizeof *work->freedoms, err)) &&
        (work->camera_sizes = allocate(scene->camera_count, sizeof *work->camera_sizes, err)) &&
        (work->task_costs = allocate(point_tasks(work), sizeof *work->task_costs, err)) &&
        (work->old_points = allocate(work->point_count, sizeof *work->old_points, err)) &&
        (work->old_costs = allocate(work->point_count, sizeof *work->old_costs, err)) &&
        (work->old_photos = allocate(scene->photo_count, sizeof *work->old_photos, err)) &&
        (work->old_cameras = allocate(scene->camera_count, sizeof *work->old_cameras, err)));
    for (uint32_t i = 0; i < scene->camera_count; i++) {
        work->freedoms[i] = freedom_of(&scene->cameras[i], parts);
        work->camera_sizes[i] = work->freedoms[i].count;
    }
    uint32_t pose_size = parts == ADJUST_POINTS    ? 0
                         : parts == ADJUST_CENTRES ? CENTRE_FREEDOMS
                                                   : POSE_FREEDOMS;
    work->system = (reduced_system){scene, pose_size, work->camera_sizes, .damping = FIRST_DAMPING};
    return reduced_system_lay_out(&work->system, work->point_count, err);
}

static void tear_down(problem *work)
{
    void *arrays[] = {work->freedoms,  work->camera_sizes, work->task_costs, work->old_points,
                      work->old_costs, work->old_photos,   work->old_cameras};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    reduced_system_free(&work->system);
}

/* Gives the loss, whose slope by the squared error is the weight. */
static double measure(const problem *work, observation seen, vec3 point, residual *error,
                      double *weight)
{
    const adjustment *plan = work->plan;
    plan->error(work->scene, seen, point, error);
    double square = 0;
    for (size_t i = 0; i < error->count; i++)
        square += error->rows[i].value * error->rows[i].value;
    double excess = 1 + square / (plan->usual_error * plan->usual_error);
    if (plan->ignores_outliers) {
        *weight = 1 / (excess * excess);
        return square / excess;
    }
    double root = sqrt(excess);
    *weight = 1 / root;
    return 2 * square / (1 + root);
}

/* By the photo's unknowns, and then by its camera's. Returns how many. */
static size_t list_slopes(const problem *work, uint32_t photo, const struct residual_row *row,
                          double slopes[PHOTO_FREEDOMS])
{
    const camera_freedom *freedom = &work->freedoms[work->scene->photos[photo].camera];
    list_pose_slopes(row, slopes);
    for (size_t i = 0; i < freedom->count; i++)
        slopes[work->system.pose_size + i] = row->by_intrinsics[freedom->values[i]];
    return work->system.pose_size + freedom->count;
}

static void linearise_point(const problem *work, size_t index)
{
    const track *seen = &work->scene->tracks[index];
    point_sums sums = {0};
    reduced_system_clear_point(&work->system, index);
    work->old_points[index] = seen->point;
    work->old_costs[index] = 0;
    for (uint32_t i = 0; i < seen->length; i++) {
        residual error;
        double weight, slopes[PHOTO_FREEDOMS];
        work->old_costs[index] +=
            measure(work, seen->observations[i], seen->point, &error, &weight);
        for (const struct residual_row *row = error.rows; row < error.rows + error.count; row++) {
            point_sums_add(&sums, row, weight);
            list_slopes(work, seen->observations[i].photo, row, slopes);
            reduced_system_couple(&work->system, index, i, vec3_scale(row->by_point, weight),
                                  slopes);
        }
    }
    reduced_system_close_point(&work->system, index, &sums);
}

static bool linearise_points(void *user, size_t task, mote_error *err)
{
    (void)err;
    for (size_t i = task * POINTS_PER_TASK; i < task_end(user, task); i++)
        linearise_point(user, i);
    return true;
}

/* How far a camera's value is from what is expected of it. */
static double straying(const problem *work, uint32_t cam, size_t i)
{
    const camera_freedom *freedom = &work->freedoms[cam];
    return work->scene->cameras[cam].values[freedom->values[i]] - freedom->expected[i];
}

static bool linearise_photo(void *user, size_t photo, mote_error *err)
{
    (void)err;
    const problem *work = user;
    const reduced_system *system = &work->system;
    uint32_t count = reduced_system_sighting_count(system, photo),
             cam = work->scene->photos[photo].camera;
    photo_terms sums = {0};
    for (uint32_t i = 0; system->pose_size && i < count; i++) {
        const coupling *with = reduced_system_sighting(system, photo, i);
        residual error;
        double weight, slopes[PHOTO_FREEDOMS];
        measure(work, (observation){(uint32_t)photo, with->feature},
                work->scene->tracks[with->point].point, &error, &weight);
        for (const struct residual_row *row = error.rows; row < error.rows + error.count; row++) {
            for (size_t k = list_slopes(work, (uint32_t)photo, row, slopes); k-- > 0;) {
                double weighted = weight * slopes[k];
                sums.descent[k] -= weighted * row->value;
                for (size_t j = 0; j <= k; j++)
                    sums.normal[k][j] += weighted * slopes[j];
            }
        }
    }
    for (size_t i = 0, k = system->pose_size; i < work->freedoms[cam].count; i++, k++) {
        double stiffness = count * work->freedoms[cam].stiffness[i];
        sums.normal[k][k] += stiffness;
        sums.descent[k] -= stiffness * straying(work, cam, i);
    }
    system->photos[photo] = sums;
    return true;
}

/* The middle of the points that a photo sees, with most weight on the near ones. */
static vec3 pivot_of(const problem *work, uint32_t photo)
{
    vec3 centre = work->scene->photos[photo].pose.centre, sum = {0};
    double total = 0;
    for (uint32_t i = 0; i < reduced_system_sighting_count(&work->system, photo); i++) {
        uint32_t point = reduced_system_sighting(&work->system, photo, i)->point;
        vec3 offset = vec3_sub(work->scene->tracks[point].point, centre);
        double weight = 1 / (vec3_dot(offset, offset) + 1e-24);
        sum = vec3_add_scaled(sum, offset, weight);
        total += weight;
    }
    return total > 0 ? vec3_add_scaled(centre, sum, 1 / total) : centre;
}

/*
 * The pivot goes in the camera's axes just where the linear model sends it. So a camera can swing
 * round its subject in one step, where a straight move would leave the circle.
 */
static pose moved_pose(const pose *at, vec3 shift, vec3 turn, vec3 pivot)
{
    vec3 seen = pose_point(at, pivot);
    seen = vec3_sub(vec3_add(seen, vec3_cross(turn, seen)), mat3_apply(&at->rotation, shift));
    mat3 rotation = mat3_product(rotation_of_step(turn), at->rotation);
    return (pose){rotation, vec3_sub(pivot, mat3_apply_transposed(&rotation, seen))};
}

static void move_cameras(const problem *work)
{
    reconstruction *scene = work->scene;
    memcpy(work->old_photos, scene->photos, scene->photo_count * sizeof *scene->photos);
    memcpy(work->old_cameras, scene->cameras, scene->camera_count * sizeof *scene->cameras);
    for (uint32_t photo = 0; photo < scene->photo_count; photo++) {
        const double *step = reduced_system_photo_step(&work->system, photo);
        pose *at = &scene->photos[photo].pose;
        uint32_t size = scene->photos[photo].is_placed ? work->system.pose_size : 0;
        if (size == CENTRE_FREEDOMS)
            at->centre = vec3_add(at->centre, vec3_of(step));
        if (size == POSE_FREEDOMS)
            *at = moved_pose(at, vec3_of(step), vec3_of(step + CENTRE_FREEDOMS),
                             pivot_of(work, photo));
    }
    for (uint32_t cam = 0; cam < scene->camera_count; cam++)
        for (size_t i = 0; i < work->freedoms[cam].count; i++)
            scene->cameras[cam].values[work->freedoms[cam].values[i]] +=
                reduced_system_camera_step(&work->system, cam)[i];
}

/* With `next`, also where a step of the point alone would take it. */
static double cost_of_point(const problem *work, const track *seen, vec3 point, vec3 *next)
{
    point_sums sums = {0};
    double cost = 0, weight;
    for (uint32_t i = 0; i < seen->length; i++) {
        residual error;
        cost += measure(work, seen->observations[i], point, &error, &weight);
        for (size_t k = 0; next && k < error.count; k++)
            point_sums_add(&sums, &error.rows[k], weight);
    }
    if (next)
        *next = vec3_add(point, point_sums_step(&sums, FIRST_DAMPING));
    return cost;
}

static bool sum_costs(void *user, size_t task, mote_error *err)
{
    (void)err;
    const problem *work = user;
    const track *tracks = work->scene->tracks;
    work->task_costs[task] = 0;
    for (size_t i = task * POINTS_PER_TASK; i < task_end(work, task); i++)
        work->task_costs[task] += cost_of_point(work, &tracks[i], tracks[i].point, NULL);
    return true;
}

/*
 * Points that overshoot would have a good step of the cameras refused. They get steps of their own,
 * as in Jeong and others 2010: one from where they landed, and more from where they were. Returns
 * the cost.
 */
static double move_point(const problem *work, size_t index)
{
    track *seen = &work->scene->tracks[index];
    seen->point = vec3_add(seen->point, reduced_system_point_step(&work->system, index));
    vec3 next;
    double cost = cost_of_point(work, seen, seen->point, &next), fair = work->old_costs[index];
    if (cost <= fair)
        return cost;
    double landed = cost_of_point(work, seen, next, NULL);
    seen->point = landed < cost ? next : seen->point;
    cost = fmin(landed, cost);
    next = work->old_points[index];
    fair = 1.5 * fair + work->plan->usual_error * work->plan->usual_error;
    for (int round = 0; round < OWN_STEPS && !(cost <= fair); round++) {
        vec3 tried = next;
        double own = cost_of_point(work, seen, tried, &next);
        seen->point = own < cost ? tried : seen->point;
        cost = fmin(own, cost);
    }
    return cost;
}

static bool move_points(void *user, size_t task, mote_error *err)
{
    (void)err;
    const problem *work = user;
    work->task_costs[task] = 0;
    for (size_t i = task * POINTS_PER_TASK; i < task_end(work, task); i++)
        work->task_costs[task] += move_point(work, i);
    return true;
}

/* Once the tasks have found theirs. */
static double total_cost(const problem *work)
{
    double cost = 0;
    for (size_t i = 0; i < point_tasks(work); i++)
        cost += work->task_costs[i];
    for (uint32_t photo = 0; photo < work->scene->photo_count; photo++) {
        uint32_t cam = work->scene->photos[photo].camera;
        for (size_t i = 0; i < work->freedoms[cam].count; i++)
            cost += reduced_system_sighting_count(&work->system, photo) *
                    work->freedoms[cam].stiffness[i] * straying(work, cam, i) *
                    straying(work, cam, i);
    }
    return cost;
}

static bool take_step(problem *work, mote_error *err)
{
    TRY(parallel_for(point_tasks(work), linearise_points, work, err) &&
        parallel_for(work->scene->photo_count, linearise_photo, work, err) &&
        reduced_system_solve(&work->system, err));
    move_cameras(work);
    return parallel_for(point_tasks(work), move_points, work, err);
}

static void take_back_step(const problem *work)
{
    reconstruction *scene = work->scene;
    memcpy(scene->photos, work->old_photos, scene->photo_count * sizeof *scene->photos);
    memcpy(scene->cameras, work->old_cameras, scene->camera_count * sizeof *scene->cameras);
    for (uint32_t i = 0; i < work->point_count; i++)
        scene->tracks[i].point = work->old_points[i];
}

static bool minimise(problem *work, mote_error *err)
{
    const adjustment *plan = work->plan;
    TRY(parallel_for(point_tasks(work), sum_costs, work, err));
    double *damping = &work->system.damping;
    double cost = total_cost(work), easing = 10; /* until a step has been refused */
    for (uint32_t step = 0; step < plan->max_steps && *damping < MOST_DAMPING; step++) {
        TRY(progress_report(&work->scene->progress, "adjusting, step", step, plan->max_steps,
                            err) &&
            take_step(work, err));
        double gain = cost - total_cost(work);
        if (gain >= 0) {
            cost -= gain;
            if (gain <= plan->min_gain * cost)
                break;
            *damping = fmax(*damping / easing, LEAST_DAMPING);
        } else {
            take_back_step(work);
            *damping *= 8;
            easing = 2;
        }
    }
    return true;
}

bool adjust(reconstruction *scene, uint32_t track_count, const adjustment *plan, mote_error *err)
{
    problem work = {scene, plan, .point_count = track_count};
    bool ok = !track_count || (set_up(&work, err) && minimise(&work, err));
    tear_down(&work);
    return ok && (plan->parts < ADJUST_POSES || reconstruction_cast_rays(scene, err));
}
