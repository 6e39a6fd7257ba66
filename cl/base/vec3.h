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
    return make_vec3(load_column(table, rows, 3, 0), load_column(table, rows, 3, 1),
                     load_column(table, rows, 3, 2));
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
    return unit_rotation(load_column(table, rows, 4, 0),
                         make_vec3(load_column(table, rows, 4, 1), load_column(table, rows, 4, 2),
                                   load_column(table, rows, 4, 3)));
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
