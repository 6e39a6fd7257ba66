#include "base/system.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

double system_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

unsigned system_processor_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

const char *system_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool system_program_path(file_path *out)
{
    mote_error ignored;
    return path_absolute(out, "/proc/self/exe", &ignored);
}

bool system_cache_folder(file_path *out, mote_error *err)
{
    const char *chosen = system_variable("XDG_CACHE_HOME");
    const char *home = system_variable("HOME");
    /* The XDG specification has a relative path ignored. */
    if (chosen && chosen[0] == '/')
        return path_format(out, err, "%s", chosen);
    if (!home)
        return FAIL_DATA(err, "there is no folder for a cache; set XDG_CACHE_HOME or HOME");
    return path_join(out, home, ".cache", err);
}
