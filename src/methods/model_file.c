#include "methods/model_file.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/stream.h"

#include <inttypes.h>
#include <string.h>

void model_file_keep_settings(const model_format *format, const config *cfg, int64_t step,
                              assignment_list *kept)
{
    mote_error found_on_writing;
    assignments_free(kept);
    for (size_t i = 0; i < format->setting_count; i++) {
        const config_entry *entry = config_find(cfg, step, format->settings[i]);
        /* A run that uses nothing new keeps the bytes of its file. */
        bool is_implied =
            i >= format->required_settings && strcmp(entry->value, entry->setting->fallback) == 0;
        assignments_add(kept, BASE_STEP, entry->name, is_implied ? "" : entry->value, "",
                        &found_on_writing);
    }
}

bool model_file_write(const model_format *format, const assignment_list *kept,
                      state_register *registry, const char *file, mote_error *err)
{
    if (stream_is_standard(file))
        return FAIL_USAGE(err, "a safetensors file cannot go to standard output; name a file");
    if (kept->count != format->setting_count)
        return FAIL_DATA(err, OUT_OF_MEMORY " for %s; %s", file, memory_remedy());
    number_text version = format_integer(format->version);
    tensor_metadata *notes = allocate(2 + kept->count + 1, sizeof *notes, err);
    TRY(notes);
    notes[0] = (tensor_metadata){"format", format->name};
    notes[1] = (tensor_metadata){"format_version", version.text};
    for (size_t i = 0, written = 2; i < kept->count; i++)
        if (kept->items[i].value[0])
            notes[written++] = (tensor_metadata){kept->items[i].name, kept->items[i].value};
    bool ok = state_write(registry, false, file, notes, err);
    free(notes);
    return ok;
}

/* One that is too damaged to say what it is counts by its ending, and gets a diagnosis. */
bool model_file_recognise(const model_format *format, const char *file)
{
    tensor_file opened;
    mote_error ignored;
    TRY(path_is_file(file));
    if (!tensor_file_open(&opened, file, &ignored))
        return path_has_ending(file, ".safetensors");
    bool is_own = strcmp(tensor_file_metadata(&opened, "format"), format->name) == 0;
    tensor_file_close(&opened);
    return is_own;
}

static bool advise(mote_error *err)
{
    return FAIL(err, err->status, "%s; copy the model again, or export it from its run",
                err->message);
}

static bool open_file(const model_format *format, tensor_file *opened, const char *file,
                      uint64_t *rows, mote_error *err)
{
    TRY(tensor_file_open(opened, file, err) || advise(err));
    int64_t version = 0;
    if (parse_integer(tensor_file_metadata(opened, "format_version"), &version) &&
        version > format->version)
        return FAIL_DATA(err,
                         "%s has format version %" PRId64 ", but this mote (%s) reads only up to "
                         "version %" PRId64 "; use a newer mote",
                         file, version, PACKAGE_VERSION, format->version);
    tensor counted;
    TRY((tensor_file_verify(opened, err) &&
         tensor_file_shape(opened, format->counted_array, &counted, err)) ||
        advise(err));
    *rows = counted.rows;
    return true;
}

static const char *fallback_of(const setting_section *section, const char *name)
{
    const setting *row = section->settings;
    while (strcmp(row->name, strchr(name, '.') + 1) != 0)
        row++;
    return row->fallback;
}

bool model_file_describe(const model_format *format, const setting_section *section,
                         const char *file, uint64_t *rows, assignment_list *settings,
                         mote_error *err)
{
    tensor_file opened;
    bool ok = open_file(format, &opened, file, rows, err);
    for (size_t i = 0; ok && i < format->setting_count; i++) {
        const char *value = tensor_file_metadata(&opened, format->settings[i]);
        if (!value[0] && i >= format->required_settings)
            value = fallback_of(section, format->settings[i]);
        ok = assignments_add(settings, BASE_STEP, format->settings[i], value, file, err);
    }
    tensor_file_close(&opened);
    return ok;
}

bool model_file_open(const model_format *format, tensor_file *opened, const char *file,
                     uint32_t most_rows, uint32_t *rows, mote_error *err)
{
    uint64_t stated = 0;
    TRY(open_file(format, opened, file, &stated, err));
    *rows = (uint32_t)stated;
    return stated <= most_rows ||
           FAIL_DATA(err, "%s has more %s than can be drawn; export it from its run again", file,
                     format->counted_array);
}

bool model_file_load(const model_format *format, const char *file, uint32_t most_rows,
                     state_register *registry, mote_error *err)
{
    tensor_file opened;
    uint32_t rows;
    bool ok = model_file_open(format, &opened, file, most_rows, &rows, err) &&
              state_load(registry, &opened, rows, err);
    tensor_file_close(&opened);
    return ok;
}

bool model_file_refuse_scene(const char *file, mote_error *err)
{
    return FAIL_DATA(err, "%s describes no possible scene; export it from its run again", file);
}
