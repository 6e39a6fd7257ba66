#include "cli/signals.h"

#include "base/file.h"
#include "base/thread.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

static sigset_t watched;
static atomic_bool is_polled, wants_checkpoint;
static atomic_int stop_signal;
static thread *watcher; /* lives as long as the process */

static void die_of(int number)
{
    sigset_t only;
    output_abandon_all();
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _Exit(128 + number); /* the first process of a container is immune to its own signals */
}

static void watch(void *user)
{
    (void)user;
    for (int number; sigwait(&watched, &number) == 0;) {
        if (number == SIGUSR1)
            wants_checkpoint = true;
        else if (is_polled)
            stop_signal = number;
        else
            die_of(number);
    }
}

static void watch_unless_ignored(int number)
{
    struct sigaction present;
    if (sigaction(number, NULL, &present) == 0 && present.sa_handler != SIG_IGN)
        sigaddset(&watched, number);
}

static bool start_watcher(mote_error *err)
{
    pthread_sigmask(SIG_BLOCK, &watched, NULL);
    watcher = thread_start(watch, NULL, err);
    return watcher;
}

bool signals_watch(mote_error *err)
{
    /* A run must survive a closed progress pipe. */
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);
    sigemptyset(&watched);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGTERM);
    sigaddset(&watched, SIGUSR1);
    watch_unless_ignored(SIGHUP); /* as nohup asks */
    return start_watcher(err);
}

bool signals_watch_without_pausing(mote_error *err)
{
    sigemptyset(&watched);
    watch_unless_ignored(SIGINT);
    watch_unless_ignored(SIGTERM);
    watch_unless_ignored(SIGHUP);
    return start_watcher(err);
}

mote_action signals_poll(void)
{
    is_polled = true;
    if (stop_signal)
        return MOTE_PAUSE;
    return atomic_exchange(&wants_checkpoint, false) ? MOTE_CHECKPOINT : MOTE_GO_ON;
}

signal_requests signals_requests(void)
{
    return (signal_requests){stop_signal, wants_checkpoint};
}

void signals_restore(signal_requests earlier)
{
    is_polled = true;
    stop_signal = earlier.stop_signal;
    wants_checkpoint = earlier.wants_checkpoint;
}

void signals_finish(void)
{
    if (stop_signal)
        die_of(stop_signal);
}
