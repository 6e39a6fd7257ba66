/* mote eval. */
#include "base/alloc.h"
#include "cli/cli.h"
#include "cli/comparison.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "run/settings.h"

#include <math.h>
#include <string.h>

static const option color_corrected_option = {0, "color-corrected", NULL,
                                              "also score with colours fitted to each photo's",
                                              SETTING_NAME(eval, color_corrected_metrics)};
static const option images_option = {0, "images", "DIR",
                                     "write each photo beside its render and their error", NULL};
static const option pairs_option = {0, "pairs", "DIR",
                                    "write gt/ and renders/ there, for other metrics", NULL};

static json_t *describe_scores(json_t *object, const mote_score *values)
{
    json_object_set_new(object, "psnr", json_number(values->psnr));
    json_object_set_new(object, "ssim", json_number(values->ssim));
    if (!isnan(values->cc_psnr)) {
        json_object_set_new(object, "cc_psnr", json_number(values->cc_psnr));
        json_object_set_new(object, "cc_ssim", json_number(values->cc_ssim));
    }
    return object;
}

static const char *key_of(const char *name)
{
    return strchr(name, '.') + 1;
}

/* The protocol's settings appear under their bare keys, such as holdout. */
static json_t *describe_protocol(const mote_scores *scores, json_t *name)
{
    json_t *facts = json_pack("{s:O}", "name", name), *rules = settings_by_name(scores->rules);
    json_t *departures = json_array(), *value;
    const char *rule;
    json_object_foreach (rules, rule, value)
        json_object_set(facts, key_of(rule), value);
    for (const char *const *departure = scores->departures; *departure; departure++)
        json_array_append_new(departures, json_string(key_of(*departure)));
    json_object_set_new(facts, "departures", departures);
    json_decref(rules);
    return facts;
}

/* Gives NULL for want of memory, as output_json() takes it. */
static json_t *describe(const mote_model_info *model, const mote_scores *scores)
{
    bool is_run = model->step >= 0;
    json_t *views = json_array(), *settings = settings_by_name(model->settings);
    for (const mote_score *view = scores->views; view < scores->views + scores->view_count;
         view++) {
        json_t *facts =
            json_pack("{s:o, s:o*}", "name", json_text(view->name), "splats_drawn",
                      view->splats_drawn >= 0 ? json_integer(view->splats_drawn) : NULL);
        json_array_append_new(views, describe_scores(facts, view));
    }
    const char *factor =
        json_string_value(json_object_get(settings, SETTING_NAME(data, downscale)));
    json_t *facts = describe_scores(json_object(), &scores->mean);
    json_t *rest = json_pack(
        "{s:o*, s:I, s:b, s:o*, s:o, s:O, s:o, s:o}", "step",
        is_run ? json_integer(model->step) : NULL, model->size_unit, (json_int_t)model->size,
        "held_out", scores->held_out, "trained_on",
        is_run ? json_integer((json_int_t)scores->trained_on) : NULL, "downscale",
        factor ? json_integer(strtol(factor, NULL, 10)) : NULL, "background",
        json_object_get(settings, SETTING_NAME(eval, background)), "protocol",
        describe_protocol(scores, json_object_get(settings, SETTING_NAME(eval, protocol))), "views",
        views);
    json_decref(settings);
    if (json_object_update_new(facts, rest) == 0)
        return facts;
    json_decref(facts);
    return NULL;
}

static void print_pair(double psnr, double ssim)
{
    printf("  %7.2f", psnr);
    printf(isnan(ssim) ? "        -" : "  %7.4f", ssim);
}

static void print_row(int width, const mote_score *values)
{
    printf("%-*s", width, values->name);
    print_pair(values->psnr, values->ssim);
    if (!isnan(values->cc_psnr))
        print_pair(values->cc_psnr, values->cc_ssim);
    putchar('\n');
}

static void print_table(const mote_scores *scores)
{
    size_t width = strlen("view");
    for (size_t i = 0; i < scores->view_count; i++)
        width = MAX(width, strlen(scores->views[i].name));
    printf("%-*s     PSNR     SSIM%s\n", (int)width, "view",
           isnan(scores->mean.cc_psnr) ? "" : "  CC PSNR  CC SSIM");
    for (size_t i = 0; i < scores->view_count; i++)
        print_row((int)width, &scores->views[i]);
    print_row((int)width, &scores->mean);
}

typedef struct scored_model {
    mote_model *model; /* the caller closes it either way */
    const mote_scores *scores;
    const mote_model_info *info;
} scored_model;

static bool score(scored_model *out, const char *path, const arguments *args, mote_error *err)
{
    mote_model_params where = arguments_model(args);
    where.path = path;
    mote_score_params how = {
        arguments_value(args, &data_option), arguments_value(args, &accept_changed_data_option),
        arguments_value(args, &images_option), arguments_value(args, &pairs_option)};
    TRY(out->model = mote_model_open(&where, err));
    TRY(out->scores = mote_model_score(out->model, &how, err));
    return (out->info = mote_model_describe(out->model, err));
}

typedef struct contest {
    const arguments *args;
    text_buffer first_photos; /* the names and sizes of those that the first was scored on */
} contest;

static bool check_same_photos(contest *all, const char *path, const mote_scores *scores,
                              mote_error *err)
{
    text_buffer own = {0}, *photos = all->first_photos.length ? &own : &all->first_photos;
    for (const mote_score *view = scores->views; view < scores->views + scores->view_count; view++)
        text_add(photos, "%s %ux%u\n", view->name, view->width, view->height);
    bool ok = text_check(photos, err);
    if (ok && strcmp(text_string(photos), text_string(&all->first_photos)) != 0)
        notice(&all->args->log,
               "%s is scored on other photos than %s, or at another size; to compare them, give "
               "--downscale or -s data.holdout",
               path, all->args->operand);
    text_free(&own);
    return ok;
}

static bool score_contender(void *user, contender *out, mote_error *err)
{
    contest *all = user;
    scored_model own;
    bool ok = score(&own, out->path, all->args, err) &&
              check_same_photos(all, out->path, own.scores, err);
    if (ok) {
        *out = (contender){out->path,
                           NULL,
                           own.info->step,
                           own.info->size,
                           own.info->size_unit,
                           own.info->seconds,
                           own.scores->mean.psnr,
                           own.scores->mean.ssim,
                           own.scores->held_out,
                           .facts = describe(own.info, own.scores)};
        ok = contender_measure(out, own.info->file, own.info->settings, err);
    }
    mote_model_close(&own.model);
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
    scored_model own;
    bool ok = score(&own, args->operand, args, err);
    if (ok && arguments_value(args, &json_option))
        ok = output_json(describe(own.info, own.scores), err);
    else if (ok)
        print_table(own.scores);
    mote_model_close(&own.model);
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
