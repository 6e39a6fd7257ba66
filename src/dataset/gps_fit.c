/*
 * A receiver's errors drift together, and its heights are the worst, so a free fit can tilt a scene
 * by tens of degrees. The positions therefore first give only a scale, a heading and an offset.
 * They may also level the scene if they then prove to be accurate.
 */
#include "dataset/gps_fit.h"

#include "base/alloc.h"
#include "base/random.h"
#include "geometry/matrix.h"

enum {
    MIN_FIXES = 3,
    MIN_FIXES_FOR_TILT = 7,
    TRIALS = 128,
    REWEIGHTINGS = 12,
};

#define MIN_SPREAD 5.0 /* metres: a receiver at rest wanders as far */
#define MAX_ERROR 0.5  /* of the spread */
#define ROUNDING 0.01  /* metres */
/* The tilt that errors could cause, in radians, and the cosine of the greatest correction. */
#define MAX_TILT_DOUBT 0.035
#define LEAST_TILT_COSINE 0.985

typedef struct fitting {
    vec3 *cameras;  /* levelled, so that z is up */
    vec3 *recorded; /* metres east, north and up */
    double *weights, *scratch;
    size_t count;
} fitting;

typedef double error_measure(vec3 error);

static double horizontally(vec3 error)
{
    return vec3_length((vec3){error.x, error.y, 0});
}

static double vertically(vec3 error)
{
    return fabs(error.z);
}

static double in_space(vec3 error)
{
    return vec3_length(error);
}

static vec3 error_of(const fitting *work, const similarity *to_map, size_t i)
{
    return vec3_sub(work->recorded[i], similarity_point(to_map, work->cameras[i]));
}

static double median_error(const fitting *work, const similarity *to_map, error_measure *measure)
{
    for (size_t i = 0; i < work->count; i++)
        work->scratch[i] = measure(error_of(work, to_map, i));
    return quantile_interpolated(work->scratch, work->count, 0.5);
}

static vec3 weighted_mean(const fitting *work, const vec3 *points)
{
    vec3 sum = {0};
    double total = 0;
    for (size_t i = 0; i < work->count; i++) {
        sum = vec3_add_scaled(sum, points[i], work->weights[i]);
        total += work->weights[i];
    }
    return vec3_scale(sum, 1 / total);
}

/* As complex numbers, the scale and the heading are one factor. */
static similarity fit_heading(const fitting *work)
{
    vec3 from = weighted_mean(work, work->cameras), to = weighted_mean(work, work->recorded);
    vec3 factor = {0};
    double norm = 0;
    for (size_t i = 0; i < work->count; i++) {
        vec3 a = vec3_sub(work->cameras[i], from), b = vec3_sub(work->recorded[i], to);
        factor = vec3_add_scaled(factor, (vec3){a.x * b.x + a.y * b.y, a.x * b.y - a.y * b.x, 0},
                                 work->weights[i]);
        norm += work->weights[i] * (a.x * a.x + a.y * a.y);
    }
    if (vec3_is_zero(factor))
        return similarity_of_scale(0);
    vec3 x = vec3_unit(factor);
    similarity to_map = similarity_of_axes(x, (vec3){-x.y, x.x, 0}, vec3_axis(2),
                                           vec3_length(factor) / norm, (vec3){0});
    to_map.translation = vec3_sub(to, similarity_offset(&to_map, from));
    return to_map;
}

static similarity fit_freely(const fitting *work)
{
    return similarity_fit(work->cameras, work->recorded, work->weights, work->count);
}

/* The least median error among the fits to two positions. */
static similarity first_guess(const fitting *work)
{
    uint64_t key = random_key(0, 0, "positions on the map");
    similarity best = similarity_of_scale(0);
    double least = INFINITY;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        size_t a = random_below(key, 2 * trial, (uint32_t)work->count);
        size_t b = random_below(key, 2 * trial + 1, (uint32_t)work->count);
        similarity guess = fit_heading(&(fitting){(vec3[]){work->cameras[a], work->cameras[b]},
                                                  (vec3[]){work->recorded[a], work->recorded[b]},
                                                  (double[]){1, 1}, .count = 2});
        double error = median_error(work, &guess, horizontally);
        if (guess.scale > 0 && error < least) {
            least = error;
            best = guess;
        }
    }
    return best;
}

/* Reweighted least squares, with Geman and McClure's weights. */
static similarity refine(const fitting *work, similarity to_map,
                         similarity (*solve)(const fitting *), error_measure *measure)
{
    for (int round = 0; round < REWEIGHTINGS; round++) {
        double reach = 4 * median_error(work, &to_map, measure) + ROUNDING;
        for (size_t i = 0; i < work->count; i++) {
            double error = measure(error_of(work, &to_map, i)) / reach;
            work->weights[i] = 1 / ((1 + error * error) * (1 + error * error));
        }
        to_map = solve(work);
    }
    return to_map;
}

