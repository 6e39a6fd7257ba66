/* Several runs side by side, for "mote eval" and "mote info". */
#ifndef MOTE_CLI_COMPARISON_H
#define MOTE_CLI_COMPARISON_H

#include "config/config.h"
#include "formats/json.h"
#include "methods/method.h"

/* One run or model file. What is not known is NaN. */
typedef struct contender {
    const char *path;
    const method_type *method;
    const char *state; /* may be NULL */
    int64_t step;      /* BASE_STEP for a model file */
    uint64_t size;     /* in the method's unit */
    double seconds, psnr, ssim;
    bool is_held_out;
    config cfg;
    json_t *facts; /* what the command says of it alone */
} contender;

/* Fills in all but the path. */
typedef bool contender_reader(void *user, contender *out, mote_error *err);

/* Reads each, and prints their figures and the settings in which the runs differ. */
bool compare_runs(const char *const *paths, size_t count, contender_reader *read, void *user,
                  bool as_json, mote_error *err);

#endif
