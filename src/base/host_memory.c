#include "base/host_memory.h"

#include "base/alloc.h"
#include "base/system.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

typedef struct hierarchy {
    const char *mount;
    const char *limits[2], *usage;
    const char *file_pages[2]; /* in memory.stat: counted as used, but given back on demand */
} hierarchy;

static const hierarchy version_1 = {"/sys/fs/cgroup/memory",
                                    {"memory.limit_in_bytes"},
                                    "memory.usage_in_bytes",
                                    {"total_inactive_file ", "total_active_file "}};
static const hierarchy version_2 = {"/sys/fs/cgroup",
                                    {"memory.max", "memory.high"},
                                    "memory.current",
                                    {"inactive_file ", "active_file "}};

static void respect(host_memory *memory, uint64_t limit, uint64_t used)
{
    memory->available = MIN(memory->available, limit - MIN(used, limit));
}

static uint64_t read_group(const hierarchy *kind, const char *group, const char *file,
                           const char *label, uint64_t otherwise)
{
    system_read_number(system_path("%s%s/%s", kind->mount, group, file).text, label, &otherwise);
    return otherwise;
}

static void respect_group(host_memory *memory, const hierarchy *kind, const char *group)
{
    uint64_t limit = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(kind->limits) && kind->limits[i]; i++) {
        uint64_t stated = read_group(kind, group, kind->limits[i], NULL, UINT64_MAX);
        limit = MIN(limit, stated);
    }
    if (limit == UINT64_MAX)
        return;
    uint64_t used = read_group(kind, group, kind->usage, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(kind->file_pages); i++) {
        uint64_t cached = read_group(kind, group, "memory.stat", kind->file_pages[i], 0);
        used -= MIN(cached, used);
    }
    memory->group_limit = MIN(memory->group_limit, limit);
    respect(memory, limit, used);
}

/* The top counts too: a container may see its own group there, whatever the path says. */
static void respect_ancestry(host_memory *memory, const hierarchy *kind, char *group)
{
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        respect_group(memory, kind, group);
    }
}

/* A line is "NUMBER:CONTROLLERS:PATH", and has no controllers in version 2. */
static void respect_groups(host_memory *memory)
{
    FILE *list = fopen(system_path("/proc/self/cgroup").text, "re");
    if (!list)
        return;
    for (char line[PATH_SIZE]; fgets(line, sizeof line, list);) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        if (!*controllers || strstr(controllers, "memory"))
            respect_ancestry(memory, *controllers ? &version_1 : &version_2, group);
    }
    fclose(list);
}

static void respect_ulimit(host_memory *memory, int resource, const char *usage)
{
    struct rlimit limit;
    uint64_t kibibytes = 0;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    system_read_number(system_path("/proc/self/status").text, usage, &kibibytes);
    respect(memory, limit.rlim_cur, size_mul(kibibytes, 1024));
}

host_memory host_memory_now(void)
{
    host_memory memory = {UINT64_MAX, UINT64_MAX};
    uint64_t kibibytes;
    if (system_read_number(system_path("/proc/meminfo").text, "MemAvailable:", &kibibytes))
        memory.available = size_mul(kibibytes, 1024);
    respect_groups(&memory);
    respect_ulimit(&memory, RLIMIT_AS, "VmSize:");
    respect_ulimit(&memory, RLIMIT_DATA, "VmData:");
    return memory;
}
