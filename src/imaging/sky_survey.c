#include "imaging/sky_survey.h"

#include "base/alloc.h"
#include "base/thread.h"

#include <string.h>

enum {
    MOST_PHOTOS = 64,
    MOST_POINTS = 20000,
    BEARINGS = 32,
    STRAY_POINTS = 2, /* in one bearing, which may lie above the skyline */
};

/* Of all that the photos show. */
#define LEAST_SHARE 0.02

typedef struct survey_job {
    surveyed_photo *photos;
    size_t views[MOST_PHOTOS];
    photo_cache *cache;
    vec3 up;
} survey_job;

static bool survey_photo(void *user, size_t index, mote_error *err)
{
    const survey_job *job = user;
    const image *photo = photo_cache_acquire(job->cache, job->views[index], err);
    TRY(photo);
    sky_find(photo, &job->photos[index].cam, job->up, &job->photos[index].cells);
    photo_cache_release(job->cache, job->views[index]);
    return true;
}

bool sky_survey_take(sky_survey *survey, const dataset *data, photo_cache *photos, mote_error *err)
{
    size_t training = data->view_count - data->held_out_count, wanted = MIN(training, MOST_PHOTOS);
    sky_survey_free(survey);
    survey->photos = allocate(wanted, sizeof *survey->photos, err);
    TRY(survey->photos);
    survey_job job = {survey->photos, .cache = photos, .up = data->frame.up};
    for (size_t view = 0, place = 0; view < data->view_count; view++) {
        if (data->views[view].held_out)
            continue;
        if (place * wanted >= survey->count * training) {
            job.views[survey->count] = view;
            survey->photos[survey->count].place = (uint32_t)place;
            survey->photos[survey->count++].cam = data->views[view].camera;
        }
        place++;
    }
    return parallel_for(survey->count, survey_photo, &job, err);
}

void sky_survey_free(sky_survey *survey)
{
    free(survey->photos);
    *survey = (sky_survey){0};
}

/* Sectors about the up axis, cut evenly along the sides of a diamond. */
static size_t bearing_of(vec3 own)
{
    double sum = fabs(own.x) + fabs(own.y), along = sum > 0 ? own.x / sum : 0;
    double turn = own.y >= 0 ? (1 - along) / 4 : (3 + along) / 4;
    return MIN((size_t)(turn * BEARINGS), BEARINGS - 1);
}

/* The sines of the highest points' elevations in each bearing, highest first. */
static void find_skyline(const dataset *data, const sky_frame *frame, vec3 eye,
                         double highest[BEARINGS][STRAY_POINTS + 1])
{
    for (size_t i = 0; i < BEARINGS; i++)
        for (size_t rank = 0; rank <= STRAY_POINTS; rank++)
            highest[i][rank] = -1;
    size_t stride = MAX(divide_up(data->point_count, MOST_POINTS), 1);
    for (size_t i = 0; i < data->point_count; i += stride) {
        vec3 own = vec3_dots(frame->axes, vec3_unit(vec3_sub(data->points[i].position, eye)));
        double *ranked = highest[bearing_of(own)], height = own.z;
        for (size_t rank = 0; rank <= STRAY_POINTS; rank++) {
            double lower = MIN(height, ranked[rank]);
            ranked[rank] = MAX(height, ranked[rank]);
            height = lower;
        }
    }
}

/* A bright wall or ceiling can pass for sky in one photo, but has points of the scene above it. */
static size_t count_open_sky(const dataset *data, const surveyed_photo *photo, size_t *clear)
{
    sky_frame frame = sky_frame_of(data->frame.up, data->frame.centre, data->frame.radius);
    double highest[BEARINGS][STRAY_POINTS + 1];
    if (!memchr(photo->cells.mask.kinds, SKY_CLEAR, SKY_CELLS))
        return 0;
    find_skyline(data, &frame, photo->cam.position, highest);
    size_t open = 0;
    for (size_t cell = 0; cell < SKY_CELLS; cell++) {
        if (photo->cells.mask.kinds[cell] != SKY_CLEAR)
            continue;
        vec3 own = vec3_dots(frame.axes, sky_cell_direction(&photo->cam, cell));
        open += own.z > highest[bearing_of(own)][STRAY_POINTS];
        ++*clear;
    }
    return open;
}

bool sky_is_seen(const dataset *data, photo_cache *photos, bool *is_seen, mote_error *err)
{
    sky_survey survey = {0};
    size_t open = 0, clear = 0;
    /* Nothing lies behind a subject that is cut out. */
    bool ok = data->masks == MASKS_EMPTY || sky_survey_take(&survey, data, photos, err);
    for (size_t i = 0; ok && i < survey.count; i++)
        open += count_open_sky(data, &survey.photos[i], &clear);
    *is_seen = 2 * open > clear && (double)open >= LEAST_SHARE * SKY_CELLS * (double)survey.count;
    sky_survey_free(&survey);
    return ok;
}
