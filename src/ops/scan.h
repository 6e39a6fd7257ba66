/* Prefix sums on the device. */
#ifndef MOTE_OPS_SCAN_H
#define MOTE_OPS_SCAN_H

#include "device/buffer.h"

/* Room for the sums of blocks, and of blocks of those. A zeroed one is ready for use. */
typedef struct scan_scratch {
    buffer levels[3];
} scan_scratch;

/*
 * Replaces `count` 32-bit values by the sums of those before them, and puts the total after the
 * last, so the buffer holds count + 1. Sums stop at UINT32_MAX instead of wrapping.
 */
void scan_in_place(device *dev, buffer *values, uint32_t count, scan_scratch *scratch);
/* Waits for the total of a scan of `count` values. */
bool scan_read_total(device *dev, const buffer *values, uint32_t count, uint32_t *total,
                     mote_error *err);
void scan_scratch_free(device *dev, scan_scratch *scratch);

#endif
