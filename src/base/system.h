/* Facts about the machine and the process, and libraries that are loaded on first use. */
#ifndef MOTE_BASE_SYSTEM_H
#define MOTE_BASE_SYSTEM_H

#include "base/path.h"

/* Seconds on a clock that never steps back. */
double system_seconds(void);
void system_sleep(double seconds);
/* Those that the process may use: taskset or a cluster's scheduler may grant only a few. */
unsigned system_processor_count(void);
/* NULL when the variable is unset or empty. */
const char *system_variable(const char *name);
/* A path in /sys, /proc, /dev or /etc, below $MOTE_SYSROOT if that is set. Empty if too long. */
file_path system_path(const char *format, ...) PRINTF_LIKE(1);
/* The number in such a file: its first, or the one after the label that starts a line. */
bool system_read_number(const char *file, const char *label, uint64_t *number);
/* The file that holds this code, a program or libmote.so, where the system tells. */
bool system_program_path(file_path *out);
/* $XDG_CACHE_HOME, or else ~/.cache. It need not exist. */
bool system_cache_folder(file_path *out, mote_error *err);
/* A lasting folder under $TMPDIR in which only this user can write. */
bool system_private_folder(const char *name, file_path *out);
/* The group's number, if it has no name. */
void system_group_name(uint32_t group, char *name, size_t size);

typedef void library_function(void);

/* The library stays loaded for good. The error gives the cause, and leaves the remedy. */
library_function *library_find(const char *library, const char *function, mote_error *err);

/* For a struct of pointers that are named, and typed, as the library's functions are. */
typedef struct library_import {
    const char *function;
    size_t offset;
} library_import;

#define LIBRARY_POINTER(function) __typeof__(function) *(function);
#define LIBRARY_IMPORT(type, function) {#function, offsetof(type, function)},

bool library_import_all(const char *library, const library_import *imports, size_t count,
                        void *pointers, mote_error *err);

#endif
