#include "networks/shape.h"

#include "base/alloc.h"

#include <stdio.h>

enum {
    MOST_UNITS = 1 << 16, /* of any layer */
    MOST_HIDDEN_LAYERS = 64,
    MOST_WEIGHTS = 1 << 28,
    MOST_RESOLUTION = 1 << 20,
    ENCODING_TYPES = MOTE_HARMONICS + 1,
};

#define TYPE(type, least, most) [type] = {#type, least, most}

static const struct {
    const char *name;
    uint32_t least_inputs, most_inputs;
} types[ENCODING_TYPES] = {
    TYPE(MOTE_IDENTITY, 1, MOST_UNITS),
    TYPE(MOTE_HASH_GRID, 2, HASH_GRID_MAX_DIMENSIONS),
    TYPE(MOTE_FREQUENCY, 1, MOST_UNITS),
    TYPE(MOTE_HARMONICS, 3, 3),
};

typedef struct field {
    const char *name;
    size_t offset;
    /* Of an option: */
    mote_encoding_type type;
    uint32_t fallback, least, most;
} field;

#define ENCODING(member) .name = #member, .offset = offsetof(mote_encoding, member)
#define LAYERS(member) .name = #member, .offset = offsetof(mote_network_shape, member)

static const field encoding_fields[] = {
    {ENCODING(type)},
    {ENCODING(inputs)},
    {ENCODING(levels), MOTE_HASH_GRID, 8, 1, HASH_GRID_MAX_LEVELS},
    {ENCODING(features_per_level), MOTE_HASH_GRID, 4, 1, 8},
    {ENCODING(log2_hashmap_size), MOTE_HASH_GRID, 19, 3, 24},
    {ENCODING(base_resolution), MOTE_HASH_GRID, 16, 2, MOST_RESOLUTION},
    {ENCODING(max_resolution), MOTE_HASH_GRID, 2048, 2, MOST_RESOLUTION},
    {ENCODING(frequencies), MOTE_FREQUENCY, 10, 1, 24},
    {ENCODING(degree), MOTE_HARMONICS, 3, 1, 3},
};
static const field layer_fields[] = {{LAYERS(width)}, {LAYERS(hidden_layers)}, {LAYERS(outputs)}};

_Static_assert(sizeof(mote_encoding) == COUNT_OF(encoding_fields) * sizeof(uint32_t),
               "every field is listed, and is 32 bits wide");

static shape_number encoding_number(mote_network_shape *shape, size_t index, const field *which)
{
    shape_number number = {.value = (uint32_t *)((char *)&shape->encodings[index] + which->offset)};
    snprintf(number.name, sizeof number.name, "encodings[%u].%s", (unsigned)index, which->name);
    return number;
}

shape_number shape_number_at(mote_network_shape *shape, size_t index)
{
    size_t each = COUNT_OF(encoding_fields), of_encodings = MOTE_MAX_ENCODINGS * each;
    if (index < of_encodings)
        return encoding_number(shape, index / each, &encoding_fields[index % each]);
    shape_number number = {0};
    if (index - of_encodings < COUNT_OF(layer_fields)) {
        const field *which = &layer_fields[index - of_encodings];
        snprintf(number.name, sizeof number.name, "%s", which->name);
        number.value = (uint32_t *)((char *)shape + which->offset);
    }
    return number;
}

static bool expect_between(const char *name, uint32_t value, uint32_t least, uint32_t most,
                           mote_error *err)
{
    if (value >= least && value <= most)
        return true;
    return least == most
               ? FAIL_USAGE(err, "%s is %u; make it %u", name, value, least)
               : FAIL_USAGE(err, "%s is %u; choose from %u to %u", name, value, least, most);
}

