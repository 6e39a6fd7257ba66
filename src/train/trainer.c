#include "train/trainer.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/system.h"
#include "run/history.h"
#include "run/metrics.h"
#include "run/resolve.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void configure(trainer *run)
{
    const config *cfg = &run->scene.cfg;
    uint32_t width;
    uint32_t height;
    config_read(cfg, &train_section, run->step, &run->train);
    config_read(cfg, &checkpoint_section, run->step, &run->checkpoints);
    config_read(cfg, &eval_section, run->step, &run->eval);
    run->next_change = config_next_change(cfg, run->step);
    run_data_largest(&run->data, run->data.downscale, &width, &height);
    scene_configure(&run->scene, run->step);
    scene_expect_pictures(&run->scene, width, height);
}

static bool set_photos(trainer *run, mote_error *err)
{
    return method_set_photos(&run->scene.host, run->data.set, run->data.training_keys,
                             run->data.training_count, err);
}

static bool survey_photos(trainer *run, mote_error *err)
{
    return imaging_set_photos(&run->scene.host.imaging, run->data.set, run->data.photos, err);
}

static bool start_model(trainer *run, mote_error *err)
{
    device_scene *scene = &run->scene;
    scene_adopt_viewpoint(scene, run->data.set);
    return photo_cache_check_all(run->data.photos, err) &&
           scene->method->start(scene->model, run->data.set, run->data.photos,
                                (uint64_t)run->train.seed, err) &&
           imaging_start(&scene->host.imaging, run->data.set, err);
}

static bool expect_room(const trainer *run, uint32_t rows, mote_error *err)
{
    const method_host *host = &run->scene.host;
    const char *advice = host->batch > 1 ? "set train.batch to 1, which needs less"
                                         : run->scene.method->memory_advice;
    if (budget_needed(&host->costs, rows) <= host->memory.budget)
        return true;
    return FAIL_USAGE(err,
                      "the model's %u %s need a memory budget of %s, not %s; raise --max-memory, "
                      "or %s",
                      rows, run->scene.method->size_unit,
                      format_size_roughly(budget_needed(&host->costs, rows)).text,
                      format_size_roughly(host->memory.budget).text,
                      advice ? advice : "go back to a smaller model with --from");
}

static bool load_model(trainer *run, checkpoint *saved, mote_error *err)
{
    return expect_room(run, saved->rows, err) &&
           state_load(&run->scene.host.registry, &saved->file, saved->rows, err) &&
           set_photos(run, err);
}

/* The cache cannot give up photos that are in use. */
static void mention_held_photos(const trainer *run, uint32_t width, uint32_t height)
{
    const device_scene *scene = &run->scene;
    if (!scene->method->rays)
        return;
    uint32_t count = MIN(scene->host.settings.photos_per_step, run->data.training_count);
    uint64_t bytes = UINT64_C(4) * count * width * height;
    if (bytes > run->data.cache_size)
        notice(scene->host.log,
               "a step's %u photos take up to %s of host memory, beyond data.cache_size; to save "
               "some, lower %s.photos_per_step or use --downscale",
               count, format_size_roughly(bytes).text, scene->method->name);
}

/* A recorded or chosen budget stands, because the model may depend on it. */
static void mention_memory_in_use(const method_host *host)
{
    const device_info *info = device_facts(host->dev);
    device_info idle = *info;
    idle.free_memory = 0;
    if (info->free_memory && host->memory.budget > info->free_memory)
        notice(host->log,
               "only %s of the device's memory is free, which is less than the budget; if the "
               "model may grow that far, close other programs, or pass --max-memory auto",
               format_size_roughly(info->free_memory).text);
    else if (budget_for_device(info) < budget_for_device(&idle))
        announce(host->log, "memory: only %s of the device's %s is free",
                 format_size_roughly(info->free_memory).text,
                 format_size_roughly(info->memory).text);
}

