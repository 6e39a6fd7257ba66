/* mote train and mote resume. */
#include "base/alloc.h"
#include "base/system.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/recovery.h"
#include "cli/signals.h"
#include "cli/view.h"
#include "mote/host.h"
#include "run/settings.h"

#include <inttypes.h>
#include <math.h>

static const option seed_option = {0, "seed", "N", "what random choices follow from",
                                   SETTING_NAME(train, seed)};
static const option tensorboard_option = {0, "tensorboard", NULL,
                                          "also write the metrics as TensorBoard events",
                                          SETTING_NAME(train, tensorboard)};
static const option stop_at_option = {0, "stop-at", "N", "pause after step N", NULL};
static const option max_time_option = {0, "max-time", "SECONDS", "pause after this long", NULL};
static const option continue_option = {0, "continue", NULL,
                                       "if the output is a run already, resume it", NULL};
static const option view_option = {0, "view", NULL, "watch the training in the browser", NULL};
static const option paused_option = {0, "paused", NULL, "with --view, wait to be told to continue",
                                     NULL};
static const option keep_viewing_option = {0, "keep-viewing", NULL,
                                           "with --view, go on serving after the end", NULL};

typedef struct training_control {
    int64_t stop_at;
    double deadline;
    progress_meter meter, preparation_meter;
    bool has_stopped_preparing;
    viewer *server; /* NULL without --view */
    bool is_paused;
} training_control;

static void show_progress(progress_meter *meter, const mote_progress *now)
{
    char loss[32] = "";
    char psnr[32] = "";
    char details[128];
    if (isfinite(now->loss))
        snprintf(loss, sizeof loss, "  loss %.4f", now->loss);
    if (isfinite(now->psnr))
        snprintf(psnr, sizeof psnr, "  %.2f dB", now->psnr);
    snprintf(details, sizeof details, "%s  %" PRIu64 " %s%s", loss, now->size, now->size_unit,
             psnr);
    progress_show(meter, now->step, now->steps, details);
}

static mote_action between_steps(void *user, const mote_progress *now)
{
    training_control *control = user;
    recovery_catch_aborts();
    bool was_paused = control->is_paused;
    control->is_paused = control->server && viewer_is_paused(control->server);
    if (control->is_paused && !was_paused) {
        mote_log log = output_log(control->meter.quiet);
        announce(&log, "step %" PRId64 ": waiting for the viewer to continue", now->step);
        control->meter.has_started = false; /* keeps the wait out of the estimate */
    }
    if (!control->is_paused && progress_is_due(&control->meter, now->step))
        show_progress(&control->meter, now);
    mote_action asked = signals_poll();
    return now->step >= control->stop_at || system_seconds() >= control->deadline ? MOTE_PAUSE
                                                                                  : asked;
}

static bool report_preparation(void *user, const char *unit, int64_t done, int64_t total)
{
    training_control *control = user;
    control->has_stopped_preparing =
        !progress_follow(&control->preparation_meter, unit, done, total);
    return !control->has_stopped_preparing;
}

static mote_action watch(void *user, mote_model *model)
{
    return viewer_watch(((training_control *)user)->server, model);
}

static bool survive_failed_save(void *user, const mote_error *cause)
{
    return viewer_survive_failed_save(((training_control *)user)->server, cause);
}

static mote_action poll_signals(void *user, const mote_progress *now)
{
    (void)user, (void)now;
    return signals_poll();
}

static void print_outcome(const char *run, const mote_progress *end)
{
    bool is_finished = end->step >= end->steps;
    output_clear_status_line();
    printf("%s: %s at step %" PRId64, run, is_finished ? "finished" : "paused", end->step);
    if (!is_finished)
        printf(" of %" PRId64, end->steps);
    printf(" after %s, with %" PRIu64 " %s", format_duration(end->seconds).text, end->size,
           end->size_unit);
    if (is_finished && isfinite(end->psnr))
        printf("; %s PSNR %.2f dB",
               end->scored_training_photos ? "on the training photos, not held out," : "held-out",
               end->psnr);
    if (is_finished && isfinite(end->ssim))
        printf(", SSIM %.4f", end->ssim);
    if (is_finished && isfinite(end->cc_psnr))
        printf("; colour-corrected %.2f dB", end->cc_psnr);
    if (is_finished && isfinite(end->cc_ssim))
        printf(", %.4f", end->cc_ssim);
    putchar('\n');
}

/* Only a mistake in the options is an error. Otherwise, training goes on without the viewer. */
static bool open_viewer(const arguments *args, const char *folder, viewer **server, mote_error *err)
{
    const option *const viewing[] = {&port_option, &listen_option, &paused_option,
                                     &keep_viewing_option};
    bool is_wanted = arguments_value(args, &view_option);
    for (size_t i = 0; !is_wanted && i < COUNT_OF(viewing); i++)
        if (arguments_value(args, viewing[i]))
            return FAIL_USAGE(err, "--%s is for the viewer; add --view", viewing[i]->name);
    if (!is_wanted || !folder)
        return true;
    viewer_params params;
    TRY(view_read_options(args, &params, err));
    params.path = folder;
    params.starts_paused = arguments_value(args, &paused_option);
    params.handover = recovery_viewer();
    *server = viewer_open(&params, err);
    TRY(*server || (err->status != MOTE_ERROR_USAGE && !params.starts_paused));
    if (!*server)
        notice(&params.log, "training without the viewer: %s", err->message);
    else if (!params.handover)
        notice(&params.log, "viewer: %s", viewer_address(*server));
    return true;
}

