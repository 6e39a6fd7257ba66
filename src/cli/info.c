/* mote info. */

#include "cli/info.h"
#include "cli/cli.h"
#include "cli/comparison.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "dataset/layouts/detect.h"
#include "methods/method.h"
#include "run/history.h"
#include "run/summary.h"

#include <inttypes.h>
#include <math.h>

static const option plot_option = {0, "plot", "FILE.png", "draw a dataset's cameras and points",
                                   NULL};

static json_t *describe_run(const run_summary *run)
{
    const config *cfg = &run->cfg;
    const mote_progress *now = &run->progress;
    bool is_corrected = isfinite(now->cc_psnr);
    json_t *checkpoints = json_array();
    json_t *history = json_array();
    for (size_t i = 0; i < run->checkpoint_count; i++) {
        const checkpoint_summary *saved = &run->checkpoints[i];
        json_array_append_new(checkpoints,
                              json_pack("{s:I, s:o*, s:b}", "step", (json_int_t)saved->step,
                                        now->size_unit,
                                        saved->is_damaged ? NULL : json_integer(saved->size),
                                        "damaged", saved->is_damaged));
    }
    for (size_t i = cfg->base_count; i < cfg->count; i++) {
        const config_entry *change = &cfg->entries[i];
        json_array_append_new(
            history, json_pack("{s:I, s:s, s:o, s:o}", "step", (json_int_t)change->step, "setting",
                               change->name, "old",
                               json_text(config_find(cfg, change->step - 1, change->name)->value),
                               "new", json_text(change->value)));
    }
    return json_pack("{s:s, s:s, s:s, s:o, s:s, s:o*, s:I, s:I, s:I, s:f, s:o, s:o, s:o, s:o*, "
                     "s:o*, s:o*, s:o, s:o}",
                     "kind", "run", "method", SETTINGS(cfg, BASE_STEP, train).method, "preset",
                     SETTINGS(cfg, now->step, train).preset, "dataset",
                     json_text(history_data_path(cfg, now->step)), "state", run->state, "failure",
                     run->failure ? json_text(run->failure) : NULL, "step", (json_int_t)now->step,
                     "steps", (json_int_t)now->steps, now->size_unit, (json_int_t)now->size,
                     "seconds", now->seconds, "loss", json_number(now->loss), "psnr",
                     json_number(now->psnr), "ssim", json_number(now->ssim), "cc_psnr",
                     is_corrected ? json_number(now->cc_psnr) : NULL, "cc_ssim",
                     is_corrected ? json_number(now->cc_ssim) : NULL, "held_out",
                     isfinite(now->psnr) ? json_boolean(!now->scored_training_photos) : NULL,
                     "checkpoints", checkpoints, "history", history);
}

static void print_run(const char *path, const run_summary *run)
{
    const config *cfg = &run->cfg;
    const mote_progress *now = &run->progress;
    printf(FIELD "%s (%s, preset %s)\n", "run", path, SETTINGS(cfg, BASE_STEP, train).method,
           SETTINGS(cfg, now->step, train).preset);
    printf(FIELD "%s\n", "dataset", history_data_path(cfg, now->step));
    printf(FIELD "%s%s%s\n", "state", run->state, run->failure ? ": " : "",
           run->failure ? run->failure : "");
    printf(FIELD "%" PRId64 " of %" PRId64 ", after %s\n", "step", now->step, now->steps,
           format_duration(now->seconds).text);
    printf(FIELD "%" PRIu64 "\n", now->size_unit, now->size);
    if (isfinite(now->psnr))
        printf(FIELD "%.2f dB on %s\n", "PSNR", now->psnr,
               now->scored_training_photos ? "the training photos, not held out"
                                           : "held-out photos");
    for (size_t i = 0; i < run->checkpoint_count; i++) {
        const checkpoint_summary *saved = &run->checkpoints[i];
        printf(FIELD "step %" PRId64 ": ", i ? "" : "checkpoints", saved->step);
        if (saved->is_damaged)
            puts("damaged");
        else
            printf("%u %s\n", saved->size, now->size_unit);
    }
    for (size_t i = cfg->base_count; i < cfg->count; i++) {
        const config_entry *change = &cfg->entries[i];
        printf(FIELD "at %" PRId64 ": %s from %s to %s\n", i > cfg->base_count ? "" : "history",
               change->step, change->name, config_find(cfg, change->step - 1, change->name)->value,
               change->value);
    }
}

