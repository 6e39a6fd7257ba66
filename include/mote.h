/* libmote: turns posed photographs into 3D scenes on any OpenCL device. */
#ifndef MOTE_H
#define MOTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum mote_status {
    MOTE_OK,
    MOTE_ERROR_DATA,          /* bad data, failed I/O, or no host memory */
    MOTE_ERROR_USAGE,         /* a bad argument or setting */
    MOTE_ERROR_DEVICE,        /* no device, or a failed one */
    MOTE_ERROR_DEVICE_MEMORY, /* the device or the budget has no room left */
} mote_status;

/* Filled in by a function that returns false or NULL. The message gives cause and remedy. */
typedef struct mote_error {
    mote_status status;
    char message[2048];
} mote_error;

/* Receives notices: single lines, on the calling thread. A zeroed log discards them. */
typedef struct mote_log {
    void (*notice)(void *user, const char *message);
    void *user;
} mote_log;

/* Such as "0.1.0". */
const char *mote_version(void);

#endif
