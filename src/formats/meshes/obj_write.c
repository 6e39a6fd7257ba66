/* Wavefront OBJ: with a material and a texture beside it, or a colour after each position. */
#include "base/number.h"
#include "formats/meshes/codec.h"

/* Nine digits give a float back, and are far quicker to find than the fewest that do. */
static void add_vertex(text_buffer *text, const mesh_vertex *vertex, int digits, bool with_colour)
{
    vec3 at = vertex->position;
    text_add(text, "v %.*g %.*g %.*g", digits, at.x, digits, at.y, digits, at.z);
    for (size_t i = 0; with_colour && i < 3; i++)
        text_add(text, " %.3f", vertex->colour[i] / 255.0);
    text_add(text, "\n");
}

static void add_geometry(mesh_writer *writer, const triangle_mesh *mesh, const wedge_list *wedges)
{
    text_buffer *text = &writer->bytes;
    int digits = mesh_needs_doubles(mesh) ? 15 : 9;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        add_vertex(text, &mesh->vertices[i], digits, !wedges->count);
        mesh_writer_drain(writer);
    }
    for (size_t i = 0; i < wedges->count; i++) {
        texture_point point = mesh->texture_points[wedges->corners[i]];
        text_add(text, "vt %.6f %.6f\n", point.u, 1 - point.v);
        mesh_writer_drain(writer);
    }
    for (size_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        text_add(text, "%s %u", corner % 3 == 0 ? "f" : "", mesh->corners[corner] + 1);
        if (wedges->count)
            text_add(text, "/%u", wedges->of_corner[corner] + 1);
        text_add_bytes(text, "\n", corner % 3 == 2);
        mesh_writer_drain(writer);
    }
}

/* Their names always hold ".obj", which tells the texture from a photo such as chair.jpg. */
bool obj_name_companions(const char *file, file_path *material, file_path *picture, mote_error *err)
{
    const char *ending = path_has_ending(file, ".obj") ? "" : ".obj";
    return path_format(material, err, "%s%s.mtl", file, ending) &&
           path_format(picture, err, "%s%s.jpg", file, ending);
}

static bool write_companions(mesh_writer *writer, const image *texture, mote_error *err)
{
    output_group *group = &writer->out->companions;
    file_path material, picture;
    TRY(obj_name_companions(writer->out->name.text, &material, &picture, err));
    text_buffer text = {0}, jpeg = {0};
    text_add(&writer->bytes, "mtllib %s\nusemtl surface\ns 1\n", path_base_name(material.text));
    text_add(&text, "newmtl surface\nKa 1 1 1\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd %s\n",
             path_base_name(picture.text));
    bool ok = text_check(&text, err) && image_encode_jpeg(texture, MESH_JPEG_QUALITY, &jpeg, err) &&
              output_group_add(group, picture.text, jpeg.data, jpeg.length, err) &&
              output_group_add(group, material.text, text.data, text.length, err);
    text_free(&text);
    text_free(&jpeg);
    return ok;
}

bool mesh_write_obj(mesh_writer *writer, const triangle_mesh *mesh, mote_error *err)
{
    wedge_list wedges = {0};
    text_add(&writer->bytes, "# %zu vertices, %zu triangles\n", mesh->vertex_count,
             mesh->face_count);
    mesh_add_up_comment(&writer->bytes, "#", mesh);
    bool ok = !mesh->texture_points ||
              (wedges_find(mesh, &wedges, err) && write_companions(writer, &mesh->texture, err));
    void *locale = c_locale_enter();
    if (ok)
        add_geometry(writer, mesh, &wedges);
    c_locale_leave(locale);
    wedges_free(&wedges);
    return ok;
}
