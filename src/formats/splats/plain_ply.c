/* The splat PLY: written as Inria's trainer does, and read as any trainer writes it. */
#include "base/portable_math.h"
#include "formats/splats/ply_header.h"

/* A splat's values, in the order in which they are gathered from a row. */
enum {
    MEAN = 0,
    COLOUR = 3,
    OPACITY = 6,
    SCALE = 7,
    ROTATION = 10,
    FILTER = 14,
    REST = 15,
    MAX_SLOTS = REST + SPLAT_MAX_SH_VALUES - 3,
};

typedef struct ply_state {
    ply_file *ply;
    const ply_property *slots[MAX_SLOTS]; /* NULL where the file has none */
    size_t slot_count;
    float colour_range;   /* of red, green and blue; zero if the colours are SH */
    float opacity_range;  /* likewise; zero for logits */
    bool has_only_floats; /* little-endian, in rows of fixed size */
    double shift[3];      /* taken from the positions, and added to the origin */
} ply_state;

static bool refuse_other_kind(const splat_input *in, const ply_file *ply, const char *missing,
                              mote_error *err)
{
    const char *file = in->file.name.text;
    const ply_element *faces = ply_find_element(ply, "face");
    if (ply_column(ply, "f_anchor_feat_0") >= 0 || ply_column(ply, "f_offset_0") >= 0)
        return FAIL_DATA(err,
                         "%s holds the anchors of a neural model (Scaffold-GS or Octree-GS), whose "
                         "splats only its networks can give; have its trainer save plain splats",
                         file);
    if (ply_column(ply, "scale_0") >= 0 || ply_column(ply, "rot_0") >= 0)
        return FAIL_DATA(err,
                         "%s has no property %s, so it does not hold 3D Gaussian splats; name a "
                         "trained splat model",
                         file, missing);
    return FAIL_DATA(err,
                     "%s is a %s, not 3D Gaussian splats (it has no property %s); name a trained "
                     "splat model",
                     file, faces && faces->count ? "mesh" : "plain point cloud", missing);
}

/* The value that stands for 1. */
static float range_of(const ply_type *type)
{
    return type->is_real ? 1.0F : type->size == 2 ? 65535.0F : 255.0F;
}

/* Integers without a sign cannot be logits. */
static float find_opacity_range(const ply_property *opacity)
{
    const ply_type *type = opacity->type;
    if (!type->is_signed && type->size <= 2)
        return range_of(type);
    return strcmp(opacity->name, "opacity") == 0 ? 0 : 1;
}

/*
 * Harmonics, log scales and quaternions need a sign, so unsigned ones are in some unknown encoding.
 */
static bool check_signs(const splat_input *in, const ply_state *state, mote_error *err)
{
    for (size_t i = state->colour_range > 0 ? SCALE : COLOUR; i < state->slot_count; i++)
        if (state->slots[i] && !state->slots[i]->type->is_signed && i != OPACITY && i != FILTER)
            return FAIL_UNSUPPORTED(in, err, "it packs %s into a %s", state->slots[i]->name,
                                    state->slots[i]->type->name);
    return true;
}

