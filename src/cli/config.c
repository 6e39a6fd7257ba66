/* mote config. */
#include "cli/cli.h"
#include "cli/output.h"
#include "config/ini.h"
#include "run/summary.h"

#include <string.h>

static const option changed_option = {0, "changed", NULL, "print only what differs from the preset",
                                      NULL};
static const option list_option = {0, "list", NULL, "print each name, and the words that it takes",
                                   NULL};

static bool is_for_users(const config_entry *entry, const void *user)
{
    (void)user;
    return !(entry->setting->flags & SETTING_RECORD);
}

typedef struct comparison {
    const config *cfg;
    config preset; /* by itself */
} comparison;

static bool is_fitted_length(const config *cfg, const config_entry *entry)
{
    return entry->step == BASE_STEP && strcmp(entry->name, SETTING_NAME(train, steps)) == 0 &&
           strcmp(entry->value, SETTINGS(cfg, BASE_STEP, train).fitted_steps) == 0;
}

static bool is_part_of_recipe(const config_entry *entry, const void *user)
{
    const comparison *pair = user;
    if (entry->setting->flags & SETTING_LOCAL || is_fitted_length(pair->cfg, entry))
        return false;
    return entry->step != BASE_STEP || strcmp(entry->name, SETTING_NAME(train, method)) == 0 ||
           strcmp(entry->name, SETTING_NAME(train, preset)) == 0 ||
           strcmp(entry->value, config_find(&pair->preset, BASE_STEP, entry->name)->value) != 0;
}

/* What "auto" chose for a run's kind of scene is no part of its recipe. */
static bool fit_preset_alike(config *preset, const config *cfg, mote_error *err)
{
    const method_type *method = run_config_method(cfg);
    for (const config_entry *entry = cfg->entries; entry < cfg->entries + cfg->base_count;
         entry++) {
        unsigned flags = entry->setting->flags;
        if (entry->section != method->section || !(flags & SETTING_AUTO && flags & SETTING_LOCAL))
            continue;
        if (strcmp(entry->value, SETTING_AUTO_TEXT) == 0)
            return true;
        TRY(config_set(preset, BASE_STEP, entry->name, entry->value, err));
    }
    return !method->fit_settings || method->fit_settings(preset, NULL, err);
}

static bool write_changed(const config *cfg, bool is_of_run, text_buffer *text, mote_error *err)
{
    comparison pair = {.cfg = cfg};
    bool ok = run_config_of_preset(&pair.preset, cfg, err) &&
              (!is_of_run || fit_preset_alike(&pair.preset, cfg, err));
    if (ok)
        ini_write(cfg, &(ini_options){.wanted = is_part_of_recipe, .user = &pair}, text);
    config_free(&pair.preset);
    return ok;
}

static void write_list(const config *cfg, text_buffer *text)
{
    for (const config_entry *entry = cfg->entries; entry < cfg->entries + cfg->base_count;
         entry++) {
        if (!is_for_users(entry, NULL))
            continue;
        text_add(text, "%s", entry->name);
        setting_list_words(entry->setting, text);
        /* To the table, which knows no method, these two are text. */
        if (strcmp(entry->name, SETTING_NAME(train, method)) == 0)
            for (const method_type *const *method = all_methods; *method; method++)
                text_add(text, " %s", (*method)->name);
        if (strcmp(entry->name, SETTING_NAME(train, preset)) == 0)
            for (const method_preset *preset = run_config_method(cfg)->presets; preset->name;
                 preset++)
                text_add(text, " %s", preset->name);
        text_add(text, "\n");
    }
}

static bool print_config(const config *cfg, const arguments *args, mote_error *err)
{
    text_buffer text = {0};
    bool ok = true;
    if (arguments_value(args, &list_option))
        write_list(cfg, &text);
    else if (arguments_value(args, &changed_option))
        ok = write_changed(cfg, args->operand, &text, err);
    else
        ini_write(cfg,
                  &(ini_options){.comments = true, .wanted = args->operand ? NULL : is_for_users},
                  &text);
    ok = ok && text_check(&text, err);
    if (ok)
        fputs(text_string(&text), stdout);
    text_free(&text);
    return ok;
}

static bool print_run(const arguments *args, mote_error *err)
{
    if (arguments_value(args, &method_option) || arguments_value(args, &preset_option) ||
        arguments_value(args, &config_option) || args->setting_count)
        return FAIL_USAGE(err, "a run has its own settings; to change them, use \"mote resume\"");
    if (path_is_file(args->operand))
        return FAIL_USAGE(err,
                          "%s is a file; name a run's folder, or give a file of settings with -c",
                          args->operand);
    run_summary summary;
    mote_log log = output_log(true);
    bool ok = run_summary_read(&summary, args->operand, arguments_from_step(args), &log, err);
    if (ok && arguments_value(args, &from_option))
        config_drop_changes_after(&summary.cfg, args->from_step);
    ok = ok && print_config(&summary.cfg, args, err);
    run_summary_free(&summary);
    return ok;
}

static bool run(const arguments *args, mote_error *err)
{
    if (arguments_value(args, &list_option) && arguments_value(args, &changed_option))
        return FAIL_USAGE(err, "--list prints no values, changed or not; leave out --changed");
    if (args->operand)
        return print_run(args, err);
    if (arguments_value(args, &from_option))
        return FAIL_USAGE(err, "--from needs a run; name its folder");
    config cfg = {0};
    mote_train_params request = {.method = arguments_value(args, &method_option),
                                 .preset = arguments_value(args, &preset_option),
                                 .config_file = arguments_value(args, &config_option),
                                 .settings = (const char *const *)args->settings};
    bool ok = run_config_from_request(&cfg, &request, err) && print_config(&cfg, args, err);
    config_free(&cfg);
    return ok;
}

const command config_command = {
    .name = "config",
    .synopsis = "[RUN] [OPTION]...",
    .summary = "Print the settings of a preset or a run.",
    .operand = OPERAND_OPTIONAL,
    .options =
        (const option *const[]){&method_option, &preset_option, &config_option, &set_option,
                                &changed_option, &list_option, &from_option, &help_option, NULL},
    .run = run,
};
