#include "base/lock.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Locks on the open file, not the process, also keep two threads of one program apart. */
#ifdef F_OFD_SETLK
#define SET_LOCK F_OFD_SETLK
#define GET_LOCK F_OFD_GETLK
#else
#define SET_LOCK F_SETLK
#define GET_LOCK F_GETLK
#endif

typedef struct held_lock {
    struct held_lock *next;
    file_lock lock;
} held_lock;

static pthread_mutex_t list_mutex = PTHREAD_MUTEX_INITIALIZER;
static held_lock *held_locks;

/* The list's mutex must be held. */
static held_lock **find_held(const file_lock *lock)
{
    held_lock **link = &held_locks;
    while ((*link)->lock.descriptor != lock->descriptor)
        link = &(*link)->next;
    return link;
}

static bool remember(file_lock *lock, mote_error *err)
{
    held_lock *added = allocate(1, sizeof *added, err);
    if (!added) {
        close(lock->descriptor);
        lock->held = false;
        return false;
    }
    pthread_mutex_lock(&list_mutex);
    *added = (held_lock){held_locks, *lock};
    held_locks = added;
    pthread_mutex_unlock(&list_mutex);
    return true;
}

bool lock_try(file_lock *lock, const char *name, mote_error *err)
{
    lock->held = false;
    TRY(path_format(&lock->name, err, "%s", name));
    lock->descriptor = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock->descriptor < 0)
        return FAIL_SYSTEM(err, errno, "create", name);
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    /* A cluster file system may offer no locks; it is better to run unguarded than not at all. */
    lock->held =
        fcntl(lock->descriptor, SET_LOCK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
    if (!lock->held)
        close(lock->descriptor);
    return !lock->held || remember(lock, err);
}

bool lock_adopt(file_lock *lock, const char *name, int descriptor, mote_error *err)
{
    TRY(path_format(&lock->name, err, "%s", name));
    lock->descriptor = descriptor;
    lock->held = true;
    return remember(lock, err);
}

bool lock_set_note(file_lock *lock, const char *note, mote_error *err)
{
    ssize_t length = (ssize_t)strlen(note);
    errno = ENOSPC; /* what a short write means */
    if ((length && pwrite(lock->descriptor, note, (size_t)length, 0) != length) ||
        ftruncate(lock->descriptor, length) != 0)
        return FAIL_SYSTEM(err, errno, "write", lock->name.text);
    return true;
}

void lock_release(file_lock *lock)
{
    if (!lock->held)
        return;
    pthread_mutex_lock(&list_mutex);
    held_lock **link = find_held(lock);
    held_lock *found = *link;
    *link = found->next;
    pthread_mutex_unlock(&list_mutex);
    free(found);
    close(lock->descriptor);
    lock->held = false;
}

/* While the descriptor is open, no other file can get the same inode number. */
static bool leads_to(const char *name, int descriptor)
{
    struct stat named, opened;
    return stat(name, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

bool lock_is_displaced(const file_lock *lock)
{
    return lock->held && !leads_to(lock->name.text, lock->descriptor);
}

bool lock_follow_move(file_lock *lock)
{
    char link[32];
    file_path name;
    mote_error ignored;
    snprintf(link, sizeof link, "/proc/self/fd/%d", lock->descriptor);
    TRY(lock_is_displaced(lock) && path_resolve(&name, link, &ignored) &&
        leads_to(name.text, lock->descriptor) &&
        strcmp(path_base_name(name.text), path_base_name(lock->name.text)) == 0);
    pthread_mutex_lock(&list_mutex);
    lock->name = (*find_held(lock))->lock.name = name;
    pthread_mutex_unlock(&list_mutex);
    return true;
}

bool lock_check_path(const char *name, bool *is_locked, mote_error *err)
{
    bool ok = true, is_found = false;
    pthread_mutex_lock(&list_mutex);
    for (const held_lock *held = held_locks; held && ok; held = held->next) {
        const char *own = held->lock.name.text;
        int length = (int)(path_base_name(own) - own);
        if (!length || strncmp(name, own, (size_t)length) != 0)
            continue;
        is_found = true;
        ok = !lock_is_displaced(&held->lock) ||
             FAIL_DATA(err,
                       "%.*s was moved or removed while this command was writing to it, so nothing "
                       "more is written there; start again",
                       length - 1, own);
    }
    pthread_mutex_unlock(&list_mutex);
    if (is_locked)
        *is_locked = is_found;
    return ok;
}

bool lock_is_held(const char *name)
{
    int descriptor = open(name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct flock whole = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    bool held = fcntl(descriptor, GET_LOCK, &whole) == 0 && whole.l_type != F_UNLCK;
    close(descriptor);
    return held;
}
