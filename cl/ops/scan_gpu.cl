/* Exclusive prefix sums that saturate, with a work-group per block. */
#include "ops/group_scan.h"

INLINE uint group_sum(global const uint *values, uint count, local uint *words)
{
    uint sum = 0;
    FOR_EACH_LANE (i, count)
        sum = add_sat(sum, values[i]);
    uint total;
    group_scan(sum, words, &total);
    return total;
}

KERNEL scan_sum_blocks(global const uint *values, uint count, global uint *block_sums)
{
    local uint words[GROUP_SCAN_WORDS];
    uint first = get_group_id(0) * GPU_SCAN_BLOCK;
    uint total = group_sum(values + first, min(count - first, (uint)GPU_SCAN_BLOCK), words);
    if (get_local_id(0) == 0)
        block_sums[get_group_id(0)] = total;
}

/* block_sums is unused when there is one block. The total goes to values[count]. */
KERNEL scan_blocks(global uint *values, uint count, global const uint *block_sums)
{
    local uint words[GROUP_SCAN_WORDS];
    local uint block[BLOCK_SCAN_WORDS];
    uint group = get_group_id(0), first = group * GPU_SCAN_BLOCK;
    uint length = min(count - first, (uint)GPU_SCAN_BLOCK);
    bool are_scanned = get_num_groups(0) > GPU_SCAN_FEW_BLOCKS;
    uint start = group_sum(block_sums + (are_scanned ? group : 0), are_scanned ? 1 : group, words);
    uint end = block_scan(values + first, length, start, block, words);
    if (first + length == count && get_local_id(0) == 0)
        values[count] = end;
}
