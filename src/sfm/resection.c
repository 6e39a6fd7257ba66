#include "sfm/resection.h"

#include "base/alloc.h"
#include "base/random.h"
#include "base/thread.h"
#include "geometry/matrix.h"
#include "sfm/minimal.h"
#include "sfm/residuals.h"

enum {
    SAMPLE = 3,
    MIN_INLIERS = 15,
    MAX_TRIALS = 2000,
    STEPS = 6,
};

#define MIN_INLIER_SHARE 0.15
#define TOLERANCE 6.0 /* pixels */

typedef struct sighting {
    vec3 ray, point;
} sighting;

typedef struct sighting_list {
    sighting *all;
    uint32_t count;
    double squared_tolerance;
} sighting_list;

static bool is_inlier(const sighting_list *list, const pose *at, uint32_t i)
{
    return ray_error(list->all[i].ray, pose_point(at, list->all[i].point)) <
           list->squared_tolerance;
}

static uint32_t count_inliers(const sighting_list *list, const pose *at)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->count; i++)
        count += is_inlier(list, at, i);
    return count;
}

/* A step of Gauss and Newton's on the inliers. */
static pose improve(const sighting_list *list, pose at)
{
    double normal[POSE_FREEDOMS][POSE_FREEDOMS] = {0}, step[POSE_FREEDOMS] = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        if (!is_inlier(list, &at, i))
            continue;
        residual error;
        chord_from_ray(&at, list->all[i].ray, list->all[i].point, 1, &error);
        for (const struct residual_row *row = error.rows; row < error.rows + error.count; row++) {
            double slopes[POSE_FREEDOMS];
            list_pose_slopes(row, slopes);
            for (size_t k = 0; k < POSE_FREEDOMS; k++) {
                step[k] -= slopes[k] * row->value;
                for (size_t j = 0; j <= k; j++)
                    normal[k][j] += slopes[k] * slopes[j];
            }
        }
    }
    cholesky_factor(*normal, POSE_FREEDOMS, NULL, 1e-12);
    cholesky_solve(*normal, POSE_FREEDOMS, step);
    return (pose){mat3_product(rotation_of_step(vec3_of(step + CENTRE_FREEDOMS)), at.rotation),
                  vec3_add(at.centre, vec3_of(step))};
}

static bool find_pose(const sighting_list *list, uint64_t key, pose *best)
{
    TRY(list->count >= MIN_INLIERS);
    uint32_t most = 0;
    for (uint32_t trial = 0;
         trial < MAX_TRIALS && !has_drawn_enough(trial, (double)most / list->count, SAMPLE);
         trial++) {
        uint32_t sample[SAMPLE];
        vec3 rays[SAMPLE], points[SAMPLE];
        draw_sample(key, trial, list->count, SAMPLE, sample);
        for (size_t i = 0; i < SAMPLE; i++) {
            rays[i] = list->all[sample[i]].ray;
            points[i] = list->all[sample[i]].point;
        }
        pose poses[MAX_RESECTIONS];
        for (size_t i = solve_three_points(rays, points, poses); i-- > 0;) {
            uint32_t count = count_inliers(list, &poses[i]);
            *best = count > most ? poses[i] : *best;
            most = MAX(most, count);
        }
    }
    for (int step = 0; most > SAMPLE && step < STEPS; step++)
        *best = improve(list, *best);
    return count_inliers(list, best) >= fmax(MIN_INLIERS, MIN_INLIER_SHARE * list->count);
}

typedef struct resection {
    reconstruction *scene;
    const view_graph *graph;
    uint32_t *tracks; /* for each feature, numbered from 1 */
} resection;

/* A feature's first sighting stands. Only placed photos' features have tracks. Still matches serve
 * too, since they are all that a pause in a video has. */
static void list_sightings(const resection *work, uint32_t photo, bool *is_listed,
                           sighting_list *list)
{
    const reconstruction *scene = work->scene;
    for (const view_edge *edge = work->graph->edges; edge < work->graph->edges + work->graph->count;
         edge++) {
        const photo_pair *pair = edge->pair;
        size_t side = pair->photos[1] == photo;
        for (uint32_t i = 0; pair->photos[side] == photo && i < pair->count + pair->still_count;
             i++) {
            observation own = matched_feature(pair, i, side);
            uint32_t number = work->tracks[feature_number(scene, matched_feature(pair, i, !side))];
            if (!number || is_listed[own.feature])
                continue;
            is_listed[own.feature] = true;
            list->all[list->count++] =
                (sighting){observed_ray(scene, own), scene->tracks[number - 1].point};
        }
    }
}

static bool resect(void *user, size_t index, mote_error *err)
{
    const resection *work = user;
    sfm_photo *photo = &work->scene->photos[index];
    if (photo->is_placed)
        return true;
    double tolerance = TOLERANCE * intrinsics_pixel_angle(&work->scene->cameras[photo->camera]);
    sighting_list list = {allocate(photo->feature_count, sizeof(sighting), err), 0,
                          tolerance * tolerance};
    bool *is_listed = allocate(photo->feature_count, sizeof *is_listed, err);
    bool ok = list.all && is_listed;
    if (ok) {
        list_sightings(work, (uint32_t)index, is_listed, &list);
        photo->is_placed =
            find_pose(&list, random_key(work->scene->seed, index, "resection"), &photo->pose);
    }
    free(list.all);
    free(is_listed);
    return ok;
}

bool resect_unplaced(reconstruction *scene, const view_graph *graph, mote_error *err)
{
    resection work = {scene, graph, reconstruction_number_features(scene, 2, err)};
    TRY(work.tracks);
    bool ok = parallel_for(scene->photo_count, resect, &work, err);
    free(work.tracks);
    return ok;
}
