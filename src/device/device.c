#include "device/device.h"

#include "base/alloc.h"
#include "config/config.h"
#include "device/buffer.h"
#include "device/internal.h"

#include <string.h>

static const setting settings_table[] = {
    {SETTING(device_settings, kernels, CHOICE, "auto"), .choices = "gpu|cpu",
     .flags = SETTING_AUTO | SETTING_LOCAL,
     .help = "The kernel family. Either runs on any device, but their results differ in the last "
             "bits. With auto, the device decides."},
    {SETTING(device_settings, arithmetic, CHOICE, "auto"), .choices = "exact|fast",
     .flags = SETTING_AUTO | SETTING_LOCAL,
     .help = "With exact, the gpu kernels give the same bytes on any device. With auto, only a "
             "device whose fused multiply-add is a slow routine takes fast."},
    {SETTING(device_settings, own_routines, FLAG, "false"), .flags = SETTING_LOCAL,
     .help = "Whether exact arithmetic in the gpu kernels always uses mote's division, square root "
             "and matrix product. Otherwise the driver's and CLBlast's serve where they give the "
             "same bits."},
    {SETTING(device_settings, max_group_size, INTEGER, "256"), RANGE(1, 256),
     .flags = SETTING_LOCAL,
     .help = "The most work-items in a work-group. It never changes a result."},
    {SETTING(device_settings, max_launch_groups, INTEGER, "0"), RANGE(0, 1 << 30),
     .flags = SETTING_LOCAL,
     .help = "The most work-groups in one launch; lower it if a display's watchdog resets the GPU. "
             "With 0, the device decides. It never changes a result."},
    {SETTING(device_settings, retries, INTEGER, "2"), RANGE(0, 100), .flags = SETTING_LOCAL,
     .help = "How often training restarts from its last checkpoint after the device fails."},
};

const setting_section device_section = {"device", "How the OpenCL device is used.", settings_table,
                                        COUNT_OF(settings_table)};

bool device_settings_parse(const char *const *pairs, const char *reader, device_settings *settings,
                           mote_error *err)
{
    *settings = (device_settings){.kernels = FAMILY_OF_DEVICE, .arithmetic = ARITHMETIC_OF_DEVICE};
    config cfg = {0};
    assignment_list given = {0};
    bool ok = config_add_section(&cfg, &device_section, err);
    for (; ok && pairs && *pairs; pairs++)
        ok = strncmp(*pairs, "device.", strlen("device.")) == 0
                 ? assignments_add_pair(&given, *pairs, err)
                 : FAIL_USAGE(err, "%s has no use for \"%s\"; give only device settings", reader,
                              *pairs);
    ok = ok && config_assign_all(&cfg, &given, err);
    if (ok)
        config_read(&cfg, &device_section, BASE_STEP, settings);
    assignments_free(&given);
    config_free(&cfg);
    return ok;
}

void device_fail_for_memory(device *dev, cl_int status, const char *action, const char *subject)
{
    uint64_t suggested = MAX(dev->usage.peak_memory / 4 * 3 >> 20, 1);
    error_set(&dev->failure, MOTE_ERROR_DEVICE_MEMORY,
              "%s ran out of memory while trying to %s %s (%s); close other programs that use "
              "it, or set a budget such as --max-memory %lluM",
              dev->info.name, action, subject, status_name(status), (unsigned long long)suggested);
}

static const char *remedy_for(const device *dev, cl_int status)
{
    if (status != STATUS_NVIDIA_FAULT)
        return "check its driver, or choose another device with -d";
    if (dev->queue)
        return "look for \"Xid\" in the output of dmesg, and if the GPU drives a display, pass -s "
               "device.max_launch_groups=1024";
    return "see whether nvidia-smi finds the GPU free; after a suspend or a driver's update, load "
           "the module nvidia_uvm again, or reboot";
}

bool device_accept(device *dev, cl_int status, const char *action, const char *subject)
{
    if (status == CL_SUCCESS || device_has_failed(dev))
        return status == CL_SUCCESS;
    /* CL_OUT_OF_RESOURCES is not among these: it is how drivers report a reset or a lost device. */
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
        device_fail_for_memory(dev, status, action, subject);
    else
        error_set(&dev->failure, MOTE_ERROR_DEVICE, "%s failed to %s %s (%s, %d); %s",
                  dev->info.name, action, subject, status_name(status), status,
                  remedy_for(dev, status));
    return false;
}

