/* The files of the two web pages, which the build puts into the program and the library. */
#ifndef MOTE_BASE_EMBEDDED_H
#define MOTE_BASE_EMBEDDED_H

#include <stddef.h>

typedef struct embedded_file {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} embedded_file;

/* Each list is ended by a NULL name. The first has viewer/page/, and the second viewer/standalone/
 * as one file. */
extern const embedded_file page_files[], standalone_files[];

#endif
