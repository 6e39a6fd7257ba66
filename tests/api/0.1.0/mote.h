/*
 * libmote: turns posed photographs into 3D scenes on any OpenCL device.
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
 * are not multiplied by alpha, then alpha. Masks are not applied.
 */
bool mote_dataset_read(mote_dataset *handle, size_t index, uint8_t *pixels, mote_error *err);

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
    const char *dataset; /* needed for a new run, unless the settings name one */
    const char *output;  /* the new run's folder; when resuming, a folder to branch into */
    const char *method, *preset;
    const char *config_file;
    const char *const *settings; /* "section.key=value" strings, ended by NULL */
    const char *device;          /* an index, a type, or part of a name */
    const int64_t *from_step;    /* when resuming, a checkpoint other than the latest */
    bool continue_existing;      /* if `output` is a run already, resume it */
    bool accept_changed_data;
    /* Called before anything is written, and then between steps. */
    mote_action (*between_steps)(void *user, const mote_progress *progress);
    void *user;
    mote_log log;
} mote_train_params;

/* These return when the run is finished or paused. `outcome` may be NULL. */
bool mote_train(const mote_train_params *params, mote_progress *outcome, mote_error *err);
bool mote_resume(const char *run, const mote_train_params *params, mote_progress *outcome,
                 mote_error *err);

/* Trained models */

typedef struct mote_model mote_model;

typedef struct mote_model_params {
    const char *path;            /* a run folder or a model file */
    const int64_t *from_step;    /* of a run, a checkpoint other than the latest */
    const char *const *settings; /* as for training; they are not recorded */
    const char *device;
    mote_log log;
} mote_model_params;

mote_model *mote_model_open(const mote_model_params *params, mote_error *err);
/* Accepts an empty handle, and clears it. */
void mote_model_close(mote_model **model);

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

/* A NULL format goes by the file's ending. */
bool mote_model_export(mote_model *model, const char *file, const char *format, mote_error *err);

#ifdef __cplusplus
}
#endif

#endif