static bool choose(device *dev, const device_params *params, mote_error *err)
{
    device_list list;
    TRY(device_list_read(&list, err));
    const device_info *chosen = device_list_choose(&list, params->selector, params->log, err);
    if (chosen) {
        dev->info = *chosen;
        dev->info.free_memory = device_free_memory(chosen);
    }
    device_list_free(&list);
    return chosen;
}

static void lower_limits(device_info *info, device_limits limits)
{
    if (limits.memory)
        info->memory = MIN(info->memory, limits.memory);
    if (limits.max_buffer)
        info->max_buffer = MIN(info->max_buffer, limits.max_buffer);
    if (limits.free_memory)
        info->free_memory = limits.free_memory;
    info->shares_host_memory |= limits.host_sharers > 0;
    info->host_sharers = limits.host_sharers;
}

static bool create_queue(device *dev, mote_error *err)
{
    cl_device_id id = dev->info.id;
    cl_int status;
    dev->context = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
    if (device_accept(dev, status, "create", "a context")) {
        dev->queue = clCreateCommandQueue(dev->context, id,
                                          dev->profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
        device_accept(dev, status, "create", "a queue");
    }
    return device_check(dev, err);
}

device *device_open(const device_params *params, mote_error *err)
{
    device *dev = allocate(1, sizeof *dev, err);
    if (!dev)
        return NULL;
    dev->profiling = params->profile;
    dev->log = params->log ? *params->log : (mote_log){0};
    dev->idle = true;
    if (!kernel_sources_read(&dev->sources, err) || !choose(dev, params, err) ||
        !create_queue(dev, err)) {
        device_close(&dev);
        return NULL;
    }
    lower_limits(&dev->info, params->limits);
    dev->budget = dev->info.memory;
    device_configure(dev, &(device_settings){.kernels = FAMILY_OF_DEVICE,
                                             .arithmetic = ARITHMETIC_OF_DEVICE,
                                             .max_group_size = 256});
    return dev;
}

void program_unload(program *code)
{
    for (cl_uint i = 0; i < code->kernel_count; i++)
        clReleaseKernel(code->kernels[i]);
    if (code->handle)
        clReleaseProgram(code->handle);
    code->kernel_count = 0;
    code->handle = NULL;
}

static void programs_release(device *dev)
{
    while (dev->programs) {
        program *code = dev->programs;
        dev->programs = code->next;
        program_unload(code);
        free(code);
    }
}

void device_close(device **handle)
{
    device *dev = *handle;
    if (!dev)
        return;
    device_drain(dev);
    buffer_finish_uploads(dev);
    device_forget_request(dev);
    spares_release(dev, true);
    programs_release(dev);
    if (dev->release_gemm)
        dev->release_gemm(dev);
    if (dev->queue)
        clReleaseCommandQueue(dev->queue);
    if (dev->context)
        clReleaseContext(dev->context);
    kernel_sources_free(&dev->sources);
    assignments_free(&dev->tuned);
    free(dev->pending);
    free(dev->times);
    free(dev);
    *handle = NULL;
}

enum {
    /* Even at 100 ns an item, the fewest take a tenth of a second. */
    GROUPS_PER_LANE = 2,
    FEWEST_GROUPS = 4096,
    MOST_GROUPS = 32768, /* a Mesa driver has been seen to fail near 65,536 */
};

uint64_t launch_default_limit(const device_info *info)
{
    /* A CPU has no watchdog, and PoCL would compile each kernel again for an offset. */
    if (info->family == FAMILY_CPU && !info->is_mesa)
        return UINT64_MAX;
    uint64_t groups = (uint64_t)info->compute_units * info->vendor->unit_lanes * GROUPS_PER_LANE;
    return MIN(MAX(groups, FEWEST_GROUPS), MOST_GROUPS);
}

/* See cl/base/arithmetic.h. The cpu family promises nothing across devices, so it is not slowed. */
static const char *arithmetic_option(const device *dev)
{
    if (dev->arithmetic == ARITHMETIC_FAST)
        return "-DFAST_ARITHMETIC";
    if (dev->family == FAMILY_GPU && (dev->wants_own_routines || !dev->info.rounds_division))
        return "-DOWN_DIVISION";
    return dev->info.rounds_division ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

void device_configure(device *dev, const device_settings *settings)
{
    dev->family =
        settings->kernels == FAMILY_OF_DEVICE ? dev->info.family : (kernel_family)settings->kernels;
    dev->arithmetic = settings->arithmetic == ARITHMETIC_OF_DEVICE
                          ? dev->info.arithmetic
                          : (arithmetic_form)settings->arithmetic;
    dev->wants_own_routines = settings->own_routines;
    dev->arithmetic_option = arithmetic_option(dev);
    dev->max_group_size = (uint32_t)MIN(settings->max_group_size, dev->info.max_group_size);
    dev->max_launch_groups = settings->max_launch_groups ? (uint64_t)settings->max_launch_groups
                                                         : launch_default_limit(&dev->info);
}

void device_set_launch_groups(device *dev, uint64_t groups)
{
    dev->max_launch_groups = groups;
}

void device_set_reclaimer(device *dev, memory_reclaimer *reclaim, void *user)
{
    dev->reclaim = reclaim;
    dev->reclaim_user = user;
}

void device_set_budget(device *dev, uint64_t bytes)
{
    dev->budget = bytes;
}

const device_info *device_facts(const device *dev)
{
    return &dev->info;
}

kernel_family device_family(const device *dev)
{
    return dev->family;
}

arithmetic_form device_arithmetic(const device *dev)
{
    return dev->arithmetic;
}

uint64_t device_launch_groups(const device *dev)
{
    return dev->max_launch_groups;
}

device_usage device_usage_so_far(const device *dev)
{
    return dev->usage;
}

bool device_check(const device *dev, mote_error *err)
{
    if (device_has_failed(dev))
        *err = dev->failure;
    return !device_has_failed(dev);
}

void device_flush(device *dev)
{
    if (!dev->idle && !device_has_failed(dev))
        device_accept(dev, clFlush(dev->queue), "start", "its work");
    dev->unflushed_groups = 0;
}

cl_event *profile_next_event(device *dev, const char *name, program *code)
{
    if (!dev->profiling)
        return NULL;
    timed_launch *pending = grow_array(dev->pending, &dev->pending_capacity, dev->pending_count + 1,
                                       sizeof *pending, &dev->failure);
    if (!pending)
        return NULL;
    dev->pending = pending;
    pending[dev->pending_count] = (timed_launch){NULL, name, code};
    return &pending[dev->pending_count++].event;
}

static void add_time(device *dev, const timed_launch *launch, double seconds)
{
    const char *name = launch->name;
    if (launch->code)
        launch->code->seconds += seconds;
    size_t i = 0;
    while (i < dev->time_count && strcmp(dev->times[i].name, name) != 0)
        i++;
    kernel_time *times =
        grow_array(dev->times, &dev->time_capacity, i + 1, sizeof *times, &dev->failure);
    if (!times)
        return;
    dev->times = times;
    if (i == dev->time_count)
        times[dev->time_count++] = (kernel_time){.name = name};
    times[i].launches++;
    times[i].seconds += seconds;
}

static bool read_clock(device *dev, const timed_launch *launch, cl_profiling_info which,
                       cl_ulong *nanoseconds)
{
    return device_accept(
        dev, clGetEventProfilingInfo(launch->event, which, sizeof *nanoseconds, nanoseconds, NULL),
        "time", launch->name);
}

static void profile_collect(device *dev)
{
    for (size_t i = 0; i < dev->pending_count; i++) {
        const timed_launch *launch = &dev->pending[i];
        cl_ulong start;
        cl_ulong end;
        if (!launch->event)
            continue;
        if (read_clock(dev, launch, CL_PROFILING_COMMAND_START, &start) &&
            read_clock(dev, launch, CL_PROFILING_COMMAND_END, &end))
            add_time(dev, launch, (double)(end - start) * 1e-9);
        clReleaseEvent(launch->event);
    }
    dev->pending_count = 0;
}

const kernel_time *profile_times(const device *dev, size_t *count)
{
    *count = dev->time_count;
    return dev->times;
}

void profile_reset(device *dev)
{
    dev->time_count = 0;
    for (program *code = dev->programs; code; code = code->next)
        code->seconds = 0;
}

void device_note_wait(device *dev)
{
    dev->unflushed_groups = 0;
    dev->idle = true;
    dev->usage.waits++;
    profile_collect(dev);
}

void device_drain(device *dev)
{
    if (dev->idle)
        return;
    if (device_accept(dev, clFinish(dev->queue), "finish", "its work"))
        device_note_wait(dev);
    else
        clFinish(dev->queue); /* a driver that lives on may still be reading the caller's memory */
}

void device_forget_request(device *dev)
{
    if (dev->request)
        device_accept(dev, clReleaseEvent(dev->request), "release", "an event");
    dev->request = NULL;
}

bool device_wait(device *dev, mote_error *err)
{
    device_drain(dev);
    return device_check(dev, err);
}

bool device_clear_memory_error(device *dev)
{
    device_drain(dev);
    if (dev->failure.status == MOTE_ERROR_DEVICE_MEMORY)
        dev->failure.status = MOTE_OK;
    return !device_has_failed(dev);
}
