/* The attributes are interleaved, so after a pass for the bounds the splats stream straight out. */
#include "base/number.h"
#include "base/portable_math.h"
#include "formats/splats/glb.h"

#include <stdio.h>

/* Sizes are stored as floats, without their logarithm. */
#define MAX_LOG_SCALE 80.0F

enum {
    FALLBACK_COLOUR_SIZE = 4,
    ARRAY_BUFFER = 34962,
};

glb_attribute glb_describe_attribute(size_t index)
{
    static const glb_attribute fixed[GLB_SH] = {{"POSITION", "VEC3", 3},
                                                {GLB_EXTENSION ":ROTATION", "VEC4", 4},
                                                {GLB_EXTENSION ":SCALE", "VEC3", 3},
                                                {GLB_EXTENSION ":OPACITY", "SCALAR", 1}};
    if (index < GLB_SH)
        return fixed[index];
    glb_attribute term = {"", "VEC3", 3};
    int degree = (int)sqrt((double)(index - GLB_SH));
    snprintf(term.name, sizeof term.name, GLB_EXTENSION ":SH_DEGREE_%d_COEF_%d", degree,
             (int)(index - GLB_SH) - degree * degree);
    return term;
}

typedef struct box {
    float low[3], high[3];
} box;

static void include(box *bounds, const float *low, const float *high)
{
    for (size_t i = 0; i < 3; i++) {
        bounds->low[i] = MIN(bounds->low[i], low[i]);
        bounds->high[i] = MAX(bounds->high[i], high[i]);
    }
}

static void measure_block(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    box *shared = (box *)user + first % SPLAT_PART_SIZE / SPLAT_BLOCK_SIZE, bounds = *shared;
    for (size_t splat = 0; splat < block->header.count; splat++) {
        float scales[3];
        include(&bounds, block->means + 3 * splat, block->means + 3 * splat);
        fit_scales(block->scales + 3 * splat, -INFINITY, MAX_LOG_SCALE, scales, losses);
    }
    *shared = bounds;
}

