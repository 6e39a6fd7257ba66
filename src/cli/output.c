#include "cli/output.h"

#include "base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool status_line_is_shown;

void output_message(const char *message)
{
    output_clear_status_line();
    fprintf(stderr, "mote: %s\n", message);
}

static void write_all(void *user, mote_log_level level, const char *message)
{
    (void)user, (void)level;
    output_message(message);
}

static void write_notices(void *user, mote_log_level level, const char *message)
{
    if (level == MOTE_LOG_NOTICE)
        write_all(user, level, message);
}

mote_log output_log(bool quiet)
{
    return (mote_log){quiet ? write_notices : write_all, NULL};
}

bool output_is_terminal(void)
{
    return isatty(STDERR_FILENO);
}

int output_terminal_width(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void output_status_line(const char *line)
{
    fprintf(stderr, "\r%.*s\033[K", output_terminal_width() - 1, line);
    status_line_is_shown = true;
}

void output_clear_status_line(void)
{
    if (status_line_is_shown)
        fputs("\r\033[K", stderr);
    status_line_is_shown = false;
}

static bool print_json(json_t *value, int digits, mote_error *err)
{
    if (!value)
        return FAIL_MEMORY(err);
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(digits));
    json_decref(value);
    putchar('\n');
    return true;
}

bool output_json(json_t *value, mote_error *err)
{
    return print_json(value, 9, err);
}

bool output_json_precisely(json_t *value, mote_error *err)
{
    return print_json(value, 15, err);
}

bool output_flush(mote_error *err)
{
    errno = EIO; /* for a write that failed earlier */
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL_SYSTEM(err, errno, "write", "standard output");
}

enum {
    NAMES_SHOWN = 6
};

void report_print_names(char *const *names, size_t count)
{
    for (size_t i = 0; i < MIN(count, NAMES_SHOWN); i++)
        printf("%s%s", i ? ", " : "", names[i]);
    if (count > NAMES_SHOWN)
        printf(" and %zu more", count - NAMES_SHOWN);
    putchar('\n');
}

json_t *report_json_names(char *const *names, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_text(names[i]));
    return list;
}

json_t *report_json_point(bool is_known, vec3 point)
{
    return is_known ? json_pack("[f, f, f]", point.x, point.y, point.z) : json_null();
}

json_t *report_json_georeference(const georeference *place)
{
    if (place->kind == GEOREFERENCE_TOPOCENTRIC)
        return json_pack("{s:f, s:f, s:f}", "latitude", place->latitude, "longitude",
                         place->longitude, "altitude", place->altitude);
    if (place->kind == GEOREFERENCE_PROJECTED)
        return json_pack("{s:i, s:o}", "epsg", (int)place->epsg, "offset",
                         report_json_point(true, place->offset));
    return json_null();
}

json_t *report_json_box(bool is_known, vec3 low, vec3 high)
{
    return is_known ? json_pack("{s:o, s:o}", "min", report_json_point(true, low), "max",
                                report_json_point(true, high))
                    : json_null();
}
