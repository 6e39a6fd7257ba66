/* A run, a model file or a training, opened for reading: the inside of mote_model. */
#ifndef MOTE_MODEL_MODEL_H
#define MOTE_MODEL_MODEL_H

#include "base/words.h"
#include "eval/evaluate.h"
#include "model/options.h"

/* What the calls of mote.h have last returned. */
typedef struct model_results {
    mote_model_info info;
    word_list settings;
    file_path file;
    mote_splats splats;
    splat_cloud cloud;
    mote_scores scores;
    mote_score *views;
    word_list view_names, rules, departures;
} model_results;

struct mote_model {
    device_scene *scene;
    run_data *data; /* closed until it is needed */
    mote_log log;
    file_path path;       /* of the run or the file */
    int64_t step;         /* of a run's checkpoint; BASE_STEP for a model file */
    text_buffer manifest; /* of the run's dataset */
    config trained_with;  /* a run's own settings, if scoring has chosen its photos anew */
    size_t trained_on;    /* how many of the scored photos a run has seen in training */
    vec3 turned_back_to;  /* the up of a levelled file, once it has been unlevelled; else zero */
    model_results results;

    /* While it is watched, the scene and the data are a trainer's. */
    struct trainer *training;
    uint64_t editions;    /* how often either has been new */
    bool has_own_scratch; /* in place of the steps' */

    device_scene own_scene;
    run_data own_data;
};

/* With a closed scene. mote_model_close() frees it. */
mote_model *model_allocate(const mote_log *log, mote_error *err);
/* It may change the cloud. */
mote_model *model_of_cloud(splat_cloud *cloud, const mote_device_params *params, mote_error *err);
/* As arguments_model() describes it. */
mote_model *model_of_arguments(const arguments *args, mote_error *err);

typedef struct data_source {
    const char *dataset; /* NULL for the run's own */
    bool accept_changed_data;
} data_source;

/* From --data and --accept-changed-data. */
data_source data_source_of(const arguments *args);

/* Opens model->data, and checks that a run's is the dataset that it was trained on. */
bool model_open_data(mote_model *model, const data_source *source, mote_error *err);

/* The dataset that is named, or a run's own if it is there and the model keeps no cameras. */
bool model_open_data_for_surface(mote_model *model, const char *named, mote_error *err);

/* Turns a levelled splat file back to suit a dataset. Any other model stays as it is. */
bool model_align(mote_model *model, const dataset *data, mote_error *err);

/* The result points into the model's data. */
bool model_score(mote_model *model, const data_source *source, const picture_folders *folders,
                 evaluation *result, mote_error *err);
/* Frees those of its results. */
void model_forget_scores(mote_model *model);

/* The method that reads a model file, or NULL after saying what is wrong with it. */
const method_type *model_file_method(const char *file, mote_error *err);

#endif
