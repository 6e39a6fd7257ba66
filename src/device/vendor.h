/* What mote knows about the makers of GPUs, beyond what their drivers say. */
#ifndef MOTE_DEVICE_VENDOR_H
#define MOTE_DEVICE_VENDOR_H

#include <stdint.h>

enum {
    VENDOR_AMD = 0x1002,
    VENDOR_INTEL = 0x8086,
    VENDOR_NVIDIA = 0x10de,
};

typedef struct gpu_vendor {
    const char *name;
    uint32_t id;         /* on the PCI bus */
    uint32_t unit_lanes; /* roughly, the arithmetic lanes in what its driver calls a compute unit */
    uint32_t group_size; /* the largest that is used until "mote tune" finds better */
    uint64_t max_buffer; /* beyond which buffers fail whatever the driver claims, or 0 */
} gpu_vendor;

/* By the id, or else by the name. Never NULL. */
const gpu_vendor *gpu_vendor_find(uint32_t id, const char *name);

#endif
