/* Fuses the views' depth maps: a match becomes a point if other views find a surface there too. */
#include "dataset/stereo_points.h"

#include "base/alloc.h"
#include "base/random.h"
#include "base/thread.h"
#include "dataset/stereo_depths.h"
#include "geometry/quantile.h"

enum {
    NODES_PER_POINT = 4,
    MIN_NODES = 400, /* of a view: on a coarser grid, planes do not spread */
    GUESS_TRIES = 1024,
    EMPTY_ALPHA = 8,
};

/* Two nearnesses agree within this share. */
static const float tolerance = 0.025F;
/* What lies farther than this is left to the sky. */
static const float min_nearness = 0.03F;
/* Gaps between matches get this many times fewer points. */
static const float gap_sparseness = 4;

/* What a node could give. Those of the lowest rank become points, and those of none never do. */
typedef struct candidate {
    float rank, nearness;
    bool is_confirmed; /* by other views */
} candidate;

#define NO_RANK INFINITY

typedef struct search {
    const dataset *data;
    stereo_views views;
    uint64_t key;
    bool spares_sky;
    size_t nodes_per_view;
    depth_grid *grids;
    size_t *first_nodes; /* of each view, among all; and their total */
    candidate *candidates;
} search;

static bool match_view(void *user, size_t slot, mote_error *err)
{
    const search *job = user;
    return stereo_match(&job->views.items[slot], job->nodes_per_view, job->data->frame.up,
                        random_bits(job->key, slot), &job->grids[slot], err);
}

static bool is_seen_through(const stereo_link *link, float x, float y, float nearness)
{
    stereo_reprojection seen;
    TRY(link->picture->has_alpha && link->usable_share > 0 &&
        stereo_reproject(link, x, y, nearness, &seen));
    const uint8_t *pixel = stereo_pixel(link->picture, seen.x, seen.y);
    return pixel[3] < EMPTY_ALPHA && !stereo_is_ignored(link->picture, pixel);
}

typedef struct votes {
    uint32_t agreeing; /* views that find a surface at a point */
    uint32_t beyond;   /* views that find one behind it */
} votes;

static void add_vote(const search *job, const stereo_view *view, size_t slot, float x, float y,
                     float nearness, votes *tally)
{
    const stereo_link *link = &view->links[slot];
    const depth_grid *grid = &job->grids[slot];
    stereo_reprojection seen;
    if (!stereo_reproject(link, x, y, nearness, &seen))
        return;
    uint32_t column = (uint32_t)(seen.x / grid->spacing), row = (uint32_t)(seen.y / grid->spacing);
    if (column >= grid->columns || row >= grid->rows)
        return;
    const stereo_node *node = &grid->nodes[(size_t)row * grid->columns + column];
    if (!node_is_matched(node))
        return;
    float found = node->plane.nearness +
                  node->plane.per_x * (seen.x - grid_position(grid, column)) +
                  node->plane.per_y * (seen.y - grid_position(grid, row));
    float own =
        nearness * seen.scale * (float)(job->views.items[slot].focus_depth / view->focus_depth);
    float slack = tolerance * MAX(own, 0.25F);
    tally->agreeing += fabsf(found - own) < slack;
    tally->beyond += found < own - 4 * slack;
}

static bool is_empty_space(const search *job, const stereo_view *view, float x, float y,
                           float nearness)
{
    for (size_t i = 0; job->data->has_alpha && i < job->views.count; i++)
        if (is_seen_through(&view->links[i], x, y, nearness))
            return true;
    return false;
}

static votes count_votes(const search *job, size_t slot, float x, float y, float nearness)
{
    votes tally = {0};
    for (size_t other = 0; other < job->views.count; other++)
        if (other != slot)
            add_vote(job, &job->views.items[slot], other, x, y, nearness, &tally);
    return tally;
}

/* One view's part of the search. */
typedef struct fusion {
    const search *job;
    size_t slot;
    const stereo_view *view;
    const depth_grid *grid;
    candidate *candidates;
} fusion;

static const int step_x[4] = {-1, 1, 0, 0}, step_y[4] = {0, 0, -1, 1};

/* NULL beyond the grid. */
static candidate *candidate_at(const fusion *own, uint32_t column, uint32_t row, int way, int steps)
{
    column += (uint32_t)(step_x[way] * steps);
    row += (uint32_t)(step_y[way] * steps);
    return column < own->grid->columns && row < own->grid->rows
               ? &own->candidates[(size_t)row * own->grid->columns + column]
               : NULL;
}

