/* Standard input, standard output and pipes, as files. The name "-" stands for the first two. */
#ifndef MOTE_BASE_STREAM_H
#define MOTE_BASE_STREAM_H

#include "base/vfs.h"

bool stream_is_standard(const char *name);

/*
 * As input_open(), for reading in any order: a pipe or an entry of a zip is first copied to a
 * temporary file. *is_nameless says that no path leads to what was opened.
 */
bool stream_open_input(input_file *file, const char *name, bool *is_nameless, mote_error *err);
/* As output_open(). A terminal is refused as standard output. */
bool stream_open_output(output_file *file, const char *name, mote_error *err);

/*
 * A nameless file in $TMPDIR, which vanishes however the process ends. Both ends share a
 * descriptor: close the reader alone.
 */
bool stream_open_scratch(output_file *writer, input_file *reader, mote_error *err);

#endif
