/* Times training steps, as a whole and kernel by kernel. No run is written or changed. */
#ifndef MOTE_BENCH_BENCH_H
#define MOTE_BENCH_BENCH_H

#include "train/trainer.h"

typedef struct bench_params {
    /* Its `dataset` may also be a run, or NULL for a generated scene. */
    mote_train_params training;
    uint32_t steps;
    uint32_t splats, width, height; /* of the generated scene */
    double clearing_seconds; /* the most that a field may first be trained for, to clear its fog */
} bench_params;

/* Zero it first. The kernels' times are in the device's profile. */
typedef struct bench {
    trainer run;
    double seconds, pixels, launches, waits; /* in the mean step */
    double rays, marched, trained, touches;  /* there too, of a method that traces rays */
    uint64_t peak_memory;
    /* The peak, less what the method's costs allow for pictures and pairs; NaN if unknown. */
    double bytes_per_row;
} bench;

/* The parameters must outlive the bench. Close its trainer either way. */
bool bench_measure(bench *result, const bench_params *params, mote_error *err);

#endif
