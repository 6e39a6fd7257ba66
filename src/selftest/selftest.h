/* Checks every kernel of a device against known answers. */
#ifndef MOTE_SELFTEST_SELFTEST_H
#define MOTE_SELFTEST_SELFTEST_H

#include "methods/method.h"
#include "selftest/path_choice.h"
#include "selftest/trial.h"

/* Which check first launched a kernel. Kernels are found by listing, so none is forgotten. */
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

typedef struct check_outcome {
    const known_answer_check *check;
    findings found;
} check_outcome;

typedef struct family_outcome {
    kernel_family family;
    check_outcome *checks;
    size_t check_count;
    /* If set, the last check could not be finished, and no other was started. */
    mote_error stoppage;
    coverage kernels;
    path_verdicts paths;
} family_outcome;

typedef struct selftest_report {
    device_info device;
    arithmetic_form arithmetic;
    family_outcome family;
} selftest_report;

typedef struct selftest_params {
    const char *device;
    /* "device.key=value", ended by NULL; or NULL. Without device.kernels, the device's own. */
    const char *const *settings;
    const char *only; /* a part of the names of the checks to run, or NULL for all */
    const mote_log *log;
} selftest_params;

/* Fails only if there is nothing to report. Takes a zeroed report; free it either way. */
bool selftest_run(selftest_report *report, const selftest_params *params, mote_error *err);
void selftest_free(selftest_report *report);

bool selftest_check_passed(const family_outcome *family, size_t check);
/* Checks that failed, and kernels that none launched. */
size_t selftest_failure_count(const selftest_report *report);

/*
 * Keeps a bad kernel from ruining a run. Runs those checks that training from this step relies on,
 * unless the cache folder says that they have passed with this driver, family and these kernel
 * sources. They run in a context of their own, opened by `selector`, so the host's device and its
 * counts are left as they are.
 */
bool selftest_first_use(const method_host *host, const char *selector, const config *cfg,
                        int64_t step, mote_error *err);
/* The same for other work, which relies on the checks whose names start so. */
bool selftest_first_use_of(const char *prefix, const device *dev, const char *selector,
                           const mote_log *log, mote_error *err);

#endif