static bool find_slots(splat_input *in, ply_state *state, mote_error *err)
{
    static const char *const names[REST][2] = {
        {"x"},
        {"y"},
        {"z"},
        {"f_dc_0", "red"},
        {"f_dc_1", "green"},
        {"f_dc_2", "blue"},
        {"opacity", "opacity_linear"},
        {"scale_0"},
        {"scale_1"},
        {"scale_2"},
        {"rot_0"},
        {"rot_1"},
        {"rot_2"},
        {"rot_3"},
        {"filter_3D"},
    };
    const ply_file *ply = state->ply;
    TRY(ply_header_find_bands(in, ply->vertex, state->slots + REST, err));
    state->slot_count = REST + 3 * (sh_coefficient_count(in->header.sh_degree) - 1);
    bool has_rgb = ply_column(ply, "f_dc_0") < 0 && ply_column(ply, "red") >= 0;
    bool has_linear_opacity = ply_column(ply, "opacity_linear") >= 0;
    for (size_t i = 0; i < REST; i++) {
        const char *name = names[i][names[i][1] && (i == OPACITY ? has_linear_opacity : has_rgb)];
        state->slots[i] = ply_find_property(ply->vertex, name);
        if (!state->slots[i] && i == OPACITY && has_rgb)
            state->slots[i] = ply_find_property(ply->vertex, "alpha");
        if (!state->slots[i] && i != SCALE + 2 && i != FILTER)
            return refuse_other_kind(in, ply, name, err);
    }
    if (has_rgb)
        state->colour_range = range_of(state->slots[COLOUR]->type);
    state->opacity_range = find_opacity_range(state->slots[OPACITY]);
    state->has_only_floats = ply->has_fixed_rows && !ply->is_big_endian;
    for (size_t i = 0; i < state->slot_count; i++)
        if (state->slots[i] && strcmp(state->slots[i]->type->name, "float") != 0)
            state->has_only_floats = false;
    return check_signs(in, state, err);
}

static void report_unused(const splat_input *in, const ply_state *state)
{
    const ply_element *vertex = state->ply->vertex;
    const char *example = NULL;
    size_t count = 0;
    for (size_t i = 0; i < vertex->property_count; i++) {
        const char *name = vertex->properties[i].name;
        bool is_known = !strcmp(name, "nx") || !strcmp(name, "ny") || !strcmp(name, "nz");
        for (size_t slot = 0; slot < state->slot_count; slot++)
            is_known |= state->slots[slot] == &vertex->properties[i];
        if (!is_known && count++ == 0)
            example = name;
    }
    if (count)
        notice(in->log, "%s: the property %s%s is left out, as no part of a splat",
               in->file.name.text, example, count > 1 ? ", like others," : "");
}

/* Apple's SHARP has an element for it, whose one value is 0 for sRGB and 1 for linear light. */
static bool read_other_elements(splat_input *in, const ply_file *ply, mote_error *err)
{
    const ply_element *example = NULL;
    size_t count = 0;
    bool is_placed = !ply->is_text;
    for (const ply_element *it = ply->elements; it < ply->elements + ply->element_count; it++) {
        is_placed &= !it->has_list;
        if (is_placed && !strcmp(it->name, "color_space") && it->count == 1 && it->row_size == 1) {
            uint8_t code;
            TRY(input_read(&in->file, it->offset, &code, 1, err));
            in->colours.transfer = code ? TRANSFER_LINEAR : TRANSFER_SRGB;
        } else if (it != ply->vertex && it->count && count++ == 0) {
            example = it;
        }
    }
    if (count)
        notice(in->log, "%s: the element %s%s is left out, as no part of a splat",
               in->file.name.text, example->name, count > 1 ? ", like others," : "");
    return true;
}

/* mote writes Inria's layout, in floats. */
static bool has_motes_layout(const ply_state *state)
{
    const ply_file *ply = state->ply;
    int opacity = 9 + (int)(state->slot_count - REST);
    return state->has_only_floats && ply->element_count == 1 &&
           ply->vertex->property_count == (size_t)opacity + 8 && ply_column(ply, "nx") == 3 &&
           ply_column(ply, "f_dc_0") == 6 && ply_column(ply, "opacity") == opacity &&
           ply_column(ply, "scale_0") == opacity + 1;
}

