/* Numbers as text, the same in every locale. */
#ifndef MOTE_BASE_NUMBER_H
#define MOTE_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each takes the whole string or fails. Infinities and NaN are not numbers here. */
bool parse_real(const char *text, double *value);
bool parse_integer(const char *text, int64_t *value);
/* Bytes, with an optional K, M, G or T (also KB or KiB, and so on): all powers of 1024. */
bool parse_size(const char *text, uint64_t *bytes);
/* Exactly `count` between commas. These may be infinite or NaN. */
bool parse_real_list(const char *text, size_t count, double *values);

/* Also takes infinities and NaN, however C, Python or Windows spell them: "-nan(ind)", "1.#INF". */
bool parse_any_real(const char *text, double *value);

/* strtod() in the C locale. */
double scan_real(const char *text, char **end);

/* Returned by value, so that format_real(x).text can stand in an argument list. */
typedef struct number_text {
    char text[32];
} number_text;

number_text format_integer(int64_t value);
/* The shortest text that reads back as the same double, or the same float. */
number_text format_real(double value);
number_text format_float(float value);
/* Exact, in the largest unit that divides it: "1536MiB". */
number_text format_size(uint64_t bytes);
/* Rounded for people: "1.5 GiB". */
number_text format_size_roughly(uint64_t bytes);

/* Switches the calling thread to the C locale, and returns the locale to go back to. */
void *c_locale_enter(void);
void c_locale_leave(void *previous);

#endif
