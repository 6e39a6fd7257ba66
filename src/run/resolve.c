#include "run/resolve.h"

#include "base/alloc.h"
#include "base/number.h"
#include "methods/length.h"
#include "run/config.h"
#include "run/history.h"
#include "run/protocol.h"

#include <stdio.h>
#include <string.h>

static bool is_unresolved(const config_entry *entry, const char *name)
{
    return strcmp(entry->name, name) == 0 && strcmp(entry->value, SETTING_AUTO_TEXT) == 0;
}

static bool resolve_all(config *cfg, const char *name, const char *value, mote_error *err)
{
    for (size_t i = 0; i < cfg->count; i++)
        if (is_unresolved(&cfg->entries[i], name))
            TRY(config_set(cfg, cfg->entries[i].step, name, value, err));
    return true;
}

bool resolve_sky(config *cfg, const run_data *data, const mote_log *log, mote_error *err)
{
    char name[32];
    snprintf(name, sizeof name, "%s.sky", run_config_method(cfg)->name);
    if (!config_is_auto(cfg, BASE_STEP, name))
        return true;
    bool is_seen;
    TRY(sky_is_seen(data->set, data->photos, &is_seen, err));
    if (is_seen)
        announce(log, "sky: the photos show open sky, which gets a model of its own (%s = on)",
                 name);
    return resolve_all(cfg, name, is_seen ? "on" : "off", err);
}

static bool resolve_length_at(config *cfg, int64_t step, capture_size size, mote_error *err)
{
    const method_type *method = run_config_method(cfg);
    train_settings train = SETTINGS(cfg, step, train);
    const method_preset *preset = method_preset_named(method, train.preset, err);
    TRY(preset);
    if (!preset->usual_steps)
        return FAIL_USAGE(err, "train.steps cannot be auto under the preset %s; give a number",
                          preset->name);
    int64_t steps = length_for_capture(method, preset, size, train.batch);
    return config_set(cfg, step, SETTING_NAME(train, steps), format_integer(steps).text, err) &&
           config_set(cfg, step, SETTING_NAME(train, fitted_steps), format_integer(steps).text,
                      err);
}

bool resolve_length(config *cfg, const dataset *data, mote_error *err)
{
    const char *name = SETTING_NAME(train, steps);
    for (int64_t step = BASE_STEP; step != LAST_STEP; step = config_next_change_of(cfg, step, name))
        TRY(!config_is_auto(cfg, step, name) ||
            resolve_length_at(cfg, step, capture_size_of(data), err));
    return true;
}

bool resolve_for_device(device_scene *scene, mote_error *err)
{
    const device_info *info = device_facts(scene->host.dev);
    const method_type *method = scene->method;
    for (size_t i = 0; i < scene->cfg.base_count; i++) {
        config_entry entry = scene->cfg.entries[i];
        if (entry.section == method->section && entry.setting->flags & SETTING_AUTO &&
            method->resolve_setting)
            TRY(resolve_all(&scene->cfg, entry.name,
                            method->resolve_setting(scene->model, entry.name), err));
    }
    return resolve_all(&scene->cfg, SETTING_NAME(device, kernels), kernel_family_name(info->family),
                       err) &&
           resolve_all(&scene->cfg, SETTING_NAME(device, arithmetic),
                       arithmetic_name(info->arithmetic), err) &&
           resolve_all(&scene->cfg, SETTING_NAME(memory, max_buffer),
                       format_size(info->max_buffer).text, err) &&
           resolve_all(&scene->cfg, SETTING_NAME(memory, budget),
                       format_size(budget_for_device(info)).text, err);
}

bool resolve_report_deviations(const device_scene *scene, const dataset *data, int64_t step,
                               mote_error *err)
{
    const char *name = protocol_named(&scene->cfg)->name;
    protocol_setting used[PROTOCOL_SETTINGS];
    if (data->wants_supplied_photos && !data->has_supplied_photos && data->downscale > 1)
        notice(scene->host.log,
               "the dataset has no folder images_%u, so its photos are reduced with a box filter",
               data->downscale);
    /* Deviations matter only when comparing with another trainer. */
    if (SETTINGS(&scene->cfg, step, eval).protocol == PROTOCOL_MOTE)
        return true;
    TRY(protocol_list_settings(&scene->cfg, step, data, method_fixed_background(&scene->host), used,
                               err));
    for (size_t i = 0; i < COUNT_OF(used); i++)
        if (used[i].deviates)
            notice(scene->host.log, "%s = %s departs from the %s protocol", used[i].name,
                   used[i].value, name);
    if (dataset_is_capped(data))
        notice(scene->host.log, "data.max_size = %u departs from the %s protocol", data->max_size,
               name);
    return true;
}

bool resolve_for_data(device_scene *scene, const dataset *data, mote_error *err)
{
    const char *background = protocol_background(protocol_named(&scene->cfg), data,
                                                 method_fixed_background(&scene->host));
    return run_config_check(&scene->cfg, err) &&
           resolve_all(&scene->cfg, SETTING_NAME(data, holdout), dataset_holdout_rule(data), err) &&
           resolve_all(&scene->cfg, SETTING_NAME(data, masks),
                       data->masks == MASKS_EMPTY ? "empty" : "use", err) &&
           resolve_all(&scene->cfg, SETTING_NAME(data, max_size),
                       format_integer(data->max_size).text, err) &&
           resolve_all(&scene->cfg, SETTING_NAME(eval, background), background, err);
}

