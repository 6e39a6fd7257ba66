/* Plenoxels' table of functions, and what it keeps in the register. */
#include "methods/voxel/voxel.h"

#include "base/alloc.h"

#include <string.h>

static bool register_state(voxel_model *model, mote_error *err)
{
    uint32_t texels = voxel_texel_count(&model->settings);
    const state_array grid[] = {
        {"origin", TENSOR_F64, 1, 3, .on_host = &model->host->origin},
        {"frame", TENSOR_F64, 1, sizeof(voxel_frame) / sizeof(double), .on_host = &model->frame},
        {"lattice", TENSOR_U32, 1, 3, .on_host = &model->lattice},
        STORED_CAMERA_ARRAY(model->host->cameras),
        {"cells", TENSOR_U32, STATE_MODEL_ROWS, 1, .on_device = &model->cells},
        {"voxels", TENSOR_F32, STATE_MODEL_ROWS, VOXEL_FLOATS, .on_device = &model->voxels},
        {"voxels.mean_squares", TENSOR_F32, STATE_MODEL_ROWS, VOXEL_FLOATS, .training_only = true,
         .on_device = &model->voxel_squares},
        {"stage", TENSOR_I64, 1, 1, .training_only = true, .on_host = &model->stage},
        {"ray_count", TENSOR_I64, 1, 1, .training_only = true, .on_host = &model->ray_count},
    };
    const state_array spheres[] = {
        {"texels", TENSOR_F32, texels, 4, .on_device = &model->texels},
        {"texels.mean_squares", TENSOR_F32, texels, 4, .training_only = true,
         .on_device = &model->texel_squares},
    };
    state_register *registry = &model->host->registry;
    return state_add(registry, grid, COUNT_OF(grid), err) &&
           (!texels || state_add(registry, spheres, COUNT_OF(spheres), err));
}

static void configure(void *self, const config *cfg, int64_t step)
{
    voxel_model *model = self;
    config_read(cfg, &voxel_section, step, &model->settings);
    const voxel_settings *settings = &model->settings;
    step_settings *shared = &model->host->settings;
    *shared = (step_settings){settings->background_color, settings->corrections,
                              .photos_per_step = (uint32_t)settings->photos_per_step,
                              .robust_loss = settings->robust_loss};
    /* The grid has RMSprop, and corrections have Adam as in Instant-NGP. */
    shared->corrections.correction_beta1 = 0.9;
    shared->corrections.correction_beta2 = 0.99;
    shared->corrections.correction_eps = 1e-15;
    /* The index follows from the register alone, and has its own place in the budget. */
    voxel_free_step(model);
}

static bool set_up(void *self, method_host *host, const config *cfg, mote_error *err)
{
    voxel_model *model = self;
    model->host = host;
    configure(model, cfg, BASE_STEP);
    model->lattice.cascades = voxel_cascades(&model->settings);
    return register_state(model, err);
}

static const char *value_for(const scene_default *row, const voxel_settings *settings)
{
    bool is_fine = settings->scene == SCENE_OBJECT && settings->fine_objects;
    return row->values[is_fine ? SCENE_KINDS : settings->scene];
}

static bool fit_settings(config *cfg, const dataset *data, mote_error *err)
{
    voxel_settings settings = {0};
    config_read(cfg, &voxel_section, BASE_STEP, &settings);
    if (config_is_auto(cfg, BASE_STEP, SETTING_NAME(voxel, scene)))
        settings.scene = (int)voxel_choose_scene(data, settings.near_depth);
    for (const scene_default *row = voxel_scene_defaults; row->name; row++)
        TRY(!config_is_auto(cfg, BASE_STEP, row->name) ||
            config_set(cfg, BASE_STEP, row->name, value_for(row, &settings), err));
    return true;
}

static const char *resolve_setting(const void *self, const char *name)
{
    const voxel_model *model = self;
    const scene_default *row = voxel_scene_defaults;
    while (row[1].name && strcmp(row->name, name) != 0)
        row++;
    return value_for(row, &model->settings);
}

