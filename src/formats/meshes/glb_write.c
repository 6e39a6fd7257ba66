/* Binary glTF: one primitive, whose material is unlit, since photos hold their light already. */
#include "base/number.h"
#include "formats/meshes/codec.h"
#include "formats/splats/glb.h"

enum {
    ARRAY_BUFFER = 34962,
    ELEMENT_ARRAY_BUFFER = 34963,
};

/* The buffer holds the interleaved attributes, the indices, and any texture. */
typedef struct glb_parts {
    const triangle_mesh *mesh;
    wedge_list wedges;
    vec3 *normals;
    text_buffer jpeg;
    size_t stride, vertex_bytes, index_bytes, all_bytes;
} glb_parts;

static vec3 stored_position(const triangle_mesh *mesh, uint32_t corner)
{
    return vector_into_axes(SPLAT_AXES_LUF,
                            vec3_sub(mesh_corner_position(mesh, corner), mesh->origin));
}

static void add_accessors(text_buffer *json, const glb_parts *parts)
{
    const triangle_mesh *mesh = parts->mesh;
    world_box bounds = EMPTY_BOX;
    for (size_t i = 0; i < parts->wedges.count; i++) {
        float rounded[3];
        vec3_store(stored_position(mesh, parts->wedges.corners[i]), rounded);
        bounds = box_with(bounds, vec3_load(rounded));
    }
    text_add(json, ",\"accessors\":[");
    for (size_t i = 0; i < 3; i++) {
        text_add(json,
                 "{\"bufferView\":0,\"byteOffset\":%zu,\"componentType\":%d,\"count\":%zu,"
                 "\"type\":\"VEC%d\"",
                 i * sizeof(float[3]), GLB_FLOAT, parts->wedges.count,
                 i == 2 && mesh->texture_points ? 2 : 3);
        if (i == 0) {
            splat_json_add_triple(json, "min", bounds.low.x, bounds.low.y, bounds.low.z);
            splat_json_add_triple(json, "max", bounds.high.x, bounds.high.y, bounds.high.z);
        }
        text_add(json, "},");
    }
    text_add(json, "{\"bufferView\":1,\"componentType\":%d,\"count\":%zu,\"type\":\"SCALAR\"}]",
             GLB_UNSIGNED_INT, 3 * mesh->face_count);
}

static void add_json(text_buffer *json, const glb_parts *parts)
{
    const triangle_mesh *mesh = parts->mesh;
    bool is_textured = mesh->texture_points;
    text_add(json, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"mote\",");
    extras_write(json, &(splat_header){.up = vector_into_axes(SPLAT_AXES_LUF, mesh->up),
                                       .origin = vector_into_axes(SPLAT_AXES_LUF, mesh->origin)});
    text_add(json,
             "},\"extensionsUsed\":[\"KHR_materials_unlit\"],\"scene\":0,"
             "\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],\"meshes\":[{\"primitives\":"
             "[{\"attributes\":{\"POSITION\":0,\"NORMAL\":1,\"%s\":2},\"indices\":3,"
             "\"material\":0}]}],\"materials\":[{\"pbrMetallicRoughness\":{%s\"metallicFactor\":0},"
             "\"doubleSided\":true,\"extensions\":{\"KHR_materials_unlit\":{}}}]",
             is_textured ? "TEXCOORD_0" : "COLOR_0",
             is_textured ? "\"baseColorTexture\":{\"index\":0}," : "");
    add_accessors(json, parts);
    text_add(json,
             ",\"buffers\":[{\"byteLength\":%zu}],\"bufferViews\":[{\"buffer\":0,"
             "\"byteLength\":%zu,\"byteStride\":%zu,\"target\":%d},{\"buffer\":0,"
             "\"byteOffset\":%zu,\"byteLength\":%zu,\"target\":%d}",
             parts->all_bytes, parts->vertex_bytes, parts->stride, ARRAY_BUFFER,
             parts->vertex_bytes, parts->index_bytes, ELEMENT_ARRAY_BUFFER);
    if (is_textured)
        text_add(json,
                 ",{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}],"
                 "\"images\":[{\"bufferView\":2,\"mimeType\":\"image/jpeg\"}],"
                 "\"textures\":[{\"source\":0}",
                 parts->vertex_bytes + parts->index_bytes, parts->jpeg.length);
    text_add(json, "]}");
}

