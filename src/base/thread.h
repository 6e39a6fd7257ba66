/* Host threads. */
#ifndef MOTE_BASE_THREAD_H
#define MOTE_BASE_THREAD_H

#include "base/error.h"

typedef struct thread thread;

thread *thread_start(void (*body)(void *user), void *user, mote_error *err);
/* Waits for the body to return. Accepts an empty handle, and clears it. */
void thread_join(thread **handle);

/* A mutex with one condition. */
typedef struct monitor monitor;

monitor *monitor_create(mote_error *err);
void monitor_destroy(monitor **handle);
void monitor_enter(monitor *guard);
void monitor_leave(monitor *guard);
/* Leaves, sleeps until woken, and enters again. Call it in a loop. */
void monitor_wait(monitor *guard);
/* The same, for at most this long. */
void monitor_wait_for(monitor *guard, double seconds);
void monitor_wake_all(monitor *guard);

/*
 * Calls task for each index below count, on all processors. After a failure no further index
 * starts, and the error reported is that of the lowest failed index, whatever the timing.
 */
bool parallel_for(size_t count, bool (*task)(void *user, size_t index, mote_error *err), void *user,
                  mote_error *err);
/* From now on and for the whole process, on no more threads than this. Zero sets no limit. */
void parallel_limit(size_t threads);

#endif
