/*
 * Restarting a training in a fresh process after its device is lost. Some drivers give the old one
 * no new context, and ROCm aborts it. The command runs itself again under the same process id, with
 * the run's lock and the viewer's socket still open, so whoever waits for it or signals it is not
 * affected.
 */
#ifndef MOTE_CLI_RECOVERY_H
#define MOTE_CLI_RECOVERY_H

#include "mote/host.h"
#include "viewer/viewer.h"

/* For main(). */
void recovery_set_command(char *const *argv);

/*
 * Call it before signals are watched. In a fresh process, it restores their requests and the
 * deadline.
 */
void recovery_begin(double *deadline);
/* What the viewer of the process before has left, or NULL. */
const viewer_handover *recovery_viewer(void);

/* Fills in the host's recovery and replace_process. Not for ranks, which cannot leave their job and
 * join it again. The viewer may be NULL. */
void recovery_arm(mote_host *host, const viewer *server);
/* Call it between steps, since a driver's compiler sets a handler of its own for aborts. */
void recovery_catch_aborts(void);

#endif
