/* Merging, editing and writing splat files, on the host. */
#ifndef MOTE_EXPORT_CONVERT_H
#define MOTE_EXPORT_CONVERT_H

#include "config/arguments.h"

/* The operands are the files, and the options SPLAT_OUTPUT_OPTIONS. */
bool convert_job_run(const arguments *args, mote_error *err);

#endif
