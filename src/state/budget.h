/* How a memory budget is shared between the model, the pictures and the work in flight. */
#ifndef MOTE_STATE_BUDGET_H
#define MOTE_STATE_BUDGET_H

#include "device/device.h"

typedef struct memory_settings {
    uint64_t budget, max_buffer;
    int64_t model_cap;
    int64_t max_pairs;
} memory_settings;

extern const setting_section memory_section;

/*
 * What a method needs of the device, in bytes. Rows are what the model is made of. Pairs are work
 * items that can be taken in batches of any size, down to one for each row.
 */
typedef struct memory_costs {
    uint64_t fixed, per_row, per_pair;
    uint64_t widest_row, widest_pair; /* in any one buffer */
} memory_costs;

/* Leaves room for other programs, the driver and the desktop or, in shared memory, for the host. */
uint64_t budget_for_device(const device_info *info);
/* A budget that the device cannot honour, as after a move to a smaller one, gives way to that. */
uint64_t budget_within_device(uint64_t budget, const device_info *info);

/* The least budget that trains a model of this size. */
uint64_t budget_needed(const memory_costs *costs, uint64_t rows);
/* The likely peak, were there no budget. */
uint64_t budget_expected(const memory_costs *costs, uint64_t rows);
/* The largest model that the budget and the limit on one buffer allow. */
uint32_t budget_row_cap(const memory_costs *costs, uint64_t budget, const device_info *info);
/* How many pairs fit beside a model of this size. */
uint32_t budget_pair_room(const memory_costs *costs, const memory_settings *settings, uint64_t rows,
                          const device_info *info);

#endif
