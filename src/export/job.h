/* What mote_export() does: from its options to a file of the model, of splats or of a surface. */
#ifndef MOTE_EXPORT_JOB_H
#define MOTE_EXPORT_JOB_H

#include "export/options.h"

bool export_job_run(const arguments *args, const mote_output *output, mote_error *err);

#endif
