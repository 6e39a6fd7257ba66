#include "run/folder.h"

#include "base/alloc.h"
#include "base/vfs.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define CHECKPOINT_NAME "step-%09" PRId64 ".safetensors"
#define ASIDE_FOLDER "set-aside"

bool run_folder_name(run_folder *run, const char *root, mote_error *err)
{
    run->lock.held = false;
    if (!root[0])
        return FAIL_USAGE(err, "the run's folder has an empty name; name a folder");
    return path_format(&run->root, err, "%s", root) &&
           path_join(&run->config, root, "config.ini", err) &&
           path_join(&run->metrics, root, "metrics.jsonl", err) &&
           path_join(&run->checkpoints, root, "checkpoints", err) &&
           path_join(&run->model_hash, root, ".model-hash", err) &&
           path_join(&run->dataset, root, "dataset", err) &&
           path_join(&run->request, root, "request.ini", err) &&
           path_join(&run->lock_file, root, ".lock", err);
}

bool run_checkpoint_path(const run_folder *run, int64_t step, file_path *out, mote_error *err)
{
    return path_format(out, err, "%s/" CHECKPOINT_NAME, run->checkpoints.text, step);
}

static bool is_checkpoint_name(const char *name, int64_t *step)
{
    static const char prefix[] = "step-";
    char expected[64];
    TRY(strncmp(name, prefix, strlen(prefix)) == 0);
    *step = strtoll(name + strlen(prefix), NULL, 10);
    snprintf(expected, sizeof expected, CHECKPOINT_NAME, *step);
    return *step >= 0 && strcmp(name, expected) == 0;
}

bool run_folder_list_checkpoints(const run_folder *run, step_list *list, mote_error *err)
{
    folder_listing listing = {0};
    *list = (step_list){0};
    if (path_exists(run->checkpoints.text))
        TRY(folder_list(run->checkpoints.text, &listing, err));
    list->steps = allocate(listing.count, sizeof *list->steps, err);
    for (size_t i = 0; list->steps && i < listing.count; i++)
        list->count += is_checkpoint_name(listing.names[i], &list->steps[list->count]);
    folder_listing_free(&listing);
    return list->steps;
}

bool run_folder_holds_run(const run_folder *run)
{
    step_list list;
    mote_error ignored;
    bool has_checkpoint = run_folder_list_checkpoints(run, &list, &ignored) && list.count;
    free(list.steps);
    return has_checkpoint || path_is_file(run->config.text);
}

bool run_folder_expect_run(const run_folder *run, mote_error *err)
{
    if (!path_exists(run->root.text))
        return FAIL_DATA(err, "%s does not exist; check the path", run->root.text);
    return run_folder_holds_run(run) ||
           FAIL_DATA(err,
                     "%s is not a run: it has no config.ini and no checkpoints; name the folder "
                     "that \"mote train -o\" made",
                     run->root.text);
}

/* What a process leaves if it dies before its run exists. The lock file always comes first. */
static bool is_leftover(const run_folder *run, const char *name)
{
    if (strcmp(name, path_base_name(run->request.text)) == 0 ||
        strcmp(name, path_base_name(run->dataset.text)) == 0)
        return path_is_file(run->request.text) && path_is_file(run->lock_file.text);
    TRY(path_is_file(run->lock_file.text));
    return strcmp(name, path_base_name(run->lock_file.text)) == 0 ||
           strcmp(name, path_base_name(run->metrics.text)) == 0 ||
           strcmp(name, path_base_name(run->checkpoints.text)) == 0 ||
           path_has_ending(name, FILE_PARTIAL_ENDING);
}

bool run_folder_expect_vacant(const run_folder *run, mote_error *err)
{
    const char *root = run->root.text;
    if (!path_exists(root))
        return true;
    if (run_folder_holds_run(run))
        return FAIL_USAGE(err,
                          "%s already exists and holds a run; choose another folder with -o, or go "
                          "on with that run by \"mote resume\" or --continue",
                          root);
    bool is_vacant = path_is_folder(root);
    folder_listing listing = {0};
    if (is_vacant)
        TRY(folder_list(root, &listing, err));
    for (size_t i = 0; i < listing.count; i++)
        is_vacant = is_vacant && is_leftover(run, listing.names[i]);
    folder_listing_free(&listing);
    return is_vacant ||
           FAIL_USAGE(err, "%s already exists and is not an empty folder; choose another with -o",
                      root);
}

bool run_folder_lock(run_folder *run, mote_error *err)
{
    TRY(lock_try(&run->lock, run->lock_file.text, err));
    return run->lock.held ||
           FAIL_DATA(err,
                     "%s is in use by another process; wait for it or stop it, or branch off with "
                     "\"mote resume -o NEWRUN\"",
                     run->root.text);
}

bool run_folder_follow_move(run_folder *run)
{
    file_path root;
    mote_error ignored;
    TRY(lock_follow_move(&run->lock));
    path_parent(&root, run->lock.name.text);
    bool ok = run_folder_name(run, root.text, &ignored);
    run->lock.held = true;
    return ok;
}

