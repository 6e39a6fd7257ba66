/* Meshes and point clouds in PLY, with a colour at each vertex. */
#include "formats/ply.h"
#include "formats/meshes/codec.h"

#include <string.h>

enum {
    MAX_POLYGON = 255
};

bool mesh_write_ply(mesh_writer *writer, const triangle_mesh *mesh, mote_error *err)
{
    (void)err;
    text_buffer *bytes = &writer->bytes;
    bool in_doubles = mesh_needs_doubles(mesh);
    text_add(bytes, "ply\nformat binary_little_endian 1.0\n");
    mesh_add_up_comment(bytes, "comment", mesh);
    text_add(bytes, "element vertex %zu\n", mesh->vertex_count);
    for (const char *axis = "xyz"; *axis; axis++)
        text_add(bytes, "property %s %c\n", in_doubles ? "double" : "float", *axis);
    text_add(bytes, "property uchar red\nproperty uchar green\nproperty uchar blue\n");
    if (mesh->face_count)
        text_add(bytes, "element face %zu\nproperty list uchar int vertex_indices\n",
                 mesh->face_count);
    text_add(bytes, "end_header\n");
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const mesh_vertex *vertex = &mesh->vertices[i];
        if (in_doubles)
            text_add_bytes(bytes, &vertex->position, sizeof vertex->position);
        else
            mesh_writer_add_point(writer, vertex->position);
        text_add_bytes(bytes, vertex->colour, sizeof vertex->colour);
        mesh_writer_drain(writer);
    }
    for (size_t face = 0; face < mesh->face_count; face++) {
        text_add_bytes(bytes, "\3", 1);
        text_add_bytes(bytes, mesh->corners + 3 * face, 3 * sizeof *mesh->corners);
        mesh_writer_drain(writer);
    }
    return true;
}

bool mesh_recognise_ply(const char *file)
{
    mote_error problem;
    ply_file *ply = ply_open(file, &problem);
    const ply_element *faces = ply ? ply_find_element(ply, "face") : NULL;
    bool is_mesh = faces && faces->count && ply_column(ply, "opacity") < 0;
    ply_close(&ply);
    return is_mesh;
}

static bool read_vertices(ply_file *ply, triangle_mesh *mesh, mote_error *err)
{
    static const char *const names[] = {"x", "y", "z", "red", "green", "blue"};
    int columns[COUNT_OF(names)];
    mesh->has_colours = true;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        columns[i] = ply_column(ply, names[i]);
        if (columns[i] < 0 && i < 3)
            return FAIL_READING(&ply->reader, err, "its vertices have no %s", names[i]);
        mesh->has_colours &= columns[i] >= 0;
    }
    for (size_t i = 0; i < ply->vertex->count; i++) {
        double row[PLY_MAX_PROPERTIES];
        TRY(ply_read_vertex(ply, row, err));
        mesh_vertex vertex = {.position = {row[columns[0]], row[columns[1]], row[columns[2]]}};
        for (size_t k = 0; mesh->has_colours && k < 3; k++) {
            const ply_type *type = ply->vertex->properties[columns[3 + k]].type;
            double full = type->is_real ? 1 : type->size == 2 ? UINT16_MAX : UINT8_MAX;
            vertex.colour[k] = sample_to_byte((float)fmax(fmin(row[columns[3 + k]] / full, 1), 0));
        }
        TRY(mesh_add_vertex(mesh, vertex, err));
    }
    return true;
}

static bool add_polygon(ply_file *ply, const ply_list *polygon, triangle_mesh *mesh,
                        mote_error *err)
{
    const double *corners = polygon->values;
    for (size_t i = 0; i < polygon->count; i++)
        if (!(corners[i] >= 0 && corners[i] < (double)mesh->vertex_count))
            return FAIL_READING(&ply->reader, err, "a face names the vertex %g", corners[i]);
    for (size_t i = 2; i < polygon->count; i++)
        TRY(mesh_add_face(mesh, (uint32_t)corners[0], (uint32_t)corners[i - 1],
                          (uint32_t)corners[i], err));
    return true;
}

static bool read_faces(ply_file *ply, triangle_mesh *mesh, mote_error *err)
{
    const ply_element *faces = ply_find_element(ply, "face");
    double corners[MAX_POLYGON];
    ply_list polygon = {.values = corners, .capacity = MAX_POLYGON};
    for (size_t i = 0; faces && i < faces->property_count; i++)
        if (strncmp(faces->properties[i].name, "vertex_ind", strlen("vertex_ind")) == 0)
            polygon.property = &faces->properties[i];
    if (!polygon.property || faces < ply->vertex)
        return FAIL_READING(&ply->reader, err, "no faces with vertex_indices follow its vertices");
    for (const ply_element *element = ply->vertex + 1; element <= faces; element++)
        for (size_t i = 0; i < element->count && element->property_count; i++)
            TRY(ply_read_list(ply, element, &polygon, err) &&
                add_polygon(ply, &polygon, mesh, err));
    return true;
}

bool mesh_read_ply(const char *file, triangle_mesh *mesh, mote_error *err)
{
    ply_file *ply = ply_open(file, err);
    TRY(ply);
    mesh_read_up_comment(text_string(&ply->comments), mesh);
    bool ok = read_vertices(ply, mesh, err) && read_faces(ply, mesh, err);
    ply_close(&ply);
    return ok;
}
