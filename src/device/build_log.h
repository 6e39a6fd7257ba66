/* A compiler's log, in terms of the files that were joined for it. */
#ifndef MOTE_DEVICE_BUILD_LOG_H
#define MOTE_DEVICE_BUILD_LOG_H

#include "base/text.h"

/*
 * Some compilers pass over #line, and give a place as "input.cl:80:" or "<kernel>:80:". This
 * appends the log with each such place traced back through the #line directives of `source`.
 */
void build_log_translate(const char *log, const char *source, text_buffer *out);

#endif
