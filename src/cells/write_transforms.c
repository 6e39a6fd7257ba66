/* A cell as a transforms.json, whose cameras are in the pixels of the photos as they are. */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "cells/cell_files.h"
#include "formats/json.h"
#include "formats/point_ply.h"

#include <string.h>

#define POINTS_FILE "points.ply"

/* `keys` has a word for each value. Values that are zero are left out. */
static void add_numbers(json_t **entry, const char *keys, const double *values)
{
    for (; *keys; values++) {
        char key[32] = "";
        size_t length = strcspn(keys, " ");
        memcpy(key, keys, length);
        if (*values != 0)
            json_member_add(entry, key, json_real(*values));
        keys += length + strspn(keys + length, " ");
    }
}

static void add_model(json_t **entry, const char *name)
{
    json_member_add(entry, "camera_model", json_string(name));
}

static void add_perspective(json_t **entry, const lens_model *lens)
{
    const double *k = lens->radial, *d = lens->divisor;
    bool divides = d[0] != 0 || d[1] != 0 || d[2] != 0;
    add_model(entry, divides ? "FULL_OPENCV" : "OPENCV");
    add_numbers(
        entry, "k1 k2 k3 k4 k5 k6 p1 p2",
        (double[]){k[0], k[1], k[2], divides ? d[0] : k[3], d[1], d[2], lens->p1, lens->p2});
}

/* Its polynomial takes pixels. The first term marks the model, so it is written even as zero. */
static void add_f_theta(json_t **entry, const lens_model *lens, double focal)
{
    double terms[4];
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        terms[i] = lens->shape[i + 1] / portable_pow(focal, (double)i + 1);
    json_member_add(entry, "ftheta_p0", json_real(lens->shape[0]));
    add_numbers(entry, "ftheta_p1 ftheta_p2 ftheta_p3 ftheta_p4", terms);
}

static void add_lens(json_t **entry, const capture_frame *frame)
{
    const lens_model *lens = &frame->intrinsics.lens;
    const double *k = lens->radial, *s = lens->prism;
    switch (lens->kind) {
    case LENS_PERSPECTIVE:
        add_perspective(entry, lens);
        break;
    case LENS_FISHEYE:
        add_model(entry, "OPENCV_FISHEYE");
        add_numbers(entry, "k1 k2 k3 k4 p1 p2 sx1 sy1 mote_k5 mote_k6 mote_sx2 mote_sy2",
                    (double[]){k[0], k[1], k[2], k[3], lens->p1, lens->p2, s[0], s[2],
                               lens->higher[0], lens->higher[1], s[1], s[3]});
        break;
    case LENS_FISHEYE_624: /* whose p1 and p2 are OpenCV's p2 and p1 */
        add_model(entry, "FISHEYE624");
        add_numbers(entry, "k1 k2 k3 k4 k5 k6 p1 p2 s1 s2 s3 s4",
                    (double[]){k[0], k[1], k[2], k[3], lens->higher[0], lens->higher[1], lens->p2,
                               lens->p1, s[0], s[1], s[2], s[3]});
        break;
    case LENS_FIELD_OF_VIEW:
        add_model(entry, "FOV");
        add_numbers(entry, "omega", lens->shape);
        break;
    case LENS_F_THETA:
        add_f_theta(entry, lens, frame->stored.fx);
        break;
    case LENS_EQUIRECTANGULAR:
        add_model(entry, "EQUIRECTANGULAR");
        break;
    case LENS_EQUAL_AREA:
        json_member_add(entry, "equirectangular", json_true());
        break;
    case LENS_DIVISION:
    case LENS_UNIFIED: /* only COLMAP has these */
        break;
    }
    add_numbers(entry, "fisheye_crop_radius", &frame->circle);
    add_numbers(entry, "mote_skew", &lens->skew);
}

static json_t *describe_frame(const capture_frame *frame, const char *file)
{
    const camera *c = &frame->stored;
    /* An f-theta lens has one focal length, so a resized photo's rounding goes into its height. */
    double stretch = frame->intrinsics.lens.kind == LENS_F_THETA ? c->fx / c->fy : 1;
    json_t *entry =
        json_pack("{ss s[[ffff][ffff][ffff][ffff]] si so sf sf sf sf}", "file_path", file,
                  "transform_matrix", c->right.x, -c->down.x, -c->forward.x, c->position.x,
                  c->right.y, -c->down.y, -c->forward.y, c->position.y, c->right.z, -c->down.z,
                  -c->forward.z, c->position.z, 0.0, 0.0, 0.0, 1.0, "w", (int)c->width, "h",
                  stretch == 1 ? json_integer(c->height) : json_real(c->height * stretch), "fl_x",
                  c->fx, "fl_y", c->fy * stretch, "cx", c->cx, "cy", c->cy * stretch);
    add_lens(&entry, frame);
    if (frame->has_black_border)
        json_member_add(&entry, "mote_black_border", json_true());
    if (frame->mask && frame->mask_is_upright)
        json_member_add(&entry, "mote_upright_mask", json_true());
    return entry;
}

typedef struct frame_lists {
    json_t *frames, *names[2]; /* of the training photos, and of the held-out ones */
} frame_lists;

static bool add_frame(const cell_contents *cell, size_t index, frame_lists *lists, mote_error *err)
{
    const capture_frame *frame = cell_frame(cell, index);
    file_path name, file, mask;
    TRY(cell_photo_name(cell, index, &name, err) &&
        path_format(&file, err, "images/%s", name.text) &&
        photo_store_mask_path(frame, name.text, &mask, err));
    json_t *entry = describe_frame(frame, file.text);
    /* An inverted mask is recognised only by its file name. */
    if (frame->mask && !frame->mask_hides)
        json_member_add(&entry, "mask_path", json_string(mask.text));
    json_list_add(&lists->frames, entry);
    json_list_add(&lists->names[cell->members->is_held_out[index]], json_string(file.text));
    return true;
}

static bool write_frames(const cell_contents *cell, mote_error *err)
{
    frame_lists lists = {json_array(), {json_array(), json_array()}};
    bool ok = true;
    for (size_t i = 0; ok && i < cell->members->photo_count; i++)
        ok = add_frame(cell, i, &lists, err);
    json_t *top = json_pack("{ss so so so}", "ply_file_path", POINTS_FILE, "frames", lists.frames,
                            "train_filenames", lists.names[0], "test_filenames", lists.names[1]);
    add_numbers(&top, "aabb_scale", &cell->scene->data->stated_box_scale);
    vec3 up = cell->scene->data->stated_up;
    if (vec3_length(up) > 0)
        json_member_add(&top, "up", json_vec3(up));
    if (ok)
        return json_file_save(top, cell->folder, "transforms.json", err);
    json_decref(top);
    return false;
}

static bool add_point(const cell_contents *cell, size_t index, text_buffer *text, mote_error *err)
{
    (void)err;
    const dataset_point *point = &cell->scene->points[cell->members->points[index]];
    point_ply_add(text, point->position, point->colour);
    return true;
}

bool cell_write_transforms(const cell_contents *cell, mote_error *err)
{
    size_t count = cell->members->point_count;
    text_buffer heading = {0};
    point_ply_begin(&heading, count);
    bool ok = text_check(&heading, err) &&
              cell_write_records(cell, POINTS_FILE, heading.data, count, add_point, err) &&
              write_frames(cell, err);
    text_free(&heading);
    return ok;
}
