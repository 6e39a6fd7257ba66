/*
 * Writes a dataset that a field learns in moments: two balls, cut out, from all around.
 * usage: photograph-balls FOLDER [sensed]
 *
 * Beside each photo N.png lie N-dim.png, at 0.6 of its brightness, and N-stained.png, with an
 * opaque patch that N-mask.png hides. With "sensed", a folder of that name holds the same dataset
 * with depth maps and a few points.
 */
#include "base/alloc.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "formats/image.h"
#include "formats/meshes/file.h"
#include "mesh/balls.h"

#include <stdio.h>

enum {
    REDUCTION = 5
};

typedef enum treatment {
    PLAIN,
    DIM,
    STAINED,
    MASK,
    TREATMENTS,
} treatment;

static void develop(surface_pixel drawn, treatment kind, bool is_in_patch, uint8_t *pixel)
{
    bool is_white = kind == MASK ? !is_in_patch : kind == STAINED && is_in_patch;
    bool is_hit = drawn.alpha > 0 && kind != MASK;
    for (size_t i = 0; i < 3; i++) {
        float seen = is_hit ? drawn.colour[i] / drawn.alpha * (kind == DIM ? 0.6F : 1) : 0;
        pixel[i] = is_white ? 255 : sample_to_byte(seen);
    }
    pixel[3] = is_white || is_hit || kind == MASK ? 255 : 0;
}

static bool write_photos(const surface_source *views, const camera *cam, const char *folder,
                         uint32_t index, mote_error *err)
{
    static const char *const tags[] = {"", "-dim", "-stained", "-mask"};
    uint32_t count = cam->width * cam->height;
    surface_pixel *drawn = allocate(count, sizeof *drawn, err);
    image photo = {0};
    bool ok = drawn && views->draw(views->model, cam, true, drawn, err) &&
              image_create(&photo, cam->width, cam->height, err);
    photo.has_alpha = true;
    for (treatment kind = PLAIN; ok && kind < TREATMENTS; kind++) {
        file_path file;
        for (size_t i = 0; i < count; i++)
            develop(drawn[i], kind, i % cam->width < cam->width / 2, photo.pixels + 4 * i);
        ok = path_format(&file, err, "%s/%02u%s.png", folder, index, tags[kind]) &&
             image_write_png(file.text, &photo, err);
    }
    image_free(&photo);
    free(drawn);
    return ok;
}

static void add_frame(text_buffer *json, const camera *cam, uint32_t index, bool is_sensed)
{
    text_add(json, "%s{", index ? ",\n" : "");
    if (is_sensed)
        text_add(json, "\"depth_file_path\": \"%02u.png\", ", index);
    text_add(json,
             "\"file_path\": \"%s%02u.png\", \"fl_x\": %f, \"fl_y\": %f, \"cx\": %f, \"cy\": %f, "
             "\"transform_matrix\": [",
             is_sensed ? "../" : "", index, cam->fx, cam->fy, cam->cx, cam->cy);
    const vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        vec3 row = camera_from_world(cam, axes[i]);
        text_add(json, "[%f, %f, %f, %f]%s", row.x, -row.y, -row.z,
                 vec3_dot(cam->position, axes[i]), i < 2 ? ", " : "]}");
    }
}

/* In millimetres. Every seventh pixel gives a point. */
static bool write_depth(const surface_source *views, const camera *cam, const char *file,
                        triangle_mesh *cloud, mote_error *err)
{
    uint32_t count = cam->width * cam->height;
    surface_pixel *drawn = allocate(count, sizeof *drawn, err);
    uint16_t *values = allocate(count, sizeof *values, err);
    text_buffer bytes = {0};
    bool ok = drawn && values && views->draw(views->model, cam, false, drawn, err);
    for (uint32_t i = 0; ok && i < count; i++) {
        double depth = drawn[i].alpha > 0 ? drawn[i].depth / drawn[i].alpha : 0;
        vec3 ray = camera_ray(cam, i % cam->width + 0.5, floor((double)i / cam->width) + 0.5);
        mesh_vertex point = {vec3_add_scaled(cam->position, ray, depth), .colour = {128, 128, 128}};
        values[i] = (uint16_t)lround(1000 * depth);
        ok = !values[i] || i % 7 || mesh_add_vertex(cloud, point, err);
    }
    ok = ok && image_encode_grey16_png(values, cam->width, cam->height, &bytes, err) &&
         file_write_all(file, bytes.data, bytes.length, err);
    text_free(&bytes);
    free(drawn);
    free(values);
    return ok;
}

static bool write_sensed(const surface_source *views, const char *parent, mote_error *err)
{
    text_buffer json = {0};
    triangle_mesh cloud = {0};
    file_path folder, file;
    mesh_output out;
    bool ok = path_join(&folder, parent, "sensed", err) && folder_create(folder.text, err);
    text_add(&json, "{\"ply_file_path\": \"points.ply\", \"frames\": [\n");
    for (uint32_t i = 0; ok && i < views->camera_count; i++) {
        camera cam = camera_reduced(&views->cameras[i], REDUCTION);
        add_frame(&json, &cam, i, true);
        ok = path_format(&file, err, "%s/%02u.png", folder.text, i) &&
             write_depth(views, &cam, file.text, &cloud, err);
    }
    text_add(&json, "]}\n");
    ok = ok && text_check(&json, err) && path_join(&file, folder.text, "transforms.json", err) &&
         file_write_all(file.text, json.data, json.length, err) &&
         path_join(&file, folder.text, "points.ply", err) &&
         mesh_output_open(&out, file.text, MESH_FORMAT_POINTS, false, err) &&
         mesh_output_finish(&out, &cloud, NULL, err);
    text_free(&json);
    mesh_free(&cloud);
    return ok;
}

static bool write_dataset(const char *folder, bool is_sensed, mote_error *err)
{
    ball_scene scene = {{{{3, -1, 0.5}, 1}, {{4.2, -1, 1.1}, 0.4}}, .cameras = 18};
    surface_source views = ball_views(&scene);
    text_buffer json = {0};
    file_path file;
    bool ok = folder_create(folder, err);
    text_add(&json, "{\"frames\": [\n");
    for (uint32_t i = 0; ok && i < views.camera_count; i++) {
        camera cam = camera_reduced(&views.cameras[i], REDUCTION);
        add_frame(&json, &cam, i, false);
        ok = write_photos(&views, &cam, folder, i, err);
    }
    text_add(&json, "]}\n");
    ok = ok && text_check(&json, err) && path_join(&file, folder, "transforms.json", err) &&
         file_write_all(file.text, json.data, json.length, err);
    text_free(&json);
    return ok && (!is_sensed || write_sensed(&views, folder, err));
}

int main(int argc, char **argv)
{
    mote_error err = {.message = "usage: photograph-balls FOLDER [sensed]"};
    if ((argc == 2 || argc == 3) && write_dataset(argv[1], argc == 3, &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
