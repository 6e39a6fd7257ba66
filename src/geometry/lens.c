#include "geometry/lens.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/portable_math.h"

#include <string.h>

enum {
    ANGLE_STEPS = 360, /* in the search for where a lens folds over */
    NEWTON_STEPS = 20,
};

/* Normalised image coordinates: focal lengths from the principal point. */
typedef struct image_point {
    double u, v;
} image_point;

static double distance_from_axis(vec3 ray)
{
    return sqrt(ray.x * ray.x + ray.y * ray.y);
}

/* The point at this radius in the ray's direction from the optical axis. */
static image_point at_radius(vec3 ray, double radius)
{
    double across = distance_from_axis(ray);
    double scale = across > 0 ? radius / across : 0;
    return (image_point){ray.x * scale, ray.y * scale};
}

/* Tangential (p1, p2) and thin-prism distortion. */
static image_point tangential_and_prism(const lens_model *lens, image_point at)
{
    double u = at.u, v = at.v, r2 = u * u + v * v;
    const double *s = lens->prism;
    return (image_point){
        2 * lens->p1 * u * v + lens->p2 * (r2 + 2 * u * u) + r2 * (s[0] + r2 * s[1]),
        2 * lens->p2 * u * v + lens->p1 * (r2 + 2 * v * v) + r2 * (s[2] + r2 * s[3])};
}

static image_point through_fisheye(const lens_model *lens, vec3 ray)
{
    double angle = portable_atan2(distance_from_axis(ray), ray.z);
    double a2 = angle * angle, a4 = a2 * a2;
    double factor =
        lens_radial_factor(lens, a2) + a4 * a4 * a2 * (lens->higher[0] + a2 * lens->higher[1]);
    image_point ideal = at_radius(ray, angle);
    image_point distorted = {ideal.u * factor, ideal.v * factor};
    image_point added =
        tangential_and_prism(lens, lens->kind == LENS_FISHEYE_624 ? distorted : ideal);
    return (image_point){distorted.u + added.u, distorted.v + added.v};
}

/* The polynomial maps radius to angle, so Newton's method inverts it. Its linear term is 1. */
static bool through_f_theta(const double c[5], vec3 ray, image_point *point)
{
    double angle = portable_atan2(distance_from_axis(ray), ray.z);
    double r = angle;
    for (int i = 0; i < NEWTON_STEPS; i++) {
        double excess = c[0] + r * (c[1] + r * (c[2] + r * (c[3] + r * c[4]))) - angle;
        double slope = c[1] + r * (2 * c[2] + r * (3 * c[3] + r * 4 * c[4]));
        TRY(slope > 0);
        r -= excess / slope;
        if (fabs(excess) < 1e-10) {
            *point = at_radius(ray, fmax(r, 0));
            return true;
        }
    }
    return false;
}

static bool divide_by_depth(vec3 ray, double depth, image_point *point)
{
    TRY(depth > 0);
    *point = (image_point){ray.x / depth, ray.y / depth};
    return true;
}

static bool distort(const lens_model *lens, vec3 ray, image_point *point)
{
    const double *shape = lens->shape;
    double r2 = ray.x * ray.x + ray.y * ray.y;
    switch (lens->kind) {
    case LENS_FISHEYE:
    case LENS_FISHEYE_624:
        *point = through_fisheye(lens, ray);
        return true;
    case LENS_F_THETA:
        return through_f_theta(shape, ray, point);
    case LENS_FIELD_OF_VIEW:
        if (fabs(shape[0]) < 1e-8)
            break;
        *point = at_radius(ray, portable_atan2(2 * sqrt(r2) * portable_tan(shape[0] / 2), ray.z) /
                                    shape[0]);
        return true;
    case LENS_DIVISION:
        return divide_by_depth(ray, (ray.z + sqrt(ray.z * ray.z - 4 * shape[0] * r2)) / 2, point);
    case LENS_UNIFIED:
        return divide_by_depth(
            ray, shape[0] * sqrt(shape[1] * r2 + ray.z * ray.z) + (1 - shape[0]) * ray.z, point);
    case LENS_EQUIRECTANGULAR:
        *point = (image_point){portable_atan2(ray.x, ray.z),
                               portable_atan2(ray.y, sqrt(ray.x * ray.x + ray.z * ray.z))};
        return true;
    case LENS_EQUAL_AREA:
        *point = (image_point){portable_atan2(ray.x, ray.z), ray.y / vec3_length(ray)};
        return true;
    case LENS_PERSPECTIVE:
        break;
    }
    return divide_by_depth(ray, ray.z, point);
}