static void announce_plan(const trainer *run)
{
    const method_host *host = &run->scene.host;
    const dataset *set = run->data.set;
    const char *unit = run->scene.method->size_unit;
    uint32_t width;
    uint32_t height;
    run_data_largest(&run->data, run->data.downscale, &width, &height);
    announce(host->log, "device: %s, with the %s kernels", device_facts(host->dev)->name,
             kernel_family_name(device_family(host->dev)));
    announce(host->log, "photos: %u of up to %ux%u for training, %zu held out (%s)",
             run->data.training_count, width, height, set->held_out_count,
             dataset_holdout_rule(set));
    if (set->depth_count && method_surface_terms(host).depth == 0)
        announce(host->log, "the dataset's depth maps are not used; splats use them, unless "
                            "splat.depth_lambda is 0");
    mention_held_photos(run, width, height);
    mention_memory_in_use(host);
    uint64_t expected = budget_expected(&host->costs, host->registry.rows) + host->index_bytes;
    announce(host->log,
             "memory: expected peak %s with the present %u %s; the budget of %s holds %" PRId64,
             format_size_roughly(MIN(expected, host->memory.budget)).text, host->registry.rows,
             unit, format_size_roughly(host->memory.budget).text, host->memory.model_cap);
}

/* With the present model, and the batch, budget and photos of that step. */
static bool check_at(trainer *run, int64_t step, mote_error *err)
{
    device_scene *scene = &run->scene;
    uint32_t width;
    uint32_t height;
    scene_read_settings(scene, step);
    run_data_largest(&run->data, (uint32_t)SETTINGS(&scene->cfg, step, data).downscale, &width,
                     &height);
    scene_expect_pictures(scene, width, height);
    return expect_room(run, scene->host.registry.rows, err) && scene_check(scene, err);
}

static bool blame_change(const trainer *run, int64_t step, mote_error *err)
{
    return step > run->step && FAIL(err, err->status, "[at %" PRId64 "]: %s", step, err->message);
}

/* A later change of settings that cannot work even now is refused now, and not hours in. */
static bool check_every_change(trainer *run, mote_error *err)
{
    const config *cfg = &run->scene.cfg;
    for (int64_t step = run->step; step != LAST_STEP; step = config_next_change(cfg, step))
        if (history_has_same_data(cfg, run->step, step) && !check_at(run, step, err))
            return blame_change(run, step, err);
    configure(run);
    return true;
}

static bool check_batch_at(const trainer *run, int64_t step, mote_error *err)
{
    const method_type *method = run_config_method(&run->scene.cfg);
    int64_t batch = SETTINGS(&run->scene.cfg, step, train).batch;
    uint32_t ranks = run->comm ? run->comm->size : 1;
    if (!method->batches && ranks > 1)
        return FAIL_USAGE(err,
                          "the method %s trains on one device; start one process, or use -m splat "
                          "or -m octree",
                          method->name);
    if (!method->batches && batch > 1)
        return FAIL_USAGE(err,
                          "train.batch counts whole views, and the method %s trains on rays; leave "
                          "it at 1, and see its own settings in \"mote config -m %s\"",
                          method->name, method->name);
    return batch >= ranks ||
           FAIL_USAGE(err,
                      "train.batch is %" PRId64 ", which leaves some of the %u "
                      "ranks without a view; pass -s train.batch=%u, or a multiple",
                      batch, ranks, ranks);
}

static bool open_data(const trainer *run, run_data *data, const mote_log *log, mote_error *err)
{
    return run_data_open(data, &run->scene.cfg, run->step, run->comm ? run->comm->local_size : 1,
                         log, err);
}

static bool open_scene(trainer *run, bool profile, mote_error *err)
{
    device_params where = {run->params->device, profile, &run->params->log, run->limits};
    return scene_open(&run->scene, &where, true, err) && set_photos(run, err) &&
           survey_photos(run, err);
}

bool trainer_open_worker(trainer *run, mote_error *err)
{
    config *cfg = &run->scene.cfg;
    TRY(open_data(run, &run->data, NULL, err) &&
        run_data_verify(&run->data, cfg, &(data_check){.step = run->step}, err) &&
        open_scene(run, false, err));
    configure(run);
    return true;
}

