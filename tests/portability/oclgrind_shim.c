/* Preloaded before Oclgrind 21.10, to get round faults in its check for uninitialised values. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/*
 * Each write from the host replaces the record of a buffer's initialised bytes by one as long as
 * that write, and a fill is a write for each pattern. Kernels then overrun the record, and crash.
 * So the whole buffer is written every time.
 */
static cl_int write_repeatedly(cl_command_queue queue, cl_mem memory, const void *pattern,
                               size_t pattern_size, size_t offset, size_t size, cl_event *event)
{
    size_t whole = 0;
    cl_int status = clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof whole, &whole, NULL);
    if (status != CL_SUCCESS || offset + size > whole)
        return CL_INVALID_VALUE;
    char *bytes = malloc(whole);
    if (!bytes)
        return CL_OUT_OF_HOST_MEMORY;
    if (size < whole)
        status = clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, whole, bytes, 0, NULL, NULL);
    for (size_t done = 0; done < size; done += pattern_size)
        memcpy(bytes + offset + done, pattern, pattern_size);
    if (status == CL_SUCCESS)
        status =
            REAL(clEnqueueWriteBuffer)(queue, memory, CL_TRUE, 0, whole, bytes, 0, NULL, event);
    free(bytes);
    return status;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint waits,
                           const cl_event *wait_list, cl_event *event)
{
    (void)waits, (void)wait_list;
    return write_repeatedly(queue, memory, pattern, pattern_size, offset, size, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                            size_t size, const void *data, cl_uint waits, const cl_event *wait_list,
                            cl_event *event)
{
    (void)blocks, (void)waits, (void)wait_list;
    return write_repeatedly(queue, memory, data, size, offset, size, event);
}

/* Passes a program's bitcode through the command $SHIM_REWRITE, and loads the result. */
static cl_program rewritten(cl_program program)
{
    static unsigned char bitcode[1 << 24];
    unsigned char *binaries[] = {bitcode};
    size_t size;
    cl_context context;
    cl_device_id id;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) ||
        size > sizeof bitcode ||
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL) ||
        clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL) ||
        clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), &id, NULL))
        return NULL;
    FILE *file = fopen("program.bc", "wb");
    if (!file)
        return NULL;
    size_t written = fwrite(bitcode, 1, size, file);
    if (fclose(file) || written != size)
        return NULL;
    FILE *result = popen("LD_PRELOAD= \"$SHIM_REWRITE\" <program.bc", "r");
    if (!result)
        return NULL;
    size = fread(bitcode, 1, sizeof bitcode, result);
    if (pclose(result))
        return NULL;
    program = clCreateProgramWithBinary(context, 1, &id, &size, (const unsigned char *[]){bitcode},
                                        NULL, NULL);
    return program && clBuildProgram(program, 1, &id, "", NULL, NULL) == CL_SUCCESS ? program
                                                                                    : NULL;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                cl_uint *count)
{
    cl_program plain = rewritten(program);
    if (!plain)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    cl_int status = REAL(clCreateKernelsInProgram)(plain, room, kernels, count);
    clReleaseProgram(plain);
    return status;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
