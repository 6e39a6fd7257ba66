/* Choosing the photos that training must not see. */
#ifndef MOTE_DATASET_HOLDOUT_H
#define MOTE_DATASET_HOLDOUT_H

#include "dataset/dataset.h"

/* Marks and counts the held-out views, and records the rule. dataset_params has the rules. */
bool holdout_apply(dataset *data, const char *rule, mote_error *err);

#endif
