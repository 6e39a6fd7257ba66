#include "imaging/imaging.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"
#include "ops/adam.h"

/* On average. Fixing the gauge visits every pose, so a large capture does it less often. */
enum {
    POSES_CENTRED_PER_STEP = 128,
    TRENDS_PER_EPOCH = 8, /* likewise for gains */
};

/* The sky is fitted again after this many views, at each doubling, and then at even intervals. */
enum {
    FIRST_SKY_FIT = 64,
    LONGEST_SKY_INTERVAL = 512,
};

/* The share by which a picture's gains follow their latest fit, once it has been seen often. */
#define LEAST_GAIN_RATE 0.3
/* Over these views all rates rise from zero, since a render says little of exposure at first. */
#define GAIN_WARMUP 40.0
/* Rays' slight gains shrink at this multiple of their rate: half as fast as Adam can raise them. */
#define GAIN_SHRINKAGE 30.0
#define VIGNETTE_RATE 0.002
/* Keeps the vignette positive. */
#define LARGEST_VIGNETTE_TERM 0.6

#define DOUBLES_IN(type) (sizeof(type) / sizeof(double))

static state_array on_host(const char *name, tensor_type type, size_t width, void **rows)
{
    return (state_array){
        name, type, STATE_PHOTO_ROWS, (uint32_t)width, true, .on_host = (void *)rows};
}

static state_array on_device(const char *name, uint32_t rows, uint32_t floats, buffer *data)
{
    return (state_array){name, TENSOR_F32, rows, floats, true, .on_device = data};
}

