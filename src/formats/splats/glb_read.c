/* A glTF's splats, from a binary file or from text: each primitive, wherever a node shows it. */
#include "formats/splats/glb.h"

#include <float.h>

enum {
    MAX_PRIMITIVES = 1 << 14, /* of any kind, counted for each node that shows them */
    MIN_SPLAT_SIZE = 16,
};

/* One node's instance of a primitive. */
typedef struct instance {
    const json_t *source; /* only while the file is opened */
    glb_primitive *primitive;
    bool owns_primitive; /* as its first instance */
    uint32_t first;
    glb_transform transform;
} instance;

typedef struct glb_state {
    glb_buffers buffers;
    glb_dialect dialect;
    instance *instances;
    size_t count, capacity;
    size_t seen, hidden;
    uint64_t unpacked_size;
} glb_state;

static bool find_primitive(glb_state *state, const json_t *gltf, instance *added, mote_error *err)
{
    for (const instance *earlier = state->instances; earlier < added; earlier++) {
        if (earlier->source == added->source) {
            added->primitive = earlier->primitive;
            return true;
        }
    }
    added->primitive = allocate(1, sizeof *added->primitive, err);
    added->owns_primitive = added->primitive != NULL;
    TRY(added->primitive &&
        glb_primitive_open(added->primitive, &state->buffers, gltf, added->source, err));
    if (added->primitive->spz)
        state->unpacked_size += spz_stream_unpacked_size(added->primitive->spz);
    return true;
}

static bool add_instance(splat_input *in, const json_t *gltf, const json_t *source,
                         const glb_node_matrix *matrix, mote_error *err)
{
    glb_state *state = in->state;
    splat_header *header = &in->header;
    if (matrix->is_instanced)
        return FAIL_UNSUPPORTED(in, err, "a node makes GPU instances of its splats");
    instance *grown =
        grow_array(state->instances, &state->capacity, state->count + 1, sizeof *grown, err);
    TRY(grown);
    state->instances = grown;
    instance *added = &grown[state->count++];
    added->source = source;
    added->first = header->count;
    if (!glb_transform_prepare(&added->transform, matrix))
        return FAIL_UNSUPPORTED(in, err, "a node takes its splats beyond the range of floats");
    TRY(find_primitive(state, gltf, added, err));
    const glb_primitive *primitive = added->primitive;
    if (primitive->count > UINT32_MAX - header->count)
        return FAIL_UNSUPPORTED(in, err, "it shows more than %u splats", UINT32_MAX);
    header->count += primitive->count;
    header->sh_degree = MAX(header->sh_degree, primitive->sh_degree);
    if (primitive->spz && header->antialiasing_filter == 0)
        header->antialiasing_filter = primitive->spz->header.antialiasing_filter;
    /* Primitives may share their data. */
    return splat_input_check_ratio(
        in, in->file.size + state->buffers.outer_size,
        MAX((uint64_t)header->count * MIN_SPLAT_SIZE, state->unpacked_size), err);
}

/* A scale of zero is glTF's way to hide a node. */
static bool is_hidden(const glb_node_matrix *matrix)
{
    const vec3 *axes = matrix->columns;
    return vec3_length(axes[0]) + vec3_length(axes[1]) + vec3_length(axes[2]) == 0;
}

static bool add_mesh(splat_input *in, const json_t *gltf, const json_t *mesh,
                     const glb_node_matrix *matrix, mote_error *err)
{
    glb_state *state = in->state;
    const json_t *list = json_object_get(mesh, "primitives");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *source = json_array_get(list, i);
        if (++state->seen > MAX_PRIMITIVES)
            return FAIL_UNSUPPORTED(in, err, "it has more than %d primitives", MAX_PRIMITIVES);
        if (!glb_primitive_holds_splats(source))
            continue;
        if (is_hidden(matrix))
            state->hidden++;
        else
            TRY(add_instance(in, gltf, source, matrix, err));
    }
    return true;
}

/* mote's extras describe the splats as it wrote them, before any node's transform. */
static void place_model(splat_input *in, bool has_extras)
{
    glb_state *state = in->state;
    splat_header *header = &in->header;
    if (!state->count)
        return;
    vec3 shift = state->instances->transform.shift;
    vec3 origin = {origin_near(shift.x), origin_near(shift.y), origin_near(shift.z)};
    header->origin = vec3_add(header->origin, origin);
    bool knows_up = has_extras, is_scattered = false, is_moved = false;
    double least_scale = INFINITY;
    for (size_t i = 0; i < state->count; i++) {
        instance *it = &state->instances[i];
        is_moved |= !glb_transform_is_identity(&it->transform);
        it->transform.shift = vec3_sub(it->transform.shift, origin);
        is_scattered |= vec3_length(it->transform.shift) > 2 * FAR_FROM_ZERO;
        least_scale = MIN(least_scale, it->transform.scale);
        knows_up &= !it->transform.rotates;
    }
    header->near_plane = (float)MIN(header->near_plane * least_scale, FLT_MAX);
    /* A scene's up is +y, or wherever the user's axes have it. */
    if (!knows_up)
        header->up = vector_into_axes(splat_input_axes(in), (vec3){0, -1, 0});
    if (is_moved) {
        splat_header_drop_epsg(header, in->log, in->file.name.text, "its nodes move the splats");
        header->place = (map_placement){0};
    }
    if (is_scattered)
        notice(in->log, "%s: its nodes lie so far apart that floats round their splats' positions",
               in->file.name.text);
}

