/* Progress: a bar with the time left on a terminal, and plain lines in a pipe. */
#ifndef MOTE_CLI_PROGRESS_H
#define MOTE_CLI_PROGRESS_H

#include "base/error.h"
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
/* Both of those, with a meter for `user`. The second stops once a signal asks for that. */
mote_reporter progress_report, progress_follow;

/* "4:07" or "1:02:30". */
number_text format_duration(double seconds);

#endif
