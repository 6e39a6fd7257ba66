#include "model/model.h"

#include "base/alloc.h"
#include "methods/splat/splat.h"
#include "run/checkpoint.h"
#include "run/config.h"
#include "run/protocol.h"
#include "run/resolve.h"

#include <string.h>

const method_type *model_file_method(const char *file, mote_error *err)
{
    const method_type *method = method_of_file(file);
    input_file input;
    if (method || !input_open(&input, file, err))
        return method;
    input_close(&input);
    error_set(
        err, MOTE_ERROR_DATA,
        "%s is not a model that mote reads; name a splat file (.ply, .splat, .ksplat, .spz, .sog, "
        ".glb or .gltf), a run's model.safetensors, or a run's folder (with --from for one of its "
        "checkpoints)",
        file);
    return NULL;
}

/* A model can be a folder of files too, but a run comes first, whatever else has been put in it. */
static bool names_a_run(const char *path)
{
    run_folder run;
    mote_error ignored;
    return path_is_folder(path) &&
           ((run_folder_name(&run, path, &ignored) && run_folder_holds_run(&run)) ||
            !method_of_file(path));
}

/* Settings that are fixed for training, but may be changed for scoring. */
static bool chooses_photos(const char *name)
{
    static const char *const names[] = {
        SETTING_NAME(eval, protocol), SETTING_NAME(data, holdout), SETTING_NAME(data, reduction),
        SETTING_NAME(data, max_size), SETTING_NAME(data, masks),   SETTING_NAME(data, alpha),
        SETTING_NAME(data, colour),   SETTING_NAME(data, edition), SETTING_NAME(data, check)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static bool refuse_if_in_file(const mote_model *model, const assignment *item, mote_error *err)
{
    const method_type *method = model->scene->method;
    const config_entry *entry = config_find(&model->scene->cfg, BASE_STEP, item->name);
    bool is_fixed =
        entry && entry->section == method->section && entry->setting->flags & SETTING_FIXED;
    return !(is_fixed && method->own_format && model->step == BASE_STEP) ||
           FAIL_USAGE(err, "%s is fixed in a model file; leave it unset", item->name);
}

static bool apply_settings(mote_model *model, const assignment_list *given, mote_error *err)
{
    config *cfg = &model->scene->cfg;
    for (size_t i = 0; model->step != BASE_STEP && i < given->count; i++)
        if (chooses_photos(given->items[i].name))
            TRY(config_copy(&model->trained_with, cfg, err));
    /* Values resolved under the run's protocol must not override a newly chosen one. */
    TRY(!assignments_find(given, SETTING_NAME(eval, protocol)) ||
        protocol_restore(cfg, model->step, err));
    for (size_t i = 0; i < given->count; i++) {
        const assignment *item = &given->items[i];
        TRY(refuse_if_in_file(model, item, err));
        if (chooses_photos(item->name))
            config_drop_setting_after(cfg, BASE_STEP, item->name);
        TRY(config_assign(cfg, chooses_photos(item->name) ? BASE_STEP : model->step, item, err));
    }
    return run_config_check(cfg, err);
}

static bool open_scene(mote_model *model, const mote_model_params *params, mote_error *err)
{
    device_scene *scene = model->scene;
    config *cfg = &scene->cfg;
    TRY(scene_open(scene, &(device_params){params->device, .log = &model->log}, false, err));
    /* A run's budget was for training. Its kernel family gives the same pictures, where it fits. */
    TRY(config_set(cfg, model->step, SETTING_NAME(memory, budget), SETTING_AUTO_TEXT, err));
    if (strcmp(SETTINGS(cfg, model->step, record).device, device_facts(scene->host.dev)->name) != 0)
        TRY(config_set(cfg, model->step, SETTING_NAME(device, kernels), SETTING_AUTO_TEXT, err) &&
            config_set(cfg, model->step, SETTING_NAME(device, arithmetic), SETTING_AUTO_TEXT, err));
    assignment_list given = {0};
    bool ok = run_config_gather(&(mote_train_params){.settings = params->settings}, &given, err) &&
              apply_settings(model, &given, err);
    assignments_free(&given);
    TRY(ok && resolve_for_device(scene, err));
    scene_configure(scene, model->step);
    return true;
}

static bool load_checkpoint(mote_model *model, const mote_model_params *params,
                            const run_folder *run, checkpoint *saved, mote_error *err)
{
    if (!saved->is_open)
        return FAIL_DATA(err, "%s has no checkpoint yet; train it further with \"mote resume\"",
                         params->path);
    model->step = saved->step;
    text_add(&model->manifest, "%s", text_string(&saved->manifest));
    return checkpoint_read_history(saved, run, &model->scene->cfg, NULL, err) &&
           open_scene(model, params, err) &&
           state_load(&model->scene->host.registry, &saved->file, saved->rows, err);
}

static bool open_run(mote_model *model, const mote_model_params *params, mote_error *err)
{
    run_folder run;
    checkpoint saved;
    TRY(run_folder_name(&run, params->path, err) && run_folder_expect_run(&run, err));
    TRY(checkpoint_choose(&saved, &run, params->from_step, &model->log, err));
    bool ok = load_checkpoint(model, params, &run, &saved, err);
    checkpoint_close(&saved);
    return ok;
}

/* An empty model, of the settings that its file or its splats imply. */
static bool open_described(mote_model *model, const mote_model_params *params,
                           const method_type *method, assignment_list *settings, mote_error *err)
{
    return assignments_add(settings, BASE_STEP, SETTING_NAME(train, method), method->name, "",
                           err) &&
           run_config_create(&model->scene->cfg, settings, err) && open_scene(model, params, err);
}

static bool open_file(mote_model *model, const mote_model_params *params, mote_error *err)
{
    const method_type *method = model_file_method(params->path, err);
    TRY(method);
    if (params->from_step)
        return FAIL_USAGE(err, "%s is a model, which has no checkpoints; leave out --from",
                          params->path);
    assignment_list settings = {0};
    uint64_t size;
    bool ok = method_describe_file(method, params->path, &size, &settings, err) &&
              open_described(model, params, method, &settings, err);
    assignments_free(&settings);
    device_scene *scene = model->scene;
    return ok && method->import_file(scene->model, params->path, &scene->viewpoint, err);
}

mote_model *model_allocate(const mote_log *log, mote_error *err)
{
    mote_model *model = allocate(1, sizeof *model, err);
    if (model)
        *model = (mote_model){&model->own_scene, &model->own_data, *log, .step = BASE_STEP,
                              .own_scene.host.log = &model->log};
    return model;
}

mote_model *model_of_cloud(splat_cloud *cloud, const mote_device_params *params, mote_error *err)
{
    mote_model *model = model_allocate(&params->log, err);
    mote_model_params where = {.settings = params->settings, .device = params->device};
    assignment_list settings = {0};
    bool ok = model && splat_describe(&cloud->header, "the splats", &settings, err) &&
              open_described(model, &where, &splat_method, &settings, err) &&
              splat_import(model->scene->model, "the splats", cloud, &model->scene->viewpoint, err);
    assignments_free(&settings);
    if (!ok)
        mote_model_close(&model);
    return model;
}

mote_model *model_of_arguments(const arguments *args, mote_error *err)
{
    mote_model_params params = arguments_model(args);
    return mote_model_open(&params, err);
}

mote_model *mote_model_open(const mote_model_params *params, mote_error *err)
{
    mote_model *model = model_allocate(&params->log, err);
    if (!model)
        return NULL;
    bool ok = (params->path || FAIL_USAGE(err, "no run or model is named; give its path")) &&
              path_format(&model->path, err, "%s", params->path) &&
              (names_a_run(params->path) ? open_run : open_file)(model, params, err) &&
              scene_check(model->scene, err);
    if (!ok)
        mote_model_close(&model);
    return model;
}

void model_forget_scores(mote_model *model)
{
    model_results *kept = &model->results;
    words_free(&kept->view_names);
    words_free(&kept->rules);
    words_free(&kept->departures);
    free(kept->views);
    kept->views = NULL;
}

void mote_model_close(mote_model **model)
{
    if (!*model)
        return;
    scene_close(&(*model)->own_scene);
    run_data_close(&(*model)->own_data);
    model_forget_scores(*model);
    words_free(&(*model)->results.settings);
    splat_cloud_free(&(*model)->results.cloud);
    text_free(&(*model)->manifest);
    config_free(&(*model)->trained_with);
    free(*model);
    *model = NULL;
}
