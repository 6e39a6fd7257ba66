/* Training with a watcher or with other ranks: the inside of mote_train() and mote_resume(). */
#ifndef MOTE_API_LAUNCH_H
#define MOTE_API_LAUNCH_H

#include "train/trainer.h"

/* What outlasts a failed device. It is plain data, so it can pass to a fresh process. */
typedef struct launch_recovery {
    bool has_begun; /* the target has been written to, and is locked */
    int lock;       /* the descriptor of that lock */
    int64_t retries, restarts;
    bool has_spare_retry; /* because the watcher, not a step, failed the device */
    char device[sizeof((device_info *)0)->name];
    mote_error failure; /* if set, the launch starts by dealing with it */
} launch_recovery;

/* Any member may be NULL. */
typedef struct launch_context {
    const trainer_watcher *watcher;
    communicator *comm;
    /* Is kept up to date. Zero it for a first launch. */
    launch_recovery *recovery;
    /*
     * Repeats the launch in a fresh process, with that recovery. Without it, or if it returns, the
     * restart is in a new context of this process, which some drivers cannot give.
     */
    void (*replace_process)(void);
} launch_context;

/* A NULL source starts a new run. The outcome may be NULL. Among ranks, only rank 0 gets an
 * outcome, or an error with words. */
bool launch_run(const char *source, const mote_train_params *params, const launch_context *context,
                mote_progress *outcome, mote_error *err);

#endif
