/*
 * A tripod's wobble shifts the whole backdrop alike, where a step would show its depth. Matches
 * that shift so are joined into sets, and the sets that stay in one spot through many photos are
 * the backdrop. Lengths are in diagonals.
 */
#include "sfm/backdrop.h"

#include "base/alloc.h"
#include "geometry/quantile.h"
#include "sfm/buckets.h"
#include "sfm/two_view.h"

enum {
    GRID = 64,       /* cells to a diagonal */
    MIN_LASTING = 4, /* photos, and a tenth of them all */
    MIN_SHIFTS = 30, /* for each photo, both of the backdrop and of the subject */
};

#define STILL_WITHIN 1.0 /* pixels */
#define FITS_WITHIN 2.0  /* pixels */
#define MOSTLY 0.75
#define MAX_WOBBLE 0.06
#define UNEVENNESS 0.25 /* of a shift: a turn moves a photo's edges more than its middle */

/* Where a set's features lie. */
typedef struct spot {
    float low[2], high[2];
    uint32_t count;
} spot;

typedef struct backdrop {
    const reconstruction *scene;
    const pair_list *list;
    bool *is_backdrop; /* for each feature */

    vec3 *wobbles; /* for each pair; not finite where it has none */
    double reach;  /* the longest that counts */
    uint32_t *sets;
    spot *spots; /* by a set's root */
} backdrop;

static double pixel_of(const reconstruction *scene, const photo_pair *pair)
{
    const intrinsics *cam = camera_of_photo(scene, pair->photos[0]);
    return cam->pixel / intrinsics_diagonal(cam);
}

static vec3 shift_of(const reconstruction *scene, const photo_pair *pair, uint32_t index)
{
    const feature *a = observed_feature(scene, matched_feature(pair, index, 0));
    const feature *b = observed_feature(scene, matched_feature(pair, index, 1));
    return vec3_scale((vec3){b->x - a->x, b->y - a->y, 0},
                      1 / intrinsics_diagonal(camera_of_photo(scene, pair->photos[0])));
}

static double tolerance_of(const reconstruction *scene, const photo_pair *pair, vec3 wobble)
{
    return STILL_WITHIN * pixel_of(scene, pair) + UNEVENNESS * vec3_length(wobble);
}

/* What most of the short shifts are like. It counts the long ones. */
static vec3 find_wobble(const reconstruction *scene, const photo_pair *pair, vec3 *shifts,
                        uint64_t *long_count)
{
    const vec3 none = {INFINITY, 0, 0};
    size_t count = 0, alike = 0;
    for (uint32_t i = 0; i < pair->count; i++) {
        shifts[count] = shift_of(scene, pair, i);
        count += vec3_length(shifts[count]) < MAX_WOBBLE;
    }
    *long_count += pair->count - count;
    if (count < MIN_SHIFTS)
        return none;
    vec3 wobble = quantile_per_axis((position_list){shifts, sizeof *shifts, count}, 0.5);
    double tolerance = tolerance_of(scene, pair, wobble);
    for (size_t i = 0; i < count; i++)
        alike += vec3_distance(shifts[i], wobble) < tolerance;
    return 2 * alike > count ? wobble : none;
}

/*
 * The reach stays zero unless many pairs wobble, and something moves further. It leaves out the few
 * that shift much more, as when the tripod is raised.
 */
static bool find_wobbles(backdrop *work, mote_error *err)
{
    const pair_list *list = work->list;
    vec3 *shifts = allocate(MAX_FEATURES, sizeof *shifts, err);
    double *lengths = allocate(list->count, sizeof *lengths, err);
    bool ok = shifts && lengths;
    uint64_t long_count = 0;
    size_t count = 0;
    for (size_t i = 0; ok && i < list->count; i++) {
        work->wobbles[i] = find_wobble(work->scene, &list->pairs[i], shifts, &long_count);
        lengths[count] = vec3_length(work->wobbles[i]) + pixel_of(work->scene, &list->pairs[i]);
        count += isfinite(lengths[count]) != 0;
    }
    if (4 * count > list->count && long_count >= (uint64_t)MIN_SHIFTS * work->scene->photo_count)
        work->reach = 3 * quantile_nearest(lengths, count, 0.5);
    free(shifts);
    free(lengths);
    return ok;
}

static void join_matches(const backdrop *work, const photo_pair *pair, vec3 wobble)
{
    const reconstruction *scene = work->scene;
    double tolerance = tolerance_of(scene, pair, wobble);
    for (uint32_t i = 0; vec3_length(wobble) < work->reach && i < pair->count; i++)
        if (vec3_distance(shift_of(scene, pair, i), wobble) < tolerance)
            sets_join(work->sets, feature_number(scene, matched_feature(pair, i, 0)),
                      feature_number(scene, matched_feature(pair, i, 1)));
}

static spot *spot_of(const backdrop *work, const sfm_photo *photo, uint32_t index)
{
    return &work->spots[sets_root(work->sets, photo->first_feature + index)];
}

static void add_to_spots(const backdrop *work, const sfm_photo *photo)
{
    float scale = (float)(1 / intrinsics_diagonal(&work->scene->cameras[photo->camera]));
    for (uint32_t i = 0; i < photo->feature_count; i++) {
        spot *at = spot_of(work, photo, i);
        const float place[] = {scale * photo->features[i].x, scale * photo->features[i].y};
        for (size_t axis = 0; axis < 2; axis++) {
            at->low[axis] = at->count ? fminf(at->low[axis], place[axis]) : place[axis];
            at->high[axis] = fmaxf(at->high[axis], place[axis]);
        }
        at->count++;
    }
}

