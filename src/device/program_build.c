#include "device/program_build.h"

#include "base/alloc.h"
#include "base/number.h"
#include "device/cache_folder.h"
#include "device/internal.h"
#include "device/program_cache.h"

#include <stdio.h>
#include <string.h>

enum {
    SHOWN_LOG_SIZE = 1400 /* what a mote_error has room for */
};

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

/* Appends "FILE:LINE" for a line of the joined source, if there is such a line. */
static bool add_origin(const char *source, long wanted, text_buffer *out)
{
    static const char directive[] = "#line ";
    char *file = NULL; /* at the blank before its quoted name */
    long number = 0;
    const char *line = source;
    for (long i = 1; i < wanted && *line; i++, line = next_line(line)) {
        if (strncmp(line, directive, strlen(directive)) == 0)
            number = strtol(line + strlen(directive), &file, 10);
        else
            number++;
    }
    TRY(*line && file && strncmp(file, " \"", 2) == 0);
    text_add(out, "%.*s:%ld", (int)strcspn(file + 2, "\"\n"), file + 2, number);
    return true;
}

/* Whether a file name is the compiler's placeholder for the joined source. */
static bool is_made_up(const char *name, size_t length, const char *source)
{
    mote_error ignored;
    file_path quoted;
    return path_format(&quoted, &ignored, "\"%.*s\"", (int)length, name) &&
           !path_has_ending(quoted.text, ".h\"") && !strstr(source, quoted.text);
}

/* Appends the true place that a line starts with, and returns what is left of the line. */
static const char *translate_place(const char *line, const char *source, text_buffer *out)
{
    size_t length = strcspn(line, ": \n");
    if (line[length] != ':' || !strspn(line + length + 1, "0123456789"))
        return line;
    char *rest;
    long number = strtol(line + length + 1, &rest, 10);
    return *rest == ':' && is_made_up(line, length, source) && add_origin(source, number, out)
               ? rest
               : line;
}

void build_log_translate(const char *log, const char *source, text_buffer *out)
{
    for (const char *line = log; *line; line = next_line(line)) {
        const char *rest = translate_place(line, source, out);
        text_add_bytes(out, rest, (size_t)(next_line(line) - rest));
    }
}

