#include "api/launch.h"

#include "api/watch.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/system.h"
#include "base/text.h"
#include "run/history.h"
#include "run/metrics.h"
#include "run/model_file.h"
#include "run/start_files.h"
#include "selftest/selftest.h"
#include "train/idle_settings.h"
#include "train/loop.h"

#include <inttypes.h>
#include <string.h>

/* Left in the lock file while training, where only a killed process fails to replace it. */
#define KILLED_NOTE "the process ended without warning"
/* How long a GPU that is being reset is given to come back. */
#define RESET_SECONDS 5.0

_Static_assert(sizeof(mote_recovery){0}.device == sizeof(device_info){0}.name, "it holds a name");

typedef struct launch {
    mote_train_params params;
    const mote_host *host;
    model_watch watch;
    mote_recovery *recovery;
    rank_group *ranks; /* NULL for a process on its own */
    run_folder source; /* the run to resume; unused for a new one */
    run_folder target; /* the run to write */
    bool is_new, branches;
    bool repeats_start; /* the request is the one that made the target */
    bool is_fresh;      /* this process has not used the device yet */
    bool lacks_device;  /* the last attempt could not open it */
    mote_progress outcome;
    trainer run;
} launch;

/* A run must not depend on the folder that it was started from. */
static bool place_dataset(launch *job, int64_t step, mote_error *err)
{
    config *cfg = &job->run.scene.cfg;
    const char *path = job->params.dataset ? job->params.dataset : history_data_path(cfg, step);
    if (!job->params.dataset && (path[0] == '/' || !path[0]))
        return true;
    file_path absolute;
    return path_absolute(&absolute, path, err) && history_move_data(cfg, step, absolute.text, err);
}

static bool plan_new_run(launch *job, const assignment_list *given, mote_error *err)
{
    return run_config_create(&job->run.scene.cfg, given, err) &&
           run_folder_expect_vacant(&job->target, err) && place_dataset(job, BASE_STEP, err) &&
           start_files_pin(&job->run.scene.cfg, given, job->params.accept_changed_data, err);
}

static bool plan_resumption(launch *job, const assignment_list *given, checkpoint *saved,
                            mote_error *err)
{
    const mote_train_params *params = &job->params;
    config *cfg = &job->run.scene.cfg;
    TRY(run_folder_expect_run(&job->source, err));
    if (job->branches)
        TRY(run_folder_expect_vacant(&job->target, err));
    else if (!job->target.lock.held)
        TRY(run_folder_lock(&job->target, err));
    TRY(checkpoint_choose(saved, &job->source, params->from_step, &params->log, err) &&
        checkpoint_read_history(saved, &job->source, cfg, &params->log, err));
    int64_t step = job->run.step = saved->is_open ? saved->step : 0;
    if (params->from_step)
        TRY(history_rewind(cfg, step, &params->log, err));
    TRY(history_apply(cfg, given, step, job->repeats_start, err) && place_dataset(job, step, err));
    history_tidy(cfg, step);
    return true;
}

static bool file_holds(const char *file, const text_buffer *text)
{
    size_t size;
    mote_error ignored;
    char *contents = file_read_all(file, text->length, &size, &ignored);
    bool same = contents && strcmp(contents, text_string(text)) == 0;
    free(contents);
    return same;
}

/* Whether the run is finished, whole and unchanged, so that no device or dataset is needed. */
static bool has_nothing_to_do(launch *job, const checkpoint *saved)
{
    const config *cfg = &job->run.scene.cfg;
    const method_type *method = run_config_method(cfg);
    mote_progress *outcome = &job->outcome;
    int64_t steps = SETTINGS(cfg, saved->step, train).steps;
    if (!saved->is_open || job->branches || job->params.from_step || saved->step < steps)
        return false;
    mote_error ignored;
    file_path model;
    text_buffer text = {0};
    bool is_done = !run_folder_has_failed(&job->target) &&
                   path_join(&model, job->target.root.text, method->model_file, &ignored) &&
                   path_is_file(model.text) && run_config_format(cfg, &text, &ignored) &&
                   file_holds(job->target.config.text, &text) &&
                   metrics_read_to(job->target.metrics.text, saved->step, NULL, outcome, &ignored);
    text_free(&text);
    outcome->step = saved->step;
    outcome->steps = steps;
    outcome->size = saved->rows;
    outcome->size_unit = method->size_unit;
    return is_done;
}

static bool claim_new_folder(run_folder *target, mote_error *err)
{
    /* Looked at again under the lock: another process may have come first. */
    return folder_create(target->root.text, err) &&
           (target->lock.held || run_folder_lock(target, err)) &&
           run_folder_expect_vacant(target, err);
}

