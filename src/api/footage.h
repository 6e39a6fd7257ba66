/* Training from photos or a video: their dataset is prepared inside the run. */
#ifndef MOTE_API_FOOTAGE_H
#define MOTE_API_FOOTAGE_H

#include "run/folder.h"

/*
 * If the request names footage, or resumes a run that was cut short while it was preparing, this
 * finishes that and rewrites the request to train on the result, with names that lie in *folder.
 * *resumed is NULL for a new run, and the reporter may be NULL.
 */
bool footage_prepare(run_folder *folder, const char **resumed, mote_train_params *params,
                     mote_reporter *reporter, mote_error *err);

#endif
