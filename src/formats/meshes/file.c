#include "base/number.h"
#include "base/stream.h"
#include "formats/meshes/codec.h"

#include <string.h>
#include <strings.h>

/* In extents from zero. Up to here, floats resolve a part in 100,000 of the extent. */
#define FARTHEST_FOR_FLOATS 100
#define MAX_COORDINATE 1e30
#define UP_COMMENT "mote up "

enum {
    DRAIN_SIZE = 1 << 20
};

/* An ending comes before those that it ends with. */
static const struct {
    const char *name, *ending;
    bool (*write)(mesh_writer *writer, const triangle_mesh *mesh, mote_error *err);
    bool (*read)(const char *file, triangle_mesh *mesh, mote_error *err);
} formats[MESH_FORMAT_COUNT] = {
    [MESH_FORMAT_POINTS] = {"points", ".points.ply", mesh_write_ply, NULL},
    [MESH_FORMAT_PLY] = {"ply", ".ply", mesh_write_ply, mesh_read_ply},
    [MESH_FORMAT_OBJ] = {"obj", ".obj", mesh_write_obj, mesh_read_obj},
    [MESH_FORMAT_STL] = {"stl", ".stl", mesh_write_stl, mesh_read_stl},
    [MESH_FORMAT_GLB] = {"glb", ".glb", mesh_write_glb, mesh_read_glb},
};

const char *mesh_format_name(mesh_format format)
{
    return formats[format].name;
}

bool mesh_format_find(const char *file, const char *name, mesh_format *format)
{
    /* A .compressed.ply always holds splats. */
    TRY(name || !path_has_ending(file, ".compressed.ply"));
    for (*format = 0; *format < MESH_FORMAT_COUNT; ++*format)
        if (name ? strcasecmp(name, formats[*format].name) == 0
                 : path_has_ending(file, formats[*format].ending))
            return true;
    return false;
}

bool mesh_format_holds_texture(mesh_format format, const char *file)
{
    bool is_stream = stream_is_standard(file) || (path_exists(file) && !path_is_file(file));
    return format == MESH_FORMAT_GLB || (format == MESH_FORMAT_OBJ && !is_stream);
}

static bool check_companions(const char *file, mote_error *err)
{
    file_path material, picture;
    if (strpbrk(path_base_name(file), "\r\n"))
        return FAIL_USAGE(err, "an OBJ cannot name files that have line breaks; rename %s", file);
    return obj_name_companions(file, &material, &picture, err) &&
           output_check(material.text, err) && output_check(picture.text, err);
}

bool mesh_output_check(const char *file, mote_error *err)
{
    return stream_is_standard(file) || output_check_kind(file, OUTPUT_SURFACE, err);
}

bool mesh_output_open(mesh_output *out, const char *file, mesh_format format, bool is_textured,
                      mote_error *err)
{
    *out = (mesh_output){.format = format};
    return mesh_output_check(file, err) &&
           (format != MESH_FORMAT_OBJ || !is_textured || check_companions(file, err)) &&
           path_format(&out->name, err, "%s", file) && stream_open_output(&out->file, file, err);
}

static void write_bytes(mesh_writer *writer)
{
    text_buffer *bytes = &writer->bytes;
    writer->has_failed = writer->has_failed || !text_check(bytes, writer->err) ||
                         !output_write(&writer->out->file, bytes->data, bytes->length, writer->err);
    bytes->length = 0;
}

void mesh_writer_drain(mesh_writer *writer)
{
    if (writer->bytes.length >= DRAIN_SIZE)
        write_bytes(writer);
}

void mesh_writer_add_point(mesh_writer *writer, vec3 point)
{
    float rounded[3];
    vec3_store(point, rounded);
    text_add_bytes(&writer->bytes, rounded, sizeof rounded);
}

static bool write_mesh(mesh_output *out, const triangle_mesh *mesh, mote_error *err)
{
    mesh_writer writer = {out, .err = err};
    writer.has_failed |= !formats[out->format].write(&writer, mesh, err);
    write_bytes(&writer);
    text_free(&writer.bytes);
    return !writer.has_failed;
}

bool mesh_output_finish(mesh_output *out, const triangle_mesh *mesh, const mote_log *log,
                        mote_error *err)
{
    bool ok = mesh && write_mesh(out, mesh, err);
    ok = output_finish(&out->file, output_group_finish(&out->companions, ok, err), err);
    if (ok && mesh && !vec3_is_zero(mesh->origin) &&
        (out->format == MESH_FORMAT_STL || out->format == MESH_FORMAT_GLB))
        notice(log,
               "to keep its precision, the mesh is written about the origin %.15g,%.15g,%.15g; "
               "other programs will show that point at 0,0,0",
               mesh->origin.x, mesh->origin.y, mesh->origin.z);
    return ok;
}

