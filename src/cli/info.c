/* mote info. */
#include "base/alloc.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "run/history.h"
#include "run/model.h"
#include "run/run_summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define FIELD "%-12s "

static bool show_dataset(const char *path, bool as_json, const mote_log *log, mote_error *err)
{
    dataset *data = dataset_open(&(dataset_params){.path = path, .log = log}, err);
    TRY(data);
    uint32_t width = 0;
    uint32_t height = 0;
    for (size_t i = 0; i < data->view_count; i++) {
        width = MAX(width, data->views[i].camera.width);
        height = MAX(height, data->views[i].camera.height);
    }
    bool ok = true;
    if (as_json) {
        ok = output_json(
            json_pack("{s:s, s:s, s:I, s:I, s:I, s:I, s:i, s:i, s:b, s:f}", "kind", "dataset",
                      "layout", data->layout, "images", (json_int_t)data->view_count, "held_out",
                      (json_int_t)data->held_out_count, "missing", (json_int_t)data->missing_count,
                      "points", (json_int_t)data->point_count, "width", (int)width, "height",
                      (int)height, "alpha", data->has_alpha, "radius", data->frame.radius),
            err);
    } else {
        printf(FIELD "%s (%s)\n", "dataset", path, data->layout);
        printf(FIELD "%zu, of up to %ux%u%s\n", "images", data->view_count, width, height,
               data->has_alpha ? ", with alpha" : "");
        printf(FIELD "%zu (%s)\n", "held out", data->held_out_count, dataset_holdout_rule(data));
        if (data->missing_count)
            printf(FIELD "%zu frames have no photo\n", "missing", data->missing_count);
        printf(FIELD "%zu\n", "points", data->point_count);
        printf(FIELD "%.6g\n", "radius", data->frame.radius);
    }
    dataset_close(&data);
    return ok;
}

/* Fixed settings appear under their bare keys, such as sh_degree. */
static bool print_model(const char *path, const method *kind, uint64_t size,
                        const assignment_list *settings, bool as_json, mote_error *err)
{
    json_t *facts = json_pack("{s:s, s:s, s:I}", "kind", "model", "method", kind->name,
                              kind->size_unit, (json_int_t)size);
    if (!as_json)
        printf(FIELD "%s (%s)\n" FIELD "%" PRIu64 "\n", "model", path, kind->name, kind->size_unit,
               size);
    for (size_t i = 0; i < settings->count; i++) {
        const char *key = strchr(settings->items[i].name, '.') + 1;
        const char *value = settings->items[i].value;
        int64_t number;
        json_object_set_new(
            facts, key, parse_integer(value, &number) ? json_integer(number) : json_text(value));
        if (!as_json)
            printf(FIELD "%s\n", key, value);
    }
    if (as_json)
        return output_json(facts, err);
    json_decref(facts);
    return true;
}

static bool show_model(const char *path, bool as_json, mote_error *err)
{
    const method *kind = model_file_method(path, err);
    assignment_list settings = {0};
    uint64_t size;
    bool ok = kind && kind->describe_file(path, &size, &settings, err) &&
              print_model(path, kind, size, &settings, as_json, err);
    assignments_free(&settings);
    return ok;
}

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
        json_array_append_new(history,
                              json_pack("{s:I, s:s, s:o, s:o}", "step", (json_int_t)change->step,
                                        "setting", change->name, "old",
                                        json_text(config_get(cfg, change->step - 1, change->name)),
                                        "new", json_text(change->value)));
    }
    return json_pack("{s:s, s:s, s:s, s:o, s:s, s:o*, s:I, s:I, s:I, s:f, s:o, s:o, s:o, s:o*, "
                     "s:o*, s:o*, s:o, s:o}",
                     "kind", "run", "method", config_get(cfg, BASE_STEP, "train.method"), "preset",
                     config_get(cfg, BASE_STEP, "train.preset"), "dataset",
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
    printf(FIELD "%s (%s, preset %s)\n", "run", path, config_get(cfg, BASE_STEP, "train.method"),
           config_get(cfg, BASE_STEP, "train.preset"));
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
               change->step, change->name, config_get(cfg, change->step - 1, change->name),
               change->value);
    }
}

static bool show_run(const arguments *args, const mote_log *log, mote_error *err)
{
    run_summary summary;
    bool ok = run_summary_read(&summary, args->operand, arguments_from_step(args), log, err);
    if (ok && args->values[OPTION_JSON])
        ok = output_json(describe_run(&summary), err);
    else if (ok)
        print_run(args->operand, &summary);
    run_summary_free(&summary);
    return ok;
}

static bool run(const arguments *args, mote_error *err)
{
    const char *path = args->operand;
    bool as_json = args->values[OPTION_JSON];
    mote_log log = output_log(true);
    run_folder folder;
    TRY(run_folder_name(&folder, path, err));
    if (args->values[OPTION_FROM] || run_folder_holds_run(&folder))
        return show_run(args, &log, err);
    if (path_is_folder(path) || path_has_ending(path, ".json"))
        return show_dataset(path, as_json, &log, err);
    return show_model(path, as_json, err);
}

const command info_command = {
    .name = "info",
    .synopsis = "PATH [--json]",
    .summary = "Describe a dataset, a run or a model.",
    .operand = OPERAND_NEEDED,
    .options = (const option_id[]){OPTION_JSON, OPTION_FROM, OPTION_HELP, OPTION_END},
    .run = run,
};
