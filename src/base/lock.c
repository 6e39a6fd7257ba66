#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Locks on the open file, not the process, also keep two threads of one program apart. */
#ifdef F_OFD_SETLK
#define SET_LOCK F_OFD_SETLK
#define GET_LOCK F_OFD_GETLK
#else
#define SET_LOCK F_SETLK
#define GET_LOCK F_GETLK
#endif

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
    return true;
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
    if (lock->held)
        close(lock->descriptor);
    lock->held = false;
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
