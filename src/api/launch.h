/* Starting, resuming and branching runs, and restarting them after a device fault. */
#ifndef MOTE_API_LAUNCH_H
#define MOTE_API_LAUNCH_H

#include "mote/host.h"
#include "train/communicator.h"

/* mote_train_hosted(), once there is a dataset. A NULL communicator is a process on its own. */
bool launch_run(const char *source, const mote_train_params *params, const mote_host *host,
                communicator *comm, mote_progress *outcome, mote_error *err);

#endif
