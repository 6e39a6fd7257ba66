/* Turns OpenCL statuses into messages. */
#include "base/alloc.h"
#include "device/internal.h"

#define NAMED(status)   \
    {                   \
        status, #status \
    }

static const struct {
    cl_int status;
    const char *name;
} names[] = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_KERNEL),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_EVENT),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
};

const char *status_name(cl_int status)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].status == status)
            return names[i].name;
    return "an unknown status";
}

bool device_accept(device *dev, cl_int status, const char *action, const char *subject)
{
    if (status == CL_SUCCESS || device_has_failed(dev))
        return status == CL_SUCCESS;
    /* CL_OUT_OF_RESOURCES is not among these: it is how drivers report a reset or a lost device. */
    bool no_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
    uint64_t suggested = MAX(dev->usage.peak_memory / 4 * 3 >> 20, 1);
    if (no_memory)
        error_set(&dev->failure, MOTE_ERROR_DEVICE_MEMORY,
                  "%s ran out of memory while trying to %s %s (%s); close other programs that use "
                  "it, or set a budget such as --max-memory %lluM",
                  dev->info.name, action, subject, status_name(status),
                  (unsigned long long)suggested);
    else
        error_set(&dev->failure, MOTE_ERROR_DEVICE,
                  "%s failed to %s %s (%s, %d); check its driver, or choose another device with -d",
                  dev->info.name, action, subject, status_name(status), status);
    return false;
}
