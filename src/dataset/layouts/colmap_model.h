/*
 * What the readers of COLMAP's binary and text models share: camera models, and the meaning of
 * records.
 */
#ifndef MOTE_DATASET_LAYOUTS_COLMAP_MODEL_H
#define MOTE_DATASET_LAYOUTS_COLMAP_MODEL_H

#include "dataset/capture.h"
#include "dataset/layouts/finder.h"
#include "formats/reader.h"

enum {
    COLMAP_MAX_PARAMETERS = 16
};

typedef struct colmap_camera_model {
    const char *name;
    size_t focal_count;     /* zero for a panorama, whose parameters only repeat its size */
    size_t parameter_count; /* focal lengths, principal point, distortion */
    lens_kind lens;
    const uint8_t *fields; /* the offset in a lens of each distortion parameter */
} colmap_camera_model;

/* By a name in any letter case, or NULL. */
const colmap_camera_model *colmap_find_camera_model(const char *name);
uint32_t colmap_camera_model_number(const colmap_camera_model *camera_model);
/* From the parameters that follow the principal point. */
void colmap_set_lens(const colmap_camera_model *camera_model, const double *distortion,
                     lens_model *lens);

typedef struct colmap_camera {
    uint64_t id;
    stated_intrinsics intrinsics;
    const char *fault; /* NULL, or why its photos cannot be used */
} colmap_camera;

typedef struct colmap_model {
    raw_capture *capture;
    finder *files;
    const char *root, *photos; /* the folders to look for a photo in */
    file_reader reader;        /* the file being read */
    colmap_camera *cameras;
    size_t camera_count, camera_capacity;
} colmap_model;

/* These fail for an unknown camera model. */
const colmap_camera_model *colmap_camera_model_numbered(colmap_model *model, uint64_t id,
                                                        mote_error *err);
const colmap_camera_model *colmap_camera_model_named(colmap_model *model, const char *name,
                                                     mote_error *err);

bool colmap_add_camera(colmap_model *model, uint64_t id, const colmap_camera_model *camera_model,
                       uint64_t width, uint64_t height, const double *parameters, mote_error *err);
/* Call it between the last camera and the first image. */
bool colmap_index_cameras(colmap_model *model, mote_error *err);
/* The pose is world-to-camera: a quaternion w, x, y, z, then a translation. */
bool colmap_add_image(colmap_model *model, const double pose[7], uint64_t camera_id,
                      const char *name, mote_error *err);

/* Each reads the whole of model->reader. */
typedef struct colmap_form {
    const char *ending;
    bool (*cameras)(colmap_model *model, mote_error *err);
    bool (*images)(colmap_model *model, mote_error *err);
    bool (*points)(colmap_model *model, mote_error *err);
} colmap_form;

extern const colmap_form colmap_binary, colmap_text;

#endif
