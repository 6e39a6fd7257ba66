/* A stable radix sort of 32-bit keys with 32-bit values, on the device. */
#ifndef MOTE_OPS_SORT_H
#define MOTE_OPS_SORT_H

#include "ops/scan.h"

enum {
    SORT_BYTES_PER_ITEM = 17 /* four arrays, and at most a byte of digit counts */
};

/* A zeroed one is ready for use. Fill keys and values, sort, and read them back from there. */
typedef struct sorter {
    buffer keys, values;
    buffer spare_keys, spare_values, table;
    scan_scratch scan;
} sorter;

/* Loses the contents if it has to grow. */
void sorter_reserve(device *dev, sorter *items, uint32_t capacity);
/* Orders by the low `bits` bits of the keys; the rest travel along. */
void sorter_sort(device *dev, sorter *items, uint32_t count, uint32_t bits);
void sorter_free(device *dev, sorter *items);

#endif
