#include "eval/evaluate.h"

#include "base/alloc.h"
#include "eval/colour_fit.h"
#include "eval/masked_ssim.h"
#include "run/config.h"
#include "run/protocol.h"

#include <math.h>
#include <string.h>

/* 100 dB, so that a perfect match is still a number. */
#define LEAST_SQUARED_ERROR 1e-10

typedef struct scorer {
    device_scene *scene;
    protocol rules;
    colour background;
    score_pictures pictures;
    planes target;
    buffer photo_bytes, totals;
    const uint8_t *mask;  /* of the view being scored; may be NULL */
    double counted_share; /* of its pixels */
    float *whole_photo;   /* of a view with a mask; then room for its render */
    bool has_diverged;
} scorer;

static bool compare(scorer *self, const planes *render, double *psnr, double *ssim, mote_error *err)
{
    device *dev = self->scene->host.dev;
    ssim_padding padding = self->rules.padding;
    loss_sums sums;
    buffer_clear(dev, &self->totals, LOSS_TOTALS_BYTES);
    loss_measure(dev, render, &self->target, padding, &self->totals);
    TRY(loss_read(dev, &self->totals, &sums, err));
    self->has_diverged = !sums.is_finite;
    *psnr = -10 * log10(MAX(sums.squared_error / self->counted_share, LEAST_SQUARED_ERROR));
    *ssim = loss_has_ssim(render->width, render->height, padding) ? 1 - sums.dissimilarity : NAN;
    if (!self->mask)
        return true;
    float *drawn = self->whole_photo + 3 * (size_t)render->width * render->height;
    masked_pair pair = {render->width, render->height, drawn, self->whole_photo, self->mask};
    return planes_read(dev, render, 3, drawn, err) && masked_ssim(&pair, padding, ssim, err);
}

static bool keep_whole_photo(scorer *self, mote_error *err)
{
    const planes *target = &self->target;
    free(self->whole_photo);
    self->whole_photo = allocate(size_mul(target->width, target->height), 6 * sizeof(float), err);
    return self->whole_photo &&
           planes_read(self->scene->host.dev, target, 3, self->whole_photo, err);
}

/* The opposite of planes_read(), for the three colours. */
static bool overwrite_planes(device *dev, planes picture, const float *pixels, mote_error *err)
{
    uint64_t bytes = planes_bytes(picture.width, picture.height, 3);
    float *samples = allocate(bytes, 1, err);
    TRY(samples);
    for (size_t y = 0; y < picture.height; y++)
        for (size_t x = 0; x < picture.width; x++)
            for (size_t channel = 0; channel < 3; channel++)
                samples[(channel * picture.height + y) * picture.stride + x] = *pixels++;
    bool ok = buffer_write(dev, &picture.data, 0, samples, bytes, err);
    free(samples);
    return ok;
}

static void round_to_bytes(float *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = (float)sample_to_byte(samples[i]) / 255;
}

/* Masked pixels are the same in both pictures. They stay so, and take no part in the fit. */
static bool fit_counted_colours(const uint8_t *mask, float *drawn, const float *photo, size_t count,
                                mote_error *err)
{
    if (!mask)
        return colour_fit(drawn, photo, count, err);
    float(*pairs)[3] = allocate(count, 2 * sizeof *pairs, err);
    TRY(pairs);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(pairs[kept], drawn + 3 * i, sizeof *pairs);
        memcpy(pairs[count + kept], photo + 3 * i, sizeof *pairs);
        kept += mask[i] != 0;
    }
    bool ok = colour_fit(pairs[0], pairs[count], kept, err);
    for (size_t i = count; i-- > 0;)
        if (mask[i])
            memcpy(drawn + 3 * i, pairs[--kept], sizeof *pairs);
    free(pairs);
    return ok;
}

