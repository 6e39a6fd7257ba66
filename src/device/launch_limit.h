/* How large a launch may be, for callers whose time does not follow their number of groups. */
#ifndef MOTE_DEVICE_LAUNCH_LIMIT_H
#define MOTE_DEVICE_LAUNCH_LIMIT_H

#include "device/device.h"

/* The setting max_launch_groups, or the device's own. UINT64_MAX where there is no watchdog. */
uint64_t launch_group_limit(const device *dev);

#endif
