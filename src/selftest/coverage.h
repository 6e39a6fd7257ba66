/* Which check first launched each kernel. Kernels are found by listing, so none is forgotten. */
#ifndef MOTE_SELFTEST_COVERAGE_H
#define MOTE_SELFTEST_COVERAGE_H

#include "selftest/trial.h"

typedef struct covered_kernel {
    char program[128];
    char name[64]; /* "*" for all those of a program that was never built */
    uint32_t group_size;
    const known_answer_check *check; /* or NULL */
} covered_kernel;

/* A zeroed one is empty. */
typedef struct coverage {
    covered_kernel *all;
    size_t count, capacity;
} coverage;

/* Credits the check with the kernels that have been launched since the last call. */
bool coverage_note_launches(coverage *kernels, const device *dev, const known_answer_check *check,
                            mote_error *err);
/* Adds all the other kernels of the device's family. */
bool coverage_note_omissions(coverage *kernels, const device *dev, mote_error *err);
void coverage_free(coverage *kernels);

#endif
