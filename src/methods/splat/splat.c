/* The splat method's table, and what it keeps in the register. */
#include "methods/splat/splat.h"

#include "base/alloc.h"

#define TRAINED(name, array, floats, moments) \
    TRAINED_ARRAYS(name, array, STATE_MODEL_ROWS, floats, moments)

static bool register_state(splat_model *model, mote_error *err)
{
    uint32_t sh_floats = 3 * splat_coefficients(model);
    const state_array arrays[] = {
        {"scene_radius", TENSOR_F64, 1, 1, .on_host = &model->scene_radius},
        {"origin", TENSOR_F64, 1, 3, .on_host = &model->host->origin},
        {"up", TENSOR_F64, 1, 3, .on_host = &model->up},
        {"sh_degree_in_use", TENSOR_I64, 1, 1, .on_host = &model->sh_degree_in_use},
        {"near_plane", TENSOR_F32, 1, 1, .on_host = &model->near_plane},
        TRAINED("means", model->means, 3, 3),
        TRAINED("scales", model->scales, 3, 3),
        TRAINED("rotations", model->rotations, 4, 4),
        TRAINED("opacities", model->opacities, 1, 1),
        TRAINED("sh", model->sh, sh_floats,
                model->settings.sh_moments == SH_MOMENTS_SHARED ? 3 : sh_floats),
        {"growth", TENSOR_F32, STATE_MODEL_ROWS, STATS_WIDTH, .training_only = true,
         .on_device = &model->stats},
    };
    const state_array rates = {"sampling_rates", TENSOR_F32, STATE_MODEL_ROWS, 1,
                               .on_device = &model->sampling_rates};
    const state_array views = {
        "growth.views", TENSOR_I64, 1, 1, .training_only = true, .on_host = &model->views_in_stats};
    state_register *registry = &model->host->registry;
    return state_add(registry, arrays, COUNT_OF(arrays), err) &&
           state_add(registry, &rates, splat_has_sampling_rates(&model->settings), err) &&
           state_add(registry, &views, model->settings.stop_cull_at > 0, err);
}

static void configure(void *self, const config *cfg, int64_t step)
{
    splat_model *model = self;
    config_read(cfg, &splat_section, step, &model->settings);
    model->settings.has_init_file = model->settings.init_file[0];
    model->host->settings = gaussian_step_settings(&model->settings.common);
    const splat_settings *own = &model->settings;
    model->host->settings.surface =
        (surface_terms){own->depth_lambda, own->normal_lambda, own->multi_view_lambda};
    model->host->settings.surface_from = own->surface_from;
    splat_free_scratch(model);
    model->has_reported_cap = false;
}

static bool set_up(void *self, method_host *host, const config *cfg, mote_error *err)
{
    splat_model *model = self;
    model->host = host;
    host->d_camera = &model->raster.gradients.camera;
    configure(model, cfg, BASE_STEP);
    return register_state(model, err);
}

uint32_t splat_cap(const splat_model *model)
{
    const splat_settings *settings = &model->settings;
    int64_t usual = settings->strategy == STRATEGY_MCMC ? settings->mcmc_cap : STATE_MAX_ROWS;
    int64_t wanted = settings->max_gs_num ? settings->max_gs_num : usual;
    return (uint32_t)MIN(wanted, model->host->memory.model_cap);
}

static const splat_file_interface files = {splat_describe_file, splat_follow_start_file,
                                           splat_align_to_dataset};

static bool is_growing(const void *self, const training_step *step)
{
    const splat_settings *settings = &((const splat_model *)self)->settings;
    return schedule_position(settings->common.schedule_steps, settings->common.scale_schedule,
                             step) < settings->stop_split_at;
}

const method_type splat_method = {
    .name = "splat",
    .size_unit = "splats",
    .model_file = "model.ply",
    .splat_files = &files,
    .section = &splat_section,
    .presets = splat_presets,
    .selftest = &splat_selftest,
    .model_size = sizeof(splat_model),
    .set_up = set_up,
    .configure = configure,
    .free_scratch = splat_free_scratch,
    .costs = splat_costs,
    .start = splat_start,
    .import_file = splat_import_file,
    .render = splat_render,
    .backward = splat_backward,
    .update = splat_update,
    .refine = splat_refine,
    .is_growing = is_growing,
    .batches = &splat_batches,
    .offer_splats = splat_offer,
};
