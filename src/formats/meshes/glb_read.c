/* The triangles of a binary glTF, wherever its nodes show them. The container is that of splats. */
#include "base/folder.h"
#include "formats/meshes/codec.h"
#include "formats/splats/glb.h"

enum {
    TRIANGLES = 4,
};

/* What this reads is the state of its splat_input. */
typedef struct glb_mesh {
    glb_buffers buffers;
    triangle_mesh *mesh;
    size_t coloured;       /* vertices */
    const json_t *picture; /* of the first material that has one */
    bool has_others;
} glb_mesh;

static bool holds_triangles(const json_t *primitive)
{
    const json_t *mode = json_object_get(primitive, "mode");
    return !mode || json_number_value(mode) == TRIANGLES;
}

bool mesh_recognise_glb(const char *file)
{
    splat_input in = {0};
    mote_error problem;
    json_t *gltf = input_open(&in.file, file, &problem)
                       ? glb_load_container(&in, &(byte_range){0}, &problem)
                       : NULL;
    const json_t *meshes = json_object_get(gltf, "meshes");
    bool has_triangles = false, has_splats = false;
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *list = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t k = 0; k < json_array_size(list); k++) {
            has_triangles |= holds_triangles(json_array_get(list, k));
            has_splats |= glb_primitive_holds_splats(json_array_get(list, k));
        }
    }
    json_decref(gltf);
    input_close(&in.file);
    return has_triangles && !has_splats;
}

/* An accessor, whole and in memory. One that is absent has no rows. */
typedef struct table {
    glb_accessor layout;
    uint8_t *rows;
    uint64_t count;
} table;

static bool load_table(splat_input *in, const json_t *gltf, const json_t *owner,
                       glb_attribute attribute, table *loaded, mote_error *err)
{
    const json_t *source = glb_look_up(gltf, "accessors", json_object_get(owner, attribute.name));
    if (!source)
        return true;
    if (attribute.width == 3 && json_is_text(json_object_get(source, "type"), "VEC4"))
        attribute.type = "VEC4", attribute.width = 4;
    json_optional_whole(source, "count", UINT32_MAX, &loaded->count);
    return glb_accessor_open(&((glb_mesh *)in->state)->buffers, gltf, source, &attribute,
                             loaded->count, &loaded->layout, err) &&
           (loaded->rows = glb_accessor_rows(in, &loaded->layout, 0, loaded->count, err));
}

static vec3 row_of(const table *from, size_t row)
{
    float values[GLB_MAX_WIDTH] = {0};
    glb_accessor_decode(&from->layout, from->rows + row * from->layout.stride, 1, values);
    return vec3_load(values);
}

typedef struct primitive_tables {
    table positions, colours, points, indices;
} primitive_tables;

static bool add_vertices(glb_mesh *state, const primitive_tables *tables,
                         const glb_node_matrix *matrix, mote_error *err)
{
    for (size_t i = 0; i < tables->positions.count; i++) {
        vec3 position = vec3_combine(matrix->columns, row_of(&tables->positions, i));
        mesh_vertex vertex = {.position = vec3_add(position, matrix->columns[3])};
        if (i < tables->colours.count) {
            float light[3];
            vec3_store(row_of(&tables->colours, i), light);
            for (size_t k = 0; k < 3; k++)
                vertex.colour[k] = sample_to_byte(linear_to_srgb(sample_clamped(light[k])));
            state->coloured++;
        }
        TRY(mesh_add_vertex(state->mesh, vertex, err));
    }
    return true;
}

static bool add_faces(splat_input *in, const primitive_tables *tables,
                      const glb_node_matrix *matrix, mote_error *err)
{
    triangle_mesh *mesh = ((glb_mesh *)in->state)->mesh;
    const table *indices = &tables->indices;
    const vec3 *axes = matrix->columns;
    bool mirrors = vec3_dot(axes[0], vec3_cross(axes[1], axes[2])) < 0;
    size_t first = mesh->vertex_count - tables->positions.count;
    size_t faces = (indices->rows ? indices : &tables->positions)->count / 3;
    for (size_t face = 0; face < faces; face++) {
        uint32_t corners[3];
        texture_point points[3];
        for (size_t k = 0; k < 3; k++) {
            size_t at = 3 * face + (mirrors ? 2 - k : k);
            size_t row =
                indices->rows ? glb_accessor_index(&indices->layout, indices->rows, at) : at;
            if (row >= tables->positions.count)
                return FAIL_DAMAGED(in, err, "a face names a vertex that it lacks");
            vec3 point = row < tables->points.count ? row_of(&tables->points, row) : (vec3){0};
            corners[k] = (uint32_t)(first + row);
            points[k] = (texture_point){(float)point.x, (float)point.y};
        }
        TRY(mesh_add_face(mesh, corners[0], corners[1], corners[2], err) &&
            (!tables->points.rows || mesh_set_texture_points(mesh, points, err)));
    }
    /* Nodes may show the same data any number of times. */
    return splat_input_check_ratio(
        in, in->file.size, (mesh->face_count + mesh->vertex_count) * sizeof(mesh_vertex), err);
}

