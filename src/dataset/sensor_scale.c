/*
 * Depth maps may be in the dataset's unit, in another, or, from a network, each in a scale and an
 * offset of its own, perhaps of inverse depth. The simplest of these that fits the scene's points
 * is taken.
 */
#include "base/alloc.h"
#include "base/random.h"
#include "dataset/sensor_depth.h"
#include "dataset/stereo_points.h"

/* A relative error beyond this counts as a miss. A misfit is the mean error in this unit. */
#define MISS 0.1
#define WORST_MISFIT 0.7
/* Maps whose own scales typically differ by more than this have none in common. */
#define WIDEST_SCATTER 0.05
/* A scale this near 1 is 1: by a solver's points, and by the rougher ones found in the photos. */
#define SAME_BY_POINTS 0.02
#define SAME_BY_STEREO 0.1
/* That of maps which were fitted one by one, and are less exact than a sensor's. */
#define RELATIVE_WEIGHT 0.25F

enum {
    CELLS_ACROSS = 20,
    MOST_PAIRS = CELLS_ACROSS * CELLS_ACROSS,
    LEAST_PAIRS = 12,
    MOST_POINTS = 20000,
    STEREO_POINTS = 4000,
    TRIALS = 100,
};

typedef struct depth_pair {
    double value, depth;
} depth_pair;

/* The depth is scale * value + offset, or one over that. */
typedef struct depth_fit {
    double scale, offset;
    bool is_inverse;
} depth_fit;

typedef struct map_pairs {
    depth_pair all[MOST_PAIRS];
    size_t count;
    depth_fit own;
} map_pairs;

static double fitted(depth_fit fit, double value)
{
    double line = fit.scale * value + fit.offset;
    return fit.is_inverse ? 1 / line : line;
}

static double summed_misfit(const map_pairs *pairs, depth_fit fit)
{
    double sum = 0;
    for (size_t i = 0; i < pairs->count; i++)
        sum += fmin(fabs(fitted(fit, pairs->all[i].value) / pairs->all[i].depth - 1) / MISS, 1);
    return sum;
}

/* The nearest point in each cell of the picture is the one least likely to be hidden. */
static void gather_pairs(const sensor_map *map, const dataset *data, position_list points,
                         map_pairs *pairs)
{
    size_t count = MIN(points.count, MOST_POINTS);
    for (size_t i = 0; i < count; i++) {
        double depth;
        const sensed_pixel *pixel =
            sensor_map_at(map, data, position_sample(points, i, count), &depth);
        if (!pixel || pixel->weight == 0)
            continue;
        size_t at = (size_t)(pixel - map->pixels);
        depth_pair *cell = &pairs->all[at / map->width * CELLS_ACROSS / map->height * CELLS_ACROSS +
                                       at % map->width * CELLS_ACROSS / map->width];
        if (cell->depth == 0 || depth < cell->depth)
            *cell = (depth_pair){pixel->depth, depth};
    }
    for (size_t i = 0; i < MOST_PAIRS; i++)
        if (pairs->all[i].depth > 0)
            pairs->all[pairs->count++] = pairs->all[i];
    pairs->count = pairs->count < LEAST_PAIRS ? 0 : pairs->count;
}

/* That of one depth for the whole picture, which a fit must beat to show that its map says
 * anything. */
static double misfit_of_flat(const map_pairs *pairs)
{
    double depths[MOST_PAIRS];
    for (size_t i = 0; i < pairs->count; i++)
        depths[i] = pairs->all[i].depth;
    return summed_misfit(pairs, (depth_fit){.offset = quantile_nearest(depths, pairs->count, 0.5)});
}

/* Of the lines through two pairs drawn at random, the best (Torr and Zisserman 2000). */
static depth_fit fit_alone(const map_pairs *pairs)
{
    uint64_t key = random_key(0, 0, "depth scale");
    depth_fit best = {0};
    double least = INFINITY;
    for (uint64_t trial = 0; pairs->count && trial < 2 * (uint64_t)TRIALS; trial++) {
        depth_pair a = pairs->all[random_below(key, 2 * trial, (uint32_t)pairs->count)];
        depth_pair b = pairs->all[random_below(key, 2 * trial + 1, (uint32_t)pairs->count)];
        depth_fit fit = {.is_inverse = trial % 2};
        double from = fit.is_inverse ? 1 / a.depth : a.depth;
        fit.scale = ((fit.is_inverse ? 1 / b.depth : b.depth) - from) / (b.value - a.value);
        fit.offset = from - fit.scale * a.value;
        double misfit = fit.scale > 0 && isfinite(fit.scale) ? summed_misfit(pairs, fit) : INFINITY;
        if (misfit < least)
            least = misfit, best = fit;
    }
    return best;
}

