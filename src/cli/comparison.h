/* Several runs side by side, for "mote eval" and "mote info". */
#ifndef MOTE_CLI_COMPARISON_H
#define MOTE_CLI_COMPARISON_H

#include "base/error.h"
#include "formats/json.h"

/* One run or model file. What is not known is NaN. */
typedef struct contender {
    const char *path;
    const char *state; /* may be NULL */
    int64_t step;      /* negative for a model file */
    uint64_t size;
    const char *size_unit; /* static */
    double seconds, psnr, ssim;
    bool is_held_out;
    int64_t bytes;    /* of its model file, or negative */
    json_t *settings; /* of a run, by name */
    json_t *facts;    /* what the command says of it alone */
} contender;

/* From "section.key=value" strings, ended by NULL. NULL for want of memory. */
json_t *settings_by_name(const char *const *settings);
/* Sets the bytes and the settings. The file may be NULL. */
bool contender_measure(contender *run, const char *file, const char *const *settings,
                       mote_error *err);

/* Fills in all but the path. */
typedef bool contender_reader(void *user, contender *out, mote_error *err);

/* Reads each, and prints their figures and the settings in which the runs differ. */
bool compare_runs(const char *const *paths, size_t count, contender_reader *read, void *user,
                  bool as_json, mote_error *err);

#endif
