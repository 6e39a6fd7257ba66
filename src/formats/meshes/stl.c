/* STL: loose triangles without colour. It is written in binary, and read as text too. */
#include "formats/meshes/codec.h"
#include "formats/reader.h"
#include "formats/splats/packing.h"

#include <stdio.h>
#include <strings.h>

enum {
    TITLE_SIZE = 80,
    HEADER_SIZE = TITLE_SIZE + 4,
    POINT_SIZE = 12,
    FACET_SIZE = 4 * POINT_SIZE + 2,
};

bool mesh_write_stl(mesh_writer *writer, const triangle_mesh *mesh, mote_error *err)
{
    (void)err;
    uint8_t header[HEADER_SIZE] = {0};
    text_buffer title = {0};
    mesh_add_up_comment(&title, "STL", mesh);
    snprintf((char *)header, TITLE_SIZE, "%s", text_string(&title));
    text_free(&title);
    store_u32(header + TITLE_SIZE, (uint32_t)mesh->face_count);
    text_add_bytes(&writer->bytes, header, sizeof header);
    for (size_t face = 0; face < mesh->face_count; face++) {
        mesh_writer_add_point(writer, vec3_unit(mesh_face_area(mesh, face)));
        for (size_t k = 0; k < 3; k++)
            mesh_writer_add_point(writer,
                                  vec3_sub(mesh_corner_position(mesh, 3 * face + k), mesh->origin));
        text_add_bytes(&writer->bytes, &(uint16_t){0}, sizeof(uint16_t));
        mesh_writer_drain(writer);
    }
    return true;
}

/* Every third corner ends a face. */
static bool add_corner(triangle_mesh *mesh, vec3 position, mote_error *err)
{
    uint32_t last = (uint32_t)mesh->vertex_count;
    return mesh_add_vertex(mesh, (mesh_vertex){.position = position}, err) &&
           (last % 3 != 2 || mesh_add_face(mesh, last - 2, last - 1, last, err));
}

static bool read_binary(file_reader *reader, triangle_mesh *mesh, mote_error *err)
{
    char title[TITLE_SIZE + 1] = "";
    uint64_t count;
    TRY(reader_bytes(reader, title, TITLE_SIZE, err) && reader_unsigned(reader, 4, &count, err) &&
        reader_expect(reader, count * FACET_SIZE, err));
    mesh_read_up_comment(title, mesh);
    while (count--) {
        uint8_t facet[4][POINT_SIZE];
        TRY(reader_bytes(reader, facet, sizeof facet, err) &&
            reader_skip(reader, FACET_SIZE - sizeof facet, err));
        for (size_t k = 1; k <= 3; k++)
            TRY(add_corner(
                mesh, (vec3){load_f32(facet[k]), load_f32(facet[k] + 4), load_f32(facet[k] + 8)},
                err));
    }
    return true;
}

static bool read_text(file_reader *reader, triangle_mesh *mesh, mote_error *err)
{
    bool is_ended = false;
    while (reader_bytes_left(reader)) {
        TRY(reader_line(reader, err));
        const char *keyword = reader_word(reader);
        is_ended = keyword[0] ? strcasecmp(keyword, "endsolid") == 0 : is_ended;
        if (strcasecmp(keyword, "vertex") != 0)
            continue;
        double at[3];
        for (size_t i = 0; i < COUNT_OF(at); i++)
            TRY(reader_real(reader, "a coordinate", &at[i], err));
        TRY(add_corner(mesh, vec3_of(at), err));
    }
    return is_ended || FAIL_READING(reader, err, "the file ends without \"endsolid\"");
}

/* Many binary files start with "solid" too, but their count has a byte that text would not. */
static bool is_text(file_reader *reader)
{
    char header[HEADER_SIZE] = "";
    mote_error reported_later;
    size_t size = MIN(reader->file.size, sizeof header);
    return input_read(&reader->file, 0, header, size, &reported_later) &&
           memmem(header, size, "solid", strlen("solid")) && !memchr(header, 0, size) &&
           reader->file.size !=
               HEADER_SIZE + (uint64_t)load_u32((uint8_t *)header + TITLE_SIZE) * FACET_SIZE;
}

bool mesh_read_stl(const char *file, triangle_mesh *mesh, mote_error *err)
{
    file_reader reader;
    TRY(reader_open(&reader, file, MESH_REMEDY, err));
    bool ok = (is_text(&reader) ? read_text : read_binary)(&reader, mesh, err);
    reader_close(&reader);
    return ok;
}
