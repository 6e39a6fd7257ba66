#include "device/program.h"

#include "base/alloc.h"
#include "cl/base/layout.h"
#include "device/internal.h"
#include "device/program_build.h"
#include "device/tuning.h"

#include <string.h>

program *program_variant(device *dev, const program_spec *spec, uint32_t variant)
{
    if (device_has_failed(dev))
        return NULL;
    tuning_read(dev);
    uint32_t group_size = tuning_group_size(dev, spec);
    for (program *code = dev->programs; code; code = code->next)
        if (code->spec == spec && code->variant == variant && code->family == dev->family &&
            strcmp(code->arithmetic_option, dev->arithmetic_option) == 0 &&
            code->wanted_group_size == group_size &&
            code->paths == (paths_in_use(dev) & code->known_paths))
            return code;

    if (!program_find(dev, spec->name))
        tuning_report_excess(dev, spec);
    program *code = allocate(1, sizeof *code, &dev->failure);
    if (!code)
        return NULL;
    *code = (program){.dev = dev,
                      .spec = spec,
                      .variant = variant,
                      .family = dev->family,
                      .arithmetic_option = dev->arithmetic_option,
                      .wanted_group_size = group_size,
                      .group_size = group_size,
                      .next = dev->programs};
    program_build(code);
    if (!device_has_failed(dev))
        return dev->programs = code;
    /* An out-of-memory failure may be cleared, and the build is then tried again. */
    program_unload(code);
    free(code);
    return NULL;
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

/* Queues `count` groups of `total`. cl/base/prelude.h reads the two spare offsets. */
static void queue_piece(program *code, cl_kernel kernel, const char *name, uint64_t first,
                        uint64_t count, uint64_t total)
{
    device *dev = code->dev;
    bool is_whole = count == total;
    const size_t offset[] = {first * code->group_size, first, total};
    const size_t global[] = {count * code->group_size, 1, 1};
    const size_t local[] = {code->group_size, 1, 1};
    /* A driver may hand the GPU all that is queued as one job, which the watchdog then times. */
    if (size_add(dev->unflushed_groups, count) > dev->max_launch_groups)
        device_flush(dev);
    dev->unflushed_groups += count;
    dev->idle = false;
    dev->usage.launches++;
    device_accept(dev,
                  clEnqueueNDRangeKernel(dev->queue, kernel, is_whole ? 1 : 3,
                                         is_whole ? NULL : offset, global, local, 0, NULL,
                                         profile_next_event(dev, name, code)),
                  "launch", name);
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
    uint64_t total = divide_up(items, code->group_size);
    /* Equal pieces, so that the last does not leave most of the device idle. */
    uint64_t piece = divide_up(total, divide_up(total, dev->max_launch_groups));
    for (uint64_t first = 0; first < total && !device_has_failed(dev); first += piece)
        queue_piece(code, kernel, name, first, MIN(piece, total - first), total);
}
