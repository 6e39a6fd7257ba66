#include "run/guard.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/thread.h"
#include "base/vfs.h"
#include "dataset/layouts/dataset_files.h"
#include "formats/image.h"
#include "formats/splat_file.h"
#include "run/checkpoint.h"
#include "run/config.h"
#include "run/history.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#define CELLS_MAP_NAME "cells.json"

struct guard {
    word_list inputs;
    output_guard (*install)(output_guard guard);
    output_guard replaced;
    monitor *mutex; /* for the rest: a film's frames are written side by side */
    bool has_read_inputs;
    json_t *examined;                   /* the folders that have been searched for a dataset */
    json_t *owners[DATASET_PART_COUNT]; /* the dataset that each file or folder is a part of */
    bool is_incomplete;                 /* for want of memory */
};

/* The same under all of a file's names, and empty if there is no such file. */
typedef struct file_key {
    char text[40];
} file_key;

static file_key key_of(const char *name)
{
    file_key key = {""};
    file_facts facts;
    if (file_describe(name, &facts) && facts.inode)
        snprintf(key.text, sizeof key.text, "%" PRIx64 ":%" PRIx64, facts.device, facts.inode);
    return key;
}

static void add_part(void *user, const char *dataset_path, dataset_part part, const char *name)
{
    guard *self = user;
    file_key key = key_of(name);
    if (key.text[0])
        self->is_incomplete |= json_object_set_new(self->owners[part], key.text,
                                                   json_string_nocheck(dataset_path)) != 0;
}

static void read_input(guard *self, const char *input)
{
    run_folder run;
    config cfg = {0};
    mote_error ignored;
    if (run_folder_name(&run, input, &ignored) && run_folder_holds_run(&run)) {
        if (checkpoint_read_history(&(checkpoint){0}, &run, &cfg, NULL, &ignored))
            dataset_files_list(history_data_path(&cfg, LAST_STEP), add_part, self);
        config_free(&cfg);
    } else {
        dataset_files_list(input, add_part, self);
    }
}

static void read_folders_from(guard *self, file_path folder)
{
    for (;; path_parent(&folder, folder.text)) {
        if (json_object_get(self->examined, folder.text))
            return;
        self->is_incomplete |=
            json_object_set_new_nocheck(self->examined, folder.text, json_true()) != 0;
        dataset_files_list_rooted(folder.text, add_part, self);
    }
}

static const char *owner_of(const guard *self, dataset_part part, const char *name)
{
    return json_string_value(json_object_get(self->owners[part], key_of(name).text));
}

/* A link may lead out of a dataset as well as into one, so each folder of the name counts. */
static void read_folders_above(guard *self, const char *name)
{
    file_path folder, resolved;
    mote_error ignored;
    for (path_parent(&folder, name);; path_parent(&folder, folder.text)) {
        if (path_absolute(&resolved, folder.text, &ignored))
            read_folders_from(self, resolved);
        if (strcmp(folder.text, ".") == 0 || strcmp(folder.text, "/") == 0)
            return;
    }
}

static const char *find_dataset(guard *self, const char *name, const file_path *target)
{
    for (size_t i = 0; !self->has_read_inputs && i < self->inputs.count; i++)
        read_input(self, self->inputs.items[i]);
    self->has_read_inputs = true;
    read_folders_above(self, name);
    if (path_is_folder(target->text)) {
        read_folders_from(self, *target);
        const char *owner = owner_of(self, DATASET_PHOTO_FOLDER, target->text);
        return owner ? owner : owner_of(self, DATASET_MIXED_FOLDER, target->text);
    }
    file_path folder;
    path_parent(&folder, target->text);
    read_folders_from(self, folder);
    if (vfs_is_zip(target->text))
        dataset_files_list(target->text, add_part, self);
    const char *owner = owner_of(self, DATASET_FILE, target->text);
    return owner ? owner : owner_of(self, DATASET_PHOTO_FOLDER, folder.text);
}

static bool check_datasets(guard *self, const char *name, const file_path *target, mote_error *err)
{
    monitor_enter(self->mutex);
    const char *owner = find_dataset(self, name, target);
    bool ok = !owner && (!self->is_incomplete || FAIL_MEMORY(err));
    if (owner && path_is_folder(name))
        error_set(err, MOTE_ERROR_USAGE,
                  "%s holds the dataset's own pictures (%s); name another folder to write to", name,
                  owner);
    else if (owner)
        error_set(err, MOTE_ERROR_USAGE,
                  "%s is part of the dataset %s, and would be lost; choose another name", name,
                  owner);
    monitor_leave(self->mutex);
    return ok;
}

