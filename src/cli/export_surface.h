/* The part of "mote export" that writes meshes and point clouds. */
#ifndef MOTE_CLI_EXPORT_SURFACE_H
#define MOTE_CLI_EXPORT_SURFACE_H

#include "cli/splat_output.h"
#include "mesh/export.h"

extern const option mesh_option, resolution_option, faces_option, close_holes_option,
    texture_option, points_option;

#define MESH_OPTIONS \
    &mesh_option, &resolution_option, &faces_option, &close_holes_option, &texture_option
#define SURFACE_OPTIONS MESH_OPTIONS, &points_option

/* Fills in all but the format, which it needs, and the edits, which it only checks. */
bool surface_plan(surface_options *plan, const arguments *args, mote_error *err);
/* Whether an option that shapes the output applies to a planned surface. */
bool surface_takes_option(const surface_options *plan, const option *opt);
bool surface_deliver(surface_options plan, const arguments *args, mote_model *model,
                     mote_error *err);

#endif