/* Scores rounded or colour-corrected pictures, in place, so no more device memory is needed. */
static bool compare_altered(scorer *self, const planes *render, scores *own, mote_error *err)
{
    device *dev = self->scene->host.dev;
    size_t count = (size_t)render->width * render->height;
    float *drawn = allocate(count, 6 * sizeof *drawn, err);
    TRY(drawn);
    float *photo = drawn + 3 * count;
    bool ok =
        planes_read(dev, render, 3, drawn, err) && planes_read(dev, &self->target, 3, photo, err);
    if (ok && self->rules.rounds_to_bytes) {
        round_to_bytes(drawn, 6 * count);
        if (self->mask)
            round_to_bytes(self->whole_photo, 3 * count);
        ok = overwrite_planes(dev, *render, drawn, err) &&
             overwrite_planes(dev, self->target, photo, err) &&
             compare(self, render, &own->psnr, &own->ssim, err);
    }
    if (ok && self->rules.corrects_colour)
        ok = fit_counted_colours(self->mask, drawn, photo, count, err) &&
             overwrite_planes(dev, *render, drawn, err) &&
             compare(self, render, &own->cc_psnr, &own->cc_ssim, err);
    free(drawn);
    return ok;
}

/* A pixel's squared error is scaled by the square of its weight. */
static double counted_share(const image *photo)
{
    size_t count = (size_t)photo->width * photo->height;
    uint64_t sum = 0;
    for (size_t i = 0; photo->mask && i < count; i++)
        sum += (uint64_t)photo->mask[i] * photo->mask[i];
    return photo->mask ? (double)sum / (255.0 * 255 * (double)count) : 1;
}

/* Fitted to a render, as in training. A model file holds no gains, and is scored alike. */
static bool fit_log_gains(scorer *self, const run_data *data, size_t index, vec3 *logs,
                          mote_error *err)
{
    method_host *host = &self->scene->host;
    const camera *cam = &data->set->views[index].camera;
    const planes *render = host->method->render(
        host->model, &(render_request){cam, .background = self->background}, err);
    const image *photo = render ? photo_cache_acquire(data->photos, index, err) : NULL;
    TRY(photo);
    photo_mask mask = planes_from_photo(host->dev, &self->target, photo, box_filter(1),
                                        self->background, &self->photo_bytes);
    exposure_sample samples[EXPOSURE_SAMPLES];
    bool ok = compose_sample(host->dev, &host->imaging.composer, render, self->background,
                             &self->target, &mask, 0, samples, err);
    buffer_finish_uploads(host->dev);
    photo_cache_release(data->photos, index);
    TRY(ok);
    exposure mean = imaging_mean_exposure(&host->imaging, cam);
    exposure_fit fit = exposure_fit_to(samples, &mean, true);
    *logs = vec3_scale(vec3_load(fit.log_gains), fit.trust);
    return true;
}

/* From the training photos on either side of the view's own, and never from that. */
static bool predict_exposure(scorer *self, const run_data *data, size_t index, exposure *exposed,
                             mote_error *err)
{
    const imaging *learnt = &self->scene->host.imaging;
    const dataset_view *views = data->set->views;
    *exposed = imaging_mean_exposure(learnt, &views[index].camera);
    size_t first = index, last = index;
    while (first > 0 && views[first].photo == views[index].photo)
        first--;
    while (last + 1 < data->set->view_count && views[last].photo == views[index].photo)
        last++;
    const size_t sides[] = {first, last};
    vec3 sum = {0}, logs;
    double count = 0;
    for (size_t i = 0; learnt->drift > 0 && i < COUNT_OF(sides); i++) {
        if (views[sides[i]].held_out || views[sides[i]].photo == views[index].photo)
            continue;
        TRY(fit_log_gains(self, data, sides[i], &logs, err));
        sum = vec3_add(sum, logs);
        count++;
    }
    sum = vec3_scale(sum, learnt->drift / MAX(count, 1));
    exposed->gain = (vec3){exp(sum.x), exp(sum.y), exp(sum.z)};
    return true;
}

