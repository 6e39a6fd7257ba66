/* mote eval. */
#include "api/model.h"
#include "base/alloc.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/signals.h"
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

static bool print_json(const mote_model *model, const evaluation *result, mote_error *err)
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
                  (json_int_t)scene->host.registry.rows, "held_out",
                  data->held_out_count && !model->trained_on, "trained_on",
                  is_run ? json_integer((json_int_t)model->trained_on) : NULL, "downscale",
                  (int)data->downscale, "background",
                  config_find(&scene->cfg, model->step, SETTING_NAME(eval, background))->value,
                  "protocol", describe_protocol(&scene->cfg, used), "views", views);
    if (json_object_update_new(facts, rest) == 0)
        return output_json(facts, err);
    json_decref(facts);
    return output_json(NULL, err);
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

static bool run(const arguments *args, mote_error *err)
{
    TRY(signals_watch_without_pausing(err));
    mote_model *model = open_model_argument(args, err);
    TRY(model);
    data_source source = {arguments_value(args, &data_option),
                          arguments_value(args, &accept_changed_data_option)};
    picture_folders folders = {arguments_value(args, &images_option),
                               arguments_value(args, &pairs_option)};
    evaluation result;
    bool ok = model_score(model, &source, &folders, &result, err);
    if (ok && arguments_value(args, &json_option))
        ok = print_json(model, &result, err);
    else if (ok)
        print_table(&result);
    free(result.views);
    mote_model_close(&model);
    return ok;
}

const command eval_command = {
    .name = "eval",
    .synopsis = "RUN|MODEL [--data DATASET] [OPTION]...",
    .summary = "Score a run or a model on held-out photographs.",
    .operand = OPERAND_NEEDED,
    .options = (const option *const[]){&data_option, &downscale_option, &protocol_option,
                                       &color_corrected_option, &images_option, &pairs_option,
                                       &json_option, &from_option, &accept_changed_data_option,
                                       &no_sky_option, &set_option, &device_option, &quiet_option,
                                       &help_option, NULL},
    .run = run,
};
