/* A dataset's identity by content, so that a moved one is accepted and a changed one is named. */
#ifndef MOTE_DATASET_MANIFEST_H
#define MOTE_DATASET_MANIFEST_H

#include "base/text.h"
#include "dataset/dataset.h"

/*
 * ASCII lines with a hash of each photo's file, of each camera and of the points, as the files
 * state them. Where the dataset lies, downscaling and the holdout rule do not affect it.
 * Checkpoints store this text, so its form is a stored format.
 */
bool manifest_build(const dataset *data, text_buffer *manifest, mote_error *err);

/* Two of those hashes. */
uint64_t manifest_hash_camera(const capture_frame *frame);
uint64_t manifest_hash_points(const dataset *data);

typedef struct fingerprint {
    char text[33];
} fingerprint;

fingerprint manifest_fingerprint(const char *manifest);
/* Of the depth and confidence files and their unit, which the manifest leaves out; or "none". */
fingerprint manifest_depth_fingerprint(const dataset *data);

/* Appends one line for people: which photos were added, removed or altered, and so on. */
void manifest_describe_difference(const char *before, const char *after, text_buffer *description);

#endif
