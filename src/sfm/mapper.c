/*
 * The order of Pan and others 2024: relative poses, rotations, then centres and points together,
 * and bundle adjustment. Here the centres start from a convex problem, and not at random.
 */
#include "sfm/mapper.h"

#include "base/alloc.h"
#include "sfm/adjustment.h"
#include "sfm/backdrop.h"
#include "sfm/buckets.h"
#include "sfm/calibration.h"
#include "sfm/resection.h"
#include "sfm/tracks.h"
#include "sfm/zoom.h"

enum {
    MAX_STARTS = 3,
    MAX_GROWTHS = 12,
    /* Observations of each photo. */
    FOR_CENTRES = 120,
    FOR_DRAFTS = 250,
    FOR_RESULT = 1000,
    MIN_SHARED = 10, /* points that tie one photo to another, if a third sees them too */
    MIN_STILL = 30,
};

/* Tolerances, in pixels. */
#define ROUGH 20.0
#define LOOSE 8.0
#define TIGHT 3.0
/* How far adjustment may move a ray before the relative poses are worth finding again. */
#define RESTART_ANGLE (1.5 * DEGREE)
#define NEARLY_ALL 0.9

static const adjustment convex_centres = {distance_from_ray, ADJUST_CENTRES, 0.02, false, 30, 3e-3};
static const adjustment centres = {angle_from_ray, ADJUST_CENTRES, ROUGH, true, 20, 3e-3};
static const adjustment poses = {distance_in_photo, ADJUST_POSES, 2, false, 20, 1e-2};
static const adjustment lenses = {distance_in_photo, ADJUST_LENSES, 1, false, 20, 2e-3};
/* A few false matches would bend a long chain of photos, so from here on they count for nothing. */
static const adjustment draft = {distance_in_photo, ADJUST_LENSES, 2.5, true, 20, 2e-3};
static const adjustment result = {distance_in_photo, ADJUST_EVERYTHING, 1.5, true, 20, 5e-4};
static const adjustment points = {distance_in_photo, ADJUST_POINTS, 0.5, false, 3, 1e-3};

static bool adjust_some(reconstruction *scene, uint32_t per_photo, const adjustment *plan,
                        mote_error *err)
{
    uint32_t count;
    return tracks_choose(scene, per_photo, &count, err) && adjust(scene, count, plan, err);
}

static bool find_points(reconstruction *scene, const view_graph *graph, double tolerance,
                        mote_error *err)
{
    return tracks_join(scene, graph, err) && tracks_triangulate(scene, tolerance, err);
}

/* With known poses, a weak pair is of use too, and a false one shows. */
static bool find_points_anew(reconstruction *scene, view_graph *graph, double tolerance,
                             mote_error *err)
{
    return view_graph_follow_poses(graph, scene, tolerance, err) &&
           find_points(scene, graph, tolerance, err);
}

static void count_pairs(const view_graph *graph, mapping_report *report)
{
    *report = (mapping_report){0};
    for (const view_edge *edge = graph->edges; edge < graph->edges + graph->count; edge++) {
        report->linked_pairs += edge->inlier_count > 0;
        report->turning_pairs += edge->only_turns;
    }
}

static bool start(reconstruction *scene, view_graph *graph, mapping_report *report, mote_error *err)
{
    uint32_t count;
    TRY(view_graph_estimate(graph, scene, err));
    count_pairs(graph, report);
    TRY(average_rotations(scene, graph, &report->pieces, err));
    return tracks_join(scene, graph, err) && tracks_choose(scene, FOR_CENTRES, &count, err) &&
           adjust(scene, count, &convex_centres, err) && adjust(scene, count, &centres, err) &&
           find_points(scene, graph, ROUGH, err) && adjust_some(scene, FOR_CENTRES, &poses, err) &&
           find_points(scene, graph, ROUGH, err) && adjust_some(scene, FOR_CENTRES, &lenses, err) &&
           find_points(scene, graph, LOOSE, err) && adjust_some(scene, FOR_DRAFTS, &draft, err);
}

