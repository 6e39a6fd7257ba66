#include "train/communicator.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/system.h"
#include "base/vfs.h"
#include "train/heartbeat.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MODULE_NAME "mote-mpi.so"
#define ON_ITS_OWN "set MOTE_MPI=0 if each process is to train a run of its own"

enum {
    SIZE_UNKNOWN = 0,
    LARGEST_MESSAGE = 1 << 30, /* a count is an int */
    USUAL_TIMEOUT = 120,       /* seconds */
};

/* Waits within a step are shorter than this, and a nap would add to each. */
#define EAGER_SECONDS 0.002
#define LONGEST_NAP 0.02

static int64_t count_in(const char *variable)
{
    const char *text = system_variable(variable);
    int64_t count;
    return text && parse_integer(text, &count) && count > 0 ? count : SIZE_UNKNOWN;
}

/* Open MPI sets the first; MPICH, Intel MPI and Slurm's PMI-2 the second; and PMIx only a rank. */
static int64_t launched_count(void)
{
    const char *wish = system_variable("MOTE_MPI");
    if (wish && strcmp(wish, "0") == 0)
        return 1;
    if (count_in("OMPI_COMM_WORLD_SIZE"))
        return count_in("OMPI_COMM_WORLD_SIZE");
    if (count_in("PMI_SIZE"))
        return count_in("PMI_SIZE");
    return system_variable("PMIX_RANK") ? count_in("SLURM_STEP_NUM_TASKS") : 1;
}

static bool find_module(file_path *file, mote_error *err)
{
    /* In the build folder, then in a relocated installation. */
    static const char *const beside_program[] = {".libs/" MODULE_NAME, "../lib/mote/" MODULE_NAME};
    file_path home;
    if (system_program_path(&home)) {
        path_parent(&home, home.text);
        for (size_t i = 0; i < COUNT_OF(beside_program); i++)
            if (path_join(file, home.text, beside_program[i], err) && path_is_file(file->text))
                return true;
    }
    TRY(path_join(file, MODULE_INSTALL_DIR, MODULE_NAME, err));
    return path_is_file(file->text) ||
           FAIL_USAGE(err, "this is one of several processes, but mote was built without MPI; "
                           "install MPI (Debian: libopenmpi-dev) and build again, or " ON_ITS_OWN);
}

static bool read_timeout(double *seconds, mote_error *err)
{
    const char *text = system_variable("MOTE_MPI_TIMEOUT");
    int64_t whole = USUAL_TIMEOUT;
    if (text && !(parse_integer(text, &whole) && whole >= 0))
        return FAIL_USAGE(
            err, "MOTE_MPI_TIMEOUT cannot be \"%s\"; give whole seconds, or 0 for no limit", text);
    *seconds = whole ? (double)whole : INFINITY;
    return true;
}

bool comm_init(communicator *comm, mote_error *err)
{
    *comm = (communicator){.size = 1, .local_size = 1};
    int64_t expected = launched_count();
    if (expected == 1)
        return true;
    file_path module;
    double timeout = 0;
    TRY(read_timeout(&timeout, err) && find_module(&module, err));
    library_function *entry = library_find(module.text, "mote_mpi_module_3", err);
    if (!entry)
        return FAIL_DATA(err,
                         "cannot load MPI: %s; make the MPI that mote was built with available",
                         err->message);
    comm->mpi = ((const mpi_module *(*)(void))entry)();
    comm->mpi->init(comm);
    /* The launcher ends the job when any rank exits, so the others leave rank 0 time to save. */
    comm->pulse = heartbeat_start(comm->mpi, comm->rank ? 2 * timeout : timeout, err);
    if (!comm->pulse) {
        *comm = (communicator){.size = 1, .local_size = 1};
        return false;
    }
    return expected == SIZE_UNKNOWN || expected == comm->size ||
           FAIL_USAGE(err,
                      "the launcher started %" PRId64 " processes, but MPI finds %u; use the "
                      "launcher of the MPI that mote was built with",
                      expected, comm->size);
}

void comm_finalize(communicator *comm)
{
    if (comm->mpi && heartbeat_stop(&comm->pulse))
        comm->mpi->finalize();
    comm->mpi = NULL;
}

bool comm_barrier(communicator *comm, bool ok, int64_t values[BARRIER_VALUES], mote_error *err)
{
    /* The last counts down from the size, so that the lowest rank that has failed gives the
     * maximum. */
    int64_t reduced[BARRIER_VALUES + 1] = {0};
    if (values)
        memcpy(reduced, values, BARRIER_VALUES * sizeof *values);
    reduced[BARRIER_VALUES] = ok ? 0 : comm->size - comm->rank;
    /* A rank that has failed keeps its own error. */
    TRY(comm_allreduce_max(comm, reduced, COUNT_OF(reduced), ok ? err : &(mote_error){0}));
    if (values)
        memcpy(values, reduced, BARRIER_VALUES * sizeof *values);
    comm->knows_failure = reduced[BARRIER_VALUES];
    if (!comm->knows_failure)
        return ok;
    uint32_t failed = comm->size - (uint32_t)reduced[BARRIER_VALUES];
    TRY(comm_broadcast(comm, err, sizeof *err, failed, err));
    return failed && FAIL(err, err->status, "rank %u: %s", failed, err->message);
}

void comm_report_failure(communicator *comm, mote_error *err)
{
    if (!comm->knows_failure)
        comm_barrier(comm, false, NULL, err);
    comm->knows_failure = false;
}

/* MPI's own waits spin, which would take processors from a rank that is scoring or saving. */
static bool wait_for_work(const communicator *comm, bool may_nap, mote_error *err)
{
    double started = system_seconds();
    while (heartbeat_check(comm->pulse, err)) {
        if (comm->mpi->is_done(STREAM_WORK))
            return true;
        double waited = system_seconds() - started;
        if (may_nap && waited > EAGER_SECONDS)
            system_sleep(fmin(waited / 100, LONGEST_NAP));
    }
    return false;
}

bool comm_allreduce_max(const communicator *comm, int64_t *values, size_t count, mote_error *err)
{
    heartbeat_take_mpi(comm->pulse);
    bool ok = heartbeat_check(comm->pulse, err);
    if (ok)
        comm->mpi->start_allreduce_max(STREAM_WORK, values, (int)count);
    ok = ok && wait_for_work(comm, true, err);
    heartbeat_leave_mpi(comm->pulse);
    return ok;
}

/* Its bytes move only while both ends ask after them, so it takes no naps. */
bool comm_broadcast(const communicator *comm, void *data, size_t size, uint32_t root,
                    mote_error *err)
{
    heartbeat_take_mpi(comm->pulse);
    bool ok = heartbeat_check(comm->pulse, err);
    for (size_t done = 0; ok && done < size; done += LARGEST_MESSAGE) {
        comm->mpi->start_broadcast(STREAM_WORK, (char *)data + done,
                                   (int)MIN(size - done, LARGEST_MESSAGE), (int)root);
        ok = wait_for_work(comm, false, err);
    }
    heartbeat_leave_mpi(comm->pulse);
    return ok;
}

bool comm_is_lost(const communicator *comm)
{
    heartbeat_take_mpi(comm->pulse);
    bool is_lost = !heartbeat_check(comm->pulse, &(mote_error){0});
    heartbeat_leave_mpi(comm->pulse);
    return is_lost;
}