static void read_log(const program *code, const char *source, text_buffer *out)
{
    cl_device_id id = code->dev->info.id;
    mote_error ignored;
    size_t size = 0;
    if (clGetProgramBuildInfo(code->handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return;
    char *log = allocate(size + 1, 1, &ignored);
    if (log && clGetProgramBuildInfo(code->handle, id, CL_PROGRAM_BUILD_LOG, size, log, NULL) ==
                   CL_SUCCESS)
        build_log_translate(log, source, out);
    free(log);
}

/* NVIDIA's compiler is a library of its own, without which a build fails and says nothing. */
static bool lacks_compiler(const device *dev, const text_buffer *log)
{
    const char *said = text_string(log);
    return dev->info.vendor->id == VENDOR_NVIDIA && !dev->info.is_mesa &&
           !said[strspn(said, " \t\r\n")];
}

static void report_build_failure(program *code, const char *source)
{
    static const char log_name[] = "build.log";
    device *dev = code->dev;
    text_buffer log = {0};
    read_log(code, source, &log);
    mote_error ignored;
    file_path file;
    bool is_kept = log.length > SHOWN_LOG_SIZE &&
                   cache_folder_write(&dev->info, log_name, log.data, log.length, &ignored) &&
                   cache_folder_path(&dev->info, log_name, &file, &ignored);
    if (lacks_compiler(dev, &log))
        error_set(&dev->failure, MOTE_ERROR_DEVICE,
                  "the driver of %s cannot build kernels and gives no reason, as when it lacks "
                  "libnvidia-nvvm.so.4; install that library of the driver's version (Debian: "
                  "libnvidia-nvvm4), or in a container, bind it from the host",
                  dev->info.name);
    else
        error_set(&dev->failure, MOTE_ERROR_DEVICE,
                  "the driver of %s cannot build the kernels of %s; update the driver, or choose "
                  "another device with -d. Its compiler says:\n%.*s%s%s",
                  dev->info.name, code->spec->name, SHOWN_LOG_SIZE,
                  log.length ? log.data : "nothing", is_kept ? "...\nThe whole log is in " : "",
                  is_kept ? file.text : "");
    text_free(&log);
}

/* Some compilers read "0.5" by the caller's locale, which the library does not choose. */
static cl_int run_compiler(program *code, const char *options)
{
    cl_device_id id = code->dev->info.id;
    void *callers_locale = c_locale_enter();
    cl_int status = clBuildProgram(code->handle, 1, &id, options, NULL, NULL);
    c_locale_leave(callers_locale);
    return status;
}

static cl_int create_kernels(program *code)
{
    cl_uint count;
    cl_int status = clCreateKernelsInProgram(code->handle, MAX_KERNELS, code->kernels, &count);
    code->kernel_count = status == CL_SUCCESS ? count : 0;
    for (cl_uint i = 0; i < code->kernel_count && status == CL_SUCCESS; i++)
        status = clGetKernelInfo(code->kernels[i], CL_KERNEL_FUNCTION_NAME, MAX_KERNEL_NAME,
                                 code->names[i], NULL);
    return status;
}

static bool build_from_source(program *code, const char *source, const char *options)
{
    device *dev = code->dev;
    const char *name = code->spec->name;
    cl_int status;
    code->handle = clCreateProgramWithSource(dev->context, 1, &source, NULL, &status);
    TRY(device_accept(dev, status, "load", name));
    status = run_compiler(code, options);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        report_build_failure(code, source);
    return device_accept(dev, status, "build", name) &&
           device_accept(dev, create_kernels(code), "create the kernels of", name);
}

/* A driver may refuse its own binary, after an update that kept its version for instance. */
static bool build_from_cache(program *code, const file_path *entry, const char *options)
{
    cl_device_id id = code->dev->info.id;
    size_t size;
    unsigned char *binary = program_cache_load(entry, &size);
    TRY(binary);
    cl_int status;
    code->handle = clCreateProgramWithBinary(code->dev->context, 1, &id, &size,
                                             (const unsigned char *[]){binary}, NULL, &status);
    bool ok = status == CL_SUCCESS && run_compiler(code, options) == CL_SUCCESS &&
              create_kernels(code) == CL_SUCCESS && code->kernel_count;
    free(binary);
    if (!ok)
        program_unload(code);
    return ok;
}

static void keep_in_cache(const program *code, const file_path *entry)
{
    mote_error ignored;
    size_t size = 0;
    if (!program_cache_prepare(entry) || clGetProgramInfo(code->handle, CL_PROGRAM_BINARY_SIZES,
                                                          sizeof size, &size, NULL) != CL_SUCCESS)
        return;
    unsigned char *binary = size ? allocate(size, 1, &ignored) : NULL;
    if (binary && clGetProgramInfo(code->handle, CL_PROGRAM_BINARIES, sizeof binary, &binary,
                                   NULL) == CL_SUCCESS)
        program_cache_store(entry, binary, size);
    free(binary);
}

static bool load(program *code, const char *source)
{
    /* No fast-math option: some drivers miscompile under them, and results must repeat. */
    char options[256];
    snprintf(options, sizeof options,
             "-cl-std=CL1.2 -w %s -DFAMILY_%s -DGROUP_SIZE=%u -DVARIANT=%u",
             code->arithmetic_option, code->family == FAMILY_CPU ? "CPU" : "GPU", code->group_size,
             code->variant);
    paths_add_options(code->paths, options, sizeof options);
    file_path entry;
    bool has_cache = program_cache_locate(&code->dev->info, source, options, &entry);
    if (has_cache && build_from_cache(code, &entry, options))
        return true;
    TRY(build_from_source(code, source, options));
    if (has_cache)
        keep_in_cache(code, &entry);
    return true;
}

/*
 * A kernel's own limit, which follows from its registers, can be below the device's. Its local
 * memory is left for the driver to judge: rusticl 22.3 reports twice what a kernel takes.
 */
static uint32_t size_that_fits(program *code)
{
    device *dev = code->dev;
    uint32_t size = code->group_size;
    for (cl_uint i = 0; i < code->kernel_count; i++) {
        size_t limit = 0;
        cl_int status = clGetKernelWorkGroupInfo(
            code->kernels[i], dev->info.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
        if (!device_accept(dev, status, "describe", code->names[i]))
            return code->group_size;
        while (size > 1 && size > limit)
            size /= 2;
    }
    return size;
}

static void load_largest_fit(program *code, const char *source)
{
    while (load(code, source)) {
        uint32_t size = size_that_fits(code);
        if (size == code->group_size)
            return;
        program_unload(code);
        code->group_size = size;
    }
}

void program_build(program *code)
{
    device *dev = code->dev;
    text_buffer source = {0};
    if (kernel_sources_join(&dev->sources, code->spec->name, code->family, &source,
                            &dev->failure)) {
        code->known_paths = paths_named_in(text_string(&source));
        code->paths = paths_in_use(dev) & code->known_paths;
        load_largest_fit(code, text_string(&source));
    }
    text_free(&source);
}
