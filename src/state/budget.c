#include "state/budget.h"

#include "base/alloc.h"
#include "state/state.h"

#define MIB (UINT64_C(1) << 20)
#define DRIVER_ROOM (600 * MIB)
/* Worth trying on a full device, since some drivers move other programs' memory out. */
#define LEAST_BUDGET (256 * MIB)

enum {
    /* Counters, and tables that are rounded up. */
    SMALL_BUFFERS = 64 << 10,
    /* Kept free at the cap. One would do, at the price of twice as many bands. */
    RESERVED_PAIRS_PER_ROW = 2,
    TYPICAL_PAIRS_PER_ROW = 10,
};

static const setting settings_table[] = {
    {SETTING(memory_settings, budget, SIZE, "auto"), RANGE(1, 0x1p50),
     .flags = SETTING_AUTO | SETTING_LOCAL,
     .help = "The most device memory that buffers may take (--max-memory). With auto, a GPU's own "
             "memory less a tenth or 600 MiB, whichever is more; or half of memory that is shared "
             "with the host. It is less if other programs leave less free."},
    {SETTING(memory_settings, max_buffer, SIZE, "auto"), RANGE(1, 0x1p50),
     .flags = SETTING_AUTO | SETTING_LOCAL,
     .help = "The size to which any one of the model's arrays may grow. With auto, the device's "
             "limit."},
    {SETTING(memory_settings, model_cap, INTEGER, "0"), RANGE(0, STATE_MAX_ROWS),
     .flags = SETTING_RECORD | SETTING_LOCAL,
     .help = "The model size at which growth stops, so that the budget holds. It follows from the "
             "budget, memory.max_buffer, the size of the photos and the kernel family."},
    {SETTING(memory_settings, max_pairs, INTEGER, "268435456"), RANGE(1, 1 << 30),
     .flags = SETTING_LOCAL,
     .help = "The most splat-tile pairs held at once, if the budget allows as many. A view with "
             "more is drawn in bands, which never changes a result."},
};

const setting_section memory_section = {"memory", "Device memory.", settings_table,
                                        COUNT_OF(settings_table)};

/* To three binary digits, so that a like load gives the same budget, and so the same cap. */
static uint64_t rounded_down(uint64_t bytes)
{
    uint64_t unit = 1;
    while (bytes / unit >= 8)
        unit *= 2;
    return bytes / unit * unit;
}

uint64_t budget_for_device(const device_info *info)
{
    uint64_t half = info->memory / 2;
    uint64_t headroom = info->shares_host_memory ? half : MAX(info->memory / 10, DRIVER_ROOM);
    uint64_t budget = info->memory - MIN(headroom, half);
    uint64_t unused = info->free_memory - MIN(DRIVER_ROOM, info->free_memory / 2);
    if (info->free_memory && unused < budget)
        budget = MIN(MAX(rounded_down(unused), LEAST_BUDGET), budget);
    return budget / MAX(info->host_sharers, 1) / MIB * MIB;
}

uint64_t budget_within_device(uint64_t budget, const device_info *info)
{
    return budget <= info->memory ? budget : budget_for_device(info);
}

static uint64_t bytes_for(const memory_costs *costs, uint64_t rows, uint64_t pairs_per_row)
{
    return size_add(size_add(costs->fixed, SMALL_BUFFERS),
                    size_mul(rows, costs->per_row + pairs_per_row * costs->per_pair));
}

uint64_t budget_needed(const memory_costs *costs, uint64_t rows)
{
    return bytes_for(costs, rows, RESERVED_PAIRS_PER_ROW);
}

uint64_t budget_expected(const memory_costs *costs, uint64_t rows)
{
    return bytes_for(costs, rows, TYPICAL_PAIRS_PER_ROW);
}

static uint64_t left_of(uint64_t budget, uint64_t used)
{
    return budget > used ? budget - used : 0;
}

uint32_t budget_row_cap(const memory_costs *costs, uint64_t budget, const device_info *info)
{
    uint64_t rows = left_of(budget, budget_needed(costs, 0)) /
                    (costs->per_row + RESERVED_PAIRS_PER_ROW * costs->per_pair);
    uint64_t in_one_buffer = info->max_buffer / MAX(costs->widest_row, costs->widest_pair);
    return (uint32_t)MIN(MIN(rows, in_one_buffer), STATE_MAX_ROWS);
}

uint32_t budget_pair_room(const memory_costs *costs, const memory_settings *settings, uint64_t rows,
                          const device_info *info)
{
    if (!costs->per_pair)
        return (uint32_t)settings->max_pairs;
    uint64_t pairs = left_of(settings->budget, bytes_for(costs, rows, 0)) / costs->per_pair;
    pairs = MIN(MAX(pairs, rows), info->max_buffer / costs->widest_pair);
    return (uint32_t)MIN(pairs, (uint64_t)settings->max_pairs);
}
