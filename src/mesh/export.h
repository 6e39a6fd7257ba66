/* A model's visible surface as a file: a mesh, or a point cloud. */
#ifndef MOTE_MESH_EXPORT_H
#define MOTE_MESH_EXPORT_H

#include "edit/edit.h"
#include "formats/meshes/file.h"
#include "mesh/source.h"

enum {
    SURFACE_MIN_RESOLUTION = 8,
    SURFACE_MAX_RESOLUTION = 16384,
    SURFACE_MIN_FACES = 16,
    SURFACE_MAX_POINTS = 20000000,
};

/* Zeros choose the defaults. */
typedef struct surface_options {
    mesh_format format;
    const edit *edits; /* each of which suits meshes */
    size_t edit_count;
    uint32_t points; /* of a cloud; the rest is for a mesh */

    uint32_t resolution; /* voxels along its longest side */
    uint32_t faces;      /* the most */
    bool closes_holes;
    bool is_textured; /* only if the format holds a texture */
    uint32_t texture_side;
} surface_options;

/* As mesh_format_find(), but it fails with a message. */
bool surface_format_choose(const char *file, const char *name, mesh_format *format,
                           mote_error *err);
/* Free the mesh either way. */
bool surface_make(const surface_source *source, const surface_options *options, triangle_mesh *mesh,
                  mote_error *err);
/* The name "-" stands for standard output. */
bool surface_export(const surface_source *source, const surface_options *options, const char *file,
                    mote_error *err);

#endif
