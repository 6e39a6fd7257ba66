/* Where a point lies in the occupancy cascades. */
#ifndef MOTE_CL_METHODS_NGP_CASCADES_H
#define MOTE_CL_METHODS_NGP_CASCADES_H

#include "base/maths.h"
#include "methods/ngp/layout.h"
#include "rays/blocks.h"

typedef struct {
    vfloat at[3]; /* in the cells of its cascade */
    vint cell[3];
    vfloat per_length; /* cells in a unit of length */
    vint block, bit;
} cascade_cell;

INLINE cascade_cell find_cell(cascade_shape shape, const vfloat place[3])
{
    cascade_cell own;
    vfloat reach =
        at_least(at_least(magnitude(place[0]), magnitude(place[1])), magnitude(place[2]));
    /* The exponent of a reach from a half up to one is 126. */
    vint cascade = (as_vint(reach) >> 23) - 125;
    cascade = min(max(cascade, (vint)0), (vint)((int)shape.count - 1));
    vfloat cells = (float)shape.resolution;
    own.per_length = cells * as_vfloat((127 - cascade) << 23);
    own.block = cascade;
    own.bit = 0;
    UNROLL
    for (int axis = 2; axis >= 0; axis--) {
        vfloat at = fma(place[axis], own.per_length, 0.5f * cells);
        own.at[axis] = at = at > 0.0f ? at : (vfloat)0.0f;
        own.cell[axis] = convert_vint(at < cells - 1.0f ? at : cells - 1.0f);
        own.block = own.block * (int)(shape.resolution / BLOCK_SIDE) + (own.cell[axis] >> 2);
        own.bit = own.bit << 2 | (own.cell[axis] & 3);
    }
    return own;
}

#endif
