/* How a run's config is put together from defaults, a preset, a file and the command line. */
#ifndef MOTE_RUN_CONFIG_H
#define MOTE_RUN_CONFIG_H

#include "base/words.h"
#include "methods/method.h"
#include "run/settings.h"

/* Gathers the file, method, preset and settings of a request, in rising order of precedence. */
bool run_config_gather(const mote_train_params *request, assignment_list *given, mote_error *err);

/*
 * Defaults, then the preset, then what is given. The method and preset are among the given. A run's
 * own config is complete, so it takes nothing from the preset.
 */
bool run_config_create(config *cfg, const assignment_list *given, mote_error *err);
bool run_config_from_request(config *cfg, const mote_train_params *request, mote_error *err);
bool run_config_parse(config *cfg, const char *text, const char *origin, mote_error *err);

/* What the method and preset of another config give by themselves. */
bool run_config_of_preset(config *cfg, const config *other, mote_error *err);

/*
 * Goes on from one of mote's own presets to another at a step: the length is to be fitted anew, and
 * the settings in which the two differ change, unless they are fixed.
 */
bool run_config_change_preset(config *cfg, int64_t step, const char *name, mote_error *err);

const method_type *run_config_method(const config *cfg);
/* Checks what the settings' table cannot. */
bool run_config_check(const config *cfg, mote_error *err);
/* Black while it is still "auto". */
colour run_config_background(const config *cfg, int64_t step);

/* Adds each "section.key=value" in force, but none that mote records or takes from the machine's
 * memory. */
bool run_config_list(const config *cfg, int64_t step, word_list *settings, mote_error *err);
/* The text of config.ini. */
bool run_config_format(const config *cfg, text_buffer *text, mote_error *err);

#endif
