/* How the commands that the page offers start. */
#ifndef MOTE_VIEWER_COMMAND_WORDS_H
#define MOTE_VIEWER_COMMAND_WORDS_H

#include "formats/json.h"
#include "viewer/tasks.h"
#include "viewer/viewer.h"

/*
 * An object with "export", "surface", "render", "view" and "resume": for each, the words after
 * "mote" that name the model as it is shown, quoted for the shell. NULL without the memory.
 */
json_t *command_words(const viewer_params *params, uint16_t port, const viewed_scene *shown);

#endif
