#include "train/loop.h"

#include "base/system.h"
#include "eval/evaluate.h"
#include "run/metrics.h"
#include "run/model_file.h"
#include "train/branch_point.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool is_due(int64_t step, int64_t interval)
{
    return interval && step % interval == 0;
}

/* The mean since the last regular line; NaN if no step has been taken since. */
static bool read_finite_loss(trainer *run, double *loss, mote_error *err)
{
    /* Only the regular lines restart the mean, so a pause does not alter the ones after it. */
    TRY(loss_read_mean(&run->scene.host.loss, is_due(run->step, run->train.log_every), loss, err));
    run->has_diverged = isinf(*loss);
    if (run->has_diverged)
        return FAIL_DATA(err,
                         "training has diverged: the loss is not finite by step %" PRId64
                         ", so nothing was saved; lower the learning rates",
                         run->step);
    if (!isnan(*loss))
        run->progress.loss = *loss;
    return true;
}

static bool copy_metrics(trainer *run, mote_error *err)
{
    return !run->train.tensorboard || tensorboard_follow(&run->events, run->folder, err);
}

static bool log_step(trainer *run, double loss, bool with_scores, mote_error *err)
{
    const char *file = run->folder->metrics.text;
    mote_progress line;
    if (with_scores && run->step == run->logged_step && run->step != run->scored_step) {
        /* The run ends where it had stopped, so that step's line is written again. */
        TRY(metrics_read_to(file, run->step - 1, file, &line, err));
        run->events = (event_log){0};
        loss = run->progress.loss;
    } else if (run->step <= run->logged_step || (isnan(loss) && !with_scores)) {
        return true;
    }
    trainer_update_progress(run);
    line = run->progress;
    line.loss = loss;
    if (with_scores)
        run->scored_step = run->step;
    else
        line.psnr = line.ssim = NAN;
    device_usage usage = device_usage_so_far(run->scene.host.dev);
    TRY(metrics_append(file, &line, usage.memory, usage.peak_memory, err));
    run->logged_step = run->step;
    return copy_metrics(run, err);
}

static bool prune(const trainer *run, mote_error *err)
{
    step_list saved;
    bool ok = run_folder_list_checkpoints(run->folder, &saved, err) &&
              run_folder_prune(run->folder, &saved, (size_t)run->checkpoints.keep,
                               branch_point_among(run, &saved), err);
    free(saved.steps);
    return ok;
}

bool loop_save(trainer *run, mote_error *err)
{
    if (run->saved_step == run->step)
        return true;
    TRY(checkpoint_write(run->folder, run->step, &run->scene.host.registry, &run->scene.cfg,
                         text_string(&run->data.manifest), err));
    run->saved_step = run->step;
    return !run->checkpoints.keep || prune(run, err);
}

/* These two are for a failure outside the device, which leaves the register whole. */
static bool fail_after_saving_loss(trainer *run, double loss)
{
    mote_error ignored;
    if (log_step(run, loss, false, &ignored))
        loop_save(run, &ignored);
    return false;
}

static bool fail_after_saving(trainer *run)
{
    mote_error ignored;
    double loss;
    return read_finite_loss(run, &loss, &ignored) && fail_after_saving_loss(run, loss);
}

static bool score(trainer *run, double loss, mote_error *err)
{
    evaluation result;
    bool ok = evaluate(&run->scene, &run->data, run->step, NULL, &result, err);
    free(result.views);
    run->has_diverged = result.has_diverged;
    if (run->has_diverged)
        return FAIL_DATA(err,
                         "training has diverged: a render is not finite at step %" PRId64
                         ", so nothing was saved; lower the learning rates",
                         run->step);
    run->progress.psnr = result.mean.psnr;
    run->progress.ssim = result.mean.ssim;
    run->progress.cc_psnr = result.mean.cc_psnr;
    run->progress.cc_ssim = result.mean.cc_ssim;
    run->progress.scored_training_photos = run->data.set->scores_training_photos;
    return ok || fail_after_saving_loss(run, loss);
}

static bool save(trainer *run, double loss, bool with_model, mote_error *err)
{
    return log_step(run, loss, false, err) && loop_save(run, err) &&
           (!with_model || run_model_write(run->folder, &run->scene, run->step, err));
}

