/* mote train and mote resume. */
#include "base/system.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/signals.h"

#include <inttypes.h>
#include <math.h>

typedef struct supervisor {
    int64_t stop_at;
    double deadline;
    progress_meter meter;
} supervisor;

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
    supervisor *watch = user;
    if (progress_is_due(&watch->meter, now->step))
        show_progress(&watch->meter, now);
    mote_action asked = signals_poll();
    return now->step >= watch->stop_at || system_seconds() >= watch->deadline ? MOTE_PAUSE : asked;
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

/* `run` is NULL for a new one. */
static bool supervise(const arguments *args, const char *run, const char *dataset, mote_error *err)
{
    bool quiet = args->values[OPTION_QUIET];
    supervisor watch = {INT64_MAX, INFINITY, {.unit = "step", .quiet = quiet}};
    TRY(arguments_integer(args, OPTION_STOP_AT, 0, &watch.stop_at, err) &&
        arguments_seconds(args, OPTION_MAX_TIME, &watch.deadline, err) && signals_watch(err));
    watch.deadline += system_seconds();
    mote_train_params params = {
        .dataset = dataset,
        .output = args->values[OPTION_OUTPUT],
        .method = args->values[OPTION_METHOD],
        .preset = args->values[OPTION_PRESET],
        .config_file = args->values[OPTION_CONFIG],
        .settings = (const char *const *)args->settings,
        .device = args->values[OPTION_DEVICE],
        .from_step = arguments_from_step(args),
        .continue_existing = args->values[OPTION_CONTINUE],
        .accept_changed_data = args->values[OPTION_ACCEPT_CHANGED_DATA],
        .between_steps = between_steps,
        .user = &watch,
        .log = output_log(quiet),
    };
    mote_progress end;
    TRY(run ? mote_resume(run, &params, &end, err) : mote_train(&params, &end, err));
    print_outcome(params.output ? params.output : run, &end);
    return true;
}

static bool train(const arguments *args, mote_error *err)
{
    if (args->operand && args->values[OPTION_DATA])
        return FAIL_USAGE(err, "the dataset is named twice; leave out --data");
    return supervise(args, NULL, args->operand ? args->operand : args->values[OPTION_DATA], err);
}

static bool resume(const arguments *args, mote_error *err)
{
    return supervise(args, args->operand, args->values[OPTION_DATA], err);
}

#define TRAINING_OPTIONS                                                                       \
    OPTION_METHOD, OPTION_PRESET, OPTION_CONFIG, OPTION_SET, OPTION_STEPS, OPTION_DOWNSCALE,   \
        OPTION_PROTOCOL, OPTION_SEED, OPTION_MAX_MEMORY, OPTION_STOP_AT, OPTION_MAX_TIME,      \
        OPTION_CONTINUE, OPTION_DATA, OPTION_ACCEPT_CHANGED_DATA, OPTION_DEVICE, OPTION_QUIET, \
        OPTION_HELP

const command train_command = {
    .name = "train",
    .synopsis = "[DATASET] -o RUN [OPTION]...",
    .summary = "Train a scene from posed photographs.",
    .operand = OPERAND_OPTIONAL,
    .options = (const option_id[]){OPTION_OUTPUT, TRAINING_OPTIONS, OPTION_END},
    .run = train,
};

const command resume_command = {
    .name = "resume",
    .synopsis = "RUN [-o NEWRUN] [--from STEP] [OPTION]...",
    .summary = "Go on with a run, change its settings, or branch from it.",
    .operand = OPERAND_NEEDED,
    .options = (const option_id[]){OPTION_OUTPUT, OPTION_FROM, TRAINING_OPTIONS, OPTION_END},
    .run = resume,
};
