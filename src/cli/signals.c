#include "cli/signals.h"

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

bool signals_watch(mote_error *err)
{
    struct sigaction hangup;
    sigemptyset(&watched);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGTERM);
    sigaddset(&watched, SIGUSR1);
    /* nohup asks for it to be ignored. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&watched, SIGHUP);
    /* Losing the reader of its progress is no reason for a run to die. */
    sigset_t blocked = watched;
    sigaddset(&blocked, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    watcher = thread_start(watch, NULL, err);
    return watcher;
}

mote_action signals_poll(void)
{
    is_polled = true;
    if (stop_signal)
        return MOTE_PAUSE;
    return atomic_exchange(&wants_checkpoint, false) ? MOTE_CHECKPOINT : MOTE_GO_ON;
}

void signals_finish(void)
{
    if (stop_signal)
        die_of(stop_signal);
}
