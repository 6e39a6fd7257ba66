/* The mpi_module, over any MPI of version 3 or later. */
#include "train/communicator.h"
#include "train/mpi_module.h"

#include <mpi.h>

/* MPI's own state is the process's too. */
static MPI_Comm groups[STREAM_COUNT];
static MPI_Request requests[STREAM_COUNT];

static void find_rank(MPI_Comm group, uint32_t *rank, uint32_t *size)
{
    int own;
    int all;
    MPI_Comm_rank(group, &own);
    MPI_Comm_size(group, &all);
    *rank = (uint32_t)own;
    *size = (uint32_t)all;
}

static void init(communicator *comm)
{
    int granted;
    MPI_Comm machine;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    find_rank(MPI_COMM_WORLD, &comm->rank, &comm->size);
    find_rank(machine, &comm->local_rank, &comm->local_size);
    MPI_Comm_free(&machine);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &groups[i]);
}

static void start_allreduce_max(mpi_stream stream, int64_t *values, int count)
{
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, groups[stream],
                   &requests[stream]);
}

static void start_broadcast(mpi_stream stream, void *data, int size, int root)
{
    MPI_Ibcast(data, size, MPI_BYTE, root, groups[stream], &requests[stream]);
}

static bool is_done(mpi_stream stream)
{
    int flag;
    MPI_Test(&requests[stream], &flag, MPI_STATUS_IGNORE);
    return flag;
}

static void finalize(void)
{
    MPI_Finalize();
}

const mpi_module *mote_mpi_module_3(void)
{
    static const mpi_module table = {init, start_allreduce_max, start_broadcast, is_done, finalize};
    return &table;
}
