/* The files of a run, as mote-run(5) describes them. */
#ifndef MOTE_RUN_FOLDER_H
#define MOTE_RUN_FOLDER_H

#include "base/lock.h"

typedef struct run_folder {
    file_path root, config, metrics, checkpoints, model_hash, lock_file;
    file_path dataset, request; /* of a run from footage; the second only until it has begun */
    file_lock lock;
} run_folder;

/* Only works out the names. */
bool run_folder_name(run_folder *run, const char *root, mote_error *err);
bool run_checkpoint_path(const run_folder *run, int64_t step, file_path *out, mote_error *err);

bool run_folder_holds_run(const run_folder *run);
/* These explain themselves when the answer is no. A new run may take an empty folder. */
bool run_folder_expect_run(const run_folder *run, mote_error *err);
bool run_folder_expect_vacant(const run_folder *run, mote_error *err);

/* Refuses a run that another process has. run->lock is the caller's to release. */
bool run_folder_lock(run_folder *run, mote_error *err);
/* If the locked folder has been moved, takes its new name and returns true. */
bool run_folder_follow_move(run_folder *run);
/* Creates the folders, and removes files that a killed process left half written. */
bool run_folder_prepare(const run_folder *run, mote_error *err);

/* The error of the last process that trained here, or NULL. The caller frees it. */
char *run_folder_failure(const run_folder *run);
bool run_folder_has_failed(const run_folder *run);

/*
 * Whether only its run may write a file: a checkpoint, the settings, the metrics, or something that
 * was set aside. The path is absolute, and need not exist.
 */
bool run_folder_reserves(const char *file);

typedef struct step_list {
    int64_t *steps; /* rising; the caller frees it */
    size_t count;
} step_list;

bool run_folder_list_checkpoints(const run_folder *run, step_list *list, mote_error *err);
/* Removes those listed, but for the latest `keep`, that of one step, and the write-protected. */
bool run_folder_prune(const run_folder *run, const step_list *list, size_t keep, int64_t spared,
                      mote_error *err);
/* If there are checkpoints after `step`, moves them, with what belongs to them, out of the way. */
bool run_folder_set_aside(const run_folder *run, int64_t step, const char *model_file,
                          const mote_log *log, mote_error *err);
/* Moves one file out of the way, and says where to. */
bool run_folder_set_file_aside(const run_folder *run, const char *file, file_path *place,
                               mote_error *err);

#endif
