/* glTF with KHR_gaussian_splatting. */
#ifndef MOTE_FORMATS_SPLATS_GLB_H
#define MOTE_FORMATS_SPLATS_GLB_H

#include "formats/splats/extras.h"
#include "formats/splats/sh_rotation.h"
#include "formats/splats/spz.h"
#include "geometry/quaternion.h"

#define GLB_EXTENSION "KHR_gaussian_splatting"

enum {
    GLB_HEADER_SIZE = 12,
    GLB_CHUNK_HEADER_SIZE = 8,
    GLB_UNSIGNED_BYTE = 5121,
    GLB_UNSIGNED_INT = 5125,
    GLB_FLOAT = 5126,
    GLB_MAX_BUFFERS = 256,
    GLB_MAX_WIDTH = 4, /* of an attribute */
};

/* A splat's attributes. One for each SH term follows the first. */
enum {
    GLB_POSITION,
    GLB_ROTATION,
    GLB_SCALE,
    GLB_OPACITY,
    GLB_SH,
    GLB_MAX_ATTRIBUTES = GLB_SH + SPLAT_MAX_SH_VALUES / 3,
};

typedef struct glb_attribute {
    char name[64];
    const char *type;
    size_t width;
} glb_attribute;

glb_attribute glb_describe_attribute(size_t index);

bool glb_write(splat_output *out, mote_error *err);

/* A node's transform to the scene: three axes and a translation. */
typedef struct glb_node_matrix {
    vec3 columns[4];
    bool is_instanced; /* EXT_mesh_gpu_instancing adds transforms of its own */
} glb_node_matrix;

/* A node's matrix, decomposed for applying to splats. */
typedef struct glb_transform {
    vec3 columns[3], shift;
    bool stretches; /* it changes their shapes */
    double scale;   /* the least in any direction */
    bool rotates;
    quaternion rotation;
    sh_rotation harmonics;
} glb_transform;

/* False if the matrix is beyond the range of floats. */
bool glb_transform_prepare(glb_transform *transform, const glb_node_matrix *matrix);
bool glb_transform_is_identity(const glb_transform *transform);
void glb_transform_apply(const glb_transform *transform, splat_cloud *cloud);

/*
 * Calls `visit` for each mesh of the default scene, or for every mesh if the file has no scene.
 * Refuses a hierarchy that is not a tree.
 */
typedef bool glb_mesh_visitor(splat_input *in, const json_t *gltf, const json_t *mesh,
                              const glb_node_matrix *matrix, mote_error *err);
bool glb_walk_scene(splat_input *in, const json_t *gltf, glb_mesh_visitor *visit, mote_error *err);

/* The element of a top-level array that a number refers to, or NULL. */
const json_t *glb_look_up(const json_t *gltf, const char *array, const json_t *index);

/* The JSON of a binary file, to be released with json_decref(), and the place of its data. */
json_t *glb_load_container(splat_input *in, byte_range *chunk, mote_error *err);

/* Each is opened when a view first needs it. */
typedef struct glb_buffers {
    splat_input *in;
    byte_range chunk;    /* of a binary file; it is buffer 0 */
    uint64_t outer_size; /* of the other files that have been opened */
    struct glb_buffer *opened[GLB_MAX_BUFFERS];
} glb_buffers;

/* The bytes of a buffer view, which stay readable until the buffers are closed. */
bool glb_view_open(glb_buffers *buffers, const json_t *gltf, const json_t *view, const char *user,
                   byte_range *bytes, mote_error *err);
void glb_buffers_close(glb_buffers *buffers);

/* Attributes that are interleaved have the same rows, which can then be read once. */
typedef struct glb_accessor {
    byte_range rows;
    size_t stride, offset, width;
    const struct glb_component *component; /* NULL for an attribute that is absent */
    bool is_normalised;
} glb_accessor;

/* `source` is the attribute's accessor in the JSON, or NULL, which fails. */
bool glb_accessor_open(glb_buffers *buffers, const json_t *gltf, const json_t *source,
                       const glb_attribute *attribute, uint64_t count, glb_accessor *accessor,
                       mote_error *err);
/* Keeps `width` of its components, from `first` on. */
void glb_accessor_narrow(glb_accessor *accessor, size_t first, size_t width);
bool glb_accessors_share_rows(const glb_accessor *a, const glb_accessor *b);

/* The caller frees them. */
uint8_t *glb_accessor_rows(const splat_input *in, const glb_accessor *accessor, uint64_t first,
                           size_t count, mote_error *err);
/* Fills [count][width]. */
void glb_accessor_decode(const glb_accessor *accessor, const uint8_t *rows, size_t count,
                         float *values);
/* The bits of a row's one component, as an unsigned number. */
uint32_t glb_accessor_index(const glb_accessor *accessor, const uint8_t *rows, size_t row);
/* Sets `*found` if any of the values is negative, and reads nothing if it is set already. */
bool glb_accessor_find_negative(const splat_input *in, const glb_accessor *accessor, uint64_t count,
                                bool *found, mote_error *err);

/* Encodings that only the values reveal. They then hold for the whole file. */
typedef struct glb_dialect {
    bool has_log_scales, has_logits;
} glb_dialect;

/* One primitive's splats: in the attributes of any draft of the extension, or in an SPZ. */
typedef struct glb_primitive {
    uint32_t count, sh_degree;
    colour_space colours;
    spz_stream *spz; /* in place of the accessors */
    glb_accessor accessors[GLB_MAX_ATTRIBUTES];
    bool has_rgb; /* the base colour is COLOR_0, and no harmonic */
} glb_primitive;

bool glb_primitive_holds_splats(const json_t *source);
/* Close it even after a failure. */
bool glb_primitive_open(glb_primitive *primitive, glb_buffers *buffers, const json_t *gltf,
                        const json_t *source, mote_error *err);
void glb_primitive_close(glb_primitive *primitive);

/* Adds what this primitive's values reveal to `dialect`. */
bool glb_primitive_find_dialect(const splat_input *in, const glb_primitive *primitive,
                                glb_dialect *dialect, mote_error *err);

/* At most a block, in the mesh's own frame. Harmonics that it lacks must be zero beforehand. */
bool glb_primitive_decode(const splat_input *in, const glb_primitive *primitive,
                          glb_dialect dialect, uint32_t first, splat_cloud *run, mote_error *err);

#endif
