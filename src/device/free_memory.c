/* OpenCL has no query for free memory, so each vendor is asked in its own way. */
#include "base/alloc.h"
#include "base/host_memory.h"
#include "base/system.h"
#include "device/list.h"

#include <CL/cl.h>
#include <stdio.h>

enum {
    DEVICE_PCI_BUS_INFO_KHR = 0x410f,
    DEVICE_PCI_BUS_ID_NV = 0x4008,
    DEVICE_PCI_SLOT_ID_NV = 0x4009,
    DEVICE_PCI_DOMAIN_ID_NV = 0x400a,
    DEVICE_TOPOLOGY_AMD = 0x4037,
    DEVICE_GLOBAL_FREE_MEMORY_AMD = 0x4039,
};

static bool query(const device_info *info, cl_device_info what, void *value, size_t size)
{
    return clGetDeviceInfo(info->id, what, size, value, NULL) == CL_SUCCESS;
}

/* As cl_khr_pci_bus_info lays it out. */
typedef struct pci_address {
    cl_uint domain, bus, slot, function;
} pci_address;

static bool query_pci_address(const device_info *info, pci_address *address)
{
    *address = (pci_address){0};
    if (query(info, DEVICE_PCI_BUS_INFO_KHR, address, sizeof *address))
        return true;
    if (info->vendor->id == VENDOR_NVIDIA) {
        cl_uint both;
        TRY(query(info, DEVICE_PCI_BUS_ID_NV, &address->bus, sizeof(cl_uint)) &&
            query(info, DEVICE_PCI_SLOT_ID_NV, &both, sizeof both));
        query(info, DEVICE_PCI_DOMAIN_ID_NV, &address->domain, sizeof(cl_uint));
        address->slot = both >> 3;
        address->function = both & 7;
        return true;
    }
    struct {
        cl_uint type;
        uint8_t unused[17], bus, slot, function;
    } topology;
    TRY(query(info, DEVICE_TOPOLOGY_AMD, &topology, sizeof topology));
    *address = (pci_address){0, topology.bus, topology.slot, topology.function};
    return true;
}

typedef struct pci_name {
    char text[40];
} pci_name;

static bool find_on_bus(const device_info *info, pci_name *name)
{
    pci_address at;
    TRY(query_pci_address(info, &at));
    snprintf(name->text, sizeof name->text, "%04x:%02x:%02x.%x", at.domain, at.bus, at.slot,
             at.function);
    return true;
}

/* NVML comes with NVIDIA's driver, and its header does not. Zero means success. */
typedef struct nvml_memory {
    unsigned long long total, free, used;
} nvml_memory;

typedef struct nvml {
    int (*nvmlInit_v2)(void);
    int (*nvmlDeviceGetHandleByPciBusId_v2)(const char *name, void **card);
    int (*nvmlDeviceGetMemoryInfo)(void *card, nvml_memory *memory);
    int (*nvmlShutdown)(void);
} nvml;

static bool ask_nvml(const device_info *info, uint64_t *bytes)
{
    static const library_import imports[] = {
        LIBRARY_IMPORT(nvml, nvmlInit_v2) LIBRARY_IMPORT(nvml, nvmlDeviceGetHandleByPciBusId_v2)
            LIBRARY_IMPORT(nvml, nvmlDeviceGetMemoryInfo) LIBRARY_IMPORT(nvml, nvmlShutdown)};
    nvml calls;
    pci_name name;
    mote_error ignored;
    TRY(find_on_bus(info, &name) &&
        library_import_all("libnvidia-ml.so.1", imports, COUNT_OF(imports), &calls, &ignored) &&
        calls.nvmlInit_v2() == 0);
    void *card;
    nvml_memory memory = {0};
    bool ok = calls.nvmlDeviceGetHandleByPciBusId_v2(name.text, &card) == 0 &&
              calls.nvmlDeviceGetMemoryInfo(card, &memory) == 0;
    calls.nvmlShutdown();
    *bytes = memory.free;
    return ok;
}

static bool read_card(const pci_name *name, const char *attribute, uint64_t *number)
{
    return system_read_number(system_path("/sys/bus/pci/devices/%s/%s", name->text, attribute).text,
                              NULL, number);
}

/* The kernel's driver counts every program's memory, whether under ROCm or Mesa. */
static bool ask_amdgpu(const device_info *info, uint64_t *bytes)
{
    pci_name name;
    uint64_t total, used;
    TRY(find_on_bus(info, &name) && read_card(&name, "mem_info_vram_total", &total) &&
        read_card(&name, "mem_info_vram_used", &used));
    *bytes = total - MIN(used, total);
    return true;
}

static bool ask_rocm(const device_info *info, uint64_t *bytes)
{
    size_t kibibytes[2]; /* in all, and in one piece */
    TRY(query(info, DEVICE_GLOBAL_FREE_MEMORY_AMD, kibibytes, sizeof kibibytes));
    *bytes = size_mul(kibibytes[0], 1024);
    return true;
}

static bool ask(const device_info *info, uint64_t *bytes)
{
    if (info->shares_host_memory) {
        *bytes = host_memory_now().available;
        return *bytes != UINT64_MAX;
    }
    if (info->vendor->id == VENDOR_AMD)
        return ask_amdgpu(info, bytes) || ask_rocm(info, bytes);
    return info->vendor->id == VENDOR_NVIDIA && ask_nvml(info, bytes);
}

uint64_t device_free_memory(const device_info *info)
{
    uint64_t bytes;
    return ask(info, &bytes) ? MAX(MIN(bytes, info->memory), 1) : 0;
}
