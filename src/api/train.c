/* The calls that train: alone, or as one of several ranks. */
#include "api/footage.h"
#include "api/launch.h"
#include "base/alloc.h"

struct mote_ranks {
    communicator comm;
    bool has_met; /* at the barrier that comes before training */
};

mote_ranks *mote_ranks_join(uint32_t *rank, uint32_t *count, mote_error *err)
{
    mote_ranks *ranks = allocate(1, sizeof *ranks, err);
    if (!ranks)
        return NULL;
    if (!comm_init(&ranks->comm, err)) {
        comm_finalize(&ranks->comm);
        free(ranks);
        return NULL;
    }
    *rank = ranks->comm.rank;
    *count = ranks->comm.size;
    return ranks;
}

/* If any rank comes with a failure, all leave with it. */
static bool meet(mote_ranks *ranks, bool ok, mote_error *err)
{
    if (!ranks || ranks->comm.size == 1)
        return ok;
    ranks->has_met = true;
    return comm_barrier(&ranks->comm, ok, NULL, err);
}

void mote_ranks_leave(mote_ranks **ranks, const mote_error *failure)
{
    if (!*ranks)
        return;
    mote_error cause = {MOTE_ERROR_USAGE,
                        "a rank has left without training; give all the same work"};
    if (failure)
        cause = *failure;
    if (!(*ranks)->has_met)
        meet(*ranks, false, &cause);
    comm_finalize(&(*ranks)->comm);
    free(*ranks);
    *ranks = NULL;
}

/* It gets all else from rank 0. */
static bool work(const char *run, const mote_train_params *given, const mote_host *host,
                 mote_error *err)
{
    mote_train_params params = {.output = given->output,
                                .device = given->device,
                                .between_steps = given->between_steps,
                                .user = given->user};
    bool ok = meet(host->ranks, true, err) &&
              launch_run(run, &params, host, &host->ranks->comm, NULL, err);
    err->message[0] = '\0';
    return ok;
}

bool mote_train_hosted(const char *run, const mote_train_params *params, const mote_host *host,
                       mote_progress *outcome, mote_error *err)
{
    communicator *comm = host->ranks ? &host->ranks->comm : NULL;
    if (comm && comm->rank > 0)
        return work(run, params, host, err);
    mote_train_params own = *params;
    run_folder folder;
    bool ok =
        (run || !params->from_step ||
         FAIL_USAGE(err, "a new run has no checkpoint to start from; resume a run instead")) &&
        footage_prepare(&folder, &run, &own, host->report_preparation, err);
    return meet(host->ranks, ok, err) && launch_run(run, &own, host, comm, outcome, err);
}

bool mote_train(const mote_train_params *params, mote_progress *outcome, mote_error *err)
{
    return mote_train_hosted(NULL, params, &(mote_host){0}, outcome, err);
}

bool mote_resume(const char *run, const mote_train_params *params, mote_progress *outcome,
                 mote_error *err)
{
    if (!run)
        return FAIL_USAGE(err, "no run is named; give its folder");
    return mote_train_hosted(run, params, &(mote_host){0}, outcome, err);
}
