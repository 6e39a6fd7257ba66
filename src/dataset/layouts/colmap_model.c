#include "dataset/layouts/colmap_model.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define AT(field) offsetof(lens_model, field)
#define UNDISTORT "mote lacks it, so make a pinhole dataset with \"colmap image_undistorter\""

/* A simpler model takes only the beginning of a list. */
static const uint8_t opencv[] = {AT(radial[0]), AT(radial[1]),  AT(p1),         AT(p2),
                                 AT(radial[2]), AT(divisor[0]), AT(divisor[1]), AT(divisor[2])};
static const uint8_t thin_prism[] = {AT(radial[0]), AT(radial[1]), AT(p1),       AT(p2),
                                     AT(radial[2]), AT(radial[3]), AT(prism[0]), AT(prism[2])};
static const uint8_t fisheye[] = {AT(radial[0]), AT(radial[1]), AT(radial[2]), AT(radial[3]),
                                  AT(higher[0]), AT(higher[1]), AT(p2),        AT(p1),
                                  AT(prism[0]),  AT(prism[1]),  AT(prism[2]),  AT(prism[3])};
static const uint8_t shape[] = {AT(shape[0]), AT(shape[1])};

/* By COLMAP's number. */
static const colmap_camera_model camera_models[] = {
    {"SIMPLE_PINHOLE", 1, 3, LENS_PERSPECTIVE, NULL},
    {"PINHOLE", 2, 4, LENS_PERSPECTIVE, NULL},
    {"SIMPLE_RADIAL", 1, 4, LENS_PERSPECTIVE, opencv},
    {"RADIAL", 1, 5, LENS_PERSPECTIVE, opencv},
    {"OPENCV", 2, 8, LENS_PERSPECTIVE, opencv},
    {"OPENCV_FISHEYE", 2, 8, LENS_FISHEYE, fisheye},
    {"FULL_OPENCV", 2, 12, LENS_PERSPECTIVE, opencv},
    {"FOV", 2, 5, LENS_FIELD_OF_VIEW, shape},
    {"SIMPLE_RADIAL_FISHEYE", 1, 4, LENS_FISHEYE, fisheye},
    {"RADIAL_FISHEYE", 1, 5, LENS_FISHEYE, fisheye},
    {"THIN_PRISM_FISHEYE", 2, 12, LENS_FISHEYE, thin_prism},
    {"RAD_TAN_THIN_PRISM_FISHEYE", 2, 16, LENS_FISHEYE_624, fisheye},
    {"SIMPLE_DIVISION", 1, 4, LENS_DIVISION, shape},
    {"DIVISION", 2, 5, LENS_DIVISION, shape},
    {"SIMPLE_FISHEYE", 1, 3, LENS_FISHEYE, NULL},
    {"FISHEYE", 2, 4, LENS_FISHEYE, NULL},
    {"EUCM", 2, 6, LENS_UNIFIED, shape},
    {"EQUIRECTANGULAR", 0, 2, LENS_EQUIRECTANGULAR, NULL},
};

const colmap_camera_model *colmap_find_camera_model(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(camera_models); i++)
        if (strcasecmp(name, camera_models[i].name) == 0)
            return &camera_models[i];
    return NULL;
}

uint32_t colmap_camera_model_number(const colmap_camera_model *camera_model)
{
    return (uint32_t)(camera_model - camera_models);
}

void colmap_set_lens(const colmap_camera_model *camera_model, const double *distortion,
                     lens_model *lens)
{
    *lens = (lens_model){.kind = camera_model->lens};
    for (size_t i = 0; i + camera_model->focal_count + 2 < camera_model->parameter_count; i++)
        memcpy((char *)lens + camera_model->fields[i], &distortion[i], sizeof(double));
}

const colmap_camera_model *colmap_camera_model_numbered(colmap_model *model, uint64_t id,
                                                        mote_error *err)
{
    if (id < COUNT_OF(camera_models))
        return &camera_models[id];
    /* COLMAP numbers its models in turn, so a small number is a newer model and no damage. */
    if (id < 100)
        error_set(err, MOTE_ERROR_DATA, "%s: unknown camera model number %" PRIu64 "; " UNDISTORT,
                  reader_place(&model->reader).text, id);
    else
        reader_describe(&model->reader, err, "unknown camera model number %" PRIu64, id);
    return NULL;
}

