/*
 * The steps are the last of a very long run. There every recipe has reached full resolution and
 * stopped growing, so no setting of a method needs to be known here.
 */
#include "bench/bench.h"

#include "base/alloc.h"
#include "base/folder.h"
#include "base/number.h"
#include "base/system.h"
#include "bench/scene.h"
#include "device/device.h"
#include "eval/evaluate.h"
#include "run/history.h"
#include "selftest/path_choice.h"
#include "train/trainer.h"

enum {
    RUN_LENGTH = 999999999,
    WARM_UP_STEPS = 5, /* in which kernels are built and buffers grow */
    CLEARING_STEPS = 300,
    SPLATS_PER_POINT = 10, /* as an anchor of an octree has */
};

static bool plan_from_run(trainer *run, const run_folder *folder, const assignment_list *given,
                          checkpoint *saved, mote_error *err)
{
    config *cfg = &run->scene.cfg;
    TRY(checkpoint_choose(saved, folder, run->params->from_step, &run->params->log, err) &&
        checkpoint_read_history(saved, folder, cfg, NULL, err));
    run->step = saved->is_open ? saved->step : 0;
    return history_rewind(cfg, run->step, NULL, err) &&
           history_apply(cfg, given, run->step, false, err);
}

static bool plan(trainer *run, const char *path, checkpoint *saved, mote_error *err)
{
    config *cfg = &run->scene.cfg;
    assignment_list given = {0};
    run_folder folder;
    bool ok =
        run_folder_name(&folder, path, err) && run_config_gather(run->params, &given, err) &&
        assignments_add(&given, BASE_STEP, SETTING_NAME(train, steps),
                        format_integer(RUN_LENGTH).text, "", err) &&
        assignments_add(&given, BASE_STEP, SETTING_NAME(train, reopen_schedule), "false", "", err);
    if (ok && run_folder_holds_run(&folder))
        ok = plan_from_run(run, &folder, &given, saved, err);
    else if (ok && run->params->from_step)
        ok = FAIL_USAGE(err, "only a run has checkpoints; leave out --from");
    else if (ok)
        ok = run_config_create(cfg, &given, err) &&
             config_set(cfg, BASE_STEP, SETTING_NAME(data, path), path, err);
    assignments_free(&given);
    return ok;
}

static bool prepare(trainer *run, checkpoint *saved, mote_error *err)
{
    trainer_origin origin = {
        .saved = saved, .record_step = saved->is_open ? run->step : BASE_STEP, .profile = true};
    TRY(trainer_open(run, &origin, err));
    paths_choose(run->scene.host.dev, run->params->device, run->scene.host.log);
    return photo_cache_check_all(run->data.photos, err);
}

/* The method's own export of its starting model shows what kind of file it takes. */
static bool load_generated_splats(device_scene *scene, const char *folder,
                                  const bench_params *params, mote_error *err)
{
    const method_host *host = &scene->host;
    uint32_t count = params->splats;
    if (count > host->memory.model_cap)
        return FAIL_USAGE(err,
                          "%u %s need %s, and the budget or the device holds only %u; ask for "
                          "fewer, or raise --max-memory",
                          count, scene->method->size_unit,
                          format_size_roughly(budget_needed(&host->costs, count)).text,
                          (uint32_t)host->memory.model_cap);
    file_path file;
    splat_header header;
    TRY(path_join(&file, folder, scene->method->model_file, err) &&
        method_export(&scene->host, file.text, NULL, err) &&
        splat_file_probe(file.text, &header, err));
    header.count = count;
    return bench_scene_write_splats(file.text, &header, err) &&
           scene->method->import_file(scene->model, file.text, &scene->viewpoint, err);
}

/* The other methods start from the points, as they would on a dataset. */
static bool open_generated(trainer *run, const bench_params *params, const char *folder,
                           checkpoint *saved, mote_error *err)
{
    bool takes_splats = run_config_method(&run->scene.cfg)->splat_files;
    uint32_t points = takes_splats ? 1 : (uint32_t)divide_up(params->splats, SPLATS_PER_POINT);
    return bench_scene_write_capture(folder, params->width, params->height, points, err) &&
           prepare(run, saved, err) &&
           (!takes_splats || load_generated_splats(&run->scene, folder, params, err));
}

static bool prepare_generated(trainer *run, const bench_params *params, checkpoint *saved,
                              mote_error *err)
{
    config *cfg = &run->scene.cfg;
    file_path folder;
    /* The photos must stay in memory, because their files do not. */
    bool ok = scratch_folder_create(&folder, err) && plan(run, folder.text, saved, err) &&
              config_set(cfg, BASE_STEP, SETTING_NAME(data, holdout), "none", err) &&
              config_set(cfg, BASE_STEP, SETTING_NAME(data, check), "false", err) &&
              config_set(cfg, BASE_STEP, SETTING_NAME(data, cache_size), "1T", err) &&
              open_generated(run, params, folder.text, saved, err);
    scratch_folder_remove(&folder);
    return ok;
}

