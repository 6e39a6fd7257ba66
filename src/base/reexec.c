#include "base/reexec.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/system.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Holds the descriptor of a file in memory: a header, and then the data. */
#define VARIABLE "MOTE_REEXEC"

typedef struct header {
    pid_t process;
    char name[16]; /* as ps and pkill know it; it would become "exe" */
} header;

static struct {
    char *const *argv;
    char **environment;
    char variable[sizeof VARIABLE + 16];
    int file;
    header head;
    cpu_set_t processors; /* a driver's thread may be confined to fewer */
} plan;

bool reexec_prepare(char *const *argv)
{
    mote_error ignored;
    size_t count = 0;
    while (environ[count])
        count++;
    plan.argv = argv;
    plan.head.process = getpid();
    plan.file = memfd_create("mote", MFD_CLOEXEC);
    plan.environment = allocate(count + 2, sizeof(char *), &ignored);
    TRY(plan.file >= 0 && plan.environment && prctl(PR_GET_NAME, plan.head.name) == 0 &&
        sched_getaffinity(0, sizeof plan.processors, &plan.processors) == 0);
    snprintf(plan.variable, sizeof plan.variable, VARIABLE "=%d", plan.file);
    plan.environment[0] = plan.variable;
    memcpy(plan.environment + 1, environ, count * sizeof(char *));
    return true;
}

static void set_flags(const int *descriptors, size_t count, int flags)
{
    fcntl(plan.file, F_SETFD, flags);
    for (size_t i = 0; i < count; i++)
        if (descriptors[i] >= 0)
            fcntl(descriptors[i], F_SETFD, flags);
}

void reexec_now(const void *data, size_t size, const int *descriptors, size_t count)
{
    if (pwrite(plan.file, &plan.head, sizeof plan.head, 0) != sizeof plan.head ||
        pwrite(plan.file, data, size, sizeof plan.head) != (ssize_t)size)
        return;
    set_flags(descriptors, count, 0);
    sched_setaffinity(0, sizeof plan.processors, &plan.processors);
    /* The very file that is running, even if another has been installed under its name. */
    execve("/proc/self/exe", plan.argv, plan.environment);
    set_flags(descriptors, count, FD_CLOEXEC);
}

bool reexec_receive(void *data, size_t size)
{
    const char *text = system_variable(VARIABLE);
    int64_t number;
    bool is_named = text && parse_integer(text, &number) && number >= 0 && number <= INT_MAX;
    unsetenv(VARIABLE);
    TRY(is_named);
    int file = (int)number;
    header head;
    struct stat facts;
    TRY(fstat(file, &facts) == 0 && (size_t)facts.st_size == sizeof head + size &&
        pread(file, &head, sizeof head, 0) == sizeof head && head.process == getpid() &&
        pread(file, data, size, sizeof head) == (ssize_t)size);
    prctl(PR_SET_NAME, head.name);
    close(file);
    return true;
}

void reexec_reclaim(int descriptor)
{
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}
