/* 3x3 matrices, most of them rotations, and poses. */
#ifndef MOTE_SFM_ROTATION_H
#define MOTE_SFM_ROTATION_H

#include "geometry/quaternion.h"

#define DEGREE (M_PI / 180)

typedef struct mat3 {
    vec3 rows[3];
} mat3;

#define MAT3_IDENTITY ((mat3){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

static inline vec3 mat3_apply(const mat3 *m, vec3 v)
{
    return vec3_dots(m->rows, v);
}

static inline vec3 mat3_apply_transposed(const mat3 *m, vec3 v)
{
    return vec3_combine(m->rows, v);
}

static inline mat3 mat3_transposed(mat3 m)
{
    const vec3 *r = m.rows;
    return (mat3){{{r[0].x, r[1].x, r[2].x}, {r[0].y, r[1].y, r[2].y}, {r[0].z, r[1].z, r[2].z}}};
}

static inline mat3 mat3_product(mat3 a, mat3 b)
{
    return (mat3){{vec3_combine(b.rows, a.rows[0]), vec3_combine(b.rows, a.rows[1]),
                   vec3_combine(b.rows, a.rows[2])}};
}

/* To first order, the rotation by the vector's length about it. */
static inline mat3 rotation_of_step(vec3 step)
{
    mat3 turn;
    quaternion_to_rows((quaternion){1, vec3_scale(step, 0.5)}, turn.rows);
    return turn;
}

static inline quaternion rotation_quaternion(mat3 turn)
{
    mat3 columns = mat3_transposed(turn);
    return quaternion_of_axes(columns.rows[0], columns.rows[1], columns.rows[2]);
}

/* Along its axis, and twice the sine of half its angle long. */
static inline vec3 rotation_step(mat3 turn)
{
    quaternion q = rotation_quaternion(turn);
    return vec3_scale(q.v, copysign(2, q.w) / sqrt(quaternion_dot(q, q)));
}

/* About the angle between them, if that is small. */
static inline double rotation_distance(mat3 a, mat3 b)
{
    return vec3_length(rotation_step(mat3_product(a, mat3_transposed(b))));
}

typedef struct pose {
    mat3 rotation; /* from the world's axes to the camera's */
    vec3 centre;
} pose;

static inline vec3 pose_point(const pose *at, vec3 point)
{
    return mat3_apply(&at->rotation, vec3_sub(point, at->centre));
}

typedef struct ray_pair {
    vec3 a, b;
} ray_pair;

/* The square of the chord from a unit ray to the direction of an offset. */
static inline double ray_error(vec3 ray, vec3 offset)
{
    return 2 - 2 * vec3_dot(ray, vec3_unit(offset));
}

#endif
