/* How long mote's own recipes train on a capture. */
#ifndef MOTE_METHODS_LENGTH_H
#define MOTE_METHODS_LENGTH_H

#include "methods/method.h"

typedef struct capture_size {
    double views;  /* for training */
    double pixels; /* of the mean one */
} capture_size;

capture_size capture_size_of(const dataset *data);

/* The steps of `batch` views each, which are never fewer than the preset's usual ones. */
int64_t length_for_capture(const method_type *method, const method_preset *preset,
                           capture_size size, int64_t batch);

#endif
