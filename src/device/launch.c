/* Queues kernels, in pieces that a display's watchdog has the patience for. */
#include "base/alloc.h"
#include "device/internal.h"

#include <string.h>

enum {
    /* Even at 100 ns an item, the fewest take a tenth of a second. */
    GROUPS_PER_COMPUTE_UNIT = 256,
    FEWEST_GROUPS = 4096,
    MOST_GROUPS = 32768, /* a Mesa driver has been seen to fail near 65,536 */
};

uint64_t launch_default_limit(const device_info *info)
{
    /* A CPU has no watchdog, and PoCL would compile each kernel again for an offset. */
    if (info->family == FAMILY_CPU && !info->is_mesa)
        return UINT64_MAX;
    uint64_t groups = (uint64_t)info->compute_units * GROUPS_PER_COMPUTE_UNIT;
    return MIN(MAX(groups, FEWEST_GROUPS), MOST_GROUPS);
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
