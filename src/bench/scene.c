/*
 * Balls on a floor under a dome, seen from a ring of cameras. Each splat lies flat on the surface
 * behind a spot of one photo, so they gather where the cameras look, as trained ones do. Their
 * sizes, shapes and opacities follow trained models, as bench/splat-statistics measures them.
 */
#include "bench/scene.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/number.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "base/thread.h"
#include "formats/camera_json.h"
#include "formats/image.h"
#include "geometry/camera.h"

#include <math.h>

enum {
    VIEWS = 8,
    DRAWS_PER_SPLAT = 128,
};

#define FIELD_OF_VIEW 0.8      /* vertical, in radians */
#define SPLAT_ASPECT (4 / 3.0) /* of the view that the splats fill */
#define SH_ZERO 0.28209479177387814
/* A splat's median width over the spacing of its neighbours, and the spread of its logarithm. */
#define WIDTH_BY_SPACING 1.0
#define WIDTH_SPREAD 0.95
/* Logarithms of the longest axis over the next, and of that over the shortest, are exponential. */
#define MEAN_ELONGATION 0.9
#define MEAN_FLATNESS 1.1
#define MEDIAN_OPACITY_LOGIT (-1.4)
#define OPACITY_SKEW 0.1
#define LEAST_FACING 0.2 /* a cosine, which bounds the splats on outlines */

typedef struct ball {
    vec3 centre;
    double radius;
} ball;

/* The last two are the floor and the dome. */
static const ball balls[] = {
    {{0, 0, 0.8}, 0.8},       {{1.2, 0.5, 0.4}, 0.4},  {{-0.9, 1, 0.5}, 0.5},
    {{-0.7, -1.1, 0.3}, 0.3}, {{0.7, -1, 0.45}, 0.45}, {{0, 0, -1000}, 1000},
    {{0, 0, 0}, 9},
};

typedef struct surface_point {
    vec3 position, normal;
    double distance;
} surface_point;

static camera camera_of_view(uint32_t view, uint32_t width, uint32_t height)
{
    double bearing = 2 * M_PI * view / VIEWS;
    vec3 eye = {3.5 * cos(bearing), 3.5 * sin(bearing), view % 2 ? 1.2 : 2.2};
    return camera_looking_at(eye, (vec3){0, 0, 0.6}, (vec3){0, 0, 1}, FIELD_OF_VIEW, width, height);
}

/* What a camera sees at a slope of x to the right and y down. */
static surface_point trace(const camera *cam, double x, double y)
{
    vec3 ray = vec3_unit(
        vec3_add(cam->forward, vec3_add(vec3_scale(cam->right, x), vec3_scale(cam->down, y))));
    surface_point hit = {.distance = INFINITY};
    for (size_t i = 0; i < COUNT_OF(balls); i++) {
        vec3 offset = vec3_sub(balls[i].centre, cam->position);
        double middle = vec3_dot(offset, ray);
        double squared =
            middle * middle - vec3_dot(offset, offset) + balls[i].radius * balls[i].radius;
        if (squared < 0)
            continue;
        double distance = middle > sqrt(squared) ? middle - sqrt(squared) : middle + sqrt(squared);
        if (distance > 0 && distance < hit.distance) {
            vec3 position = vec3_add(cam->position, vec3_scale(ray, distance));
            hit =
                (surface_point){position, vec3_unit(vec3_sub(position, balls[i].centre)), distance};
        }
    }
    return hit;
}

static double paint(vec3 at, size_t channel)
{
    double phase = 2.1 * (double)channel;
    return 0.5 + 0.25 * sin(2 * at.x + 3 * at.z + phase) * cos(2.5 * at.y - phase) +
           0.1 * sin(23 * at.x + 17 * at.z) * sin(19 * at.y + phase);
}

typedef struct capture_plan {
    const char *folder;
    uint32_t width, height;
} capture_plan;

