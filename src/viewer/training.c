/*
 * Serving the viewer during training. All of this runs on the training thread, between two steps.
 */
#include "base/alloc.h"
#include "base/system.h"
#include "train/trainer.h"
#include "viewer/internal.h"

#include <string.h>

/*
 * Tasks earn a second of credit for each second of training, so they never take over half the time.
 */
#define MAX_CREDIT_SECONDS 0.5
#define RATE_MEMORY_SECONDS 15.0
/* Scoring takes at most this share of the time, and waits until no frames are being requested. */
#define SCORING_SHARE 0.05
#define MIN_SCORING_INTERVAL 1.0
#define IDLE_SECONDS 0.2
/* A client that has been silent for this long has gone. */
#define CLIENT_TIMEOUT_SECONDS 3.0
/* For the last replies to leave before the server closes. */
#define LINGER_SECONDS 0.2

void status_add_memory(run_status *shared, const device_scene *scene)
{
    device_usage usage = device_usage_so_far(scene->host.dev);
    shared->memory = usage.memory;
    shared->peak_memory = usage.peak_memory;
    shared->budget = scene->host.memory.budget;
}

static void begin_edition(viewer *self, const mote_model *model)
{
    status_begin(&self->shared, model->step);
    self->training.editions = model->editions;
    self->training.last_step = model->step;
    self->training.left_at = system_seconds();
}

static void count_time(training_state *state, int64_t step, double now)
{
    if (step == state->last_step)
        return;
    double seconds = now - state->left_at;
    double fade = exp(-seconds / RATE_MEMORY_SECONDS);
    state->credit = MIN(state->credit + seconds, MAX(seconds, MAX_CREDIT_SECONDS));
    state->recent_seconds = state->recent_seconds * fade + seconds;
    state->recent_steps = state->recent_steps * fade + 1;
    state->last_step = step;
}

/* Publishes the status, and takes the commands. Returns whether a client is reading the scores. */
static bool exchange_status(viewer *self, const trainer *run, run_commands *commands)
{
    training_state *state = &self->training;
    shared_status *shared = &self->shared;
    double steps_left = (double)(run->train.steps - run->step);
    monitor_enter(shared->guard);
    *commands = shared->commands;
    shared->commands.checkpoint = false;
    state->is_paused = run->step >= commands->pause_at;
    shared->run = (run_status){state->is_paused ? RUN_PAUSED : RUN_TRAINING, run->progress,
                               steps_left * state->recent_seconds / state->recent_steps,
                               .saved_step = run->saved_step};
    status_add_memory(&shared->run, &run->scene);
    bool wants_scores = system_seconds() - shared->scores_read_at < CLIENT_TIMEOUT_SECONDS;
    monitor_leave(shared->guard);
    return wants_scores;
}

static bool score_is_due(const viewer *self, const trainer *run)
{
    const training_state *state = &self->training;
    const dataset *set = run->data.set;
    double now = system_seconds();
    return (set->held_out_count || set->scores_training_photos) && !self->has_failed_device &&
           run->step != state->scored_step && now >= state->next_score_at &&
           now - state->served_at >= IDLE_SECONDS;
}

/* These scores go only to the page, so the run's files do not depend on whether it is watched. */
static bool score(viewer *self, trainer *run, viewed_scene *shown)
{
    training_state *state = &self->training;
    evaluation result;
    mote_error ignored;
    double start = system_seconds();
    frame_release_memory(shown);
    bool ok = evaluate(&run->scene, &run->data, run->step, NULL, &result, &ignored);
    free(result.views);
    if (ok)
        status_add_score(&self->shared, (live_score){run->step, result.mean.psnr});
    state->scored_step = run->step;
    state->next_score_at =
        start + MAX((system_seconds() - start) / SCORING_SHARE, MIN_SCORING_INTERVAL);
    return ok;
}

