#include "run/checkpoint.h"

#include "base/alloc.h"
#include "base/number.h"
#include "config/ini.h"
#include "run/config.h"
#include "run/history.h"

#include <inttypes.h>
#include <string.h>

#define FORMAT_NAME "mote checkpoint"

/* Texts are stored as arrays of bytes, because paths need not be valid in JSON. */
enum {
    CONFIG_TEXT,
    MANIFEST_TEXT,
    TEXT_COUNT
};

static const char *const text_names[TEXT_COUNT] = {"config.ini", "dataset.manifest"};

typedef struct sources {
    state_register *registry;
    const char *texts[TEXT_COUNT];
} sources;

static bool fetch(void *user, size_t index, uint64_t offset, void *data, size_t size,
                  mote_error *err)
{
    const sources *from = user;
    if (index < from->registry->count)
        return state_fetch(from->registry, index, offset, data, size, err);
    memcpy(data, from->texts[index - from->registry->count] + offset, size);
    return true;
}

static bool write_file(const char *file, int64_t step, sources *from, mote_error *err)
{
    const state_register *registry = from->registry;
    tensor *tensors = allocate(registry->count + TEXT_COUNT, sizeof *tensors, err);
    TRY(tensors);
    for (size_t i = 0; i < registry->count; i++)
        tensors[i] = state_tensor(registry, i);
    for (size_t i = 0; i < TEXT_COUNT; i++)
        tensors[registry->count + i] =
            (tensor){text_names[i], TENSOR_U8, strlen(from->texts[i]), 1};
    number_text version = format_integer(CHECKPOINT_FORMAT_VERSION);
    number_text step_text = format_integer(step);
    number_text rows = format_integer(registry->rows);
    const tensor_metadata notes[] = {{"format", FORMAT_NAME},
                                     {"format_version", version.text},
                                     {"step", step_text.text},
                                     {"rows", rows.text},
                                     {NULL, NULL}};
    tensor_contents contents = {tensors, registry->count + TEXT_COUNT, notes, fetch, from};
    bool ok = tensor_file_write(file, &contents, err);
    free(tensors);
    return ok;
}

bool checkpoint_write(const run_folder *run, int64_t step, state_register *registry,
                      const config *cfg, const char *manifest, mote_error *err)
{
    file_path file;
    text_buffer config_text = {0};
    bool ok = run_checkpoint_path(run, step, &file, err) &&
              run_config_format(cfg, &config_text, err) &&
              write_file(file.text, step,
                         &(sources){registry, {text_string(&config_text), manifest}}, err);
    text_free(&config_text);
    return ok;
}

static bool append_text(void *user, size_t index, uint64_t offset, void *data, size_t size,
                        mote_error *err)
{
    (void)index, (void)offset;
    text_add_bytes(user, data, size);
    return text_check(user, err);
}

static bool read_contents(checkpoint *saved, int64_t step, bool *is_damaged, mote_error *err)
{
    tensor_file *file = &saved->file;
    const char *name = file->input.name.text;
    int64_t version = 0;
    int64_t rows;
    if (parse_integer(tensor_file_metadata(file, "format_version"), &version) &&
        version > CHECKPOINT_FORMAT_VERSION) {
        *is_damaged = false;
        return FAIL_DATA(err,
                         "%s has format version %" PRId64 ", but this mote (%s) reads only up to "
                         "version %d; use a newer mote",
                         name, version, PACKAGE_VERSION, CHECKPOINT_FORMAT_VERSION);
    }
    TRY(tensor_file_verify(file, err));
    if (strcmp(tensor_file_metadata(file, "format"), FORMAT_NAME) != 0 || version < 1 ||
        !parse_integer(tensor_file_metadata(file, "step"), &saved->step) || saved->step != step ||
        !parse_integer(tensor_file_metadata(file, "rows"), &rows) || rows < 0 ||
        rows > STATE_MAX_ROWS)
        return FAIL_DATA(err, "%s is not the checkpoint that its name says", name);
    saved->rows = (uint32_t)rows;
    return tensor_file_read(file, text_names[CONFIG_TEXT], append_text, &saved->config_text, 0,
                            err) &&
           tensor_file_read(file, text_names[MANIFEST_TEXT], append_text, &saved->manifest, 0, err);
}

