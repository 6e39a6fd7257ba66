#include "device/build_log.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

/* Appends "FILE:LINE" for a line of the joined source, if there is such a line. */
static bool add_origin(const char *source, long wanted, text_buffer *out)
{
    static const char directive[] = "#line ";
    char *file = NULL; /* at the blank before its quoted name */
    long number = 0;
    const char *line = source;
    for (long i = 1; i < wanted && *line; i++, line = next_line(line)) {
        if (strncmp(line, directive, strlen(directive)) == 0)
            number = strtol(line + strlen(directive), &file, 10);
        else
            number++;
    }
    TRY(*line && file && strncmp(file, " \"", 2) == 0);
    text_add(out, "%.*s:%ld", (int)strcspn(file + 2, "\"\n"), file + 2, number);
    return true;
}

/* Whether a name is the compiler's own for the joined source. */
static bool is_made_up(const char *name, size_t length, const char *source)
{
    mote_error ignored;
    file_path quoted;
    return path_format(&quoted, &ignored, "\"%.*s\"", (int)length, name) &&
           !path_has_ending(quoted.text, ".h\"") && !strstr(source, quoted.text);
}

/* Appends the true place that a line starts with, and returns what is left of the line. */
static const char *translate_place(const char *line, const char *source, text_buffer *out)
{
    size_t length = strcspn(line, ": \n");
    if (line[length] != ':' || !strspn(line + length + 1, "0123456789"))
        return line;
    char *rest;
    long number = strtol(line + length + 1, &rest, 10);
    return *rest == ':' && is_made_up(line, length, source) && add_origin(source, number, out)
               ? rest
               : line;
}

void build_log_translate(const char *log, const char *source, text_buffer *out)
{
    for (const char *line = log; *line; line = next_line(line)) {
        const char *rest = translate_place(line, source, out);
        text_add_bytes(out, rest, (size_t)(next_line(line) - rest));
    }
}