/* Runs one task or one scoring, if there is one and time for it. Returns whether it did. */
static bool serve(viewer *self, trainer *run, viewed_scene *shown, bool wants_scores)
{
    training_state *state = &self->training;
    mote_error ignored;
    TRY(state->is_paused || state->credit > 0);
    bool has_task = task_queue_await(&self->tasks, state->is_paused ? POLL_SECONDS : 0);
    TRY(has_task || (wants_scores && score_is_due(self, run)));
    /* Work that the step has queued counts as training, in its time and in its failures. */
    double start = system_seconds();
    TRY(device_wait(run->scene.host.dev, &ignored));
    state->credit += system_seconds() - start;
    state->recent_seconds += system_seconds() - start;

    start = system_seconds();
    self->is_using_device = true;
    bool ok = has_task ? task_queue_run_one(&self->tasks, shown) : score(self, run, shown);
    if (!ok && !frame_recover(shown)) {
        self->has_failed_device = run->watcher_failed_device = true;
        task_queue_set_closed(&self->tasks, true);
    }
    self->is_using_device = false;
    if (has_task)
        state->served_at = system_seconds();
    if (!state->is_paused) {
        state->credit -= system_seconds() - start;
        state->recent_seconds += system_seconds() - start;
    }
    return true;
}

/*
 * Serves tasks while there is credit, or training is paused. The next step reports a failed device.
 */
static mote_action serve_clients(viewer *self, trainer *run, viewed_scene *shown)
{
    mote_error ignored;
    for (;;) {
        run_commands commands;
        bool wants_scores = exchange_status(self, run, &commands);
        self->training.has_asked_to_save = commands.stop || commands.checkpoint;
        if (self->training.has_asked_to_save)
            return commands.stop ? MOTE_PAUSE : MOTE_CHECKPOINT;
        double start = system_seconds();
        bool has_served = serve(self, run, shown, wants_scores);
        if (!device_check(run->scene.host.dev, &ignored) ||
            (!has_served && !self->training.is_paused))
            return MOTE_GO_ON;
        if (self->training.is_paused)
            run->clock_origin += system_seconds() - start;
        mote_action asked = trainer_consult(run);
        if (asked != MOTE_GO_ON)
            return asked;
    }
}

mote_action viewer_watch(viewer *self, mote_model *model)
{
    trainer *run = model->training;
    if (model->editions != self->training.editions)
        begin_edition(self, model);
    viewed_scene shown = {&run->scene, &run->data, run->step, run->scene.viewpoint.eye,
                          .is_training = true};
    count_time(&self->training, run->step, system_seconds());
    mote_action action = serve_clients(self, run, &shown);
    frame_release_memory(&shown);
    self->training.left_at = system_seconds();
    return action;
}

/* The pause leaves time to make room on the disk, and to ask again. */
bool viewer_survive_failed_save(viewer *self, const mote_error *cause)
{
    shared_status *shared = &self->shared;
    TRY(self->training.has_asked_to_save);
    monitor_enter(shared->guard);
    shared->commands = (run_commands){.pause_at = 0};
    snprintf(shared->failure, sizeof shared->failure, "%s", cause->message);
    monitor_leave(shared->guard);
    return true;
}

/* It takes no lock, since the thread that was interrupted may hold one. */
viewer_handover viewer_hand_over(const viewer *self)
{
    bool has_failed_device = self->has_failed_device || self->is_using_device;
    system_sleep(LINGER_SECONDS);
    run_commands commands = self->shared.commands;
    viewer_handover next = {self->socket, .pause_at = commands.pause_at,
                            .checkpoint = commands.checkpoint, .stop = commands.stop,
                            .has_failed_device = has_failed_device};
    memcpy(next.token, self->rules.token, sizeof next.token);
    return next;
}

bool viewer_is_paused(const viewer *self)
{
    return self->training.is_paused;
}

void viewer_report_end(viewer *self, const mote_progress *outcome, const mote_error *failure,
                       bool is_closing)
{
    shared_status *shared = &self->shared;
    task_queue_set_closed(&self->tasks, is_closing);
    monitor_enter(shared->guard);
    shared->run.seconds_left = NAN;
    snprintf(shared->failure, sizeof shared->failure, "%s", failure ? failure->message : "");
    if (failure) {
        shared->run.state = RUN_FAILED;
    } else {
        shared->run.state = outcome->step < outcome->steps ? RUN_STOPPED : RUN_FINISHED;
        shared->run.progress = *outcome;
        shared->run.saved_step = outcome->step;
    }
    shared->is_closing = is_closing;
    double deadline = is_closing ? shared->status_read_at + CLIENT_TIMEOUT_SECONDS : -INFINITY;
    for (double now; (now = system_seconds()) < deadline;) {
        if (shared->end_was_read)
            deadline = MIN(deadline, now + LINGER_SECONDS);
        monitor_wait_for(shared->guard, deadline - now);
    }
    monitor_leave(shared->guard);
}
