/* A string that grows. Running out of memory is remembered and reported once, by text_check(). */
#ifndef MOTE_BASE_TEXT_H
#define MOTE_BASE_TEXT_H

#include "base/error.h"

/* A zeroed one is empty. */
typedef struct text_buffer {
    char *data;
    size_t length, capacity;
    bool failed;
} text_buffer;

void text_add(text_buffer *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_bytes(text_buffer *text, const void *bytes, size_t count);
/* Never NULL. Valid until the next change. */
const char *text_string(const text_buffer *text);
bool text_check(const text_buffer *text, mote_error *err);
void text_free(text_buffer *text);

#endif
