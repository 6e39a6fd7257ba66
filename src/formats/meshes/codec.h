/* What file.c shares with the code for each format of meshes. */
#ifndef MOTE_FORMATS_MESHES_CODEC_H
#define MOTE_FORMATS_MESHES_CODEC_H

#include "base/alloc.h"
#include "formats/meshes/file.h"

#define MESH_REMEDY "copy or export the file again"

enum {
    MESH_JPEG_QUALITY = 92,
};

/* Bytes on their way to a file. The first failure sticks, and is reported at the end. */
typedef struct mesh_writer {
    mesh_output *out;
    text_buffer bytes;
    bool has_failed;
    mote_error *err;
} mesh_writer;

/* Writes the bytes, if there are many by now. */
void mesh_writer_drain(mesh_writer *writer);
void mesh_writer_add_point(mesh_writer *writer, vec3 point);

/* Whether floats would blur its positions, as on a map grid. */
bool mesh_needs_doubles(const triangle_mesh *mesh);

/* Numbers the distinct pairs of a vertex and a texture point, which OBJ and glTF store. */
typedef struct wedge_list {
    uint32_t *of_corner;
    uint32_t *corners; /* the first that has each */
    size_t count;
} wedge_list;

/* Free them either way. */
bool wedges_find(const triangle_mesh *mesh, wedge_list *wedges, mote_error *err);
void wedges_free(wedge_list *wedges);

/* The text of a comment that records the mesh's up, and the reading of such lines. */
void mesh_add_up_comment(text_buffer *text, const char *keyword, const triangle_mesh *mesh);
void mesh_read_up_comment(const char *comments, triangle_mesh *mesh);

/* These return false only for failures that are not the writer's. */
bool mesh_write_ply(mesh_writer *writer, const triangle_mesh *mesh, mote_error *err);
bool mesh_write_obj(mesh_writer *writer, const triangle_mesh *mesh, mote_error *err);
bool mesh_write_stl(mesh_writer *writer, const triangle_mesh *mesh, mote_error *err);
bool mesh_write_glb(mesh_writer *writer, const triangle_mesh *mesh, mote_error *err);

bool obj_name_companions(const char *file, file_path *material, file_path *picture,
                         mote_error *err);

bool mesh_recognise_ply(const char *file);
bool mesh_recognise_glb(const char *file);

/* mesh_file_read() checks the indices and positions that these give. */
bool mesh_read_ply(const char *file, triangle_mesh *mesh, mote_error *err);
bool mesh_read_obj(const char *file, triangle_mesh *mesh, mote_error *err);
bool mesh_read_stl(const char *file, triangle_mesh *mesh, mote_error *err);
bool mesh_read_glb(const char *file, triangle_mesh *mesh, mote_error *err);

#endif
