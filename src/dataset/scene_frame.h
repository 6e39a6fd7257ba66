/* Measuring where the training cameras stand and look. */
#ifndef MOTE_DATASET_SCENE_FRAME_H
#define MOTE_DATASET_SCENE_FRAME_H

#include "dataset/dataset.h"

/* At least one view must be a training view. */
bool scene_frame_measure(const dataset *data, scene_frame *frame, mote_error *err);

#endif
