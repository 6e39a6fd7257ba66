/* A cell as a COLMAP text model, with the capture's own numbers. Each photo has its own camera. */
#include "base/alloc.h"
#include "base/folder.h"
#include "base/number.h"
#include "cells/cell_files.h"
#include "dataset/layouts/colmap_model.h"
#include "dataset/layouts/coordinates.h"

#include <string.h>

#define MODEL_FOLDER "sparse/0"

static void add_reals(text_buffer *text, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        text_add(text, " %s", format_real(values[i]).text);
}

/*
 * Whether the model can express the lens. Fills in the parameters that follow the principal point.
 */
static bool fits_model(const colmap_camera_model *camera_model, const lens_model *lens,
                       double *distortion)
{
    for (size_t i = 0; i + camera_model->focal_count + 2 < camera_model->parameter_count; i++)
        memcpy(&distortion[i], (const char *)lens + camera_model->fields[i], sizeof(double));
    lens_model held;
    colmap_set_lens(camera_model, distortion, &held);
    double wanted[LENS_MAX_NUMBERS] = {0}, found[LENS_MAX_NUMBERS] = {0};
    lens_list_numbers(lens, wanted);
    lens_list_numbers(&held, found);
    for (size_t i = 0; i < LENS_MAX_NUMBERS; i++)
        TRY(wanted[i] == found[i]);
    return true;
}

static bool add_camera(const cell_contents *cell, size_t index, text_buffer *text, mote_error *err)
{
    /* The simplest first. Every other model is a case of one of these. */
    static const char *const models[] = {"PINHOLE",
                                         "OPENCV",
                                         "FULL_OPENCV",
                                         "OPENCV_FISHEYE",
                                         "THIN_PRISM_FISHEYE",
                                         "RAD_TAN_THIN_PRISM_FISHEYE",
                                         "FOV",
                                         "DIVISION",
                                         "EUCM",
                                         "EQUIRECTANGULAR"};
    const capture_frame *frame = cell_frame(cell, index);
    const stated_axis *x = &frame->intrinsics.x, *y = &frame->intrinsics.y;
    double values[COLMAP_MAX_PARAMETERS] = {x->focal, y->focal, x->centre, y->centre};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        const colmap_camera_model *camera_model = colmap_find_camera_model(models[i]);
        if (!fits_model(camera_model, &frame->intrinsics.lens, values + 4))
            continue;
        text_add(text, "%zu %s %.0f %.0f", index + 1, camera_model->name, x->size, y->size);
        add_reals(text, camera_model->focal_count ? values : (double[]){x->size, y->size},
                  camera_model->parameter_count);
        text_add(text, "\n");
        return true;
    }
    return FAIL_DATA(err, "no COLMAP model holds the lens of %s; undistort the photos first",
                     frame->file);
}

static bool add_image(const cell_contents *cell, size_t index, text_buffer *text, mote_error *err)
{
    file_path name;
    TRY(cell_photo_name(cell, index, &name, err));
    text_add(text, "%zu", index + 1);
    add_reals(text, cell_frame(cell, index)->stated_pose, 7);
    text_add(text, " %zu %s\n\n", index + 1, name.text);
    return true;
}

static bool add_point(const cell_contents *cell, size_t index, text_buffer *text, mote_error *err)
{
    (void)err;
    const dataset_point *point = &cell->scene->points[cell->members->points[index]];
    /* Finding the shortest digits would take most of a large split's time. */
    void *previous = c_locale_enter();
    text_add(text, "%zu %.17g %.17g %.17g %d %d %d 0\n", index + 1, point->position.x,
             point->position.y, point->position.z, point->colour[0], point->colour[1],
             point->colour[2]);
    c_locale_leave(previous);
    return true;
}

static bool add_if_held_out(const cell_contents *cell, size_t index, text_buffer *text,
                            mote_error *err)
{
    file_path name;
    TRY(cell_photo_name(cell, index, &name, err));
    if (cell->members->is_held_out[index])
        text_add(text, "%s\n", name.text);
    return true;
}

/* Only what that file can say: a capture whose z is up. */
static bool write_coordinates(const dataset *data, const char *folder, mote_error *err)
{
    return data->stated_up.z != 1 ||
           coordinates_write(&(model_coordinates){data->is_metric, data->georeference,
                                                  data->capture->frames->name,
                                                  data->capture->frames->stored.position},
                             folder, err);
}

bool cell_write_colmap(const cell_contents *cell, mote_error *err)
{
    const cell_members *members = cell->members;
    file_path folder;
    return path_join(&folder, cell->folder, MODEL_FOLDER, err) && folder_create(folder.text, err) &&
           write_coordinates(cell->scene->data, folder.text, err) &&
           cell_write_records(cell, MODEL_FOLDER "/cameras.txt",
                              "# CAMERA_ID MODEL WIDTH HEIGHT PARAMS\n", members->photo_count,
                              add_camera, err) &&
           cell_write_records(cell, MODEL_FOLDER "/images.txt",
                              "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME\n",
                              members->photo_count, add_image, err) &&
           cell_write_records(cell, MODEL_FOLDER "/points3D.txt",
                              "# POINT3D_ID X Y Z R G B ERROR\n", members->point_count, add_point,
                              err) &&
           (!members->held_out_count ||
            cell_write_records(cell, "test_list.txt", "", members->photo_count, add_if_held_out,
                               err));
}
