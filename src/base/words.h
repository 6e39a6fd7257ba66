/* A list of strings that grows. Running out of memory is reported once, by words_check(). */
#ifndef MOTE_BASE_WORDS_H
#define MOTE_BASE_WORDS_H

#include "base/error.h"

/* A zeroed one is empty. */
typedef struct word_list {
    char **items; /* ended by NULL, once there is one */
    size_t count, capacity;
    bool failed;
} word_list;

void words_add(word_list *list, const char *format, ...) PRINTF_LIKE(2);
/* Adds each of the parts between spaces. */
void words_add_each(word_list *list, const char *phrase);
bool words_contain(const word_list *list, const char *word);
bool words_check(const word_list *list, mote_error *err);
void words_free(word_list *list);

#endif
