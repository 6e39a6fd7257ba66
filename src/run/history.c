#include "run/history.h"

#include "base/alloc.h"
#include "base/path.h"
#include "config/ini.h"
#include "run/config.h"
#include "run/start_files.h"

#include <inttypes.h>
#include <string.h>

static bool is_named(const config_entry *entry, const char *name)
{
    return strcmp(entry->name, name) == 0;
}

static bool differ_at(const config *a, const config *b, int64_t step, const char *name)
{
    return strcmp(config_find(a, step, name)->value, config_find(b, step, name)->value) != 0;
}

static bool adopt_edit(config *cfg, int64_t step, const config_entry *edit, const char *file,
                       const mote_log *log, mote_error *err)
{
    assignment item = {step, (char *)edit->name, edit->value, .origin = (char *)file};
    if (!(is_named(edit, SETTING_NAME(train, preset))
              ? run_config_change_preset(cfg, step, edit->value, err)
              : config_assign(cfg, step, &item, err)))
        return FAIL(err, err->status, "%s, or undo the edit", err->message);
    notice(log, "%s was edited: %s now goes under [at %" PRId64 "]", file, edit->name, step);
    return true;
}

static bool merge(config *cfg, const config *edited, const char *file, int64_t step,
                  const mote_log *log, mote_error *err)
{
    config_drop_changes_after(cfg, step - 1);
    for (size_t i = edited->base_count; i < edited->count; i++) {
        const config_entry *entry = &edited->entries[i];
        assignment item = {entry->step, (char *)entry->name, entry->value, .origin = (char *)file};
        if (entry->step >= step)
            TRY(config_assign(cfg, entry->step, &item, err));
    }
    for (size_t i = 0; i < edited->base_count; i++) {
        const config_entry *entry = &edited->entries[i];
        int64_t when = differ_at(cfg, edited, BASE_STEP, entry->name) ? BASE_STEP : step - 1;
        if (!(entry->setting->flags & SETTING_RECORD) && differ_at(cfg, edited, when, entry->name))
            TRY(adopt_edit(cfg, step, config_find(edited, when, entry->name), file, log, err));
    }
    return true;
}

bool history_merge_file(config *cfg, const char *file, int64_t step, const mote_log *log,
                        mote_error *err)
{
    assignment_list written = {0};
    config edited = {0};
    bool ok = ini_read_file(&written, file, err) && config_copy(&edited, cfg, err);
    if (ok && !assignments_find(&written, SETTING_NAME(record, driver))) {
        /* It is the last base setting. A truncated file must not count as an edit. */
        ok = FAIL_DATA(err,
                       "%s is empty or cut short; remove it, and the checkpoint's own settings "
                       "will be used",
                       file);
    }
    config_drop_changes_after(&edited, BASE_STEP);
    ok = ok && config_assign_all(&edited, &written, err) &&
         merge(cfg, &edited, file, step, log, err);
    config_free(&edited);
    assignments_free(&written);
    return ok;
}

bool history_rewind(config *cfg, int64_t step, const mote_log *log, mote_error *err)
{
    file_path place;
    TRY(path_format(&place, err, "%s", history_data_path(cfg, step)));
    for (size_t i = cfg->base_count; i < cfg->count; i++) {
        const config_entry *entry = &cfg->entries[i];
        if (entry->step > step && !(entry->setting->flags & SETTING_LOCAL))
            notice(log, "dropping the later change [at %" PRId64 "] %s = %s", entry->step,
                   entry->name, entry->value);
    }
    config_drop_changes_after(cfg, step);
    return config_set(cfg, step, SETTING_NAME(data, path), place.text, err);
}

/* Whether a later assignment in the list gives the same setting a value at the same step. */
static bool is_overridden(const assignment_list *given, size_t index)
{
    const assignment *item = &given->items[index];
    for (size_t i = index + 1; i < given->count; i++) {
        /* Changes come only from a file, in order of step. */
        if (given->items[i].step != item->step && item->step != BASE_STEP)
            return false;
        if (given->items[i].step == item->step && strcmp(given->items[i].name, item->name) == 0)
            return true;
    }
    return false;
}

