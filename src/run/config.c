#include "run/config.h"

#include "base/alloc.h"
#include "config/ini.h"
#include "run/colour_text.h"

#include <stdio.h>
#include <string.h>

/*
 * Release 0.1.0 stored runs without these settings. These values go on as it did. Every
 * other setting added since has its behaviour as the default.
 */
static const char *const migration_from_0_1_0[] = {
    "data.edition=1",          "data.colour=stored",          "data.check=false",
    "device.arithmetic=exact", "checkpoint.keep_early=false", NULL};

static bool add_pairs(assignment_list *list, const char *const *pairs, mote_error *err)
{
    for (; pairs && *pairs; pairs++)
        TRY(assignments_add_pair(list, *pairs, err));
    return true;
}

bool run_config_gather(const mote_train_params *request, assignment_list *given, mote_error *err)
{
    if (request->config_file)
        TRY(ini_read_file(given, request->config_file, err));
    if (request->method)
        TRY(assignments_add(given, BASE_STEP, SETTING_NAME(train, method), request->method, "",
                            err));
    if (request->preset)
        TRY(assignments_add(given, BASE_STEP, SETTING_NAME(train, preset), request->preset, "",
                            err));
    TRY(add_pairs(given, request->settings, err));
    /* A length on the command line also overrides the file's later changes of length. */
    const assignment *length = assignments_find(given, SETTING_NAME(train, steps));
    if (length && !assignment_is_from_file(length))
        assignments_remove_changes(given, SETTING_NAME(train, steps));
    return true;
}

static bool add_sections(config *cfg, const method_type *method, mote_error *err)
{
    const setting_section *sections[] = {&train_section,      &data_section,  method->section,
                                         &checkpoint_section, &eval_section,  &device_section,
                                         &memory_section,     &record_section};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        TRY(config_add_section(cfg, sections[i], err));
    return config_set(cfg, BASE_STEP, SETTING_NAME(train, method), method->name, err);
}

static bool apply_pairs(config *cfg, const char *const *settings, mote_error *err)
{
    assignment_list pairs = {0};
    bool ok = add_pairs(&pairs, settings, err) && config_assign_all(cfg, &pairs, err);
    assignments_free(&pairs);
    return ok;
}

static bool is_in_section(const assignment *item, const setting_section *section)
{
    size_t length = strlen(section->name);
    return strncmp(item->name, section->name, length) == 0 && item->name[length] == '.';
}

/*
 * A run's config names every setting that its version had, so it takes nothing from the preset,
 * which may have changed since. A copy without its length or its method's section, or one that is
 * given another preset, is an ordinary file.
 */
static bool is_stored_by_a_run(const assignment_list *given, const method_type *method)
{
    size_t of_method = 0;
    for (size_t i = 0; i < given->count; i++)
        of_method += given->items[i].step == BASE_STEP &&
                     assignment_is_from_file(&given->items[i]) &&
                     is_in_section(&given->items[i], method->section);
    const assignment *driver = assignments_find(given, SETTING_NAME(record, driver));
    const assignment *preset = assignments_find(given, SETTING_NAME(train, preset));
    return driver && driver->value[0] && preset && assignment_is_from_file(preset) &&
           assignments_find(given, SETTING_NAME(train, steps)) && of_method;
}

static bool read_background(const char *text, colour *value, mote_error *err)
{
    *value = (colour){0};
    if (!text[0])
        return FAIL_USAGE(err,
                          "eval.background cannot be empty; name a colour, and in a file write "
                          "\"#RRGGBB\" in quotes, because # starts a comment");
    return strcmp(text, SETTING_AUTO_TEXT) == 0 ||
           colour_parse(text, SETTING_NAME(eval, background), value, err);
}

/* Puts where a refused value came from before the message, and yields false. */
static bool add_origin(const assignment *item, mote_error *err)
{
    if (item && assignment_is_from_file(item))
        error_set(err, err->status, "%s: %s", item->origin, err->message);
    return false;
}

