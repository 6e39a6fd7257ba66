/*
 * The run's status, which the training thread writes, and the commands that clients give. Any
 * thread may use it.
 */
#ifndef MOTE_VIEWER_STATUS_H
#define MOTE_VIEWER_STATUS_H

#include "base/thread.h"

#include <jansson.h>

#define NEVER_PAUSE INT64_MAX

enum {
    MAX_SCORES = 512
};

typedef enum run_state {
    RUN_STARTING,
    RUN_TRAINING,
    RUN_PAUSED,
    RUN_FINISHED,
    RUN_STOPPED,
    RUN_FAILED,
    RUN_VIEWING, /* nothing has been trained by this process */
} run_state;

typedef struct run_status {
    run_state state;
    mote_progress progress;
    double seconds_left;
    int64_t saved_step;
    uint64_t memory, peak_memory, budget;
} run_status;

typedef struct run_commands {
    int64_t pause_at;
    bool checkpoint, stop;
} run_commands;

typedef struct live_score {
    int64_t step;
    double psnr;
} live_score;

typedef struct download_progress {
    bool is_writing;
    double share; /* NaN if unknown */
} download_progress;

/* `guard` protects the rest. */
typedef struct shared_status {
    monitor *guard;
    run_status run;
    run_commands commands;
    download_progress download;
    uint32_t edition; /* changes with the scene, its photos, or the process */
    char failure[sizeof((mote_error *)0)->message];
    live_score scores[MAX_SCORES];
    size_t score_count;
    double status_read_at, scores_read_at;
    bool is_closing; /* the training has ended, and the server ends with it */
    bool end_was_read;
} shared_status;

/* Call it when the scene or its photos are new. It drops the scores after `step`. */
void status_begin(shared_status *shared, int64_t step);
void status_add_score(shared_status *shared, live_score score);

static inline bool run_is_live(run_state state)
{
    return state <= RUN_PAUSED;
}

/* These also record that a client is watching. */
json_t *status_to_json(shared_status *shared);
json_t *status_scores_to_json(shared_status *shared);

#endif
