/* transforms.json, as Blender's NeRF exporter, instant-ngp and nerfstudio write it. */
#ifndef MOTE_DATASET_TRANSFORMS_H
#define MOTE_DATASET_TRANSFORMS_H

#include "dataset/capture.h"

/* Adds the frames in the file's order. `is_test` marks them all as the dataset's test split. */
bool transforms_read(capture *scene, const char *file, bool is_test, mote_error *err);

/* Whether a file of any name is JSON with a list of posed frames. */
bool transforms_recognise(const char *file);

#endif
