#include "base/thread.h"

#include "base/alloc.h"
#include "base/system.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

enum {
    MAX_WORKERS = 16
};

struct thread {
    pthread_t id;
    void (*body)(void *user);
    void *user;
};

struct monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

static void *run_body(void *argument)
{
    thread *self = argument;
    self->body(self->user);
    return NULL;
}

thread *thread_start(void (*body)(void *user), void *user, mote_error *err)
{
    thread *self = allocate(1, sizeof *self, err);
    if (!self)
        return NULL;
    self->body = body;
    self->user = user;
    int code = pthread_create(&self->id, NULL, run_body, self);
    if (code == 0)
        return self;
    free(self);
    error_set(err, MOTE_ERROR_DATA,
              "cannot start a thread: %s; raise the limits on processes and memory (ulimit -u, "
              "ulimit -v)",
              strerror(code));
    return NULL;
}

void thread_join(thread **handle)
{
    if (*handle)
        pthread_join((*handle)->id, NULL);
    free(*handle);
    *handle = NULL;
}

monitor *monitor_create(mote_error *err)
{
    monitor *guard = allocate(1, sizeof *guard, err);
    if (guard) {
        pthread_mutex_init(&guard->mutex, NULL);
        pthread_condattr_t steady;
        pthread_condattr_init(&steady);
        pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
        pthread_cond_init(&guard->changed, &steady);
        pthread_condattr_destroy(&steady);
    }
    return guard;
}

void monitor_destroy(monitor **handle)
{
    if (*handle) {
        pthread_mutex_destroy(&(*handle)->mutex);
        pthread_cond_destroy(&(*handle)->changed);
    }
    free(*handle);
    *handle = NULL;
}

void monitor_enter(monitor *guard)
{
    pthread_mutex_lock(&guard->mutex);
}

void monitor_leave(monitor *guard)
{
    pthread_mutex_unlock(&guard->mutex);
}

void monitor_wait(monitor *guard)
{
    pthread_cond_wait(&guard->changed, &guard->mutex);
}

void monitor_wait_for(monitor *guard, double seconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    double whole;
    double part = modf(fmax(seconds, 0) + (double)until.tv_nsec * 1e-9, &whole);
    until.tv_sec += (time_t)whole;
    until.tv_nsec = (long)(part * 1e9);
    pthread_cond_timedwait(&guard->changed, &guard->mutex, &until);
}

void monitor_wake_all(monitor *guard)
{
    pthread_cond_broadcast(&guard->changed);
}

typedef struct shared_loop {
    bool (*task)(void *user, size_t index, mote_error *err);
    void *user;
    monitor *guard;
    size_t next;
    size_t end; /* lowered to the first index that failed */
    mote_error *err;
} shared_loop;

static void work_through(void *argument)
{
    shared_loop *loop = argument;
    monitor_enter(loop->guard);
    while (loop->next < loop->end) {
        size_t index = loop->next++;
        mote_error err;
        monitor_leave(loop->guard);
        bool ok = loop->task(loop->user, index, &err);
        monitor_enter(loop->guard);
        if (!ok && index < loop->end) {
            loop->end = index;
            *loop->err = err;
        }
    }
    monitor_leave(loop->guard);
}

static _Atomic size_t thread_limit;

void parallel_limit(size_t threads)
{
    thread_limit = threads;
}

bool parallel_for(size_t count, bool (*task)(void *user, size_t index, mote_error *err), void *user,
                  mote_error *err)
{
    shared_loop loop = {task, user, monitor_create(err), 0, count, err};
    TRY(loop.guard);
    size_t limit = thread_limit, processors = limit ? limit : system_processor_count();
    size_t workers = MIN(MIN(processors, MAX_WORKERS), count);
    thread *others[MAX_WORKERS] = {0};
    mote_error ignored; /* a worker that cannot start only costs time */
    for (size_t i = 1; i < workers; i++)
        others[i] = thread_start(work_through, &loop, &ignored);
    work_through(&loop);
    for (size_t i = 1; i < workers; i++)
        thread_join(&others[i]);
    monitor_destroy(&loop.guard);
    return loop.end == count;
}
