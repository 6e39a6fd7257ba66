/* Telling which kind of dataset a path is, or why it is none. */
#ifndef MOTE_DATASET_LAYOUT_H
#define MOTE_DATASET_LAYOUT_H

#include "dataset/capture.h"

/* Reads a folder or a transforms.json file. On success there is at least one frame. */
bool layout_read(capture *scene, const char *path, mote_error *err);

#endif