/* The scores, the line of metrics and the checkpoint that the settings ask for at this step. */
static bool keep_schedule(trainer *run, mote_error *err)
{
    bool finishes = run->step >= run->train.steps;
    bool is_new = run->step > run->logged_step && run->step > 0;
    bool is_scored = (run->data.set->held_out_count || run->data.set->scores_training_photos) &&
                     (finishes || (is_new && is_due(run->step, run->eval.every)));
    bool saves = finishes || run->saved_step < 0 || is_due(run->step, run->checkpoints.every) ||
                 branch_point_is_due(run);
    if (!is_scored && !saves && !is_due(run->step, run->train.log_every))
        return true;
    double loss;
    return read_finite_loss(run, &loss, err) && (!is_scored || score(run, loss, err)) &&
           log_step(run, loss, is_scored, err) && (!saves || save(run, loss, finishes, err));
}

/* Whoever asks for a checkpoint wants the steps kept, so one that fails must not cost them. */
static bool save_on_request(trainer *run, mote_action *action, bool is_from_watcher,
                            mote_error *err)
{
    double loss;
    TRY(read_finite_loss(run, &loss, err));
    if (save(run, loss, *action == MOTE_PAUSE, err)) {
        if (*action == MOTE_CHECKPOINT)
            notice(&run->params->log, "step %" PRId64 ": checkpoint written", run->step);
        return true;
    }
    TRY(err->status == MOTE_ERROR_DATA && !lock_is_displaced(&run->folder->lock));
    bool is_held = is_from_watcher && run->watcher->survive_failed_save(run->watcher->user, err);
    TRY(is_held || *action == MOTE_CHECKPOINT);
    notice(&run->params->log, "step %" PRId64 " is not saved, and training %s: %s", run->step,
           is_held ? "is paused" : "goes on", err->message);
    *action = MOTE_GO_ON;
    return true;
}

/* Its old name may be another run's by now, which a script must not go on to take for this one. */
static bool fail_in_moved_folder(trainer *run, mote_error *err)
{
    file_path old = run->folder->root;
    if (run->has_diverged || err->status != MOTE_ERROR_DATA || !run_folder_follow_move(run->folder))
        return false;
    run->events = (event_log){0};
    error_set(err, MOTE_ERROR_DATA, "%s was moved to %s during training, which has stopped there",
              old.text, run->folder->root.text);
    return fail_after_saving_loss(run, run->progress.loss);
}

static bool loop(trainer *run, rank_group *ranks, mote_action action, mote_error *err)
{
    for (;;) {
        if (!keep_schedule(run, err))
            return fail_in_moved_folder(run, err);
        if (run->step >= run->train.steps)
            return true;
        for (bool is_from_watcher = false;; is_from_watcher = true) {
            if (action != MOTE_GO_ON && !save_on_request(run, &action, is_from_watcher, err))
                return fail_in_moved_folder(run, err);
            if (action == MOTE_PAUSE)
                return true;
            if (!run->watcher ||
                (action = run->watcher->before_step(run->watcher->user, run)) == MOTE_GO_ON)
                break;
        }
        if ((ranks && !ranks_step(ranks, run, err)) || !trainer_step(run, err) ||
            !trainer_follow_schedule(run, err))
            return !run->is_mid_update && fail_after_saving(run);
        action = trainer_consult(run);
    }
}

bool loop_run(trainer *run, rank_group *ranks, const mote_progress *logged,
              mote_action first_action, mote_error *err)
{
    run->logged_step = logged->step;
    run->scored_step = isnan(logged->psnr) ? -1 : logged->step;
    run->progress.loss = logged->loss;
    run->clock_origin = system_seconds() - logged->seconds;
    /* A run may have gone back to before its events were asked for. */
    if (run->train.tensorboard || tensorboard_was_used(run->folder))
        TRY(tensorboard_follow(&run->events, run->folder, err));
    if (run->watcher)
        run->watcher->on_open(run->watcher->user, run);
    TRY(loop(run, ranks, first_action, err));
    trainer_update_progress(run);
    return true;
}
