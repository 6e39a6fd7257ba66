/* Shared by the files of this folder, and by no other. */
#ifndef MOTE_DEVICE_INTERNAL_H
#define MOTE_DEVICE_INTERNAL_H

#include "device/device.h"
#include "device/kernel_source.h"
#include "device/profile.h"

#include <CL/cl.h>

typedef struct timed_launch {
    cl_event event;
    const char *name;
} timed_launch;

struct device {
    device_info info;
    cl_context context;
    cl_command_queue queue;
    kernel_family family;
    uint32_t max_group_size;
    uint64_t budget;
    device_usage usage;
    bool idle;          /* nothing was queued since the last wait */
    mote_error failure; /* the first one */
    kernel_sources sources;
    struct program *programs;

    bool profiling;
    timed_launch *pending;
    size_t pending_count, pending_capacity;
    kernel_time *times;
    size_t time_count, time_capacity;
};

static inline bool device_has_failed(const device *dev)
{
    return dev->failure.status != MOTE_OK;
}

const char *status_name(cl_int status);
/* Keeps a failed status as the device's failure, unless it has one. True on success. */
bool device_accept(device *dev, cl_int status, const char *action, const char *subject);
/* Bookkeeping after any call that blocked until the queue was empty. */
void device_note_wait(device *dev);
/* Waits unless the queue is known to be empty, and even after a failure. */
void device_drain(device *dev);

void programs_release(device *dev);

/* Where a launch should put its event, or NULL when not profiling. */
cl_event *profile_next_event(device *dev, const char *name);
void profile_collect(device *dev);

#endif