static bool ever_has_value(const config *cfg, const config_entry *entry, const char *value)
{
    text_buffer normal = {0};
    bool found = false;
    if (setting_normalise(entry->setting, value, &normal))
        for (size_t i = 0; i < cfg->count; i++)
            found |= cfg->entries[i].setting == entry->setting &&
                     strcmp(cfg->entries[i].value, text_string(&normal)) == 0;
    text_free(&normal);
    return found;
}

/* Records, an empty data.path and a fixed "auto", as other config files hold, change nothing. */
static bool asks_for_nothing(const config_entry *entry, const assignment *item)
{
    unsigned flags = entry->setting->flags;
    return (flags & SETTING_RECORD && assignment_is_from_file(item)) ||
           (is_named(entry, SETTING_NAME(data, path)) && !item->value[0]) ||
           (flags & SETTING_AUTO &&
            (flags & SETTING_FIXED || is_named(entry, SETTING_NAME(data, holdout))) &&
            strcmp(item->value, SETTING_AUTO_TEXT) == 0);
}

/* Repeating the command that started a run must not undo the changes made since. */
static bool was_asked_before(const config *cfg, const config_entry *entry, const assignment *item,
                             int64_t step)
{
    if (item->step != BASE_STEP)
        return item->step <= step;
    if (entry->setting->flags & SETTING_FILE)
        return start_files_match(item->value, entry->value);
    return (entry->setting->flags & SETTING_AUTO && strcmp(item->value, SETTING_AUTO_TEXT) == 0) ||
           ever_has_value(cfg, entry, item->value);
}

static bool is_asked_for(const config *cfg, const assignment_list *given, size_t index,
                         int64_t step, bool repeats_start)
{
    const assignment *item = &given->items[index];
    const config_entry *entry = config_find(cfg, BASE_STEP, item->name);
    return !is_overridden(given, index) &&
           !(entry && (asks_for_nothing(entry, item) ||
                       (repeats_start && was_asked_before(cfg, entry, item, step))));
}

/* It comes first, so that the other settings can overrule it. */
static bool apply_preset(config *cfg, const assignment_list *given, int64_t step,
                         bool repeats_start, mote_error *err)
{
    const assignment *chosen = NULL;
    for (size_t i = 0; i < given->count; i++) {
        const assignment *item = &given->items[i];
        if (item->step <= step && strcmp(item->name, SETTING_NAME(train, preset)) == 0 &&
            (!chosen || !assignment_is_from_file(item) || item->step >= chosen->step) &&
            is_asked_for(cfg, given, i, step, repeats_start))
            chosen = item;
    }
    return !chosen || run_config_change_preset(cfg, step, chosen->value, err);
}

bool history_apply(config *cfg, const assignment_list *given, int64_t step, bool repeats_start,
                   mote_error *err)
{
    TRY(apply_preset(cfg, given, step, repeats_start, err));
    for (size_t i = 0; i < given->count; i++) {
        const assignment *item = &given->items[i];
        bool is_applied =
            item->step <= step && strcmp(item->name, SETTING_NAME(train, preset)) == 0;
        if (is_applied || !is_asked_for(cfg, given, i, step, repeats_start))
            continue;
        TRY(config_assign(cfg, MAX(item->step, step), item, err));
        if (!assignment_is_from_file(item) && strcmp(item->name, SETTING_NAME(train, steps)) == 0)
            config_drop_setting_after(cfg, step, item->name);
    }
    return run_config_check(cfg, err) && (config_is_auto(cfg, step, SETTING_NAME(train, steps)) ||
                                          history_check_length(cfg, step, err));
}

static bool changes_at(const config *cfg, int64_t step, const char *name)
{
    return strcmp(config_find(cfg, step, name)->value, config_find(cfg, step - 1, name)->value) !=
           0;
}

