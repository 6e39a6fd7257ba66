/*
 * The recorded trainings of cl/recorded/: short runs on a small scene, whose models have known
 * hashes. They show whether a machine keeps the promise of mote-repeatability(7).
 */
#ifndef MOTE_API_RECORDED_H
#define MOTE_API_RECORDED_H

#include "base/error.h"

/* The name of each starts so. */
#define RECORDED_PREFIX "recorded"

typedef struct recorded_training {
    char name[48];
    uint64_t expected, found;
} recorded_training;

typedef struct recorded_outcome {
    recorded_training trainings[16];
    size_t count, differing;
    size_t cured; /* of those that differ, by device.own_routines */
} recorded_outcome;

typedef struct recorded_params {
    const char *device;
    const char *const *settings; /* of the device, ended by NULL; or NULL */
    const char *only;            /* a part of the names of those to run, or NULL for all */
    const mote_log *log;
} recorded_params;

/*
 * Takes each as far as its first hash, in a temporary folder, with the gpu kernels and exact
 * arithmetic. Other bytes are no failure.
 */
bool recorded_train(recorded_outcome *outcome, const recorded_params *params, mote_error *err);

#endif
