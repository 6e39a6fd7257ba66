/*
 * Opening a dataset. In this folder each of these includes only those before it: capture.h,
 * layouts/, photos/, dataset.h and the files beside it, checks/, and this.
 */
#ifndef MOTE_DATASET_OPEN_H
#define MOTE_DATASET_OPEN_H

#include "dataset/dataset.h"

dataset *dataset_open(const dataset_params *params, mote_error *err);
void dataset_close(dataset **handle);

/*
 * The cameras of a transforms.json file, in the file's order, or of a dataset folder, in name
 * order. Photos are opened only when nothing else gives a size; if none does, width and height are
 * used, unless they are zero. A frame gives the same pinhole cameras as in dataset_open(). Frames
 * without a usable camera are skipped, with a notice; stray cameras are kept. A
 * path with photos is opened as a dataset too, which *opened receives unless that is NULL. The
 * caller frees the array, and closes the dataset.
 */
camera *dataset_read_cameras(const char *path, uint32_t width, uint32_t height, size_t *count,
                             dataset **opened, const mote_log *log, mote_error *err);

#endif
