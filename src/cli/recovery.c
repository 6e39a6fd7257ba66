#include "cli/recovery.h"

#include "base/alloc.h"
#include "base/reexec.h"
#include "cli/output.h"
#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct handover {
    mote_recovery launch;
    double deadline;
    signal_requests signals;
    bool has_viewer;
    viewer_handover viewer;
} handover;

static char *const *command_line;
static handover state;
static const viewer *watcher;
static bool is_prepared, is_armed;
static atomic_flag is_replacing = ATOMIC_FLAG_INIT;

void recovery_set_command(char *const *argv)
{
    command_line = argv;
}

void recovery_begin(double *deadline)
{
    state.deadline = *deadline;
    if (reexec_receive(&state, sizeof state)) {
        *deadline = state.deadline;
        signals_restore(state.signals);
        reexec_reclaim(state.launch.lock);
        reexec_reclaim(state.has_viewer ? state.viewer.socket.descriptor : -1);
    }
    is_prepared = reexec_prepare(command_line);
}

const viewer_handover *recovery_viewer(void)
{
    return state.has_viewer ? &state.viewer : NULL;
}

/* Safe in a signal handler. Of two threads that come here, the first is followed. */
static void replace_process(void)
{
    while (atomic_flag_test_and_set(&is_replacing))
        sleep(1);
    static const mote_error aborted = {
        .status = MOTE_ERROR_DEVICE,
        .message = "the process was aborted, which is how some drivers report a lost device; look "
                   "for the cause above, and in the output of dmesg"};
    handover next = state;
    if (!next.launch.failure.status)
        next.launch.failure = aborted;
    next.has_viewer = watcher;
    if (watcher) {
        next.viewer = viewer_hand_over(watcher);
        next.launch.has_spare_retry |= next.viewer.has_failed_device;
    }
    next.signals = signals_requests();
    const int kept[] = {next.launch.lock, watcher ? next.viewer.socket.descriptor : -1};
    reexec_now(&next, sizeof next, kept, COUNT_OF(kept));
    atomic_flag_clear(&is_replacing);
}

static void replace_after_error(void *user)
{
    (void)user;
    output_clear_status_line();
    replace_process();
}

/* One that another process sends is a wish to end this one. */
static void on_abort(int number, siginfo_t *facts, void *context)
{
    (void)context;
    if (facts->si_pid == getpid() && state.launch.has_begun)
        replace_process();
    signal(number, SIG_DFL);
    raise(number);
}

void recovery_arm(mote_host *host, const viewer *server)
{
    watcher = server;
    host->recovery = &state.launch;
    is_armed = is_prepared;
    host->replace_process = is_armed ? replace_after_error : NULL;
    recovery_catch_aborts();
}

void recovery_catch_aborts(void)
{
    /* The signal is not blocked in the handler, because the fresh process would inherit that. */
    struct sigaction action = {.sa_sigaction = on_abort, .sa_flags = SA_SIGINFO | SA_NODEFER};
    if (is_armed)
        sigaction(SIGABRT, &action, NULL);
}
