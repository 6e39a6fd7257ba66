/*
 * Optional paths: faster forms of gpu kernels that need more than OpenCL C 1.2, and give the same
 * bytes. A kernel's source tests a macro for each. A device starts with none in use, and
 * selftest/path_choice.h finds those that it may use.
 */
#ifndef MOTE_DEVICE_OPTIONAL_PATHS_H
#define MOTE_DEVICE_OPTIONAL_PATHS_H

#include "device/device.h"

typedef enum optional_path {
    PATH_LONG_ATOMICS,
    PATH_NVIDIA_SHUFFLES,
    PATH_AMD_SHUFFLES,
    PATH_KHR_SHUFFLES,
    OPTIONAL_PATHS
} optional_path;

/* A bit for each. */
typedef uint32_t path_set;

static inline bool paths_have(path_set paths, optional_path path)
{
    return paths >> path & 1;
}

const char *optional_path_name(optional_path path);

/* By the driver's extensions, with at most one kind of shuffles. None in the cpu family. */
path_set paths_offered(const device *dev);
/* Programs asked for afterwards take these, in the gpu family. */
void paths_use(device *dev, path_set paths);
path_set paths_in_use(const device *dev);

/* What the checks of the offered paths found. */
typedef struct path_verdicts {
    path_set passed, dropped;
} path_verdicts;

/* From the cache folder. False, with none, unless each offered path has one for these sources. */
bool paths_recall(const device *dev, path_verdicts *verdicts);
/* A cache that cannot be written is done without. */
void paths_remember(const device *dev, path_verdicts verdicts);

/* For building programs: the paths whose macros a source tests, and the options that set them. */
path_set paths_named_in(const char *source);
void paths_add_options(path_set paths, char *options, size_t size);

#endif
