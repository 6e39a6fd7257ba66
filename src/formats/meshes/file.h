/* Mesh files: PLY, OBJ, STL and GLB. */
#ifndef MOTE_FORMATS_MESHES_FILE_H
#define MOTE_FORMATS_MESHES_FILE_H

#include "base/file.h"
#include "formats/meshes/mesh.h"

typedef enum mesh_format {
    MESH_FORMAT_POINTS, /* a PLY without faces */
    MESH_FORMAT_PLY,
    MESH_FORMAT_OBJ,
    MESH_FORMAT_STL,
    MESH_FORMAT_GLB,
    MESH_FORMAT_COUNT,
} mesh_format;

const char *mesh_format_name(mesh_format format);
/* The one named, or if `name` is NULL the one that the file's ending stands for. */
bool mesh_format_find(const char *file, const char *name, mesh_format *format);
/* An OBJ keeps its texture in files beside it, so not on standard output. */
bool mesh_format_holds_texture(mesh_format format, const char *file);

/* Opened before the long work that makes a mesh, so that an unwritable file fails at once. */
typedef struct mesh_output {
    mesh_format format;
    file_path name;
    output_file file;
    output_group companions; /* of a textured OBJ: NAME.mtl and NAME.jpg */
} mesh_output;

/* The name "-" stands for standard output. Opening checks it too. */
bool mesh_output_check(const char *file, mote_error *err);
bool mesh_output_open(mesh_output *out, const char *file, mesh_format format, bool is_textured,
                      mote_error *err);
/* Writes the mesh and publishes the files. If that is NULL, it discards them and returns false. */
bool mesh_output_finish(mesh_output *out, const triangle_mesh *mesh, const mote_log *log,
                        mote_error *err);

/* Whether it holds triangles and no splats. OBJ and STL go by the ending, the rest by content. */
bool mesh_file_is_recognised(const char *file, mesh_format *format);
/* Polygons become triangles. A texture is kept if it is the only one. Free the mesh either way. */
bool mesh_file_read(const char *file, triangle_mesh *mesh, const mote_log *log, mote_error *err);

#endif