bool lens_project(const lens_model *lens, const camera *cam, vec3 ray, double *x, double *y)
{
    image_point point;
    TRY(distort(lens, ray, &point));
    if (lens->kind == LENS_PERSPECTIVE) {
        lens_project_perspective(lens, cam, point.u, point.v, x, y);
    } else {
        *x = cam->fx * (point.u + lens->skew * point.v) + cam->cx;
        *y = cam->fy * point.v + cam->cy;
    }
    return isfinite(*x + *y);
}

/* Beyond the angles that it was fitted to, a polynomial turns back and would show things twice. */
static double angle_before_fold(const lens_model *lens, double max_angle)
{
    double previous = 0;
    for (int i = 1; i <= ANGLE_STEPS; i++) {
        double angle = max_angle * i / ANGLE_STEPS;
        image_point point;
        if (!distort(lens, (vec3){portable_sin(angle), 0, portable_cos(angle)}, &point) ||
            !(point.u >= previous))
            return max_angle * (i - 1) / ANGLE_STEPS;
        previous = point.u;
    }
    return max_angle;
}

lens_camera lens_camera_of(const lens_model *lens, const camera *cam, double circle)
{
    /*
     * COLMAP calibrates only what lies ahead, and further out most fisheye photos are black. So it
     * takes a stated circle to trust a lens beyond a right angle.
     */
    double max_angle = circle > 0 ? 0.75 * M_PI : M_PI / 2;
    return (lens_camera){
        .lens = *lens,
        .cam = *cam,
        .min_cosine =
            lens_is_panoramic(lens) ? -1 : portable_cos(angle_before_fold(lens, max_angle)),
        .circle = circle > 0 ? circle : INFINITY,
    };
}

bool lens_camera_sees(const lens_camera *source, vec3 ray, double *x, double *y)
{
    const camera *cam = &source->cam;
    TRY(ray.z >= source->min_cosine * vec3_length(ray) &&
        lens_project(&source->lens, cam, ray, x, y));
    double across = fabs(*x - cam->width / 2.0), down = fabs(*y - cam->height / 2.0);
    return 2 * across <= cam->width && 2 * down <= cam->height &&
           across * across + down * down <= source->circle * source->circle;
}

enum {
    STEPS = 64, /* samples along an edge or a radius */
    MAX_ZOOM = 4,
};

static size_t append(double *numbers, size_t count, const double *more, size_t size)
{
    memcpy(numbers + count, more, size);
    return count + size / sizeof *more;
}

size_t lens_list_numbers(const lens_model *lens, double numbers[LENS_MAX_NUMBERS])
{
    size_t count = append(numbers, 0, lens->radial, sizeof lens->radial);
    count = append(numbers, count, lens->divisor, sizeof lens->divisor);
    numbers[count++] = lens->p1;
    numbers[count++] = lens->p2;
    if (lens->kind != LENS_PERSPECTIVE) {
        numbers[count++] = lens->kind;
        numbers[count++] = lens->crop_radius;
        count = append(numbers, count, lens->higher, sizeof lens->higher);
        count = append(numbers, count, lens->prism, sizeof lens->prism);
        count = append(numbers, count, lens->shape, sizeof lens->shape);
    }
    /* Only where there is some, so that the fingerprints of other lenses stay the same. */
    if (lens->skew != 0)
        numbers[count++] = lens->skew;
    return count;
}

const char *lens_name(const lens_model *lens)
{
    static const char *const names[] = {
        [LENS_PERSPECTIVE] = "radial",    [LENS_FISHEYE] = "fisheye",
        [LENS_FISHEYE_624] = "fisheye",   [LENS_FIELD_OF_VIEW] = "field-of-view",
        [LENS_DIVISION] = "division",     [LENS_UNIFIED] = "unified",
        [LENS_F_THETA] = "f-theta",       [LENS_EQUIRECTANGULAR] = "equirectangular",
        [LENS_EQUAL_AREA] = "equal-area",
    };
    double numbers[LENS_MAX_NUMBERS];
    for (size_t i = lens_list_numbers(lens, numbers); i-- > 0;)
        if (numbers[i] != 0)
            return names[lens->kind];
    return "pinhole";
}

