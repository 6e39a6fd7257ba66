/* Chooses the calls that go wrong. */
#include "cli/shim.h"

#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

int shim_fault(const char *call, const char *path)
{
    static atomic_long count;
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
    return (int)strtol(fault, NULL, 10);
}
