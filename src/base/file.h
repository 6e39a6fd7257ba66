/* Writing files so that a crash or a full disk never leaves half of one. */
#ifndef MOTE_BASE_FILE_H
#define MOTE_BASE_FILE_H

#include "base/path.h"

#define FILE_PARTIAL_ENDING ".partial"

/*
 * A file being written beside its final name. Nothing appears under that name until
 * output_finish() has synced it. A device or pipe is written directly.
 */
typedef struct output_file {
    int descriptor;
    file_path name;
    file_path partial; /* empty when writing directly */
} output_file;

/* What an output is, where that limits what it may replace. */
typedef enum output_kind {
    OUTPUT_ANY,
    OUTPUT_SURFACE, /* a mesh or a point cloud */
    OUTPUT_HEIGHTS, /* of a map, under a name that the user has not chosen */
} output_kind;

/*
 * Knows what must not be written to, and explains a refusal. It is not asked about a folder whose
 * lock this process holds. Any thread may call it. A zeroed one refuses nothing.
 */
typedef struct output_guard {
    bool (*check)(void *user, const char *name, output_kind kind, mote_error *err);
    void *user;
} output_guard;

/*
 * Each returns the guard that it replaces. The first is called before the process has other
 * threads. The second is for the calling thread, and counts only while the process has none.
 */
output_guard output_guard_process(output_guard guard);
output_guard output_guard_thread(output_guard guard);

/* Refuses a write-protected file, and what the guard does. The name may be a folder's. */
bool output_check(const char *name, mote_error *err);
bool output_check_kind(const char *name, output_kind kind, mote_error *err);
/* Calls output_check() first. */
bool output_open(output_file *file, const char *name, mote_error *err);
bool output_write(output_file *file, const void *data, size_t size, mote_error *err);
/* Overwrites bytes already written. */
bool output_patch(output_file *file, uint64_t offset, const void *data, size_t size,
                  mote_error *err);
/* Publishes the file if `ok`, else discards it and leaves *err alone. Returns whether it did. */
bool output_finish(output_file *file, bool ok, mote_error *err);
/* For a process that is about to die: removes unfinished files, and blocks further output. */
void output_abandon_all(void);

/*
 * Files that belong together. All are written aside before any takes its name, so a full disk or a
 * signal leaves the old ones as they were. A zeroed one is empty.
 */
typedef struct output_group {
    struct held_file *files;
    size_t count, capacity;
} output_group;

bool output_group_add(output_group *group, const char *name, const void *data, size_t size,
                      mote_error *err);
/* As output_finish(), in the order of adding. If one fails, those before it are removed. */
bool output_group_finish(output_group *group, bool ok, mote_error *err);

bool file_write_all(const char *name, const void *data, size_t size, mote_error *err);
/* Appends and syncs, creating the file if need be. A failure leaves its old length. */
bool file_append(const char *name, const void *data, size_t size, mote_error *err);
bool file_rename(const char *from, const char *to, mote_error *err);
/* Removes a file or an empty folder. One that is not there is no error. */
bool file_remove(const char *name, mote_error *err);

/* Marks a file as modified now, if it may. */
void file_touch(const char *name);

#endif
