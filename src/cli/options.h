/* Every option of every command, in one table that drives both parsing and --help. */
#ifndef MOTE_CLI_OPTIONS_H
#define MOTE_CLI_OPTIONS_H

#include "base/error.h"

#include <stdio.h>

typedef enum option_id {
    OPTION_END, /* ends a command's list */
    OPTION_OUTPUT,
    OPTION_METHOD,
    OPTION_PRESET,
    OPTION_CONFIG,
    OPTION_SET,
    OPTION_STEPS,
    OPTION_DOWNSCALE,
    OPTION_PROTOCOL,
    OPTION_COLOR_CORRECTED,
    OPTION_SEED,
    OPTION_MAX_MEMORY,
    OPTION_STOP_AT,
    OPTION_MAX_TIME,
    OPTION_CONTINUE,
    OPTION_FROM,
    OPTION_DATA,
    OPTION_ACCEPT_CHANGED_DATA,
    OPTION_IMAGES,
    OPTION_CAMERAS,
    OPTION_ORBIT,
    OPTION_SPLATS,
    OPTION_SIZE,
    OPTION_BACKGROUND,
    OPTION_FORMAT,
    OPTION_CHANGED,
    OPTION_JSON,
    OPTION_DEVICE,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

typedef struct arguments {
    const char *operand;
    const char *values[OPTION_COUNT]; /* NULL if not given; empty for a flag that was */
    char **settings;                  /* from -s and its shorthands, in order, ended by NULL */
    size_t setting_count;
    int64_t from_step;
} arguments;

/* argv[0] is not looked at. Free the result either way. */
bool arguments_parse(arguments *args, int argc, char **argv, const option_id *allowed,
                     mote_error *err);
void arguments_free(arguments *args);

/* These leave *value alone when the option was not given. */
bool arguments_integer(const arguments *args, option_id id, int64_t least, int64_t *value,
                       mote_error *err);
bool arguments_seconds(const arguments *args, option_id id, double *value, mote_error *err);
bool arguments_picture_size(const arguments *args, uint32_t *width, uint32_t *height,
                            mote_error *err);

static inline const int64_t *arguments_from_step(const arguments *args)
{
    return args->values[OPTION_FROM] ? &args->from_step : NULL;
}

void options_print_help(FILE *out, const option_id *allowed);

#endif
