/* The names of OpenCL's status codes, for messages. */
#ifndef MOTE_DEVICE_STATUS_H
#define MOTE_DEVICE_STATUS_H

#include <CL/cl.h>

enum {
    /* NVIDIA's own code for a kernel that faulted or timed out, or a GPU that it cannot reach. */
    STATUS_NVIDIA_FAULT = -9999
};

const char *status_name(cl_int status);

#endif
