/* Training from photos or a video: their dataset is prepared inside the run. */
#ifndef MOTE_CLI_FOOTAGE_H
#define MOTE_CLI_FOOTAGE_H

#include "run/folder.h"

/* What the rewritten request points to. */
typedef struct footage_run {
    run_folder folder;
    bool was_stopped; /* by a signal, which counts as a failure */
} footage_run;

/*
 * If the request names footage, or resumes a run that was cut short while it was preparing, this
 * finishes that and rewrites the request to train on the result. *resumed is NULL for a new run.
 */
bool footage_prepare(footage_run *own, const char **resumed, mote_train_params *params, bool quiet,
                     mote_error *err);

#endif
