#include "sfm/tracks.h"

#include "base/alloc.h"
#include "base/random.h"
#include "base/thread.h"
#include "geometry/matrix.h"
#include "sfm/buckets.h"
#include "sfm/minimal.h"

enum {
    TRIALS = 16,
    TRACKS_PER_TASK = 1024,
    LONG_TRACK = 8, /* a longer one is no better, and its cost grows with the square */
};

#define END UINT32_MAX
#define MIN_ANGLE (1.0 * DEGREE) /* between a point's rays */

/* Disjoint sets of features, each also a list in ascending order from its root. */
typedef struct joining {
    uint32_t *sets, *next, *photos;
} joining;

static bool share_a_photo(const joining *work, uint32_t a, uint32_t b)
{
    while (a != END && b != END && work->photos[a] != work->photos[b])
        *(a < b ? &a : &b) = work->next[MIN(a, b)];
    return a != END && b != END;
}

/* Weaker pairs come later, so it is theirs that are refused when matches contradict each other. */
static void join(const joining *work, uint32_t a, uint32_t b)
{
    a = sets_root(work->sets, a);
    b = sets_root(work->sets, b);
    if (share_a_photo(work, a, b))
        return;
    sets_join(work->sets, a, b);
    for (uint32_t last = MIN(a, b), other = MAX(a, b); other != END; last = work->next[last]) {
        uint32_t own = work->next[last];
        work->next[last] = MIN(own, other);
        other = MAX(own, other);
    }
}

static bool list_tracks(reconstruction *scene, const joining *work, mote_error *err)
{
    size_t tracks = 0, links = 0;
    for (uint32_t i = 0; i < scene->feature_count; i++) {
        tracks += work->sets[i] == i && work->next[i] != END;
        links += work->next[i] != END;
    }
    free(scene->tracks);
    free(scene->observations);
    scene->track_count = 0;
    scene->tracks = allocate(tracks, sizeof *scene->tracks, err);
    observation *seen = scene->observations = allocate(tracks + links, sizeof *seen, err);
    TRY(scene->tracks && seen);
    for (uint32_t i = 0; i < scene->feature_count; i++) {
        if (work->sets[i] != i || work->next[i] == END)
            continue;
        track *added = &scene->tracks[scene->track_count++];
        added->observations = seen;
        for (uint32_t k = i; k != END; k = work->next[k], added->length++)
            *seen++ =
                (observation){work->photos[k], k - scene->photos[work->photos[k]].first_feature};
    }
    return true;
}

bool tracks_join(reconstruction *scene, const view_graph *graph, mote_error *err)
{
    uint32_t count = scene->feature_count;
    joining work = {sets_create(count, err), allocate(count, sizeof(uint32_t), err),
                    allocate(count, sizeof(uint32_t), err)};
    bool ok = work.sets && work.next && work.photos;
    for (uint32_t photo = 0, i = 0; ok && photo < scene->photo_count; photo++) {
        for (uint32_t end = i + scene->photos[photo].feature_count; i < end; i++) {
            work.photos[i] = photo;
            work.next[i] = END;
        }
    }
    for (const view_edge *edge = graph->edges; ok && edge < graph->edges + graph->count; edge++)
        for (uint32_t i = 0; edge->inlier_count && i < edge->pair->count; i++)
            if (edge->is_inlier[i])
                join(&work, feature_number(scene, matched_feature(edge->pair, i, 0)),
                     feature_number(scene, matched_feature(edge->pair, i, 1)));
    ok = ok && list_tracks(scene, &work, err);
    free(work.sets);
    free(work.next);
    free(work.photos);
    return ok;
}

static vec3 centre_of(const reconstruction *scene, observation seen)
{
    return scene->photos[seen.photo].pose.centre;
}

/* The point nearest to all the rays; and then again, with each distance taken as an angle. */
static bool intersect(const reconstruction *scene, const observation *seen, uint32_t count,
                      vec3 *point)
{
    for (int pass = 0; pass < (count > 2 ? 2 : 1); pass++) {
        symmetric normal = {0};
        vec3 sum = {0};
        for (uint32_t i = 0; i < count; i++) {
            vec3 ray = observed_world_ray(scene, seen[i]), centre = centre_of(scene, seen[i]);
            double distance = pass ? vec3_distance(*point, centre) : 1;
            double weight = 1 / (distance * distance);
            symmetric_add_outer(&normal, ray, -weight);
            for (size_t axis = 0; axis < 3; axis++)
                normal.rows[axis] = vec3_add_scaled(normal.rows[axis], vec3_axis(axis), weight);
            sum = vec3_add_scaled(sum, vec3_reject(centre, ray), weight);
        }
        TRY(symmetric_solve(&normal, sum, 0, point));
    }
    return true;
}

static bool fits(const reconstruction *scene, observation seen, vec3 point, double tolerance)
{
    const sfm_photo *photo = &scene->photos[seen.photo];
    double angle = tolerance * intrinsics_pixel_angle(&scene->cameras[photo->camera]);
    return photo->is_placed &&
           ray_error(observed_ray(scene, seen), pose_point(&photo->pose, point)) < angle * angle;
}

static uint32_t count_fitting(const reconstruction *scene, const track *whole, vec3 point,
                              double tolerance)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < whole->length; i++)
        count += fits(scene, whole->observations[i], point, tolerance);
    return count;
}

/* Shortens the track to those that fit its point. The rest follow them. */
static void keep_fitting(const reconstruction *scene, track *whole, double tolerance)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < whole->length; i++) {
        observation seen = whole->observations[i];
        if (fits(scene, seen, whole->point, tolerance)) {
            whole->observations[i] = whole->observations[kept];
            whole->observations[kept++] = seen;
        }
    }
    whole->length = kept;
}

