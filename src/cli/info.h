/* The parts of "mote info". */
#ifndef MOTE_CLI_INFO_H
#define MOTE_CLI_INFO_H

#include "formats/meshes/file.h"

/* The file for a drawing may be NULL. */
bool info_show_dataset(const char *path, bool as_json, const char *plot_file, const mote_log *log,
                       mote_error *err);
bool info_show_mesh(const char *path, mesh_format format, bool as_json, const mote_log *log,
                    mote_error *err);
bool info_show_model(const char *path, bool as_json, mote_error *err);

#endif
