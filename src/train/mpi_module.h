/* What passes between mote and its module for MPI. */
#ifndef MOTE_TRAIN_MPI_MODULE_H
#define MOTE_TRAIN_MPI_MODULE_H

#include <stdbool.h>
#include <stdint.h>

struct communicator;

/* Each has one exchange under way at most, and its own order. */
typedef enum mpi_stream {
    STREAM_WORK,
    STREAM_HEARTBEAT,
    STREAM_COUNT,
} mpi_stream;

/*
 * All that mote asks of MPI. It is a module of its own, loaded only under a launcher, so that no
 * other use of mote needs MPI's libraries. Every rank makes the same calls in the same order, on
 * one thread at a time. A failure within MPI ends the job.
 */
typedef struct mpi_module {
    void (*init)(struct communicator *comm);
    void (*start_allreduce_max)(mpi_stream stream, int64_t *values, int count);
    void (*start_broadcast)(mpi_stream stream, void *data, int size, int root);
    bool (*is_done)(mpi_stream stream);
    void (*finalize)(void);
} mpi_module;

/* The module's one export. A change to it or to a communicator changes the name. */
const mpi_module *mote_mpi_module_3(void);

#endif
