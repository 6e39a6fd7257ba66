/* Points, directions and rotations, with a lane per row. */
#ifndef MOTE_CL_BASE_VEC3_H
#define MOTE_CL_BASE_VEC3_H

#include "base/maths.h"

typedef struct {
    vfloat x, y, z;
} vec3;

INLINE vec3 make_vec3(vfloat x, vfloat y, vfloat z)
{
    vec3 v = {x, y, z};
    return v;
}

INLINE vec3 load_vec3(global const float *table, lane_rows rows)
{
#if LANES > 1
    if (is_whole(rows)) {
        global const float *first = table + 3 * rows.first;
        float16 head = (float16)(GLOBAL8(first), GLOBAL8(first + 8));
        float8 tail = GLOBAL8(first + 16);
        return make_vec3((float8)(head.s0369, head.scf, tail.s25),
                         (float8)(head.s147a, head.sd, tail.s036),
                         (float8)(head.s258b, head.se, tail.s147));
    }
#endif
    return make_vec3(load_column(table, rows, 3, 0), load_column(table, rows, 3, 1),
                     load_column(table, rows, 3, 2));
}

INLINE void store_vec3(vec3 v, global float *table, lane_rows rows)
{
#if LANES > 1
    if (is_whole(rows)) {
        global float *first = table + 3 * rows.first;
        GLOBAL8(first) = (float8)(v.x.s0, v.y.s0, v.z.s0, v.x.s1, v.y.s1, v.z.s1, v.x.s2, v.y.s2);
        GLOBAL8(first + 8) =
            (float8)(v.z.s2, v.x.s3, v.y.s3, v.z.s3, v.x.s4, v.y.s4, v.z.s4, v.x.s5);
        GLOBAL8(first + 16) =
            (float8)(v.y.s5, v.z.s5, v.x.s6, v.y.s6, v.z.s6, v.x.s7, v.y.s7, v.z.s7);
        return;
    }
#endif
    store_column(v.x, table, rows, 3, 0);
    store_column(v.y, table, rows, 3, 1);
    store_column(v.z, table, rows, 3, 2);
}

INLINE vec3 vec3_add(vec3 a, vec3 b)
{
    return make_vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

INLINE vec3 vec3_scale(vec3 a, vfloat factor)
{
    return make_vec3(a.x * factor, a.y * factor, a.z * factor);
}

INLINE vfloat vec3_dot(vec3 a, vec3 b)
{
    return fused(a.x, b.x, fused(a.y, b.y, a.z * b.z));
}

INLINE vec3 vec3_cross(vec3 a, vec3 b)
{
    return make_vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

typedef struct {
    vfloat w;
    vec3 v;
    vfloat inverse_length; /* of the quaternion as stored */
} unit_quaternion;

INLINE unit_quaternion unit_rotation(vfloat w, vec3 v)
{
    vfloat inverse_length = quotient(1.0f, sqrt(fused(w, w, vec3_dot(v, v))));
    unit_quaternion q = {w * inverse_length, vec3_scale(v, inverse_length), inverse_length};
    return q;
}

INLINE unit_quaternion load_rotation(global const float *table, lane_rows rows)
{
    vfloat q[4];
    load_four_columns(q, table, rows, 4, 0);
    return unit_rotation(q[0], make_vec3(q[1], q[2], q[3]));
}

/* Where the rotation takes the x, y and z axes. */
INLINE void rotated_axes(unit_quaternion q, vec3 axes[3])
{
    vfloat w = q.w, x = q.v.x, y = q.v.y, z = q.v.z;
    axes[0] = make_vec3(1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y));
    axes[1] = make_vec3(2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x));
    axes[2] = make_vec3(2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y));
}

#endif
