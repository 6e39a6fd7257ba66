/* Where a point lies in the occupancy cascades. */
#ifndef MOTE_CL_METHODS_NGP_CASCADES_H
#define MOTE_CL_METHODS_NGP_CASCADES_H

#include "base/maths.h"
#include "methods/ngp/layout.h"
#include "rays/blocks.h"

typedef struct {
    float4 at; /* in the cells of its cascade */
    int4 cell;
    float per_length; /* cells in a unit of length */
    int block, bit;
} cascade_cell;

INLINE cascade_cell find_cell(cascade_shape shape, float4 place)
{
    cascade_cell own;
    float reach = at_least(at_least(magnitude(place.x), magnitude(place.y)), magnitude(place.z));
    /* The exponent of a reach from a half up to one is 126. */
    int cascade = min(max((as_int(reach) >> 23) - 125, 0), (int)shape.count - 1);
    float cells = (float)shape.resolution;
    own.per_length = cells * as_float((127 - cascade) << 23);
    own.at = fma(place, (float4)own.per_length, (float4)(0.5f * cells));
    own.at = own.at > 0.0f ? own.at : (float4)0.0f;
    own.cell = convert_int4(own.at < cells - 1 ? own.at : (float4)(cells - 1));
    int side = (int)shape.resolution / BLOCK_SIDE;
    int4 block = own.cell >> 2, inner = own.cell & 3;
    own.block = ((cascade * side + block.z) * side + block.y) * side + block.x;
    own.bit = inner.z << 4 | inner.y << 2 | inner.x;
    return own;
}

#endif