/* Georeferenced doubles keep their precision if the first finite position becomes the origin. */
static bool choose_shift(splat_input *in, ply_state *state, mote_error *err)
{
    const ply_property *x = state->slots[MEAN];
    if (x->type->size != sizeof(double))
        return true;
    bool is_found = false;
    for (uint32_t splat = 0; !is_found && splat < in->header.count; splat++) {
        double row[PLY_MAX_PROPERTIES];
        TRY(ply_read_vertex(state->ply, row, err));
        is_found = true;
        for (size_t i = 0; i < 3; i++) {
            double value = row[state->slots[MEAN + i] - state->ply->vertex->properties];
            state->shift[i] = origin_near(value);
            is_found &= isfinite(value) != 0;
        }
    }
    in->header.origin =
        vec3_add(in->header.origin, (vec3){state->shift[0], state->shift[1], state->shift[2]});
    return true;
}

static bool check_text_ends(ply_file *ply, mote_error *err)
{
    if (!ply->is_text || ply->vertex != &ply->elements[ply->element_count - 1])
        return true;
    while (reader_bytes_left(&ply->reader)) {
        TRY(reader_line(&ply->reader, err));
        if (ply->reader.rest[0])
            return FAIL_READING(&ply->reader, err, "there are more rows than the header counts");
    }
    return true;
}

static bool open_ply(splat_input *in, mote_error *err)
{
    ply_state *state = in->state;
    state->ply = ply_borrow(&in->file, err);
    TRY(state->ply && find_slots(in, state, err) &&
        ply_header_read(in, state->ply, has_motes_layout(state), err) &&
        choose_shift(in, state, err));
    TRY(in->header.count || check_text_ends(state->ply, err));
    in->is_sequential = !state->ply->has_fixed_rows;
    in->holds_discs |= !state->slots[SCALE + 2];
    if (state->slots[FILTER] && in->header.antialiasing_filter == 0)
        in->header.antialiasing_filter = MIP_SPLATTING_FILTER_SIZE;
    report_unused(in, state);
    return read_other_elements(in, state->ply, err);
}

static void close_ply(splat_input *in)
{
    ply_close(&((ply_state *)in->state)->ply);
}

/*
 * Mip-Splatting stores its 3D smoothing filter separately. This bakes it into the scales and
 * opacity.
 */
static void apply_filter(float *values, size_t axes)
{
    float alpha = alpha_of_logit(values[OPACITY]);
    for (size_t i = SCALE; i < SCALE + axes; i++) {
        float size = portable_expf(values[i]),
              widened = (float)portable_hypot(size, values[FILTER]);
        alpha *= size / widened;
        values[i] = portable_logf(widened);
    }
    values[OPACITY] = logit_of_alpha(alpha);
}

static void place_splat(const ply_state *state, float *values, splat_cloud *block, size_t splat)
{
    if (state->opacity_range > 0)
        values[OPACITY] = logit_of_alpha(values[OPACITY] / state->opacity_range);
    if (values[FILTER] > 0)
        apply_filter(values, state->slots[SCALE + 2] ? 3 : 2);
    memcpy(block->means + 3 * splat, values + MEAN, 3 * sizeof(float));
    memcpy(block->scales + 3 * splat, values + SCALE, 3 * sizeof(float));
    memcpy(block->rotations + 4 * splat, values + ROTATION, 4 * sizeof(float));
    block->opacities[splat] = values[OPACITY];
    size_t rest = (state->slot_count - REST) / 3;
    for (size_t channel = 0; channel < 3; channel++) {
        float *sh = block->sh + (3 * splat + channel) * (rest + 1);
        float colour = values[COLOUR + channel];
        sh[0] = state->colour_range > 0 ? sh_of_colour(colour / state->colour_range) : colour;
        memcpy(sh + 1, values + REST + channel * rest, rest * sizeof(float));
    }
}

static float narrow(const ply_state *state, size_t slot, double value)
{
    return (float)(slot < MEAN + 3 ? value - state->shift[slot] : value);
}

