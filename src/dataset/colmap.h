/* COLMAP's sparse models, binary or text. */
#ifndef MOTE_DATASET_COLMAP_H
#define MOTE_DATASET_COLMAP_H

#include "dataset/capture.h"

/* Whether the folder itself holds any file of a model. */
bool colmap_is_model(const char *folder);

/* Reads the largest model in a dataset folder. Finding none is no error. */
bool colmap_read(capture *scene, const char *folder, bool *found, mote_error *err);

#endif
