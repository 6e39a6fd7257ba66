#include "base/words.h"

#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void words_add(word_list *list, const char *format, ...)
{
    mote_error ignored;
    char **items =
        grow_array(list->items, &list->capacity, list->count + 2, sizeof *items, &ignored);
    list->items = items ? items : list->items;
    va_list values;
    va_start(values, format);
    char *word;
    if (items && vasprintf(&word, format, values) >= 0)
        items[list->count++] = word;
    else
        list->failed = true;
    va_end(values);
}

void words_add_each(word_list *list, const char *phrase)
{
    while (*phrase) {
        int length = (int)strcspn(phrase, " ");
        words_add(list, "%.*s", length, phrase);
        phrase += length + (phrase[length] == ' ');
    }
}

bool words_contain(const word_list *list, const char *word)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], word) == 0)
            return true;
    return false;
}

bool words_check(const word_list *list, mote_error *err)
{
    return !list->failed || FAIL_MEMORY(err);
}

void words_free(word_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (word_list){0};
}
