/*
 * Writes a dataset that a field learns in moments: two balls, cut out, from all around.
 * usage: photograph-balls FOLDER
 *
 * Beside each photo N.png lie N-dim.png, at 0.6 of its brightness, and N-stained.png, with an
 * opaque patch that N-mask.png hides.
 */
#include "base/alloc.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "formats/image.h"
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

static void add_frame(text_buffer *json, const camera *cam, uint32_t index)
{
    text_add(json,
             "%s{\"file_path\": \"%02u.png\", \"fl_x\": %f, \"fl_y\": %f, \"cx\": %f, \"cy\": %f, "
             "\"transform_matrix\": [",
             index ? ",\n" : "", index, cam->fx, cam->fy, cam->cx, cam->cy);
    const vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        vec3 row = camera_from_world(cam, axes[i]);
        text_add(json, "[%f, %f, %f, %f]%s", row.x, -row.y, -row.z,
                 vec3_dot(cam->position, axes[i]), i < 2 ? ", " : "]}");
    }
}

static bool write_dataset(const char *folder, mote_error *err)
{
    ball_scene scene = {{{{3, -1, 0.5}, 1}, {{4.2, -1, 1.1}, 0.4}}, .cameras = 18};
    surface_source views = ball_views(&scene);
    text_buffer json = {0};
    file_path file;
    bool ok = folder_create(folder, err);
    text_add(&json, "{\"frames\": [\n");
    for (uint32_t i = 0; ok && i < views.camera_count; i++) {
        camera cam = camera_reduced(&views.cameras[i], REDUCTION);
        add_frame(&json, &cam, i);
        ok = write_photos(&views, &cam, folder, i, err);
    }
    text_add(&json, "]}\n");
    ok = ok && text_check(&json, err) && path_join(&file, folder, "transforms.json", err) &&
         file_write_all(file.text, json.data, json.length, err);
    text_free(&json);
    return ok;
}

int main(int argc, char **argv)
{
    mote_error err = {.message = "usage: photograph-balls FOLDER"};
    if (argc == 2 && write_dataset(argv[1], &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
