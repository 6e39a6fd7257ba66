/*
 * Signals. OpenCL drivers install handlers of their own while they compile, so
 * the signals are blocked everywhere and one thread waits for them.
 */
#ifndef MOTE_CLI_SIGNALS_H
#define MOTE_CLI_SIGNALS_H

#include "base/error.h"

/* Call it before any other thread exists. Until the first poll, a request to stop is fatal. */
bool signals_watch(mote_error *err);
/* For a command that cannot pause: a signal ends it at once, and removes unfinished files. */
bool signals_watch_without_pausing(mote_error *err);

/* MOTE_PAUSE after SIGINT, SIGTERM or SIGHUP; MOTE_CHECKPOINT once after SIGUSR1. */
mote_action signals_poll(void);

/* What has been asked for so far, to be carried into a fresh process. */
typedef struct signal_requests {
    int stop_signal;
    bool wants_checkpoint;
} signal_requests;

signal_requests signals_requests(void);
/* Before signals_watch(). It counts as a poll. */
void signals_restore(signal_requests earlier);

/* Dies of the signal that asked for a pause, if one did. */
void signals_finish(void);

#endif