static bool show_run(const arguments *args, const mote_log *log, mote_error *err)
{
    run_summary summary;
    bool ok = run_summary_read(&summary, args->operand, arguments_from_step(args), log, err);
    if (ok && arguments_value(args, &json_option))
        ok = output_json(describe_run(&summary), err);
    else if (ok)
        print_run(args->operand, &summary);
    run_summary_free(&summary);
    return ok;
}

static bool read_contender(void *user, contender *out, mote_error *err)
{
    run_folder folder;
    TRY(run_folder_name(&folder, out->path, err));
    if (!run_folder_holds_run(&folder))
        return FAIL_USAGE(err,
                          "%s is no run, and only runs are compared; describe it alone, or compare "
                          "models with \"mote eval\"",
                          out->path);
    run_summary summary;
    mote_log log = output_log(true);
    bool ok = run_summary_read(&summary, out->path, arguments_from_step(user), &log, err);
    if (ok) {
        const mote_progress *now = &summary.progress;
        *out = (contender){out->path,
                           summary.state,
                           now->step,
                           now->size,
                           now->size_unit,
                           now->seconds,
                           now->psnr,
                           now->ssim,
                           !now->scored_training_photos,
                           .facts = describe_run(&summary)};
        file_path file;
        word_list settings = {0};
        ok = path_join(&file, out->path, run_config_method(&summary.cfg)->model_file, err) &&
             run_config_list(&summary.cfg, now->step, &settings, err) &&
             contender_measure(out, file.text, (const char *const *)settings.items, err);
        words_free(&settings);
    }
    run_summary_free(&summary);
    return ok;
}

static bool run(const arguments *args, mote_error *err)
{
    if (args->operand_count > 1)
        return arguments_expect_only(args,
                                     (const option *const[]){&json_option, &from_option, NULL},
                                     "several runs", err) &&
               compare_runs(args->operands, args->operand_count, read_contender, (void *)args,
                            arguments_value(args, &json_option), err);
    const char *path = args->operand;
    bool as_json = arguments_value(args, &json_option);
    mote_log log = output_log(true);
    run_folder folder;
    TRY(run_folder_name(&folder, path, err));
    const char *plot_file = arguments_value(args, &plot_option);
    if (plot_file && !path_has_ending(plot_file, ".png"))
        return FAIL_USAGE(err, "--plot cannot be \"%s\"; name a file that ends in .png", plot_file);
    bool is_run = arguments_value(args, &from_option) || run_folder_holds_run(&folder);
    mesh_format format;
    if (!is_run && !plot_file && mesh_file_is_recognised(path, &format))
        return info_show_mesh(path, format, as_json, &log, err);
    if (!is_run && !method_of_file(path) && layout_is_dataset(path))
        return info_show_dataset(path, as_json, plot_file, &log, err);
    if (plot_file && path_exists(path))
        return FAIL_USAGE(err, "--plot draws datasets, and %s is none; use \"mote render\"", path);
    return is_run ? show_run(args, &log, err) : info_show_model(path, as_json, err);
}

const command info_command = {
    .name = "info",
    .synopsis = "PATH|RUN... [--json] [--plot FILE.png] [--from STEP]",
    .summary = "Describe a dataset, a run, a model or a mesh.",
    .operand = OPERAND_SEVERAL,
    .options =
        (const option *const[]){&json_option, &plot_option, &from_option, &help_option, NULL},
    .run = run,
};
