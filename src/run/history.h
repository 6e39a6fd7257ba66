/* A run's settings over time. What is past never changes; everything new goes under [at STEP]. */
#ifndef MOTE_RUN_HISTORY_H
#define MOTE_RUN_HISTORY_H

#include "config/config.h"

/*
 * Joins the config of the checkpoint at `step` with the run's config.ini as it is now. The past
 * comes from the first and the future from the second; an edit of the past becomes a change.
 */
bool history_merge_file(config *cfg, const char *file, int64_t step, const mote_log *log,
                        mote_error *err);

/* Drops the changes after `step`, but remembers where the dataset went. */
bool history_rewind(config *cfg, int64_t step, const mote_log *log, mote_error *err);

/*
 * Records what a user asks for on resuming at `step`. When the request repeats the command that
 * started the run, whatever the run already records is not asked for a second time.
 */
bool history_apply(config *cfg, const assignment_list *given, int64_t step, bool repeats_start,
                   mote_error *err);

/* Removes the changes at `step` that change nothing. */
void history_tidy(config *cfg, int64_t step);
/* Reports the old and new value of each change at `step`. */
void history_report(const config *cfg, int64_t step, const mote_log *log);

/* Refuses a change at `step` that the run has too few steps left for, once its length is known. */
bool history_check_length(const config *cfg, int64_t step, mote_error *err);

/* How far through its schedule a run is, from 0 to 1. */
typedef struct run_progress {
    double now, furthest;
} run_progress;

/* A new length stretches what remains, after going back if train.reopen_schedule says so. */
run_progress history_progress(const config *cfg, int64_t step);

bool history_has_same_data(const config *cfg, int64_t step, int64_t other_step);
/* The last known place of the dataset that is in use at `step`. */
const char *history_data_path(const config *cfg, int64_t step);
/* Records a new place for it, forgetting any later ones. */
bool history_move_data(config *cfg, int64_t step, const char *path, mote_error *err);

#endif