/* Materials, textures and lights do not touch splats. */
static bool is_known_extension(const char *name)
{
    static const char *const starts[] = {"KHR_materials_",
                                         "KHR_texture_",
                                         "EXT_texture_",
                                         "KHR_lights_",
                                         "KHR_mesh_quantization",
                                         "KHR_spz_gaussian_splats_compression",
                                         "KHR_gaussian_splatting_compression_spz"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return strcmp(name, GLB_EXTENSION) == 0;
}

static void report_unapplied(const splat_input *in, const json_t *gltf)
{
    const json_t *used = json_object_get(gltf, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (name && !is_known_extension(name))
            splat_input_notice_ignored(in, "the extension %.60s", name);
    }
    if (json_array_size(json_object_get(gltf, "animations")))
        splat_input_notice_ignored(in, "its animation");
    if (json_array_size(json_object_get(gltf, "skins")))
        splat_input_notice_ignored(in, "its skinning");
    if (json_array_size(json_object_get(gltf, "scenes")) > 1)
        notice(in->log, "%s has several scenes, and only the default one is read",
               in->file.name.text);
}

static bool read_scene(splat_input *in, const json_t *gltf, mote_error *err)
{
    glb_state *state = in->state;
    const char *file = in->file.name.text;
    TRY(glb_walk_scene(in, gltf, add_mesh, err));
    bool is_empty_model =
        json_is_text(json_array_get(json_object_get(gltf, "extensionsUsed"), 0), GLB_EXTENSION) &&
        !json_object_get(gltf, "meshes");
    if (!state->count && !is_empty_model)
        return FAIL_DATA(err, "%s %s no splats (" GLB_EXTENSION "); name a splat model", file,
                         state->hidden ? "shows" : "holds");
    if (state->seen > state->count + state->hidden)
        notice(in->log, "%s: %zu primitives are not splats, and are left out", file,
               state->seen - state->count - state->hidden);
    if (state->hidden)
        notice(in->log, "%s: %zu primitives are hidden by a scale of zero, and are left out", file,
               state->hidden);
    report_unapplied(in, gltf);
    const json_t *asset = json_object_get(gltf, "asset");
    place_model(in, extras_read(asset, &in->header));
    /* Finding the dialect takes a pass, which mote's own files can be spared. */
    if (json_is_text(json_object_get(asset, "generator"), "mote"))
        return true;
    for (size_t i = 0; i < state->count; i++) {
        const instance *it = &state->instances[i];
        TRY(!it->owns_primitive ||
            glb_primitive_find_dialect(in, it->primitive, &state->dialect, err));
    }
    return true;
}

/* Takes the JSON over. NULL stands for a failure to load it. */
static bool read_json(splat_input *in, json_t *gltf, mote_error *err)
{
    ((glb_state *)in->state)->buffers.in = in;
    bool ok = gltf && read_scene(in, gltf, err);
    json_decref(gltf);
    return ok;
}

static bool open_glb(splat_input *in, mote_error *err)
{
    glb_state *state = in->state;
    return read_json(in, glb_load_container(in, &state->buffers.chunk, err), err);
}

static bool open_gltf(splat_input *in, mote_error *err)
{
    return read_json(in, splat_gltf_load(&in->file, 0, in->file.size, err), err);
}

static bool load_glb(splat_input *in, mote_error *err)
{
    const glb_state *state = in->state;
    for (size_t i = 0; i < state->count; i++) {
        const instance *it = &state->instances[i];
        TRY(!it->primitive->spz || spz_stream_load(it->primitive->spz, err));
    }
    return true;
}

static bool decode_glb(splat_input *in, uint32_t first, splat_cloud *block, mote_error *err)
{
    const glb_state *state = in->state;
    const instance *it = state->instances;
    memset(block->sh, 0, block->header.count * splat_sh_width(block) * sizeof(float));
    for (uint32_t done = 0; done < block->header.count;) {
        while (first + done >= it->first + it->primitive->count)
            it++;
        uint32_t skipped = first + done - it->first;
        splat_cloud run = splat_cloud_slice(block, done, it->primitive->count - skipped);
        TRY(glb_primitive_decode(in, it->primitive, state->dialect, skipped, &run, err));
        glb_transform_apply(&it->transform, &run);
        done += run.header.count;
    }
    return true;
}

static void close_glb(splat_input *in)
{
    glb_state *state = in->state;
    for (size_t i = 0; i < state->count; i++) {
        if (state->instances[i].owns_primitive) {
            glb_primitive_close(state->instances[i].primitive);
            free(state->instances[i].primitive);
        }
    }
    free(state->instances);
    glb_buffers_close(&state->buffers);
}

const splat_codec glb_codec = {
    .title = "GLB",
    .axes = SPLAT_AXES_LUF,
    .max_sh_degree = 3,
    .holds_header = true,
    .state_size = sizeof(glb_state),
    .open = open_glb,
    .load = load_glb,
    .decode = decode_glb,
    .close = close_glb,
    .write = glb_write,
};

const splat_codec gltf_codec = {
    .title = "glTF",
    .axes = SPLAT_AXES_LUF,
    .state_size = sizeof(glb_state),
    .open = open_gltf,
    .load = load_glb,
    .decode = decode_glb,
    .close = close_glb,
};