static bool measure(splat_output *out, box *bounds, mote_error *err)
{
    box blocks[SPLAT_PART_SIZE / SPLAT_BLOCK_SIZE];
    *bounds = (box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = *bounds;
    TRY(splat_output_pass(out, (splat_pass){.encode = measure_block}, blocks, err));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        include(bounds, blocks[i].low, blocks[i].high);
    return true;
}

/* Viewers without the extension draw points in COLOR_0, which is linear light. */
static uint8_t fallback_byte(float constant_term)
{
    return (uint8_t)nearest_level(255 * srgb_to_linear(colour_of_sh(constant_term)), 255);
}

static void encode_glb(const splat_output *out, const splat_cloud *block, uint8_t *at)
{
    size_t terms = splat_sh_width(block) / 3, kept = sh_coefficient_count(out->header.sh_degree);
    for (size_t splat = 0; splat < block->header.count; splat++) {
        const float *rotation = block->rotations + 4 * splat, *sh = block->sh + 3 * terms * splat;
        at = store_floats(at, block->means + 3 * splat, 3);
        at = store_f32(store_floats(at, rotation + 1, 3), rotation[0]);
        for (size_t i = 0; i < 3; i++)
            at = store_f32(at, portable_expf(MIN(block->scales[3 * splat + i], MAX_LOG_SCALE)));
        at = store_f32(at, alpha_of_logit(block->opacities[splat]));
        for (size_t term = 0; term < kept; term++)
            for (size_t channel = 0; channel < 3; channel++)
                at = store_f32(at, sh[channel * terms + term]);
        for (size_t channel = 0; channel < 3; channel++)
            *at++ = fallback_byte(sh[channel * terms]);
        *at++ = alpha_byte(block->opacities[splat]);
    }
}

static size_t row_size(const splat_header *header)
{
    return (11 + 3 * (size_t)sh_coefficient_count(header->sh_degree)) * sizeof(float) +
           FALLBACK_COLOUR_SIZE;
}

static void add_mesh(text_buffer *json, const splat_header *header, const box *bounds)
{
    size_t attributes = GLB_SH + sh_coefficient_count(header->sh_degree), offset = 0;
    unsigned long long size = (unsigned long long)header->count * row_size(header);
    text_add(json, ",\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],"
                   "\"meshes\":[{\"primitives\":[{\"mode\":0,\"extensions\":{\"" GLB_EXTENSION
                   "\":{\"kernel\":\"ellipse\",\"colorSpace\":\"srgb_rec709_display\"}},"
                   "\"attributes\":{");
    for (size_t i = 0; i < attributes; i++)
        text_add(json, "\"%s\":%zu,", glb_describe_attribute(i).name, i);
    text_add(json, "\"COLOR_0\":%zu}}]}],\"accessors\":[", attributes);
    for (size_t i = 0; i <= attributes; i++) {
        text_add(json,
                 "{\"bufferView\":0,\"byteOffset\":%zu,\"count\":%u,\"type\":\"%s\","
                 "\"componentType\":%d",
                 offset, header->count, i < attributes ? glb_describe_attribute(i).type : "VEC4",
                 i < attributes ? GLB_FLOAT : GLB_UNSIGNED_BYTE);
        if (i == GLB_POSITION) {
            /* Validators compare them with the data exactly. */
            splat_json_add_triple(json, "min", bounds->low[0], bounds->low[1], bounds->low[2]);
            splat_json_add_triple(json, "max", bounds->high[0], bounds->high[1], bounds->high[2]);
        }
        text_add(json, "%s", i < attributes ? "}," : ",\"normalized\":true}]");
        offset += glb_describe_attribute(i).width * sizeof(float);
    }
    text_add(
        json,
        ",\"bufferViews\":[{\"buffer\":0,\"byteLength\":%llu,\"byteStride\":%zu,\"target\":%d}],"
        "\"buffers\":[{\"byteLength\":%llu}]",
        size, row_size(header), ARRAY_BUFFER, size);
}

/* All that comes before the first row. */
static bool make_preamble(const splat_output *out, const box *bounds, text_buffer *bytes,
                          mote_error *err)
{
    uint8_t start[GLB_HEADER_SIZE + GLB_CHUNK_HEADER_SIZE] = "glTF\2\0\0\0sizesizeJSON";
    uint8_t data[GLB_CHUNK_HEADER_SIZE] = "sizeBIN";
    uint64_t data_size = (uint64_t)out->header.count * row_size(&out->header);
    text_add_bytes(bytes, start, sizeof start);
    text_add(bytes, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"mote\",");
    extras_write(bytes, &out->header);
    text_add(bytes, "},\"extensionsUsed\":[\"" GLB_EXTENSION "\"]");
    if (data_size)
        add_mesh(bytes, &out->header, bounds);
    text_add(bytes, "}%*s", (int)(3 - bytes->length % 4), "");
    size_t json_size = bytes->length - sizeof start;
    store_u32(data, (uint32_t)data_size);
    text_add_bytes(bytes, data, data_size ? sizeof data : 0);
    TRY(text_check(bytes, err));
    uint64_t total = bytes->length + data_size;
    store_u32(store_u32((uint8_t *)bytes->data + 8, (uint32_t)total), (uint32_t)json_size);
    return total <= UINT32_MAX ||
           FAIL_DATA(err, "%s would take %s, but GLB ends at 4 GiB; keep fewer splats or SH bands",
                     out->name, format_size_roughly(total).text);
}

bool glb_write(splat_output *out, mote_error *err)
{
    box bounds;
    text_buffer preamble = {0};
    bool ok = measure(out, &bounds, err) && make_preamble(out, &bounds, &preamble, err) &&
              splat_output_rows(out, preamble.data, preamble.length, row_size(&out->header),
                                encode_glb, err);
    text_free(&preamble);
    if (ok && vec3_length(out->header.up) > 0 && out->header.up.y < 0.9999)
        notice(out->options.log,
               "%s: glTF viewers take +y for up; level the model for it to open upright",
               out->name);
    return ok;
}
