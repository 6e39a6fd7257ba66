/*
 * Named options and their values: from a command line, or from a call of mote_render() or
 * mote_export(). An option is known by its name, so a command may give a shared one words of its
 * own.
 */
#ifndef MOTE_CONFIG_ARGUMENTS_H
#define MOTE_CONFIG_ARGUMENTS_H

#include "base/error.h"

typedef struct command_option {
    char letter;
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;       /* an ending such as ": red, green or blue" names all that it takes */
    const char *setting;    /* that the option is short for */
} option;

/* Those that mote.h has fields for. */
extern const option device_option, from_option, output_option, set_option;

/* Each list of options is ended by NULL. */
#define OPTIONS(...) ((const option *const[]){__VA_ARGS__, NULL})

bool option_is_among(const option *opt, const option *const *list);
/* Fails, naming the option that is nearest in spelling. */
bool option_refuse_unknown(const char *word, const option *const *allowed, mote_error *err);
/* Fails, naming the choices that the option's help ends with. */
bool option_refuse_choice(const option *opt, const char *word, size_t length, mote_error *err);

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
    mote_log log;
} arguments;

/* With room for fewer operands and options than this. Free them either way. */
bool arguments_create(arguments *args, uint64_t room, mote_error *err);
bool arguments_add(arguments *args, const option *opt, const char *value, mote_error *err);
void arguments_free(arguments *args);

/* They point into the call's structs. Free them either way. */
bool arguments_of_call(arguments *args, const mote_model_params *model, const mote_output *output,
                       const option *const *allowed, mote_error *err);
/* The run or model that the operand, --from, -s and -d describe. */
mote_model_params arguments_model(const arguments *args);

/* The last value given, or NULL. */
const char *arguments_value(const arguments *args, const option *opt);

/* Refuses any option that is not in the list, as not applying to a `purpose`. */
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

static inline const int64_t *arguments_from_step(const arguments *args)
{
    return arguments_value(args, &from_option) ? &args->from_step : NULL;
}

#endif
