#include "methods/gaussians.h"

#include "base/alloc.h"
#include "base/random.h"
#include "dataset/stereo_points.h"
#include "methods/length.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Where more photos than this see a place, dropout falls with the square of their number. */
#define LOW_OVERLAP 6.0
/* Extra points are no denser than this in the training photos. */
#define PIXELS_PER_POINT 100

step_settings gaussian_step_settings(const gaussian_settings *settings)
{
    return (step_settings){settings->background_color,
                           settings->corrections,
                           {1 - settings->ssim_lambda, settings->l2_lambda, settings->ssim_lambda,
                            (ssim_padding)settings->ssim_padding},
                           settings->schedule_steps,
                           settings->num_downscales,
                           settings->resolution_schedule,
                           settings->pixel_stride,
                           .scale_schedule = settings->scale_schedule,
                           .robust_loss = settings->robust_loss};
}

gaussian_schedule gaussian_schedule_at(const gaussian_settings *settings, const training_step *step)
{
    int64_t now = schedule_position(settings->schedule_steps, settings->scale_schedule, step);
    int64_t usual = settings->settle_photos, photos = (int64_t)step->training_views;
    int64_t settle_after =
        usual && photos > usual ? settings->settle_after * photos / usual : settings->settle_after;
    annealing fall = {settle_after, settings->anneal_from, settings->schedule_steps,
                      settings->anneal_to};
    return (gaussian_schedule){
        now, (double)now / (double)settings->schedule_steps, annealing_scale(fall, step, now),
        adam_for_step(step, settings->adam_beta1, settings->adam_beta2, settings->adam_eps)};
}

double gaussian_few_views(const gaussian_settings *settings, const training_step *step)
{
    return (double)settings->few_photos * (double)settings->refine_every /
           (double)MAX(step->training_views, 1);
}

dropout_rule gaussian_dropout(const gaussian_settings *settings, const training_step *step)
{
    if (!step)
        return (dropout_rule){0};
    double done = MIN(gaussian_schedule_at(settings, step).fraction, 1);
    double scarcity = LOW_OVERLAP / MAX(step->overlap, LOW_OVERLAP);
    /* The whole model must be what is trained last. */
    return (dropout_rule){
        (float)(settings->dropout * scarcity * scarcity * (1 - done * done * done * done)),
        (uint32_t)random_key(step->seed, step->views_seen, "dropout")};
}

double gaussian_alpha_cutoff(const gaussian_settings *settings, const training_step *step)
{
    return step && gaussian_schedule_at(settings, step).fraction < EXACT_FROM
               ? settings->alpha_cutoff
               : 0;
}

void gaussian_blend_backward(method_host *host, raster *rast, const gaussian_settings *settings,
                             bool gathers_stats)
{
    raster_detail detail = {(float)settings->gradient_cutoff,
                            gathers_stats && settings->use_absgrad};
    raster_sum(host->dev, rast, &host->loss.d_picture, detail);
}

screen_metric gaussian_screen_metric(const gaussian_settings *settings, int64_t reference_size,
                                     const training_step *step, const planes *picture)
{
    double scale = reference_size
                       ? sqrt((double)step->cam->width * step->cam->height) / (double)reference_size
                       : 1;
    return (screen_metric){(float)(scale * picture->width / 2),
                           (float)(scale * picture->height / 2), settings->use_absgrad};
}

uint64_t gaussian_growth_limit(const gaussian_settings *settings, const training_step *step,
                               uint32_t rows, double growth)
{
    growth *= refinements_in_step(step, settings->refine_every);
    /* At least one, or a very small model could never grow. */
    return rows + MAX((uint64_t)(growth * rows), (uint64_t)(growth > 0));
}

void gaussian_report_cap(const method_host *host, const training_step *step, uint32_t cap,
                         const char *cap_setting)
{
    notice(host->log,
           "step %" PRId64 ": growth stops at the cap of %u %s, %s%s%s; training goes on",
           step->number, cap, host->method->size_unit, cap_setting ? "as " : "",
           cap_setting ? cap_setting : "the most that the memory budget holds (memory.model_cap)",
           cap_setting ? " asks" : "");
}

static size_t extra_point_count(const gaussian_settings *settings, const dataset *data)
{
    capture_size size = capture_size_of(data);
    return (size_t)MIN((double)settings->extra_points,
                       round(size.views * size.pixels) / PIXELS_PER_POINT);
}

/* Points from depth maps replace those of the *found that lie where they reach, up to `most`. */
static bool prefer_sensed(method_host *host, const dataset *data, photo_cache *photos,
                          uint64_t seed, size_t most, dataset_point *points, size_t *found,
                          mote_error *err)
{
    size_t kept = sensor_drop_covered(&host->depths, data, points, *found);
    size_t sensed = most - kept;
    TRY(sensor_points(&host->depths, data, photos, random_key(seed, 0, "sensed points"),
                      points + kept, &sensed, err));
    announce(host->log, "%zu starting points come from depth maps", sensed);
    *found = MAX(kept + sensed, 1);
    return true;
}

dataset_point *gaussian_starting_points(method_host *host, const gaussian_settings *settings,
                                        const dataset *data, photo_cache *photos, uint64_t seed,
                                        size_t *count, mote_error *err)
{
    size_t given = data->point_count;
    size_t found = given ? extra_point_count(settings, data) : (size_t)settings->num_random;
    size_t most = found;
    dataset_point *points = allocate(given + found, sizeof *points, err);
    if (!points ||
        !stereo_points(data, photos, random_key(seed, 0, "starting points"),
                       settings->corrections.sky == SKY_ON, points + given, &found, err) ||
        !method_load_depths(host, data, photos, err) ||
        (found && host->depths.usable_count &&
         !prefer_sensed(host, data, photos, seed, most, points + given, &found, err))) {
        free(points);
        return NULL;
    }
    if (given)
        memcpy(points, data->points, given * sizeof *points);
    else if (!host->depths.usable_count)
        notice(host->log,
               "the dataset has no points; starting from %zu found by matching its photos", found);
    *count = given + found;
    return points;
}
