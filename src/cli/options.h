/*
 * A command's list of options drives both parsing and --help, which bash completion reads in turn.
 * An option is known by its name, so a command may give a shared one words of its own.
 */
#ifndef MOTE_CLI_OPTIONS_H
#define MOTE_CLI_OPTIONS_H

#include "methods/method.h"

#include <stdio.h>

typedef struct command_option {
    char letter;
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;       /* an ending such as ": red, green or blue" names all that it takes */
    const char *setting;    /* that the option is short for */
} option;

/* Those that several commands take. The rest lie with their command. */
extern const option accept_changed_data_option, config_option, data_option, device_option,
    downscale_option, from_option, help_option, json_option, max_memory_option, method_option,
    no_sky_option, output_option, preset_option, protocol_option, quiet_option, set_option,
    size_option, max_level_option, splats_option, steps_option;

typedef struct given_option {
    const option *opt;
    const char *value; /* empty for a flag */
} given_option;

typedef struct arguments {
    const char *operand;   /* the first, or NULL */
    const char **operands; /* ended by NULL */
    size_t operand_count;
    given_option *given; /* in order */
    size_t given_count;
    char **settings; /* from -s and its shorthands, in order, ended by NULL */
    size_t setting_count;
    int64_t from_step;
} arguments;

/* Once in a process. argv[0] is skipped, and `allowed` is ended by NULL. Free it either way. */
bool arguments_parse(arguments *args, int argc, char **argv, const option *const *allowed,
                     mote_error *err);
void arguments_free(arguments *args);

/* The last value given, or NULL. */
const char *arguments_value(const arguments *args, const option *opt);

/* Refuses any option that is not in the list, which NULL ends, as not applying to a `purpose`. */
bool arguments_expect_only(const arguments *args, const option *const *allowed, const char *purpose,
                           mote_error *err);

/* These leave *value alone when the option was not given. */
bool arguments_integer(const arguments *args, const option *opt, int64_t least, int64_t *value,
                       mote_error *err);
bool arguments_count(const arguments *args, const option *opt, uint32_t least, uint32_t most,
                     uint32_t *value, mote_error *err);
bool arguments_real(const arguments *args, const option *opt, double least, double most,
                    double *value, mote_error *err);
bool arguments_seconds(const arguments *args, const option *opt, double *value, mote_error *err);
bool arguments_picture_size(const arguments *args, uint32_t *width, uint32_t *height,
                            mote_error *err);

static inline const int64_t *arguments_from_step(const arguments *args)
{
    return arguments_value(args, &from_option) ? &args->from_step : NULL;
}

/* Fails, naming the choices that the option's help ends with. */
bool option_refuse_choice(const option *opt, const char *word, size_t length, mote_error *err);

void options_print_help(FILE *out, const option *const *allowed);

/* The run or model that the operand, --from, -s and -d describe. */
mote_model *open_model_argument(const arguments *args, mote_error *err);
/* The same for one of several operands. */
mote_model *open_model_at(const char *path, const arguments *args, mote_error *err);

/* What --max-level asks for. */
bool read_level_argument(const arguments *args, level_choice *levels, mote_error *err);

#endif
