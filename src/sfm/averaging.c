/* Chatterjee and Govindu 2018: from a spanning tree, by reweighted least squares. */
#include "sfm/averaging.h"

#include "base/alloc.h"
#include "sfm/block_system.h"

enum {
    CONVEX_ROUNDS = 12,
    MAX_ROUNDS = 50,
    FULL_WEIGHT = 300, /* inliers */
};

#define USUAL_ERROR (4 * DEGREE)
/* A lens that is only roughly known makes every turn too large or too small, by a share. */
#define USUAL_SHARE 0.15
#define MAX_ERROR 2 /* times the usual one */
#define PRECISION (0.01 * DEGREE)
#define ANCHORING 1e-7 /* holds the free rotation of the whole */

bool place_largest_piece(reconstruction *scene, uint32_t *sets, piece_sizes *sizes, mote_error *err)
{
    uint32_t *counts = allocate(scene->photo_count, sizeof *counts, err), root = 0;
    TRY(counts);
    *sizes = (piece_sizes){0};
    for (uint32_t i = 0; i < scene->photo_count; i++)
        counts[sets_root(sets, i)]++;
    for (uint32_t i = 0; i < scene->photo_count; i++) {
        sizes->count += counts[i] >= MIN_PIECE;
        sizes->next = MAX(sizes->next, MIN(sizes->largest, counts[i]));
        root = counts[i] > sizes->largest ? i : root;
        sizes->largest = counts[root];
    }
    for (uint32_t i = 0; i < scene->photo_count; i++)
        scene->photos[i].is_placed = sets_root(sets, i) == root && sizes->largest >= MIN_PIECE;
    free(counts);
    return true;
}

/* The turn of the first photo, in the world's axes, that would satisfy the edge. */
static mat3 disagreement(const reconstruction *scene, const view_edge *edge)
{
    const sfm_photo *a = &scene->photos[edge->pair->photos[0]],
                    *b = &scene->photos[edge->pair->photos[1]];
    return mat3_product(mat3_transposed(mat3_product(edge->motion.rotation, a->pose.rotation)),
                        b->pose.rotation);
}

/* Kruskal's tree, since the edges come strongest first. Each that joins two sets turns one to fit.
 */
static bool keep_largest_piece(reconstruction *scene, view_graph *graph, bool starts,
                               piece_sizes *sizes, mote_error *err)
{
    uint32_t *sets = sets_create(scene->photo_count, err);
    TRY(sets);
    for (const view_edge *edge = graph->edges; edge < graph->edges + graph->count; edge++) {
        uint32_t a = sets_root(sets, edge->pair->photos[0]),
                 b = sets_root(sets, edge->pair->photos[1]);
        if (!edge->inlier_count || a == b)
            continue;
        mat3 turn = disagreement(scene, edge);
        for (uint32_t i = 0; starts && i < scene->photo_count; i++)
            if (sets_root(sets, i) == a)
                scene->photos[i].pose.rotation = mat3_product(scene->photos[i].pose.rotation, turn);
        sets_join(sets, a, b);
    }
    bool ok = place_largest_piece(scene, sets, sizes, err);
    for (view_edge *edge = graph->edges; edge < graph->edges + graph->count; edge++)
        if (!scene->photos[edge->pair->photos[0]].is_placed)
            edge->inlier_count = 0;
    free(sets);
    return ok;
}

typedef struct averaging {
    reconstruction *scene;
    const view_graph *graph;
    block_system laplacian;
    buckets by_higher_photo;
    double *steps; /* for all photos about x, then y and z */
} averaging;

static bool lay_out(averaging *work, mote_error *err)
{
    const view_graph *graph = work->graph;
    uint32_t *keys = allocate(graph->count, sizeof *keys, err);
    for (uint32_t i = 0; keys && i < graph->count; i++)
        keys[i] = graph->edges[i].inlier_count ? graph->edges[i].pair->photos[1] : NO_BUCKET;
    bool ok = keys && buckets_fill(&work->by_higher_photo, work->scene->photo_count, keys,
                                   sizeof *keys, graph->count, err);
    free(keys);
    for (uint32_t photo = 0; ok && photo < work->scene->photo_count; photo++) {
        const uint32_t *edges = bucket_items(&work->by_higher_photo, photo);
        ok = system_add_node(&work->laplacian, 1, err);
        for (uint32_t i = 0; ok && i < bucket_size(&work->by_higher_photo, photo); i++)
            ok = system_add_block(&work->laplacian, graph->edges[edges[i]].pair->photos[0], err);
    }
    return ok;
}

