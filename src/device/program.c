#include "device/program.h"

#include "base/alloc.h"
#include "cl/base/lane_count.h"
#include "device/internal.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_KERNELS = 32,
    MAX_KERNEL_NAME = 64,
};

struct program {
    device *dev;
    const program_spec *spec;
    uint32_t variant;
    kernel_family family;
    uint32_t wanted_group_size, group_size;
    cl_program handle;
    cl_uint kernel_count;
    cl_kernel kernels[MAX_KERNELS];
    char names[MAX_KERNELS][MAX_KERNEL_NAME];
    bool launched[MAX_KERNELS];
    program *next;
};

static void release_code(program *code)
{
    for (cl_uint i = 0; i < code->kernel_count; i++)
        clReleaseKernel(code->kernels[i]);
    if (code->handle)
        clReleaseProgram(code->handle);
    code->kernel_count = 0;
    code->handle = NULL;
}

void programs_release(device *dev)
{
    while (dev->programs) {
        program *code = dev->programs;
        dev->programs = code->next;
        release_code(code);
        free(code);
    }
}

static void report_build_failure(program *code)
{
    device *dev = code->dev;
    size_t size = 0;
    char *log = NULL;
    if (clGetProgramBuildInfo(code->handle, dev->info.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) ==
        CL_SUCCESS)
        log = allocate(size + 1, 1, &dev->failure);
    bool has_log = log && clGetProgramBuildInfo(code->handle, dev->info.id, CL_PROGRAM_BUILD_LOG,
                                                size, log, NULL) == CL_SUCCESS;
    error_set(&dev->failure, MOTE_ERROR_DEVICE,
              "the driver of %s cannot build the kernels of %s; update the driver, or choose "
              "another device with -d. Its compiler says:\n%.1500s",
              dev->info.name, code->spec->name, has_log ? log : "nothing");
    free(log);
}

static bool compile(program *code, const char *source)
{
    device *dev = code->dev;
    cl_device_id id = dev->info.id;
    cl_int status;
    code->handle = clCreateProgramWithSource(dev->context, 1, &source, NULL, &status);
    TRY(device_accept(dev, status, "load", code->spec->name));

    /* No fast-math option: some drivers miscompile under them, and results must repeat. */
    char options[128];
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w -DFAMILY_%s -DGROUP_SIZE=%u -DVARIANT=%u",
             code->family == FAMILY_CPU ? "CPU" : "GPU", code->group_size, code->variant);
    status = clBuildProgram(code->handle, 1, &id, options, NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        report_build_failure(code);
    TRY(device_accept(dev, status, "build", code->spec->name));

    cl_uint count;
    status = clCreateKernelsInProgram(code->handle, MAX_KERNELS, code->kernels, &count);
    TRY(device_accept(dev, status, "create the kernels of", code->spec->name));
    code->kernel_count = count;
    for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++)
        status = clGetKernelInfo(code->kernels[i], CL_KERNEL_FUNCTION_NAME, MAX_KERNEL_NAME,
                                 code->names[i], NULL);
    return device_accept(dev, status, "name the kernels of", code->spec->name);
}

/* A kernel's own limit, which follows from its registers, can be below the device's. */
static bool fits_device(program *code)
{
    device *dev = code->dev;
    for (cl_uint i = 0; i < code->kernel_count; i++) {
        size_t limit = 0;
        cl_int status = clGetKernelWorkGroupInfo(
            code->kernels[i], dev->info.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
        TRY(device_accept(dev, status, "describe", code->names[i]) && limit >= code->group_size);
    }
    return true;
}

static void build(program *code)
{
    text_buffer source = {0};
    if (kernel_sources_join(&code->dev->sources, code->spec->name, code->family, &source,
                            &code->dev->failure)) {
        while (compile(code, text_string(&source)) && !fits_device(code) && code->group_size > 1 &&
               !device_has_failed(code->dev)) {
            release_code(code);
            code->group_size /= 2;
        }
    }
    text_free(&source);
}

program *program_variant(device *dev, const program_spec *spec, uint32_t variant)
{
    if (device_has_failed(dev))
        return NULL;
    uint32_t group_size = dev->family == FAMILY_CPU ? spec->cpu_group_size : spec->gpu_group_size;
    while (group_size > 1 && group_size > dev->max_group_size)
        group_size /= 2;
    for (program *code = dev->programs; code; code = code->next)
        if (code->spec == spec && code->variant == variant && code->family == dev->family &&
            code->wanted_group_size == group_size)
            return code;

    program *code = allocate(1, sizeof *code, &dev->failure);
    if (!code)
        return NULL;
    *code = (program){.dev = dev,
                      .spec = spec,
                      .variant = variant,
                      .family = dev->family,
                      .wanted_group_size = group_size,
                      .group_size = group_size,
                      .next = dev->programs};
    dev->programs = code;
    build(code);
    return code;
}

uint32_t program_group_size(const program *code)
{
    return code ? code->group_size : 1;
}

bool program_list(const device *dev, folder_listing *names, mote_error *err)
{
    return kernel_sources_list(&dev->sources, dev->family, names, err);
}

static bool is_named(const program *code, const char *name, kernel_family family)
{
    return code->family == family && strcmp(code->spec->name, name) == 0;
}

const program *program_find(const device *dev, const char *name)
{
    const program *code = dev->programs;
    while (code && !is_named(code, name, dev->family))
        code = code->next;
    return code;
}

const char *program_kernel_name(const program *code, size_t index)
{
    return code && index < code->kernel_count ? code->names[index] : NULL;
}

bool program_has_launched(const program *code, const char *kernel)
{
    for (const program *other = code->dev->programs; other; other = other->next)
        for (cl_uint i = 0; i < other->kernel_count; i++)
            if (other->launched[i] && strcmp(other->names[i], kernel) == 0 &&
                is_named(other, code->spec->name, code->family))
                return true;
    return false;
}

uint64_t lane_items(const device *dev, uint64_t count)
{
    return divide_up(count, dev->family == FAMILY_CPU ? CPU_LANES : 1);
}

static cl_kernel take_kernel(program *code, const char *name)
{
    for (cl_uint i = 0; i < code->kernel_count; i++)
        if (strcmp(code->names[i], name) == 0) {
            code->launched[i] = true;
            return code->kernels[i];
        }
    error_set(&code->dev->failure, MOTE_ERROR_DATA,
              "the kernel source %s lacks %s, so it is from another version of mote; reinstall, or "
              "correct MOTE_KERNEL_DIR",
              code->spec->name, name);
    return NULL;
}

void program_launch(program *code, const char *name, uint64_t items, const kernel_arg *args)
{
    if (!code || device_has_failed(code->dev) || items == 0)
        return;
    device *dev = code->dev;
    cl_kernel kernel = take_kernel(code, name);
    if (!kernel)
        return;
    for (cl_uint i = 0; args[i].size; i++)
        if (!device_accept(dev, clSetKernelArg(kernel, i, args[i].size, args[i].value),
                           "pass arguments to", name))
            return;
    size_t local = code->group_size;
    size_t global = round_up(items, local);
    dev->idle = false;
    dev->usage.launches++;
    device_accept(dev,
                  clEnqueueNDRangeKernel(dev->queue, kernel, 1, NULL, &global, &local, 0, NULL,
                                         profile_next_event(dev, name)),
                  "launch", name);
}