static bool score_view(scorer *self, const dataset *set, size_t index, const image *photo,
                       const exposure *exposed, view_score *score, mote_error *err)
{
    const dataset_view *view = &set->views[index];
    device_scene *scene = self->scene;
    render_request request = {&view->camera, .background = self->background,
                              .without_sky = scene->hides_sky};
    const planes *render = method_render(&scene->host, &request, exposed, err);
    TRY(render);
    *score = (view_score){view, .own = {.cc_psnr = NAN, .cc_ssim = NAN}};
    TRY(!scene->method->read_drawn || scene->method->read_drawn(scene->model, &score->drawn, err));
    photo_mask mask = planes_from_photo(scene->host.dev, &self->target, photo, box_filter(1),
                                        self->background, &self->photo_bytes);
    TRY(!self->mask || keep_whole_photo(self, err));
    planes_mask(scene->host.dev, &self->target, &mask, render);
    TRY(compare(self, render, &score->own.psnr, &score->own.ssim, err));
    if (self->has_diverged)
        return FAIL_DATA(err,
                         "the render of %s is not finite, so the model holds bad values; use an "
                         "earlier checkpoint, or export the model again",
                         view->name);
    TRY(score_pictures_write(&self->pictures, index, scene->host.dev, &self->target, render, err));
    bool alters = self->rules.rounds_to_bytes || self->rules.corrects_colour;
    return !alters || compare_altered(self, render, &score->own, err);
}

/* Over the views that have that score; NaN if none has. */
static double mean_score(const evaluation *result, size_t field)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < result->count; i++) {
        double value;
        memcpy(&value, (const char *)&result->views[i].own + field, sizeof value);
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    return count > 0 ? sum / count : NAN;
}

static void decode_ahead(const run_data *data, size_t view)
{
    for (unsigned left = photo_cache_depth(data->photos); left && view < data->set->view_count;
         view++) {
        if (view_is_scored(data->set, view)) {
            photo_cache_prefetch(data->photos, view);
            left--;
        }
    }
}

static bool score_views(scorer *self, const run_data *data, evaluation *result, mote_error *err)
{
    const dataset *set = data->set;
    for (size_t i = 0; i < set->view_count; i++) {
        if (!view_is_scored(set, i))
            continue;
        decode_ahead(data, i + 1);
        exposure exposed;
        TRY(predict_exposure(self, data, i, &exposed, err));
        const image *photo = photo_cache_acquire(data->photos, i, err);
        TRY(photo);
        self->mask = photo->mask;
        self->counted_share = counted_share(photo);
        /* With nothing to compare, a view would score perfectly. */
        bool ok = self->counted_share == 0 ? score_pictures_skip(&self->pictures, i, err)
                                           : score_view(self, set, i, photo, &exposed,
                                                        &result->views[result->count++], err);
        result->masked_count += self->counted_share == 0;
        buffer_finish_uploads(self->scene->host.dev);
        photo_cache_release(data->photos, i);
        TRY(ok);
    }
    result->mean = (scores){mean_score(result, offsetof(scores, psnr)),
                            mean_score(result, offsetof(scores, ssim)),
                            mean_score(result, offsetof(scores, cc_psnr)),
                            mean_score(result, offsetof(scores, cc_ssim))};
    return true;
}

bool evaluate(device_scene *scene, const run_data *data, int64_t step,
              const picture_folders *folders, evaluation *result, mote_error *err)
{
    device *dev = scene->host.dev;
    scorer self = {.scene = scene,
                   .rules = protocol_in_force(&scene->cfg, step),
                   .background = run_config_background(&scene->cfg, step)};
    *result = (evaluation){.views = allocate(data->set->view_count, sizeof(view_score), err)};
    buffer_reserve(dev, &self.totals, LOSS_TOTALS_BYTES);
    bool ok = result->views &&
              (!folders || score_pictures_open(&self.pictures, folders, data->set, err)) &&
              score_views(&self, data, result, err);
    result->has_diverged = self.has_diverged;
    score_pictures_close(&self.pictures);
    free(self.whole_photo);
    buffer_free(dev, &self.target.data);
    buffer_free(dev, &self.photo_bytes);
    buffer_free(dev, &self.totals);
    return ok;
}
