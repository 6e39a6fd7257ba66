#include "sfm/view_graph.h"

#include "base/alloc.h"
#include "base/random.h"
#include "base/thread.h"

enum {
    MIN_INLIERS = 15,
    MIN_INLIERS_OF_POSES = 6, /* chance gives fewer when nothing is fitted */
    MIN_RIVALS = 30,
    MAX_TRIALS = 300,
    EDGES_PER_REPORT = 256,
};

#define MIN_INLIER_SHARE 0.25
#define MIN_RIVAL_SHARE 0.1
#define MIN_RIVAL_TURN (3 * DEGREE)
/* In pixels. */
#define TOLERANCE 3.0
#define NOISE 0.5

bool view_graph_create(view_graph *graph, const pair_list *pairs, mote_error *err)
{
    size_t matches = 0;
    for (size_t i = 0; i < pairs->count; i++)
        matches += pairs->pairs[i].count + pairs->pairs[i].still_count;
    *graph = (view_graph){allocate(pairs->count, sizeof(view_edge), err), (uint32_t)pairs->count,
                          allocate(matches, sizeof(bool), err)};
    TRY(graph->edges && graph->flags);
    bool *flags = graph->flags;
    for (size_t i = 0; i < pairs->count; i++) {
        graph->edges[i] = (view_edge){&pairs->pairs[i], .is_inlier = flags};
        flags += pairs->pairs[i].count + pairs->pairs[i].still_count;
    }
    return true;
}

void view_graph_free(view_graph *graph)
{
    free(graph->edges);
    free(graph->flags);
    *graph = (view_graph){0};
}

static double pixel_angle(const reconstruction *scene, const photo_pair *pair)
{
    return (intrinsics_pixel_angle(camera_of_photo(scene, pair->photos[0])) +
            intrinsics_pixel_angle(camera_of_photo(scene, pair->photos[1]))) /
           2;
}

static void mark_inliers(view_edge *edge, const reconstruction *scene, const relative_pose *motion,
                         double pixels, uint32_t least)
{
    const photo_pair *pair = edge->pair;
    double tolerance = pixels * pixel_angle(scene, pair);
    uint32_t count = 0;
    for (uint32_t i = 0; i < pair->count; i++) {
        edge->is_inlier[i] = two_view_agrees(motion, matched_rays(scene, pair, i), tolerance);
        count += edge->is_inlier[i];
    }
    bool is_enough = count >= least && count >= MIN_INLIER_SHARE * pair->count;
    edge->inlier_count = is_enough ? count : 0;
}

typedef struct verification {
    view_edge *edges;
    const reconstruction *scene;
    double tolerance;
} verification;

static two_view_search search_of(const reconstruction *scene, const photo_pair *pair,
                                 const ray_pair *rays, uint32_t count)
{
    return (two_view_search){
        rays, count, TOLERANCE * pixel_angle(scene, pair), MAX_TRIALS,
        random_key(scene->seed, (uint64_t)pair->photos[0] << 32 | pair->photos[1], "two views")};
}

static bool estimate_edge(void *user, size_t index, mote_error *err)
{
    const verification *work = user;
    const reconstruction *scene = work->scene;
    view_edge *edge = &work->edges[index];
    const photo_pair *pair = edge->pair;
    ray_pair *rays = allocate(pair->count, sizeof *rays, err);
    TRY(rays);
    two_view_search search = search_of(scene, pair, rays, pair->count);
    for (uint32_t i = 0; i < pair->count; i++)
        rays[i] = matched_rays(scene, pair, i);
    edge->inlier_count = 0;
    if (search.count >= MIN_INLIERS && two_view_estimate(&search, &edge->motion))
        mark_inliers(edge, scene, &edge->motion, TOLERANCE, MIN_INLIERS);
    for (uint32_t i = 0, count = 0; count < edge->inlier_count; i++)
        if (edge->is_inlier[i])
            rays[count++] = matched_rays(scene, pair, i);
    edge->verified_count = edge->inlier_count;
    /* Among the likelier half, no mismatch has slipped in along its epipolar line. */
    edge->only_turns = edge->inlier_count && two_view_only_turns(rays, edge->inlier_count / 2,
                                                                 NOISE * pixel_angle(scene, pair));
    free(rays);
    return true;
}

static bool follow_poses(void *user, size_t index, mote_error *err)
{
    (void)err;
    const verification *work = user;
    view_edge *edge = &work->edges[index];
    const sfm_photo *a = &work->scene->photos[edge->pair->photos[0]];
    const sfm_photo *b = &work->scene->photos[edge->pair->photos[1]];
    edge->inlier_count = 0;
    if (a->is_placed && b->is_placed)
        mark_inliers(edge, work->scene, (relative_pose[]){two_view_between(&a->pose, &b->pose)},
                     work->tolerance, MIN_INLIERS_OF_POSES);
    return true;
}

static int compare_edges(const void *first, const void *second)
{
    const view_edge *a = first, *b = second;
    if (a->inlier_count != b->inlier_count)
        return a->inlier_count > b->inlier_count ? -1 : 1;
    return (a->pair > b->pair) - (a->pair < b->pair);
}

bool view_graph_estimate(view_graph *graph, const reconstruction *scene, mote_error *err)
{
    for (uint32_t first = 0; first < graph->count; first += EDGES_PER_REPORT)
        TRY(progress_report(&scene->progress, "verifying pair", first, graph->count, err) &&
            parallel_for(MIN(graph->count - first, EDGES_PER_REPORT), estimate_edge,
                         &(verification){graph->edges + first, scene, 0}, err));
    qsort(graph->edges, graph->count, sizeof *graph->edges, compare_edges);
    return true;
}

bool view_graph_follow_poses(view_graph *graph, const reconstruction *scene, double tolerance,
                             mote_error *err)
{
    TRY(parallel_for(graph->count, follow_poses, &(verification){graph->edges, scene, tolerance},
                     err));
    qsort(graph->edges, graph->count, sizeof *graph->edges, compare_edges);
    return true;
}

bool view_graph_find_rival(const reconstruction *scene, const photo_pair *pair, bool *is_found,
                           mote_error *err)
{
    ray_pair *rays = allocate(pair->count, sizeof *rays, err);
    TRY(rays);
    two_view_search search = search_of(scene, pair, rays, 0);
    relative_pose rival, solved = two_view_between(&scene->photos[pair->photos[0]].pose,
                                                   &scene->photos[pair->photos[1]].pose);
    for (uint32_t i = 0; i < pair->count; i++) {
        rays[search.count] = matched_rays(scene, pair, i);
        search.count += !two_view_agrees(&solved, rays[search.count], search.tolerance);
    }
    uint32_t count = 0;
    if (search.count >= MIN_RIVALS && two_view_estimate(&search, &rival) &&
        rotation_distance(rival.rotation, solved.rotation) > MIN_RIVAL_TURN)
        for (uint32_t i = 0; i < search.count; i++)
            count += two_view_agrees(&rival, rays[i], search.tolerance);
    *is_found = count >= MIN_RIVALS && count >= MIN_RIVAL_SHARE * pair->count;
    free(rays);
    return true;
}
