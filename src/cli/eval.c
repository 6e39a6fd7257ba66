/* mote eval. */
#include "api/model.h"
#include "base/alloc.h"
#include "cli/cli.h"
#include "cli/comparison.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "run/folder.h"
#include "run/metrics.h"
#include "run/protocol.h"

#include <math.h>
#include <string.h>

static const option color_corrected_option = {0, "color-corrected", NULL,
                                              "also score with colours fitted to each photo's",
                                              SETTING_NAME(eval, color_corrected_metrics)};
static const option images_option = {0, "images", "DIR",
                                     "write each photo beside its render and their error", NULL};
static const option pairs_option = {0, "pairs", "DIR",
                                    "write gt/ and renders/ there, for other metrics", NULL};

static json_t *describe_scores(json_t *object, const scores *values)
{
    json_object_set_new(object, "psnr", json_number(values->psnr));
    json_object_set_new(object, "ssim", json_number(values->ssim));
    if (!isnan(values->cc_psnr)) {
        json_object_set_new(object, "cc_psnr", json_number(values->cc_psnr));
        json_object_set_new(object, "cc_ssim", json_number(values->cc_ssim));
    }
    return object;
}

/* The protocol's settings appear under their bare keys, such as holdout. */
static json_t *describe_protocol(const config *cfg, const protocol_setting *used)
{
    json_t *facts = json_pack("{s:s}", "name", protocol_named(cfg)->name);
    json_t *departures = json_array();
    for (size_t i = 0; i < PROTOCOL_SETTINGS; i++) {
        const char *key = strchr(used[i].name, '.') + 1;
        json_object_set_new(facts, key, json_text(used[i].value));
        if (used[i].deviates)
            json_array_append_new(departures, json_string(key));
    }
    json_object_set_new(facts, "departures", departures);
    return facts;
}

static bool is_held_out(const mote_model *model)
{
    return model->data.set->held_out_count && !model->trained_on;
}

/* Gives NULL for want of memory, as output_json() takes it. */
static bool describe(const mote_model *model, const evaluation *result, json_t **out,
                     mote_error *err)
{
    const device_scene *scene = &model->scene;
    const dataset *data = model->data.set;
    bool is_run = model->step != BASE_STEP;
    protocol_setting used[PROTOCOL_SETTINGS];
    TRY(protocol_list_settings(&scene->cfg, model->step, data,
                               method_fixed_background(&scene->host), used, err));
    json_t *views = json_array();
    for (size_t i = 0; i < result->count; i++) {
        const view_score *view = &result->views[i];
        json_t *facts = json_pack("{s:o, s:o*}", "name", json_text(view->name), "splats_drawn",
                                  scene->method->read_drawn ? json_integer(view->drawn) : NULL);
        json_array_append_new(views, describe_scores(facts, &view->own));
    }
    json_t *facts = describe_scores(json_object(), &result->mean);
    json_t *rest =
        json_pack("{s:o*, s:I, s:b, s:o*, s:i, s:s, s:o, s:o}", "step",
                  is_run ? json_integer(model->step) : NULL, scene->method->size_unit,
                  (json_int_t)scene->host.registry.rows, "held_out", is_held_out(model),
                  "trained_on", is_run ? json_integer((json_int_t)model->trained_on) : NULL,
                  "downscale", (int)data->downscale, "background",
                  config_find(&scene->cfg, model->step, SETTING_NAME(eval, background))->value,
                  "protocol", describe_protocol(&scene->cfg, used), "views", views);
    *out = json_object_update_new(facts, rest) == 0 ? json_incref(facts) : NULL;
    json_decref(facts);
    return true;
}

static void print_pair(double psnr, double ssim)
{
    printf("  %7.2f", psnr);
    printf(isnan(ssim) ? "        -" : "  %7.4f", ssim);
}

static void print_row(int width, const char *name, const scores *values)
{
    printf("%-*s", width, name);
    print_pair(values->psnr, values->ssim);
    if (!isnan(values->cc_psnr))
        print_pair(values->cc_psnr, values->cc_ssim);
    putchar('\n');
}

static void print_table(const evaluation *result)
{
    size_t width = strlen("view");
    for (size_t i = 0; i < result->count; i++)
        width = MAX(width, strlen(result->views[i].name));
    printf("%-*s     PSNR     SSIM%s\n", (int)width, "view",
           isnan(result->mean.cc_psnr) ? "" : "  CC PSNR  CC SSIM");
    for (size_t i = 0; i < result->count; i++)
        print_row((int)width, result->views[i].name, &result->views[i].own);
    print_row((int)width, "mean", &result->mean);
}

