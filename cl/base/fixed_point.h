/*
 * Sums that many work-groups share. Integer addition gives the same total in any order, which
 * float addition does not. A cell is a 64-bit integer kept as two words, the low one first.
 */
#ifndef MOTE_CL_BASE_FIXED_POINT_H
#define MOTE_CL_BASE_FIXED_POINT_H

#include "base/prelude.h"

#ifdef USE_LONG_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

/* `units` is already scaled. */
INLINE void fixed_add(volatile global uint *cell, float units)
{
    ulong amount = (ulong)convert_long_sat_rte(units);
#ifdef USE_LONG_ATOMICS
    if (amount)
        atom_add((volatile global ulong *)cell, amount);
#else
    /* This needs no extension, but the item must wait for the first result to learn the carry. */
    uint low = (uint)amount;
    uint high = (uint)(amount >> 32);
    if (low)
        high += atomic_add(cell, low) > ~low;
    if (high)
        atomic_add(cell + 1, high);
#endif
}

#endif