static bool write_photo(void *user, size_t view, mote_error *err)
{
    const capture_plan *plan = user;
    camera cam = camera_of_view((uint32_t)view, plan->width, plan->height);
    file_path file;
    image photo;
    TRY(path_format(&file, err, "%s/%zu.png", plan->folder, view) &&
        image_create(&photo, cam.width, cam.height, err));
    photo.has_alpha = false;
    uint8_t *pixel = photo.pixels;
    for (uint32_t y = 0; y < cam.height; y++) {
        for (uint32_t x = 0; x < cam.width; x++, pixel += 4) {
            surface_point hit =
                trace(&cam, (x + 0.5 - cam.cx) / cam.fx, (y + 0.5 - cam.cy) / cam.fy);
            for (size_t channel = 0; channel < 3; channel++)
                pixel[channel] = (uint8_t)lround(255 * paint(hit.position, channel));
        }
    }
    bool ok = image_write_png(file.text, &photo, err);
    image_free(&photo);
    return ok;
}

static bool write_text(const char *folder, const char *name, text_buffer *text, mote_error *err)
{
    file_path file;
    bool ok = text_check(text, err) && path_join(&file, folder, name, err) &&
              file_write_all(file.text, text->data, text->length, err);
    text_free(text);
    return ok;
}

/* Like those of structure from motion, they lie evenly over the photos. */
static bool write_points(const capture_plan *plan, uint32_t count, mote_error *err)
{
    text_buffer text = {0};
    uint64_t key = random_key(0, 0, "benchmark points");
    text_add(&text,
             "ply\nformat ascii 1.0\nelement vertex %u\nproperty float x\nproperty float y\n"
             "property float z\nend_header\n",
             count);
    for (uint64_t i = 0; i < count; i++) {
        camera cam = camera_of_view(i % VIEWS, plan->width, plan->height);
        vec3 at = trace(&cam, (cam.width * (double)random_uniform(key, 2 * i) - cam.cx) / cam.fx,
                        (cam.height * (double)random_uniform(key, 2 * i + 1) - cam.cy) / cam.fy)
                      .position;
        text_add(&text, "%s %s %s\n", format_float((float)at.x).text,
                 format_float((float)at.y).text, format_float((float)at.z).text);
    }
    return write_text(plan->folder, "points.ply", &text, err);
}

bool bench_scene_write_capture(const char *folder, uint32_t width, uint32_t height, uint32_t points,
                               mote_error *err)
{
    text_buffer poses = {0};
    text_add(&poses, "{\"ply_file_path\": \"points.ply\", \"frames\": [");
    for (uint32_t view = 0; view < VIEWS; view++) {
        camera c = camera_of_view(view, width, height);
        text_add(&poses, "{\"file_path\": \"%u.png\", ", view);
        camera_json_add(&poses, &c);
        text_add(&poses, view + 1 < VIEWS ? "}, " : "}]}\n");
    }
    TRY(write_text(folder, "transforms.json", &poses, err));
    capture_plan plan = {folder, width, height};
    return write_points(&plan, points, err) && parallel_for(VIEWS, write_photo, &plan, err);
}

typedef struct random_stream {
    uint64_t key, next;
} random_stream;

static double roll(random_stream *die, double low, double high)
{
    return low + (high - low) * random_uniform(die->key, die->next++);
}

/* Bounded, so that no splat of millions covers the whole scene. */
static double roll_normal(random_stream *die)
{
    return fmin(fmax(random_normal(die->key, die->next++), -3), 3);
}

static double roll_exponential(random_stream *die, double mean)
{
    return -mean * log(roll(die, 1e-3, 1));
}

/* The rotation that takes z to the normal, after a spin about z. */
static void lay_flat(vec3 normal, double spin, float rotation[4])
{
    vec3 n = vec3_scale(normal, normal.z < 0 ? -1 : 1);
    double c = cos(spin / 2), s = sin(spin / 2);
    double length = sqrt(2 + 2 * n.z);
    rotation[0] = (float)((1 + n.z) * c / length);
    rotation[1] = (float)((n.x * s - n.y * c) / length);
    rotation[2] = (float)((n.x * c + n.y * s) / length);
    rotation[3] = (float)((1 + n.z) * s / length);
}

typedef struct splat_plan {
    splat_header header;
    camera views[VIEWS];
    double half_width, half_height; /* of a view, as slopes */
} splat_plan;