bool trainer_open(trainer *run, const trainer_origin *origin, mote_error *err)
{
    device_scene *scene = &run->scene;
    const mote_log *log = &run->params->log;
    checkpoint *saved = origin->saved;
    data_check check = {origin->record_step, saved->is_open ? text_string(&saved->manifest) : NULL,
                        origin->accept_changed_data, log};
    for (int64_t step = run->step; step != LAST_STEP; step = config_next_change(&scene->cfg, step))
        TRY(check_batch_at(run, step, err) || blame_change(run, step, err));
    TRY(open_data(run, &run->data, log, err) && dataset_expect_trainable(run->data.set, err) &&
        run_data_verify(&run->data, &scene->cfg, &check, err));
    TRY(resolve_length(&scene->cfg, run->data.set, err) &&
        (origin->record_step == BASE_STEP || history_check_length(&scene->cfg, run->step, err)));
    const method_type *method = run_config_method(&scene->cfg);
    TRY(!method->fit_settings || method->fit_settings(&scene->cfg, run->data.set, err));
    TRY(resolve_sky(&scene->cfg, &run->data, log, err) && open_scene(run, origin->profile, err));
    TRY(resolve_for_device(scene, err) && resolve_for_data(scene, run->data.set, err) &&
        resolve_model_cap(scene, &run->data, origin->record_step, err) &&
        resolve_record(scene, origin->record_step, err));
    TRY(resolve_report_deviations(scene, run->data.set, run->step, err));
    history_tidy(&scene->cfg, run->step);
    configure(run);
    TRY(scene->host.settings.surface.depth == 0 ||
        run_data_verify_depths(&run->data, &scene->cfg, &check, err));
    TRY(saved->is_open ? load_model(run, saved, err) : start_model(run, err));
    TRY(check_every_change(run, err));
    announce_plan(run);
    /* A benchmark's length is its own doing. */
    if (!origin->profile)
        history_report(&scene->cfg, run->step, log);
    run->saved_step = -1;
    run->progress = metrics_none();
    run->clock_origin = system_seconds();
    return true;
}

static bool changes_now(const trainer *run, const char *name)
{
    const config *cfg = &run->scene.cfg;
    return strcmp(config_find(cfg, run->step, name)->value,
                  config_find(cfg, run->step - 1, name)->value) != 0;
}

/* After a failure the old data is still open, so that the run can be saved. */
static bool reopen_data(trainer *run, mote_error *err)
{
    run_data other = {0};
    data_check check = {run->step, text_string(&run->data.manifest), false, &run->params->log};
    bool ok =
        open_data(run, &other, NULL, err) && run_data_verify(&other, &run->scene.cfg, &check, err);
    resident_photos_free(&run->residents);
    run_data_close(ok ? &run->data : &other);
    if (ok)
        run->data = other;
    return ok;
}

bool trainer_follow_schedule(trainer *run, mote_error *err)
{
    if (run->step != run->next_change)
        return true;
    history_report(&run->scene.cfg, run->step, &run->params->log);
    bool has_new_split = changes_now(run, SETTING_NAME(data, holdout));
    if (has_new_split)
        run->progress.psnr = run->progress.ssim = run->progress.cc_psnr = run->progress.cc_ssim =
            NAN;
    if (has_new_split || changes_now(run, SETTING_NAME(data, fingerprint)) ||
        changes_now(run, SETTING_NAME(data, downscale)) ||
        changes_now(run, SETTING_NAME(data, cache_size))) {
        TRY(reopen_data(run, err));
        /* This gives back the step's memory, which makes room to move the photos' rows. */
        configure(run);
        run->is_mid_update = true;
        TRY(set_photos(run, err) && survey_photos(run, err));
        run->is_mid_update = false;
        if (run->watcher)
            run->watcher->on_open(run->watcher->user, run);
    }
    configure(run);
    return expect_room(run, run->scene.host.registry.rows, err) && scene_check(&run->scene, err);
}

void trainer_update_progress(trainer *run)
{
    run->progress.step = run->step;
    run->progress.steps = run->train.steps;
    run->progress.seconds = system_seconds() - run->clock_origin;
    run->progress.size = run->scene.host.registry.rows;
    run->progress.size_unit = run->scene.method->size_unit;
}

mote_action trainer_consult(trainer *run)
{
    trainer_update_progress(run);
    const mote_train_params *params = run->params;
    mote_action action =
        params->between_steps ? params->between_steps(params->user, &run->progress) : MOTE_GO_ON;
    return run->is_asked_to_pause ? MOTE_PAUSE : action;
}

void trainer_close(trainer *run)
{
    resident_photos_free(&run->residents);
    scene_close(&run->scene);
    run_data_close(&run->data);
    batch_free(&run->batch);
    free(run->balancer.costs);
    run->balancer = (load_balancer){0};
}