static bool take_steps(trainer *run, uint32_t count, mote_error *err)
{
    for (uint32_t i = 0; i < count; i++)
        TRY(trainer_step(run, err));
    return device_wait(run->scene.host.dev, err);
}

/* The clock starts after the step that builds the kernels. */
static bool clear_fog(trainer *run, double seconds, mote_error *err)
{
    if (!run->scene.method->rays || seconds <= 0)
        return true;
    TRY(take_steps(run, 1, err));
    double deadline = system_seconds() + seconds;
    while (run->step < CLEARING_STEPS && system_seconds() < deadline)
        TRY(take_steps(run, 1, err));
    return true;
}

/* With room for just one pair to a row, the pairs' share of the memory is known. */
static bool measure_bytes_per_row(bench *result, mote_error *err)
{
    trainer *run = &result->run;
    method_host *host = &run->scene.host;
    int64_t usual = host->memory.max_pairs;
    double rows = MAX(host->registry.rows, 1);
    host->memory.max_pairs = (int64_t)rows;
    TRY(take_steps(run, 1, err));
    host->memory.max_pairs = usual;
    uint32_t width;
    uint32_t height;
    run_data_largest(&run->data, run->data.downscale, &width, &height);
    double pictures = (double)(host->costs.fixed - evaluation_reserve(width, height));
    double peak = (double)(device_usage_so_far(host->dev).peak_memory - run->residents.bytes);
    /* A batch of rays shares its room with pictures, so the peak does not tell the rows apart. */
    result->bytes_per_row = run->scene.method->rays
                                ? NAN
                                : MAX((peak - pictures) / rows - (double)host->costs.per_pair, 0);
    return true;
}

/* As they are after a run's first epoch. */
static bool make_photos_resident(trainer *run, mote_error *err)
{
    for (uint32_t place = 0; !run->scene.method->rays && place < run->data.training_count;
         place++) {
        const device_photo *photo;
        TRY(resident_photos_acquire(&run->residents, &run->scene.host, &run->data, place, &photo,
                                    err));
        resident_photos_release(&run->residents);
    }
    return true;
}

static double mean_pixels(const run_data *data)
{
    double sum = 0;
    for (size_t i = 0; i < data->training_count; i++) {
        const camera *cam = &data->set->views[data->training_views[i]].camera;
        sum += (double)cam->width * cam->height;
    }
    return sum / data->training_count;
}

static bool time_steps(bench *result, uint32_t steps, mote_error *err)
{
    trainer *run = &result->run;
    device *dev = run->scene.host.dev;
    run->is_timed = true;
    run->step = RUN_LENGTH - (1 + WARM_UP_STEPS + (int64_t)steps);
    TRY(measure_bytes_per_row(result, err) && make_photos_resident(run, err) &&
        take_steps(run, WARM_UP_STEPS, err));
    profile_reset(dev);
    device_usage before = device_usage_so_far(dev);
    ray_stats earlier = run->scene.host.ray_stats;
    double started = system_seconds();
    TRY(take_steps(run, steps, err));
    result->seconds = (system_seconds() - started) / steps;
    device_usage after = device_usage_so_far(dev);
    result->launches = (double)(after.launches - before.launches) / steps;
    result->waits = (double)(after.waits - before.waits - 1) / steps; /* the last is the clock's */
    ray_stats later = run->scene.host.ray_stats;
    result->rays = (double)(later.rays - earlier.rays) / steps;
    result->marched = (double)(later.marched - earlier.marched) / steps;
    result->trained = (double)(later.trained - earlier.trained) / steps;
    result->touches = (double)(later.touches - earlier.touches) / steps;
    result->peak_memory = after.peak_memory;
    result->pixels =
        result->rays > 0 ? result->rays : mean_pixels(&run->data) * (double)run->train.batch;

    double loss;
    TRY(loss_read_mean(&run->scene.host.loss, false, &loss, err));
    return isfinite(loss) ||
           FAIL_DATA(err,
                     "training has diverged, so its times mean nothing; lower the learning rates");
}

bool bench_measure(bench *result, const bench_params *params, mote_error *err)
{
    trainer *run = &result->run;
    const char *path = params->training.dataset;
    checkpoint saved = {0};
    run->params = &params->training;
    bool ok = path ? plan(run, path, &saved, err) && prepare(run, &saved, err)
                   : prepare_generated(run, params, &saved, err);
    checkpoint_close(&saved);
    return ok && clear_fog(run, params->clearing_seconds, err) &&
           time_steps(result, params->steps, err);
}
