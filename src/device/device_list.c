#include "device/device_list.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/system.h"
#include "device/internal.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_PLATFORMS = 32,
    MAX_DEVICES_PER_PLATFORM = 64,
    LEAST_LOCAL_MEMORY = 24 << 10,
    LLVMPIPE_LOOP_LIMIT = 65535,
    PLATFORM_NOT_FOUND = -1001, /* the loader's answer when no driver is installed */
};

const char *kernel_family_name(kernel_family family)
{
    return family == FAMILY_CPU ? "cpu" : "gpu";
}

static bool query(cl_device_id id, cl_device_info what, void *value, size_t size)
{
    return clGetDeviceInfo(id, what, size, value, NULL) == CL_SUCCESS;
}

/* Drivers pad their strings with blanks. */
static void copy_trimmed(char *out, size_t size, const char *text)
{
    text += strspn(text, " ");
    size_t length = strnlen(text, size - 1);
    while (length && text[length - 1] == ' ')
        length--;
    snprintf(out, size, "%.*s", (int)length, text);
}

static bool query_text(cl_device_id id, cl_device_info what, char *out, size_t size)
{
    char text[1024] = "";
    TRY(query(id, what, text, sizeof text - 1));
    copy_trimmed(out, size, text);
    return true;
}

static const char *find_problem(const device_info *info)
{
    cl_device_id id = info->id;
    cl_bool available;
    cl_bool has_compiler;
    cl_bool little_endian;
    char language[64];
    if (!query(id, CL_DEVICE_AVAILABLE, &available, sizeof available) ||
        !query(id, CL_DEVICE_COMPILER_AVAILABLE, &has_compiler, sizeof has_compiler) ||
        !query(id, CL_DEVICE_ENDIAN_LITTLE, &little_endian, sizeof little_endian) ||
        !query_text(id, CL_DEVICE_OPENCL_C_VERSION, language, sizeof language))
        return "its driver does not answer";
    if (!available)
        return "its driver reports it unavailable";
    if (!has_compiler)
        return "its driver has no compiler";
    if (!little_endian)
        return "it is big-endian";
    if (strstr(language, "C 1.0") || strstr(language, "C 1.1"))
        return "its driver is older than OpenCL C 1.2";
    if (info->local_memory < LEAST_LOCAL_MEMORY)
        return "it has less than 24 KiB of local memory";
    return NULL;
}

static void describe(cl_device_id id, const char *platform, const char *version, device_info *info)
{
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    size_t group_size = 0;
    size_t item_sizes[8] = {0};
    *info = (device_info){.id = id};
    copy_trimmed(info->platform, sizeof info->platform, platform);
    copy_trimmed(info->platform_version, sizeof info->platform_version, version);
    bool answered = query_text(id, CL_DEVICE_NAME, info->name, sizeof info->name) &&
                    query_text(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver) &&
                    query(id, CL_DEVICE_TYPE, &type, sizeof type) &&
                    query(id, CL_DEVICE_HOST_UNIFIED_MEMORY, &unified, sizeof unified) &&
                    query(id, CL_DEVICE_MAX_COMPUTE_UNITS, &info->compute_units, sizeof(cl_uint)) &&
                    query(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, &group_size, sizeof group_size) &&
                    query(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, item_sizes, sizeof item_sizes) &&
                    query(id, CL_DEVICE_GLOBAL_MEM_SIZE, &info->memory, sizeof(cl_ulong)) &&
                    query(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &info->max_buffer, sizeof(cl_ulong)) &&
                    query(id, CL_DEVICE_LOCAL_MEM_SIZE, &info->local_memory, sizeof(cl_ulong));
    info->problem = answered ? find_problem(info) : "its driver does not answer";
    info->type = type & CL_DEVICE_TYPE_GPU   ? "gpu"
                 : type & CL_DEVICE_TYPE_CPU ? "cpu"
                                             : "accelerator";
    info->family = strcmp(info->type, "cpu") == 0 ? FAMILY_CPU : FAMILY_GPU;
    info->loop_limit = strstr(info->name, "llvmpipe") ? LLVMPIPE_LOOP_LIMIT : 0;
    info->shares_host_memory = unified;
    info->max_group_size = (uint32_t)MIN(group_size, item_sizes[0]);
}

