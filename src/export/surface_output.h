/* The part of mote_export() that writes meshes and point clouds. */
#ifndef MOTE_EXPORT_SURFACE_OUTPUT_H
#define MOTE_EXPORT_SURFACE_OUTPUT_H

#include "export/splat_output.h"
#include "mesh/export.h"

extern const option mesh_option, resolution_option, faces_option, close_holes_option,
    texture_option, points_option;

#define MESH_OPTIONS \
    &mesh_option, &resolution_option, &faces_option, &close_holes_option, &texture_option
#define SURFACE_OPTIONS MESH_OPTIONS, &points_option

/* Fills in all but the format, which it needs. `edits` holds its edits; free that either way. */
bool surface_plan(surface_options *plan, splat_output *edits, const arguments *args,
                  mote_error *err);
/* Whether an option that shapes the output applies to a planned surface. */
bool surface_takes_option(const surface_options *plan, const option *opt);
bool surface_deliver(const surface_options *plan, const arguments *args, mote_model *model,
                     const mote_output *output, mote_error *err);

#endif
