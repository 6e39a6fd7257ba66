/* Instant-NGP's table of functions, and what it keeps in the register. */
#include "methods/ngp/ngp.h"

#include "base/alloc.h"
#include "base/number.h"

#include <string.h>

#define FOR_TRAINING(name, rows, width, array)                                      \
    {                                                                               \
        name, TENSOR_F32, rows, width, .training_only = true, .on_device = &(array) \
    }
#define AVERAGED_ARRAYS(name, array, rows, width)                                        \
    {name, TENSOR_F32, rows, width, .on_device = &(array).averages},                     \
        FOR_TRAINING(name ".trained", rows, width, (array).trained.values),              \
        FOR_TRAINING(name ".first_moments", rows, width, (array).trained.first_moments), \
        FOR_TRAINING(name ".second_moments", rows, width, (array).trained.second_moments)
#define NETWORK(name, id) \
    AVERAGED_ARRAYS(name, model->networks[id], 1, (uint32_t)mlp_weight_count(model->shapes[id]))

static bool register_state(ngp_model *model, mote_error *err)
{
    uint32_t features = ngp_features(&model->settings), blocks = ngp_blocks(model);
    const state_array arrays[] = {
        {"origin", TENSOR_F64, 1, 3, .on_host = &model->host->origin},
        {"cube_side", TENSOR_F64, 1, 1, .on_host = &model->cube_side},
        STORED_CAMERA_ARRAY(model->host->cameras),
        AVERAGED_ARRAYS("entries", model->table, STATE_MODEL_ROWS, features),
        {"entries.updates", TENSOR_U16, STATE_MODEL_ROWS, features, .training_only = true,
         .on_device = &model->update_counts},
        NETWORK("density_network", DENSITY_NETWORK),
        NETWORK("colour_network", RADIANCE_NETWORK),
        {"average_mass", TENSOR_F64, 1, 1, .training_only = true, .on_host = &model->average_mass},
        {"occupied", TENSOR_U8, blocks, BLOCK_CELLS / 8, .on_device = &model->occupied},
        FOR_TRAINING("densities", blocks, BLOCK_CELLS, model->densities),
        {"mean_density", TENSOR_F64, 1, 1, .training_only = true, .on_host = &model->mean_density},
        {"occupancy_updates", TENSOR_I64, 1, 1, .training_only = true,
         .on_host = &model->occupancy_updates},
        {"ray_count", TENSOR_I64, 1, 1, .training_only = true, .on_host = &model->ray_count},
    };
    return state_add(&model->host->registry, arrays, COUNT_OF(arrays), err);
}

static void configure(void *self, const config *cfg, int64_t step)
{
    ngp_model *model = self;
    config_read(cfg, &ngp_section, step, &model->settings);
    const ngp_settings *settings = &model->settings;
    step_settings *shared = &model->host->settings;
    *shared = (step_settings){settings->background_color, settings->corrections,
                              .photos_per_step = (uint32_t)settings->photos_per_step,
                              .robust_loss = settings->robust_loss};
    shared->corrections.code_size = settings->appearance_size;
    shared->corrections.code_lr = settings->appearance_lr;
    shared->corrections.correction_beta1 = settings->adam_beta1;
    shared->corrections.correction_beta2 = settings->adam_beta2;
    shared->corrections.correction_eps = settings->adam_eps;
    ngp_free_scratch(model);
}

static bool set_up(void *self, method_host *host, const config *cfg, mote_error *err)
{
    ngp_model *model = self;
    model->host = host;
    configure(model, cfg, BASE_STEP);
    ngp_lay_out(model);
    return register_state(model, err);
}

static void free_caches(void *self)
{
    ngp_model *model = self;
    free(model->seen);
    model->seen = NULL;
}

static bool settle(config *cfg, const char *name, uint32_t value, mote_error *err)
{
    return config_set(cfg, BASE_STEP, name, format_integer(value).text, err);
}