static bool check(void *self, mote_error *err)
{
    voxel_model *model = self;
    return (!model->host->registry.for_training || voxel_check_memory(model, err)) &&
           voxel_index(model, err);
}

static const char *const file_settings[] = {
    "voxel.scene",         "voxel.sphere_layers",      "voxel.sphere_resolution",
    "voxel.step_size",     "voxel.sphere_step",        "voxel.near_plane",
    "voxel.least_density", "voxel.stop_transmittance", "voxel.background_color",
    "voxel.sky",           "voxel.learn_vignetting",   "voxel.predict_exposure",
    "voxel.cascades",      "voxel.compact_model",      "voxel.fill_gaps",
};

static const model_format format = {"mote voxel model",      2, "cells", file_settings,
                                    COUNT_OF(file_settings), 9};

static bool write_own_file(void *self, const char *file, mote_error *err)
{
    voxel_model *model = self;
    method_host *host = model->host;
    if (model->settings.compact_model)
        return voxel_write_compact(model, &format, file, err);
    /* Release 0.1.0 reads a plain grid. */
    model_format own = format;
    if (model->lattice.cascades == 1 && !voxel_fills_gaps(&model->settings))
        own.version = 1;
    return model_file_write(&own, &host->file_settings, &host->registry, file, err);
}

/* The arrays say which kind it is, since the setting may have been changed for an export. */
static bool load(voxel_model *model, const char *file, mote_error *err)
{
    tensor_file opened;
    tensor plain;
    uint32_t rows;
    mote_error ignored;
    bool ok = model_file_open(&format, &opened, file, STATE_MAX_ROWS / 2, &rows, err) &&
              (tensor_file_shape(&opened, "voxels", &plain, &ignored)
                   ? state_load(&model->host->registry, &opened, rows, err)
                   : voxel_load_compact(model, &opened, rows, err));
    tensor_file_close(&opened);
    return ok;
}

/* The viewpoint is in the register, and comes with the rest. */
static bool import_file(void *self, const char *file, viewpoint *view, mote_error *err)
{
    (void)view;
    voxel_model *model = self;
    state_register *registry = &model->host->registry;
    TRY(load(model, file, err));
    if (!registry->rows || !cameras_are_sound(model->host->cameras, registry->photos) ||
        !voxel_frame_is_sound(model))
        return model_file_refuse_scene(file, err);
    /* Indexing finds bad cells and lattices, but does not know where they came from. */
    return voxel_index(model, err) ||
           (err->status == MOTE_ERROR_DATA &&
            FAIL_DATA(err,
                      "%s has voxels that do not fit its lattice; export it from its run again",
                      file));
}

static world_box mesh_bounds(const void *self)
{
    const voxel_model *model = self;
    return model->frame.subject;
}

static bool is_growing(const void *self, const training_step *step)
{
    const voxel_settings *settings = &((const voxel_model *)self)->settings;
    return voxel_schedule_step(settings, step) / settings->upsample_every < settings->stages - 1;
}

const method_type voxel_method = {
    .name = "voxel",
    .size_unit = "voxels",
    .model_file = "model.safetensors",
    .own_format = &format,
    .memory_advice = "lower voxel.batch_touches or voxel.sphere_resolution",
    .section = &voxel_section,
    .presets = voxel_presets,
    .selftest = &voxel_selftest,
    .model_size = sizeof(voxel_model),
    .set_up = set_up,
    .configure = configure,
    .free_scratch = voxel_free_scratch,
    .costs = voxel_costs,
    .start = voxel_start,
    .import_file = import_file,
    .render = voxel_render,
    .backward = voxel_backward,
    .update = voxel_update,
    .refine = voxel_refine,
    .is_growing = is_growing,
    .rays = &voxel_rays,
    .fit_settings = fit_settings,
    .resolve_setting = resolve_setting,
    .check = check,
    .mesh_bounds = mesh_bounds,
    .write_own_file = write_own_file,
    .authors_format = "npz",
    .write_authors_file = voxel_write_svox2,
};
