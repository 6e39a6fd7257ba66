/* Descriptions of OpenCL devices, from their drivers and from a table of GPU vendors. */
#ifndef MOTE_DEVICE_INFO_H
#define MOTE_DEVICE_INFO_H

#include "base/error.h"

enum {
    MAX_GROUP_SIZE = 256
};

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

typedef enum kernel_family {
    FAMILY_GPU, /* a work-group per tile, sharing local memory */
    FAMILY_CPU, /* a work-item per tile, with explicit vectors */
} kernel_family;

const char *kernel_family_name(kernel_family family);

typedef enum arithmetic_form {
    ARITHMETIC_EXACT, /* IEEE 754's division, square root and fma() */
    ARITHMETIC_FAST,  /* the driver's first two, and a product and a sum for the third */
} arithmetic_form;

const char *arithmetic_name(arithmetic_form form);

typedef struct device_info {
    char name[128], platform[128], platform_version[256], driver[128];
    const char *type;           /* "gpu", "cpu" or "accelerator" */
    const char *problem;        /* why mote cannot use it, or NULL */
    kernel_family family;       /* the one that suits it */
    arithmetic_form arithmetic; /* likewise */
    bool rounds_division;       /* its compiler can be asked for correct quotients and roots */
    bool keeps_denormals;
    bool shares_host_memory, is_mesa;
    const gpu_vendor *vendor;
    uint32_t host_sharers; /* ranks that divide the host's memory; zero without ranks */
    uint32_t compute_units, megahertz;
    uint32_t max_group_size, usual_group_size;
    uint32_t loop_limit; /* iterations after which a work-item silently leaves its loops, or 0 */
    uint64_t memory, max_buffer, local_memory;
    uint64_t free_memory; /* when it was opened; zero if unknown */
    void *id;
} device_info;

typedef struct device_list {
    device_info *devices;
    size_t count;
    char broken[4][256]; /* a message for each platform that failed */
    size_t broken_count;
} device_list;

#endif
