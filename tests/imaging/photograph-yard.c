/*
 * Writes datasets of a square yard with patterned walls, from a ring of cameras within it.
 * usage: photograph-yard FOLDER
 *
 *     open.json     under a blue sky with a cloud
 *     uneven.json   the same through a lens that vignettes, each training photo with its own gains
 *     room.json     under a white ceiling, on which the dataset has points
 */
#include "base/alloc.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/random.h"
#include "base/text.h"
#include "formats/image.h"
#include "geometry/camera.h"

#include <stdio.h>

enum {
    VIEWS = 17,
    SIDE = 64,
    POINTS = 1500,
};

#define HALF_WIDTH 3.0
#define HEIGHT 2.0

typedef enum variant {
    OPEN,
    UNEVEN,
    ROOM,
    VARIANTS,
} variant;

static const char *const names[] = {"open", "uneven", "room"};

/* The distance to the box of walls, floor and ceiling, from within. */
static double distance_along(vec3 eye, vec3 way)
{
    double x = (copysign(HALF_WIDTH, way.x) - eye.x) / way.x;
    double y = (copysign(HALF_WIDTH, way.y) - eye.y) / way.y;
    return fmin(fmin(x, y), fabs(((way.z > 0 ? HEIGHT : 0) - eye.z) / way.z));
}

static bool is_overhead(vec3 point)
{
    return point.z > HEIGHT - 1e-6;
}

static vec3 colour_along(vec3 eye, vec3 way, variant kind)
{
    vec3 at = vec3_add_scaled(eye, way, distance_along(eye, way));
    if (!is_overhead(at))
        return (vec3){0.45 + 0.15 * sin(3 * at.x + 2 * at.y), 0.35 + 0.12 * sin(4 * at.z + at.x),
                      0.2 + 0.08 * sin(3 * at.y)};
    double cloud = 0.25 * exp(-40 * pow(vec3_distance(way, vec3_unit((vec3){1, 0, 0.6})), 2));
    return kind == ROOM ? (vec3){0.9, 0.9, 0.9}
                        : (vec3){0.55 - 0.2 * way.z + cloud, 0.65 - 0.1 * way.z + cloud / 2, 0.8};
}

static camera camera_at(uint32_t view)
{
    double angle = 2 * M_PI * view / VIEWS;
    vec3 eye = {cos(angle), sin(angle), 0.8 + 0.1 * (view % 3)};
    return camera_looking_at(eye, (vec3){0, 0, 1.1}, (vec3){0, 0, 1}, 1.3, SIDE, SIDE);
}

static bool write_photo(const char *folder, uint32_t view, variant kind, mote_error *err)
{
    camera cam = camera_at(view);
    double turn = kind == UNEVEN && view % 8 ? (view % 2 ? 0.18 : -0.24) : 0;
    image photo;
    file_path file;
    TRY(image_create(&photo, SIDE, SIDE, err));
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        size_t row = i / SIDE;
        double x = (double)(i % SIDE) + 0.5, y = (double)row + 0.5;
        double square = 2 * (pow(x / SIDE - 0.5, 2) + pow(y / SIDE - 0.5, 2));
        vec3 seen = vec3_scale(colour_along(cam.position, vec3_unit(camera_ray(&cam, x, y)), kind),
                               exp(turn) * (kind == UNEVEN ? 1.1 - 0.3 * square : 1));
        const double channels[] = {seen.x * exp(turn / 4), seen.y, seen.z, 1};
        for (size_t k = 0; k < 4; k++)
            photo.pixels[4 * i + k] = sample_to_byte((float)channels[k]);
    }
    bool ok = path_format(&file, err, "%s/%s-%02u.png", folder, names[kind], view) &&
              image_write_png(file.text, &photo, err);
    image_free(&photo);
    return ok;
}

static bool write_text(const char *folder, variant kind, const char *ending, text_buffer *text,
                       mote_error *err)
{
    file_path file;
    bool ok = text_check(text, err) &&
              path_format(&file, err, "%s/%s.%s", folder, names[kind], ending) &&
              file_write_all(file.text, text->data, text->length, err);
    text_free(text);
    return ok;
}

static bool write_points(const char *folder, variant kind, mote_error *err)
{
    text_buffer text = {0};
    text_add(&text,
             "ply\nformat ascii 1.0\nelement vertex %d\nproperty float x\nproperty float y\n"
             "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
             "end_header\n",
             POINTS);
    vec3 eye = {0, 0, 1};
    for (uint64_t draw = 0, count = 0; count < POINTS; draw += 3) {
        vec3 way = vec3_unit((vec3){random_normal(1, draw), random_normal(1, draw + 1),
                                    random_normal(1, draw + 2) / 2});
        vec3 at = vec3_add_scaled(eye, way, distance_along(eye, way));
        vec3 rgb = vec3_scale(colour_along(eye, way, kind), 255);
        if (kind != ROOM && is_overhead(at))
            continue;
        text_add(&text, "%f %f %f %.0f %.0f %.0f\n", at.x, at.y, at.z, rgb.x, rgb.y, rgb.z);
        count++;
    }
    return write_text(folder, kind, "ply", &text, err);
}

static bool write_dataset(const char *folder, variant kind, mote_error *err)
{
    text_buffer json = {0};
    for (uint32_t view = 0; view < VIEWS; view++)
        TRY(write_photo(folder, view, kind, err));
    text_add(&json, "{\"ply_file_path\": \"%s.ply\", \"frames\": [\n", names[kind]);
    for (uint32_t view = 0; view < VIEWS; view++) {
        camera cam = camera_at(view);
        text_add(&json, "%s{\"file_path\": \"%s-%02u.png\", \"fl_x\": %f, \"transform_matrix\": [",
                 view ? ",\n" : "", names[kind], view, cam.fx);
        for (size_t i = 0; i < 3; i++) {
            vec3 row = camera_from_world(&cam, vec3_axis(i));
            text_add(&json, "[%f, %f, %f, %f]%s", row.x, -row.y, -row.z,
                     vec3_dot(cam.position, vec3_axis(i)), i < 2 ? ", " : "]}");
        }
    }
    text_add(&json, "]}\n");
    return write_text(folder, kind, "json", &json, err) && write_points(folder, kind, err);
}

int main(int argc, char **argv)
{
    mote_error err = {.message = "usage: photograph-yard FOLDER"};
    bool ok = argc == 2 && folder_create(argv[1], &err);
    for (variant kind = OPEN; ok && kind < VARIANTS; kind++)
        ok = write_dataset(argv[1], kind, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    return !ok;
}
