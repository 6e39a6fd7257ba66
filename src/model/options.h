/* The options about a model and its photos, which several commands and calls take. */
#ifndef MOTE_MODEL_OPTIONS_H
#define MOTE_MODEL_OPTIONS_H

#include "base/words.h"
#include "config/arguments.h"

extern const option accept_changed_data_option, data_option, downscale_option, max_level_option,
    no_sky_option, size_option;

/* These leave their results alone when the option was not given. */
bool arguments_picture_size(const arguments *args, uint32_t *width, uint32_t *height,
                            mote_error *err);
/* How many levels of detail --max-level keeps. */
bool arguments_level_count(const arguments *args, uint32_t *count, mote_error *err);

/* The operands, and the options that name a dataset. The caller frees them. */
word_list arguments_list_inputs(const arguments *args);

#endif
