#include "base/file.h"

#include "base/alloc.h"
#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files that this process is still writing, for output_abandon_all(). */
typedef struct partial_file {
    struct partial_file *next;
    char name[];
} partial_file;

static pthread_mutex_t partial_mutex = PTHREAD_MUTEX_INITIALIZER;
static partial_file *partial_files;

static int create_partial(const char *name, unsigned mode)
{
    size_t size = strlen(name) + 1;
    partial_file *added = malloc(sizeof *added + size);
    if (!added)
        return -1;
    memcpy(added->name, name, size);
    pthread_mutex_lock(&partial_mutex);
    int descriptor = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    int cause = errno;
    if (descriptor >= 0) {
        added->next = partial_files;
        partial_files = added;
    } else {
        free(added);
    }
    pthread_mutex_unlock(&partial_mutex);
    errno = cause;
    return descriptor;
}

static void forget_partial(const char *name)
{
    pthread_mutex_lock(&partial_mutex);
    partial_file **link = &partial_files;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    partial_file *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&partial_mutex);
    free(found);
}

void output_abandon_all(void)
{
    pthread_mutex_lock(&partial_mutex);
    for (const partial_file *file = partial_files; file; file = file->next)
        unlink(file->name);
}

static output_guard process_guard;
static _Thread_local output_guard thread_guard;

static output_guard exchange_guard(output_guard *place, output_guard guard)
{
    output_guard old = *place;
    *place = guard;
    return old;
}

output_guard output_guard_process(output_guard guard)
{
    return exchange_guard(&process_guard, guard);
}

output_guard output_guard_thread(output_guard guard)
{
    return exchange_guard(&thread_guard, guard);
}

bool output_check(const char *name, mote_error *err)
{
    return output_check_kind(name, OUTPUT_ANY, err);
}

bool output_check_kind(const char *name, output_kind kind, mote_error *err)
{
    bool is_locked;
    TRY(lock_check_path(name, &is_locked, err));
    struct stat facts;
    /* rename() would replace a read-only file: it needs only the folder's permission. */
    if (stat(name, &facts) == 0 && S_ISREG(facts.st_mode) && path_is_write_protected(name))
        return FAIL_DATA(err, "%s is write-protected; choose another name, or make it writable",
                         name);
    output_guard guard = process_guard.check ? process_guard : thread_guard;
    return is_locked || !guard.check || guard.check(guard.user, name, kind, err);
}

bool output_open(output_file *file, const char *name, mote_error *err)
{
    file->partial.text[0] = '\0';
    TRY(path_format(&file->name, err, "%s", name) && output_check(name, err));
    struct stat facts;
    bool exists = stat(name, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode)) {
        file->descriptor = open(name, O_WRONLY | O_CLOEXEC);
    } else {
        /* Replace what a link points to, not the link. */
        if (exists)
            TRY(path_resolve(&file->name, name, err));
        TRY(path_format(&file->partial, err, "%s.%ld" FILE_PARTIAL_ENDING, file->name.text,
                        (long)getpid()));
        /* A private file stays private. The owner must be able to clear away what a crash left. */
        unsigned mode = exists ? (facts.st_mode & 0777) | S_IWUSR : 0666;
        file->descriptor = create_partial(file->partial.text, mode);
    }
    return file->descriptor >= 0 || FAIL_SYSTEM(err, errno, "create", name);
}

