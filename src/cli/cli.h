/* A command parses its arguments, calls the library, and prints. */
#ifndef MOTE_CLI_CLI_H
#define MOTE_CLI_CLI_H

#include "cli/options.h"
#include "cli/output.h"
#include "formats/meshes/file.h"
#include "viewer/viewer.h"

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
    const option *const *options; /* ended by NULL */
    bool (*run)(const arguments *args, mote_error *err);
} command;

extern const command bench_command, cells_command, config_command, convert_command, devices_command,
    eval_command, export_command, info_command, prepare_command, render_command, resume_command,
    selftest_command, train_command, tune_command, view_command;

/* The parts of "mote info". The file for a drawing may be NULL. */
bool info_show_dataset(const char *path, bool as_json, const char *plot_file, const mote_log *log,
                       mote_error *err);
bool info_show_mesh(const char *path, mesh_format format, bool as_json, const mote_log *log,
                    mote_error *err);
bool info_show_model(const char *path, bool as_json, mote_error *err);

/* What "mote view" shares with "mote train --view". */
extern const option listen_option, port_option;

/* From --port, --listen, --data, -d and -q. */
bool view_read_options(const arguments *args, viewer_params *params, mote_error *err);

/* Opens the photos of a run, or those of `dataset_path` if that is not NULL. */
bool view_open_photos(mote_model *model, const char *dataset_path, mote_error *err);
/* Serves the model until a signal ends the command. */
bool view_until_signal(viewer *server, mote_model *model, mote_error *err);

/* prepare.c: the on_progress of a preparation, whose user is a progress_meter. */
bool progress_of_preparation(void *user, const char *unit, int64_t done, int64_t total);

#endif