static void note_picture(glb_mesh *state, const json_t *gltf, const json_t *primitive)
{
    const json_t *material = glb_look_up(gltf, "materials", json_object_get(primitive, "material"));
    const json_t *base =
        json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorTexture");
    const json_t *texture = glb_look_up(gltf, "textures", json_object_get(base, "index"));
    const json_t *picture = glb_look_up(gltf, "images", json_object_get(texture, "source"));
    state->has_others |= !picture || (state->picture && picture != state->picture);
    state->picture = picture;
}

static bool add_primitive(splat_input *in, const json_t *gltf, const json_t *primitive,
                          const glb_node_matrix *matrix, mote_error *err)
{
    const json_t *attributes = json_object_get(primitive, "attributes");
    primitive_tables all = {0};
    note_picture(in->state, gltf, primitive);
    bool ok = load_table(in, gltf, attributes, (glb_attribute){"POSITION", "VEC3", 3},
                         &all.positions, err) &&
              load_table(in, gltf, attributes, (glb_attribute){"COLOR_0", "VEC3", 3}, &all.colours,
                         err) &&
              load_table(in, gltf, attributes, (glb_attribute){"TEXCOORD_0", "VEC2", 2},
                         &all.points, err) &&
              load_table(in, gltf, primitive, (glb_attribute){"indices", "SCALAR", 1}, &all.indices,
                         err) &&
              add_vertices(in->state, &all, matrix, err) && add_faces(in, &all, matrix, err);
    free(all.positions.rows);
    free(all.colours.rows);
    free(all.points.rows);
    free(all.indices.rows);
    return ok;
}

static bool add_mesh(splat_input *in, const json_t *gltf, const json_t *source,
                     const glb_node_matrix *matrix, mote_error *err)
{
    const json_t *list = json_object_get(source, "primitives");
    for (size_t i = 0; i < json_array_size(list); i++)
        TRY(!holds_triangles(json_array_get(list, i)) ||
            add_primitive(in, gltf, json_array_get(list, i), matrix, err));
    return true;
}

/* The decoders read files, so the picture becomes one. */
static bool read_texture(splat_input *in, const json_t *gltf, mote_error *err)
{
    glb_mesh *state = in->state;
    const json_t *view =
        glb_look_up(gltf, "bufferViews", json_object_get(state->picture, "bufferView"));
    byte_range range;
    if (!view || state->has_others)
        return true;
    TRY(glb_view_open(&state->buffers, gltf, view, "its texture", &range, err));
    uint8_t *bytes = byte_range_load(in, &range, 0, range.size, err);
    file_path folder = {""}, file;
    bool ok = bytes && scratch_folder_create(&folder, err) &&
              path_join(&file, folder.text, "texture", err) &&
              file_write_all(file.text, bytes, range.size, err) &&
              (image_read(file.text, &state->mesh->texture, err) ||
               FAIL_DAMAGED(in, err, "its texture cannot be decoded"));
    scratch_folder_remove(&folder);
    free(bytes);
    return ok;
}

static void leave_axes(triangle_mesh *mesh, const json_t *gltf)
{
    splat_header header = {.up = {0, 1, 0}};
    extras_read(json_object_get(gltf, "asset"), &header);
    mesh->up = vector_from_axes(SPLAT_AXES_LUF, header.up);
    mesh->origin = vector_from_axes(SPLAT_AXES_LUF, header.origin);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        vec3 *position = &mesh->vertices[i].position;
        *position = vec3_add(vector_from_axes(SPLAT_AXES_LUF, *position), mesh->origin);
    }
}

bool mesh_read_glb(const char *file, triangle_mesh *mesh, mote_error *err)
{
    glb_mesh state = {.mesh = mesh};
    splat_input in = {.state = &state};
    state.buffers.in = &in;
    TRY(input_open(&in.file, file, err));
    json_t *gltf = glb_load_container(&in, &state.buffers.chunk, err);
    bool ok = gltf && glb_walk_scene(&in, gltf, add_mesh, err) && read_texture(&in, gltf, err);
    leave_axes(mesh, gltf);
    mesh->has_colours = state.coloured == mesh->vertex_count;
    json_decref(gltf);
    glb_buffers_close(&state.buffers);
    input_close(&in.file);
    return ok;
}
