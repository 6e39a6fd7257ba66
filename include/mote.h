/*
 * libmote: turns photographs into 3D scenes on any OpenCL device.
 *
 * Zero the parameter structs and name the fields you need: zero and NULL are always the defaults.
 * A handle serves one thread at a time. The library never prints, exits or touches signals.
 *
 * A struct that the caller allocates never changes, so a compiled program keeps working with later
 * releases. What is new comes as a setting or a function. See libmote(3).
 */
#ifndef MOTE_H
#define MOTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". */
const char *mote_version(void);

typedef enum mote_status {
    MOTE_OK,
    MOTE_ERROR_DATA,          /* bad data, failed I/O, or no host memory */
    MOTE_ERROR_USAGE,         /* a bad argument or setting */
    MOTE_ERROR_DEVICE,        /* no device, or a failed one */
    MOTE_ERROR_DEVICE_MEMORY, /* the device or the budget has no room left */
} mote_status;

/* Filled in by a function that returns false or NULL. The message gives cause and remedy. */
typedef struct mote_error {
    mote_status status;
    char message[2048];
} mote_error;

typedef enum mote_log_level {
    MOTE_LOG_PROGRESS, /* routine news */
    MOTE_LOG_NOTICE,   /* something the user should know */
} mote_log_level;

/* Receives single lines, on the calling thread. A zeroed log discards them. */
typedef struct mote_log {
    void (*write)(void *user, mote_log_level level, const char *message);
    void *user;
} mote_log;

/* Follows long work, on the calling thread. The unit, such as "frame", is static. False stops. */
typedef bool mote_reporter(void *user, const char *unit, int64_t done, int64_t total);

/* Where work is done. */
typedef struct mote_device_params {
    const char *device;          /* an index, a type, or part of a name */
    const char *const *settings; /* such as "device.kernels=gpu", ended by NULL */
    mote_log log;
} mote_device_params;

/* A pinhole camera: x right, y down, z forward. The first pixel's centre is (0.5, 0.5). */
typedef struct mote_camera {
    uint32_t width, height;
    double fx, fy, cx, cy;
    double camera_to_world[3][4]; /* by rows; the first three columns are orthonormal */
} mote_camera;

/* Datasets */

typedef struct mote_dataset mote_dataset;

typedef struct mote_dataset_params {
    const char *path;
    const char *const *settings; /* as for training, such as "data.downscale=2" */
    mote_log log;
} mote_dataset_params;

/* Sees the dataset as a run with those settings would. Needs no device. */
mote_dataset *mote_dataset_open(const mote_dataset_params *params, mote_error *err);
/* Accepts an empty handle, and clears it. */
void mote_dataset_close(mote_dataset **handle);

/*
 * A photo, undistorted and reduced. A fisheye's or a panorama gives several views, in a row.
 * The library allocates these, and a later release may add fields at the end.
 */
typedef struct mote_view {
    const char *name; /* of the photo */
    mote_camera camera;
    bool held_out;
} mote_view;

size_t mote_dataset_view_count(const mote_dataset *handle);
/* In name order, and NULL past the last. A view lasts as long as its dataset. */
const mote_view *mote_dataset_view(const mote_dataset *handle, size_t index);

/*
 * Fills the view's width x height pixels of four bytes, top row first: red, green and blue, which
 * are not multiplied by alpha, then alpha. Only masks that cut out a subject apply, as alpha.
 */
bool mote_dataset_read(mote_dataset *handle, size_t index, uint8_t *pixels, mote_error *err);

typedef struct mote_photo {
    mote_camera camera;
    const uint8_t *pixels; /* as mote_dataset_read() gives them */
    const uint8_t *mask;   /* NULL, or a byte for each pixel: zero where it does not count */
    const float *depth;    /* NULL, or along the camera's axis; zero where it is not known */
    bool held_out;         /* if none is, data.holdout decides */
} mote_photo;

typedef struct mote_capture {
    const mote_photo *photos;
    size_t photo_count;
    const double *points;         /* [point_count][3], for splats to start from */
    const uint8_t *point_colours; /* [point_count][3], or NULL for grey */
    size_t point_count;
    double up[3]; /* zero to have it found */
} mote_capture;

