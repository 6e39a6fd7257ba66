#include "viewer/status.h"

#include "base/system.h"
#include "formats/json.h"

void status_begin(shared_status *shared, int64_t step)
{
    monitor_enter(shared->guard);
    shared->edition++;
    while (shared->score_count && shared->scores[shared->score_count - 1].step > step)
        shared->score_count--;
    monitor_leave(shared->guard);
}

void status_add_score(shared_status *shared, live_score score)
{
    monitor_enter(shared->guard);
    if (shared->score_count == MAX_SCORES) {
        shared->score_count /= 2;
        for (size_t i = 0; i < shared->score_count; i++)
            shared->scores[i] = shared->scores[2 * i];
    }
    shared->scores[shared->score_count++] = score;
    monitor_leave(shared->guard);
}

/* A command shows in the state at once, though it takes effect only between steps. */
static const char *state_name(const shared_status *shared)
{
    static const char *const names[] = {
        [RUN_STARTING] = "starting", [RUN_TRAINING] = "training", [RUN_PAUSED] = "paused",
        [RUN_FINISHED] = "finished", [RUN_STOPPED] = "stopped",   [RUN_FAILED] = "failed",
        [RUN_VIEWING] = "viewing"};
    run_state state = shared->run.state;
    if (state != RUN_TRAINING && state != RUN_PAUSED)
        return names[state];
    if (shared->commands.stop)
        return "stopping";
    if (shared->run.progress.step < shared->commands.pause_at)
        return names[RUN_TRAINING];
    return state == RUN_PAUSED ? names[state] : "pausing";
}

static json_t *step_or_null(int64_t step)
{
    return step < 0 ? json_null() : json_integer(step);
}

static json_t *download_to_json(download_progress progress)
{
    return progress.is_writing ? json_pack("{so}", "share", json_number(progress.share))
                               : json_null();
}

json_t *status_to_json(shared_status *shared)
{
    monitor_enter(shared->guard);
    const run_status *now = &shared->run;
    const mote_progress *done = &now->progress;
    json_t *status = json_pack(
        "{ss sb sI so so so so so so so sI sI sI sI so so}", "state", state_name(shared), "closing",
        shared->is_closing, "edition", (json_int_t)shared->edition, "step",
        step_or_null(done->step), "steps", step_or_null(done->steps), "checkpoint",
        step_or_null(now->saved_step), "seconds", json_number(done->seconds), "seconds_left",
        json_number(now->seconds_left), "loss", json_number(done->loss), "psnr",
        json_number(done->psnr), "size", (json_int_t)done->size, "memory", (json_int_t)now->memory,
        "peak_memory", (json_int_t)now->peak_memory, "budget", (json_int_t)now->budget, "failure",
        shared->failure[0] ? json_text(shared->failure) : json_null(), "download",
        download_to_json(shared->download));
    shared->status_read_at = system_seconds();
    shared->end_was_read = shared->is_closing;
    monitor_wake_all(shared->guard);
    monitor_leave(shared->guard);
    return status;
}

json_t *status_scores_to_json(shared_status *shared)
{
    json_t *scores = json_array();
    monitor_enter(shared->guard);
    for (size_t i = 0; i < shared->score_count; i++)
        json_array_append_new(scores,
                              json_pack("{sI so}", "step", (json_int_t)shared->scores[i].step,
                                        "psnr", json_number(shared->scores[i].psnr)));
    shared->scores_read_at = system_seconds();
    monitor_leave(shared->guard);
    return scores;
}