/* The median over the maps of each one's median, and their relative deviation from that. */
static bool find_common_scale(const map_pairs *pairs, size_t count, double *scale, double *scatter,
                              mote_error *err)
{
    double *medians = allocate(count, sizeof *medians, err), ratios[MOST_PAIRS];
    TRY(medians);
    size_t found = 0;
    for (const map_pairs *own = pairs; own < pairs + count; own++) {
        for (size_t i = 0; i < own->count; i++)
            ratios[i] = own->all[i].depth / own->all[i].value;
        if (own->count)
            medians[found++] = quantile_nearest(ratios, own->count, 0.5);
    }
    *scale = quantile_nearest(medians, found, 0.5);
    for (size_t i = 0; i < found; i++)
        medians[i] = fabs(medians[i] / *scale - 1);
    *scatter = quantile_nearest(medians, found, 0.5);
    free(medians);
    return true;
}

/* A fit without a scale drops the map. */
static void apply_fit(sensor_map *map, depth_fit fit, float weight)
{
    if (fit.scale == 0) {
        free(map->pixels);
        map->pixels = NULL;
    }
    for (size_t i = 0; map->pixels && i < (size_t)map->width * map->height; i++) {
        sensed_pixel *pixel = &map->pixels[i];
        double depth = fitted(fit, pixel->depth);
        *pixel = depth > 0 && depth < CAPTURE_MAX_COORDINATE
                     ? (sensed_pixel){(float)depth, weight * pixel->weight}
                     : (sensed_pixel){0};
    }
}

static void choose_fit(sensor_depths *depths, const map_pairs *pairs, double scale, double scatter,
                       const mote_log *log)
{
    depth_fit common = {.scale = scale};
    double count = 0, together = 0, alone = 0, flat = 0;
    for (size_t i = 0; i < depths->count; i++) {
        count += (double)pairs[i].count;
        together += summed_misfit(&pairs[i], common);
        alone += summed_misfit(&pairs[i], pairs[i].own);
        flat += misfit_of_flat(&pairs[i]);
    }
    bool is_relative = scatter > WIDEST_SCATTER || together >= WORST_MISFIT * count;
    if (is_relative && !(alone < WORST_MISFIT * flat)) {
        notice(log, "the depth maps are left out, since no scale fits them to the scene's points; "
                    "check that each is in line with its photo");
        common.scale = 0;
        is_relative = false;
    } else if (is_relative) {
        announce(log,
                 "the depth maps have no common scale, so each is fitted to the scene's points");
    } else if (scale != 1) {
        announce(log, "the depth maps are multiplied by %.4g, to fit the scene's points", scale);
    }
    for (size_t i = 0; i < depths->count; i++)
        apply_fit(&depths->maps[i], is_relative ? pairs[i].own : common,
                  is_relative ? RELATIVE_WEIGHT : 1);
}

bool sensor_fit_scale(sensor_depths *depths, const dataset *data, photo_cache *photos,
                      const mote_log *log, mote_error *err)
{
    size_t found = data->point_count ? 0 : STEREO_POINTS;
    dataset_point *matched = allocate(found, sizeof *matched, err);
    map_pairs *pairs = allocate(depths->count, sizeof *pairs, err);
    bool ok = matched && pairs &&
              (!found || stereo_points(data, photos, random_key(0, 0, "depth scale"), true, matched,
                                       &found, err));
    for (size_t i = 0; ok && i < depths->count; i++) {
        gather_pairs(&depths->maps[i], data,
                     found ? (position_list){&matched->position, sizeof *matched, found}
                           : dataset_point_positions(data),
                     &pairs[i]);
        pairs[i].own = fit_alone(&pairs[i]);
    }
    double scale, scatter;
    if ((ok = ok && find_common_scale(pairs, depths->count, &scale, &scatter, err)))
        choose_fit(depths, pairs,
                   fabs(scale - 1) < (found ? SAME_BY_STEREO : SAME_BY_POINTS) ? 1 : scale, scatter,
                   log);
    free(matched);
    free(pairs);
    return ok;
}