/* As run_config_check(), while it is still known where the value came from. */
static bool check_assigned(const config *cfg, const assignment *item, mote_error *err)
{
    const config_entry *entry = config_find(cfg, item->step, item->name);
    colour unused;
    return strcmp(entry->name, SETTING_NAME(eval, background)) != 0 ||
           read_background(entry->value, &unused, err) || add_origin(item, err);
}

static bool refuse_other_methods(const assignment_list *given, const method_type *method,
                                 mote_error *err)
{
    for (size_t i = 0; i < given->count; i++) {
        const assignment *item = &given->items[i];
        for (const method_type *const *other = all_methods; *other; other++) {
            if (*other == method || !is_in_section(item, (*other)->section))
                continue;
            error_set(err, MOTE_ERROR_USAGE,
                      "%s is not a setting of the method %s; leave it out, or pass -m %s",
                      item->name, method->name, (*other)->name);
            return add_origin(item, err);
        }
    }
    return true;
}

static bool assign_given(config *cfg, const assignment *item, mote_error *err)
{
    return config_assign(cfg, item->step, item, err) && check_assigned(cfg, item, err);
}

static bool create_preset(config *cfg, const method_type *method, const method_preset *preset,
                          mote_error *err)
{
    return add_sections(cfg, method, err) && apply_pairs(cfg, preset->settings, err);
}

static bool assign_differences(config *cfg, int64_t step, const config *from, const config *to,
                               mote_error *err)
{
    for (size_t i = 0; i < to->base_count; i++) {
        const config_entry *entry = &to->entries[i];
        if (!(entry->setting->flags & SETTING_FIXED) &&
            strcmp(entry->value, from->entries[i].value) != 0)
            TRY(config_set(cfg, step, entry->name, entry->value, err));
    }
    return true;
}

bool run_config_change_preset(config *cfg, int64_t step, const char *name, mote_error *err)
{
    const method_type *method = run_config_method(cfg);
    const method_preset *old = method_preset_named(method, SETTINGS(cfg, step, train).preset, err);
    const method_preset *next = old ? method_preset_named(method, name, err) : NULL;
    if (!next || next == old)
        return next;
    if (!old->usual_steps || !next->usual_steps)
        return FAIL_USAGE(err,
                          "train.preset cannot change from %s to %s, since only mote's own go on "
                          "from one another; start a new run",
                          old->name, next->name);
    config from = {0}, to = {0};
    bool ok = create_preset(&from, method, old, err) && create_preset(&to, method, next, err) &&
              assign_differences(cfg, step, &from, &to, err);
    config_free(&from);
    config_free(&to);
    config_drop_setting_after(cfg, step, SETTING_NAME(train, steps));
    return ok && config_set(cfg, step, SETTING_NAME(train, preset), next->name, err) &&
           config_set(cfg, step, SETTING_NAME(train, steps), SETTING_AUTO_TEXT, err) &&
           config_set(cfg, step, SETTING_NAME(train, reopen_schedule), "true", err);
}

bool run_config_create(config *cfg, const assignment_list *given, mote_error *err)
{
    const assignment *method_name = assignments_find(given, SETTING_NAME(train, method));
    const assignment *preset_name = assignments_find(given, SETTING_NAME(train, preset));
    const method_type *method =
        method_name ? method_named(method_name->value, err) : all_methods[0];
    if (!method)
        return add_origin(method_name, err);
    const method_preset *preset =
        preset_name ? method_preset_named(method, preset_name->value, err) : method->presets;
    if (!preset)
        return add_origin(preset_name, err);
    TRY(refuse_other_methods(given, method, err));
    config_free(cfg);
    bool is_stored = is_stored_by_a_run(given, method);
    TRY(add_sections(cfg, method, err) &&
        apply_pairs(cfg, is_stored ? migration_from_0_1_0 : preset->settings, err) &&
        config_set(cfg, BASE_STEP, SETTING_NAME(train, preset), preset->name, err));
    /* A change is judged against the base, which the command line may yet alter. */
    for (size_t i = 0; i < given->count; i++)
        TRY(given->items[i].step != BASE_STEP || assign_given(cfg, &given->items[i], err));
    /* Only a run's own config spells out the settings of a later preset. */
    for (size_t i = 0; !is_stored && i < given->count; i++) {
        const assignment *item = &given->items[i];
        if (item->step != BASE_STEP && strcmp(item->name, SETTING_NAME(train, preset)) == 0)
            TRY(run_config_change_preset(cfg, item->step, item->value, err) ||
                add_origin(item, err));
    }
    for (size_t i = 0; i < given->count; i++)
        TRY(given->items[i].step == BASE_STEP || assign_given(cfg, &given->items[i], err));
    /* One spelling is recorded, however they were typed. */
    return config_set(cfg, BASE_STEP, SETTING_NAME(train, method), method->name, err) &&
           config_set(cfg, BASE_STEP, SETTING_NAME(train, preset), preset->name, err);
}