/* The mean, over the photos, of how far the ray near a corner has moved. */
static double change_of_cameras(const reconstruction *scene, const intrinsics *before)
{
    double sum = 0;
    for (uint32_t i = 0; i < scene->photo_count; i++) {
        const intrinsics *now = camera_of_photo(scene, i);
        double x = 0.1 * now->width, y = 0.1 * now->height;
        sum += vec3_distance(intrinsics_ray(now, x, y),
                             intrinsics_ray(&before[scene->photos[i].camera], x, y));
    }
    return sum / scene->photo_count;
}

static bool start_until_settled(reconstruction *scene, view_graph *graph, mapping_report *report,
                                mote_error *err)
{
    intrinsics *before = allocate(scene->camera_count, sizeof *before, err);
    bool ok = before, is_settled = false;
    for (int round = 0; ok && !is_settled && round < MAX_STARTS; round++) {
        for (uint32_t i = 0; i < scene->camera_count; i++)
            before[i] = scene->cameras[i];
        ok = start(scene, graph, report, err);
        is_settled = change_of_cameras(scene, before) < RESTART_ANGLE;
    }
    free(before);
    return ok;
}

/* Points that only two photos see leave the distance between those open. */
static bool keep_rigid_piece(reconstruction *scene, const view_graph *graph, double tolerance,
                             mote_error *err)
{
    uint32_t *numbers = reconstruction_number_features(scene, 3, err),
             *sets = sets_create(scene->photo_count, err);
    bool ok = numbers && sets;
    for (const view_edge *edge = graph->edges; ok && edge < graph->edges + graph->count; edge++) {
        const photo_pair *pair = edge->pair;
        uint32_t shared = 0;
        for (uint32_t i = 0; i < pair->count && shared < MIN_SHARED; i++) {
            uint32_t number = numbers[feature_number(scene, matched_feature(pair, i, 0))];
            shared +=
                number && number == numbers[feature_number(scene, matched_feature(pair, i, 1))];
        }
        if (shared == MIN_SHARED)
            sets_join(sets, pair->photos[0], pair->photos[1]);
    }
    ok = ok && place_largest_piece(scene, sets, &(piece_sizes){0}, err);
    tracks_filter(scene, tolerance);
    free(numbers);
    free(sets);
    return ok;
}

/* Takes out the photos that fit badly, and then adds all that can be placed among the rest. */
static bool grow(reconstruction *scene, view_graph *graph, mote_error *err)
{
    for (uint32_t round = 0, before = 0; round < MAX_GROWTHS; round++) {
        TRY(find_points_anew(scene, graph, TIGHT, err) &&
            keep_rigid_piece(scene, graph, TIGHT, err));
        uint32_t count = reconstruction_placed_count(scene);
        if (count <= before || count == scene->photo_count)
            break;
        before = count;
        TRY(resect_unplaced(scene, graph, err));
        if (reconstruction_placed_count(scene) == count)
            break;
        TRY(find_points_anew(scene, graph, LOOSE, err) &&
            adjust_some(scene, FOR_DRAFTS, &draft, err));
    }
    return true;
}

static bool finish(reconstruction *scene, view_graph *graph, mote_error *err)
{
    TRY(adjust_some(scene, FOR_DRAFTS, &result, err) &&
        find_points_anew(scene, graph, TIGHT, err) &&
        adjust_some(scene, FOR_RESULT, &result, err) &&
        adjust(scene, scene->track_count, &points, err));
    tracks_filter(scene, TIGHT);
    return keep_rigid_piece(scene, graph, TIGHT, err);
}

static bool is_placed(const reconstruction *scene, const photo_pair *pair)
{
    return scene->photos[pair->photos[0]].is_placed && scene->photos[pair->photos[1]].is_placed;
}

static void count_matches(const reconstruction *scene, const view_graph *graph,
                          mapping_report *report)
{
    for (const view_edge *edge = graph->edges; edge < graph->edges + graph->count; edge++) {
        report->still_pairs += edge->pair->still_count >= MAX(MIN_STILL, edge->pair->count / 3);
        if (!edge->only_turns && is_placed(scene, edge->pair)) {
            report->verified_matches += edge->verified_count;
            report->agreeing_matches += MIN(edge->inlier_count, edge->verified_count);
        }
    }
}

