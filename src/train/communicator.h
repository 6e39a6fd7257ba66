/*
 * The processes that a launcher such as mpirun has started together.
 *
 * Every exchange begins with a barrier, and nothing may fail between that and its end. So a rank
 * that fails knows where all others are heading: it meets them at their next barrier, and all fail
 * together, with its error.
 *
 * The exception is a lost link. Then each rank fails on its own, in this exchange and all later
 * ones.
 */
#ifndef MOTE_TRAIN_COMMUNICATOR_H
#define MOTE_TRAIN_COMMUNICATOR_H

#include "base/error.h"

enum {
    BARRIER_VALUES = 10
};

typedef struct communicator {
    uint32_t rank, size;
    uint32_t local_rank, local_size; /* among the processes of this machine */
    const struct mpi_module *mpi;
    struct heartbeat *pulse;
    bool knows_failure; /* the latest barrier brought one */
} communicator;

/*
 * Without a launcher, with one process, or with MOTE_MPI=0, it loads nothing and the size is one.
 * None of the collectives is for such a communicator.
 */
bool comm_init(communicator *comm, mote_error *err);
/* Waits for the others to do the same, unless the link is lost. */
void comm_finalize(communicator *comm);

/*
 * Pass `ok` as false, with `err` filled in, to fail. Otherwise each of the values, which may be
 * NULL, becomes the maximum over all ranks.
 */
bool comm_barrier(communicator *comm, bool ok, int64_t values[BARRIER_VALUES], mote_error *err);
/* For a rank that has failed: tells the others, unless it learnt of the failure at a barrier. */
void comm_report_failure(communicator *comm, mote_error *err);

/* These two follow a barrier, and fail only if the link is lost. */
bool comm_allreduce_max(const communicator *comm, int64_t *values, size_t count, mote_error *err);
bool comm_broadcast(const communicator *comm, void *data, size_t size, uint32_t root,
                    mote_error *err);
bool comm_is_lost(const communicator *comm);

#endif
