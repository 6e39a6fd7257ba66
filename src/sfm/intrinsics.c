#include "sfm/intrinsics.h"

#include "base/portable_math.h"

#include <string.h>

enum {
    NEWTON_STEPS = 10
};

/* In diagonals. */
#define USUAL_FOCAL 0.75
#define USUAL_FISHEYE_FOCAL 0.35

bool intrinsics_can_refine(const colmap_camera_model *model)
{
    return model->parameter_count <= INTRINSIC_COUNT &&
           (model->lens == LENS_PERSPECTIVE || model->lens == LENS_FISHEYE ||
            model->lens == LENS_EQUIRECTANGULAR);
}

void intrinsics_reset(intrinsics *cam, double focal)
{
    const double values[INTRINSIC_COUNT] = {cam->model->focal_count ? focal
                                                                    : cam->width / (2 * M_PI),
                                            1, cam->width / 2.0, cam->height / 2.0};
    memcpy(cam->values, values, sizeof values);
}

double intrinsics_diagonal(const intrinsics *cam)
{
    return vec3_length((vec3){cam->width, cam->height, 0});
}

double intrinsics_likely_focal(const intrinsics *cam)
{
    if (cam->guessed_focal > 0)
        return cam->guessed_focal;
    if (cam->stated_focal > 0)
        return cam->stated_focal;
    return intrinsics_diagonal(cam) *
           (cam->model->lens == LENS_FISHEYE ? USUAL_FISHEYE_FOCAL : USUAL_FOCAL);
}

bool intrinsics_has(const intrinsics *cam, size_t value)
{
    size_t focals = cam->model->focal_count;
    return focals && (value == INTRINSIC_ASPECT ? focals == 2
                                                : value < cam->model->parameter_count + 2 - focals);
}

void intrinsics_list_parameters(const intrinsics *cam, double parameters[COLMAP_MAX_PARAMETERS])
{
    const double *values = cam->values;
    parameters[0] = cam->width;
    parameters[1] = cam->height;
    for (size_t i = 0, count = 0; i < INTRINSIC_COUNT; i++)
        if (intrinsics_has(cam, i))
            parameters[count++] = values[i] * (i == INTRINSIC_ASPECT ? values[INTRINSIC_FOCAL] : 1);
}

/* In focal lengths from the principal point. */
typedef struct distortion {
    double at[2], by_ideal[2][2], by_term[2][4];
} distortion;

static distortion distort(const intrinsics *cam, double u, double v)
{
    const double *k = cam->values + INTRINSIC_DISTORTION;
    bool is_fisheye = cam->model->lens == LENS_FISHEYE;
    double k3 = is_fisheye ? k[2] : 0, k4 = is_fisheye ? k[3] : 0;
    double p1 = is_fisheye ? 0 : k[2], p2 = is_fisheye ? 0 : k[3];
    double r2 = u * u + v * v, r4 = r2 * r2, uv = 2 * u * v;
    double factor = 1 + r2 * (k[0] + r2 * (k[1] + r2 * (k3 + r2 * k4)));
    double growth = 2 * (k[0] + r2 * (2 * k[1] + r2 * (3 * k3 + r2 * 4 * k4)));
    double mixed = growth * u * v + 2 * (p1 * u + p2 * v);
    return (distortion){
        {u * factor + p1 * uv + p2 * (r2 + 2 * u * u),
         v * factor + p2 * uv + p1 * (r2 + 2 * v * v)},
        {{factor + growth * u * u + 2 * p1 * v + 6 * p2 * u, mixed},
         {mixed, factor + growth * v * v + 2 * p2 * u + 6 * p1 * v}},
        {{u * r2, u * r4, is_fisheye ? u * r4 * r2 : uv, is_fisheye ? u * r4 * r4 : r2 + 2 * u * u},
         {v * r2, v * r4, is_fisheye ? v * r4 * r2 : r2 + 2 * v * v,
          is_fisheye ? v * r4 * r4 : uv}}};
}

