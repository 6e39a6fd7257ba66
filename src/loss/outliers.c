/*
 * As in RobustNeRF (Sabour et al. 2023), outliers are large errors that lie together. But a cell's
 * error is signed, so that of detail which is merely blurred cancels. And a patch must have an
 * outline and a pattern of its own, which shadows, gloss and what is still to be learnt lack.
 */
#include "loss/outliers.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_THRESHOLD = ERROR_UNITS / 24,
    MEDIANS = 3,        /* in the threshold */
    LEAST_CONTRAST = 3, /* of the errors just inside a patch to those just outside */
    MARGIN = 1,         /* takes in the cells that an outline crosses */
    BIN_WIDTH = 8,
    BINS = ERROR_UNITS / BIN_WIDTH + 1,
    MOST_CELLS = OUTLIER_MAX_CELLS * OUTLIER_MAX_CELLS,
};

#define MOST_CORRELATION 0.3

typedef struct place {
    int16_t x, y;
} place;

typedef struct search {
    error_cell *cells;
    int across, down, threshold;
    bool is_taken[MOST_CELLS];
    /* The present patch: neighbouring cells whose errors are above the threshold. */
    place members[MOST_CELLS];
    int count, solid, inside, outside;
} search;

static int size_of(const error_cell *cell)
{
    return (abs(cell->error[0]) + abs(cell->error[1]) + abs(cell->error[2])) / 3;
}

/* The first bin is left out: it holds what is masked, and empty space. */
static int median_size(const error_cell *cells, uint32_t count)
{
    uint16_t bins[BINS] = {0};
    for (uint32_t i = 0; i < count; i++)
        bins[MIN(size_of(&cells[i]) / BIN_WIDTH, BINS - 1)]++;
    int bin = 0;
    for (uint32_t passed = 0; 2 * passed < count - bins[0];)
        passed += bins[++bin];
    return bin * BIN_WIDTH;
}

/* Beyond the grid, that of the nearest cell. */
static int index_at(const search *job, int x, int y)
{
    return MIN(MAX(y, 0), job->down - 1) * job->across + MIN(MAX(x, 0), job->across - 1);
}

static int size_at(const search *job, int x, int y)
{
    return size_of(&job->cells[index_at(job, x, y)]);
}

static void take(search *job, int x, int y)
{
    int index = index_at(job, x, y);
    if (!job->is_taken[index])
        job->members[job->count++] = (place){(int16_t)x, (int16_t)y};
    job->is_taken[index] = true;
}

/* The outline passes through the cells on either side, so the next ones tell its contrast. */
static void visit(search *job, place at)
{
    static const place steps[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    bool is_solid = true;
    for (const place *step = steps; step < steps + COUNT_OF(steps); step++) {
        int x = at.x + step->x, y = at.y + step->y;
        if (size_at(job, x, y) > job->threshold) {
            take(job, x, y);
            continue;
        }
        is_solid = false;
        job->inside += MAX(size_at(job, at.x, at.y), size_at(job, at.x - step->x, at.y - step->y));
        job->outside += size_at(job, x + step->x, y + step->y);
    }
    job->solid += is_solid;
}

/* Gloss, shade and blur change a surface's colour, but leave its pattern. */
static bool has_pattern_of_render(const search *job)
{
    int64_t photo = 0, render = 0, both = 0;
    for (const place *at = job->members; at < job->members + job->count; at++) {
        const error_cell *cell = &job->cells[index_at(job, at->x, at->y)];
        photo += cell->photo_variance;
        render += cell->render_variance;
        both += cell->covariance;
    }
    return (double)both > MOST_CORRELATION * sqrt((double)(photo * render));
}

static void mark_patch(search *job)
{
    for (const place *at = job->members; at < job->members + job->count; at++)
        for (int y = at->y - MARGIN; y <= at->y + MARGIN; y++)
            for (int x = at->x - MARGIN; x <= at->x + MARGIN; x++)
                job->cells[index_at(job, x, y)].is_outlier = 1;
}

bool outliers_mark(error_cell *cells, uint32_t across, uint32_t down, int least_solid)
{
    uint32_t count = across * down;
    search job = {cells, (int)across, (int)down,
                  .threshold = MAX(LEAST_THRESHOLD, MEDIANS * median_size(cells, count))};
    bool has_any = false;
    for (uint32_t i = 0; i < count; i++)
        cells[i].is_outlier = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (job.is_taken[i] || size_of(&cells[i]) <= job.threshold)
            continue;
        job.count = job.solid = job.inside = job.outside = 0;
        take(&job, (int)(i % across), (int)(i / across));
        for (int next = 0; next < job.count; next++)
            visit(&job, job.members[next]);
        if (job.solid >= least_solid && job.inside > LEAST_CONTRAST * job.outside &&
            !has_pattern_of_render(&job)) {
            mark_patch(&job);
            has_any = true;
        }
    }
    return has_any;
}
