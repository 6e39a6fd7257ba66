#include "device/profile.h"

#include "base/alloc.h"
#include "device/internal.h"

#include <string.h>

cl_event *profile_next_event(device *dev, const char *name, program *code)
{
    if (!dev->profiling)
        return NULL;
    timed_launch *pending = grow_array(dev->pending, &dev->pending_capacity, dev->pending_count + 1,
                                       sizeof *pending, &dev->failure);
    if (!pending)
        return NULL;
    dev->pending = pending;
    pending[dev->pending_count] = (timed_launch){NULL, name, code};
    return &pending[dev->pending_count++].event;
}

static void add_time(device *dev, const timed_launch *launch, double seconds)
{
    const char *name = launch->name;
    if (launch->code)
        launch->code->seconds += seconds;
    size_t i = 0;
    while (i < dev->time_count && strcmp(dev->times[i].name, name) != 0)
        i++;
    kernel_time *times =
        grow_array(dev->times, &dev->time_capacity, i + 1, sizeof *times, &dev->failure);
    if (!times)
        return;
    dev->times = times;
    if (i == dev->time_count)
        times[dev->time_count++] = (kernel_time){.name = name};
    times[i].launches++;
    times[i].seconds += seconds;
}

static bool read_clock(device *dev, const timed_launch *launch, cl_profiling_info which,
                       cl_ulong *nanoseconds)
{
    return device_accept(
        dev, clGetEventProfilingInfo(launch->event, which, sizeof *nanoseconds, nanoseconds, NULL),
        "time", launch->name);
}

void profile_collect(device *dev)
{
    for (size_t i = 0; i < dev->pending_count; i++) {
        const timed_launch *launch = &dev->pending[i];
        cl_ulong start;
        cl_ulong end;
        if (!launch->event)
            continue;
        if (read_clock(dev, launch, CL_PROFILING_COMMAND_START, &start) &&
            read_clock(dev, launch, CL_PROFILING_COMMAND_END, &end))
            add_time(dev, launch, (double)(end - start) * 1e-9);
        clReleaseEvent(launch->event);
    }
    dev->pending_count = 0;
}

const kernel_time *profile_times(const device *dev, size_t *count)
{
    *count = dev->time_count;
    return dev->times;
}

void profile_reset(device *dev)
{
    dev->time_count = 0;
    for (program *code = dev->programs; code; code = code->next)
        code->seconds = 0;
}
