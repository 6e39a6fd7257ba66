/* What the stages of a preparation share: its folders, its progress, and running programs. */
#ifndef MOTE_PREPARE_JOB_H
#define MOTE_PREPARE_JOB_H

#include "base/process.h"
#include "prepare/prepare.h"

#define IMAGES_FOLDER "images"
#define MASKS_FOLDER "masks"
#define MODELS_FOLDER "sparse"
#define PREVIOUS_FOLDER "previous"
#define WORK_FOLDER ".prepare"
#define SCRATCH_FOLDER "scratch" /* in the work folder: what no later command needs */

typedef struct prepare_job {
    const prepare_params *params;
    prepare_report *report;
    /* Absolute, so that no program can take them for options. */
    file_path root, images, work;
    unsigned permissions; /* who may read every input photo, and so may read the results */
    const char *unit;
    int64_t done, total;
    char error_line[256]; /* the latest program's output line that most likely names the cause */
} prepare_job;

void job_count(prepare_job *job, const char *unit, int64_t done, int64_t total);
/* Reports progress, and fails if the caller wants to stop. */
bool job_poll(prepare_job *job, mote_error *err);

/* SIFT finds more in a picture that is doubled, at four times the cost. Only small ones need it. */
bool job_doubles_photo(const prepare_job *job, uint32_t width, uint32_t height);
void job_announce_matching(const prepare_job *job);

/* Records that a stage has been running since a time that system_seconds() gave. */
void job_record_stage(prepare_job *job, prepare_stage stage, double start);

/* parallel_for(), with progress and the chance to stop. */
bool job_for_each(prepare_job *job, const char *unit, size_t count,
                  bool (*task)(void *user, size_t index, mote_error *err), void *user,
                  mote_error *err);

/* An empty folder of this name in the work folder. */
bool job_fresh_folder(const prepare_job *job, const char *name, file_path *folder, mote_error *err);

typedef struct program_call {
    const char *title; /* for messages */
    const word_list *words;
    void (*on_line)(void *user, const char *line);
    void (*on_data)(void *user, const uint8_t *data, size_t size);
    void *user;
    bool is_query; /* asks for help, so it is not logged and may end with any status */
} program_call;

bool job_run(prepare_job *job, const program_call *call, mote_error *err);

#endif
