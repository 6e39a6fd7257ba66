/* The options of mote_export(). */
#ifndef MOTE_EXPORT_OPTIONS_H
#define MOTE_EXPORT_OPTIONS_H

#include "config/arguments.h"

/* Ended by NULL. */
extern const option *const export_options[];

#endif
