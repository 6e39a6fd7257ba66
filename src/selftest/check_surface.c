/* The surface's loss, written plainly as a number, against whose differences its gradients are
 * held. */
#include "loss/surface_loss.h"
#include "selftest/checks.h"

#define NUDGE 1e-7

enum {
    WIDTH = 13,
    HEIGHT = 11,
    PIXELS = WIDTH * HEIGHT,
    CHANNELS = FIRST_EXTRA_PLANE + PLANE_CHANNELS,
    SENSED_WIDTH = 7,
    SENSED_HEIGHT = 5,
    PHASE = 1,
};

typedef struct plain_view {
    camera cam;
    double (*render)[CHANNELS], (*photo)[3];
    uint8_t *mask;
} plain_view;

typedef struct plain_surface {
    plain_view own, other;
    /* The same as `own`, but never nudged. Weights come from it, since no gradient passes them. */
    plain_view fixed;
    sensor_map sensed;
    surface_terms terms;
} plain_surface;

static vec3 ray_of(const camera *cam, double x, double y)
{
    return (vec3){(x + 0.5 - cam->cx) / cam->fx, (y + 0.5 - cam->cy) / cam->fy, 1};
}

static double depth_of(const plain_view *view, int x, int y)
{
    const double *pixel = view->render[y * WIDTH + x];
    double facing = -vec3_dot(vec3_of(pixel + FIRST_NORMAL_PLANE), ray_of(&view->cam, x, y));
    bool is_sure = pixel[ALPHA_PLANE] > SURE_ALPHA && facing > SURE_FACING * pixel[ALPHA_PLANE];
    return is_sure && view->mask[y * WIDTH + x] ? pixel[FIRST_EXTRA_PLANE] / facing : 0;
}

static double grey_of(const plain_view *view, int x, int y)
{
    return vec3_dot(vec3_of(view->photo[y * WIDTH + x]), (vec3){1, 1, 1}) / 3;
}

static vec3 point_of(const plain_view *view, int x, int y)
{
    return vec3_scale(ray_of(&view->cam, x, y), depth_of(view, x, y));
}

static double normal_term(const plain_view *view, int x, int y)
{
    if (x == 0 || y == 0 || x + 1 == WIDTH || y + 1 == HEIGHT)
        return 0;
    vec3 left = point_of(view, x - 1, y), right = point_of(view, x + 1, y);
    vec3 above = point_of(view, x, y - 1), below = point_of(view, x, y + 1);
    if (left.z * right.z * above.z * below.z == 0)
        return 0;
    const double *pixel = view->render[y * WIDTH + x];
    vec3 of_depth = vec3_unit(vec3_cross(vec3_sub(below, above), vec3_sub(right, left)));
    double miss = vec3_distance(vec3_of(pixel + FIRST_NORMAL_PLANE),
                                vec3_scale(of_depth, pixel[ALPHA_PLANE]));
    double edge = fmax(fabs(grey_of(view, x + 1, y) - grey_of(view, x - 1, y)),
                       fabs(grey_of(view, x, y + 1) - grey_of(view, x, y - 1)));
    return hypot(miss, NORMAL_ROUNDING) / (1 + pow(edge / EDGE_CONTRAST, 2));
}

static double depth_term(const plain_surface *all, int x, int y)
{
    double u = fmin(fmax((x + 0.5) * SENSED_WIDTH / WIDTH - 0.5, 0), SENSED_WIDTH - 1 - 1e-9);
    double v = fmin(fmax((y + 0.5) * SENSED_HEIGHT / HEIGHT - 0.5, 0), SENSED_HEIGHT - 1 - 1e-9);
    double sensed = 0, weight = 1, nearest = INFINITY, farthest = 0;
    for (int i = 0; i < 4; i++) {
        int column = (int)u + i % 2, row = (int)v + i / 2;
        sensed_pixel pixel = all->sensed.pixels[row * SENSED_WIDTH + column];
        sensed += (1 - fabs(u - column)) * (1 - fabs(v - row)) * pixel.depth;
        weight = fmin(weight, pixel.weight);
        nearest = fmin(nearest, pixel.depth), farthest = fmax(farthest, pixel.depth);
    }
    double error = hypot(depth_of(&all->own, x, y) / sensed - 1, DEPTH_ROUNDING);
    return farthest > nearest * (1 + DEPTH_OUTLIER)
               ? 0
               : weight * DEPTH_OUTLIER * log1p(error / DEPTH_OUTLIER);
}

/* NaN if the point is outside the view, or beside a pixel whose value is zero. */
static double read_where(const plain_view *view, double (*value)(const plain_view *, int, int),
                         vec3 point)
{
    vec3 seen = camera_project(&view->cam, point);
    double x = seen.x - 0.5, y = seen.y - 0.5, sum = 0;
    if (!(x >= 0 && y >= 0 && x < WIDTH - 1 && y < HEIGHT - 1))
        return NAN;
    for (int i = 0; i < 4; i++) {
        int column = (int)x + i % 2, row = (int)y + i / 2;
        double own = value(view, column, row);
        sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) * (own > 0 ? own : NAN);
    }
    return sum;
}

