/* Every OpenCL function that training calls. */
#include "cli/shim.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */

#define RETURNS_STATUS(name, parameters, arguments)  \
    cl_int name parameters                           \
    {                                                \
        cl_int fault = shim_fault(#name, NULL);      \
        return fault ? fault : REAL(name) arguments; \
    }

#define RETURNS_OBJECT(type, name, parameters, arguments) \
    type name parameters                                  \
    {                                                     \
        *status = shim_fault(#name, NULL);                \
        return *status ? NULL : REAL(name) arguments;     \
    }

#define QUERY size_t size, void *value, size_t *length
#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event

RETURNS_STATUS(clGetPlatformIDs, (cl_uint room, cl_platform_id *ids, cl_uint *count),
               (room, ids, count))
RETURNS_STATUS(clGetPlatformInfo, (cl_platform_id id, cl_platform_info what, QUERY),
               (id, what, size, value, length))
RETURNS_STATUS(clGetDeviceIDs,
               (cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *ids,
                cl_uint *count),
               (id, type, room, ids, count))
RETURNS_OBJECT(cl_context, clCreateContext,
               (const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
                void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *user,
                cl_int *status),
               (properties, count, ids, notify, user, status))
RETURNS_OBJECT(cl_command_queue, clCreateCommandQueue,
               (cl_context context, cl_device_id id, cl_command_queue_properties properties,
                cl_int *status),
               (context, id, properties, status))
RETURNS_OBJECT(cl_mem, clCreateBuffer,
               (cl_context context, cl_mem_flags flags, size_t size, void *data, cl_int *status),
               (context, flags, size, data, status))
RETURNS_OBJECT(cl_program, clCreateProgramWithSource,
               (cl_context context, cl_uint count, const char **sources, const size_t *lengths,
                cl_int *status),
               (context, count, sources, lengths, status))
RETURNS_OBJECT(cl_program, clCreateProgramWithBinary,
               (cl_context context, cl_uint count, const cl_device_id *ids, const size_t *sizes,
                const unsigned char **binaries, cl_int *statuses, cl_int *status),
               (context, count, ids, sizes, binaries, statuses, status))
RETURNS_STATUS(clBuildProgram,
               (cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
                void(CL_CALLBACK *notify)(cl_program, void *), void *user),
               (program, count, ids, options, notify, user))
RETURNS_STATUS(clGetProgramInfo, (cl_program program, cl_program_info what, QUERY),
               (program, what, size, value, length))
RETURNS_STATUS(clCreateKernelsInProgram,
               (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count),
               (program, room, kernels, count))
RETURNS_STATUS(clGetKernelInfo, (cl_kernel kernel, cl_kernel_info what, QUERY),
               (kernel, what, size, value, length))
RETURNS_STATUS(clGetKernelWorkGroupInfo,
               (cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info what, QUERY),
               (kernel, id, what, size, value, length))
RETURNS_STATUS(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
               (kernel, index, size, value))
RETURNS_STATUS(clEnqueueFillBuffer,
               (cl_command_queue queue, cl_mem memory, const void *pattern, size_t pattern_size,
                size_t offset, size_t size, EVENTS),
               (queue, memory, pattern, pattern_size, offset, size, waits, wait_list, event))
RETURNS_STATUS(clEnqueueWriteBuffer,
               (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
                const void *data, EVENTS),
               (queue, memory, blocks, offset, size, data, waits, wait_list, event))
RETURNS_STATUS(clEnqueueReadBuffer,
               (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
                void *data, EVENTS),
               (queue, memory, blocks, offset, size, data, waits, wait_list, event))
RETURNS_STATUS(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))
RETURNS_STATUS(clFlush, (cl_command_queue queue), (queue))
RETURNS_STATUS(clFinish, (cl_command_queue queue), (queue))
RETURNS_STATUS(clReleaseEvent, (cl_event event), (event))
RETURNS_STATUS(clReleaseMemObject, (cl_mem memory), (memory))
RETURNS_STATUS(clReleaseKernel, (cl_kernel kernel), (kernel))
RETURNS_STATUS(clReleaseProgram, (cl_program program), (program))
RETURNS_STATUS(clReleaseCommandQueue, (cl_command_queue queue), (queue))
RETURNS_STATUS(clReleaseContext, (cl_context context), (context))

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info what, QUERY)
{
    cl_int fault = shim_fault("clGetDeviceInfo", NULL);
    if (fault)
        return fault;
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && getenv("SHIM_DISCRETE") && !length) {
        *(cl_bool *)value = CL_FALSE;
        return CL_SUCCESS;
    }
    const char *vendor = getenv("SHIM_VENDOR");
    if (what == CL_DEVICE_VENDOR_ID && vendor && !length) {
        *(cl_uint *)value = (cl_uint)strtoul(vendor, NULL, 16);
        return CL_SUCCESS;
    }
    const char *disguise = what == CL_DEVICE_NAME      ? getenv("SHIM_DEVICE")
                           : what == CL_DRIVER_VERSION ? getenv("SHIM_DRIVER")
                                                       : NULL;
    if (!disguise || length)
        return REAL(clGetDeviceInfo)(id, what, size, value, length);
    snprintf(value, size, "%s", disguise);
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offset, const size_t *global, const size_t *local,
                              EVENTS)
{
    cl_int fault = shim_fault("clEnqueueNDRangeKernel", NULL);
    if (fault)
        return fault;
    char name[64] = "";
    char line[96];
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    snprintf(line, sizeof line, "%s %zu", name, local[0]);
    shim_log("SHIM_GROUPS", line);
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, waits,
                                        wait_list, event);
}

/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
