/* A driver's own cache. */
#ifndef MOTE_DEVICE_DRIVER_CACHE_H
#define MOTE_DEVICE_DRIVER_CACHE_H

/*
 * PoCL offers no device if it cannot write its cache, so this gives it a temporary folder in that
 * case. It changes the environment: a program calls it before it starts any thread.
 */
void driver_cache_provide(void);

#endif