/* A photo is judged by its pair with the most matches, since repeated things fool the others. */
static bool count_contradicted(const reconstruction *scene, const pair_list *pairs,
                               mapping_report *report, mote_error *err)
{
    const photo_pair **strongest = allocate(scene->photo_count, sizeof(const photo_pair *), err);
    bool ok = strongest;
    for (const photo_pair *pair = pairs->pairs; ok && pair < pairs->pairs + pairs->count; pair++) {
        if (!is_placed(scene, pair))
            continue;
        for (size_t side = 0; side < 2; side++) {
            const photo_pair **best = &strongest[pair->photos[side]];
            *best = !*best || pair->count > (*best)->count ? pair : *best;
        }
    }
    for (uint32_t i = 0; ok && i < scene->photo_count; i++) {
        bool has_rival = false;
        ok = !strongest[i] || view_graph_find_rival(scene, strongest[i], &has_rival, err);
        report->contradicted_photos += has_rival;
    }
    free(strongest);
    return ok;
}

static bool place_all(reconstruction *scene, pair_list *pairs, view_graph *graph,
                      mapping_report *report, mote_error *err)
{
    TRY(reconstruction_cast_rays(scene, err) && start_until_settled(scene, graph, report, err));
    if (backdrop_is_scenery(scene, pairs))
        TRY(backdrop_set_aside(scene, pairs, false, err) &&
            start_until_settled(scene, graph, report, err));
    return grow(scene, graph, err);
}

/* From cameras that have their first values. */
static bool map_once(reconstruction *scene, pair_list *pairs, mapping_report *report,
                     mote_error *err)
{
    view_graph graph;
    bool zooms = false;
    bool ok = view_graph_create(&graph, pairs, err) &&
              place_all(scene, pairs, &graph, report, err) &&
              zoom_find_in_tracks(scene, &zooms, err) &&
              (!zooms || place_all(scene, pairs, &graph, report, err)) &&
              finish(scene, &graph, err) && count_contradicted(scene, pairs, report, err);
    if (ok)
        count_matches(scene, &graph, report);
    view_graph_free(&graph);
    return ok;
}

/*
 * A strong zoom makes photos or matches drop out. Where one has been found, a photo may still have
 * stuck at a wrong focal length.
 */
static bool may_hide_zoom(const reconstruction *scene, const reconstruction *given,
                          const mapping_report *report)
{
    if (scene->camera_count == scene->photo_count && given->camera_count < scene->photo_count)
        return true;
    return 2 * report->turning_pairs < report->linked_pairs &&
           (reconstruction_placed_count(scene) < NEARLY_ALL * report->pieces.largest ||
            (double)report->agreeing_matches < NEARLY_ALL * (double)report->verified_matches);
}

/* How many observations fit, of the points that more than two photos bear out. */
static double support_of(const reconstruction *scene)
{
    double sum = 0;
    for (const track *at = scene->tracks; at < scene->tracks + scene->track_count; at++)
        for (uint32_t i = 0; at->length > 2 && i < at->length; i++)
            sum += 1 - misfit_of(scene, at->observations[i], at->point);
    return sum;
}

/*
 * `zoomed` has the photos as they came. The two are exchanged if it does better; clearly so, if
 * that takes more cameras.
 */
static bool map_as_zoom(reconstruction *scene, reconstruction *zoomed, pair_list *pairs,
                        mapping_report *report, mote_error *err)
{
    mapping_report own;
    TRY(backdrop_set_aside(zoomed, pairs, true, err) && zoom_guess_from_pairs(zoomed, pairs, err) &&
        map_once(zoomed, pairs, &own, err));
    if (support_of(scene) <
        (scene->camera_count < zoomed->camera_count ? NEARLY_ALL : 1) * support_of(zoomed)) {
        reconstruction worse = *scene;
        *scene = *zoomed;
        *zoomed = worse;
        *report = own;
    }
    return true;
}

bool map_photos(reconstruction *scene, pair_list *pairs, bool separates, mapping_report *report,
                mote_error *err)
{
    reconstruction spare = {0};
    bool ok =
        reconstruction_count_features(scene, err) &&
        reconstruction_copy_photos(scene, &spare, err) &&
        backdrop_set_aside(scene, pairs, true, err) && calibrate_cameras(scene, pairs, err) &&
        (!separates || reconstruction_separate_cameras(scene, err)) &&
        map_once(scene, pairs, report, err) &&
        (!may_hide_zoom(scene, &spare, report) || map_as_zoom(scene, &spare, pairs, report, err));
    reconstruction_free(&spare);
    return ok;
}
