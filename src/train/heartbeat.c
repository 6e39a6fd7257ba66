#include "train/heartbeat.h"

#include "base/alloc.h"
#include "base/system.h"
#include "base/thread.h"

#include <math.h>

/* In seconds. */
#define PERIOD 1.0
#define TICK 0.05

struct heartbeat {
    const mpi_module *mpi;
    double timeout;
    monitor *guard;
    thread *keeper;

    double checked; /* when it last was */
    double waited;  /* since the latest beat began or ended */
    bool is_beating, is_stopping, has_stopped;
    int64_t goes_on; /* a beat's value: whether any rank is not stopping */
};

/* Another rank may start its beat a period later. */
static bool is_lost(const heartbeat *self)
{
    return self->is_beating && self->waited > self->timeout + PERIOD;
}

static void advance(heartbeat *self)
{
    if (is_lost(self) || self->has_stopped)
        return;
    /* The time for which a job is suspended does not count. */
    double now = system_seconds();
    self->waited += fmin(now - self->checked, PERIOD);
    self->checked = now;
    if (self->is_beating && self->mpi->is_done(STREAM_HEARTBEAT)) {
        self->is_beating = false;
        self->has_stopped = !self->goes_on;
        self->waited = 0;
    } else if (!self->is_beating && (self->waited >= PERIOD || self->is_stopping)) {
        self->goes_on = !self->is_stopping;
        self->mpi->start_allreduce_max(STREAM_HEARTBEAT, &self->goes_on, 1);
        self->is_beating = true;
        self->waited = 0;
    }
}

static void keep_beating(void *user)
{
    heartbeat *self = user;
    monitor_enter(self->guard);
    while (!is_lost(self) && !self->has_stopped) {
        monitor_wait_for(self->guard, self->is_stopping ? TICK / 10 : TICK);
        advance(self);
    }
    monitor_leave(self->guard);
}

heartbeat *heartbeat_start(const mpi_module *mpi, double timeout, mote_error *err)
{
    heartbeat *self = allocate(1, sizeof *self, err);
    if (!self)
        return NULL;
    *self = (heartbeat){mpi, timeout, monitor_create(err), .checked = system_seconds()};
    self->keeper = self->guard ? thread_start(keep_beating, self, err) : NULL;
    if (self->keeper)
        return self;
    monitor_destroy(&self->guard);
    free(self);
    return NULL;
}

bool heartbeat_stop(heartbeat **handle)
{
    heartbeat *self = *handle;
    monitor_enter(self->guard);
    self->is_stopping = true;
    monitor_wake_all(self->guard);
    monitor_leave(self->guard);
    thread_join(&self->keeper);
    bool has_stopped = self->has_stopped;
    monitor_destroy(&self->guard);
    free(self);
    *handle = NULL;
    return has_stopped;
}

void heartbeat_take_mpi(heartbeat *self)
{
    monitor_enter(self->guard);
}

void heartbeat_leave_mpi(heartbeat *self)
{
    monitor_leave(self->guard);
}

bool heartbeat_check(heartbeat *self, mote_error *err)
{
    advance(self);
    return !is_lost(self) || FAIL_DATA(err,
                                       "the ranks have lost contact for %.0f seconds; check the "
                                       "network and the other machines",
                                       self->timeout);
}