static bool decode_fixed_rows(splat_input *in, uint32_t first, splat_cloud *block, mote_error *err)
{
    const ply_state *state = in->state;
    size_t row_size = state->ply->vertex->row_size, offsets[MAX_SLOTS];
    uint8_t *rows = splat_input_bytes(in, state->ply->vertex->offset + (uint64_t)first * row_size,
                                      block->header.count * row_size, err);
    TRY(rows);
    for (size_t i = 0; i < state->slot_count; i++)
        offsets[i] = state->slots[i] ? state->slots[i]->offset : 0;
    float values[MAX_SLOTS] = {0};
    for (size_t splat = 0; splat < block->header.count; splat++) {
        const uint8_t *row = rows + splat * row_size;
        if (state->has_only_floats) {
            for (size_t i = 0; i < state->slot_count; i++)
                values[i] = load_f32(row + offsets[i]);
            values[FILTER] = state->slots[FILTER] ? values[FILTER] : 0;
        } else {
            for (size_t i = 0; i < state->slot_count; i++)
                if (state->slots[i])
                    values[i] = narrow(state, i, ply_value(state->ply, state->slots[i], row));
        }
        place_splat(state, values, block, splat);
    }
    free(rows);
    return true;
}

static bool decode_ply(splat_input *in, uint32_t first, splat_cloud *block, mote_error *err)
{
    const ply_state *state = in->state;
    ply_file *ply = state->ply;
    if (ply->has_fixed_rows)
        return decode_fixed_rows(in, first, block, err);
    TRY(ply_seek_vertex(ply, first, err));
    float values[MAX_SLOTS] = {0};
    for (size_t splat = 0; splat < block->header.count; splat++) {
        double row[PLY_MAX_PROPERTIES];
        TRY(ply_read_vertex(ply, row, err));
        for (size_t i = 0; i < state->slot_count; i++)
            if (state->slots[i])
                values[i] = narrow(state, i, row[state->slots[i] - ply->vertex->properties]);
        place_splat(state, values, block, splat);
    }
    return ply->next_vertex < in->header.count || check_text_ends(ply, err);
}

static void encode_ply(const splat_output *out, const splat_cloud *block, uint8_t *at)
{
    (void)out;
    static const float normal[3];
    size_t terms = splat_sh_width(block) / 3;
    for (size_t splat = 0; splat < block->header.count; splat++) {
        const float *sh = block->sh + 3 * terms * splat;
        at = store_floats(at, block->means + 3 * splat, 3);
        at = store_floats(at, normal, 3);
        for (size_t channel = 0; channel < 3; channel++)
            at = store_f32(at, sh[channel * terms]);
        for (size_t channel = 0; channel < 3; channel++)
            at = store_floats(at, sh + channel * terms + 1, terms - 1);
        at = store_f32(at, block->opacities[splat]);
        at = store_floats(at, block->scales + 3 * splat, 3);
        at = store_floats(at, block->rotations + 4 * splat, 4);
    }
}

static bool write_ply(splat_output *out, mote_error *err)
{
    text_buffer text = {0};
    ply_header_begin(&text, &out->header);
    text_add(&text, "element vertex %u\n", out->header.count);
    ply_header_add(&text, "float", "x y z nx ny nz f_dc_0 f_dc_1 f_dc_2");
    ply_header_add_bands(&text, "float", out->header.sh_degree);
    ply_header_add(&text, "float", "opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3");
    text_add(&text, "end_header\n");
    size_t row_size = (14 + splat_sh_width(&out->part)) * sizeof(float);
    bool ok = text_check(&text, err) &&
              splat_output_rows(out, text.data, text.length, row_size, encode_ply, err);
    text_free(&text);
    return ok;
}

const splat_codec ply_codec = {
    .title = "PLY",
    .axes = SPLAT_AXES_RDF,
    .max_sh_degree = SPLAT_FILE_MAX_SH_DEGREE,
    .is_exact = true,
    .holds_header = true,
    .state_size = sizeof(ply_state),
    .open = open_ply,
    .decode = decode_ply,
    .close = close_ply,
    .write = write_ply,
};