/* Each step of this leaves a folder that resumes correctly, should the next not happen. */
static bool begin_writing(launch *job, const checkpoint *saved, mote_progress *logged,
                          mote_error *err)
{
    trainer *run = &job->run;
    run_folder *target = &job->target;
    if (job->is_new || job->branches)
        TRY(claim_new_folder(target, err));
    else if (saved->is_open)
        run->saved_step = saved->step;
    run->folder = target;
    mote_recovery *recovery = job->recovery;
    recovery->lock = target->lock.descriptor;
    recovery->retries = SETTINGS(&run->scene.cfg, run->step, device).retries;
    memcpy(recovery->device, device_facts(run->scene.host.dev)->name, sizeof recovery->device);
    recovery->has_begun = true;
    /* Only a process that ends well leaves a model of its last step. */
    int64_t model_step = run_folder_has_failed(target) ? -1 : run->step;
    TRY(lock_set_note(&target->lock, KILLED_NOTE, err) && run_folder_prepare(target, err));
    TRY(run_folder_set_aside(target, run->step, run->scene.method->model_file, &job->params.log,
                             err) &&
        run_model_restore_hash(target, &run->scene, model_step, err));
    const run_folder *earlier = job->is_new ? target : &job->source;
    TRY(metrics_read_to(earlier->metrics.text, run->step, target->metrics.text, logged, err));
    /* With a config.ini but no checkpoint, a branch would pass for a run that is at step 0. */
    if (job->branches)
        TRY(loop_save(run, err));
    text_buffer text = {0};
    bool ok = run_config_format(&run->scene.cfg, &text, err) &&
              (file_holds(target->config.text, &text) ||
               file_write_all(target->config.text, text.data, text.length, err)) &&
              (!job->is_new || file_remove(target->request.text, err));
    text_free(&text);
    return ok;
}

static bool self_test(const trainer *run, mote_error *err)
{
    const device_scene *scene = &run->scene;
    return selftest_first_use(&scene->host, run->params->device, &scene->cfg, run->step, err);
}

/* Once a GPU has dropped off the list, the same selector would take the CPU. */
static bool expect_same_device(launch *job, mote_error *err)
{
    if (!job->recovery->has_begun)
        return true;
    device_list list;
    job->lacks_device = true;
    TRY(device_list_read(&list, err));
    const device_info *chosen = device_list_choose(&list, job->params.device, NULL, err);
    job->lacks_device = !chosen || strcmp(chosen->name, job->recovery->device) != 0;
    device_list_free(&list);
    return !job->lacks_device ||
           FAIL(err, MOTE_ERROR_DEVICE,
                "%s is no longer offered by its driver; see \"mote devices\", and reboot if it "
                "does not come back",
                job->recovery->device);
}

static bool train(launch *job, const assignment_list *given, checkpoint *saved, mote_error *err)
{
    trainer *run = &job->run;
    trainer_origin origin = {
        .saved = saved,
        .record_step = job->is_new ? BASE_STEP : run->step,
        /* Naming a dataset for a new run is choosing it, whatever a borrowed file records. */
        .accept_changed_data =
            job->params.accept_changed_data || (job->is_new && job->params.dataset),
    };
    const device_scene *scene = &run->scene;
    TRY(expect_same_device(job, err) && trainer_open(run, &origin, err) &&
        idle_settings_report(&scene->cfg, given, run->step, &job->params.log, err) &&
        self_test(run, err));
    TRY(!job->ranks || ranks_start(job->ranks, run, err));
    mote_action action = trainer_consult(run);
    mote_progress logged;
    TRY(begin_writing(job, saved, &logged, err));
    checkpoint_close(saved);
    TRY(loop_run(run, job->ranks, &logged, action, err));
    job->outcome = run->progress;
    if (run->batch.steps_shared)
        announce(&job->params.log, "the ranks exchanged %s a step, on average",
                 format_size_roughly(run->batch.bytes_shared / run->batch.steps_shared).text);
    return true;
}

static int64_t allowed_restarts(const mote_recovery *recovery)
{
    return recovery->retries + recovery->has_spare_retry;
}

static bool may_restart(const launch *job)
{
    const mote_recovery *recovery = job->recovery;
    return recovery->has_begun && recovery->failure.status == MOTE_ERROR_DEVICE &&
           recovery->restarts < allowed_restarts(recovery) && !lock_is_displaced(&job->target.lock);
}

/* This comes before the device is closed, in which a driver that has lost it may hang. */
static void note_failure(launch *job, const mote_error *err)
{
    job->recovery->failure = *err;
    job->recovery->has_spare_retry |= job->run.watcher_failed_device;
    if (!job->host->replace_process || job->ranks || !may_restart(job))
        return;
    if (job->lacks_device || !job->run.scene.host.dev)
        system_sleep(RESET_SECONDS);
    job->host->replace_process(job->params.user);
}