/* The caller frees the result's views either way. */
static bool score(mote_model *model, const arguments *args, evaluation *result, mote_error *err)
{
    data_source source = {arguments_value(args, &data_option),
                          arguments_value(args, &accept_changed_data_option)};
    picture_folders folders = {arguments_value(args, &images_option),
                               arguments_value(args, &pairs_option)};
    return model_score(model, &source, &folders, result, err);
}

typedef struct contest {
    const arguments *args;
    text_buffer first_photos; /* the names and sizes of those that the first was scored on */
} contest;

static bool check_same_photos(contest *all, const mote_model *model, mote_error *err)
{
    const dataset *data = model->data.set;
    text_buffer own = {0}, *photos = all->first_photos.length ? &own : &all->first_photos;
    for (const dataset_view *view = data->views; view < data->views + data->view_count; view++)
        if (view->held_out || !data->held_out_count)
            text_add(photos, "%s %ux%u\n", view->name, view->camera.width, view->camera.height);
    bool ok = text_check(photos, err);
    if (ok && strcmp(text_string(photos), text_string(&all->first_photos)) != 0)
        notice(&model->log,
               "%s is scored on other photos than %s, or at another size; to compare them, give "
               "--downscale or -s data.holdout",
               model->path.text, all->args->operand);
    text_free(&own);
    return ok;
}

static double training_seconds(const mote_model *model)
{
    run_folder run;
    mote_progress logged;
    mote_error ignored;
    bool is_known = model->step != BASE_STEP && run_folder_name(&run, model->path.text, &ignored) &&
                    metrics_read_to(run.metrics.text, model->step, NULL, &logged, &ignored) &&
                    logged.step >= 0;
    return is_known ? logged.seconds : NAN;
}

static bool score_contender(void *user, contender *out, mote_error *err)
{
    contest *all = user;
    mote_model *model = open_model_at(out->path, all->args, err);
    TRY(model);
    const device_scene *scene = &model->scene;
    evaluation result;
    bool ok = score(model, all->args, &result, err) && check_same_photos(all, model, err);
    if (ok) {
        *out = (contender){out->path,
                           scene->method,
                           NULL,
                           model->step,
                           scene->host.registry.rows,
                           training_seconds(model),
                           result.mean.psnr,
                           result.mean.ssim,
                           .is_held_out = is_held_out(model)};
        ok = config_copy(&out->cfg, &scene->cfg, err) && describe(model, &result, &out->facts, err);
    }
    free(result.views);
    mote_model_close(&model);
    return ok;
}

static bool compare(const arguments *args, mote_error *err)
{
    if (arguments_value(args, &images_option) || arguments_value(args, &pairs_option))
        return FAIL_USAGE(err,
                          "--images and --pairs hold the pictures of one model; score each alone");
    contest all = {.args = args};
    bool ok = compare_runs(args->operands, args->operand_count, score_contender, &all,
                           arguments_value(args, &json_option), err);
    text_free(&all.first_photos);
    return ok;
}

static bool run(const arguments *args, mote_error *err)
{
    TRY(signals_watch_without_pausing(err));
    if (args->operand_count > 1)
        return compare(args, err);
    mote_model *model = open_model_argument(args, err);
    TRY(model);
    evaluation result;
    json_t *facts;
    bool ok = score(model, args, &result, err);
    if (ok && arguments_value(args, &json_option))
        ok = describe(model, &result, &facts, err) && output_json(facts, err);
    else if (ok)
        print_table(&result);
    free(result.views);
    mote_model_close(&model);
    return ok;
}

const command eval_command = {
    .name = "eval",
    .synopsis = "RUN|MODEL... [--data DATASET] [OPTION]...",
    .summary = "Score a run or a model on held-out photographs.",
    .operand = OPERAND_SEVERAL,
    .options = (const option *const[]){&data_option, &downscale_option, &protocol_option,
                                       &color_corrected_option, &images_option, &pairs_option,
                                       &json_option, &from_option, &accept_changed_data_option,
                                       &no_sky_option, &set_option, &device_option, &quiet_option,
                                       &help_option, NULL},
    .run = run,
};
