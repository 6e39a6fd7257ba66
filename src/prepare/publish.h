/*
 * The only code that changes a dataset. After any failure or kill, the dataset opens either as it
 * was or as it is to be. If a change removes anything, the old dataset is kept whole.
 */
#ifndef MOTE_PREPARE_PUBLISH_H
#define MOTE_PREPARE_PUBLISH_H

#include "prepare/contents.h"
#include "prepare/sources.h"

#define MODEL_FOLDER MODELS_FOLDER "/0"
#define MODEL_RECORD "model"

/* What a dataset is to become. A zeroed one is empty. */
typedef struct revision {
    dataset_contents contents;
    word_list outgoing; /* the paths of the photos and masks that go, or are replaced */
} revision;

void revision_free(revision *next);

bool publish_has_model(const prepare_job *job);
/* Whether the photos and masks lie in the dataset already, and none has to go. */
bool publish_is_in_place(const prepare_job *job, const revision *next);
/* Fails if someone else's file is in the way. */
bool publish_check(const prepare_job *job, const revision *next, mote_error *err);

/*
 * `model` is a folder of COLMAP's files, with its key, or NULL to leave the model as it is.
 * Afterwards the revision describes the dataset, and has nothing outgoing.
 */
bool publish(prepare_job *job, revision *next, const char *model, uint64_t model_key,
             mote_error *err);
/* Whether a change was cut short, and completing it if so. */
bool publish_is_unfinished(const prepare_job *job);
bool publish_resume(prepare_job *job, mote_error *err);

/*
 * Decides what the dataset is to hold, and stages the files that it lacks, without changing it. The
 * revision's photos are examined.
 */
bool gather_photos(prepare_job *job, source_set *sources, revision *next, mote_error *err);
/* Gives each photo the mask that it will have in the dataset. */
bool revision_find_masks(const prepare_job *job, revision *next, mote_error *err);

#endif
