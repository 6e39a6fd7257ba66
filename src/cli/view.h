/* What "mote view" shares with "mote train --view". */
#ifndef MOTE_CLI_VIEW_H
#define MOTE_CLI_VIEW_H

#include "cli/options.h"
#include "viewer/viewer.h"

extern const option listen_option, port_option;

/* From --port, --listen, --data, -d and -q. */
bool view_read_options(const arguments *args, viewer_params *params, mote_error *err);

/* Opens the photos of a run, or those of `dataset_path` if that is not NULL. */
bool view_open_photos(mote_model *model, const char *dataset_path, mote_error *err);
/* Serves the model until a signal ends the command. */
bool view_until_signal(viewer *server, mote_model *model, mote_error *err);

#endif