static bool write_fully(int descriptor, const char *name, const char *data, size_t size,
                        mote_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = write(descriptor, data + done, size - done);
        if (put < 0 && errno != EINTR)
            return FAIL_SYSTEM(err, errno, "write", name);
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

bool output_write(output_file *file, const void *data, size_t size, mote_error *err)
{
    return write_fully(file->descriptor, file->name.text, data, size, err);
}

bool output_patch(output_file *file, uint64_t offset, const void *data, size_t size,
                  mote_error *err)
{
    if (lseek(file->descriptor, (off_t)offset, SEEK_SET) < 0)
        return FAIL_SYSTEM(err, errno, "write", file->name.text);
    TRY(output_write(file, data, size, err));
    return lseek(file->descriptor, 0, SEEK_END) >= 0 ||
           FAIL_SYSTEM(err, errno, "write", file->name.text);
}

/* Some file systems cannot sync at all, and say so with EINVAL. */
static bool sync_descriptor(int descriptor, const char *name, mote_error *err)
{
    return fsync(descriptor) == 0 || errno == EINVAL || FAIL_SYSTEM(err, errno, "write", name);
}

/* Closing is where a network file system reports a full disk. */
static bool sync_and_close(int descriptor, bool ok, const char *name, mote_error *err)
{
    ok = ok && sync_descriptor(descriptor, name, err);
    if (close(descriptor) != 0 && ok)
        return FAIL_SYSTEM(err, errno, "write", name);
    return ok;
}

static bool publish(const char *partial, const char *name, bool ok, mote_error *err)
{
    ok = ok && file_rename(partial, name, err);
    if (!ok)
        unlink(partial);
    forget_partial(partial);
    return ok;
}

bool output_finish(output_file *file, bool ok, mote_error *err)
{
    ok = sync_and_close(file->descriptor, ok, file->name.text, err);
    return file->partial.text[0] ? publish(file->partial.text, file->name.text, ok, err) : ok;
}

/* It is closed, because a group may have more files than a process may hold open. */
struct held_file {
    char *name, *partial;
};

bool output_group_add(output_group *group, const char *name, const void *data, size_t size,
                      mote_error *err)
{
    struct held_file *files =
        grow_array(group->files, &group->capacity, group->count + 1, sizeof *files, err);
    TRY(files);
    group->files = files;
    output_file file;
    TRY(output_open(&file, name, err));
    if (!file.partial.text[0])
        return output_finish(&file, output_write(&file, data, size, err), err);
    struct held_file held = {copy_string(file.name.text, err), copy_string(file.partial.text, err)};
    bool ok = held.name && held.partial && output_write(&file, data, size, err);
    if (sync_and_close(file.descriptor, ok, name, err)) {
        files[group->count++] = held;
        return true;
    }
    free(held.name);
    free(held.partial);
    return publish(file.partial.text, name, false, err);
}

bool output_group_finish(output_group *group, bool ok, mote_error *err)
{
    size_t published = 0;
    for (size_t i = 0; i < group->count; i++) {
        ok = publish(group->files[i].partial, group->files[i].name, ok, err);
        published += ok;
    }
    for (size_t i = 0; i < group->count; i++) {
        /* A mixture of new and old files would be taken for a whole. */
        if (!ok && i < published)
            unlink(group->files[i].name);
        free(group->files[i].name);
        free(group->files[i].partial);
    }
    free(group->files);
    *group = (output_group){0};
    return ok;
}

bool file_write_all(const char *name, const void *data, size_t size, mote_error *err)
{
    output_file file;
    TRY(output_open(&file, name, err));
    return output_finish(&file, output_write(&file, data, size, err), err);
}

bool file_append(const char *name, const void *data, size_t size, mote_error *err)
{
    TRY(output_check(name, err));
    int descriptor = open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return FAIL_SYSTEM(err, errno, "open", name);
    off_t old_length = lseek(descriptor, 0, SEEK_END);
    bool ok = write_fully(descriptor, name, data, size, err);
    if (!ok && ftruncate(descriptor, old_length) != 0)
        error_set(err, err->status, "%s (its last line may be incomplete)", err->message);
    return sync_and_close(descriptor, ok, name, err);
}

bool file_rename(const char *from, const char *to, mote_error *err)
{
    TRY(lock_check_path(from, NULL, err) && lock_check_path(to, NULL, err));
    if (rename(from, to) != 0)
        return FAIL_SYSTEM(err, errno, "create", to);
    /* The new name survives a power cut only once its folder is synced. */
    file_path folder;
    path_parent(&folder, to);
    int descriptor = open(folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return descriptor < 0 || sync_and_close(descriptor, true, to, err);
}

bool file_remove(const char *name, mote_error *err)
{
    TRY(lock_check_path(name, NULL, err));
    return remove(name) == 0 || errno == ENOENT || FAIL_SYSTEM(err, errno, "remove", name);
}

void file_touch(const char *name)
{
    utimensat(AT_FDCWD, name, NULL, 0);
}
