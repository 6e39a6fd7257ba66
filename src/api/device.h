/* The device of a handle that has no run's settings. */
#ifndef MOTE_API_DEVICE_H
#define MOTE_API_DEVICE_H

#include "device/device.h"

/*
 * `params` may be NULL. Its log is copied to `kept`, which must outlive the device. The checks
 * whose names start with `checks` run on first use.
 */
device *public_device_open(const mote_device_params *params, const char *checks, mote_log *kept,
                           mote_error *err);

#endif
