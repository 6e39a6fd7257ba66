/* The reduced copies of its photos that a dataset supplies, in images_N beside images. */
#ifndef MOTE_DATASET_SUPPLIED_H
#define MOTE_DATASET_SUPPLIED_H

#include "dataset/capture.h"

enum {
    SUPPLIED_MAX_FACTOR = 32
};

/* Whether a photo has such a copy. If only its folder exists, *file is the name first tried. */
bool supplied_find(const char *photo, uint32_t factor, file_path *file);

/*
 * Fills `copies`, an empty capture, with a frame for each of the scene's, fitted to its copy. It
 * stays empty if there are no copies; to have only some is an error.
 */
bool supplied_match(const capture *scene, uint32_t factor, capture *copies, mote_error *err);

#endif