/* Makes a dataset in a new or empty folder, without loss. Its views keep the photos' order. */
bool mote_dataset_write(const char *folder, const mote_capture *capture, mote_error *err);

/* Training */

typedef struct mote_progress {
    int64_t step, steps;         /* completed, and planned */
    double seconds;              /* of training, over all invocations */
    double loss;                 /* the latest logged, or NaN */
    double psnr, ssim;           /* of the latest evaluation, or NaN */
    uint64_t size;               /* of the model */
    const char *size_unit;       /* such as "splats"; static */
    double cc_psnr, cc_ssim;     /* after colour correction, or NaN */
    bool scored_training_photos; /* so the scores are not held out */
} mote_progress;

typedef enum mote_action {
    MOTE_GO_ON,
    MOTE_CHECKPOINT, /* write a checkpoint, and go on */
    MOTE_PAUSE,      /* write a checkpoint and a model, and return successfully */
} mote_action;

typedef struct mote_train_params {
    const char *dataset; /* or photos, or a video; a new run needs it, here or in the settings */
    const char *output;  /* the new run's folder; when resuming, a folder to branch into */
    const char *method, *preset;
    const char *config_file;
    const char *const *settings; /* "section.key=value" strings, ended by NULL */
    const char *device;          /* an index, a type, or part of a name */
    const int64_t *from_step;    /* when resuming, a checkpoint other than the latest */
    bool continue_existing;      /* if `output` is a run already, resume it */
    bool accept_changed_data;
    /* Called before the run is written, and then between steps. */
    mote_action (*between_steps)(void *user, const mote_progress *progress);
    void *user;
    mote_log log;
} mote_train_params;

/* These return when the run is finished or paused. `outcome` may be NULL. */
bool mote_train(const mote_train_params *params, mote_progress *outcome, mote_error *err);
bool mote_resume(const char *run, const mote_train_params *params, mote_progress *outcome,
                 mote_error *err);

/* Splats */

/* Gaussian splats, as they are trained and as a PLY file stores them. */
typedef struct mote_splats {
    uint32_t count;
    uint32_t sh_degree; /* up to 3 */
    float *means;       /* [count][3], from the origin */
    float *scales;      /* [count][3]: logarithms of the standard deviations */
    float *rotations;   /* [count][4]: w, x, y, z, of any length */
    float *opacities;   /* [count]: logits */
    float *sh;          /* [count][3][(sh_degree + 1)^2]: colour = 0.5 + 0.2821 sh[0] + ... */
    double origin[3];   /* zero, unless the scene lies too far out for floats */
    float near_plane;   /* nearer splats are not drawn; zero for the usual one */
    float filter_size;  /* of antialiasing, in square pixels; zero for the classic picture */
    /* For the rasteriser alone: up to 5 more channels, such as depth, blended over zero. */
    uint32_t feature_count;
    float *features; /* [count][feature_count] */
} mote_splats;

/* Models */

typedef struct mote_model mote_model;

typedef struct mote_model_params {
    const char *path;            /* a run folder or a model file */
    const int64_t *from_step;    /* of a run, a checkpoint other than the latest */
    const char *const *settings; /* as for training; they are not recorded */
    const char *device;
    mote_log log;
} mote_model_params;

mote_model *mote_model_open(const mote_model_params *params, mote_error *err);
/* From a copy of the splats. */
mote_model *mote_model_create(const mote_splats *splats, const mote_device_params *params,
                              mote_error *err);
/* Accepts an empty handle, and clears it. */
void mote_model_close(mote_model **model);

/*
 * A model owns what mote_model_describe(), mote_model_splats() and mote_model_score() return. Each
 * result lasts until that function is called again, or the model is closed.
 */

/* A later release may add fields at the end. */
typedef struct mote_model_info {
    const char *method; /* such as "splat" */
    uint64_t size;
    const char *size_unit;       /* such as "splats"; static */
    int64_t step;                /* of a run; otherwise -1 */
    double seconds;              /* of training up to that step, or NaN */
    const char *file;            /* the model file, which is a run's latest; or NULL */
    const char *const *settings; /* those in force, as "section.key=value", ended by NULL */
} mote_model_info;

