/* Whether a solve is good enough to train on, and if not, why. */
#ifndef MOTE_PREPARE_VERDICT_H
#define MOTE_PREPARE_VERDICT_H

#include "dataset/dataset.h"
#include "prepare/builtin_stages.h"

/* By the report's counts. `outcome` is NULL for COLMAP. What is doubtful gets a notice. */
bool verdict_on_placing(const prepare_job *job, const builtin_outcome *outcome, bool has_video,
                        mote_error *err);
bool verdict_on_cameras(const prepare_job *job, const dataset *solved, mote_error *err);

#endif
