/*
 * A file as libtiff reads or writes it. That library is loaded on first use, since linking it slows
 * every start. Include this only where it is built in.
 */
#ifndef MOTE_FORMATS_TIFF_STREAM_H
#define MOTE_FORMATS_TIFF_STREAM_H

#include "base/system.h"
#include "base/vfs.h"

#include <tiffio.h>

#define TIFF_LIBRARY "libtiff.so.6"

/* Zero it, and give it one of the two files. It must not move once open. */
typedef struct tiff_stream {
    input_file *input;
    output_file *output;
    uint64_t position, size;
    bool is_decoding;  /* so that libjpeg's warnings are complaints */
    bool is_truncated; /* a read has gone past the end */
    bool has_failed;   /* for a cause other than a complaint */
    mote_error failure;
    char complaint[256]; /* libtiff's first */
} tiff_stream;

/* The mode is TIFFOpen()'s. libtiff takes at most so much memory at once, unless that is zero. */
TIFF *tiff_stream_open(tiff_stream *stream, const char *mode, uint64_t max_allocation);
bool tiff_stream_append(tiff_stream *stream, const void *data, size_t size);

#endif