static void offer(const fusion *own, candidate *node, float nearness, float weight)
{
    node->nearness = nearness;
    node->rank = weight * random_uniform(~own->job->key, (uint64_t)(node - own->job->candidates));
}

static void offer_match(const fusion *own, uint32_t column, uint32_t row)
{
    const stereo_node *node = &own->grid->nodes[(size_t)row * own->grid->columns + column];
    candidate *offered = candidate_at(own, column, row, 0, 0);
    float x = grid_position(own->grid, column), y = grid_position(own->grid, row);
    float nearness = node->plane.nearness;
    offered->rank = NO_RANK;
    if (!node_is_matched(node) || nearness < min_nearness)
        return;
    votes tally = count_votes(own->job, own->slot, x, y, nearness);
    /* A surface that many views see has as many nodes, so each of them counts for less. */
    if (tally.agreeing > tally.beyond && !is_empty_space(own->job, own->view, x, y, nearness))
        offer(own, offered, nearness, sqrtf((float)tally.agreeing + 1));
}

/* Two views can agree by chance, but then seldom at three nodes side by side. */
static void confirm(const fusion *own, uint32_t column, uint32_t row)
{
    candidate *node = candidate_at(own, column, row, 0, 0);
    int alike = 0;
    for (int way = 0; way < 4 && node->rank != NO_RANK; way++) {
        const candidate *next = candidate_at(own, column, row, way, 1);
        alike += next && fabsf(next->nearness - node->nearness) < 0.1F * node->nearness;
    }
    node->is_confirmed = alike >= 2;
    if (!node->is_confirmed)
        node->rank = NO_RANK;
}

/* How far a ray rises in a unit of depth. */
static double rise_of(const fusion *own, float x, float y)
{
    return vec3_dot(camera_ray(&own->view->camera, x, y), own->job->data->frame.up);
}

/*
 * A place without a match lies between the matches on either side of it, or if it is below the
 * horizon, level with one. Failing that it lies well behind them, or is left to the sky.
 */
static float nearness_of_gap(const fusion *own, uint32_t column, uint32_t row)
{
    float x = grid_position(own->grid, column), y = grid_position(own->grid, row);
    double rise = rise_of(own, x, y), between[2], level[4], farthest = 1;
    size_t between_count = 0, level_count = 0;
    const candidate *edges[4];
    int steps[4];
    for (int way = 0; way < 4; way++) {
        steps[way] = 0;
        do
            edges[way] = candidate_at(own, column, row, way, ++steps[way]);
        while (edges[way] && !edges[way]->is_confirmed);
        if (!edges[way])
            continue;
        farthest = fmin(farthest, edges[way]->nearness);
        float reach = (float)steps[way] * own->grid->spacing;
        double edge_rise =
            rise_of(own, x + (float)step_x[way] * reach, y + (float)step_y[way] * reach);
        if (rise < edge_rise / 2 && edge_rise < 0)
            level[level_count++] = edges[way]->nearness * rise / edge_rise;
        if (way % 2 && edges[way - 1])
            between[between_count++] = ((double)edges[way]->nearness * steps[way - 1] +
                                        (double)edges[way - 1]->nearness * steps[way]) /
                                       (steps[way] + steps[way - 1]);
    }
    if (between_count == 2)
        return (float)fmin(between[0], between[1]);
    if (level_count)
        return (float)quantile_interpolated(level, level_count, 0.5);
    return rise > 0 && own->job->spares_sky ? 0 : (float)fmax(farthest / 1.5, min_nearness);
}

static void offer_gap(const fusion *own, uint32_t column, uint32_t row)
{
    const image *picture = &own->view->picture;
    candidate *node = candidate_at(own, column, row, 0, 0);
    float x = grid_position(own->grid, column), y = grid_position(own->grid, row);
    if (node->is_confirmed || !stereo_can_start_at(picture, stereo_pixel(picture, x, y)))
        return;
    float nearness = nearness_of_gap(own, column, row);
    if (nearness < min_nearness || is_empty_space(own->job, own->view, x, y, nearness))
        return;
    votes tally = count_votes(own->job, own->slot, x, y, nearness);
    if (tally.agreeing >= tally.beyond)
        offer(own, node, nearness, gap_sparseness * (float)(tally.agreeing + 1));
}

static void visit_nodes(const fusion *own, void (*visit)(const fusion *, uint32_t, uint32_t))
{
    for (uint32_t row = 0; row < own->grid->rows; row++)
        for (uint32_t column = 0; column < own->grid->columns; column++)
            visit(own, column, row);
}

