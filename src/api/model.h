/* A run or a model file, opened for reading: the inside of mote_model. */
#ifndef MOTE_API_MODEL_H
#define MOTE_API_MODEL_H

#include "eval/evaluate.h"

struct mote_model {
    device_scene scene;
    mote_log log;
    file_path path;       /* of the run or the file */
    int64_t step;         /* of a run's checkpoint; BASE_STEP for a model file */
    text_buffer manifest; /* of the run's dataset */
    run_data data;        /* once it has been opened */
    config trained_with;  /* a run's own settings, if scoring has chosen its photos anew */
    size_t trained_on;    /* how many of the scored photos a run has seen in training */
    vec3 turned_back_to;  /* the up of a levelled file, once it has been unlevelled; else zero */
};

typedef struct data_source {
    const char *dataset; /* NULL for the run's own */
    bool accept_changed_data;
} data_source;

/* Opens model->data, and checks that a run's is the dataset that it was trained on. */
bool model_open_data(mote_model *model, const data_source *source, mote_error *err);

/* The dataset that is named, or a run's own if it is there and the model keeps no cameras. */
bool model_open_data_for_surface(mote_model *model, const char *named, mote_error *err);

/* If cameras come from a dataset with photos, turns a levelled splat file back to suit them. */
bool model_align_to_cameras(mote_model *model, const char *path, mote_error *err);

/* The names in the result last as long as the model. */
bool model_score(mote_model *model, const data_source *source, const picture_folders *folders,
                 evaluation *result, mote_error *err);

/* The method that reads a model file, or NULL after saying what is wrong with it. */
const method_type *model_file_method(const char *file, mote_error *err);

#endif
