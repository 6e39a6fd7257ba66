/*
 * Levenberg and Marquardt's method, with the points eliminated by the Schur complement: Triggs and
 * others 2000. The nodes of the system that remains are the photos, and then the cameras. Each sum
 * belongs to one task, which takes its terms in a fixed order.
 */
#include "sfm/adjustment.h"

#include "base/alloc.h"
#include "base/thread.h"
#include "geometry/matrix.h"
#include "sfm/block_system.h"

#include <string.h>

enum {
    POINTS_PER_TASK = 512,
    OWN_STEPS = 4,
};

#define FIRST_DAMPING 1e-4
#define LEAST_DAMPING 1e-9
#define MOST_DAMPING 1e4
#define TINY_CURVATURE 1e-12

/*
 * Many captures cannot tell some intrinsics from the poses, and any number of observations would
 * then fit them to their flaws. So a value may stray by its doubt only if that takes this much, in
 * square pixels, from the error of every observation.
 */
#define PRICE_OF_DOUBT 1e-4

/* Between a point and a node whose photo or camera sees it. */
typedef struct coupling {
    uint32_t point, node;
    uint32_t feature; /* for a photo */
    uint32_t first;   /* of its columns: one for each of the node's unknowns */
} coupling;

typedef struct point_terms {
    uint32_t first, count; /* of its couplings, of which the photos' come first */
    mat3 whitening;        /* the inverse of the Cholesky factor of its own block */
    vec3 descent;          /* whitened, as its columns are */
    double cost;
} point_terms;

/* What a photo's observations add to its own unknowns, and its camera's. */
typedef struct photo_terms {
    double normal[PHOTO_FREEDOMS][PHOTO_FREEDOMS], descent[PHOTO_FREEDOMS];
} photo_terms;

typedef struct camera_freedom {
    uint32_t count;
    uint8_t values[INTRINSIC_COUNT];
    double expected[INTRINSIC_COUNT], stiffness[INTRINSIC_COUNT];
} camera_freedom;

typedef struct problem {
    reconstruction *scene;
    const adjustment *plan;
    uint32_t point_count, pose_size, node_count;
    double damping;

    camera_freedom *freedoms;
    point_terms *points;
    photo_terms *photos;
    coupling *couplings;
    vec3 *columns;
    uint32_t coupling_count, column_count;
    buckets by_node;
    block_system system;
    double *steps, *task_costs;

    /* As they were before the step that is being tried. */
    vec3 *old_points;
    sfm_photo *old_photos;
    intrinsics *old_cameras;
} problem;

static uint32_t camera_node(const problem *work, uint32_t photo)
{
    return work->scene->photo_count + work->scene->photos[photo].camera;
}

