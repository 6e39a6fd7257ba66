/* Similarity transforms: a rotation about zero, a uniform scale, and then a translation. */
#ifndef MOTE_GEOMETRY_SIMILARITY_H
#define MOTE_GEOMETRY_SIMILARITY_H

#include "geometry/quaternion.h"

typedef struct similarity {
    /* The rotation is held both ways, because only the matrix is exact for quarter turns. */
    vec3 columns[3];
    quaternion rotation;
    double scale;
    vec3 translation;
} similarity;

similarity similarity_of_translation(vec3 translation);
similarity similarity_of_scale(double scale);
/* `x`, `y` and `z` are the columns of its rotation. */
similarity similarity_of_axes(vec3 x, vec3 y, vec3 z, double scale, vec3 translation);
/* By the right-hand rule, about a unit axis. */
similarity similarity_of_rotation(vec3 axis, double degrees);
/* The shortest rotation from one unit vector to another. */
similarity similarity_between(vec3 from, vec3 to);
/* The inverse of its rotation alone. */
similarity similarity_inverse_rotation(similarity transform);
similarity similarity_inverse(similarity transform);
/* Takes one set of points nearest to another, by weighted least squares. Weights may be NULL. */
similarity similarity_fit(const vec3 *from, const vec3 *to, const double *weights, size_t count);
similarity similarity_then(similarity first, similarity second);

bool similarity_rotates(const similarity *transform);
/* Whether it differs from the identity by more than rounding. */
bool similarity_moves(const similarity *transform);

/* The rotation alone. */
static inline vec3 similarity_direction(const similarity *transform, vec3 v)
{
    return vec3_combine(transform->columns, v);
}

/* The rotation and the scale. */
static inline vec3 similarity_offset(const similarity *transform, vec3 offset)
{
    return vec3_scale(similarity_direction(transform, offset), transform->scale);
}

static inline vec3 similarity_point(const similarity *transform, vec3 point)
{
    return vec3_add(similarity_offset(transform, point), transform->translation);
}

#endif
