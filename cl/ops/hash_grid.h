/* The entries of a hash grid's level that surround each lane's sample. */
#ifndef MOTE_CL_OPS_HASH_GRID_H
#define MOTE_CL_OPS_HASH_GRID_H

#include "ops/encoding_layout.h"
#include "ops/table.h"

#define FEATURES (1 << VARIANT % HASH_GRID_VARIANTS)
#define DIMENSIONS (VARIANT / HASH_GRID_VARIANTS)
#define CORNERS (1 << DIMENSIONS)

#if FEATURES == 1
typedef float entry;
#elif FEATURES == 2
typedef float2 entry;
#elif FEATURES == 4
typedef float4 entry;
#else
typedef float8 entry;
#endif

typedef union {
    entry whole;
    float features[FEATURES];
} entry_parts;

/* They are worked out for all lanes at once, and used a lane at a time. */
typedef union {
    vuint whole;
    uint lanes[LANES];
} corner_entries;

typedef union {
    vfloat whole;
    float lanes[LANES];
} corner_values;

typedef struct {
    corner_entries entries[CORNERS];
    corner_values weights[CORNERS];
    vfloat shares[DIMENSIONS][2]; /* of the lower and upper corners along each axis */
} corners;

/* A fine level uses the spatial hash of Instant-NGP (Mueller et al. 2022). */
INLINE void find_corners(global const grid_level *level, global const float *position,
                         corners *found)
{
    const uint primes[HASH_GRID_MAX_DIMENSIONS] = {1, 2654435761U, 805459861U, 3674653429U};
    uint side = level->resolution, size = level->size, dense_stride = 1;
    vuint terms[DIMENSIONS][2];
    UNROLL
    for (int axis = 0; axis < DIMENSIONS; axis++) {
        uint stride = side ? dense_stride : primes[axis];
        vfloat along = fused(within(ROW_LANES(position, axis), 0.0f, 1.0f), level->scale, 0.5f);
        vint whole = convert_vint(along);
        found->shares[axis][1] = along - convert_vfloat(whole);
        found->shares[axis][0] = 1.0f - found->shares[axis][1];
        terms[axis][0] = as_vuint(whole) * stride;
        terms[axis][1] = terms[axis][0] + stride;
        dense_stride *= side;
    }
    UNROLL
    for (int corner = 0; corner < CORNERS; corner++) {
        vuint hash = 0, index = 0;
        vfloat weight = 1.0f;
        UNROLL
        for (int axis = DIMENSIONS - 1; axis >= 0; axis--) {
            hash ^= terms[axis][corner >> axis & 1];
            index += terms[axis][corner >> axis & 1];
            weight *= found->shares[axis][corner >> axis & 1];
        }
        if (side) {
            /* The far faces wrap round. The second bound is for a position that is no number. */
            index = index < size ? index : index - size;
            index = index < size ? index : (vuint)0;
        } else {
            index = hash & (size - 1);
        }
        found->entries[corner].whole = index + level->first;
        found->weights[corner].whole = weight;
    }
}

INLINE entry load_entry_rows(global const float *sample, uint first_row)
{
    entry_parts parts;
    UNROLL
    for (int i = 0; i < FEATURES; i++)
        parts.features[i] = ROW(sample, first_row + i);
    return parts.whole;
}

#endif
