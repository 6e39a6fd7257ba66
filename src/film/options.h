/* The options of mote_render(). */
#ifndef MOTE_FILM_OPTIONS_H
#define MOTE_FILM_OPTIONS_H

#include "config/arguments.h"

extern const option ortho_option;
/* Ended by NULL. */
extern const option *const render_options[];

#endif