/* Over what is usual for it. */
static double error_of(const view_edge *edge, vec3 error)
{
    return vec3_length(error) /
           (USUAL_ERROR + USUAL_SHARE * vec3_length(rotation_step(edge->motion.rotation)));
}

/* First those of the L1 norm, which is convex, and then Geman and McClure's. */
static double weight_of(const view_edge *edge, double error, int round)
{
    double trust = (double)MIN(edge->inlier_count, FULL_WEIGHT) / FULL_WEIGHT;
    double damping = 1 + error * error;
    return trust / (round < CONVEX_ROUNDS ? error + 0.1 : damping * damping);
}

static void add_edges(averaging *work, uint32_t photo, int round)
{
    size_t count = work->scene->photo_count;
    double *row = system_diagonal(&work->laplacian, photo);
    row[0] += ANCHORING;
    for (uint32_t i = 0; i < bucket_size(&work->by_higher_photo, photo); i++) {
        const view_edge *edge = &work->graph->edges[bucket_items(&work->by_higher_photo, photo)[i]];
        uint32_t lower = edge->pair->photos[0];
        vec3 error = rotation_step(disagreement(work->scene, edge));
        double weight = weight_of(edge, error_of(edge, error), round);
        row[0] += weight;
        row[1 + i] = -weight;
        *system_diagonal(&work->laplacian, lower) += weight;
        for (size_t axis = 0; axis < 3; axis++) {
            work->steps[axis * count + lower] += weight * vec3_dot(error, vec3_axis(axis));
            work->steps[axis * count + photo] -= weight * vec3_dot(error, vec3_axis(axis));
        }
    }
}

static bool iterate(averaging *work, mote_error *err)
{
    reconstruction *scene = work->scene;
    size_t count = scene->photo_count;
    double *steps = work->steps, longest = INFINITY;
    for (int round = 0; round < MAX_ROUNDS && (round <= CONVEX_ROUNDS || longest > PRECISION);
         round++) {
        TRY(system_clear(&work->laplacian, err));
        for (uint32_t photo = 0; photo < count; photo++)
            add_edges(work, photo, round);
        TRY(system_solve(&work->laplacian, steps, 3, err));
        longest = 0;
        for (size_t i = 0; i < count; i++) {
            vec3 step = {steps[i], steps[count + i], steps[2 * count + i]};
            mat3 *rotation = &scene->photos[i].pose.rotation;
            *rotation = mat3_product(*rotation, rotation_of_step(step));
            longest = fmax(longest, vec3_length(step));
            steps[i] = steps[count + i] = steps[2 * count + i] = 0;
        }
    }
    return true;
}

bool average_rotations(reconstruction *scene, view_graph *graph, piece_sizes *sizes,
                       mote_error *err)
{
    for (uint32_t i = 0; i < scene->photo_count; i++)
        scene->photos[i].pose = (pose){.rotation = MAT3_IDENTITY};
    TRY(keep_largest_piece(scene, graph, true, sizes, err));
    averaging work = {scene, graph, .steps = allocate(scene->photo_count, 3 * sizeof(double), err)};
    bool ok = work.steps && lay_out(&work, err) && iterate(&work, err);
    system_free(&work.laplacian);
    buckets_free(&work.by_higher_photo);
    free(work.steps);
    for (view_edge *edge = graph->edges; ok && edge < graph->edges + graph->count; edge++)
        if (edge->inlier_count &&
            error_of(edge, rotation_step(disagreement(scene, edge))) > MAX_ERROR)
            edge->inlier_count = 0;
    return ok && keep_largest_piece(scene, graph, false, &(piece_sizes){0}, err);
}
