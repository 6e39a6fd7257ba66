#include "base/system.h"

#include <dlfcn.h>
#include <grp.h>
#include <link.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

double system_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void system_sleep(double seconds)
{
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, NULL);
}

unsigned system_processor_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t permitted;
    if (sched_getaffinity(0, sizeof permitted, &permitted) == 0)
        return (unsigned)CPU_COUNT(&permitted);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

const char *system_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

file_path system_path(const char *format, ...)
{
    const char *root = system_variable("MOTE_SYSROOT");
    file_path name, path;
    mote_error ignored;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(name.text, sizeof name.text, format, args);
    va_end(args);
    if ((size_t)length >= sizeof name.text ||
        !path_format(&path, &ignored, "%s%s", root ? root : "", name.text))
        path.text[0] = '\0';
    return path;
}

bool system_read_number(const char *file, const char *label, uint64_t *number)
{
    FILE *input = fopen(file, "re");
    TRY(input);
    size_t skipped = label ? strlen(label) : 0;
    bool is_found = false;
    for (char line[256]; !is_found && fgets(line, sizeof line, input);) {
        if (label && strncmp(line, label, skipped) != 0)
            continue;
        char *end;
        uint64_t value = strtoull(line + skipped, &end, 0);
        is_found = end > line + skipped;
        if (is_found)
            *number = value;
    }
    fclose(input);
    return is_found;
}

bool system_program_path(file_path *out)
{
    mote_error ignored;
    static const char program[] = "/proc/self/exe";
    Dl_info symbol;
    struct link_map *holder;
    bool is_library =
        dladdr1(program, &symbol, (void **)&holder, RTLD_DL_LINKMAP) && holder->l_name[0];
    return path_resolve(out, is_library ? holder->l_name : program, &ignored);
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

bool system_private_folder(const char *name, file_path *out)
{
    const char *temporary = system_variable("TMPDIR");
    mote_error ignored;
    struct stat facts;
    TRY(path_format(out, &ignored, "%s/%s-%lu", temporary ? temporary : "/tmp", name,
                    (unsigned long)geteuid()));
    mkdir(out->text, 0700);
    /* Somebody else may have made it first. */
    return lstat(out->text, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
           !(facts.st_mode & (S_IWGRP | S_IWOTH));
}

void system_group_name(uint32_t group, char *name, size_t size)
{
    char strings[16384];
    struct group entry;
    struct group *found = NULL;
    if (getgrgid_r(group, &entry, strings, sizeof strings, &found) == 0 && found)
        snprintf(name, size, "%s", found->gr_name);
    else
        snprintf(name, size, "%u", group);
}

library_function *library_find(const char *library, const char *function, mote_error *err)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *address = handle ? dlsym(handle, function) : NULL;
    if (!address) {
        const char *cause = dlerror();
        error_set(err, MOTE_ERROR_DATA, "%s", cause ? cause : library);
    }
    library_function *found;
    memcpy((void *)&found, (const void *)&address, sizeof found);
    return found;
}

bool library_import_all(const char *library, const library_import *imports, size_t count,
                        void *pointers, mote_error *err)
{
    for (size_t i = 0; i < count; i++) {
        library_function *found = library_find(library, imports[i].function, err);
        TRY(found);
        memcpy((char *)pointers + imports[i].offset, (const void *)&found, sizeof found);
    }
    return true;
}