bool run_config_from_request(config *cfg, const mote_train_params *request, mote_error *err)
{
    assignment_list given = {0};
    bool ok = run_config_gather(request, &given, err) && run_config_create(cfg, &given, err);
    assignments_free(&given);
    return ok;
}

bool run_config_parse(config *cfg, const char *text, const char *origin, mote_error *err)
{
    assignment_list given = {0};
    bool ok = ini_read_text(&given, text, origin, err) && run_config_create(cfg, &given, err);
    assignments_free(&given);
    return ok;
}

bool run_config_of_preset(config *cfg, const config *other, mote_error *err)
{
    mote_train_params request = {.method = SETTINGS(other, BASE_STEP, train).method,
                                 .preset = SETTINGS(other, BASE_STEP, train).preset};
    return run_config_from_request(cfg, &request, err);
}

const method_type *run_config_method(const config *cfg)
{
    mote_error impossible; /* run_config_create() has checked the name */
    return method_named(SETTINGS(cfg, BASE_STEP, train).method, &impossible);
}

/* A photo that has been trained on can never be held out again. */
static bool check_holdout_change(const config *cfg, const config_entry *change, mote_error *err)
{
    const char *before = config_find(cfg, change->step - 1, change->name)->value;
    return strcmp(change->value, before) == 0 || strcmp(change->value, "none") == 0 ||
           strcmp(change->value, "all") == 0 ||
           FAIL_USAGE(err,
                      "data.holdout can change from %s only to none or all; start a new run to "
                      "use %s",
                      before, change->value);
}

bool run_config_check(const config *cfg, mote_error *err)
{
    colour unused;
    for (const config_entry *entry = cfg->entries; entry < cfg->entries + cfg->count; entry++) {
        if (strcmp(entry->name, SETTING_NAME(eval, background)) == 0)
            TRY(read_background(entry->value, &unused, err));
        if (entry->step != BASE_STEP && strcmp(entry->name, SETTING_NAME(data, holdout)) == 0)
            TRY(check_holdout_change(cfg, entry, err));
    }
    return true;
}

colour run_config_background(const config *cfg, int64_t step)
{
    colour value;
    mote_error impossible; /* run_config_check() has passed */
    read_background(config_find(cfg, step, SETTING_NAME(eval, background))->value, &value,
                    &impossible);
    return value;
}

bool run_config_format(const config *cfg, text_buffer *text, mote_error *err)
{
    text_add(text, "# The settings of a mote run; see mote.ini(5). If you edit a value, the next\n"
                   "# resume puts it back and records yours under [at STEP].\n\n");
    ini_write(cfg, &(ini_options){0}, text);
    return text_check(text, err);
}

bool run_config_list(const config *cfg, int64_t step, word_list *settings, mote_error *err)
{
    for (const config_entry *entry = cfg->entries; entry < cfg->entries + cfg->base_count;
         entry++) {
        unsigned flags = entry->setting->flags;
        if (!(flags & SETTING_RECORD) &&
            !(flags & SETTING_LOCAL && entry->section == &memory_section))
            words_add(settings, "%s=%s", entry->name, config_find(cfg, step, entry->name)->value);
    }
    return words_check(settings, err);
}
