/* How long work says where it is, and learns that it should stop. */
#ifndef MOTE_SFM_PROGRESS_H
#define MOTE_SFM_PROGRESS_H

#include "base/error.h"

/* A zeroed one never stops. */
typedef struct sfm_progress {
    /* The unit is static. Only the thread that started the work calls it. */
    bool (*report)(void *user, const char *unit, size_t done, size_t total, mote_error *err);
    void *user;
} sfm_progress;

static inline bool progress_report(const sfm_progress *progress, const char *unit, size_t done,
                                   size_t total, mote_error *err)
{
    return !progress->report || progress->report(progress->user, unit, done, total, err);
}

#endif
