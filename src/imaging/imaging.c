#include "imaging/imaging.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "ops/adam.h"

/* On average. Fixing the gauge visits every pose, so a large capture does it less often. */
enum {
    POSES_CENTRED_PER_STEP = 128
};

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
    *self = (imaging){registry, settings, .grids.shape = shape};
    bilateral_grids *grids = &self->grids;
    uint32_t floats = grid_floats(shape), code = (uint32_t)settings->code_size;
    bool has_poses = imaging_refines_poses(self), has_grids = settings->use_bilateral_grid;
    bool learns = has_poses || has_grids || settings->learn_exposure || code;
    const struct {
        bool is_used;
        state_array array;
    } all[] = {
        {learns && !trains_on_rays && settings->sparse_corrections,
         on_host("photo_visits", TENSOR_I64, 1, &self->visits)},
        {learns && trains_on_rays,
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
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        TRY(!all[i].is_used || state_add(registry, &all[i].array, 1, err));
    return true;
}

uint64_t imaging_bytes(const imaging *self, uint32_t width, uint32_t height)
{
    if (!self->settings->use_bilateral_grid || !self->registry->for_training)
        return 0;
    /* Values and two moments for each photo, and the mean. */
    uint64_t grids = 3 * (uint64_t)self->registry->photos + 1;
    return grids * grid_floats(self->grids.shape) * sizeof(float) +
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

vec3 imaging_gain(const imaging *self, uint32_t view)
{
    if (!self->settings->learn_exposure)
        return (vec3){1, 1, 1};
    const double *logs = ((const photo_record *)self->records)[view].log_gains;
    return (vec3){portable_exp(logs[0]), portable_exp(logs[1]), portable_exp(logs[2])};
}

const planes *imaging_expose(imaging *self, uint32_t view, const planes *render)
{
    if (!self->settings->use_bilateral_grid)
        return render;
    bilateral_recolour(self->registry->dev, &self->grids, view, render);
    return &self->grids.picture;
}

void imaging_expose_backward(imaging *self, const planes *render, planes *d_picture)
{
    if (self->settings->use_bilateral_grid)
        bilateral_backward(self->registry->dev, &self->grids, render, d_picture);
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
    photo_record *records = self->records;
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

void imaging_update_photo(imaging *self, const imaging_step *step, const photo_gradients *photo)
{
    const correction_settings *settings = self->settings;
    size_t view = photo->view, size = (size_t)settings->code_size;
    photo_record *record = self->records ? (photo_record *)self->records + view : NULL;
    int64_t *visits = self->visits;
    /* Adam's bias correction counts a photo's own updates, unless every step updates all. */
    double updates =
        record ? ++record->visits : (double)(visits ? ++visits[view] : step->index + 1);
    adam_rates rates = adam_at(settings, updates);
    if (settings->use_bilateral_grid)
        update_grids(self, step, rates);
    if (record && settings->learn_exposure)
        update_values(record->log_gains, record->gain_moments, photo->d_log_gains, 3,
                      step->rate_scale * settings->exposure_lr, &rates);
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
    if (settings->learn_exposure)
        remove_shared_gain(self->records, count);
    if (!imaging_moves_cameras(self, step->index))
        return;
    int64_t period = (int64_t)MAX(divide_up(count, POSES_CENTRED_PER_STEP), 1);
    if (self->records ? (step->index + 1) % settings->camera_opt_every == 0
                      : settings->sparse_corrections && step->index % period == 0)
        poses_remove_shared_motion(self->poses, count);
}
