/* mote eval. */
#include "base/alloc.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "run/model.h"

#include <math.h>
#include <string.h>

static json_t *describe(const mote_model *model, const evaluation *scores)
{
    const scene *world = &model->world;
    json_t *views = json_array();
    for (size_t i = 0; i < scores->count; i++) {
        const view_score *view = &scores->views[i];
        json_array_append_new(views,
                              json_pack("{s:o, s:o, s:o}", "name", json_text(view->name), "psnr",
                                        json_number(view->psnr), "ssim", json_number(view->ssim)));
    }
    return json_pack("{s:o, s:o, s:o*, s:I, s:b, s:i, s:s, s:o}", "psnr", json_number(scores->psnr),
                     "ssim", json_number(scores->ssim), "step",
                     model->step == BASE_STEP ? NULL : json_integer(model->step),
                     world->kind->size_unit, (json_int_t)world->host.registry.rows, "held_out",
                     model->data.set->held_out_count > 0, "downscale", (int)model->data.downscale,
                     "background", config_get(&world->cfg, model->step, "eval.background"), "views",
                     views);
}

static void print_row(int width, const char *name, double psnr, double ssim)
{
    printf("%-*s  %6.2f", width, name, psnr);
    printf(isnan(ssim) ? "       -\n" : "  %6.4f\n", ssim);
}

static void print_table(const evaluation *scores)
{
    size_t width = strlen("view");
    for (size_t i = 0; i < scores->count; i++)
        width = MAX(width, strlen(scores->views[i].name));
    printf("%-*s    PSNR    SSIM\n", (int)width, "view");
    for (size_t i = 0; i < scores->count; i++)
        print_row((int)width, scores->views[i].name, scores->views[i].psnr, scores->views[i].ssim);
    print_row((int)width, "mean", scores->psnr, scores->ssim);
}

static bool run(const arguments *args, mote_error *err)
{
    mote_model *model = open_model_argument(args, err);
    TRY(model);
    scoring_params params = {.dataset = args->values[OPTION_DATA],
                             .accept_changed_data = args->values[OPTION_ACCEPT_CHANGED_DATA],
                             .picture_folder = args->values[OPTION_IMAGES]};
    evaluation scores;
    bool ok = model_score(model, &params, &scores, err);
    if (ok && args->values[OPTION_JSON])
        ok = output_json(describe(model, &scores), err);
    else if (ok)
        print_table(&scores);
    free(scores.views);
    mote_model_close(&model);
    return ok;
}

const command eval_command = {
    .name = "eval",
    .synopsis = "RUN|MODEL [--data DATASET] [OPTION]...",
    .summary = "Score a run or a model on held-out photographs.",
    .operand = OPERAND_NEEDED,
    .options = (const option_id[]){OPTION_DATA, OPTION_DOWNSCALE, OPTION_IMAGES, OPTION_JSON,
                                   OPTION_FROM, OPTION_ACCEPT_CHANGED_DATA, OPTION_SET,
                                   OPTION_DEVICE, OPTION_QUIET, OPTION_HELP, OPTION_END},
    .run = run,
};
