#include "device/fixture.h"
#include "base/vfs.h"

#include "base/number.h"
#include "base/system.h"

#include <CL/cl.h>
#include <dlfcn.h>

driver_spy spy;
text_buffer notices;

const program_spec probe_program = {"probe", .gpu_group_size = 128, .cpu_group_size = 4};

int fixture_reset(void **state)
{
    (void)state;
    static int64_t tests;
    file_path real;
    assert_non_null(system_variable("MOTE_SOURCE_DIR"));
    const char *const needed[] = {"cl/base/prelude.h", "cl/base/arithmetic.h"};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        assert_ok(path_join(&real, system_variable("MOTE_SOURCE_DIR"), needed[i], &test_error) &&
                  file_copy(real.text, scratch_path(needed[i]).text, &test_error));
    setenv("MOTE_KERNEL_DIR", scratch_path("cl").text, 1);
    /* PoCL's own cache stays where it is, and warm. */
    assert_ok(system_cache_folder(&real, &test_error) &&
              path_join(&real, real.text, "pocl/kcache", &test_error));
    setenv("POCL_CACHE_DIR", real.text, 0);
    setenv("XDG_CACHE_HOME", scratch_path(format_integer(++tests).text).text, 1);
    unsetenv("MOTE_KERNEL_CACHE");
    spy = (driver_spy){0};
    return 0;
}

void write_source(const char *name, const char *text)
{
    file_path file;
    assert_ok(path_join(&file, "cl", name, &test_error));
    scratch_text(file.text, text);
}

static void keep_notice(void *user, mote_log_level level, const char *message)
{
    if (level == MOTE_LOG_NOTICE)
        text_add(user, "%s\n", message);
}

device *open_device(void)
{
    text_free(&notices);
    device *dev =
        device_open(&(device_params){.log = &(mote_log){keep_notice, &notices}}, &test_error);
    assert_ok(dev);
    device_configure(dev, &(device_settings){.kernels = FAMILY_GPU, .max_group_size = 256});
    spy.sources = spy.binaries = spy.flushes = spy.releases = 0;
    spy.most_groups = 0;
    return dev;
}

void write_probe(const char *expression)
{
    text_buffer text = {0};
    text_add(&text, "#define EXPRESSION (%s)\n", expression);
    write_source("expression.h", text_string(&text));
    write_source("probe.cl", "#include \"base/prelude.h\"\n"
                             "#include \"expression.h\"\n"
                             "KERNEL probe(global uint *results, uint count)\n"
                             "{\n"
                             "    if (get_global_id(0) < count)\n"
                             "        results[get_global_id(0)] += EXPRESSION;\n"
                             "}\n");
    text_free(&text);
}

void run_probe(device *dev, uint32_t *results, uint32_t count)
{
    buffer stored = {0};
    buffer_reserve(dev, &stored, count * sizeof *results);
    LAUNCH(program_get(dev, &probe_program), "probe", count, ARG_BUFFER(&stored), ARG_UINT(count));
    assert_ok(buffer_read(dev, &stored, 0, results, count * sizeof *results, &test_error));
    buffer_free(dev, &stored);
}

/* The library is linked into the test, so its calls come here first. */
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *status)
{
    spy.sources++;
    *status = CL_OUT_OF_HOST_MEMORY;
    if (spy.lacks_host_memory)
        return NULL;
    return REAL(clCreateProgramWithSource)(context, count, sources, lengths, status);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *ids,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status)
{
    spy.binaries++;
    *status = CL_INVALID_BINARY;
    if (spy.refuses_binaries)
        return NULL;
    return REAL(clCreateProgramWithBinary)(context, count, ids, sizes, binaries, statuses, status);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info what,
                                size_t size, void *value, size_t *length)
{
    cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, id, what, size, value, length);
    if (what == CL_KERNEL_WORK_GROUP_SIZE && spy.kernel_group_limit)
        *(size_t *)value = spy.kernel_group_limit;
    return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    spy.most_groups = MAX(spy.most_groups, global[0] / local[0]);
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, waits,
                                        wait_list, event);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK *notify)(cl_mem, void *),
                                        void *user)
{
    return spy.lacks_host_memory ? CL_OUT_OF_HOST_MEMORY
                                 : REAL(clSetMemObjectDestructorCallback)(memory, notify, user);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    spy.releases++;
    return REAL(clReleaseMemObject)(memory);
}

cl_int clFlush(cl_command_queue queue)
{
    spy.flushes++;
    return REAL(clFlush)(queue);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
