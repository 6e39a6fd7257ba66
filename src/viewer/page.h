/* The files of the two pages, which the build puts into the program. */
#ifndef MOTE_VIEWER_PAGE_H
#define MOTE_VIEWER_PAGE_H

#include <stddef.h>

typedef struct page_file {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} page_file;

/* Each list is ended by a NULL name. The first has page/, and the second standalone/ as one file.
 */
extern const page_file page_files[], standalone_files[];

#endif
