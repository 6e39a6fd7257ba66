#include "device/info.h"

#include "base/alloc.h"

#include <string.h>
#include <strings.h>

/* The mobile designs have few registers for a group, so that a full one would spill or stall. */
static const gpu_vendor vendors[] = {
    {"NVIDIA", VENDOR_NVIDIA, .unit_lanes = 128, .group_size = 256},
    {"AMD", VENDOR_AMD, .unit_lanes = 96, .group_size = 256}, /* 64 in GCN, 128 in RDNA */
    {"Intel", VENDOR_INTEL, .unit_lanes = 8, .group_size = 256},
    {"Apple", 0x106b, .unit_lanes = 128, .group_size = 256, .max_buffer = UINT64_C(2) << 30},
    {"Qualcomm", 0x5143, .unit_lanes = 128, .group_size = 128},
    {"ARM", 0x13b5, .unit_lanes = 16, .group_size = 64},
    {"Imagination", 0x1010, .unit_lanes = 32, .group_size = 64},
};

const gpu_vendor *gpu_vendor_find(uint32_t id, const char *name)
{
    static const gpu_vendor unknown = {"", 0, .unit_lanes = 16, .group_size = 256};
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (id == vendors[i].id || strncasecmp(name, vendors[i].name, strlen(vendors[i].name)) == 0)
            return &vendors[i];
    return &unknown;
}

const char *kernel_family_name(kernel_family family)
{
    return family == FAMILY_CPU ? "cpu" : "gpu";
}

const char *arithmetic_name(arithmetic_form form)
{
    return form == ARITHMETIC_FAST ? "fast" : "exact";
}