static uint32_t node_size(const problem *work, uint32_t node)
{
    const reconstruction *scene = work->scene;
    if (node >= scene->photo_count)
        return work->freedoms[node - scene->photo_count].count;
    return scene->photos[node].is_placed ? work->pose_size : 0;
}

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
    const double doubts[INTRINSIC_COUNT] = {focal * (cam->stated_focal > 0 ? 0.05 : 0.5),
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

/* Unless the point has it already. */
static void add_coupling(problem *work, uint32_t point, uint32_t node, uint32_t feature_index,
                         uint32_t first_alike)
{
    for (uint32_t i = first_alike; i < work->coupling_count; i++)
        if (work->couplings[i].node == node)
            return;
    work->couplings[work->coupling_count++] =
        (coupling){point, node, feature_index, work->column_count};
    work->column_count += node_size(work, node);
}

static void list_couplings(problem *work, uint32_t point)
{
    const track *seen = &work->scene->tracks[point];
    const observation *end = seen->observations + seen->length;
    uint32_t first = work->coupling_count;
    for (const observation *by = seen->observations; by < end; by++)
        add_coupling(work, point, by->photo, by->feature, work->coupling_count);
    for (const observation *by = seen->observations; by < end; by++)
        if (node_size(work, camera_node(work, by->photo)))
            add_coupling(work, point, camera_node(work, by->photo), 0, first + seen->length);
    work->points[point] = (point_terms){first, .count = work->coupling_count - first};
}

static bool lay_out_system(problem *work, mote_error *err)
{
    uint32_t *marks = allocate(work->node_count, sizeof *marks, err);
    bool ok = marks;
    for (uint32_t node = 0; ok && node < work->node_count; node++) {
        ok = system_add_node(&work->system, node_size(work, node), err);
        for (uint32_t i = 0; ok && node_size(work, node) && i < bucket_size(&work->by_node, node);
             i++) {
            const point_terms *point =
                &work->points[work->couplings[bucket_items(&work->by_node, node)[i]].point];
            for (uint32_t k = point->first; ok && k < point->first + point->count; k++) {
                uint32_t other = work->couplings[k].node;
                if (other >= node || marks[other] == node)
                    continue;
                marks[other] = node;
                ok = system_add_block(&work->system, other, err);
            }
        }
    }
    free(marks);
    return ok;
}

static size_t point_tasks(const problem *work)
{
    return divide_up(work->point_count, POINTS_PER_TASK);
}

static bool set_up(problem *work, mote_error *err)
{
    const reconstruction *scene = work->scene;
    size_t observations = 0;
    for (uint32_t i = 0; i < work->point_count; i++)
        observations += scene->tracks[i].length;
    TRY((work->freedoms = allocate(scene->camera_count, sizeof *work->freedoms, err)) &&
        (work->points = allocate(work->point_count, sizeof *work->points, err)) &&
        (work->photos = allocate(scene->photo_count, sizeof *work->photos, err)) &&
        (work->couplings = allocate(2 * observations, sizeof *work->couplings, err)) &&
        (work->task_costs = allocate(point_tasks(work), sizeof *work->task_costs, err)) &&
        (work->old_points = allocate(work->point_count, sizeof *work->old_points, err)) &&
        (work->old_photos = allocate(scene->photo_count, sizeof *work->old_photos, err)) &&
        (work->old_cameras = allocate(scene->camera_count, sizeof *work->old_cameras, err)));
    for (uint32_t i = 0; i < scene->camera_count; i++)
        work->freedoms[i] = freedom_of(&scene->cameras[i], work->plan->parts);
    for (uint32_t i = 0; i < work->point_count; i++)
        list_couplings(work, i);
    return (work->columns = allocate(work->column_count, sizeof *work->columns, err)) &&
           buckets_fill(&work->by_node, work->node_count, &work->couplings->node, sizeof(coupling),
                        work->coupling_count, err) &&
           lay_out_system(work, err) &&
           (work->steps = allocate(work->system.unknown_count, sizeof *work->steps, err));
}

static void tear_down(problem *work)
{
    void *arrays[] = {work->freedoms,   work->points,     work->photos,     work->couplings,
                      work->columns,    work->steps,      work->task_costs, work->old_points,
                      work->old_photos, work->old_cameras};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    buckets_free(&work->by_node);
    system_free(&work->system);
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
        slopes[work->pose_size + i] = row->by_intrinsics[freedom->values[i]];
    return work->pose_size + freedom->count;
}

static mat3 whitening_of(symmetric normal, double damping)
{
    double factor[3][3];
    memcpy(factor, &normal, sizeof factor);
    double ridge = damping * (factor[0][0] + factor[1][1] + factor[2][2]) / 3 + TINY_CURVATURE;
    cholesky_factor(*factor, 3, (double[]){ridge, ridge, ridge}, 0);
    mat3 inverse;
    for (size_t i = 0; i < 3; i++) {
        vec3 rest = vec3_axis(i);
        for (size_t k = 0; k < i; k++)
            rest = vec3_add_scaled(rest, inverse.rows[k], -factor[i][k]);
        inverse.rows[i] = vec3_scale(rest, 1 / factor[i][i]);
    }
    return inverse;
}

static void linearise_point(const problem *work, size_t index)
{
    const track *seen = &work->scene->tracks[index];
    point_terms *point = &work->points[index];
    const coupling *couplings = &work->couplings[point->first],
                   *last = &couplings[point->count - 1];
    vec3 *first_column = &work->columns[couplings->first], descent = {0};
    size_t column_count = last->first + node_size(work, last->node) - couplings->first;
    memset(first_column, 0, column_count * sizeof *first_column);
    symmetric normal = {0};
    point->cost = 0;
    for (uint32_t i = 0; i < seen->length; i++) {
        uint32_t photo = seen->observations[i].photo;
        const coupling *with_camera = last;
        while (with_camera > couplings && with_camera->node != camera_node(work, photo))
            with_camera--;
        residual error;
        double weight, slopes[PHOTO_FREEDOMS];
        point->cost += measure(work, seen->observations[i], seen->point, &error, &weight);
        for (const struct residual_row *row = error.rows; row < error.rows + error.count; row++) {
            vec3 weighted = vec3_scale(row->by_point, weight);
            symmetric_add_outer(&normal, row->by_point, weight);
            descent = vec3_add_scaled(descent, weighted, -row->value);
            for (size_t k = list_slopes(work, photo, row, slopes); k-- > 0;) {
                vec3 *column =
                    &work->columns[k < work->pose_size ? couplings[i].first + k
                                                       : with_camera->first + k - work->pose_size];
                *column = vec3_add_scaled(*column, weighted, slopes[k]);
            }
        }
    }
    point->whitening = whitening_of(normal, work->damping);
    point->descent = mat3_apply(&point->whitening, descent);
    for (size_t i = 0; i < column_count; i++)
        first_column[i] = mat3_apply(&point->whitening, first_column[i]);
}

static size_t task_end(const problem *work, size_t task)
{
    return MIN((task + 1) * POINTS_PER_TASK, work->point_count);
}

static bool linearise_points(void *user, size_t task, mote_error *err)
{
    (void)err;
    for (size_t i = task * POINTS_PER_TASK; i < task_end(user, task); i++)
        linearise_point(user, i);
    return true;
}

static bool linearise_photo(void *user, size_t photo, mote_error *err)
{
    (void)err;
    const problem *work = user;
    photo_terms sums = {0};
    for (uint32_t i = 0; work->pose_size && i < bucket_size(&work->by_node, photo); i++) {
        const coupling *with = &work->couplings[bucket_items(&work->by_node, photo)[i]];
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
    work->photos[photo] = sums;
    return true;
}

/* One node's row of the system. */
typedef struct system_row {
    uint32_t node;
    size_t size;
    double **blocks; /* by the other node */
    double *descent;
} system_row;

/* For the photo's own row, or its camera's. */
static void add_photo_terms(const problem *work, const system_row *row, uint32_t photo)
{
    const photo_terms *sums = &work->photos[photo];
    size_t skipped = row->node == photo ? 0 : work->pose_size;
    for (size_t i = 0; i < row->size; i++) {
        row->descent[i] += sums->descent[skipped + i];
        for (size_t k = 0; k < skipped; k++)
            row->blocks[photo][i * skipped + k] += sums->normal[skipped + i][k];
        for (size_t k = 0; k <= i; k++)
            row->blocks[row->node][i * row->size + k] += sums->normal[skipped + i][skipped + k];
    }
}

/* How far a camera's value is from what is expected of it. */
static double straying(const problem *work, uint32_t cam, size_t i)
{
    const camera_freedom *freedom = &work->freedoms[cam];
    return work->scene->cameras[cam].values[freedom->values[i]] - freedom->expected[i];
}

static void add_camera_terms(const problem *work, const system_row *row)
{
    for (uint32_t photo = 0; photo < work->scene->photo_count; photo++) {
        uint32_t cam = work->scene->photos[photo].camera,
                 count = bucket_size(&work->by_node, photo);
        if (camera_node(work, photo) != row->node || !count)
            continue;
        add_photo_terms(work, row, photo);
        for (size_t i = 0; i < row->size; i++) {
            double stiffness = count * work->freedoms[cam].stiffness[i];
            row->blocks[row->node][i * (row->size + 1)] += stiffness;
            row->descent[i] -= stiffness * straying(work, cam, i);
        }
    }
}

static inline void subtract_product(double *restrict block, const vec3 *a, size_t rows,
                                    const vec3 *b, size_t columns)
{
    for (size_t i = 0; i < rows; i++) {
#pragma GCC unroll 6
        for (size_t k = 0; k < columns; k++)
            block[i * columns + k] -= vec3_dot(a[i], b[k]);
    }
}

static void eliminate_point(const problem *work, const system_row *row, const coupling *own)
{
    const point_terms *point = &work->points[own->point];
    const vec3 *columns = &work->columns[own->first];
    subtract_product(row->descent, columns, row->size, &point->descent, 1);
    for (uint32_t i = point->first; i < point->first + point->count; i++) {
        const coupling *other = &work->couplings[i];
        if (other->node > row->node)
            continue;
        size_t size = work->system.nodes[other->node].size;
        const vec3 *others = &work->columns[other->first];
        /* Most of the time goes here, so the usual size is a constant. */
        if (size == POSE_FREEDOMS)
            subtract_product(row->blocks[other->node], columns, row->size, others, POSE_FREEDOMS);
        else
            subtract_product(row->blocks[other->node], columns, row->size, others, size);
    }
}

/* The longest rows, the cameras', are started first. */
static bool fill_row(void *user, size_t task, mote_error *err)
{
    const problem *work = user;
    uint32_t index = work->node_count - 1 - (uint32_t)task;
    const system_node *node = &work->system.nodes[index];
    if (!node->size)
        return true;
    system_row row = {index, node->size, allocate(index + 1, sizeof(double *), err),
                      work->steps + node->first};
    TRY(row.blocks);
    for (uint32_t i = node->first_block; i < node->first_block + node->block_count; i++)
        row.blocks[work->system.blocks[i].column] =
            work->system.values + work->system.blocks[i].first;
    memset(row.descent, 0, row.size * sizeof *row.descent);
    if (index < work->scene->photo_count)
        add_photo_terms(work, &row, index);
    else
        add_camera_terms(work, &row);
    double *diagonal = system_diagonal(&work->system, index);
    for (size_t i = 0; i < row.size; i++)
        diagonal[i * (row.size + 1)] +=
            work->damping * diagonal[i * (row.size + 1)] + TINY_CURVATURE;
    for (uint32_t i = 0; i < bucket_size(&work->by_node, index); i++)
        eliminate_point(work, &row, &work->couplings[bucket_items(&work->by_node, index)[i]]);
    free(row.blocks);
    return true;
}

static void move_cameras(const problem *work)
{
    reconstruction *scene = work->scene;
    memcpy(work->old_photos, scene->photos, scene->photo_count * sizeof *scene->photos);
    memcpy(work->old_cameras, scene->cameras, scene->camera_count * sizeof *scene->cameras);
    for (uint32_t node = 0; node < work->node_count; node++) {
        const double *step = work->steps + work->system.nodes[node].first;
        size_t size = node_size(work, node);
        if (node >= scene->photo_count) {
            uint32_t cam = node - scene->photo_count;
            for (size_t i = 0; i < size; i++)
                scene->cameras[cam].values[work->freedoms[cam].values[i]] += step[i];
            continue;
        }
        pose *at = &scene->photos[node].pose;
        if (size >= CENTRE_FREEDOMS)
            at->centre = vec3_add(at->centre, vec3_of(step));
        if (size == POSE_FREEDOMS)
            at->rotation =
                mat3_product(rotation_of_step(vec3_of(step + CENTRE_FREEDOMS)), at->rotation);
    }
}

/* With `next`, also where a step of the point alone would take it. */
static double cost_of_point(const problem *work, const track *seen, vec3 point, vec3 *next)
{
    symmetric normal = {0};
    vec3 descent = {0};
    double cost = 0, weight;
    for (uint32_t i = 0; i < seen->length; i++) {
        residual error;
        cost += measure(work, seen->observations[i], point, &error, &weight);
        for (size_t k = 0; next && k < error.count; k++) {
            symmetric_add_outer(&normal, error.rows[k].by_point, weight);
            descent =
                vec3_add_scaled(descent, error.rows[k].by_point, -weight * error.rows[k].value);
        }
    }
    if (next) {
        mat3 whitening = whitening_of(normal, FIRST_DAMPING);
        *next = vec3_add(point, mat3_apply_transposed(&whitening, mat3_apply(&whitening, descent)));
    }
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
 * A few points that overshoot would have a good step of the cameras refused. They get steps of
 * their own, as in Jeong and others 2010. Returns the cost.
 */
static double move_point(const problem *work, size_t index, vec3 step)
{
    track *seen = &work->scene->tracks[index];
    vec3 next = work->old_points[index] = seen->point;
    seen->point = vec3_add(seen->point, step);
    double cost = cost_of_point(work, seen, seen->point, NULL);
    double fair =
        1.5 * work->points[index].cost + work->plan->usual_error * work->plan->usual_error;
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
    for (size_t index = task * POINTS_PER_TASK; index < task_end(work, task); index++) {
        const point_terms *point = &work->points[index];
        vec3 rest = point->descent;
        for (uint32_t i = point->first; i < point->first + point->count; i++) {
            const system_node *node = &work->system.nodes[work->couplings[i].node];
            for (size_t k = 0; k < node->size; k++)
                rest = vec3_add_scaled(rest, work->columns[work->couplings[i].first + k],
                                       -work->steps[node->first + k]);
        }
        work->task_costs[task] +=
            move_point(work, index, mat3_apply_transposed(&point->whitening, rest));
    }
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
            cost += bucket_size(&work->by_node, photo) * work->freedoms[cam].stiffness[i] *
                    straying(work, cam, i) * straying(work, cam, i);
    }
    return cost;
}

static bool take_step(problem *work, mote_error *err)
{
    TRY(parallel_for(point_tasks(work), linearise_points, work, err) &&
        parallel_for(work->scene->photo_count, linearise_photo, work, err) &&
        system_clear(&work->system, err) && parallel_for(work->node_count, fill_row, work, err) &&
        system_solve(&work->system, work->steps, 1, err));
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
    double cost = total_cost(work), easing = 10; /* until a step has been refused */
    for (uint32_t step = 0; step < plan->max_steps && work->damping < MOST_DAMPING; step++) {
        TRY(progress_report(&work->scene->progress, "adjusting, step", step, plan->max_steps,
                            err) &&
            take_step(work, err));
        double gain = cost - total_cost(work);
        if (gain >= 0) {
            cost -= gain;
            if (gain <= plan->min_gain * cost)
                break;
            work->damping = fmax(work->damping / easing, LEAST_DAMPING);
        } else {
            take_back_step(work);
            work->damping *= 8;
            easing = 2;
        }
    }
    return true;
}

bool adjust(reconstruction *scene, uint32_t track_count, const adjustment *plan, mote_error *err)
{
    problem work = {scene,
                    plan,
                    track_count,
                    plan->parts == ADJUST_POINTS    ? 0
                    : plan->parts == ADJUST_CENTRES ? CENTRE_FREEDOMS
                                                    : POSE_FREEDOMS,
                    scene->photo_count + scene->camera_count,
                    .damping = FIRST_DAMPING};
    bool ok = !track_count || (set_up(&work, err) && minimise(&work, err));
    tear_down(&work);
    return ok && (plan->parts < ADJUST_POSES || reconstruction_cast_rays(scene, err));
}