/* The ideal point is the ray's x and y times this. */
static double ideal_scale(const intrinsics *cam, vec3 ray, vec3 *gradient)
{
    double across = ray.x * ray.x + ray.y * ray.y, whole = across + ray.z * ray.z;
    if (cam->model->lens != LENS_FISHEYE || across < 1e-12 * whole) {
        double scale = 1 / ray.z;
        *gradient = (vec3){0, 0, -scale * scale};
        return scale;
    }
    double scale = portable_atan2(sqrt(across), ray.z) / sqrt(across);
    double outward = (ray.z / whole - scale) / across;
    *gradient = (vec3){ray.x * outward, ray.y * outward, -1 / whole};
    return scale;
}

bool intrinsics_project(const intrinsics *cam, vec3 ray, projection *seen)
{
    const double *values = cam->values;
    vec3 gradient;
    double scale = ideal_scale(cam, ray, &gradient);
    TRY(scale > 0 && isfinite(scale));
    distortion bent = distort(cam, ray.x * scale, ray.y * scale);
    for (size_t axis = 0; axis < 2; axis++) {
        double stretch = axis ? values[INTRINSIC_ASPECT] : 1,
               focal = values[INTRINSIC_FOCAL] * stretch;
        double by_u = focal * bent.by_ideal[axis][0], by_v = focal * bent.by_ideal[axis][1];
        double *by_value = seen->by_value[axis];
        seen->pixel[axis] = focal * bent.at[axis] + values[INTRINSIC_CENTRE_X + axis];
        seen->by_ray[axis] = vec3_add_scaled((vec3){by_u * scale, by_v * scale, 0}, gradient,
                                             by_u * ray.x + by_v * ray.y);
        by_value[INTRINSIC_FOCAL] = stretch * bent.at[axis];
        by_value[INTRINSIC_ASPECT] = axis ? values[INTRINSIC_FOCAL] * bent.at[axis] : 0;
        by_value[INTRINSIC_CENTRE_X] = axis == 0;
        by_value[INTRINSIC_CENTRE_Y] = axis == 1;
        for (size_t term = 0; term < 4; term++)
            by_value[INTRINSIC_DISTORTION + term] = focal * bent.by_term[axis][term];
    }
    return true;
}

/* By Newton's method, which stops where the distortion folds back. */
static void undistort(const intrinsics *cam, double *u, double *v)
{
    const double wanted[] = {*u, *v};
    for (int step = 0; step < NEWTON_STEPS; step++) {
        distortion bent = distort(cam, *u, *v);
        double(*slopes)[2] = bent.by_ideal;
        double x = wanted[0] - bent.at[0], y = wanted[1] - bent.at[1];
        double determinant = slopes[0][0] * slopes[1][1] - slopes[0][1] * slopes[1][0];
        if (x * x + y * y < 1e-18 || !(determinant > 0.01))
            return;
        *u += (slopes[1][1] * x - slopes[0][1] * y) / determinant;
        *v += (slopes[0][0] * y - slopes[1][0] * x) / determinant;
    }
}

vec3 intrinsics_ray(const intrinsics *cam, double x, double y)
{
    const double *values = cam->values;
    double u = (x - values[INTRINSIC_CENTRE_X]) / values[INTRINSIC_FOCAL];
    double v =
        (y - values[INTRINSIC_CENTRE_Y]) / (values[INTRINSIC_FOCAL] * values[INTRINSIC_ASPECT]);
    if (cam->model->lens == LENS_EQUIRECTANGULAR) {
        double latitude = (y / cam->height - 0.5) * M_PI, level = portable_cos(latitude);
        return (vec3){level * portable_sin(u), portable_sin(latitude), level * portable_cos(u)};
    }
    undistort(cam, &u, &v);
    double angle = sqrt(u * u + v * v);
    if (cam->model->lens != LENS_FISHEYE || angle == 0)
        return vec3_unit((vec3){u, v, 1});
    double scale = portable_sin(angle) / angle;
    return (vec3){u * scale, v * scale, portable_cos(angle)};
}
