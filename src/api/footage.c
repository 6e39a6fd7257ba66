#include "api/footage.h"

#include "base/vfs.h"
#include "config/ini.h"
#include "dataset/layouts/detect.h"
#include "prepare/prepare.h"
#include "run/config.h"
#include "run/start_files.h"

#include <string.h>

static bool was_asked_for(const config_entry *entry, const void *given)
{
    return entry->step != BASE_STEP || assignments_find(given, entry->name) ||
           strcmp(entry->name, SETTING_NAME(data, path)) == 0;
}

/* The settings are checked here too, before the long wait. */
static bool format_request(const mote_train_params *params, file_path *footage, text_buffer *text,
                           mote_error *err)
{
    assignment_list given = {0};
    config cfg = {0};
    bool ok =
        run_config_gather(params, &given, err) && run_config_create(&cfg, &given, err) &&
        start_files_pin(&cfg, &given, params->accept_changed_data, err) &&
        path_format(footage, err, "%s",
                    params->dataset ? params->dataset : SETTINGS(&cfg, BASE_STEP, data).path) &&
        (!params->dataset || path_absolute(footage, footage->text, err)) &&
        config_set(&cfg, BASE_STEP, SETTING_NAME(data, path), footage->text, err);
    if (ok)
        ini_write(&cfg, &(ini_options){.wanted = was_asked_for, &given}, text);
    config_free(&cfg);
    assignments_free(&given);
    return ok && text_check(text, err);
}

static bool prepare_within(run_folder *folder, const char *footage, const mote_train_params *params,
                           mote_reporter *reporter, mote_error *err)
{
    prepare_params request = prepare_usual_params();
    request.inputs = (const char *[]){footage, NULL};
    request.output = folder->dataset.text;
    request.mode = PREPARE_REPLACE;
    request.device = params->device;
    request.log = &params->log;
    request.on_progress = reporter;
    request.user = params->user;
    prepare_report report;
    bool ok = prepare_dataset(&request, &report, err);
    if (ok)
        (report.unplaced.count ? notice : announce)(&params->log, "placed %zu of %zu photos%s",
                                                    report.placed_count, report.photo_count,
                                                    report.is_metric ? ", in metres" : "");
    else if (strstr(err->message, " --"))
        error_set(err, err->status, "%s (options of \"mote prepare\")", err->message);
    prepare_report_free(&report);
    return ok;
}

/* A folder whose request is written counts as vacant, whatever stage its dataset has reached. */
static bool prepare_run(run_folder *folder, const mote_train_params *params,
                        mote_reporter *reporter, mote_error *err)
{
    file_path footage;
    text_buffer text = {0};
    bool ok = format_request(params, &footage, &text, err) &&
              run_folder_expect_vacant(folder, err) && folder_create(folder->root.text, err) &&
              run_folder_lock(folder, err) &&
              file_write_all(folder->request.text, text.data, text.length, err) &&
              ((!path_exists(footage.text) && layout_lies_in(folder->dataset.text)) ||
               prepare_within(folder, footage.text, params, reporter, err));
    lock_release(&folder->lock);
    text_free(&text);
    return ok;
}

bool footage_prepare(run_folder *folder, const char **resumed, mote_train_params *params,
                     mote_reporter *reporter, mote_error *err)
{
    const char *name = *resumed ? *resumed : params->output;
    if (!name)
        return true;
    TRY(run_folder_name(folder, name, err));
    bool has_begun = run_folder_holds_run(folder);
    if (*resumed && !has_begun && path_is_file(folder->request.text) && !params->output &&
        !params->config_file && !params->from_step) {
        params->output = name;
        params->config_file = folder->request.text;
        *resumed = NULL;
    } else if (*resumed || !params->dataset || !layout_is_footage(params->dataset) ||
               (has_begun && !path_exists(folder->dataset.text))) {
        return true;
    }
    TRY(has_begun || prepare_run(folder, params, reporter, err));
    params->dataset = folder->dataset.text;
    return true;
}
