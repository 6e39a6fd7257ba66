/* Finds kernel sources, and joins them with what they include. */
#ifndef MOTE_DEVICE_KERNEL_SOURCE_H
#define MOTE_DEVICE_KERNEL_SOURCE_H

#include "base/folder.h"
#include "base/path.h"
#include "base/text.h"
#include "device/info.h"

typedef struct kernel_file {
    char *name; /* below the folder: "ops/scan_cpu.cl" */
    char *text;
} kernel_file;

/*
 * All sources, read at once. Kernels are built on first use, which can be hours into a run; by
 * then an upgrade or a rebuild may have replaced the files.
 */
typedef struct kernel_sources {
    file_path folder;
    kernel_file *files;
    size_t count, capacity;
} kernel_sources;

/* Where they should be. The folder need not exist. */
bool kernel_sources_find(file_path *folder, mote_error *err);
/* Takes a zeroed one. Free it either way. */
bool kernel_sources_read(kernel_sources *all, mote_error *err);
void kernel_sources_free(kernel_sources *all);

/* Of every file's name and text. */
uint64_t kernel_sources_hash(const kernel_sources *all);

bool kernel_sources_have(const kernel_sources *all, const char *name, kernel_family family);
/* The programs that a family has, as "ops/scan". Free the listing either way. */
bool kernel_sources_list(const kernel_sources *all, kernel_family family, folder_listing *programs,
                         mote_error *err);

/*
 * Appends NAME_FAMILY.cl, or else NAME.cl. Includes are expanded here because drivers disagree on
 * how to quote a search path; #line keeps the true names in their logs.
 */
bool kernel_sources_join(const kernel_sources *all, const char *name, kernel_family family,
                         text_buffer *source, mote_error *err);

#endif
