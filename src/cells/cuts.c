#include "cells/partition.h"

#include "base/alloc.h"
#include "base/portable_math.h"

/* The size of a part ignores this share of its load at each end, which may be sky or outliers. */
#define TAIL_SHARE 0.05

enum {
    MAX_SAMPLES = 1 << 18 /* of each half of the load */
};

typedef struct load_sample {
    ground_place place;
    double weight;
} load_sample;

typedef struct ground_part {
    ground_box box;
    load_sample *samples;
    size_t count;
} ground_part;

static size_t sample_points(const ground_scene *scene, load_sample *samples)
{
    size_t count = MIN(scene->point_count, MAX_SAMPLES);
    for (size_t i = 0; i < count; i++)
        samples[i] =
            (load_sample){ground_place_of_point(scene, (uint64_t)i * scene->point_count / count),
                          1 / (double)count};
    return count;
}

static size_t sample_visible_points(const ground_scene *scene, load_sample *samples)
{
    const dataset *data = scene->data;
    uint64_t total = 0, passed = 0;
    for (size_t view = 0; view < data->view_count; view++)
        total += data->views[view].held_out ? 0 : scene->seen[view].count;
    size_t wanted = MIN(total, MAX_SAMPLES), count = 0;
    for (size_t view = 0; view < data->view_count; view++)
        for (size_t i = 0; !data->views[view].held_out && i < scene->seen[view].count; i++)
            if (++passed * wanted / total > count)
                samples[count++] = (load_sample){
                    ground_place_of_point(scene, scene->seen[view].points[i]), 1 / (double)wanted};
    return count;
}

/* Only identical samples compare equal, so the order does not depend on qsort(). */
static int compare_along(const load_sample *a, const load_sample *b, size_t axis)
{
    const double first[] = {a->place.along[axis], a->place.along[!axis], a->weight};
    const double second[] = {b->place.along[axis], b->place.along[!axis], b->weight};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

static int compare_along_first(const void *a, const void *b)
{
    return compare_along(a, b, 0);
}

static int compare_along_second(const void *a, const void *b)
{
    return compare_along(a, b, 1);
}

static void sort_along(const ground_part *part, size_t axis)
{
    qsort(part->samples, part->count, sizeof *part->samples,
          axis ? compare_along_second : compare_along_first);
}

static double load_of(const ground_part *part)
{
    double load = 0;
    for (size_t i = 0; i < part->count; i++)
        load += part->samples[i].weight;
    return load;
}

/* Leaves the samples sorted along the axis. */
static double length_along(const ground_part *part, size_t axis)
{
    sort_along(part, axis);
    const load_sample *low = part->samples, *high = low + part->count - 1;
    double tail = TAIL_SHARE * load_of(part);
    for (double left = tail; low < high && low->weight <= left; low++)
        left -= low->weight;
    for (double left = tail; low < high && high->weight <= left; high--)
        left -= high->weight;
    return high->place.along[axis] - low->place.along[axis];
}

/* The number with the fewest digits that is above `low` and not above `high`. */
static double round_between(double low, double high)
{
    double middle = low / 2 + high / 2;
    for (int digits = -6; digits <= 15; digits++) {
        double scale = portable_pow(10, abs(digits));
        double rounded = digits < 0 ? round(middle / scale) * scale : round(middle * scale) / scale;
        if (rounded > low && rounded <= high)
            return rounded + 0; /* never -0 */
    }
    return high;
}

/* The number of sorted samples whose load is nearest to `load`, without splitting ties; or zero. */
static size_t find_gap(const ground_part *part, size_t axis, double load)
{
    size_t best = 0;
    double below = 0, least_error = INFINITY;
    for (size_t i = 1; i < part->count; i++) {
        const load_sample *last = &part->samples[i - 1];
        below += last->weight;
        if (last->place.along[axis] < last[1].place.along[axis] &&
            fabs(below - load) < least_error) {
            least_error = fabs(below - load);
            best = i;
        }
    }
    return best;
}

/*
 * How many cells go below the cut: half of the rows, if square cells lay in rows across the longer
 * side.
 */
static size_t count_below_cut(size_t count, const double lengths[2])
{
    double shorter = fmin(lengths[0], lengths[1]), longer = fmax(lengths[0], lengths[1]);
    double rows = shorter > 0 ? round(sqrt((double)count * longer / shorter)) : INFINITY;
    rows = fmin(fmax(rows, 2), (double)count);
    return (size_t)round((double)count * floor(rows / 2) / rows);
}

/* Cuts across the longer side, so cells stay compact and few photos straddle them. */
static bool cut(ground_part part, map_cell *cells, size_t count, double margin_share)
{
    double lengths[2];
    for (size_t axis = 0; axis < 2; axis++)
        lengths[axis] = length_along(&part, axis);
    if (count == 1) {
        *cells = (map_cell){.core = part.box,
                            .load = load_of(&part),
                            .margin = margin_share * (lengths[0] + lengths[1]) / 2};
        return true;
    }
    size_t lower_count = count_below_cut(count, lengths), axis = lengths[1] <= lengths[0], gap = 0;
    for (int tries = 0; tries < 2 && !gap; tries++) {
        axis = !axis;
        sort_along(&part, axis);
        gap = find_gap(&part, axis, load_of(&part) * (double)lower_count / (double)count);
    }
    TRY(gap);
    ground_part lower = {part.box, part.samples, gap};
    ground_part upper = {part.box, part.samples + gap, part.count - gap};
    lower.box.high[axis] = upper.box.low[axis] =
        round_between(upper.samples[-1].place.along[axis], upper.samples->place.along[axis]);
    return cut(lower, cells, lower_count, margin_share) &&
           cut(upper, cells + lower_count, count - lower_count, margin_share);
}

bool cuts_make(const ground_scene *scene, double margin_share, cell_map *map, mote_error *err)
{
    uint64_t room = MIN(scene->point_count, MAX_SAMPLES) +
                    MIN((uint64_t)scene->data->view_count * GRID_SQUARES, MAX_SAMPLES);
    ground_part all = {{{-INFINITY, -INFINITY}, {INFINITY, INFINITY}},
                       .samples = allocate(room, sizeof *all.samples, err)};
    TRY(all.samples);
    all.count = sample_points(scene, all.samples);
    all.count += sample_visible_points(scene, all.samples + all.count);
    double load = load_of(&all);
    bool ok = cut(all, map->cells, map->count, margin_share);
    for (size_t i = 0; i < map->count; i++)
        map->cells[i].load /= load;
    free(all.samples);
    return ok || FAIL_USAGE(err,
                            "the points of %s lie in too few places to fill %zu cells; lower "
                            "--count",
                            scene->data->source, map->count);
}
