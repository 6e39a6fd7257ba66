/*
 * MPI waits for ever on a link that has gone silent, and a wait may rightly be long: rank 0 can be
 * scoring, or paused by its viewer. So all ranks also meet about once a second, whatever they are
 * doing, and the link is lost when they no longer can.
 */
#ifndef MOTE_TRAIN_HEARTBEAT_H
#define MOTE_TRAIN_HEARTBEAT_H

#include "base/error.h"
#include "train/mpi_module.h"

typedef struct heartbeat heartbeat;

/* The timeout is in seconds, and may be infinite. */
heartbeat *heartbeat_start(const mpi_module *mpi, double timeout, mote_error *err);
/* Waits until all ranks stop, and frees it. False if the link is lost: MPI is then of no more use.
 */
bool heartbeat_stop(heartbeat **handle);

/* All other calls of MPI come between these two, while its own thread rests. */
void heartbeat_take_mpi(heartbeat *self);
void heartbeat_leave_mpi(heartbeat *self);
/* Between them, this keeps it going. It fails once the link is lost. */
bool heartbeat_check(heartbeat *self, mote_error *err);

#endif