/* Where the plane of the pixel x, y meets the ray of another, in the world. */
static vec3 on_plane(const plain_view *view, int x, int y, int dx, int dy)
{
    const double *pixel = view->render[y * WIDTH + x];
    vec3 sight = ray_of(&view->cam, x + dx, y + dy);
    return vec3_add_scaled(view->cam.position, camera_to_world(&view->cam, sight),
                           pixel[FIRST_EXTRA_PLANE] /
                               -vec3_dot(vec3_of(pixel + FIRST_NORMAL_PLANE), sight));
}

static double depth_miss(const plain_view *view, const plain_view *other, int x, int y)
{
    vec3 point = on_plane(view, x, y, 0, 0);
    return read_where(other, depth_of, point) / camera_point(&other->cam, point).z - 1;
}

static double patch_cost(const plain_view *view, const plain_view *other, int x, int y)
{
    double a = 0, b = 0, aa = 0, ab = 0, bb = 0;
    const int side = 2 * PATCH_REACH + 1;
    for (int i = 0; i < side * side; i += 2) {
        int dx = i % side - PATCH_REACH, dy = i / side - PATCH_REACH;
        double first = grey_of(view, x + dx, y + dy) / PATCH_PIXELS;
        double second = read_where(other, grey_of, on_plane(view, x, y, dx, dy)) / PATCH_PIXELS;
        a += first, b += second;
        aa += PATCH_PIXELS * first * first, bb += PATCH_PIXELS * second * second;
        ab += PATCH_PIXELS * first * second;
    }
    return 1 - (ab - a * b) / sqrt((aa - a * a) * (bb - b * b) + PATCH_PLAINNESS);
}

static double multi_view_term(const plain_surface *all, int x, int y, size_t *matched)
{
    if (x % MATCH_STRIDE + y % MATCH_STRIDE * MATCH_STRIDE != PHASE || x < PATCH_REACH ||
        y < PATCH_REACH || x >= WIDTH - PATCH_REACH || y >= HEIGHT - PATCH_REACH)
        return 0;
    const camera *cam = &all->fixed.cam;
    vec3 baseline =
        vec3_reject(camera_point(cam, all->other.cam.position), vec3_unit(ray_of(cam, x, y)));
    double parallax = cam->fx * vec3_length(baseline) / depth_of(&all->fixed, x, y);
    double trust =
        1 - parallax * fabs(depth_miss(&all->fixed, &all->other, x, y)) / WIDEST_ROUND_TRIP;
    if (!(trust > 0))
        return 0;
    double sum = ROUND_TRIP_SHARE *
                 hypot(parallax * depth_miss(&all->own, &all->other, x, y), PARALLAX_ROUNDING);
    if (patch_cost(&all->fixed, &all->other, x, y) < WORST_MATCH) {
        sum += patch_cost(&all->own, &all->other, x, y);
        ++*matched;
    }
    return MATCH_STRIDE * MATCH_STRIDE * trust * trust * sum;
}

/* The part of the loss that a pixel can change: that of itself and those around it. */
static double loss_about(const plain_surface *all, int pixel, size_t *matched)
{
    double sum = 0;
    for (int y = MAX(pixel / WIDTH - 1, 0); y < MIN(pixel / WIDTH + 2, HEIGHT); y++)
        for (int x = MAX(pixel % WIDTH - 1, 0); x < MIN(pixel % WIDTH + 2, WIDTH); x++)
            if (depth_of(&all->own, x, y) > 0)
                sum += all->terms.depth * depth_term(all, x, y) +
                       all->terms.normal * normal_term(&all->own, x, y) +
                       all->terms.multi_view * multi_view_term(all, x, y, matched);
    return sum / PIXELS;
}