static bool keep_viewing(viewer *server, const char *folder, const mote_train_params *params,
                         mote_error *err)
{
    TRY(output_flush(err));
    mote_model *model = mote_model_open(
        &(mote_model_params){folder, .device = params->device, .log = params->log}, err);
    bool ok = model && view_open_photos(model, NULL, err) && view_until_signal(server, model, err);
    mote_model_close(&model);
    return ok;
}

static bool run_other_rank(const char *run, mote_train_params params, mote_ranks *ranks,
                           mote_error *err)
{
    params.between_steps = poll_signals;
    bool ok = mote_train_hosted(run, &params, &(mote_host){.ranks = ranks}, NULL, err);
    mote_ranks_leave(&ranks, NULL);
    return ok;
}

/* mpirun kills all ranks once one exits with an error, so print before leaving. */
static bool leave_other_ranks(mote_ranks **ranks, bool ok, mote_error *err)
{
    ok = ok && output_flush(err);
    if (!ok)
        output_message(err->message);
    mote_ranks_leave(ranks, ok ? NULL : err);
    err->message[0] = '\0';
    return ok;
}

/* `run` is NULL for a new one. */
static bool run_training(const arguments *args, const char *run, const char *dataset_path,
                         mote_error *err)
{
    bool quiet = arguments_value(args, &quiet_option);
    training_control control = {INT64_MAX, INFINITY, .meter = {.unit = "step", .quiet = quiet},
                                .preparation_meter.quiet = quiet};
    TRY(arguments_integer(args, &stop_at_option, 0, &control.stop_at, err) &&
        arguments_seconds(args, &max_time_option, &control.deadline, err));
    control.deadline += system_seconds();
    recovery_begin(&control.deadline);
    TRY(signals_watch(err));
    mote_train_params params = {
        .dataset = dataset_path,
        .output = arguments_value(args, &output_option),
        .method = arguments_value(args, &method_option),
        .preset = arguments_value(args, &preset_option),
        .config_file = arguments_value(args, &config_option),
        .settings = (const char *const *)args->settings,
        .device = arguments_value(args, &device_option),
        .from_step = arguments_from_step(args),
        .continue_existing = arguments_value(args, &continue_option),
        .accept_changed_data = arguments_value(args, &accept_changed_data_option),
        .between_steps = between_steps,
        .user = &control,
        .log = args->log,
    };
    const char *folder = params.output ? params.output : run;
    uint32_t rank, rank_count;
    mote_host host = {report_preparation, .survive_failed_save = survive_failed_save,
                      .ranks = mote_ranks_join(&rank, &rank_count, err)};
    TRY(host.ranks);
    if (rank > 0)
        return run_other_rank(run, params, host.ranks, err);
    bool ok = open_viewer(args, folder, &control.server, err);
    host.watch = control.server ? watch : NULL;
    if (rank_count == 1)
        recovery_arm(&host, control.server);
    mote_progress end;
    ok = ok && mote_train_hosted(run, &params, &host, &end, err);
    if (ok)
        print_outcome(folder, &end);
    bool stays = ok && arguments_value(args, &keep_viewing_option) && signals_poll() != MOTE_PAUSE;
    if (control.server)
        viewer_report_end(control.server, &end, ok ? NULL : err, !stays);
    if (rank_count > 1)
        ok = leave_other_ranks(&host.ranks, ok, err);
    mote_ranks_leave(&host.ranks, NULL);
    if (ok && control.server && stays)
        ok = keep_viewing(control.server, folder, &params, err);
    viewer_close(&control.server);
    if (control.has_stopped_preparing && err->message[0])
        output_message(err->message);
    return ok || control.has_stopped_preparing; /* main() then dies of the signal */
}

static bool train(const arguments *args, mote_error *err)
{
    if (args->operand && arguments_value(args, &data_option))
        return FAIL_USAGE(err, "the dataset is named twice; leave out --data");
    return run_training(args, NULL,
                        args->operand ? args->operand : arguments_value(args, &data_option), err);
}

static bool resume(const arguments *args, mote_error *err)
{
    return run_training(args, args->operand, arguments_value(args, &data_option), err);
}

#define TRAINING_OPTIONS                                                                           \
    &method_option, &preset_option, &config_option, &set_option, &steps_option, &downscale_option, \
        &protocol_option, &seed_option, &max_memory_option, &stop_at_option, &max_time_option,     \
        &tensorboard_option, &continue_option, &view_option, &port_option, &listen_option,         \
        &paused_option, &keep_viewing_option, &data_option, &accept_changed_data_option,           \
        &device_option, &quiet_option, &help_option

const command train_command = {
    .name = "train",
    .synopsis = "[DATASET|PHOTOS|VIDEO] -o RUN [OPTION]...",
    .summary = "Train a scene from a dataset, a folder of photos or a video.",
    .operand = OPERAND_OPTIONAL,
    .options = (const option *const[]){&output_option, TRAINING_OPTIONS, NULL},
    .run = train,
};

const command resume_command = {
    .name = "resume",
    .synopsis = "RUN [-o NEWRUN] [--from STEP] [OPTION]...",
    .summary = "Go on with a run, change its settings, or branch from it.",
    .operand = OPERAND_NEEDED,
    .options = (const option *const[]){&output_option, &from_option, TRAINING_OPTIONS, NULL},
    .run = resume,
};
