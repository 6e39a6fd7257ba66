/*
 * An OpenCL driver whose devices can be listed and chosen, but not used. Each line of MOCK_DEVICES
 * is a platform with one device:
 *
 *     PLATFORM|NAME|KIND|VENDOR-ID|COMPUTE-UNITS|GIB
 *
 * KIND is discrete, integrated, cpu or accelerator; or else old for a GPU with OpenCL 1.1, mute for
 * one that answers nothing, broken for a platform that fails, or absent for one without a device.
 *
 * Every device is at 0000:2a:00.0, and answers only the queries for that and for free memory whose
 * numbers are in MOCK_QUERIES. Under NVML's name, this library says that 5 GiB are free there.
 */
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_MOCKS = 8
};

/* It is both the platform and its device. */
typedef struct mock {
    const cl_icd_dispatch *dispatch;
    char platform[64], name[64], kind[16], numbers[3][16];
} mock;

static bool is(const mock *self, const char *kind)
{
    return strcmp(self->kind, kind) == 0;
}

#define QUERY size_t size, void *value, size_t *length
#define ANSWER(type, number) answer(&(type){number}, sizeof(type), size, value, length)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, size, value, length)

static cl_int answer(const void *data, size_t needed, QUERY)
{
    if (length)
        *length = needed;
    if (value && size < needed)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, needed);
    return CL_SUCCESS;
}

static cl_int describe_platform(cl_platform_id id, cl_platform_info what, QUERY)
{
    const mock *self = (const mock *)id;
    const char *text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : what == CL_PLATFORM_VERSION  ? "OpenCL 1.2 mock"
                                                      : self->platform;
    return ANSWER_TEXT(text);
}

static cl_device_type type_of(const mock *self)
{
    return is(self, "cpu")           ? CL_DEVICE_TYPE_CPU
           : is(self, "accelerator") ? CL_DEVICE_TYPE_ACCELERATOR
                                     : CL_DEVICE_TYPE_GPU;
}

static cl_int list_devices(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *ids,
                           cl_uint *count)
{
    const mock *self = (const mock *)id;
    if (is(self, "broken"))
        return CL_OUT_OF_HOST_MEMORY;
    if (is(self, "absent") || !(type & type_of(self)))
        return CL_DEVICE_NOT_FOUND;
    if (count)
        *count = 1;
    if (room)
        ids[0] = (cl_device_id)id;
    return CL_SUCCESS;
}

static cl_int describe_by_extension(cl_device_info what, QUERY)
{
    const char *known = getenv("MOCK_QUERIES");
    char number[16];
    snprintf(number, sizeof number, "%x", what);
    if (!known || !strstr(known, number))
        return CL_INVALID_VALUE;
    switch (what) {
    case 0x410f: /* cl_khr_pci_bus_info */
        return answer((cl_uint[]){0, 0x2a, 0, 0}, 4 * sizeof(cl_uint), size, value, length);
    case 0x4037: /* AMD's topology */
        return answer((uint8_t[24]){1, [21] = 0x2a}, 24, size, value, length);
    case 0x4039: /* AMD's free memory */
        return answer((size_t[]){3 << 20, 1 << 20}, 2 * sizeof(size_t), size, value, length);
    default: /* NVIDIA's bus, slot and domain */
        return ANSWER(cl_uint, what == 0x4008 ? 0x2a : 0);
    }
}

static cl_int describe_device(cl_device_id id, cl_device_info what, QUERY)
{
    const mock *self = (const mock *)id;
    if (is(self, "mute"))
        return CL_OUT_OF_RESOURCES;
    switch (what) {
    case CL_DEVICE_NAME:
        return ANSWER_TEXT(self->name);
    case CL_DEVICE_BOARD_NAME_AMD:
        return ANSWER_TEXT("AMD Radeon Mock");
    case CL_DRIVER_VERSION:
        return ANSWER_TEXT("1.0");
    case CL_DEVICE_OPENCL_C_VERSION:
        return ANSWER_TEXT(is(self, "old") ? "OpenCL C 1.1" : "OpenCL C 1.2");
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, type_of(self));
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, is(self, "integrated") || is(self, "cpu"));
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
        return ANSWER(cl_bool, CL_TRUE);
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(cl_uint, strtoul(self->numbers[0], NULL, 16));
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(cl_uint, strtoul(self->numbers[1], NULL, 10));
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(cl_ulong, strtoull(self->numbers[2], NULL, 10) << 30);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(cl_ulong, 32 << 10);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return ANSWER(size_t, 256);
    default:
        return describe_by_extension(what, size, value, length);
    }
}

static cl_int list_platforms(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    static const cl_icd_dispatch dispatch = {.clGetPlatformInfo = describe_platform,
                                             .clGetDeviceIDs = list_devices,
                                             .clGetDeviceInfo = describe_device};
    static mock mocks[MAX_MOCKS];
    cl_uint found = 0;
    for (const char *line = getenv("MOCK_DEVICES"); line && found < MAX_MOCKS;
         line = strchr(line + 1, '\n')) {
        mock *self = &mocks[found];
        if (sscanf(line, " %63[^|]|%63[^|]|%15[^|]|%15[^|]|%15[^|]|%15s", self->platform,
                   self->name, self->kind, self->numbers[0], self->numbers[1],
                   self->numbers[2]) != 6)
            break;
        self->dispatch = &dispatch;
        if (found < room)
            ids[found] = (cl_platform_id)self;
        found++;
    }
    if (count)
        *count = found;
    return CL_SUCCESS;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return (void *)describe_platform;
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_platforms : NULL;
}

int nvmlInit_v2(void);
int nvmlDeviceGetHandleByPciBusId_v2(const char *name, void **card);
int nvmlDeviceGetMemoryInfo(void *card, unsigned long long *total_free_used);
int nvmlShutdown(void);

static int nvml_users;

int nvmlInit_v2(void)
{
    nvml_users++;
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *name, void **card)
{
    *card = &nvml_users;
    return !nvml_users || strcmp(name, "0000:2a:00.0") != 0;
}

int nvmlDeviceGetMemoryInfo(void *card, unsigned long long *total_free_used)
{
    memcpy(total_free_used, (unsigned long long[]){24ULL << 30, 5ULL << 30, 19ULL << 30},
           3 * sizeof *total_free_used);
    return card != &nvml_users;
}

int nvmlShutdown(void)
{
    nvml_users--;
    return 0;
}
