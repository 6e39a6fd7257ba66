/* Progress: a bar with the time left on a terminal, and plain lines in a pipe. */
#ifndef MOTE_CLI_PROGRESS_H
#define MOTE_CLI_PROGRESS_H

#include "base/number.h"

/* Zero it, and name the unit. */
typedef struct progress_meter {
    const char *unit; /* "step" */
    bool quiet;
    bool has_started, is_terminal;
    int64_t shown_done;
    double shown_at;
    double recent_seconds, recent_units; /* exponentially decayed, since later steps cost more */
} progress_meter;

/* Cheap to call often: true only when it is time to show something. */
bool progress_is_due(progress_meter *meter, int64_t done);
void progress_show(progress_meter *meter, int64_t done, int64_t total, const char *details);
/* Both of those, as a hook whose `user` is a meter. */
void progress_report(void *user, size_t done, size_t count);

/* "4:07" or "1:02:30". */
number_text format_duration(double seconds);

#endif
