/*
 * An exclusive lock on a file, which the system drops when its holder dies. The holder can
 * leave a note in the file for whoever looks next.
 */
#ifndef MOTE_BASE_LOCK_H
#define MOTE_BASE_LOCK_H

#include "base/path.h"

/* A zeroed lock is not held. */
typedef struct file_lock {
    bool held;
    int descriptor;
    file_path name;
} file_lock;

/* Succeeds with lock->held false when somebody else has the lock. Never waits. */
bool lock_try(file_lock *lock, const char *name, mote_error *err);
bool lock_set_note(file_lock *lock, const char *note, mote_error *err);
void lock_release(file_lock *lock);

/* Looks without taking the lock or changing the file. */
bool lock_is_held(const char *name);

#endif
