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

#endif
