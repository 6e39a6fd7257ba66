/* What both families do with the entries of a hash grid's level that surround a sample. */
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

/* One lane's features, into its rows from `first` on. */
INLINE void interpolate(const corners *found, uint lane, global const entry *entries,
                        global float *first)
{
    entry_parts sum = {(entry)0.0f};
    UNROLL
    for (int corner = 0; corner < CORNERS; corner++)
        sum.whole = fma(entries[found->entries[corner].lanes[lane]],
                        (entry)found->weights[corner].lanes[lane], sum.whole);
    UNROLL
    for (int i = 0; i < FEATURES; i++)
        ROW(first, i) = sum.features[i];
}

INLINE void gather_features(global const entry *entries, const corner_entries *at,
                            vfloat features[FEATURES])
{
#if LANES > 1 && FEATURES >= 4
    UNROLL
    for (int quad = 0; quad < FEATURES / 4; quad++) {
        UNROLL
        for (int i = 0; i < 4; i++)
            features[4 * quad + i] =
                (float8)(((global const float4 *)(entries + at->lanes[i]))[quad],
                         ((global const float4 *)(entries + at->lanes[i + 4]))[quad]);
        transpose_halves(&features[(size_t)4 * quad]);
    }
#else
    corner_values values[FEATURES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        entry_parts own = {entries[at->lanes[lane]]};
        UNROLL
        for (int i = 0; i < FEATURES; i++)
            values[i].lanes[lane] = own.features[i];
    }
    UNROLL
    for (int i = 0; i < FEATURES; i++)
        features[i] = values[i].whole;
#endif
}

/* Adds a level's part of the gradient by position, from the rows of that by its features. */
INLINE void add_slopes(const corners *found, float scale, global const entry *entries,
                       global const float *d_features, vfloat sums[DIMENSIONS])
{
    UNROLL
    for (int corner = 0; corner < CORNERS; corner++) {
        vfloat features[FEATURES], d_weight = 0.0f;
        gather_features(entries, &found->entries[corner], features);
        UNROLL
        for (int i = 0; i < FEATURES; i++)
            d_weight += features[i] * ROW_LANES(d_features, i);
        UNROLL
        for (int axis = 0; axis < DIMENSIONS; axis++) {
            vfloat across = 1.0f;
            UNROLL
            for (int other = 0; other < DIMENSIONS; other++)
                if (other != axis)
                    across *= found->shares[other][corner >> other & 1];
            sums[axis] =
                fused(across * (corner >> axis & 1 ? scale : -scale), d_weight, sums[axis]);
        }
    }
}

/* Outside the box, the features are those of the nearest face. */
INLINE void store_slopes(const vfloat sums[DIMENSIONS], global float *sample, encoding_rows rows)
{
    UNROLL
    for (int axis = 0; axis < DIMENSIONS; axis++) {
        vfloat position = ROW_LANES(sample, rows.inputs + axis);
        ROW_LANES(sample, rows.d_inputs + axis) =
            position < 0.0f || position > 1.0f ? (vfloat)0.0f : sums[axis];
    }
}

#endif
