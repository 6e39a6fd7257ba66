/* Instant-NGP's part of a training step. */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"
#include "cl/base/layout.h"
#include "device/program.h"
#include "methods/ngp/ngp.h"

#include <math.h>

static const program_spec update_program = {"methods/ngp/update", .gpu_group_size = 256,
                                            .cpu_group_size = 256};

/* What every learning rate is multiplied by. */
static double rate_scale(const ngp_settings *settings, const training_step *step)
{
    int64_t now = schedule_position(settings->schedule_steps, settings->scale_schedule, step);
    int64_t drops =
        now < settings->decay_from ? 0 : 1 + (now - settings->decay_from) / settings->decay_every;
    annealing fall = {0, settings->anneal_from, settings->schedule_steps, settings->anneal_to};
    return portable_pow(settings->decay_factor, (double)drops) * annealing_scale(fall, step, now);
}

static ray_plan plan_rays(void *self, const training_step *step)
{
    ngp_model *model = self;
    uint32_t room = ngp_training_room(&model->settings), most = ngp_most_rays(room);
    /* The batch may have been made smaller since the rays were counted. */
    model->ray_count = MIN(MAX(model->ray_count, 1), most);
    ngp_reserve(model, room);
    return (ray_plan){(uint32_t)model->ray_count, most, ngp_region(model, NULL),
                      rate_scale(&model->settings, step)};
}

/* Each round's picks follow those before, from a whole vector on. */
static bool render_rays(void *self, const training_step *step, ray_outcome *outcome,
                        mote_error *err)
{
    ngp_model *model = self;
    uint32_t room = ngp_training_room(&model->settings);
    TRY(ngp_choose_codes(model, step, err));
    ngp_encode_rays(model);
    ngp_scratch *work = &model->work;
    work->kept_count = 0;
    work->marched_count = work->picked_count = 0;
    for (march_round round = {.room = room}; !round.is_last;) {
        TRY(ngp_march(model, TRAINED_WEIGHTS, &round, err));
        work->marched_count += round.marched;
        work->picked_count += round.picked;
        if (!round.picked)
            continue;
        uint32_t first = (uint32_t)round_up(work->kept_count, CPU_LANES);
        work->kept_count = MIN(first + round.picked, room);
        samples_keep(model->host->dev, &model->host->rays, &work->samples, first, room);
        ngp_gather(model, first, work->kept_count, true);
    }
    ngp_find_colours(model, TRAINED_WEIGHTS, work->kept_count);
    model->host->ray_stats.marched += work->marched_count;
    model->host->ray_stats.trained += MIN(work->picked_count, work->kept_count);
    *outcome = work->marched_count ? RAYS_HIT : RAYS_MISSED;
    return true;
}

const ray_interface ngp_rays = {plan_rays, render_rays, "ngp.aabb_scale"};

void ngp_backward(void *self, const training_step *step)
{
    ngp_model *model = self;
    method_host *host = model->host;
    const ngp_settings *settings = &model->settings;
    const field_rows *rows = &model->rows;
    host->loss.rays.huber_delta = (float)settings->huber_delta;
    host->loss.rays.distortion = (float)settings->distortion_lambda;
    samples_differentiate(host->dev, &host->rays, &model->work.samples, &model->work.kept,
                          (sample_rows){rows->height, rows->colour,
                                        rows->colour + rows->to_gradient, rows->d_thickness},
                          &host->loss);

    /* The settings are for a mean over rays, and the gradients are of their sum. */
    double rays = host->rays.count;
    bool is_thin = model->mean_density < settings->occupancy_threshold;
    ngp_field_backward(model,
                       (density_penalties){(float)(is_thin ? settings->density_lift * rays : 0),
                                           (float)(settings->near_penalty * rays),
                                           (float)settings->near_distance});
    if (host->imaging.records)
        ngp_rays_backward(model, imaging_moves_cameras(&host->imaging, step->index));
}

/* The averages are free of bias: the first blend is whole. A run's first steps all take part. */
static double take_average_blend(ngp_model *model, const training_step *step)
{
    const ngp_settings *settings = &model->settings;
    int64_t every = step->index < settings->average_every ? 1 : settings->average_every;
    if ((step->index + 1) % every)
        return 0;
    double kept = portable_pow(settings->average_decay, (double)every);
    model->average_mass = kept * model->average_mass + (1 - kept);
    return (1 - kept) / model->average_mass;
}

void ngp_update(void *self, const training_step *step)
{
    ngp_model *model = self;
    device *dev = model->host->dev;
    const ngp_settings *settings = &model->settings;
    program *code = program_get(dev, &update_program);
    double share = rate_scale(settings, step);
    field_update update = {(float)(share * settings->network_lr),
                           1.0F / (float)model->host->rays.count, (float)settings->weight_decay,
                           (float)take_average_blend(model, step)};
    trained_array *entries = &model->table.trained;
    hash_grid_update(
        dev, &model->grid,
        &(hash_grid_arrays){{&entries->values, &entries->first_moments, &entries->second_moments},
                            &model->update_counts,
                            &model->table.sums,
                            &model->table.averages},
        &(hash_grid_step){share * settings->table_lr, settings->adam_beta1, settings->adam_beta2,
                          settings->adam_eps, update.gradient_scale, NGP_GRADIENT_UNITS,
                          update.average_blend});

    adam_rates rates = adam_rates_at((double)step->index + 1, settings->adam_beta1,
                                     settings->adam_beta2, settings->adam_eps);
    for (size_t id = 0; id < NGP_NETWORKS; id++) {
        averaged_array *weights = &model->networks[id];
        uint64_t length = mlp_weight_count(model->shapes[id]);
        LAUNCH(code, "update_weights", lane_items(dev, length), ARG_TRAINED(weights->trained),
               ARG_BUFFER(&weights->sums), ARG_BUFFER(&weights->averages), ARG_ULONG(length),
               ARG_STRUCT(&update), ARG_STRUCT(&rates));
    }
}

/* The count at most doubles, since a few rays say little about many. */
static void adapt_ray_count(ngp_model *model)
{
    const ngp_settings *settings = &model->settings;
    double load = fmax((double)model->work.picked_count,
                       (double)model->work.marched_count / (double)settings->march_ratio) /
                  (double)settings->batch_samples;
    model->ray_count = (int64_t)ceil((double)model->ray_count / fmax(load, 0.5));
}

bool ngp_refine(void *self, const training_step *step, mote_error *err)
{
    ngp_model *model = self;
    const ngp_settings *settings = &model->settings;
    adapt_ray_count(model);
    if (settings->guided_probes)
        ngp_absorb_samples(model);
    bool is_warming = step->index < settings->occupancy_warmup;
    if ((step->index + 1) % (is_warming ? settings->warmup_every : settings->occupancy_every))
        return true;
    return ngp_update_occupancy(
        model, (uint32_t)(is_warming ? settings->warmup_period : settings->empty_period),
        (uint32_t)(is_warming ? settings->warmup_period : settings->occupied_period),
        random_key(step->seed, step->views_seen, "probes"), err);
}
