/* A prefix sum over a work-group, in local memory. */
#ifndef MOTE_CL_OPS_GROUP_SCAN_H
#define MOTE_CL_OPS_GROUP_SCAN_H

#include "base/prelude.h"

#define GROUP_SCAN_WORDS (2 * GROUP_SIZE)

/*
 * Returns the saturated sum of the values of all lower items. Every item must call it, and a
 * barrier must come between one call and the next.
 */
INLINE uint group_scan(uint value, local uint *words, uint *total)
{
    uint item = get_local_id(0);
    /* Two halves take turns, which saves a barrier in each round. */
    uint side = 0;
    words[item] = value;
    local_barrier();
    UNROLL
    for (uint reach = 1; reach < GROUP_SIZE; reach *= 2) {
        if (item >= reach)
            value = add_sat(value, words[side + item - reach]);
        side = GROUP_SIZE - side;
        words[side + item] = value;
        local_barrier();
    }
    *total = words[side + GROUP_SIZE - 1];
    return item ? words[side + item - 1] : 0;
}

/* Spreads an array over the banks, for items that each walk a short run of it. */
#define SPREAD(index) ((index) + (index) / 32)

#endif
