#include "device/list.h"

#include "base/alloc.h"
#include "base/host_memory.h"
#include "device/missing_driver.h"
#include "device/status.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_PLATFORMS = 32,
    MAX_DEVICES_PER_PLATFORM = 64,
    LEAST_LOCAL_MEMORY = 24 << 10,
    DEVICE_BOARD_NAME_AMD = 0x4038,
    LLVMPIPE_LOOP_LIMIT = 65535,
    PLATFORM_NOT_FOUND = -1001, /* the loader's answer when no driver is installed */
};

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

/* AMD's drivers name a device by its instruction set, such as gfx1030, which few owners know. */
static void add_board_name(device_info *info)
{
    char board[80];
    char chip[40];
    if (!query_text(info->id, DEVICE_BOARD_NAME_AMD, board, sizeof board) || !*board ||
        strstr(info->name, board))
        return;
    copy_trimmed(chip, sizeof chip, info->name);
    snprintf(info->name, sizeof info->name, "%s (%s)", board, chip);
}

/* Applies the vendor table and the drivers' known limits. These queries may fail. */
static void add_vendor_facts(device_info *info)
{
    cl_uint id = 0;
    char maker[64] = "";
    bool is_gpu = strcmp(info->type, "gpu") == 0;
    query(info->id, CL_DEVICE_VENDOR_ID, &id, sizeof id);
    query_text(info->id, CL_DEVICE_VENDOR, maker, sizeof maker);
    query(info->id, CL_DEVICE_MAX_CLOCK_FREQUENCY, &info->megahertz, sizeof(cl_uint));
    info->megahertz = info->megahertz ? info->megahertz : 1000;
    info->vendor = gpu_vendor_find(id, maker);
    info->usual_group_size = is_gpu ? info->vendor->group_size : MAX_GROUP_SIZE;
    if (info->vendor->max_buffer)
        info->max_buffer = MIN(info->max_buffer, info->vendor->max_buffer);
    info->is_mesa = strstr(info->platform, "rusticl") || strstr(info->platform, "Clover");
    info->loop_limit = strstr(info->name, "llvmpipe") ? LLVMPIPE_LOOP_LIMIT : 0;
    if (is_gpu && info->vendor->id == VENDOR_AMD && !info->is_mesa)
        add_board_name(info);
}

/*
 * Mesa calls a library's fma() on llvmpipe, and on Radeons before RDNA 2. CL_FP_FMA cannot tell:
 * Mesa leaves it out for every device, and so does Intel's CPU runtime.
 */
static bool has_software_fma(const device_info *info)
{
    static const char *const chips[] = {
        "llvmpipe", "tahiti",  "pitcairn", "verde", "oland",   "hainan",  "bonaire",
        "kaveri",   "kabini",  "hawaii",   "tonga", "iceland", "carrizo", "fiji",
        "stoney",   "polaris", "vega",     "raven", "renoir",  "navi1",   "gfx101"};
    for (size_t i = 0; info->is_mesa && i < COUNT_OF(chips); i++)
        if (strcasestr(info->name, chips[i]))
            return true;
    return false;
}

static void add_arithmetic_facts(device_info *info)
{
    cl_device_fp_config floats = 0;
    query(info->id, CL_DEVICE_SINGLE_FP_CONFIG, &floats, sizeof floats);
    info->rounds_division = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    info->keeps_denormals = floats & CL_FP_DENORM;
    info->arithmetic = has_software_fma(info) ? ARITHMETIC_FAST : ARITHMETIC_EXACT;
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
    info->shares_host_memory = unified;
    /* Drivers report the machine's memory, even in a container that is killed well before. */
    uint64_t permitted = unified ? host_memory_now().group_limit : UINT64_MAX;
    info->memory = MIN(info->memory, permitted);
    info->max_group_size = (uint32_t)MIN(group_size, item_sizes[0]);
    add_vendor_facts(info);
    add_arithmetic_facts(info);
    /* Only the gpu family can keep its loops short. */
    info->family = strcmp(info->type, "cpu") == 0 && !info->loop_limit ? FAMILY_CPU : FAMILY_GPU;
}

/* A platform that fails is passed over, so that it cannot hide the others. */
static void add_platform(device_list *list, cl_platform_id platform)
{
    char name[1024] = "";
    char version[1024] = "";
    cl_device_id ids[MAX_DEVICES_PER_PLATFORM];
    cl_uint count = 0;
    cl_int status = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if (status == CL_SUCCESS)
        status =
            clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    if (status == CL_SUCCESS)
        status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &count);
    /* A driver without hardware is normal. */
    if (status != CL_SUCCESS && status != CL_DEVICE_NOT_FOUND &&
        list->broken_count < COUNT_OF(list->broken))
        snprintf(
            list->broken[list->broken_count++], sizeof *list->broken,
            "the OpenCL platform \"%.100s\" does not answer (%s); reinstall or remove its driver",
            name, status_name(status));
    if (status != CL_SUCCESS)
        return;
    for (size_t i = 0; i < MIN(count, COUNT_OF(ids)); i++)
        describe(ids[i], name, version, &list->devices[list->count++]);
}

/* Prefers advice about a GPU that is in the machine to the general remedy. */
static bool refuse_empty(const device_list *list, const char *cause, const char *remedy,
                         mote_error *err)
{
    missing_drivers missing;
    missing_drivers_find(list, &missing);
    if (missing.count)
        return FAIL(err, MOTE_ERROR_DEVICE, "%s, and %s", cause, missing.advice[0]);
    if (list->broken_count)
        return FAIL(err, MOTE_ERROR_DEVICE, "%s", list->broken[0]);
    return FAIL(err, MOTE_ERROR_DEVICE, "%s; %s", cause, remedy);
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
        return installed_drivers_load(err) &&
               refuse_empty(list, "no OpenCL driver is installed",
                            "install your GPU's driver, or PoCL to run on "
                            "the CPU (Debian and Ubuntu: apt install pocl-opencl-icd)",
                            err);
    count = MIN(count, COUNT_OF(platforms));
    list->devices = allocate(size_mul(count, MAX_DEVICES_PER_PLATFORM), sizeof(device_info), err);
    TRY(list->devices);
    for (size_t i = 0; i < count; i++)
        add_platform(list, platforms[i]);
    if (list->count)
        return true;
    refuse_empty(list, "the installed OpenCL drivers offer no device",
                 "install your GPU's driver, or PoCL to run on the CPU (Debian and Ubuntu: apt "
                 "install pocl-opencl-icd), which needs POCL_CACHE_DIR to be writable",
                 err);
    device_list_free(list);
    return false;
}

void device_list_free(device_list *list)
{
    free(list->devices);
    *list = (device_list){0};
}
