/*
 * Training in a program that owns its process, as the mote command does: watching the model,
 * sharing the work through MPI, and outliving a lost device. See mote_train_hosted(3).
 */
#ifndef MOTE_HOST_H
#define MOTE_HOST_H

#include <mote.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The processes that a launcher such as mpirun has started together. */
typedef struct mote_ranks mote_ranks;

/* Once in a process. Without a launcher it loads no MPI, and this is rank 0 of 1. */
mote_ranks *mote_ranks_join(uint32_t *rank, uint32_t *count, mote_error *err);
/*
 * Waits for the others. Those that wait for this one to train get the failure, which may be NULL.
 * Accepts an empty handle, and clears it.
 */
void mote_ranks_leave(mote_ranks **ranks, const mote_error *failure);

/* What outlasts a lost device. It is plain data, so it can pass to a fresh process. */
typedef struct mote_recovery {
    bool has_begun; /* the run has been written to, and is locked */
    int lock;       /* the descriptor of that lock, which the fresh process must inherit */
    int64_t retries, restarts;
    bool has_spare_retry; /* because a watcher, not a step, failed the device */
    char device[128];
    mote_error failure; /* if set, the training starts by dealing with it */
} mote_recovery;

/* Any member may be NULL. The functions get the training's `user`. */
typedef struct mote_host {
    /* While photos or a video are made into a dataset. */
    mote_reporter *report_preparation;
    /*
     * Before each step, which it may hold back. Until it returns, it may draw, read, score and
     * export the model. Any action but MOTE_GO_ON is carried out first, and it is called again.
     */
    mote_action (*watch)(void *user, mote_model *model);
    /* That action could not save the run. True if the training is to go on. */
    bool (*survive_failed_save)(void *user, const mote_error *cause);
    /* All of them train the run, once. Only rank 0 gets an outcome, or an error with words. */
    mote_ranks *ranks;
    /* Is kept up to date. Zero it in the first process. */
    mote_recovery *recovery;
    /*
     * Repeats the call in a fresh process, with that recovery. Without it, or if it returns, the
     * restart is in a new context, which some drivers cannot give. Ranks never call it.
     */
    void (*replace_process)(void *user);
} mote_host;

/* As mote_resume(), or as mote_train() if `run` is NULL. */
bool mote_train_hosted(const char *run, const mote_train_params *params, const mote_host *host,
                       mote_progress *outcome, mote_error *err);

#ifdef __cplusplus
}
#endif

#endif