static bool stays(const backdrop *work, const spot *at)
{
    return at->count >= MAX(MIN_LASTING, work->scene->photo_count / 10) &&
           fmaxf(at->high[0] - at->low[0], at->high[1] - at->low[1]) <
               fmin(2 * work->reach, 2 * MAX_WOBBLE);
}

static size_t cell_of(const intrinsics *cam, const feature *at, int right, int down)
{
    double scale = GRID / intrinsics_diagonal(cam);
    double column = floor(scale * at->x) + right, row = floor(scale * at->y) + down;
    return (size_t)fmin(fmax(row, 0), GRID - 1) * GRID + (size_t)fmin(fmax(column, 0), GRID - 1);
}

/* The features beside those that stay are on the backdrop too, or on the subject's outline. */
static void mark_features(const backdrop *work, const sfm_photo *photo)
{
    const intrinsics *cam = &work->scene->cameras[photo->camera];
    bool is_covered[GRID * GRID] = {0};
    for (uint32_t i = 0; i < photo->feature_count; i++) {
        if (!stays(work, spot_of(work, photo, i)))
            continue;
        for (int down = -1; down <= 1; down++)
            for (int right = -1; right <= 1; right++)
                is_covered[cell_of(cam, &photo->features[i], right, down)] = true;
    }
    for (uint32_t i = 0; i < photo->feature_count; i++)
        work->is_backdrop[photo->first_feature + i] =
            is_covered[cell_of(cam, &photo->features[i], 0, 0)];
}

static bool find_features(backdrop *work, mote_error *err)
{
    const reconstruction *scene = work->scene;
    TRY((work->sets = sets_create(scene->feature_count, err)) &&
        (work->spots = allocate(scene->feature_count, sizeof *work->spots, err)));
    for (size_t i = 0; i < work->list->count; i++)
        join_matches(work, &work->list->pairs[i], work->wobbles[i]);
    for (uint32_t i = 0; i < scene->photo_count; i++)
        add_to_spots(work, &scene->photos[i]);
    for (uint32_t i = 0; i < scene->photo_count; i++)
        mark_features(work, &scene->photos[i]);
    return true;
}

static bool find_backdrop(backdrop *work, mote_error *err)
{
    work->wobbles = allocate(work->list->count, sizeof *work->wobbles, err);
    bool ok =
        work->wobbles && find_wobbles(work, err) && (work->reach == 0 || find_features(work, err));
    free(work->wobbles);
    free(work->sets);
    free(work->spots);
    return ok;
}

static bool is_unmoved(const reconstruction *scene, const photo_pair *pair, uint32_t index)
{
    return vec3_length(shift_of(scene, pair, index)) < STILL_WITHIN * pixel_of(scene, pair);
}

static bool is_still(const backdrop *work, const photo_pair *pair, uint32_t index)
{
    const reconstruction *scene = work->scene;
    return is_unmoved(scene, pair, index) ||
           work->is_backdrop[feature_number(scene, matched_feature(pair, index, 0))] ||
           work->is_backdrop[feature_number(scene, matched_feature(pair, index, 1))];
}

/* The others keep their order. */
static void move_still_to_end(const backdrop *work, photo_pair *pair)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pair->count; i++) {
        if (is_still(work, pair, i))
            continue;
        match moving = pair->matches[i];
        pair->matches[i] = pair->matches[kept];
        pair->matches[kept++] = moving;
    }
    pair->still_count = pair->count - kept;
    pair->count = kept;
}

bool backdrop_set_aside(const reconstruction *scene, pair_list *pairs, bool allows_wobble,
                        mote_error *err)
{
    for (photo_pair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++) {
        pair->count += pair->still_count;
        pair->still_count = 0;
    }
    backdrop work = {scene, pairs,
                     .is_backdrop = allocate(scene->feature_count, sizeof(bool), err)};
    bool ok = work.is_backdrop && (!allows_wobble || find_backdrop(&work, err));
    for (size_t i = 0; ok && i < pairs->count; i++)
        move_still_to_end(&work, &pairs->pairs[i]);
    free(work.is_backdrop);
    return ok;
}

bool backdrop_is_scenery(const reconstruction *scene, const pair_list *pairs)
{
    uint64_t set_aside = 0, judged = 0, fitting = 0;
    for (const photo_pair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++) {
        const sfm_photo *a = &scene->photos[pair->photos[0]], *b = &scene->photos[pair->photos[1]];
        relative_pose motion = two_view_between(&a->pose, &b->pose);
        double tolerance = FITS_WITHIN * intrinsics_pixel_angle(&scene->cameras[a->camera]);
        for (uint32_t i = pair->count; i < pair->count + pair->still_count; i++) {
            if (is_unmoved(scene, pair, i))
                continue;
            set_aside++;
            if (!a->is_placed || !b->is_placed)
                continue;
            judged++;
            fitting += two_view_agrees(&motion, matched_rays(scene, pair, i), tolerance);
        }
    }
    return set_aside && (double)fitting >= MOSTLY * (double)judged;
}
