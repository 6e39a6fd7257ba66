/* Apple's LZFSE compression, which Record3D uses and Debian has no library for. */
#ifndef MOTE_FORMATS_LZFSE_H
#define MOTE_FORMATS_LZFSE_H

#include "base/text.h"

/*
 * Appends at most `limit` bytes. False if the data is corrupt, or has the kind of block that is
 * made only of inputs under 4 KiB. text_check() tells of a lack of memory.
 */
bool lzfse_decode(const uint8_t *data, size_t size, size_t limit, text_buffer *bytes);

#endif
