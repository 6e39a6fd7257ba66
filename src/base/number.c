#include "base/number.h"

#include "base/alloc.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char *const units[] = {"", "KiB", "MiB", "GiB", "TiB"};

double scan_real(const char *text, char **end)
{
    void *previous = c_locale_enter();
    double value = strtod(text, end);
    c_locale_leave(previous);
    return value;
}

bool parse_real(const char *text, double *value)
{
    char *end;
    *value = scan_real(text, &end);
    return end != text && !*end && isfinite(*value);
}

bool parse_real_list(const char *text, size_t count, double *values)
{
    for (size_t i = 0; i < count; i++) {
        char *end;
        values[i] = scan_real(text, &end);
        if (end == text)
            return false;
        text = end + strspn(end, " ");
        if (*text++ != (i + 1 < count ? ',' : '\0'))
            return false;
    }
    return true;
}

bool parse_any_real(const char *text, double *value)
{
    char *end;
    *value = scan_real(text, &end);
    if (end - text < 2 || strncmp(end - 2, "1.#", 3) != 0)
        return end != text && !*end;
    *value = NAN;
    return true;
}

bool parse_integer(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && errno == 0;
}

static bool names_unit(const char *suffix, const char *unit)
{
    if (!unit[0])
        return !suffix[0] || strcasecmp(suffix, "B") == 0;
    return strncasecmp(suffix, unit, 1) == 0 &&
           (!suffix[1] || strcasecmp(suffix + 1, "B") == 0 || strcasecmp(suffix + 1, "iB") == 0);
}

bool parse_size(const char *text, uint64_t *bytes)
{
    char *suffix;
    double value = scan_real(text, &suffix);
    if (suffix == text)
        return false;
    suffix += strspn(suffix, " ");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double scaled = ldexp(value, 10 * (int)i);
        if (names_unit(suffix, units[i]) && scaled >= 0 && scaled <= 0x1p53) {
            *bytes = (uint64_t)scaled;
            return true;
        }
    }
    return false;
}

number_text format_integer(int64_t value)
{
    number_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64, value);
    return out;
}

static number_text format_shortest(double value, bool single)
{
    number_text out;
    void *previous = c_locale_enter();
    /* Starting at six digits keeps whole numbers such as 30000 out of exponent form. */
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        double read_back = strtod(out.text, NULL);
        if (single ? (float)read_back == (float)value : read_back == value)
            break;
    }
    c_locale_leave(previous);
    return out;
}

number_text format_real(double value)
{
    return format_shortest(value, false);
}

number_text format_float(float value)
{
    return format_shortest(value, true);
}

number_text format_size(uint64_t bytes)
{
    size_t unit = 0;
    for (; bytes && bytes % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    number_text out;
    snprintf(out.text, sizeof out.text, "%" PRIu64 "%s", bytes, units[unit]);
    return out;
}

number_text format_size_roughly(uint64_t bytes)
{
    size_t unit = 0;
    double value = (double)bytes;
    for (; value >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1024;
    number_text out;
    void *previous = c_locale_enter();
    snprintf(out.text, sizeof out.text, "%.*f %s", unit && value < 100 ? 1 : 0, value,
             unit ? units[unit] : "bytes");
    c_locale_leave(previous);
    return out;
}

static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

void *c_locale_enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return uselocale(c_locale);
}

void c_locale_leave(void *previous)
{
    uselocale(previous);
}
