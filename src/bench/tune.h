/* Tunes a device's work-group sizes on the bench's training steps. */
#ifndef MOTE_BENCH_TUNE_H
#define MOTE_BENCH_TUNE_H

#include "bench/bench.h"
#include "device/tuner.h"

/* A program that several methods run is listed under the first. */
typedef struct tuned_method {
    const method_type *method;
    tuner_report report;
} tuned_method;

/* Zero it first. */
typedef struct tune {
    device_info device;
    kernel_family family;
    tuned_method *methods;
    size_t count, capacity;
    file_path file; /* where the winners are stored */
} tune;

/*
 * Tunes every method, unless the parameters name one or say how to train it. `steps` is that of one
 * trial. Free the result either way.
 */
bool tune_device(tune *result, const bench_params *params, const mote_log *progress,
                 mote_error *err);
void tune_free(tune *result);

#endif
