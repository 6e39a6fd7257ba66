/* A command's list of options drives both parsing and --help, which bash completion reads in turn.
 */
#ifndef MOTE_CLI_OPTIONS_H
#define MOTE_CLI_OPTIONS_H

#include "base/words.h"
#include "model/options.h"

#include <stdio.h>

/* Those that several commands take, and the library does not. The rest lie with their command. */
extern const option config_option, help_option, json_option, max_memory_option, method_option,
    preset_option, protocol_option, quiet_option, splats_option, steps_option;

/* Once in a process. argv[0] is skipped. Free the arguments either way. */
bool arguments_parse(arguments *args, int argc, char **argv, const option *const *allowed,
                     mote_error *err);

/* Turns them into a call of mote_render() or mote_export(). Free the options either way. */
bool arguments_pass_on(const arguments *args, word_list *options, mote_model_params *model,
                       mote_output *output, mote_error *err);

void options_print_help(FILE *out, const option *const *allowed);

#endif
