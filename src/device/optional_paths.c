#include "device/optional_paths.h"

#include "base/alloc.h"
#include "base/vfs.h"
#include "device/cache_folder.h"
#include "device/internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define RECORD_NAME "optional-paths.txt"

enum {
    MAX_RECORD_SIZE = 1024
};

/* The two vendors' own extensions mark the drivers that have their compilers. */
static const struct {
    const char *name, *macro, *extension;
} table[OPTIONAL_PATHS] = {
    [PATH_LONG_ATOMICS] = {"long-atomics", "USE_LONG_ATOMICS", "cl_khr_int64_base_atomics"},
    [PATH_NVIDIA_SHUFFLES] = {"nvidia-shuffles", "USE_NVIDIA_SHUFFLES",
                              "cl_nv_device_attribute_query"},
    [PATH_AMD_SHUFFLES] = {"amd-shuffles", "USE_AMD_SHUFFLES", "cl_amd_device_attribute_query"},
    [PATH_KHR_SHUFFLES] = {"khr-shuffles", "USE_KHR_SHUFFLES", "cl_khr_subgroup_shuffle"},
};

const char *optional_path_name(optional_path path)
{
    return table[path].name;
}

static bool has_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at += length)
        if ((at == text || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* NULL if the driver does not answer. */
static char *read_extensions(cl_device_id id)
{
    mote_error ignored;
    size_t size;
    if (clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *text = allocate(size + 1, 1, &ignored);
    if (text && clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, size, text, NULL) == CL_SUCCESS)
        return text;
    free(text);
    return NULL;
}

path_set paths_offered(const device *dev)
{
    char *extensions = dev->family == FAMILY_GPU ? read_extensions(dev->info.id) : NULL;
    path_set offered = 0;
    for (int path = 0; extensions && path < OPTIONAL_PATHS; path++)
        offered |= (path_set)has_word(extensions, table[path].extension) << path;
    free(extensions);
    /* Intel's compilers choose a width for each kernel. Held to 32, the backward blend spills. */
    bool is_narrow = dev->info.vendor->id == VENDOR_INTEL;
    if (is_narrow || paths_have(offered, PATH_NVIDIA_SHUFFLES) ||
        paths_have(offered, PATH_AMD_SHUFFLES))
        offered &= ~(1U << PATH_KHR_SHUFFLES);
    return offered;
}

void paths_use(device *dev, path_set paths)
{
    dev->paths = paths;
}

path_set paths_in_use(const device *dev)
{
    return dev->family == FAMILY_GPU ? dev->paths : 0;
}

static void write_heading(const device *dev, text_buffer *record)
{
    text_add(record, "mote %s, kernels %016" PRIx64 "\n", PACKAGE_VERSION,
             kernel_sources_hash(&dev->sources));
}

static path_set find_lines(const char *record, const char *verdict)
{
    path_set found = 0;
    for (int path = 0; path < OPTIONAL_PATHS; path++) {
        char line[64];
        snprintf(line, sizeof line, "\n%s %s\n", table[path].name, verdict);
        found |= (path_set)(strstr(record, line) != NULL) << path;
    }
    return found;
}

bool paths_recall(const device *dev, path_verdicts *verdicts)
{
    *verdicts = (path_verdicts){0};
    path_set offered = paths_offered(dev);
    mote_error ignored;
    file_path file;
    size_t size;
    if (!offered || !cache_folder_path(&dev->info, RECORD_NAME, &file, &ignored) ||
        !path_is_file(file.text))
        return !offered;
    char *record = file_read_all(file.text, MAX_RECORD_SIZE, &size, &ignored);
    text_buffer heading = {0};
    write_heading(dev, &heading);
    path_verdicts found = {0};
    if (record && text_check(&heading, &ignored) &&
        strncmp(record, heading.data, heading.length) == 0)
        found = (path_verdicts){find_lines(record, "passed"), find_lines(record, "dropped")};
    text_free(&heading);
    free(record);
    TRY((found.passed ^ found.dropped) == offered && !(found.passed & found.dropped));
    *verdicts = found;
    return true;
}

void paths_remember(const device *dev, path_verdicts verdicts)
{
    mote_error ignored;
    text_buffer record = {0};
    write_heading(dev, &record);
    for (int path = 0; path < OPTIONAL_PATHS; path++)
        if (paths_have(verdicts.passed | verdicts.dropped, path))
            text_add(&record, "%s %s\n", table[path].name,
                     paths_have(verdicts.passed, path) ? "passed" : "dropped");
    if (text_check(&record, &ignored))
        cache_folder_write(&dev->info, RECORD_NAME, record.data, record.length, &ignored);
    text_free(&record);
}

path_set paths_named_in(const char *source)
{
    path_set named = 0;
    for (int path = 0; path < OPTIONAL_PATHS; path++)
        named |= (path_set)(strstr(source, table[path].macro) != NULL) << path;
    return named;
}

void paths_add_options(path_set paths, char *options, size_t size)
{
    for (int path = 0; path < OPTIONAL_PATHS; path++) {
        size_t length = strlen(options);
        if (paths_have(paths, path))
            snprintf(options + length, size - length, " -D%s", table[path].macro);
    }
}
