/*
 * An exclusive lock on a file, which the system drops when its holder dies. The holder can
 * leave a note in the file for whoever looks next. The lock stands for the folder that it lies in.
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
/* Takes over the descriptor of a lock that this process held before it ran its program again. */
bool lock_adopt(file_lock *lock, const char *name, int descriptor, mote_error *err);
bool lock_set_note(file_lock *lock, const char *note, mote_error *err);
void lock_release(file_lock *lock);

/* Whether a held lock's path no longer names its file: its folder was moved or removed. */
bool lock_is_displaced(const file_lock *lock);
/* Gives a displaced lock its new name. False if it has none, or was not displaced. */
bool lock_follow_move(file_lock *lock);

/*
 * For the calls that change files. Fails if the name lies in a folder whose lock this process holds
 * and is displaced: another may have taken its place. *is_locked may be NULL.
 */
bool lock_check_path(const char *name, bool *is_locked, mote_error *err);

/* Looks without taking the lock or changing the file. */
bool lock_is_held(const char *name);

#endif