const mote_model_info *mote_model_describe(mote_model *model, mote_error *err);

/* A copy, which may be changed and set. It leaves out the sky. An octree is baked for it. */
mote_splats *mote_model_splats(mote_model *model, mote_error *err);
/* Replaces them by any number, of the model's degree or less. No file changes. */
bool mote_model_set_splats(mote_model *model, const mote_splats *splats, mote_error *err);

/*
 * A camera that sees the model, for which no dataset is needed. As `share` goes from 0 to 1, it
 * follows the model's orbit once.
 */
mote_camera mote_model_camera(const mote_model *model, double share, uint32_t width,
                              uint32_t height);

/*
 * Fills width x height pixels of four floats, top row first: red, green and blue over the
 * background, unclamped, then alpha. A NULL background is the run's own, or black.
 */
bool mote_model_render(mote_model *model, const mote_camera *lens, const float background[3],
                       float *pixels, mote_error *err);

/*
 * Fills width x height depths along the camera's axis, and as many unit normals of three floats, in
 * the camera's axes. Either may be NULL. Both are zero where nothing is seen.
 */
bool mote_model_render_surface(mote_model *model, const mote_camera *lens, float *depths,
                               float *normals, mote_error *err);

typedef struct mote_score_params {
    const char *dataset; /* NULL for a run's own */
    bool accept_changed_data;
    const char *images, *pairs; /* NULL, or folders for pictures, as in mote-eval(1) */
} mote_score_params;

typedef struct mote_score {
    const char *name; /* of the view */
    uint32_t width, height;
    double psnr, ssim;
    double cc_psnr, cc_ssim; /* after colour correction, or NaN */
    int64_t splats_drawn;    /* or -1 */
} mote_score;

/* A later release may add fields at the end. */
typedef struct mote_scores {
    mote_score mean;
    const mote_score *views;
    size_t view_count;
    bool held_out;     /* so far as is known, the model was trained on none of them */
    size_t trained_on; /* how many a run was */
    /* What eval.protocol decides, as "section.key=value"; and the names of those overruled. */
    const char *const *rules, *const *departures;
} mote_scores;

/* On the held-out views, or on all if there are none. */
const mote_scores *mote_model_score(mote_model *model, const mote_score_params *params,
                                    mote_error *err);

/* In the model's own coordinates. A NULL format goes by the file's ending. */
bool mote_model_export(mote_model *model, const char *file, const char *format, mote_error *err);

/* From file to file */

typedef struct mote_output {
    const char *path;           /* "-" for standard output */
    const char *const *options; /* the command's, such as "orbit=120" or "mesh", ended by NULL */
    mote_reporter *report;
    void *user;
} mote_output;

/* All that mote-render(1) and mote-export(1) do: films and maps; edits, meshes and web pages. */
bool mote_render(const mote_model_params *model, const mote_output *output, mote_error *err);
bool mote_export(const mote_model_params *model, const mote_output *output, mote_error *err);

/* The differentiable rasteriser */

typedef struct mote_raster mote_raster;

mote_raster *mote_raster_open(const mote_device_params *params, mote_error *err);
/* Accepts an empty handle, and clears it. */
void mote_raster_close(mote_raster **handle);

/*
 * Draws as mote_model_render() does, but each pixel's four floats are followed by its features. It
 * keeps no pointer. A NULL background is black.
 */
bool mote_raster_forward(mote_raster *handle, const mote_splats *splats, const mote_camera *lens,
                         const float background[3], float *pixels, mote_error *err);

/* Each that is not NULL is overwritten. */
typedef struct mote_gradients {
    float *means, *scales, *rotations, *opacities, *sh, *features; /* shaped as the splats' */
    float *screen; /* [count][2]: by the place in the picture, in pixels, which guides growth */
    float *pose; /* [6]: by t and w, where all that the camera sees moves from p to p + t + w x p */
} mote_gradients;

/* From the gradient of a loss by each float of the latest picture, to those by what was drawn. */
bool mote_raster_backward(mote_raster *handle, const float *d_pixels,
                          const mote_gradients *gradients, mote_error *err);

#ifdef __cplusplus
}
#endif

#include "mote/network.h"

#endif