/* A rough view of a tilted, patterned plane. A few pixels are faint, and one is masked. */
static plain_view sample_view(workspace *space, vec3 eye, double field_of_view)
{
    const vec3 normal = {0.36, -0.48, 0.8};
    plain_view view = {
        camera_looking_at(eye, (vec3){0}, vec3_axis(1), field_of_view, WIDTH, HEIGHT),
        lend_memory(space, PIXELS, sizeof *view.render),
        lend_memory(space, PIXELS, sizeof *view.photo),
        lend_memory(space, PIXELS, sizeof *view.mask)};
    view.cam.fx *= 1.1;
    view.cam.cx += 0.4;
    vec3 seen = camera_from_world(&view.cam, normal);
    const double plane[] = {vec3_dot(normal, eye), seen.x, seen.y, seen.z};
    for (int i = 0; i < PIXELS; i++) {
        double alpha = view.render[i][ALPHA_PLANE] =
            i % 29 == 5 ? 0.25 : sample_real(space, 0.6, 1);
        vec3 sight = camera_ray(&view.cam, i % WIDTH + 0.5, floor((double)i / WIDTH) + 0.5);
        vec3 point = vec3_add_scaled(eye, sight, -plane[0] / vec3_dot(normal, sight));
        for (size_t k = 0; k < PLANE_CHANNELS; k++)
            view.render[i][FIRST_EXTRA_PLANE + k] =
                (float)(alpha * (plane[k] + sample_real(space, -0.03, 0.03)));
        for (size_t k = 0; k < 3; k++)
            view.photo[i][k] = (float)(0.5 + 0.2 * sin(4 * point.x) + 0.2 * cos(3 * point.y) +
                                       sample_real(space, -0.05, 0.05));
        view.mask[i] = i == 2 * WIDTH + 2 ? 0 : UINT8_MAX;
    }
    return view;
}

static plain_surface sample_surface(workspace *space)
{
    plain_surface all = {sample_view(space, (vec3){0.2, 0.1, 3}, 0.7),
                         sample_view(space, (vec3){0.9, -0.2, 2.9}, 0.9),
                         .sensed = {.width = SENSED_WIDTH, SENSED_HEIGHT}};
    all.fixed = all.own;
    all.fixed.render = memcpy(lend_memory(space, PIXELS, sizeof *all.own.render), all.own.render,
                              PIXELS * sizeof *all.own.render);
    all.sensed.pixels =
        lend_memory(space, (size_t)SENSED_WIDTH * SENSED_HEIGHT, sizeof(sensed_pixel));
    for (int i = 0; i < SENSED_WIDTH * SENSED_HEIGHT; i++)
        all.sensed.pixels[i] = (sensed_pixel){i == 9 ? 5 : (float)sample_real(space, 2.9, 3.1),
                                              i == 25 ? 0 : (float)sample_real(space, 0.2, 1)};
    return all;
}

static surface_picture lend_picture(workspace *space, const plain_view *view)
{
    photo_mask *mask = lend_memory(space, 1, sizeof *mask);
    *mask = (photo_mask){lend_buffer(space, view->mask, PIXELS), WIDTH, box_filter(1)};
    return (surface_picture){&view->cam,
                             lend_channels(space, *view->render, WIDTH, HEIGHT, CHANNELS),
                             lend_planes(space, *view->photo, WIDTH, HEIGHT), mask};
}

static void release_loss(device *dev, void *object)
{
    surface_loss_free(dev, object);
}

static void check_terms(trial *test, plain_surface *all, surface_terms terms,
                        uint32_t planes_before)
{
    workspace *space = test->space;
    surface_loss *loss = lend_object(space, sizeof *loss, release_loss);
    surface_picture own = lend_picture(space, &all->own), other = lend_picture(space, &all->other);
    const double *before = sample_reals(space, (size_t)PIXELS * CHANNELS, 1, 2);
    planes *d_picture = lend_channels(space, before, WIDTH, HEIGHT, CHANNELS);
    d_picture->channels = planes_before;
    surface_loss_set_neighbour(space->dev, loss, &other);
    surface_loss_differentiate(space->dev, loss, &own, terms, &all->sensed, PHASE, d_picture);
    const float *found = fetch_pixels(space, d_picture, CHANNELS);
    size_t matched = 0;
    all->terms = terms;
    for (int i = 0; i < PIXELS * CHANNELS; i++) {
        double *input = &all->own.render[i / CHANNELS][i % CHANNELS], value = *input;
        if (i % CHANNELS < FIRST_EXTRA_PLANE) {
            expect_equal(test, "gradient by colour and alpha", (size_t)i, found[i],
                         i % CHANNELS < (int)planes_before ? before[i] : 0);
            continue;
        }
        *input = value + NUDGE;
        double above = loss_about(all, i / CHANNELS, &matched);
        *input = value - NUDGE;
        double slope = (above - loss_about(all, i / CHANNELS, &matched)) / (2 * NUDGE);
        *input = value;
        expect_near(test, "gradient by a plane", (size_t)i, found[i], slope,
                    2e-3 * fabs(slope) + 2e-3 / PIXELS);
    }
    expect_between(test, "patches that match", 0, (double)matched, 1, INFINITY);
}

void check_surface(trial *test)
{
    plain_surface all = sample_surface(test->space);
    check_terms(test, &all, (surface_terms){.depth = 2}, COLOUR_CHANNELS);
    check_terms(test, &all, (surface_terms){.multi_view = 1}, COLOUR_CHANNELS);
    check_terms(test, &all, (surface_terms){0.5, 0.25, 0.75}, FIRST_EXTRA_PLANE);
}
