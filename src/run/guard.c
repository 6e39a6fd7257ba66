#include "run/guard.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/thread.h"
#include "base/vfs.h"
#include "dataset/layouts/dataset_files.h"
#include "formats/image.h"
#include "run/checkpoint.h"
#include "run/config.h"
#include "run/history.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#define CELLS_MAP_NAME "cells.json"

struct guard {
    const char *const *inputs;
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

guard *guard_create(const char *const *inputs, mote_error *err)
{
    guard *self = allocate(1, sizeof *self, err);
    if (!self)
        return NULL;
    *self = (guard){inputs, monitor_create(err), .examined = json_object()};
    for (size_t i = 0; i < COUNT_OF(self->owners); i++)
        self->owners[i] = json_object();
    if (!self->mutex)
        guard_destroy(&self);
    return self;
}

void guard_destroy(guard **handle)
{
    guard *self = *handle;
    if (!self)
        return;
    monitor_destroy(&self->mutex);
    json_decref(self->examined);
    for (size_t i = 0; i < COUNT_OF(self->owners); i++)
        json_decref(self->owners[i]);
    free(self);
    *handle = NULL;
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
    for (const char *const *input = self->inputs; !self->has_read_inputs && *input; input++)
        read_input(self, *input);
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
    for (const char *const *input = self->inputs; *input; input++)
        if (strcmp(key_of(*input).text, key.text) == 0)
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

bool guard_check(void *user, const char *name, mote_error *err)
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
           (!is_file || check_file(self, name, target.text, err));
}
