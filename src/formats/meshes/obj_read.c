/* Reading Wavefront OBJ: vertices, faces, and the picture that its materials name. */
#include "formats/meshes/codec.h"
#include "formats/reader.h"

#include <string.h>

typedef struct obj_reader {
    file_reader lines;
    triangle_mesh *mesh;
    texture_point *points;
    size_t point_count, point_capacity;
    size_t coloured; /* vertices */
    file_path materials;
} obj_reader;

/* Reads numbers up to the end of the line or a comment, and fails for fewer than `least`. */
static bool read_numbers(file_reader *lines, size_t least, size_t most, double *values,
                         size_t *count, mote_error *err)
{
    for (*count = 0; *count < most && (*count < least || !strchr("#", lines->rest[0])); ++*count)
        TRY(reader_real(lines, "a number", &values[*count], err));
    return true;
}

static bool read_vertex(obj_reader *obj, mote_error *err)
{
    double values[6];
    size_t count;
    TRY(read_numbers(&obj->lines, 3, COUNT_OF(values), values, &count, err));
    mesh_vertex vertex = {.position = vec3_of(values)};
    obj->coloured += count == COUNT_OF(values);
    for (size_t k = 0; count == COUNT_OF(values) && k < 3; k++)
        vertex.colour[k] = sample_to_byte((float)fmax(fmin(values[3 + k], 1), 0));
    return mesh_add_vertex(obj->mesh, vertex, err);
}

static bool read_texture_point(obj_reader *obj, mote_error *err)
{
    double values[2] = {0};
    TRY(read_numbers(&obj->lines, 1, COUNT_OF(values), values, &(size_t){0}, err));
    texture_point *grown =
        grow_array(obj->points, &obj->point_capacity, obj->point_count + 1, sizeof *grown, err);
    TRY(grown);
    obj->points = grown;
    grown[obj->point_count++] = (texture_point){(float)values[0], (float)(1 - values[1])};
    return true;
}

/* Numbers count from 1, or back from the latest. */
static bool parse_index(const char *text, char **end, size_t count, uint32_t *index)
{
    long long number = strtoll(text, end, 10);
    TRY(number && number <= (long long)count && number >= -(long long)count);
    *index = (uint32_t)(number > 0 ? number - 1 : (long long)count + number);
    return strchr("/", **end);
}

static bool read_face(obj_reader *obj, mote_error *err)
{
    file_reader *lines = &obj->lines;
    uint32_t vertices[3] = {0};
    texture_point points[3] = {0};
    for (size_t count = 0; !strchr("#", lines->rest[0]); count++) {
        const char *word = reader_word(lines);
        size_t k = MIN(count, 2);
        char *rest;
        uint32_t point;
        if (!parse_index(word, &rest, obj->mesh->vertex_count, &vertices[k]))
            return FAIL_READING(lines, err, "\"%.40s\" names no vertex", word);
        bool is_textured = rest[0] && !strchr("/", rest[1]);
        if (is_textured && !parse_index(rest + 1, &rest, obj->point_count, &point))
            return FAIL_READING(lines, err, "\"%.40s\" names no texture point", word);
        points[k] = is_textured ? obj->points[point] : (texture_point){0};
        if (k < 2)
            continue;
        TRY(mesh_add_face(obj->mesh, vertices[0], vertices[1], vertices[2], err) &&
            (!is_textured || mesh_set_texture_points(obj->mesh, points, err)));
        vertices[1] = vertices[2];
        points[1] = points[2];
    }
    return true;
}

/* The rest of the line names a file, from the folder of the one that is read. */
static bool find_named(file_reader *lines, file_path *file, mote_error *err)
{
    for (char *slash = lines->rest; (slash = strchr(slash, '\\'));)
        *slash = '/';
    path_parent(file, lines->file.name.text);
    return vfs_join(file, file->text, lines->rest, err);
}

static bool read_statement(obj_reader *obj, mote_error *err)
{
    file_reader *lines = &obj->lines;
    TRY(reader_line(lines, err));
    const char *keyword = reader_word(lines);
    if (strcmp(keyword, "#") == 0)
        mesh_read_up_comment(lines->rest, obj->mesh);
    return strcmp(keyword, "v") == 0        ? read_vertex(obj, err)
           : strcmp(keyword, "vt") == 0     ? read_texture_point(obj, err)
           : strcmp(keyword, "f") == 0      ? read_face(obj, err)
           : strcmp(keyword, "mtllib") == 0 ? find_named(lines, &obj->materials, err)
                                            : true;
}

static bool read_texture(const char *materials, image *texture, mote_error *err)
{
    file_reader lines;
    file_path picture = {""}, named;
    bool is_only = true;
    bool ok = reader_open(&lines, materials, MESH_REMEDY, err);
    while (ok && reader_bytes_left(&lines)) {
        ok = reader_line(&lines, err);
        if (ok && strcmp(reader_word(&lines), "map_Kd") == 0 &&
            (ok = find_named(&lines, &named, err))) {
            is_only &= !picture.text[0] || strcmp(picture.text, named.text) == 0;
            picture = named;
        }
    }
    reader_close(&lines);
    return ok &&
           (!is_only || !path_is_file(picture.text) || image_read(picture.text, texture, err));
}

bool mesh_read_obj(const char *file, triangle_mesh *mesh, mote_error *err)
{
    obj_reader obj = {.mesh = mesh};
    bool ok = reader_open(&obj.lines, file, MESH_REMEDY, err);
    while (ok && reader_bytes_left(&obj.lines))
        ok = read_statement(&obj, err);
    reader_close(&obj.lines);
    free(obj.points);
    mesh->has_colours = obj.coloured == mesh->vertex_count;
    return ok && (!path_is_file(obj.materials.text) ||
                  read_texture(obj.materials.text, &mesh->texture, err));
}