static bool attempt(launch *job, mote_error *err)
{
    assignment_list given = {0};
    checkpoint saved = {0};
    job->run =
        (trainer){.params = &job->params, .watcher = job->watch.model ? &job->watch.hooks : NULL};
    job->recovery->failure.status = MOTE_OK;
    job->is_fresh = false;
    if (job->ranks) {
        job->run.comm = job->ranks->comm;
        job->run.limits = job->ranks->limits;
    }
    bool ok = run_config_gather(&job->params, &given, err) &&
              (job->is_new ? plan_new_run(job, &given, err)
                           : plan_resumption(job, &given, &saved, err)) &&
              (has_nothing_to_do(job, &saved) || train(job, &given, &saved, err));
    if (!ok && job->ranks)
        comm_report_failure(job->ranks->comm, err);
    if (!ok)
        note_failure(job, err);
    checkpoint_close(&saved);
    assignments_free(&given);
    trainer_close(&job->run);
    return ok;
}

/* All that was asked for is in the target's config.ini by now, so this is a plain resume. */
static void plan_restart(launch *job)
{
    const mote_train_params *params = &job->params;
    job->params = (mote_train_params){.device = params->device,
                                      .between_steps = params->between_steps,
                                      .user = params->user,
                                      .log = params->log};
    job->source = job->target;
    job->is_new = job->branches = false;
}

static void record_failure(launch *job, mote_error *err)
{
    mote_error ignored; /* the note that is there already says that the run failed */
    lock_set_note(&job->target.lock, err->message, &ignored);
    if (lock_is_displaced(&job->target.lock) || !run_folder_holds_run(&job->target))
        return;
    text_buffer command = {0};
    add_shell_word(&command, job->target.root.text);
    error_set(err, err->status, "%s. To go on from the last checkpoint: mote resume%s",
              err->message, text_string(&command));
    text_free(&command);
}

static bool attempt_with_retries(launch *job, mote_error *err)
{
    mote_recovery *recovery = job->recovery;
    bool ok = !recovery->failure.status && attempt(job, err);
    while (!ok) {
        *err = recovery->failure;
        TRY(may_restart(job));
        recovery->restarts++;
        notice(&job->params.log, "%s", err->message);
        notice(&job->params.log,
               "restarting from the last checkpoint in a new %s (%" PRId64 " of %" PRId64 ")",
               job->is_fresh ? "process" : "context", recovery->restarts,
               allowed_restarts(recovery));
        if (run_folder_holds_run(&job->target))
            plan_restart(job);
        ok = attempt(job, err);
    }
    return !recovery->has_begun || lock_set_note(&job->target.lock, "", err);
}

static bool run_job(launch *job, const char *source, const char *target, mote_error *err)
{
    TRY(run_folder_name(&job->source, source, err) && run_folder_name(&job->target, target, err));
    mote_recovery *recovery = job->recovery;
    if (recovery->has_begun)
        TRY(lock_adopt(&job->target.lock, job->target.lock_file.text, recovery->lock, err));
    job->repeats_start =
        job->params.continue_existing && job->params.output && run_folder_holds_run(&job->target);
    if (job->repeats_start) {
        job->source = job->target;
        job->is_new = job->branches = false;
        /* Repeating the command that made a branch must not rewind the branch. */
        job->params.from_step = NULL;
    }
    bool ok = attempt_with_retries(job, err);
    if (!ok && recovery->has_begun)
        record_failure(job, err);
    recovery->has_begun = false;
    lock_release(&job->target.lock);
    return ok;
}

static bool run_as_root(const char *source, const mote_train_params *params, const mote_host *host,
                        rank_group *ranks, mote_progress *outcome, mote_error *err)
{
    launch *job = allocate(1, sizeof *job, err);
    TRY(job);
    job->params = *params;
    mote_recovery own = {0};
    job->host = host;
    job->recovery = host->recovery ? host->recovery : &own;
    job->is_fresh = true;
    job->ranks = ranks;
    job->is_new = !source;
    job->branches = source && params->output;
    bool ok = (!host->watch || watch_begin(&job->watch, host, params, err)) &&
              run_job(job, source ? source : params->output,
                      params->output ? params->output : source, err);
    if (ok && outcome)
        *outcome = job->outcome;
    mote_model_close(&job->watch.model);
    free(job);
    return ok;
}

bool launch_run(const char *source, const mote_train_params *params, const mote_host *host,
                communicator *comm, mote_progress *outcome, mote_error *err)
{
    if (!source && !params->output)
        return FAIL_USAGE(err, "no folder is named for the run; name one with -o");
    if (!comm || comm->size == 1)
        return run_as_root(source, params, host, NULL, outcome, err);
    rank_group ranks;
    mote_train_params own = *params;
    TRY(ranks_begin(&ranks, comm, params->output ? params->output : source, params, err));
    own.device = ranks.device.text;
    if (comm->rank > 0)
        return ranks_work(&ranks, &own, self_test, err);
    bool ok = run_as_root(source, &own, host, &ranks, outcome, err);
    ranks_stop(&ranks, ok ? NULL : err);
    return ok;
}
