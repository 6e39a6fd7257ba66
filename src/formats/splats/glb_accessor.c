/* The values of one glTF attribute. */
#include "formats/splats/glb.h"

#include <stdio.h>

enum {
    MAX_STRIDE = 1024
};

static const struct glb_component {
    uint64_t code;
    size_t size;
    bool is_signed;
    float most;
} components[] = {
    {5120, 1, true, 127},    {GLB_UNSIGNED_BYTE, 1, false, 255},    {5122, 2, true, 32767},
    {5123, 2, false, 65535}, {GLB_UNSIGNED_INT, 4, false, 0x1p32F}, {GLB_FLOAT, 4, true, 1}};

static const struct glb_component *find_component(const json_t *source)
{
    double code = json_number_value(json_object_get(source, "componentType"));
    for (size_t i = 0; i < COUNT_OF(components); i++)
        if (code == (double)components[i].code)
            return &components[i];
    return NULL;
}

bool glb_accessor_open(glb_buffers *buffers, const json_t *gltf, const json_t *source,
                       const glb_attribute *attribute, uint64_t count, glb_accessor *accessor,
                       mote_error *err)
{
    const splat_input *in = buffers->in;
    char subject[sizeof attribute->name + 16];
    snprintf(subject, sizeof subject, "the attribute %s", attribute->name);
    const json_t *view = glb_look_up(gltf, "bufferViews", json_object_get(source, "bufferView"));
    const struct glb_component *component = find_component(source);
    if (!source)
        return FAIL_UNSUPPORTED(in, err, "%s is missing, or has another name", subject);
    if (!json_object_get(source, "bufferView") || json_object_get(source, "sparse"))
        return FAIL_UNSUPPORTED(in, err, "%s is sparse or compressed", subject);
    if (!component || !json_is_text(json_object_get(source, "type"), attribute->type))
        return FAIL_UNSUPPORTED(in, err, "%s is of an unusual type", subject);
    if (json_number_value(json_object_get(source, "count")) != (double)count || !count)
        return FAIL_DAMAGED(in, err, "%s has a wrong count", subject);
    byte_range rows;
    TRY(glb_view_open(buffers, gltf, view, subject, &rows, err));
    uint64_t size = attribute->width * component->size, offset = 0, stride = size;
    if (!json_optional_whole(view, "byteStride", MAX_STRIDE, &stride) || stride < size ||
        !json_optional_whole(source, "byteOffset", rows.size, &offset) ||
        offset + (count - 1) * stride + size > rows.size)
        return FAIL_DAMAGED(in, err, "%s lies outside the file's data", subject);
    size_t within_row = offset % stride + size <= stride ? offset % stride : 0;
    rows.offset += offset - within_row;
    rows.size -= offset - within_row;
    *accessor = (glb_accessor){rows,       stride,
                               within_row, attribute->width,
                               component,  json_is_true(json_object_get(source, "normalized"))};
    return true;
}

void glb_accessor_narrow(glb_accessor *accessor, size_t first, size_t width)
{
    accessor->offset += first * accessor->component->size;
    accessor->width = width;
}

bool glb_accessors_share_rows(const glb_accessor *a, const glb_accessor *b)
{
    return a->rows.file == b->rows.file && a->rows.memory == b->rows.memory &&
           a->rows.offset == b->rows.offset && a->rows.size == b->rows.size &&
           a->stride == b->stride;
}

uint8_t *glb_accessor_rows(const splat_input *in, const glb_accessor *accessor, uint64_t first,
                           size_t count, mote_error *err)
{
    /* The last row may lack its padding. */
    uint64_t start = first * accessor->stride;
    return byte_range_load(in, &accessor->rows, start,
                           MIN(count * accessor->stride, accessor->rows.size - start), err);
}

static uint32_t component_bits(const glb_accessor *accessor, const uint8_t *bytes)
{
    size_t size = accessor->component->size;
    return size == 1 ? bytes[0] : size == 2 ? load_u16(bytes) : load_u32(bytes);
}

uint32_t glb_accessor_index(const glb_accessor *accessor, const uint8_t *rows, size_t row)
{
    return component_bits(accessor, rows + row * accessor->stride + accessor->offset);
}

static float component_value(const glb_accessor *accessor, const uint8_t *bytes)
{
    const struct glb_component *type = accessor->component;
    if (type->code == GLB_FLOAT)
        return load_f32(bytes);
    float value = (float)component_bits(accessor, bytes);
    if (type->is_signed && value > type->most)
        value -= 2 * (type->most + 1);
    return accessor->is_normalised ? MAX(value / type->most, -1) : value;
}

void glb_accessor_decode(const glb_accessor *accessor, const uint8_t *rows, size_t count,
                         float *values)
{
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < accessor->width; i++)
            *values++ = component_value(accessor, rows + row * accessor->stride + accessor->offset +
                                                      i * accessor->component->size);
}

bool glb_accessor_find_negative(const splat_input *in, const glb_accessor *accessor, uint64_t count,
                                bool *found, mote_error *err)
{
    if (!accessor->component || !accessor->component->is_signed)
        return true;
    float values[SPLAT_BLOCK_SIZE * GLB_MAX_WIDTH] = {0};
    for (uint64_t first = 0; first < count && !*found; first += SPLAT_BLOCK_SIZE) {
        size_t taken = MIN(count - first, SPLAT_BLOCK_SIZE);
        uint8_t *rows = glb_accessor_rows(in, accessor, first, taken, err);
        TRY(rows);
        glb_accessor_decode(accessor, rows, taken, values);
        free(rows);
        for (size_t i = 0; i < taken * accessor->width; i++)
            *found |= values[i] < 0;
    }
    return true;
}
