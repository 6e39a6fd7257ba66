#include "api/device.h"

#include "selftest/selftest.h"

device *public_device_open(const mote_device_params *params, const char *checks, mote_log *kept,
                           mote_error *err)
{
    mote_device_params given = params ? *params : (mote_device_params){0};
    device_settings settings;
    if (!device_settings_parse(given.settings, "this call", &settings, err))
        return NULL;
    *kept = given.log;
    device *dev = device_open(&(device_params){given.device, .log = kept}, err);
    if (!dev)
        return NULL;
    device_configure(dev, &settings);
    paths_choose(dev, given.device, kept);
    if (!selftest_first_use_of(checks, dev, given.device, kept, err))
        device_close(&dev);
    return dev;
}