const colmap_camera_model *colmap_camera_model_named(colmap_model *model, const char *name,
                                                     mote_error *err)
{
    const colmap_camera_model *camera_model = colmap_find_camera_model(name);
    if (!camera_model && name[0] >= 'A' && name[0] <= 'Z' && model->reader.rest[0])
        error_set(err, MOTE_ERROR_DATA, "%s: unknown camera model \"%.40s\"; " UNDISTORT,
                  reader_place(&model->reader).text, name);
    else if (!camera_model)
        reader_describe(&model->reader, err,
                        "expected a camera model such as PINHOLE or OPENCV, found \"%.40s\"", name);
    return camera_model;
}

bool colmap_add_camera(colmap_model *model, uint64_t id, const colmap_camera_model *camera_model,
                       uint64_t width, uint64_t height, const double *parameters, mote_error *err)
{
    const double *centre = parameters + camera_model->focal_count;
    stated_intrinsics intrinsics = {.x.size = (double)width, .y.size = (double)height};
    if (camera_model->focal_count) {
        intrinsics.x = (stated_axis){(double)width, parameters[0], 0, centre[0], true};
        intrinsics.y = (stated_axis){(double)height, centre[-1], 0, centre[1], true};
    }
    colmap_set_lens(camera_model, centre + 2, &intrinsics.lens);
    const char *fault = capture_check_full_intrinsics(&intrinsics);
    file_path place;
    TRY(!fault ||
        (path_format(&place, err, "%s: camera %" PRIu64, reader_place(&model->reader).text, id) &&
         capture_record_fault(model->capture, place.text, fault, err)));

    colmap_camera *cameras = grow_array(model->cameras, &model->camera_capacity,
                                        model->camera_count + 1, sizeof *cameras, err);
    TRY(cameras);
    model->cameras = cameras;
    cameras[model->camera_count++] = (colmap_camera){id, intrinsics, fault};
    return true;
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = ((const colmap_camera *)a)->id;
    uint64_t second = ((const colmap_camera *)b)->id;
    return (first > second) - (first < second);
}

bool colmap_index_cameras(colmap_model *model, mote_error *err)
{
    const char *file = model->reader.file.name.text;
    if (!model->camera_count)
        return FAIL_DATA(err, "%s has no cameras; %s", file, model->reader.remedy);
    qsort(model->cameras, model->camera_count, sizeof *model->cameras, compare_ids);
    for (size_t i = 1; i < model->camera_count; i++)
        if (model->cameras[i].id == model->cameras[i - 1].id)
            return FAIL_DATA(err, "%s has camera %" PRIu64 " twice; %s", file, model->cameras[i].id,
                             model->reader.remedy);
    return true;
}

bool colmap_add_image(colmap_model *model, const double pose[7], uint64_t camera_id,
                      const char *name, mote_error *err)
{
    if (!name[0])
        return FAIL_READING(&model->reader, err, "an image has no name");
    const colmap_camera *taken_by = bsearch(&(colmap_camera){.id = camera_id}, model->cameras,
                                            model->camera_count, sizeof *taken_by, compare_ids);
    if (!taken_by)
        return FAIL_READING(&model->reader, err,
                            "%.200s uses camera %" PRIu64 ", which the cameras file lacks", name,
                            camera_id);
    capture_frame frame = {.intrinsics = taken_by->intrinsics};
    frame.fault = taken_by->fault ? taken_by->fault : capture_set_inverse_pose(&frame, pose);
    file_path place;
    TRY(!frame.fault ||
        (path_format(&place, err, "%s: %.200s", reader_place(&model->reader).text, name) &&
         capture_record_fault(model->capture, place.text, frame.fault, err)));

    file_path tidy, file, beside;
    if (!capture_tidy_name(&tidy, name))
        return FAIL_READING(&model->reader, err, "the name \"%.40s...\" is too long", name);
    frame.found = finder_photo(model->files, model->photos, &tidy, &file);
    if (!frame.found && finder_photo(model->files, model->root, &tidy, &beside)) {
        file = beside;
        frame.found = true;
    }
    return capture_add_frame(model->capture, &frame, tidy.text, file.text, err);
}