bool imaging_register(imaging *self, state_register *registry, const correction_settings *settings,
                      bool trains_on_rays, mote_error *err)
{
    grid_shape shape = {(uint32_t)settings->grid_shape_x, (uint32_t)settings->grid_shape_y,
                        (uint32_t)settings->grid_shape_w};
    *self = (imaging){registry, settings, trains_on_rays, .grids.shape = shape};
    bilateral_grids *grids = &self->grids;
    uint32_t floats = grid_floats(shape), code = (uint32_t)settings->code_size;
    bool has_poses = imaging_refines_poses(self), has_grids = settings->use_bilateral_grid;
    bool learns = has_poses || has_grids || imaging_learns_exposure(self) || code;
    bool has_sky = settings->sky == SKY_ON;
    TRY(!has_sky || sky_create(&self->sky, err));
    sky_map *map = self->sky.map;
    const struct {
        bool is_used;
        state_array array;
    } all[] = {
        {(has_poses || has_grids) && !trains_on_rays && settings->sparse_corrections,
         on_host("photo_visits", TENSOR_I64, 1, &self->visits)},
        {trains_on_rays ? learns : settings->learn_exposure,
         on_host("photo_records", TENSOR_F64, DOUBLES_IN(photo_record), &self->records)},
        {has_poses, on_host("poses", TENSOR_F64, DOUBLES_IN(photo_pose), &self->poses)},
        /* Rendering needs the codes, so a model file holds them. */
        {code,
         {"appearance_codes", TENSOR_F64, STATE_PHOTO_ROWS, code, .on_host = (void *)&self->codes}},
        {code,
         on_host("appearance_codes.moments", TENSOR_F64, 2 * (size_t)code, &self->code_moments)},
        {has_grids, on_device("grids", STATE_PHOTO_ROWS, floats, &grids->values)},
        {has_grids,
         on_device("grids.first_moments", STATE_PHOTO_ROWS, floats, &grids->first_moments)},
        {has_grids,
         on_device("grids.second_moments", STATE_PHOTO_ROWS, floats, &grids->second_moments)},
        {has_grids && settings->sparse_corrections,
         on_device("grids.mean", 1, floats, &grids->mean)},
        {settings->learn_vignetting,
         {"lenses", TENSOR_F64, MOST_LENSES, DOUBLES_IN(lens_record), .on_host = self->lenses}},
        {settings->predict_exposure, {"exposure_drift", TENSOR_F32, 1, 1, .on_host = &self->drift}},
        {has_sky,
         {"sky.frame", TENSOR_F64, 1, DOUBLES_IN(sky_frame), .on_host = map ? &map->frame : NULL}},
        {has_sky, {"sky", TENSOR_F32, SKY_MAP_TEXELS, 3, .on_host = map ? map->texels : NULL}},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        TRY(!all[i].is_used || state_add(registry, &all[i].array, 1, err));
    return true;
}

void imaging_free(imaging *self)
{
    sky_free(&self->sky);
    free(self->trend_terms);
    self->trend_terms = NULL;
}

void imaging_free_scratch(device *dev, imaging *self)
{
    bilateral_free_scratch(dev, &self->grids);
    compose_free(dev, &self->composer);
    buffer_free(dev, &self->fit_on_device);
}

bool imaging_set_photos(imaging *self, const dataset *data, photo_cache *photos, mote_error *err)
{
    self->has_cut_outs = data->is_cut_out;
    if (self->settings->learn_exposure) {
        free(self->trend_terms);
        self->trend_terms = gain_trend_terms(data, err);
        TRY(self->trend_terms);
    }
    return !self->sky.map || sky_set_photos(&self->sky, data, photos, err);
}

static bool composes(const imaging *self)
{
    return self->sky.map || imaging_learns_exposure(self);
}

uint64_t imaging_bytes(const imaging *self, uint32_t width, uint32_t height)
{
    uint64_t bytes = self->sky.map ? SKY_CELLS * sizeof(sky_cell) : 0;
    bytes += self->settings->predict_exposure ? EXPOSURE_SAMPLES * sizeof(exposure_sample) : 0;
    if (self->trains_on_rays || !self->registry->for_training)
        return bytes;
    bytes += composes(self) ? compose_bytes(width, height) : 0;
    if (!self->settings->use_bilateral_grid)
        return bytes;
    /* Values and two moments for each photo, and the mean. */
    uint64_t grids = 3 * (uint64_t)self->registry->photos + 1;
    return bytes + grids * grid_floats(self->grids.shape) * sizeof(float) +
           bilateral_scratch_bytes(self->grids.shape, width, height);
}

static pose_space space_of(const imaging *self, double scene_radius)
{
    return (pose_space){scene_radius, self->settings->camera_optimizer == CAMERA_OPTIMIZER_SE3};
}

camera imaging_camera(const imaging *self, uint32_t view, const camera *cam, double scene_radius)
{
    const photo_pose *poses = self->poses;
    return poses ? pose_apply(cam, poses[view].delta, space_of(self, scene_radius)) : *cam;
}

static vignette vignette_of(const imaging *self, const camera *cam)
{
    int lens = lens_find(self->lenses, cam);
    return lens < 0 ? (vignette){0} : lens_vignette(self->lenses[lens].terms, cam);
}

static vec3 gains_of(const photo_record *record)
{
    const double *logs = record->log_gains;
    return (vec3){portable_exp(logs[0]), portable_exp(logs[1]), portable_exp(logs[2])};
}

exposure imaging_exposure(const imaging *self, uint32_t view, const camera *cam)
{
    exposure own = {{1, 1, 1}, vignette_of(self, cam)};
    if (self->settings->learn_exposure)
        own.gain = gains_of((const photo_record *)self->records + view);
    return own;
}

exposure imaging_mean_exposure(const imaging *self, const camera *cam)
{
    return (exposure){{1, 1, 1}, vignette_of(self, cam)};
}

static camera surveyed_camera(const void *user, const surveyed_photo *photo)
{
    const imaging *self = user;
    return imaging_camera(self, photo->place, &photo->cam, self->sky.map->frame.radius);
}

static exposure surveyed_exposure(const void *user, const surveyed_photo *photo)
{
    return imaging_exposure(user, photo->place, &photo->cam);
}

static bool fit_sky(imaging *self, mote_error *err)
{
    return sky_fit(&self->sky, &(sky_viewer){self, surveyed_camera, surveyed_exposure}, err);
}

bool imaging_start(imaging *self, const dataset *data, mote_error *err)
{
    if (!self->sky.map)
        return true;
    self->sky.map->frame = sky_frame_of(data->frame.up, data->frame.centre, data->frame.radius);
    return fit_sky(self, err);
}

bool imaging_refit_sky(imaging *self, int64_t before, int64_t after, mote_error *err)
{
    int64_t interval = FIRST_SKY_FIT;
    while (interval < LONGEST_SKY_INTERVAL && 2 * interval <= before)
        interval *= 2;
    return !self->sky.map || before / interval == after / interval || fit_sky(self, err);
}

static void follow_fit(photo_record *record, const exposure_fit *fit, int64_t index)
{
    double trust = fit->trust * MIN((double)index / GAIN_WARMUP, 1);
    record->visits += trust;
    double rate = trust * MAX(1 / MAX(record->visits, 1), LEAST_GAIN_RATE);
    for (size_t i = 0; i < 3; i++)
        record->log_gains[i] += rate * (fit->log_gains[i] - record->log_gains[i]);
}

/*
 * A run may see a picture only once or twice, too seldom for gradients. So its gains are solved
 * for, and the step's loss already has them as its update will leave them.
 */
static exposure fit_exposure(imaging *self, const rendered_photo *photo)
{
    device *dev = self->registry->dev;
    exposure own = imaging_exposure(self, photo->given.place, photo->cam);
    exposure_sample samples[EXPOSURE_SAMPLES];
    mote_error kept_by_device;
    if (!compose_sample(dev, &self->composer, photo->render, photo->background, photo->target,
                        photo->mask, random_key(0, (uint64_t)photo->index, "exposure"), samples,
                        &kept_by_device))
        return own;
    self->fit = exposure_fit_to(samples, &own, self->settings->learn_exposure);
    buffer_reserve(dev, &self->fit_on_device, sizeof self->fit);
    buffer_send(dev, &self->fit_on_device, 0, &self->fit, sizeof self->fit);
    if (self->settings->learn_exposure) {
        photo_record record = ((const photo_record *)self->records)[photo->given.place];
        follow_fit(&record, &self->fit, photo->index);
        own.gain = gains_of(&record);
    }
    return own;
}

const planes *imaging_expose(imaging *self, const rendered_photo *photo, planes *d_picture)
{
    device *dev = self->registry->dev;
    const posed_photo *given = &photo->given;
    const planes *picture = photo->render;
    if (composes(self)) {
        photo_sky seen = sky_of_photo(&self->sky, given, photo->is_background_random);
        const sky_cell *sky = sky_behind(&self->sky, photo->cam, &seen);
        exposure own = imaging_learns_exposure(self) ? fit_exposure(self, photo) : NEUTRAL_EXPOSURE;
        planes_resize(dev, d_picture, picture->width, picture->height, 4);
        planes_resize(dev, &self->composer.picture, picture->width, picture->height, 3);
        compose_begin(dev, &self->composer, picture, photo->background, &own, sky);
        compose(dev, &self->composer, picture, &self->composer.picture);
        picture = &self->composer.picture;
    }
    if (!self->settings->use_bilateral_grid)
        return picture;
    bilateral_recolour(dev, &self->grids, given->place, picture);
    return &self->grids.picture;
}

void imaging_expose_backward(imaging *self, const planes *render, const planes *target,
                             planes *d_picture)
{
    device *dev = self->registry->dev;
    if (self->settings->use_bilateral_grid)
        bilateral_backward(dev, &self->grids, composes(self) ? &self->composer.picture : render,
                           d_picture);
    if (composes(self))
        compose_backward(dev, &self->composer, target, self->settings->haze_lambda, d_picture);
}

void imaging_read_fit(imaging *self)
{
    mote_error kept_by_device;
    buffer_read(self->registry->dev, &self->fit_on_device, 0, &self->fit, sizeof self->fit,
                &kept_by_device);
}

static bool is_neutral(const exposure *own)
{
    return own->gain.x == 1 && own->gain.y == 1 && own->gain.z == 1 && own->lens.terms[0] == 0 &&
           own->lens.terms[1] == 0;
}

void imaging_finish(imaging *self, const camera *cam, const planes *render, colour background,
                    const exposure *wanted, bool with_sky)
{
    device *dev = self->registry->dev;
    const sky_cell *sky = with_sky ? sky_behind(&self->sky, cam, NULL) : NULL;
    if (!sky && (!wanted || is_neutral(wanted)))
        return;
    compose_begin(dev, &self->composer, render, background, wanted ? wanted : &NEUTRAL_EXPOSURE,
                  sky);
    compose(dev, &self->composer, render, render);
    mote_error kept_by_device;
    device_wait(dev, &kept_by_device);
}

/* A quarter of a sine wave up to `highest`, then an exponential decay to `last`. */
static double rate_at(const imaging_step *step, double highest, double last, int64_t warmup_steps)
{
    double warmup = (double)warmup_steps, now = step->now;
    if (now < warmup)
        return step->rate_scale * highest * portable_sin(M_PI / 2 * now / warmup);
    double decay = now < step->length ? (now - warmup) / (step->length - warmup) : 1;
    return step->rate_scale * portable_pow(highest, 1 - decay) * portable_pow(last, decay);
}

static adam_rates adam_at(const correction_settings *settings, double update)
{
    return adam_rates_at(trunc(update), settings->correction_beta1, settings->correction_beta2,
                         settings->correction_eps);
}

/* Each value has its two moments side by side. */
static void update_values(double *values, double *moments, const float *gradients, size_t count,
                          double rate, const adam_rates *rates)
{
    for (size_t i = 0; i < count; i++)
        values[i] += adam_change(&moments[2 * i], &moments[2 * i + 1], gradients[i], rate, rates);
}

static void update_grids(imaging *self, const imaging_step *step, adam_rates rates)
{
    const correction_settings *settings = self->settings;
    grid_update update = {self->registry->photos, settings->bilateral_grid_tv,
                          rate_at(step, settings->bilateral_grid_lr,
                                  settings->bilateral_grid_lr_final,
                                  settings->bilateral_grid_warmup),
                          rates};
    if (settings->sparse_corrections)
        bilateral_update_one(self->registry->dev, &self->grids, &update);
    else
        bilateral_update_all(self->registry->dev, &self->grids, &update);
}

/* A photo has few rays in a step, so its gradient is summed over several. False until it is due. */
static bool accumulate(photo_record *record, const correction_settings *settings,
                       pose_update *update)
{
    pose_delta *sum = &record->pose_gradient;
    *sum = (pose_delta){vec3_add(sum->translation, update->gradient.translation),
                        vec3_add(sum->rotation, update->gradient.rotation)};
    double updates = ++record->pose_visits / (double)settings->camera_opt_every;
    if (updates != floor(updates))
        return false;
    update->gradient = *sum;
    update->rates = adam_at(settings, updates);
    *sum = (pose_delta){0};
    return true;
}

static void update_pose(imaging *self, const imaging_step *step, const photo_gradients *photo,
                        adam_rates rates)
{
    const correction_settings *settings = self->settings;
    photo_pose *poses = self->poses;
    photo_record *records = self->trains_on_rays ? self->records : NULL;
    pose_update update = {
        .photo = photo->view,
        .gradient = pose_gradient(photo->cam, poses[photo->view].delta,
                                  space_of(self, step->scene_radius), photo->d_camera),
        .translation_penalty = settings->trans_l2_penalty,
        .rotation_penalty = settings->rot_l2_penalty,
        .rate = rate_at(step, settings->camera_opt_lr, settings->camera_opt_lr_final,
                        settings->camera_opt_warmup),
        .rates = rates,
    };
    if (records && !accumulate(&records[photo->view], settings, &update))
        return;
    if (records || settings->sparse_corrections)
        poses_update_one(poses, photo->cam, step->scene_radius, &update);
    else
        poses_update_all(poses, self->registry->photos, &update);
}

static void update_lens(imaging *self, const imaging_step *step, const photo_gradients *photo)
{
    int index = lens_find(self->lenses, photo->cam);
    if (index < 0)
        return;
    lens_record *lens = &self->lenses[index];
    lens->zoom = lens->zoom > 0 ? lens->zoom : lens_zoom(photo->cam);
    adam_rates rates = adam_rates_at(++lens->updates, 0.9, 0.999, 1e-15);
    double rate = VIGNETTE_RATE * step->rate_scale * MIN((double)step->index / GAIN_WARMUP, 1) /
                  sqrt(1 + lens->updates / 500);
    update_values(lens->terms, lens->moments, photo->d_vignette, VIGNETTE_TERMS, rate, &rates);
    for (size_t i = 0; i < VIGNETTE_TERMS; i++)
        lens->terms[i] = MIN(MAX(lens->terms[i], -LARGEST_VIGNETTE_TERM), LARGEST_VIGNETTE_TERM);
}

static void descend_gains(photo_record *record, const float *gradients, double rate,
                          const adam_rates *rates)
{
    double *own = record->log_gains, share = MIN(GAIN_SHRINKAGE * rate, 1);
    update_values(own, record->gain_moments, gradients, 3, rate, rates);
    vec3 shrunk = shrink_slight_gains((vec3){own[0], own[1], own[2]});
    own[0] += share * (shrunk.x - own[0]);
    own[1] += share * (shrunk.y - own[1]);
    own[2] += share * (shrunk.z - own[2]);
}

void imaging_update_photo(imaging *self, const imaging_step *step, const photo_gradients *photo)
{
    const correction_settings *settings = self->settings;
    size_t view = photo->view, size = (size_t)settings->code_size;
    photo_record *record = self->trains_on_rays ? (photo_record *)self->records + view : NULL;
    int64_t *visits = self->visits;
    /* Adam's bias correction counts a photo's own updates, unless every step updates all. */
    double updates =
        record ? ++record->visits : (double)(visits ? ++visits[view] : step->index + 1);
    adam_rates rates = adam_at(settings, updates);
    if (settings->use_bilateral_grid)
        update_grids(self, step, rates);
    /* A cut-out subject keeps to the middle, where a vignette is only a change of brightness. */
    if (settings->learn_vignetting && !self->has_cut_outs)
        update_lens(self, step, photo);
    if (!record && settings->learn_exposure)
        follow_fit((photo_record *)self->records + view, &self->fit, step->index);
    if (record && settings->learn_exposure)
        descend_gains(record, photo->d_log_gains, step->rate_scale * settings->exposure_lr, &rates);
    if (size)
        update_values((double *)self->codes + view * size,
                      (double *)self->code_moments + 2 * size * view, photo->d_code, size,
                      step->rate_scale * settings->code_lr, &rates);
    if (imaging_moves_cameras(self, step->index))
        update_pose(self, step, photo, rates);
}

static void remove_shared_gain(photo_record *records, size_t count)
{
    for (size_t channel = 0; channel < 3; channel++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += records[i].log_gains[channel];
        for (size_t i = 0; i < count; i++)
            records[i].log_gains[channel] -= sum / (double)count;
    }
}

void imaging_fix_gauge(imaging *self, const imaging_step *step)
{
    const correction_settings *settings = self->settings;
    uint32_t count = self->registry->photos;
    if (settings->learn_exposure && self->trains_on_rays)
        remove_shared_gain(self->records, count);
    if (settings->learn_exposure &&
        (step->index + 1) % (int64_t)MAX(divide_up(count, TRENDS_PER_EPOCH), 1) == 0) {
        if (self->trend_terms)
            gains_remove_trend(self->records, self->trend_terms, count);
        if (settings->predict_exposure)
            self->drift = (float)gains_drift(self->records, count);
    }
    if (!imaging_moves_cameras(self, step->index))
        return;
    int64_t period = (int64_t)MAX(divide_up(count, POSES_CENTRED_PER_STEP), 1);
    if (self->trains_on_rays ? (step->index + 1) % settings->camera_opt_every == 0
                             : settings->sparse_corrections && step->index % period == 0)
        poses_remove_shared_motion(self->poses, count);
}