bool history_check_length(const config *cfg, int64_t step, mote_error *err)
{
    train_settings train = SETTINGS(cfg, step, train);
    if (train.steps <= step && changes_at(cfg, step, SETTING_NAME(train, preset)))
        return FAIL_USAGE(
            err,
            "the preset %s would end at step %" PRId64 ", and the run is at step %" PRId64
            "; ask for more with --steps, or go back to an earlier checkpoint with --from",
            train.preset, train.steps, step);
    if (train.steps < step && changes_at(cfg, step, SETTING_NAME(train, steps)))
        return FAIL_USAGE(err,
                          "train.steps cannot be %" PRId64 ", because the run is at step %" PRId64
                          "; ask for more, or go back to an earlier checkpoint with --from",
                          train.steps, step);
    return train.steps > step || !changes_at(cfg, step, SETTING_NAME(data, holdout)) ||
           FAIL_USAGE(err, "the run has no steps left in which to train on its held-out photos; "
                           "ask for more with --steps or -p");
}

static bool changes_nothing(const config *cfg, const config_entry *entry)
{
    return strcmp(entry->value, config_find(cfg, entry->step - 1, entry->name)->value) == 0;
}

void history_tidy(config *cfg, int64_t step)
{
    for (size_t i = cfg->count; i-- > cfg->base_count;)
        if (cfg->entries[i].step == step && changes_nothing(cfg, &cfg->entries[i]))
            config_remove_change(cfg, i);
}

void history_report(const config *cfg, int64_t step, const mote_log *log)
{
    for (size_t i = config_first_change_from(cfg, step);
         i < cfg->count && cfg->entries[i].step == step; i++) {
        const config_entry *entry = &cfg->entries[i];
        if (!(entry->setting->flags & SETTING_RECORD) && !changes_nothing(cfg, entry))
            notice(log, "step %" PRId64 ": %s changes from %s to %s", step, entry->name,
                   config_find(cfg, step - 1, entry->name)->value, entry->value);
    }
}

static double advance(double progress, int64_t from, int64_t to, int64_t length)
{
    if (to <= from)
        return progress;
    return to >= length ? 1
                        : progress + (1 - progress) * (double)(to - from) / (double)(length - from);
}

run_progress history_progress(const config *cfg, int64_t step)
{
    double progress = 0, furthest = 0;
    int64_t from = 0;
    int64_t length = SETTINGS(cfg, BASE_STEP, train).steps;
    for (int64_t at = BASE_STEP;
         (at = config_next_change_of(cfg, at, SETTING_NAME(train, steps))) <= step;) {
        train_settings next = SETTINGS(cfg, at, train);
        if (next.steps == length)
            continue;
        progress = advance(progress, from, at, length);
        furthest = MAX(furthest, progress);
        /*
         * Scaling once gives the place of a run that had this length all along. But that one spent
         * more of its past growing, and scaling twice leaves time to catch up.
         */
        if (next.reopen_schedule && next.steps > length) {
            double ratio = (double)length / (double)next.steps;
            progress *= ratio * ratio;
        }
        from = at;
        length = next.steps;
    }
    progress = advance(progress, from, step, length);
    return (run_progress){progress, MAX(furthest, progress)};
}

bool history_has_same_data(const config *cfg, int64_t step, int64_t other_step)
{
    return strcmp(SETTINGS(cfg, step, data).fingerprint,
                  SETTINGS(cfg, other_step, data).fingerprint) == 0;
}

static bool places_data_of(const config *cfg, const config_entry *entry, int64_t step)
{
    return is_named(entry, SETTING_NAME(data, path)) &&
           history_has_same_data(cfg, entry->step, step);
}

const char *history_data_path(const config *cfg, int64_t step)
{
    int64_t last = step;
    for (int64_t at = step;
         (at = config_next_change_of(cfg, at, SETTING_NAME(data, path))) != LAST_STEP;)
        if (history_has_same_data(cfg, at, step))
            last = at;
    return SETTINGS(cfg, last, data).path;
}

bool history_move_data(config *cfg, int64_t step, const char *path, mote_error *err)
{
    for (size_t i = cfg->count; i-- > cfg->base_count && cfg->entries[i].step > step;)
        if (places_data_of(cfg, &cfg->entries[i], step))
            config_remove_change(cfg, i);
    return config_set(cfg, step, SETTING_NAME(data, path), path, err);
}
