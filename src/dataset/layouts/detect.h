/* Detecting the layout of a dataset, and reading it. */
#ifndef MOTE_DATASET_LAYOUTS_DETECT_H
#define MOTE_DATASET_LAYOUTS_DETECT_H

#include "dataset/capture.h"

/* While mote prepare changes a dataset, it keeps the old one whole in here, to be read instead. */
#define LAYOUT_DURING_CHANGE ".prepare/change/old"

/* Reads a folder, a zip or a file of poses. On success there is at least one frame. */
bool layout_read(raw_capture *capture, const char *path, mote_error *err);

/*
 * Whether a path is meant as a dataset rather than as a model: a folder, a zip or a file of poses,
 * valid or not, but no SOG. A run is a folder too, so test for runs first.
 */
bool layout_is_dataset(const char *path);
/* Whether a folder has poses of its own, and does not merely contain a dataset. */
bool layout_lies_in(const char *folder);
/* Whether it is a video, or a folder or zip of photos or videos with no poses in it or above it. */
bool layout_is_footage(const char *path);

#endif