/* The largest distance of a pixel from the axis, on the plane z = 1. */
static double corner_radius(const camera *cam)
{
    double u = fmax(cam->cx, cam->width - cam->cx) / cam->fx;
    double v = fmax(cam->cy, cam->height - cam->cy) / cam->fy;
    return sqrt(u * u + v * v);
}

/* The largest distortion anywhere in the photo, in pixels. */
static double max_distortion(const lens_model *lens, const camera *cam)
{
    enum {
        CELLS = 4
    };
    double largest = 0;
    for (int row = 0; row <= CELLS; row++) {
        for (int column = 0; column <= CELLS; column++) {
            double x = cam->width * (double)column / CELLS, y = cam->height * (double)row / CELLS;
            vec3 ray = {(x - cam->cx) / cam->fx, (y - cam->cy) / cam->fy, 1};
            double distorted_x, distorted_y;
            if (!lens_project(lens, cam, ray, &distorted_x, &distorted_y))
                return INFINITY;
            largest = fmax(largest, portable_hypot(distorted_x - x, distorted_y - y));
        }
    }
    return largest;
}

bool lens_is_wide(const lens_model *lens, const camera *cam)
{
    const double tolerable = 0.1; /* of the distance from the centre to a corner */
    return lens->kind != LENS_PERSPECTIVE &&
           (lens_is_panoramic(lens) || lens->crop_radius > 0 ||
            max_distortion(lens, cam) > tolerable * portable_hypot(cam->width, cam->height) / 2);
}

bool lens_distorts(const lens_model *lens, const camera *cam)
{
    const double min_shift = 0.01;
    if (lens->kind != LENS_PERSPECTIVE)
        return max_distortion(lens, cam) >= min_shift;
    double r = corner_radius(cam);
    double shift = 4 * r * r * (fabs(lens->p1) + fabs(lens->p2)) + r * fabs(lens->skew);
    double power = r;
    for (size_t i = 0; i < COUNT_OF(lens->radial); i++) {
        power *= r * r;
        shift += power * fabs(lens->radial[i]);
        shift += i < COUNT_OF(lens->divisor) ? power * fabs(lens->divisor[i]) : 0;
    }
    return shift * fmax(cam->fx, cam->fy) >= min_shift;
}

/* Beyond the radius it was fitted to, a polynomial turns back and would show things twice. */
static bool folds_over(const lens_model *lens, double radius)
{
    double previous = 0;
    for (int i = 1; i <= STEPS; i++) {
        double r = radius * i / STEPS;
        double distorted = r * lens_radial_factor(lens, r * r);
        if (!(distorted > previous))
            return true;
        previous = distorted;
    }
    return false;
}

static bool has_source(const lens_model *lens, const camera *cam, double zoom, double x, double y)
{
    const double margin = 0.25; /* covers what lies between the samples */
    vec3 ray = {(x - cam->cx) / (cam->fx * zoom), (y - cam->cy) / (cam->fy * zoom), 1};
    TRY(lens_project(lens, cam, ray, &x, &y));
    return x >= margin && x <= cam->width - margin && y >= margin && y <= cam->height - margin;
}

static bool zoom_suffices(const lens_model *lens, const camera *cam, double zoom)
{
    for (int i = 0; i <= STEPS; i++) {
        double x = 0.5 + (cam->width - 1.0) * i / STEPS;
        double y = 0.5 + (cam->height - 1.0) * i / STEPS;
        TRY(has_source(lens, cam, zoom, x, 0.5) &&
            has_source(lens, cam, zoom, x, cam->height - 0.5) &&
            has_source(lens, cam, zoom, 0.5, y) &&
            has_source(lens, cam, zoom, cam->width - 0.5, y));
    }
    return lens->kind != LENS_PERSPECTIVE || !folds_over(lens, corner_radius(cam) / zoom);
}

bool lens_find_zoom(const lens_model *lens, const camera *cam, double *zoom)
{
    double too_small = 1;
    for (*zoom = 1; !zoom_suffices(lens, cam, *zoom); *zoom *= 1.05) {
        TRY(*zoom < MAX_ZOOM);
        too_small = *zoom;
    }
    while (*zoom - too_small > 1e-5) {
        double middle = (too_small + *zoom) / 2;
        if (zoom_suffices(lens, cam, middle))
            *zoom = middle;
        else
            too_small = middle;
    }
    return true;
}
