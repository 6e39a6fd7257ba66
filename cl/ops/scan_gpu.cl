/* Exclusive prefix sums that saturate, with a work-group per block. */
#include "ops/blocks.h"
#include "ops/group_scan.h"

#define RUN (GPU_SCAN_BLOCK / GROUP_SIZE)

KERNEL scan_sum_blocks(global const uint *values, uint count, global uint *block_sums)
{
    local uint words[GROUP_SCAN_WORDS];
    uint first = get_group_id(0) * GPU_SCAN_BLOCK;
    uint length = min(count - first, (uint)GPU_SCAN_BLOCK);
    uint sum = 0;
    FOR_EACH_LANE (i, length)
        sum = add_sat(sum, values[first + i]);
    uint total;
    group_scan(sum, words, &total);
    if (get_local_id(0) == 0)
        block_sums[get_group_id(0)] = total;
}

/* block_starts is unused when there is one block. The total goes to values[count]. */
KERNEL scan_blocks(global uint *values, uint count, global const uint *block_starts)
{
    local uint words[GROUP_SCAN_WORDS];
    local uint block[SPREAD(GPU_SCAN_BLOCK)];
    uint first = get_group_id(0) * GPU_SCAN_BLOCK;
    uint length = min(count - first, (uint)GPU_SCAN_BLOCK);
    uint start = first ? block_starts[get_group_id(0)] : 0;

    /* Memory is read and written across the items; each item then sums a run of its own. */
    FOR_EACH_LANE (i, GPU_SCAN_BLOCK)
        block[SPREAD(i)] = i < length ? values[first + i] : 0;
    local_barrier();

    uint run = get_local_id(0) * RUN;
    uint sum = 0;
    for (uint i = 0; i < RUN; i++)
        sum = add_sat(sum, block[SPREAD(run + i)]);
    uint total;
    sum = add_sat(start, group_scan(sum, words, &total));
    for (uint i = 0; i < RUN; i++) {
        uint value = block[SPREAD(run + i)];
        block[SPREAD(run + i)] = sum;
        sum = add_sat(sum, value);
    }
    local_barrier();

    FOR_EACH_LANE (i, length)
        values[first + i] = block[SPREAD(i)];
    if (first + length == count && get_local_id(0) == 0)
        values[count] = add_sat(start, total);
}