bool mesh_needs_doubles(const triangle_mesh *mesh)
{
    world_box bounds = mesh_bounds(mesh);
    return vec3_length(box_middle(bounds)) > FARTHEST_FOR_FLOATS * box_longest_side(bounds);
}

static bool share_texture_point(const triangle_mesh *mesh, size_t a, size_t b)
{
    const texture_point *points = mesh->texture_points;
    return !points || (points[a].u == points[b].u && points[a].v == points[b].v);
}

bool wedges_find(const triangle_mesh *mesh, wedge_list *wedges, mote_error *err)
{
    size_t corners = 3 * mesh->face_count;
    *wedges = (wedge_list){allocate(corners, sizeof(uint32_t), err),
                           allocate(corners, sizeof(uint32_t), err), 0};
    /* Each vertex has a chain of its wedges. These hold a wedge's number plus one. */
    uint32_t *latest = allocate(mesh->vertex_count, sizeof *latest, err);
    uint32_t *earlier = allocate(corners, sizeof *earlier, err);
    bool ok = wedges->of_corner && wedges->corners && latest && earlier;
    for (uint32_t corner = 0; ok && corner < corners; corner++) {
        uint32_t *head = &latest[mesh->corners[corner]], link = *head;
        while (link && !share_texture_point(mesh, wedges->corners[link - 1], corner))
            link = earlier[link - 1];
        if (!link) {
            earlier[wedges->count] = *head;
            wedges->corners[wedges->count] = corner;
            link = *head = (uint32_t)++wedges->count;
        }
        wedges->of_corner[corner] = link - 1;
    }
    free(latest);
    free(earlier);
    return ok;
}

void wedges_free(wedge_list *wedges)
{
    free(wedges->of_corner);
    free(wedges->corners);
}

void mesh_add_up_comment(text_buffer *text, const char *keyword, const triangle_mesh *mesh)
{
    if (!vec3_is_zero(mesh->up))
        text_add(text, "%s " UP_COMMENT "%s %s %s\n", keyword, format_float((float)mesh->up.x).text,
                 format_float((float)mesh->up.y).text, format_float((float)mesh->up.z).text);
}

void mesh_read_up_comment(const char *comments, triangle_mesh *mesh)
{
    char *rest = strstr(comments, UP_COMMENT);
    if (!rest)
        return;
    double up[3];
    rest += strlen(UP_COMMENT);
    for (size_t i = 0; i < COUNT_OF(up); i++)
        up[i] = scan_real(rest, &rest);
    if (fabs(vec3_length(vec3_of(up)) - 1) < 0.01)
        mesh->up = vec3_unit(vec3_of(up));
}

bool mesh_file_is_recognised(const char *file, mesh_format *format)
{
    TRY(path_is_file(file));
    if (mesh_recognise_ply(file))
        *format = MESH_FORMAT_PLY;
    else if (mesh_recognise_glb(file))
        *format = MESH_FORMAT_GLB;
    else
        return mesh_format_find(file, NULL, format) &&
               (*format == MESH_FORMAT_OBJ || *format == MESH_FORMAT_STL);
    return true;
}

static bool check_mesh(const char *file, const triangle_mesh *mesh, mote_error *err)
{
    if (!mesh->face_count)
        return FAIL_DATA(err, "%s has no faces; check that it is the right file", file);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (!(vec3_length(mesh->vertices[i].position) < MAX_COORDINATE))
            return FAIL_DATA(err, "%s: a vertex has no finite position; " MESH_REMEDY, file);
    for (size_t i = 0; i < 3 * mesh->face_count; i++)
        if (mesh->corners[i] >= mesh->vertex_count)
            return FAIL_DATA(err, "%s: a face names a vertex that it lacks; " MESH_REMEDY, file);
    return true;
}

bool mesh_file_read(const char *file, triangle_mesh *mesh, const mote_log *log, mote_error *err)
{
    mesh_format format;
    *mesh = (triangle_mesh){0};
    if (!mesh_file_is_recognised(file, &format))
        return FAIL_DATA(err, "%s is no mesh; name a .glb, .obj, .ply or .stl that has triangles",
                         file);
    TRY(formats[format].read(file, mesh, err) && check_mesh(file, mesh, err));
    if (mesh->texture_points && !mesh->texture.pixels)
        notice(
            log,
            "%s is read without a texture: it has several, or its material or picture is missing",
            file);
    if (!mesh->texture_points || !mesh->texture.pixels) {
        mesh_drop_texture(mesh);
        return true;
    }
    return mesh->texture_capacity >= mesh->face_count ||
           mesh_set_texture_points(mesh, (texture_point[3]){0}, err);
}
