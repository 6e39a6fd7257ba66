/* Tables of samples, which networks and encodings read and write; see MLP_BLOCK. */
#ifndef MOTE_CL_OPS_TABLE_H
#define MOTE_CL_OPS_TABLE_H

#include "base/maths.h"
#include "ops/layout.h"

INLINE size_t sample_start(uint height, size_t sample)
{
    return sample / MLP_BLOCK * height * MLP_BLOCK + sample % MLP_BLOCK;
}

/* These take a table plus a sample_start(). A work-item's lanes never straddle a block. */
#define ROW(sample, row) (sample)[(size_t)(row)*MLP_BLOCK]
#define ROW_LANES(sample, row) GLOBAL_LANES(&ROW(sample, row))

/* Which of the lanes' samples, from `first` on, come before the end of a batch. */
INLINE vint are_below(size_t first, uint count)
{
    return LANE_NUMBERS < (int)count - (int)first;
}

INLINE float4 load_three_rows(global const float *sample, uint row)
{
    return (float4)(ROW(sample, row), ROW(sample, row + 1), ROW(sample, row + 2), 0.0f);
}

INLINE void store_three_rows(float4 value, global float *sample, uint row)
{
    ROW(sample, row) = value.x;
    ROW(sample, row + 1) = value.y;
    ROW(sample, row + 2) = value.z;
}

/* Unlike dot(), the same on every driver. */
INLINE float dot_three(float4 a, float4 b)
{
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

#endif
