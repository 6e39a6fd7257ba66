/* Plenoxels' part of a training step: its rays, their touches in order of voxel, and RMSprop. */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"
#include "device/program.h"
#include "methods/voxel/voxel.h"

/* Of the room for touches. The rest is for a batch that happens to need more. */
#define AIMED_LOAD 0.9
#define FIRST_WARMUP_SCALE 0.01
#define USUAL_RESOLUTION 256.0

static const program_spec update_program = {"methods/voxel/update", .gpu_group_size = 128,
                                            .cpu_group_size = 1024};

static const program_spec smooth_program = {"methods/voxel/smooth", .gpu_group_size = 64,
                                            .cpu_group_size = 64};

/* The loss is a mean over all `points`, of which `total` are stored. A run stands for those. */
static smoothing begin_run(voxel_model *model, uint32_t total, double points, double colour_weight,
                           double density_weight, uint64_t key)
{
    uint32_t count = voxel_smoothed_count(&model->settings, total);
    if (!count || (colour_weight == 0 && density_weight == 0))
        return (smoothing){0};
    double scale = (double)total / count / points;
    smoothing run = {random_below(key, 0, total),
                     count,
                     total,
                     model->work.item_count,
                     .colour_weight = (float)(scale * colour_weight),
                     .density_weight = (float)(scale * density_weight)};
    model->work.item_count += count;
    return run;
}

/* Total variation, on a random run of the voxels and one of the texels. Its items follow the
 * touches. */
static void smooth(voxel_model *model, bool skips_voxels, uint64_t key)
{
    device *dev = model->host->dev;
    const voxel_settings *settings = &model->settings;
    voxel_scratch *work = &model->work;
    uint32_t rows = model->host->registry.rows, texels = voxel_texel_count(settings);
    double left = skips_voxels ? 0 : portable_pow(settings->tv_decay, (double)model->stage);
    smoothing of_voxels = begin_run(model, rows, (double)cascade_cells(model->lattice),
                                    left * settings->tv_colour, left * settings->tv_density, key);
    LAUNCH(program_get(dev, &smooth_program), "smooth_voxels", of_voxels.count,
           ARG_STRUCT(&of_voxels), ARG_STRUCT(&model->lattice), ARG_BUFFER(&model->cells),
           ARG_BUFFER(&work->blocks), ARG_BUFFER(&model->voxels), ARG_BUFFER(&work->smoothed),
           ARG_BUFFER(&work->items.keys), ARG_BUFFER(&work->items.values));

    smoothing of_texels = begin_run(model, texels, texels, settings->sphere_tv_colour,
                                    settings->sphere_tv_density, random_key(key, 0, "spheres"));
    of_texels.first_quad = of_voxels.count * VOXEL_QUADS;
    sphere_shape shape = voxel_trace_params(model).spheres;
    LAUNCH(program_get(dev, &smooth_program), "smooth_texels", of_texels.count,
           ARG_STRUCT(&of_texels), ARG_STRUCT(&shape), ARG_UINT(rows), ARG_BUFFER(&model->texels),
           ARG_BUFFER(&work->smoothed), ARG_BUFFER(&work->items.keys),
           ARG_BUFFER(&work->items.values));
}

int64_t voxel_schedule_step(const voxel_settings *settings, const training_step *step)
{
    return schedule_position(settings->schedule_steps, settings->scale_schedule, step);
}

static ray_plan plan_rays(void *self, const training_step *step)
{
    voxel_model *model = self;
    const voxel_settings *settings = &model->settings;
    double done = (double)voxel_schedule_step(settings, step) / (double)settings->lr_steps;
    model->ray_count = MIN(MAX(model->ray_count, 1), settings->batch_rays);
    voxel_reserve_step(model);
    return (ray_plan){(uint32_t)model->ray_count, (uint32_t)settings->batch_rays,
                      voxel_region(model, NULL),
                      exponential_decay(1, settings->colour_lr_final / settings->colour_lr, done)};
}

static trace_params training_params(const voxel_model *model, const training_step *step)
{
    const voxel_settings *settings = &model->settings;
    trace_params plan = voxel_trace_params(model);
    plan.closing_grey = -1;
    plan.jitters = settings->jitter;
    plan.measures_spread = settings->distortion_lambda > 0;
    plan.skips_voxels =
        plan.spheres.steps && voxel_schedule_step(settings, step) < settings->foreground_delay;
    return plan;
}