/* The ray farthest from the first, and then that farthest from it, are nearly the widest pair. */
static bool has_parallax(const reconstruction *scene, const track *whole)
{
    for (uint32_t pass = 0, from = 0; whole->length > 1 && pass < 2; pass++) {
        vec3 ray = vec3_unit(vec3_sub(whole->point, centre_of(scene, whole->observations[from])));
        double widest = 0;
        for (uint32_t i = 0; i < whole->length; i++) {
            double apart =
                ray_error(ray, vec3_sub(whole->point, centre_of(scene, whole->observations[i])));
            if (apart > MIN_ANGLE * MIN_ANGLE)
                return true;
            from = apart > widest ? i : from;
            widest = fmax(widest, apart);
        }
    }
    return false;
}

/* The part of a track that agrees on a point, by RANSAC if not all of it does. */
static track find_consensus(const reconstruction *scene, track whole, double tolerance)
{
    uint32_t most = 0;
    vec3 point;
    if (intersect(scene, whole.observations, whole.length, &whole.point))
        most = count_fitting(scene, &whole, whole.point, tolerance);
    if (most == whole.length)
        return whole;
    uint32_t trials = whole.length > 2 ? MIN(TRIALS, 2 * whole.length) : 0;
    for (uint32_t trial = 0; trial < trials; trial++) {
        uint32_t two[2];
        draw_sample(scene->seed + feature_number(scene, *whole.observations), trial, whole.length,
                    2, two);
        if (!intersect(scene,
                       (observation[]){whole.observations[two[0]], whole.observations[two[1]]}, 2,
                       &point))
            continue;
        uint32_t count = count_fitting(scene, &whole, point, tolerance);
        whole.point = count > most ? point : whole.point;
        most = MAX(most, count);
    }
    keep_fitting(scene, &whole, tolerance);
    if (whole.length > 2 && intersect(scene, whole.observations, whole.length, &point))
        whole.point = point;
    return whole;
}

typedef struct triangulation {
    const reconstruction *scene;
    double tolerance;
    track *parts; /* a place for every two observations */
} triangulation;

static bool triangulate_some(void *user, size_t task, mote_error *err)
{
    (void)err;
    const triangulation *work = user;
    const reconstruction *scene = work->scene;
    for (size_t i = task * TRACKS_PER_TASK;
         i < MIN((task + 1) * TRACKS_PER_TASK, scene->track_count); i++) {
        for (track rest = scene->tracks[i]; rest.length > 1;) {
            track part = find_consensus(scene, rest, work->tolerance);
            if (part.length < 2)
                break;
            if (has_parallax(scene, &part))
                work->parts[(part.observations - scene->observations) / 2] = part;
            rest.observations += part.length;
            rest.length -= part.length;
        }
    }
    return true;
}

bool tracks_triangulate(reconstruction *scene, double tolerance, mote_error *err)
{
    size_t places = 0;
    for (const track *at = scene->tracks; at < scene->tracks + scene->track_count; at++)
        places = MAX(places, (size_t)(at->observations + at->length - scene->observations) / 2);
    triangulation work = {scene, tolerance, allocate(places, sizeof(track), err)};
    bool ok = work.parts && parallel_for(divide_up(scene->track_count, TRACKS_PER_TASK),
                                         triangulate_some, &work, err);
    free(scene->tracks);
    scene->tracks = work.parts;
    scene->track_count = 0;
    for (size_t i = 0; ok && i < places; i++)
        if (work.parts[i].length)
            scene->tracks[scene->track_count++] = work.parts[i];
    return ok;
}

void tracks_filter(reconstruction *scene, double tolerance)
{
    uint32_t kept = 0;
    for (track *at = scene->tracks; at < scene->tracks + scene->track_count; at++) {
        keep_fitting(scene, at, tolerance);
        if (has_parallax(scene, at))
            scene->tracks[kept++] = *at;
    }
    scene->track_count = kept;
}

static bool serves_a_photo(const track *offered, uint32_t *counts, uint32_t per_photo)
{
    bool is_wanted = false;
    for (uint32_t i = 0; i < offered->length; i++)
        is_wanted |= counts[offered->observations[i].photo] < per_photo;
    for (uint32_t i = 0; is_wanted && i < offered->length; i++)
        counts[offered->observations[i].photo]++;
    return is_wanted;
}

/* Among equals they are offered at random, so that those of a photo spread over it. */
bool tracks_choose(reconstruction *scene, uint32_t per_photo, uint32_t *count, mote_error *err)
{
    uint32_t total = scene->track_count;
    uint32_t *counts = allocate(scene->photo_count, sizeof *counts, err);
    uint32_t *order = allocate(total, sizeof *order, err);
    bool *is_chosen = allocate(total, sizeof *is_chosen, err);
    bool ok = counts && order && is_chosen;
    if (ok)
        random_permutation(random_key(scene->seed, 0, "tracks"), order, total);
    for (uint32_t length = LONG_TRACK; ok && length >= 2; length--)
        for (uint32_t i = 0; i < total; i++)
            if (MIN(scene->tracks[order[i]].length, LONG_TRACK) == length)
                is_chosen[order[i]] = serves_a_photo(&scene->tracks[order[i]], counts, per_photo);
    *count = 0;
    for (uint32_t i = 0; ok && i < total; i++) {
        if (!is_chosen[i])
            continue;
        track chosen = scene->tracks[i];
        scene->tracks[i] = scene->tracks[*count];
        scene->tracks[(*count)++] = chosen;
    }
    free(counts);
    free(order);
    free(is_chosen);
    return ok;
}