static bool resolve_cap_at(device_scene *scene, const run_data *data, int64_t step, mote_error *err)
{
    const device_info *info = device_facts(scene->host.dev);
    device_settings kernels;
    const memory_settings *memory = &scene->host.memory;
    uint32_t width;
    uint32_t height;
    config_read(&scene->cfg, &device_section, step, &kernels);
    run_data_largest(data, (uint32_t)SETTINGS(&scene->cfg, step, data).downscale, &width, &height);
    scene_read_settings(scene, step);
    memory_costs costs = scene_costs(scene, (kernel_family)kernels.kernels, width, height);
    uint64_t budget = memory->budget;
    device_info recorded = *info;
    recorded.max_buffer = memory->max_buffer;
    uint32_t cap = budget_row_cap(&costs, budget, &recorded);
    if (config_next_change(&scene->cfg, step) == LAST_STEP &&
        cap < budget_row_cap(&costs, budget, info))
        notice(scene->host.log,
               "memory.max_buffer = %s lowers the model's cap; -s memory.max_buffer=auto suits "
               "this device",
               format_size_roughly(memory->max_buffer).text);
    const char *advice = scene->method->memory_advice;
    if (cap == 0)
        return FAIL_USAGE(err,
                          "a memory budget of %s is too small: %sphotos of %ux%u alone need %s; "
                          "raise --max-memory, %s%sor reduce the photos with --downscale",
                          format_size_roughly(budget).text, advice ? "a batch and " : "", width,
                          height, format_size_roughly(budget_needed(&costs, 1)).text,
                          advice ? advice : "", advice ? ", " : "");
    return cap == memory->model_cap ||
           config_set(&scene->cfg, step, SETTING_NAME(memory, model_cap), format_integer(cap).text,
                      err);
}

static bool trains_on_same_photos(const config *cfg, int64_t step, int64_t other_step)
{
    return history_has_same_data(cfg, step, other_step) &&
           strcmp(SETTINGS(cfg, step, data).holdout, SETTINGS(cfg, other_step, data).holdout) == 0;
}

bool resolve_model_cap(device_scene *scene, const run_data *data, int64_t from, mote_error *err)
{
    config *cfg = &scene->cfg;
    /* Steps on other photos keep their recorded cap, since their size is unknown here. */
    for (size_t i = cfg->count; i-- > cfg->base_count && cfg->entries[i].step >= from;)
        if (strcmp(cfg->entries[i].name, SETTING_NAME(memory, model_cap)) == 0 &&
            trains_on_same_photos(cfg, from, cfg->entries[i].step))
            config_remove_change(cfg, i);
    for (int64_t step = from; step != LAST_STEP; step = config_next_change(cfg, step))
        if (trains_on_same_photos(cfg, from, step))
            TRY(resolve_cap_at(scene, data, step, err));
    return true;
}

static bool record_fact(device_scene *scene, int64_t step, const char *name, const char *value,
                        mote_error *err)
{
    config *cfg = &scene->cfg;
    /* Later steps will be trained again, so their records are dropped. */
    config_drop_setting_after(cfg, step, name);
    const char *before = config_find(cfg, step, name)->value;
    if (before[0] && strcmp(before, value) != 0)
        notice(scene->host.log,
               "the %s was %s and is now %s, so results may differ in their last bits",
               strchr(name, '.') + 1, before, value);
    return config_set(cfg, step, name, value, err);
}

bool resolve_record(device_scene *scene, int64_t step, mote_error *err)
{
    const device_info *info = device_facts(scene->host.dev);
    kernel_family family = (kernel_family)SETTINGS(&scene->cfg, step, device).kernels;
    const char *recorded = SETTINGS(&scene->cfg, step, record).device;
    bool has_moved = recorded[0] && strcmp(recorded, info->name) != 0;
    char driver[sizeof info->platform + sizeof info->driver + 1];
    snprintf(driver, sizeof driver, "%s %s", info->platform, info->driver);
    TRY(record_fact(scene, step, SETTING_NAME(record, version), PACKAGE_VERSION, err) &&
        record_fact(scene, step, SETTING_NAME(record, device), info->name, err) &&
        record_fact(scene, step, SETTING_NAME(record, driver), driver, err));
    if (has_moved && family != info->family)
        notice(scene->host.log,
               "this run uses the %s kernels; -s device.kernels=%s suits this device",
               kernel_family_name(family), kernel_family_name(info->family));
    arithmetic_form form = (arithmetic_form)SETTINGS(&scene->cfg, step, device).arithmetic;
    if (has_moved && form != info->arithmetic)
        notice(scene->host.log,
               "this run uses %s arithmetic; -s device.arithmetic=%s suits this device",
               arithmetic_name(form), arithmetic_name(info->arithmetic));
    return true;
}