/* It also sets the count of the next batch, which has fewer rays if this one's touches overflow. */
static bool render_rays(void *self, const training_step *step, ray_outcome *outcome,
                        mote_error *err)
{
    voxel_model *model = self;
    device *dev = model->host->dev;
    voxel_scratch *work = &model->work;
    uint32_t rays = model->host->rays.count;
    int64_t room = model->settings.batch_touches;
    trace_params plan = training_params(model, step);
    TRY(voxel_index(model, err));
    voxel_trace(model, &plan, 0);
    scan_in_place(dev, &work->touch_starts, rays, &work->items.scan);
    TRY(scan_read_total(dev, &work->touch_starts, rays, &work->touch_count, err));
    double load = work->touch_count / (AIMED_LOAD * (double)room);
    model->ray_count = (int64_t)(rays / fmax(load, 0.5));
    *outcome = work->touch_count > room ? RAYS_OVERFLOWED
               : work->touch_count      ? RAYS_HIT
                                        : RAYS_MISSED;
    return true;
}

const ray_interface voxel_rays = {plan_rays, render_rays, "voxel.box_size"};

void voxel_backward(void *self, const training_step *step)
{
    voxel_model *model = self;
    voxel_scratch *work = &model->work;
    trace_params plan = training_params(model, step);
    voxel_trace_backward(model, &plan, imaging_moves_cameras(&model->host->imaging, step->index));
    work->item_count = work->touch_count;
    smooth(model, plan.skips_voxels, random_key(step->seed, step->views_seen, "smoothing"));
    model->host->ray_stats.touches += work->touch_count;
}

static double warmup_scale(int64_t now, int64_t warmup)
{
    double done = now < warmup ? (double)now / (double)warmup : 1;
    return FIRST_WARMUP_SCALE + (1 - FIRST_WARMUP_SCALE) * portable_sin(M_PI / 2 * done);
}

static rmsprop_step update_at(const voxel_model *model, const training_step *step)
{
    const voxel_settings *settings = &model->settings;
    int64_t now = voxel_schedule_step(settings, step);
    double done = (double)now / (double)settings->lr_steps;
    double colour_rate = exponential_decay(settings->colour_lr, settings->colour_lr_final, done);
    double density_rate =
        exponential_decay(settings->density_lr, settings->density_lr_final, done) *
        warmup_scale(now, settings->density_warmup);
    if (settings->scale_density_lr && settings->scene == SCENE_360)
        density_rate *= model->lattice.z / USUAL_RESOLUTION;
    return (rmsprop_step){
        (float)colour_rate,
        (float)density_rate,
        (float)exponential_decay(settings->sphere_colour_lr, settings->sphere_colour_lr_final,
                                 done),
        (float)exponential_decay(settings->sphere_density_lr, settings->sphere_density_lr_final,
                                 done),
        (float)(colour_rate * settings->harmonic_lr_share),
        (float)(1 - settings->rms_beta),
        model->host->registry.rows,
        voxel_texel_count(settings),
    };
}

void voxel_update(void *self, const training_step *step)
{
    voxel_model *model = self;
    device *dev = model->host->dev;
    voxel_scratch *work = &model->work;
    rmsprop_step update = update_at(model, step);
    uint32_t bits = 1;
    while ((update.rows + update.texels) >> bits)
        bits++;
    sorter_sort(dev, &work->items, work->item_count, bits);
    LAUNCH(program_get(dev, &update_program), "update_touched", work->item_count,
           ARG_BUFFER(&work->items.keys), ARG_BUFFER(&work->items.values),
           ARG_UINT(work->item_count), ARG_BUFFER(&work->touches), ARG_BUFFER(&work->bases),
           ARG_BUFFER(&work->smoothed), ARG_STRUCT(&update), ARG_BUFFER(&model->voxels),
           ARG_BUFFER(&model->voxel_squares), ARG_BUFFER(&work->densities),
           ARG_BUFFER(&model->texels), ARG_BUFFER(&model->texel_squares),
           ARG_STRUCT(&model->lattice), ARG_BUFFER(&model->cells), ARG_BUFFER(&work->blocks));
}
