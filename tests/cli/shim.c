/* Chooses the calls that go wrong. */
#include "cli/shim.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long count;

/* Through stdio, whose own system calls do not come back to this library. */
void shim_log(const char *variable, const char *line)
{
    const char *name = getenv(variable);
    if (!name)
        return;
    FILE *log = fopen(name, "ae");
    if (!log || fprintf(log, "%s\n", line) < 0 || fclose(log) != 0)
        abort();
}

/* A program that runs itself again goes on counting where it was. */
__attribute__((constructor)) static void resume_counting(void)
{
    const char *earlier = getenv("SHIM_COUNT");
    count = earlier ? strtol(earlier, NULL, 10) : 0;
    unsetenv("SHIM_COUNT");
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int execve(const char *file, char *const *words, char *const *variables)
{
    char counted[64];
    char *extended[1024] = {counted, getenv("SHIM_THEN")};
    size_t used = extended[1] ? 2 : 1;
    snprintf(counted, sizeof counted, "SHIM_COUNT=%ld", (long)count);
    while (*variables && used + 1 < sizeof extended / sizeof *extended)
        extended[used++] = *variables++;
    return ((__typeof__(&execve))dlsym(RTLD_NEXT, "execve"))(file, words, extended);
}

int shim_fault(const char *call, const char *path)
{
    const char *pattern = getenv("SHIM_MATCH");
    const char *at = getenv("SHIM_AT");
    const char *fault = getenv("SHIM_FAULT");
    char description[PATH_MAX + 64];
    snprintf(description, sizeof description, "%s%s%s", call, path ? " " : "", path ? path : "");
    if (!pattern || fnmatch(pattern, description, FNM_EXTMATCH) != 0)
        return 0;
    long number = ++count;
    shim_log("SHIM_LOG", description);
    if (!at || !fault)
        return 0;
    char *end;
    long first = strtol(at, &end, 10);
    if (number < first || (number > first && *end != '-'))
        return 0;
    if (strcmp(fault, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(fault, "abort") == 0)
        abort();
    return (int)strtol(fault, NULL, 10);
}