static bool is_input(const guard *self, const char *name)
{
    file_key key = key_of(name);
    for (size_t i = 0; i < self->inputs.count; i++)
        if (strcmp(key_of(self->inputs.items[i]).text, key.text) == 0)
            return true;
    return false;
}

/* A run's model may be replaced only by a command whose input is that model or that run. */
static bool is_model_of_another_run(const guard *self, const char *file)
{
    run_folder run;
    file_path folder;
    mote_error ignored;
    path_parent(&folder, file);
    for (const method_type *const *method = all_methods; *method; method++)
        if (strcmp(path_base_name(file), (*method)->model_file) == 0)
            return run_folder_name(&run, folder.text, &ignored) && run_folder_holds_run(&run) &&
                   !is_input(self, file) && !is_input(self, folder.text);
    return false;
}

/*
 * mote itself writes PNGs, a SOG's WebPs, maps' TIFFs, and the JPEGs of a film or of an OBJ, all
 * without EXIF.
 */
static bool is_footage(const char *file)
{
    const image_kind *kind;
    mote_error ignored;
    if (!image_sniff(file, &kind, &ignored) || !kind)
        return has_video_ending(file);
    const char *name = path_base_name(file);
    bool is_numbered = name[strspn(name, "0123456789")] == '.';
    bool has_own_name = is_numbered || path_has_ending(name, ".obj.jpg") || kind == &image_png ||
                        strcmp(kind->name, "WebP") == 0 || strcmp(kind->name, "TIFF") == 0;
    return !has_own_name || !image_may_be_own(file) || image_read_facts(file).focal_length > 0;
}

static bool check_file(const guard *self, const char *name, const char *target, mote_error *err)
{
    const char *what = is_model_of_another_run(self, target)                 ? "the model of a run"
                       : strcmp(path_base_name(target), CELLS_MAP_NAME) == 0 ? "a map of cells"
                       : is_footage(target)                                  ? "a photo or a video"
                                                                             : NULL;
    return !what || FAIL_USAGE(err, "%s is %s, and would be lost; choose another name", name, what);
}

static bool check_kind(const char *name, output_kind kind, mote_error *err)
{
    mote_error ignored;
    /* A mesh and a splat file may both end in .ply, but no mesh can stand in for its splats. */
    if (kind == OUTPUT_SURFACE && splat_file_probe(name, &(splat_header){0}, &ignored))
        return FAIL_USAGE(err, "%s holds splats, which would be lost; choose another name", name);
    if (kind == OUTPUT_HEIGHTS && !image_may_be_own(name))
        return FAIL_USAGE(err,
                          "%s is not from an earlier map, and would be lost to this one's heights; "
                          "move it, or choose another name for the map",
                          name);
    return true;
}

static bool check(void *user, const char *name, output_kind kind, mote_error *err)
{
    guard *self = user;
    file_path parent, target;
    mote_error ignored;
    path_parent(&parent, name);
    /* A missing folder is reported when the file is opened. */
    if (!path_absolute(&parent, parent.text, &ignored))
        return true;
    bool exists = path_absolute(&target, name, &ignored);
    TRY(exists || path_join(&target, parent.text, path_base_name(name), err));
    if (run_folder_reserves(target.text))
        return FAIL_USAGE(
            err, "%s is a run's own, which only its training may write; choose another name", name);
    bool is_file = path_is_file(target.text);
    /* A new file, a pipe or a device replaces nothing. */
    if (!is_file && !path_is_folder(target.text))
        return true;
    return check_datasets(self, name, &target, err) &&
           (!is_file || (check_file(self, name, target.text, err) && check_kind(name, kind, err)));
}

guard *guard_begin(guard_scope scope, word_list inputs, mote_error *err)
{
    guard *self = words_check(&inputs, err) ? allocate(1, sizeof *self, err) : NULL;
    if (!self) {
        words_free(&inputs);
        return NULL;
    }
    *self = (guard){inputs, scope == GUARD_PROCESS ? output_guard_process : output_guard_thread,
                    .mutex = monitor_create(err), .examined = json_object()};
    for (size_t i = 0; i < COUNT_OF(self->owners); i++)
        self->owners[i] = json_object();
    self->replaced = self->install((output_guard){check, self});
    if (!self->mutex)
        guard_end(&self);
    return self;
}

void guard_end(guard **handle)
{
    guard *self = *handle;
    if (!self)
        return;
    self->install(self->replaced);
    words_free(&self->inputs);
    monitor_destroy(&self->mutex);
    json_decref(self->examined);
    for (size_t i = 0; i < COUNT_OF(self->owners); i++)
        json_decref(self->owners[i]);
    free(self);
    *handle = NULL;
}