bool checkpoint_open(checkpoint *saved, const run_folder *run, int64_t step, bool *is_damaged,
                     mote_error *err)
{
    file_path file;
    *saved = (checkpoint){0};
    *is_damaged = true;
    saved->is_open = run_checkpoint_path(run, step, &file, err) &&
                     tensor_file_open(&saved->file, file.text, err) &&
                     read_contents(saved, step, is_damaged, err);
    if (!saved->is_open)
        checkpoint_close(saved);
    return saved->is_open;
}

void checkpoint_close(checkpoint *saved)
{
    tensor_file_close(&saved->file);
    text_free(&saved->config_text);
    text_free(&saved->manifest);
    saved->is_open = false;
}

static bool open_named(checkpoint *saved, const run_folder *run, const step_list *list,
                       int64_t step, mote_error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        bool is_damaged;
        if (list->steps[i] != step)
            continue;
        if (checkpoint_open(saved, run, step, &is_damaged, err))
            return true;
        return is_damaged && FAIL_DATA(err, "%s; choose another with --from", err->message);
    }
    text_buffer choices = {0};
    for (size_t i = 0; i < list->count; i++)
        text_add(&choices, "%s%" PRId64, i ? ", " : "", list->steps[i]);
    error_set(err, MOTE_ERROR_USAGE, "%s has no checkpoint at step %" PRId64 "; choose from: %s",
              run->root.text, step, list->count ? text_string(&choices) : "(it has none)");
    text_free(&choices);
    return false;
}

/* A run that is training removes its old checkpoints, perhaps just after they were listed. */
static bool was_replaced(const run_folder *run, int64_t step)
{
    file_path file;
    step_list now = {0};
    mote_error ignored;
    bool gone = run_checkpoint_path(run, step, &file, &ignored) && !path_exists(file.text) &&
                run_folder_list_checkpoints(run, &now, &ignored) && now.count &&
                now.steps[now.count - 1] > step;
    free(now.steps);
    return gone;
}

static bool open_latest(checkpoint *saved, const run_folder *run, const step_list *list,
                        const mote_log *log, mote_error *err)
{
    for (size_t i = list->count; i-- > 0;) {
        bool is_damaged;
        if (checkpoint_open(saved, run, list->steps[i], &is_damaged, err))
            return true;
        TRY(is_damaged);
        if (was_replaced(run, list->steps[i]))
            return checkpoint_choose(saved, run, NULL, log, err);
        if (i == 0)
            return FAIL_DATA(err,
                             "%s, and there is no earlier checkpoint; \"mote train -c %s -o "
                             "NEWRUN\" trains the same run again",
                             err->message, run->config.text);
        notice(log, "%s; going back to the checkpoint before it", err->message);
    }
    return true;
}

bool checkpoint_choose(checkpoint *saved, const run_folder *run, const int64_t *from_step,
                       const mote_log *log, mote_error *err)
{
    step_list list;
    *saved = (checkpoint){0};
    bool ok = run_folder_list_checkpoints(run, &list, err) &&
              (from_step ? open_named(saved, run, &list, *from_step, err)
                         : open_latest(saved, run, &list, log, err));
    free(list.steps);
    return ok;
}

static bool read_history(const checkpoint *saved, const run_folder *run, config *cfg,
                         const mote_log *log, mote_error *err)
{
    if (!saved->is_open) {
        assignment_list written = {0};
        bool ok =
            ini_read_file(&written, run->config.text, err) && run_config_create(cfg, &written, err);
        assignments_free(&written);
        return ok;
    }
    TRY(run_config_parse(cfg, text_string(&saved->config_text), saved->file.input.name.text, err));
    if (path_exists(run->config.text))
        return history_merge_file(cfg, run->config.text, saved->step, log, err);
    notice(log, "%s is missing; using the checkpoint's own settings", run->config.text);
    return true;
}

/* A dataset that lies within its run moves with it. */
static bool follow_own_dataset(const run_folder *run, config *cfg, int64_t step, mote_error *err)
{
    const char *recorded = history_data_path(cfg, step);
    file_path own;
    if (path_exists(recorded) || !path_is_folder(run->dataset.text) ||
        strcmp(path_base_name(recorded), path_base_name(run->dataset.text)) != 0)
        return true;
    return path_absolute(&own, run->dataset.text, err) &&
           history_move_data(cfg, step, own.text, err);
}

bool checkpoint_read_history(const checkpoint *saved, const run_folder *run, config *cfg,
                             const mote_log *log, mote_error *err)
{
    return read_history(saved, run, cfg, log, err) &&
           follow_own_dataset(run, cfg, saved->is_open ? saved->step : 0, err);
}