static bool complete_options(mote_network_shape *shape, size_t index, mote_error *err)
{
    const mote_encoding *own = &shape->encodings[index];
    for (size_t i = 0; i < COUNT_OF(encoding_fields); i++) {
        const field *option = &encoding_fields[i];
        shape_number number = encoding_number(shape, index, option);
        if (!option->fallback || (option->type != own->type && !*number.value))
            continue;
        if (option->type != own->type)
            return FAIL_USAGE(err, "%s means nothing to %s; leave it zero, or make the type %s",
                              number.name, types[own->type].name, types[option->type].name);
        *number.value = *number.value ? *number.value : option->fallback;
        TRY(expect_between(number.name, *number.value, option->least, option->most, err));
    }
    if (own->features_per_level & (own->features_per_level - 1))
        return FAIL_USAGE(err, "encodings[%zu].features_per_level is %u; choose 1, 2, 4 or 8",
                          index, own->features_per_level);
    return own->base_resolution <= own->max_resolution ||
           FAIL_USAGE(err,
                      "encodings[%zu].base_resolution is %u, above its max_resolution of %u; lower "
                      "the one or raise the other",
                      index, own->base_resolution, own->max_resolution);
}

static bool complete_encoding(mote_network_shape *shape, size_t index, mote_error *err)
{
    const mote_encoding *own = &shape->encodings[index];
    if ((uint32_t)own->type >= ENCODING_TYPES)
        return FAIL_USAGE(err, "encodings[%zu].type is %u; choose a mote_encoding_type", index,
                          (uint32_t)own->type);
    TRY(complete_options(shape, index, err));
    /* One that is all zeros takes no inputs, and does nothing. */
    bool is_unused = index && own->type == MOTE_IDENTITY && !own->inputs;
    return is_unused ||
           expect_between(encoding_number(shape, index, &encoding_fields[1]).name, own->inputs,
                          types[own->type].least_inputs, types[own->type].most_inputs, err);
}

bool shape_complete(mote_network_shape *shape, mote_error *err)
{
    for (size_t i = 0; i < MOTE_MAX_ENCODINGS; i++)
        TRY(complete_encoding(shape, i, err));
    if (shape->width || shape->hidden_layers)
        TRY(expect_between("width", shape->width, 1, MOST_UNITS, err) &&
            expect_between("hidden_layers", shape->hidden_layers, 1, MOST_HIDDEN_LAYERS, err));
    TRY(expect_between("outputs", shape->outputs, shape->width > 0, MOST_UNITS, err));
    mlp_shape layers = shape_layers(shape);
    if (layers.inputs > MOST_UNITS)
        return FAIL_USAGE(err, "the encodings give %u features; keep them to %d", layers.inputs,
                          MOST_UNITS);
    return mlp_weight_count(layers) <= MOST_WEIGHTS ||
           FAIL_USAGE(err, "the layers have more than %d weights; make them narrower or fewer",
                      MOST_WEIGHTS);
}

uint32_t encoding_features(const mote_encoding *encoding)
{
    switch (encoding->type) {
    case MOTE_HASH_GRID:
        return encoding->levels * encoding->features_per_level;
    case MOTE_FREQUENCY:
        return 2 * encoding->frequencies * encoding->inputs;
    case MOTE_HARMONICS:
        return (encoding->degree + 1) * (encoding->degree + 1);
    default:
        return encoding->inputs;
    }
}

hash_grid encoding_grid(const mote_encoding *encoding)
{
    if (encoding->type != MOTE_HASH_GRID)
        return (hash_grid){0};
    return hash_grid_lay_out((hash_grid_shape){
        encoding->inputs, encoding->levels, encoding->features_per_level,
        encoding->log2_hashmap_size, encoding->base_resolution, encoding->max_resolution});
}

mlp_shape shape_layers(const mote_network_shape *shape)
{
    mlp_shape layers = {0, shape->width, shape->hidden_layers, shape->outputs, .has_biases = true};
    for (size_t i = 0; i < MOTE_MAX_ENCODINGS; i++)
        layers.inputs += encoding_features(&shape->encodings[i]);
    return layers;
}
