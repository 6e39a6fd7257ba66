#include "geometry/quaternion.h"

#include "base/portable_math.h"

quaternion quaternion_of_axis_angle(vec3 axis, double radians)
{
    return (quaternion){portable_cos(radians / 2), vec3_scale(axis, portable_sin(radians / 2))};
}

/* Shepperd's method. */
quaternion quaternion_of_axes(vec3 x, vec3 y, vec3 z)
{
    /* Row i is the quaternion times four times its component i. The longest is the most precise. */
    const double rows[4][4] = {
        {1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
        {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
        {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
        {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z},
    };
    size_t best = 0;
    for (size_t i = 1; i < 4; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    double scale = 0.5 / sqrt(rows[best][best]);
    return (quaternion){rows[best][0] * scale, vec3_scale(vec3_of(rows[best] + 1), scale)};
}

vec3 quaternion_rotate(quaternion q, vec3 v)
{
    vec3 twice = vec3_scale(vec3_cross(q.v, v), 2 / quaternion_dot(q, q));
    return vec3_add(v, vec3_add(vec3_scale(twice, q.w), vec3_cross(q.v, twice)));
}

void quaternion_to_rows(quaternion q, vec3 rows[3])
{
    double w = q.w, x = q.v.x, y = q.v.y, z = q.v.z, s = 2 / (w * w + x * x + y * y + z * z);
    rows[0] = (vec3){1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)};
    rows[1] = (vec3){s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)};
    rows[2] = (vec3){s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)};
}