/* A platform that fails is passed over, so that it cannot hide the others. */
static void add_platform(device_list *list, cl_platform_id platform)
{
    char name[1024] = "";
    char version[1024] = "";
    cl_device_id ids[MAX_DEVICES_PER_PLATFORM];
    cl_uint count;
    if (clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL) != CL_SUCCESS ||
        clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL) !=
            CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &count) != CL_SUCCESS)
        return;
    for (size_t i = 0; i < MIN(count, COUNT_OF(ids)); i++)
        describe(ids[i], name, version, &list->devices[list->count++]);
}

bool device_list_read(device_list *list, mote_error *err)
{
    *list = (device_list){0};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_int status = clGetPlatformIDs(COUNT_OF(platforms), platforms, &count);
    if (status != CL_SUCCESS && status != PLATFORM_NOT_FOUND)
        return FAIL(err, MOTE_ERROR_DEVICE,
                    "cannot list the OpenCL drivers (%s); reinstall your device's driver",
                    status_name(status));
    if (status != CL_SUCCESS || count == 0)
        return FAIL(err, MOTE_ERROR_DEVICE,
                    "no OpenCL driver is installed; install your GPU's driver, or PoCL to run on "
                    "the CPU (Debian and Ubuntu: apt install pocl-opencl-icd)");
    count = MIN(count, COUNT_OF(platforms));
    list->devices = allocate(size_mul(count, MAX_DEVICES_PER_PLATFORM), sizeof(device_info), err);
    TRY(list->devices);
    for (size_t i = 0; i < count; i++)
        add_platform(list, platforms[i]);
    if (list->count)
        return true;
    device_list_free(list);
    return FAIL(
        err, MOTE_ERROR_DEVICE,
        "an OpenCL driver is installed but offers no device; for a GPU, check that you are "
        "in the render and video groups; for PoCL, set POCL_CACHE_DIR to a writable folder");
}

void device_list_free(device_list *list)
{
    free(list->devices);
    *list = (device_list){0};
}

static bool is_selected(const device_list *list, size_t index, const char *selector)
{
    const device_info *info = &list->devices[index];
    int64_t number;
    if (!selector)
        return !info->loop_limit;
    /* A number past the list may be part of a name, such as 4090. */
    if (parse_integer(selector, &number) && number < 100)
        return number == (int64_t)index;
    if (strcasecmp(selector, "gpu") == 0 || strcasecmp(selector, "cpu") == 0 ||
        strcasecmp(selector, "accelerator") == 0)
        return strcasecmp(selector, info->type) == 0 && !info->loop_limit;
    return strcasestr(info->name, selector) || strcasestr(info->platform, selector);
}

static int rank_of(const device_info *info)
{
    if (info->problem)
        return 0;
    if (strcmp(info->type, "gpu") != 0)
        return 1;
    return info->shares_host_memory ? 2 : 3;
}

static bool is_better(const device_info *a, const device_info *b)
{
    return rank_of(a) != rank_of(b) ? rank_of(a) > rank_of(b) : a->memory > b->memory;
}

const device_info *device_list_choose(const device_list *list, const char *selector,
                                      const mote_log *log, mote_error *err)
{
    if (!selector)
        selector = system_variable("MOTE_DEVICE");
    const device_info *best = NULL;
    for (size_t i = 0; i < list->count; i++)
        if (is_selected(list, i, selector) && (!best || is_better(&list->devices[i], best)))
            best = &list->devices[i];
    if (!best && !selector) {
        error_set(err, MOTE_ERROR_DEVICE,
                  "the only OpenCL device is %s, which cuts long loops short; install PoCL",
                  list->devices[0].name);
        return NULL;
    }
    if (!best) {
        error_set(err, MOTE_ERROR_DEVICE,
                  "no OpenCL device matches \"%s\"; \"mote devices\" lists those there are",
                  selector);
        return NULL;
    }
    if (best->problem) {
        error_set(err, MOTE_ERROR_DEVICE,
                  "cannot use %s: %s; update the driver, or choose another device with -d",
                  best->name, best->problem);
        return NULL;
    }
    if (best->loop_limit)
        notice(
            log,
            "%s silently cuts loops short after %u iterations, so only small jobs are right on it",
            best->name, best->loop_limit);
    if (!selector && best->family == FAMILY_CPU)
        announce(log, "no usable GPU was found, so this runs on the CPU");
    return best;
}
