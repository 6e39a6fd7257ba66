/* Colours as users write them. */
#ifndef MOTE_RUN_COLOUR_TEXT_H
#define MOTE_RUN_COLOUR_TEXT_H

#include "ops/planes.h"

/* `what` is the option or setting that was given the text. */
bool colour_parse(const char *text, const char *what, colour *value, mote_error *err);

#endif
