/* What mote_render() does: from its options to a film or a map. */
#ifndef MOTE_FILM_JOB_H
#define MOTE_FILM_JOB_H

#include "film/options.h"

/* Of the output, it takes only the reporter. */
bool render_job_run(const arguments *args, const mote_output *output, mote_error *err);

#endif