static similarity fit_level(const fitting *work)
{
    similarity to_map = refine(work, first_guess(work), fit_heading, horizontally);
    for (size_t i = 0; i < work->count; i++)
        work->scratch[i] = error_of(work, &to_map, i).z;
    to_map.translation.z += quantile_interpolated(work->scratch, work->count, 0.5);
    return to_map;
}

/* The deviation of the positions across their longest extent. A straight path has none. */
static double breadth(const fitting *work)
{
    vec3 middle = weighted_mean(work, work->recorded);
    symmetric scatter = {0};
    double total = 0;
    for (size_t i = 0; i < work->count; i++) {
        vec3 offset = vec3_sub(work->recorded[i], middle);
        symmetric_add_outer(&scatter, (vec3){offset.x, offset.y, 0}, work->weights[i]);
        total += work->weights[i];
    }
    return sqrt(fmax(symmetric_decompose(&scatter).values[1], 0) / total);
}

/* A few positions fit any tilt, and heights that are all equal were not measured. */
static bool may_give_tilt(const gps_fix *fixes, size_t count)
{
    for (size_t i = 1; count >= MIN_FIXES_FOR_TILT && i < count; i++)
        if (fixes[i].recorded.altitude != fixes[0].recorded.altitude)
            return true;
    return false;
}

static void fit_best(const fitting *work, bool may_tilt, similarity *to_map, gps_fit *fit)
{
    *to_map = fit_level(work);
    if (may_tilt) {
        similarity tilted = refine(work, *to_map, fit_freely, in_space);
        fit->gives_tilt = tilted.columns[2].z > LEAST_TILT_COSINE &&
                          median_error(work, &tilted, in_space) < MAX_TILT_DOUBT * breadth(work);
        *to_map = fit->gives_tilt ? tilted : *to_map;
    }
    fit->across = median_error(work, to_map, horizontally);
    fit->in_height = median_error(work, to_map, vertically);
}

static georeference frame_among(const gps_fix *fixes, const fitting *work)
{
    for (size_t i = 0; i < work->count; i++) {
        work->recorded[i] = georeference_geocentric(fixes[i].recorded);
        work->scratch[i] = fixes[i].recorded.altitude;
    }
    georeference frame = georeference_under(
        quantile_per_axis((position_list){work->recorded, sizeof(vec3), work->count}, 0.5));
    frame.altitude = round(quantile_nearest(work->scratch, work->count, 0.5));
    return frame;
}

static void place(const gps_fix *fixes, const fitting *work, vec3 up, gps_fit *fit)
{
    georeference frame = frame_among(fixes, work);
    similarity levelling = similarity_between(up, vec3_axis(2)), to_map;
    for (size_t i = 0; i < work->count; i++) {
        work->cameras[i] = similarity_point(&levelling, fixes[i].camera);
        work->recorded[i] = georeference_point(&frame, work->recorded[i]);
        work->scratch[i] = horizontally(work->recorded[i]);
    }
    fit->spread = quantile_interpolated(work->scratch, work->count, 0.5);
    fit_best(work, may_give_tilt(fixes, work->count), &to_map, fit);
    if (to_map.scale > 0 && fit->spread > MIN_SPREAD && fit->across < MAX_ERROR * fit->spread) {
        similarity from_map = similarity_inverse(similarity_then(levelling, to_map));
        fit->place = placement_moved(placement_in_frame(frame), &from_map);
    }
}

bool gps_fit_positions(const gps_fix *fixes, size_t count, vec3 up, gps_fit *fit, mote_error *err)
{
    *fit = (gps_fit){.fix_count = count};
    if (count < MIN_FIXES)
        return true;
    vec3 *points = allocate(count, 2 * sizeof *points, err);
    double *reals = allocate(count, 2 * sizeof *reals, err);
    bool ok = points && reals;
    if (ok)
        place(fixes, &(fitting){points, points + count, reals, reals + count, count}, up, fit);
    free(points);
    free(reals);
    return ok;
}

bool gps_fit_dataset(const dataset *data, gps_fit *fit, mote_error *err)
{
    gps_fix *fixes = allocate(data->photo_count, sizeof *fixes, err);
    TRY(fixes);
    size_t count = 0;
    for (size_t i = 0; i < data->photo_count; i++) {
        const capture_frame *frame = &data->capture->frames[i];
        image_facts facts = image_read_facts(frame->file);
        fixes[count] = (gps_fix){frame->stored.position, facts.position};
        count += facts.has_position;
    }
    bool ok = gps_fit_positions(fixes, count, data->frame.up, fit, err);
    free(fixes);
    return ok;
}
