/*
 * A pair says little of its two focal lengths, but much of their ratio. So each ratio of a range is
 * tried on a pair, and the photos get the focal lengths that suit all pairs best.
 */
#include "sfm/zoom.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/thread.h"
#include "sfm/calibration.h"
#include "sfm/pair_sample.h"

enum {
    PAIRS_PER_REPORT = 64,
    SWEEPS = 300,
};

#define USUAL_ERROR 0.1 /* of a ratio's logarithm */
#define ANCHORING 1e-3

typedef struct pair_ratio {
    const photo_pair *pair;
    double logarithm; /* of the second photo's zoom over the first's */
    double weight;    /* how much worse the ratios beside it are */
} pair_ratio;

typedef struct ratio_search {
    const reconstruction *scene;
    pair_ratio *ratios;
} ratio_search;

static intrinsics zoomed(const intrinsics *cam, double logarithm)
{
    intrinsics changed = *cam;
    intrinsics_reset(&changed, intrinsics_likely_focal(cam) * portable_exp(logarithm));
    return changed;
}

static bool find_ratio(void *user, size_t index, mote_error *err)
{
    (void)err;
    const ratio_search *work = user;
    pair_ratio *ratio = &work->ratios[index];
    const uint32_t *photos = ratio->pair->photos;
    double costs[FOCAL_CANDIDATES];
    size_t best = 0;
    for (size_t i = 0; i < FOCAL_CANDIDATES; i++) {
        intrinsics first = zoomed(camera_of_photo(work->scene, photos[0]), -focal_step(i) / 2);
        intrinsics second = zoomed(camera_of_photo(work->scene, photos[1]), focal_step(i) / 2);
        costs[i] = pair_sample_cost(work->scene, ratio->pair, &first, &second);
        best = costs[i] < costs[best] ? i : best;
    }
    ratio->logarithm = focal_step(best);
    /* The best at an end of the range is no minimum. */
    if (best >= 2 && best + 2 < FOCAL_CANDIDATES)
        ratio->weight = 1 - (costs[best] + 1) / (fmin(costs[best - 2], costs[best + 2]) + 1);
    return true;
}

typedef struct photo_zoom {
    double logarithm, pull, weight;
} photo_zoom;

/* By Jacobi's damped sweeps, with weights that give the L1 norm. */
static void average_ratios(const pair_ratio *ratios, size_t count, photo_zoom *zooms,
                           uint32_t photo_count)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (const pair_ratio *at = ratios; at < ratios + count; at++) {
            photo_zoom *first = &zooms[at->pair->photos[0]], *second = &zooms[at->pair->photos[1]];
            double error = at->logarithm - (second->logarithm - first->logarithm);
            double weight = at->weight / (1 + fabs(error) / USUAL_ERROR);
            first->pull -= weight * error;
            second->pull += weight * error;
            first->weight += weight;
            second->weight += weight;
        }
        for (photo_zoom *at = zooms; at < zooms + photo_count; at++)
            *at = (photo_zoom){.logarithm =
                                   at->logarithm + 0.8 * (at->pull - ANCHORING * at->logarithm) /
                                                       (at->weight + ANCHORING)};
    }
}

bool zoom_guess_from_pairs(reconstruction *scene, const pair_list *pairs, mote_error *err)
{
    pair_ratio *ratios = allocate(pairs->count, sizeof *ratios, err);
    photo_zoom *zooms = allocate(scene->photo_count, sizeof *zooms, err);
    bool ok = ratios && zooms;
    size_t count = 0;
    for (size_t i = 0; ok && i < pairs->count; i++)
        if (pairs->pairs[i].count >= MIN_SAMPLED_MATCHES)
            ratios[count++].pair = &pairs->pairs[i];
    for (size_t first = 0; ok && first < count; first += PAIRS_PER_REPORT)
        ok = progress_report(&scene->progress, "zoom of pair", first, count, err) &&
             parallel_for(MIN(count - first, PAIRS_PER_REPORT), find_ratio,
                          &(ratio_search){scene, ratios + first}, err);
    ok = ok && reconstruction_separate_cameras(scene, err);
    if (ok)
        average_ratios(ratios, count, zooms, scene->photo_count);
    for (uint32_t i = 0; ok && i < scene->photo_count; i++)
        scene->cameras[i].guessed_focal =
            zoomed(&scene->cameras[i], zooms[i].logarithm).values[INTRINSIC_FOCAL];
    free(ratios);
    free(zooms);
    return ok && calibrate_together(scene, pairs, err);
}
