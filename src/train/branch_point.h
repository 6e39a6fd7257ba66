/*
 * The checkpoint that a run keeps to branch from. It lies three quarters of the way through the
 * model's growth, so that other settings of growth still have an effect; or through the run, if
 * the model does not grow.
 */
#ifndef MOTE_TRAIN_BRANCH_POINT_H
#define MOTE_TRAIN_BRANCH_POINT_H

#include "train/trainer.h"

/* Whether the run is there now. It is a step with a line of metrics. */
bool branch_point_is_due(const trainer *run);
/* The last step that is no later, of those given in rising order; or -1 if none is to be kept. */
int64_t branch_point_among(const trainer *run, const step_list *saved);

#endif
