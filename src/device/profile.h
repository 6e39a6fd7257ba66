/* Time spent in each kernel, on a device opened with `profile`. */
#ifndef MOTE_DEVICE_PROFILE_H
#define MOTE_DEVICE_PROFILE_H

#include "device/device.h"

typedef struct kernel_time {
    const char *name;
    uint64_t launches;
    double seconds;
} kernel_time;

/* Covers work that has been waited for, in order of first launch. */
const kernel_time *profile_times(const device *dev, size_t *count);
void profile_reset(device *dev);

#endif