/* How many splats land on a unit of area around a point, occlusion aside. */
static double density_at(const splat_plan *plan, const surface_point *hit, const camera *source)
{
    double source_side = vec3_dot(vec3_sub(hit->position, source->position), hit->normal);
    double sum = 0;
    for (const camera *cam = plan->views; cam < plan->views + VIEWS; cam++) {
        vec3 offset = vec3_sub(hit->position, cam->position);
        double depth = vec3_dot(offset, cam->forward);
        double side = vec3_dot(offset, hit->normal);
        if (cam == source || (side * source_side > 0 &&
                              fabs(vec3_dot(offset, cam->right)) < depth * plan->half_width &&
                              fabs(vec3_dot(offset, cam->down)) < depth * plan->half_height))
            sum += MAX(fabs(side), LEAST_FACING * depth) / (depth * depth * depth);
    }
    return sum * plan->header.count / (VIEWS * 4 * plan->half_width * plan->half_height);
}

/* From -1 to 1: one coordinate, by its lowest bit, of a Morton code. */
static double along_curve(uint32_t place, int lowest_bit)
{
    double value = 0;
    for (int bit = lowest_bit; bit < 32; bit += 2)
        value = (value + (place >> bit & 1)) / 2;
    return 2 * value - 1;
}

/* Neighbours in the model are neighbours in space, as training keeps them. */
static void make_splat(const splat_plan *plan, uint32_t index, random_stream *die,
                       splat_cloud *part, size_t i)
{
    uint64_t place = (uint64_t)(0x1p32 * VIEWS * (index + roll(die, 0, 1)) / plan->header.count);
    const camera *cam = &plan->views[(place >> 32) % VIEWS];
    surface_point hit = trace(cam, plan->half_width * along_curve((uint32_t)place, 0),
                              plan->half_height * along_curve((uint32_t)place, 1));
    double width =
        WIDTH_BY_SPACING / sqrt(density_at(plan, &hit, cam)) * exp(WIDTH_SPREAD * roll_normal(die));
    vec3 mean = vec3_add(hit.position, vec3_scale(hit.normal, width * roll(die, -0.3, 0.3)));
    double elongation = roll_exponential(die, MEAN_ELONGATION);
    double flatness = roll_exponential(die, MEAN_FLATNESS);
    const double means[] = {mean.x, mean.y, mean.z};
    /* Training makes needles thin, more than it makes them long. */
    const double shape[] = {0.25 * elongation, -0.75 * elongation, -0.75 * elongation - flatness};
    size_t terms = sh_coefficient_count(plan->header.sh_degree);
    for (size_t k = 0; k < 3; k++) {
        float *sh = part->sh + (3 * i + k) * terms;
        part->means[3 * i + k] = (float)means[k];
        part->scales[3 * i + k] = (float)(log(width) + shape[k]);
        sh[0] = (float)((paint(hit.position, k) - 0.5) / SH_ZERO);
        for (size_t term = 1; term < terms; term++)
            sh[term] = (float)roll(die, -0.03, 0.03);
    }
    lay_flat(hit.normal, roll(die, 0, M_PI), part->rotations + 4 * i);
    double deviate = roll_normal(die);
    part->opacities[i] = (float)(MEDIAN_OPACITY_LOGIT + deviate * (1 + OPACITY_SKEW * deviate));
}

static bool make_splats(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    (void)err;
    uint64_t key = random_key(0, 0, "benchmark splats");
    for (size_t i = 0; i < part->header.count; i++)
        make_splat(user, first + (uint32_t)i,
                   &(random_stream){key, (first + (uint64_t)i) * DRAWS_PER_SPLAT}, part, i);
    return true;
}

bool bench_scene_write_splats(const char *file, const splat_header *header, mote_error *err)
{
    double edge = tan(FIELD_OF_VIEW / 2);
    splat_plan plan = {*header, .half_width = SPLAT_ASPECT * edge, .half_height = edge};
    for (uint32_t view = 0; view < VIEWS; view++)
        plan.views[view] = camera_of_view(view, 1, 1);
    return splat_file_write(file, header, make_splats, &plan, err);
}