static bool fuse_view(void *user, size_t slot, mote_error *err)
{
    (void)err;
    const search *job = user;
    fusion own = {job, slot, &job->views.items[slot], &job->grids[slot],
                  job->candidates + job->first_nodes[slot]};
    visit_nodes(&own, offer_match);
    visit_nodes(&own, confirm);
    bool has_match = false;
    for (size_t i = job->first_nodes[slot]; i < job->first_nodes[slot + 1]; i++)
        has_match |= job->candidates[i].is_confirmed;
    if (has_match)
        visit_nodes(&own, offer_gap);
    return true;
}

static dataset_point point_at(const stereo_view *view, float x, float y, float nearness)
{
    static const uint8_t grey[3] = {128, 128, 128};
    const uint8_t *colour = stereo_pixel(&view->picture, x, y);
    if (stereo_is_ignored(&view->picture, colour))
        colour = grey;
    return (dataset_point){vec3_add_scaled(view->camera.position, camera_ray(&view->camera, x, y),
                                           view->focus_depth / nearness),
                           {colour[0], colour[1], colour[2]}};
}

static size_t take_best_ranked(const search *job, dataset_point *points, size_t most)
{
    size_t total = job->first_nodes[job->views.count], count = 0;
    float limit = total > most ? float_at_rank(&job->candidates->rank,
                                               sizeof(candidate) / sizeof(float), total, most)
                               : NO_RANK;
    for (size_t slot = 0; slot < job->views.count; slot++) {
        const depth_grid *grid = &job->grids[slot];
        const candidate *own = job->candidates + job->first_nodes[slot];
        for (size_t i = 0; i < (size_t)grid->columns * grid->rows; i++)
            if (own[i].rank < limit)
                points[count++] = point_at(
                    &job->views.items[slot], grid_position(grid, (uint32_t)(i % grid->columns)),
                    grid_position(grid, (uint32_t)(i / grid->columns)), own[i].nearness);
    }
    return count;
}

/* Between two thirds and one and a half of the focus depth, outside empty space if possible. */
static dataset_point guess_point(const search *job, size_t slot, uint64_t key)
{
    const stereo_views *views = &job->views;
    for (size_t i = 0; i < views->count && views->items[slot].usable_share == 0; i++)
        slot = (slot + 1) % views->count;
    const stereo_view *view = &views->items[slot];
    const image *picture = &view->picture;
    for (uint64_t tries = 0;; tries++) {
        float x = random_uniform(key, 3 * tries) * (float)picture->width;
        float y = random_uniform(key, 3 * tries + 1) * (float)picture->height;
        float nearness = 6 / (4 + 5 * random_uniform(key, 3 * tries + 2));
        if (tries == GUESS_TRIES || (stereo_can_start_at(picture, stereo_pixel(picture, x, y)) &&
                                     !is_empty_space(job, view, x, y, nearness)))
            return point_at(view, x, y, nearness);
    }
}

static bool find(search *job, dataset_point *points, size_t *count, mote_error *err)
{
    size_t views = job->views.count, wanted = *count;
    job->nodes_per_view = MAX(NODES_PER_POINT * wanted / views, MIN_NODES);
    TRY((job->grids = allocate(views, sizeof *job->grids, err)) &&
        (job->first_nodes = allocate(views + 1, sizeof *job->first_nodes, err)) &&
        parallel_for(views, match_view, job, err));
    for (size_t i = 0; i < views; i++)
        job->first_nodes[i + 1] =
            job->first_nodes[i] + (size_t)job->grids[i].columns * job->grids[i].rows;
    TRY((job->candidates = allocate(job->first_nodes[views], sizeof *job->candidates, err)) &&
        parallel_for(views, fuse_view, job, err));
    *count = take_best_ranked(job, points, wanted);

    /* Photos from one place, or without texture, give nothing to match. */
    if (!job->data->point_count && *count <= wanted / 20)
        for (; *count < wanted; ++*count)
            points[*count] = guess_point(job, (uint64_t)*count * views / wanted,
                                         random_bits(job->key, views + *count));
    return true;
}

bool stereo_points(const dataset *data, photo_cache *photos, uint64_t key, bool spares_sky,
                   dataset_point *points, size_t *count, mote_error *err)
{
    if (!*count)
        return true;
    search job = {data, .key = key, .spares_sky = spares_sky};
    bool ok = stereo_views_load(&job.views, data, photos, err) && find(&job, points, count, err);
    for (size_t i = 0; job.grids && i < job.views.count; i++)
        free(job.grids[i].nodes);
    free(job.grids);
    free(job.first_nodes);
    free(job.candidates);
    stereo_views_free(&job.views);
    return ok;
}
