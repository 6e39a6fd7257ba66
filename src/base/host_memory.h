/* How much of the host's memory this process may really use. */
#ifndef MOTE_BASE_HOST_MEMORY_H
#define MOTE_BASE_HOST_MEMORY_H

#include <stdint.h>

/* UINT64_MAX where nothing is known. */
typedef struct host_memory {
    uint64_t
        group_limit; /* the lowest of its control groups', as a container or a scheduler sets */
    /* What it can still take without swapping, being killed, or meeting a limit of ulimit. */
    uint64_t available;
} host_memory;

host_memory host_memory_now(void);

#endif