static bool remove_partial_files(const char *folder, mote_error *err)
{
    folder_listing listing;
    TRY(folder_list(folder, &listing, err));
    bool ok = true;
    for (size_t i = 0; ok && i < listing.count; i++) {
        file_path file;
        if (path_has_ending(listing.names[i], FILE_PARTIAL_ENDING))
            ok = path_join(&file, folder, listing.names[i], err) && file_remove(file.text, err);
    }
    folder_listing_free(&listing);
    return ok;
}

bool run_folder_prepare(const run_folder *run, mote_error *err)
{
    return folder_create(run->checkpoints.text, err) && remove_partial_files(run->root.text, err) &&
           remove_partial_files(run->checkpoints.text, err);
}

char *run_folder_failure(const run_folder *run)
{
    size_t size;
    mote_error ignored;
    char *note = file_read_all(run->lock_file.text, sizeof ignored.message, &size, &ignored);
    if (note && size)
        return note;
    free(note);
    return NULL;
}

bool run_folder_has_failed(const run_folder *run)
{
    file_facts note;
    return file_describe(run->lock_file.text, &note) && note.size;
}

bool run_folder_reserves(const char *file)
{
    int64_t step;
    /* A checkpoint is protected even outside its run. */
    if (is_checkpoint_name(path_base_name(file), &step) && path_exists(file))
        return true;
    run_folder run;
    file_path root, aside;
    mote_error ignored;
    for (path_parent(&root, file); root.text[1]; path_parent(&root, root.text)) {
        TRY(run_folder_name(&run, root.text, &ignored) &&
            path_join(&aside, root.text, ASIDE_FOLDER, &ignored));
        const file_path *own[] = {&run.config, &run.metrics, &run.checkpoints, &run.model_hash,
                                  &run.lock_file};
        bool is_own = path_is_within(file, aside.text) && path_is_file(file);
        for (size_t i = 0; i < COUNT_OF(own); i++)
            is_own |= path_is_within(file, own[i]->text);
        if (is_own && run_folder_holds_run(&run))
            return true;
    }
    return false;
}

bool run_folder_prune(const run_folder *run, const step_list *list, size_t keep, int64_t spared,
                      mote_error *err)
{
    for (size_t i = 0; i + keep < list->count; i++) {
        file_path file;
        TRY(run_checkpoint_path(run, list->steps[i], &file, err) &&
            (list->steps[i] == spared || path_is_write_protected(file.text) ||
             file_remove(file.text, err)));
    }
    return true;
}

static bool transfer(bool (*how)(const char *, const char *, mote_error *), const char *file,
                     const file_path *folder, mote_error *err)
{
    file_path to;
    return !path_exists(file) ||
           (path_join(&to, folder->text, path_base_name(file), err) && how(file, to.text, err));
}

static bool name_aside_folder(const run_folder *run, file_path *folder, mote_error *err)
{
    for (int number = 1;; number++) {
        TRY(path_format(folder, err, "%s/" ASIDE_FOLDER "/%d", run->root.text, number));
        if (!path_exists(folder->text))
            return true;
    }
}

bool run_folder_set_file_aside(const run_folder *run, const char *file, file_path *place,
                               mote_error *err)
{
    return name_aside_folder(run, place, err) && folder_create(place->text, err) &&
           transfer(file_rename, file, place, err);
}

/* The place is laid out as a run, so that it can be resumed like one. */
static bool move_later_files(const run_folder *run, const step_list *list, int64_t step,
                             const char *model_file, run_folder *aside, mote_error *err)
{
    file_path file;
    TRY(name_aside_folder(run, &file, err) && run_folder_name(aside, file.text, err) &&
        folder_create(aside->checkpoints.text, err));
    TRY(transfer(file_copy, run->config.text, &aside->root, err));
    TRY(transfer(file_copy, run->metrics.text, &aside->root, err));
    TRY(path_join(&file, run->root.text, model_file, err) &&
        transfer(file_rename, file.text, &aside->root, err));
    /* Latest first, so that an interruption leaves a valid, shorter run. */
    for (size_t i = list->count; i-- > 0 && list->steps[i] > step;)
        TRY(run_checkpoint_path(run, list->steps[i], &file, err) &&
            transfer(file_rename, file.text, &aside->checkpoints, err));
    return true;
}

bool run_folder_set_aside(const run_folder *run, int64_t step, const char *model_file,
                          const mote_log *log, mote_error *err)
{
    step_list list;
    bool ok = run_folder_list_checkpoints(run, &list, err);
    if (ok && list.count && list.steps[list.count - 1] > step) {
        run_folder aside;
        ok = move_later_files(run, &list, step, model_file, &aside, err);
        if (ok)
            notice(log, "what came after step %" PRId64 " has moved to %s", step, aside.root.text);
    }
    free(list.steps);
    return ok;
}