static void add_wedge(mesh_writer *writer, const glb_parts *parts, uint32_t corner)
{
    const triangle_mesh *mesh = parts->mesh;
    uint32_t vertex = mesh->corners[corner];
    mesh_writer_add_point(writer, stored_position(mesh, corner));
    mesh_writer_add_point(writer, vector_into_axes(SPLAT_AXES_LUF, parts->normals[vertex]));
    if (mesh->texture_points) {
        text_add_bytes(&writer->bytes, &mesh->texture_points[corner], sizeof(texture_point));
        return;
    }
    for (size_t k = 0; k < 3; k++) {
        float light = sample_clamped(srgb_to_linear((float)mesh->vertices[vertex].colour[k] / 255));
        text_add_bytes(&writer->bytes, &light, sizeof light);
    }
}

static bool add_chunks(mesh_writer *writer, const glb_parts *parts, mote_error *err)
{
    text_buffer *bytes = &writer->bytes;
    uint8_t start[GLB_HEADER_SIZE + GLB_CHUNK_HEADER_SIZE] = "glTF\2\0\0\0sizesizeJSON";
    uint8_t data[GLB_CHUNK_HEADER_SIZE] = "sizeBIN";
    uint64_t data_size = round_up(parts->all_bytes, 4);
    text_add_bytes(bytes, start, sizeof start);
    add_json(bytes, parts);
    text_add(bytes, "%*s", (int)(-bytes->length % 4), "");
    size_t json_size = bytes->length - sizeof start;
    store_u32(data, (uint32_t)data_size);
    text_add_bytes(bytes, data, sizeof data);
    TRY(text_check(bytes, err));
    uint64_t total = bytes->length + data_size;
    if (total > UINT32_MAX)
        return FAIL_DATA(err, "%s would take %s, but GLB ends at 4 GiB; ask for fewer --faces",
                         writer->out->name.text, format_size_roughly(total).text);
    store_u32(store_u32((uint8_t *)bytes->data + 8, (uint32_t)total), (uint32_t)json_size);
    for (size_t i = 0; i < parts->wedges.count; i++) {
        add_wedge(writer, parts, parts->wedges.corners[i]);
        mesh_writer_drain(writer);
    }
    text_add_bytes(bytes, parts->wedges.of_corner, parts->index_bytes);
    text_add_bytes(bytes, text_string(&parts->jpeg), parts->jpeg.length);
    text_add_bytes(bytes, "\0\0", data_size - parts->all_bytes);
    return true;
}

bool mesh_write_glb(mesh_writer *writer, const triangle_mesh *mesh, mote_error *err)
{
    glb_parts parts = {mesh, .normals = mesh_vertex_normals(mesh, err)};
    bool ok = parts.normals && wedges_find(mesh, &parts.wedges, err) &&
              (!mesh->texture_points ||
               image_encode_jpeg(&mesh->texture, MESH_JPEG_QUALITY, &parts.jpeg, err));
    parts.stride = (mesh->texture_points ? 8 : 9) * sizeof(float);
    parts.vertex_bytes = parts.wedges.count * parts.stride;
    parts.index_bytes = 3 * mesh->face_count * sizeof(uint32_t);
    parts.all_bytes = parts.vertex_bytes + parts.index_bytes + parts.jpeg.length;
    ok = ok && add_chunks(writer, &parts, err);
    wedges_free(&parts.wedges);
    free(parts.normals);
    text_free(&parts.jpeg);
    return ok;
}
