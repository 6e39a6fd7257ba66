/*
 * Per-row maths is written once, on vfloat. In the gpu family that is a float and a work-item has
 * one row; in the cpu family it is a vector and a work-item has eight. A program that wants one
 * row per item in both defines SCALAR_LANES first.
 *
 * Comparisons give 1 on scalars and -1 on vectors: use them only with &&, || and ?:.
 */
#ifndef MOTE_CL_BASE_LANES_H
#define MOTE_CL_BASE_LANES_H

#include "base/prelude.h"

#include "base/layout.h"

#if defined(FAMILY_CPU) && !defined(SCALAR_LANES)
#define LANES CPU_LANES
typedef float8 vfloat;
typedef int8 vint;
typedef uint8 vuint;
#define as_vfloat as_float8
#define as_vint as_int8
#define as_vuint as_uint8
#define convert_vfloat convert_float8
#define convert_vint convert_int8
#define GLOBAL_LANES GLOBAL8
#define PRIVATE_LANES PRIVATE8
#define LANE_NUMBERS ((int8)(0, 1, 2, 3, 4, 5, 6, 7))
#else
#define LANES 1
typedef float vfloat;
typedef int vint;
typedef uint vuint;
#define as_vfloat as_float
#define as_vint as_int
#define as_vuint as_uint
#define convert_vfloat convert_float
#define convert_vint convert_int
#define GLOBAL_LANES(pointer) (*(pointer))
#define PRIVATE_LANES(pointer) (*(pointer))
#define LANE_NUMBERS 0
#endif

INLINE float float_in(vfloat all, int lane)
{
    union {
        vfloat whole;
        float each[LANES];
    } parts = {all};
    return parts.each[lane];
}

INLINE int int_in(vint all, int lane)
{
    return as_int(float_in(as_vfloat(all), lane));
}

INLINE bool any_lane(vint truth)
{
#if LANES == 1
    return truth;
#else
    long2 halves = as_long2(truth.lo | truth.hi);
    return halves.x | halves.y;
#endif
}

/*
 * This work-item's rows. Lanes past the end stand in for the last row, and its own lane stores
 * after them, so no kernel needs a tail loop.
 */
typedef struct {
    size_t first, count;
} lane_rows;

INLINE lane_rows rows_of_item(size_t count)
{
    lane_rows rows = {get_global_id(0) * LANES, count};
    return rows;
}

INLINE bool has_rows(lane_rows rows)
{
    return rows.first < rows.count;
}

INLINE bool is_whole(lane_rows rows)
{
    return LANES == 1 || rows.first + LANES <= rows.count;
}

INLINE size_t row_of_lane(lane_rows rows, uint lane)
{
    return rows.first + lane < rows.count ? rows.first + lane : rows.count - 1;
}

/* One column of a row-major table that is `width` floats wide. */
INLINE vfloat load_column(global const float *table, lane_rows rows, uint width, uint column)
{
    if (width == 1 && is_whole(rows))
        return GLOBAL_LANES(table + rows.first);
    float values[LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++)
        values[lane] = table[row_of_lane(rows, lane) * width + column];
    return PRIVATE_LANES(values);
}

INLINE void store_column(vfloat value, global float *table, lane_rows rows, uint width, uint column)
{
    if (width == 1 && is_whole(rows)) {
        GLOBAL_LANES(table + rows.first) = value;
        return;
    }
    float values[LANES];
    PRIVATE_LANES(values) = value;
    UNROLL
    for (int lane = LANES - 1; lane >= 0; lane--)
        table[row_of_lane(rows, lane) * width + column] = values[lane];
}

#if LANES > 1
/* Transposes the 4x4 matrix in the low halves, and that in the high. */
INLINE void transpose_halves(float8 v[4])
{
    float8 pairs[4];
    UNROLL
    for (int i = 0; i < 4; i += 2) {
        float16 both = (float16)(v[i], v[i + 1]);
        pairs[i] = both.s08194c5d;
        pairs[i + 1] = both.s2a3b6e7f;
    }
    UNROLL
    for (int i = 0; i < 2; i++) {
        float16 both = (float16)(pairs[i], pairs[i + 2]);
        v[2 * i] = both.s018945cd;
        v[2 * i + 1] = both.s23ab67ef;
    }
}

INLINE void transpose_eight(const float8 rows[8], float8 columns[8])
{
    UNROLL
    for (int i = 0; i < 4; i++) {
        columns[i] = (float8)(rows[i].lo, rows[i + 4].lo);
        columns[i + 4] = (float8)(rows[i].hi, rows[i + 4].hi);
    }
    transpose_halves(columns);
    transpose_halves(columns + 4);
}
#endif

/* Four columns at once, in wide accesses. `width` and `first` are multiples of four. */
#define QUAD_OF_LANE(lane) ((row_of_lane(rows, lane) * width + first) / 4)

INLINE void load_four_columns(vfloat values[4], global const float *table, lane_rows rows,
                              uint width, uint first)
{
    global const float4 *quads = (global const float4 *)table;
#if LANES == 1
    float4 quad = quads[QUAD_OF_LANE(0)];
    values[0] = quad.x;
    values[1] = quad.y;
    values[2] = quad.z;
    values[3] = quad.w;
#else
    UNROLL
    for (uint i = 0; i < 4; i++)
        values[i] = (float8)(quads[QUAD_OF_LANE(i)], quads[QUAD_OF_LANE(i + 4)]);
    transpose_halves(values);
#endif
}

INLINE void store_four_columns(const vfloat values[4], global float *table, lane_rows rows,
                               uint width, uint first)
{
    global float4 *quads = (global float4 *)table;
#if LANES == 1
    quads[QUAD_OF_LANE(0)] = (float4)(values[0], values[1], values[2], values[3]);
#else
    float8 turned[4] = {values[0], values[1], values[2], values[3]};
    transpose_halves(turned);
    UNROLL
    for (int lane = LANES - 1; lane >= 0; lane--)
        quads[QUAD_OF_LANE(lane)] = lane < 4 ? turned[lane % 4].lo : turned[lane % 4].hi;
#endif
}

#endif
