/* A command parses its arguments, calls the library, and prints. */
#ifndef MOTE_CLI_CLI_H
#define MOTE_CLI_CLI_H

#include "cli/options.h"
#include "cli/output.h"

typedef enum operand_rule {
    OPERAND_NONE,
    OPERAND_OPTIONAL,
    OPERAND_NEEDED,
    OPERAND_SEVERAL, /* one or more */
} operand_rule;

typedef struct command {
    const char *name;
    const char *synopsis; /* after "mote NAME" */
    const char *summary;
    operand_rule operand;
    /* Each is ended by NULL. The first, which may be NULL, has those that are passed on. */
    const option *const *library_options, *const *options;
    bool (*run)(const arguments *args, mote_error *err);
} command;

extern const command bench_command, cells_command, config_command, convert_command, devices_command,
    eval_command, export_command, info_command, prepare_command, render_command, resume_command,
    selftest_command, train_command, tune_command, view_command;

#endif