static bool fit_settings(config *cfg, const dataset *data, mote_error *err)
{
    const char *box = SETTING_NAME(ngp, aabb_scale), *finest = SETTING_NAME(ngp, max_resolution);
    ngp_settings settings = {0};
    config_read(cfg, &ngp_section, BASE_STEP, &settings);
    TRY(!config_is_auto(cfg, BASE_STEP, box) ||
        settle(cfg, box, ray_space_box_scale(data, ray_space_fit(data, settings.cube_size)), err));
    return !config_is_auto(cfg, BASE_STEP, finest) ||
           settle(cfg, finest, ngp_fit_resolution(&settings, data), err);
}

static const char *resolve_setting(const void *self, const char *name)
{
    /* Only a model file that was tampered with leaves the box's scale or the resolution open. */
    if (strcmp(name, SETTING_NAME(ngp, mlp)) != 0)
        return "2";
    return ngp_can_fuse(self) ? "fused" : "clblast";
}

static bool check(void *self, mote_error *err)
{
    ngp_model *model = self;
    const state_register *registry = &model->host->registry;
    if (registry->rows != model->grid.entry_count)
        return FAIL_DATA(err,
                         "the checkpoint's table has %u entries, where its settings give %u; use "
                         "another checkpoint",
                         registry->rows, model->grid.entry_count);
    return method_check_appearance("ngp", model->settings.appearance,
                                   model->settings.appearance_size, registry->photos, err) &&
           ngp_check_device(model, err);
}

static const char *const file_settings[] = {
    "ngp.aabb_scale",           "ngp.levels",
    "ngp.features_per_level",   "ngp.log2_hashmap_size",
    "ngp.base_resolution",      "ngp.max_resolution",
    "ngp.density_width",        "ngp.density_layers",
    "ngp.density_outputs",      "ngp.colour_width",
    "ngp.colour_layers",        "ngp.sh_degree",
    "ngp.appearance_size",      "ngp.appearance",
    "ngp.steps_per_diagonal",   "ngp.cone_angle",
    "ngp.max_samples",          "ngp.near_plane",
    "ngp.stop_transmittance",   "ngp.thinning",
    "ngp.occupancy_resolution", "ngp.sky",
    "ngp.learn_vignetting",     "ngp.predict_exposure",
};

static const model_format format = {"mote ngp model",        1, "entries", file_settings,
                                    COUNT_OF(file_settings), 21};

/* The viewpoint is in the register, and comes with the rest. */
static bool import_file(void *self, const char *file, viewpoint *view, mote_error *err)
{
    (void)view;
    ngp_model *model = self;
    state_register *registry = &model->host->registry;
    TRY(model_file_load(&format, file, model->grid.entry_count, registry, err));
    return (registry->rows == model->grid.entry_count && model->cube_side > 0 &&
            cameras_are_sound(model->host->cameras, registry->photos)) ||
           model_file_refuse_scene(file, err);
}

static world_box mesh_bounds(const void *self)
{
    const ngp_model *model = self;
    double scale = fmin(ngp_box_scale(&model->settings), MESH_BOUNDS_MARGIN);
    return cube_about(model->host->origin, model->cube_side * scale);
}

const method_type ngp_method = {
    .name = "ngp",
    .size_unit = "entries",
    .model_file = "model.safetensors",
    .own_format = &format,
    .memory_advice = "lower ngp.batch_samples or ngp.occupancy_resolution",
    .section = &ngp_section,
    .presets = ngp_presets,
    .selftest = &ngp_selftest,
    .model_size = sizeof(ngp_model),
    .set_up = set_up,
    .configure = configure,
    .free_scratch = ngp_free_scratch,
    .costs = ngp_costs,
    .start = ngp_start,
    .import_file = import_file,
    .render = ngp_render,
    .backward = ngp_backward,
    .update = ngp_update,
    .refine = ngp_refine,
    .rays = &ngp_rays,
    .fit_settings = fit_settings,
    .resolve_setting = resolve_setting,
    .check = check,
    .free_caches = free_caches,
    .mesh_bounds = mesh_bounds,
};
