/* Finds kernel sources, and joins them with what they include. */
#ifndef MOTE_DEVICE_KERNEL_SOURCE_H
#define MOTE_DEVICE_KERNEL_SOURCE_H

#include "base/text.h"
#include "device/device_list.h"

/*
 * Appends NAME_FAMILY.cl, or else NAME.cl. Includes are expanded here because drivers disagree on
 * how to quote a search path; #line keeps the true names in their logs.
 */
bool kernel_source_load(const char *name, kernel_family family, text_buffer *source,
                        mote_error *err);

/* Kernels are built when first launched; this finds a broken installation before work begins. */
bool kernel_source_expect_installed(mote_error *err);

#endif
