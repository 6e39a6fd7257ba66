#include "geometry/similarity.h"

#include "base/portable_math.h"
#include "geometry/matrix.h"

static const similarity identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {.w = 1}, .scale = 1};

similarity similarity_of_translation(vec3 translation)
{
    similarity transform = identity;
    transform.translation = translation;
    return transform;
}

similarity similarity_of_scale(double scale)
{
    similarity transform = identity;
    transform.scale = scale;
    return transform;
}

similarity similarity_of_axes(vec3 x, vec3 y, vec3 z, double scale, vec3 translation)
{
    return (similarity){{x, y, z}, quaternion_of_axes(x, y, z), scale, translation};
}

/* Exact at multiples of 90. */
static double sine_of_degrees(double degrees)
{
    double angle = remainder(degrees, 360);
    if (fabs(angle) > 90)
        angle = copysign(180, angle) - angle;
    return portable_sin(angle * (M_PI / 180));
}

similarity similarity_of_rotation(vec3 axis, double degrees)
{
    degrees = remainder(degrees, 360);
    double sine = sine_of_degrees(degrees);
    double cosine = sine_of_degrees(degrees + 90);
    similarity transform = identity;
    for (int i = 0; i < 3; i++) {
        vec3 along = vec3_scale(axis, vec3_dot(axis, identity.columns[i]));
        vec3 across = vec3_sub(identity.columns[i], along);
        transform.columns[i] = vec3_add(
            along, vec3_add_scaled(vec3_scale(across, cosine), vec3_cross(axis, across), sine));
    }
    transform.rotation = (quaternion){sine_of_degrees(degrees / 2 + 90),
                                      vec3_scale(axis, sine_of_degrees(degrees / 2))};
    return transform;
}

similarity similarity_between(vec3 from, vec3 to)
{
    vec3 axis = vec3_cross(from, to);
    double sine = vec3_length(axis);
    if (sine > 1e-9)
        return similarity_of_rotation(vec3_unit(axis),
                                      portable_atan2(sine, vec3_dot(from, to)) / M_PI * 180);
    if (vec3_dot(from, to) > 0)
        return identity;
    return similarity_of_rotation(vec3_unit(vec3_cross(to, identity.columns[fabs(to.x) > 0.9])),
                                  180);
}

similarity similarity_inverse_rotation(similarity transform)
{
    vec3 x = transform.columns[0], y = transform.columns[1], z = transform.columns[2];
    return (similarity){{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}},
                        quaternion_conjugate(transform.rotation),
                        .scale = 1};
}

similarity similarity_inverse(similarity transform)
{
    similarity inverse = similarity_inverse_rotation(transform);
    inverse.scale = 1 / transform.scale;
    inverse.translation = vec3_scale(similarity_offset(&inverse, transform.translation), -1);
    return inverse;
}

/* Umeyama 1991. */
similarity similarity_fit(const vec3 *from, const vec3 *to, const double *weights, size_t count)
{
    vec3 source = {0}, target = {0}, covariance[3] = {0};
    double total = 0, variance = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = weights ? weights[i] : 1;
        source = vec3_add_scaled(source, from[i], weight);
        target = vec3_add_scaled(target, to[i], weight);
        total += weight;
    }
    source = vec3_scale(source, 1 / total);
    target = vec3_scale(target, 1 / total);
    for (size_t i = 0; i < count; i++) {
        vec3 offset = vec3_sub(from[i], source);
        vec3 image = vec3_scale(vec3_sub(to[i], target), weights ? weights[i] : 1);
        covariance[0] = vec3_add_scaled(covariance[0], image, offset.x);
        covariance[1] = vec3_add_scaled(covariance[1], image, offset.y);
        covariance[2] = vec3_add_scaled(covariance[2], image, offset.z);
        variance += (weights ? weights[i] : 1) * vec3_dot(offset, offset);
    }
    vec3 turn[3];
    double agreement = nearest_rotation(covariance, turn);
    similarity fitted = similarity_of_axes(turn[0], turn[1], turn[2],
                                           variance > 0 ? agreement / variance : 0, (vec3){0});
    fitted.translation = vec3_sub(target, similarity_offset(&fitted, source));
    return fitted;
}

similarity similarity_then(similarity first, similarity second)
{
    similarity both = {.rotation = quaternion_product(second.rotation, first.rotation),
                       .scale = first.scale * second.scale,
                       .translation = similarity_point(&second, first.translation)};
    for (int i = 0; i < 3; i++)
        both.columns[i] = similarity_direction(&second, first.columns[i]);
    return both;
}

/* A rotation and its inverse leave rounding in the matrix, far below what a float could show. */
bool similarity_rotates(const similarity *transform)
{
    for (int i = 0; i < 3; i++)
        if (vec3_distance(transform->columns[i], identity.columns[i]) > 1e-14)
            return true;
    return false;
}

bool similarity_moves(const similarity *transform)
{
    return similarity_rotates(transform) || fabs(transform->scale - 1) > 1e-14 ||
           vec3_length(transform->translation) > 1e-6;
}
