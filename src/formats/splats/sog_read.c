/* Versions 1 to 3. Each byte of a picture is looked up in a table, however the version fills it. */
#include "base/archive.h"
#include "base/folder.h"
#include "base/portable_math.h"
#include "base/stream.h"
#include "base/thread.h"
#include "formats/image.h"
#include "formats/splats/ply_header.h"
#include "formats/splats/sog.h"
#include "geometry/quaternion.h"

enum {
    MAX_COMMENTS = 1 << 16
};

typedef float byte_table[SOG_CODEBOOK_SIZE];

typedef struct sog_state {
    uint64_t version, palette_size;
    double lows[3], highs[3]; /* of the positions' signed logarithms */
    byte_table scales[3], colours[3], bands, opacities;
    size_t picture_count;
    bool has_rotation_picture; /* or else rotations are the alphas of positions and sizes */
    file_path files[SOG_PICTURE_COUNT];
    image pictures[SOG_PICTURE_COUNT];
} sog_state;

static const struct {
    const char *group;
    size_t place;
} listings[SOG_PICTURE_COUNT] = {{"means", 0}, {"means", 1}, {"quats", 0}, {"scales", 0},
                                 {"sh0", 0},   {"shN", 0},   {"shN", 1}};

bool sog_resolve_folder(const char *name, file_path *file, mote_error *err)
{
    if (stream_is_standard(name) || !path_is_folder(name))
        return path_format(file, err, "%s", name);
    TRY(path_join(file, name, SOG_META_NAME, err));
    return path_exists(file->text) ||
           FAIL_DATA(err, "%s is a folder without a SOG's " SOG_META_NAME "; name a splat file",
                     name);
}

/* At the top, or in the one folder that was zipped. */
static bool open_zipped_meta(const char *zip, input_file *meta, mote_error *err)
{
    file_path top, file;
    folder_listing listing;
    TRY(path_format(&top, err, "%s/", zip) && folder_list(top.text, &listing, err));
    bool ok = listing.count != 1 || !strcmp(listing.names[0], SOG_META_NAME) ||
              path_format(&top, err, "%s%s/", top.text, listing.names[0]);
    folder_listing_free(&listing);
    TRY(ok && path_format(&file, err, "%s" SOG_META_NAME, top.text));
    if (!path_is_file(file.text))
        return FAIL_DATA(err, "%s is a zip without a SOG's " SOG_META_NAME "; name a splat file",
                         zip);
    return input_open(meta, file.text, err);
}

bool sog_is_present(input_file *file, bool is_zip)
{
    mote_error ignored;
    input_file zipped = {0}, *meta = is_zip ? &zipped : file;
    TRY(!is_zip || open_zipped_meta(file->name.text, &zipped, &ignored));
    json_t *root = splat_json_load(meta, 0, meta->size, &ignored);
    bool found = json_object_get(root, "means") != NULL;
    json_decref(root);
    input_close(&zipped);
    return found;
}

static bool read_range(const json_t *group, double *lows, double *highs, size_t count)
{
    return json_to_finite_reals(json_object_get(group, "mins"), lows, count) &&
           json_to_finite_reals(json_object_get(group, "maxs"), highs, count);
}

static void fill_evenly(byte_table table, double low, double high)
{
    for (int i = 0; i < SOG_CODEBOOK_SIZE; i++)
        table[i] = (float)(low + (high - low) * i / 255);
}

static bool read_ranges(const json_t *meta, sog_state *state)
{
    double lows[4], highs[4];
    TRY(read_range(json_object_get(meta, "scales"), lows, highs, 3));
    for (size_t i = 0; i < 3; i++)
        fill_evenly(state->scales[i], lows[i], highs[i]);
    TRY(read_range(json_object_get(meta, "sh0"), lows, highs, 4));
    for (size_t i = 0; i < 4; i++)
        fill_evenly(i < 3 ? state->colours[i] : state->opacities, lows[i], highs[i]);
    const json_t *bands = json_object_get(meta, "shN");
    const json_t *low = json_object_get(bands, "mins"), *high = json_object_get(bands, "maxs");
    fill_evenly(state->bands, json_number_value(low), json_number_value(high));
    return !bands || (json_is_number(low) && json_is_number(high));
}

/* JavaScript writes null for a code that was never used. */
static bool read_codebook(const json_t *meta, const char *group, byte_table table)
{
    const json_t *codes = json_object_get(json_object_get(meta, group), "codebook");
    TRY(json_array_size(codes) > 0 && json_array_size(codes) <= SOG_CODEBOOK_SIZE);
    for (size_t i = 0; i < json_array_size(codes); i++) {
        const json_t *code = json_array_get(codes, i);
        TRY(json_is_number(code) || json_is_null(code));
        table[i] = (float)json_number_value(code);
    }
    return true;
}

static bool read_codebooks(const json_t *meta, sog_state *state)
{
    for (size_t i = 0; i < 3; i++)
        TRY(read_codebook(meta, "scales", state->scales[i]) &&
            read_codebook(meta, "sh0", state->colours[i]));
    for (int i = 0; i < SOG_CODEBOOK_SIZE; i++)
        state->opacities[i] =
            logit_of_alpha(state->version == 2 ? (float)i / 255 : (float)(i * i) / (204 * 204));
    return !json_object_get(meta, "shN") || read_codebook(meta, "shN", state->bands);
}

static bool read_numbers(splat_input *in, const json_t *meta, mote_error *err)
{
    sog_state *state = in->state;
    const json_t *means = json_object_get(meta, "means"),
                 *version = json_object_get(meta, "version");
    if (!means)
        return FAIL_DATA(err, "%s is not a splat file: %s", in->file.name.text,
                         json_object_get(meta, "lodLevels")
                             ? "it lists levels of detail; name the meta.json of one of them"
                         : json_object_get(meta, "accessors")
                             ? "it may be glTF; end its name in .gltf"
                             : "its JSON does not describe a SOG; check the path");
    state->version = 1;
    if (version && (!json_to_whole(version, 3, &state->version) || !state->version))
        return FAIL_UNSUPPORTED(in, err, "it is of a SOG version other than 1 to 3");
    uint64_t count;
    if (!json_to_whole(state->version > 1 ? json_object_get(meta, "count")
                                          : json_array_get(json_object_get(means, "shape"), 0),
                       UINT32_MAX, &count))
        return FAIL_DAMAGED(in, err, "it has no valid count of splats");
    in->header.count = (uint32_t)count;
    if (!read_range(means, state->lows, state->highs, 3) ||
        !(state->version > 1 ? read_codebooks(meta, state) : read_ranges(meta, state)))
        return FAIL_DAMAGED(in, err, "a codebook, or its mins or maxs, are missing or not valid");
    state->has_rotation_picture = state->version < 3 || json_object_get(meta, "quats");
    return true;
}

static void report_unknown_keys(const splat_input *in, const json_t *meta)
{
    static const char *const known[] = {"version",  "asset",  "count",  "model", "antialias",
                                        "comments", "extras", "means",  "quats", "scales",
                                        "sh0",      "shN",    "opacity"};
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)meta, key, value) {
        size_t i = 0;
        while (i < COUNT_OF(known) && strcmp(key, known[i]) != 0)
            i++;
        if (i == COUNT_OF(known))
            splat_input_notice_ignored(in, "its \"%.60s\"", key);
    }
}

/*
 * Converters copy a PLY's comments, and put its render mode in "model", or formerly in "antialias".
 */
static bool read_metadata(splat_input *in, const json_t *meta, mote_error *err)
{
    const json_t *list = json_object_get(meta, "comments");
    const char *model = json_string_value(json_object_get(meta, "model"));
    if (!model && json_is_true(json_object_get(meta, "antialias")))
        model = "antialiased";
    text_buffer comments = {0};
    for (size_t i = 0; i < MIN(json_array_size(list), MAX_COMMENTS); i++)
        if (json_is_string(json_array_get(list, i)))
            text_add(&comments, "%s\n", json_string_value(json_array_get(list, i)));
    if (model)
        text_add(&comments, "SplatRenderMode: %s\n", strcmp(model, "antialiased") ? model : "mip");
    bool ok = text_check(&comments, err) && comments_read(in, text_string(&comments), false, err);
    text_free(&comments);
    TRY(ok);
    extras_read(meta, &in->header);
    report_unknown_keys(in, meta);
    if (json_object_get(meta, "opacity"))
        notice(in->log, "%s has opacities above 1, which become 1", in->file.name.text);
    if (json_object_get(meta, "blind"))
        notice(in->log, "%s: its blind data is left out, as no part of a splat",
               in->file.name.text);
    return true;
}

static uint64_t texel_count(const image *picture)
{
    return (uint64_t)picture->width * picture->height;
}

static bool is_absent(const sog_state *state, size_t picture)
{
    return picture == SOG_ROTATIONS && !state->has_rotation_picture;
}

static bool find_pictures(splat_input *in, const json_t *meta, const char *folder, mote_error *err)
{
    sog_state *state = in->state;
    uint64_t packed = in->file.size, unpacked = 0;
    state->picture_count = json_object_get(meta, "shN") ? SOG_PICTURE_COUNT : SOG_PALETTE;
    for (size_t i = 0; i < state->picture_count; i++) {
        if (is_absent(state, i))
            continue;
        const json_t *files = json_object_get(json_object_get(meta, listings[i].group), "files");
        const char *name = json_string_value(json_array_get(files, listings[i].place));
        if (!name || !name[0] || name[0] == '/' || strstr(name, "../"))
            return FAIL_DATA(err,
                             "%s: \"%s\" does not list its pictures within its own folder; put "
                             "them there, and correct the list",
                             in->file.name.text, listings[i].group);
        TRY(vfs_join(&state->files[i], folder, name, err) &&
            image_probe(state->files[i].text, &state->pictures[i], err));
        if (i != SOG_PALETTE && texel_count(&state->pictures[i]) < in->header.count)
            return FAIL_DAMAGED(in, err, "%.100s is too small for the %u splats that it counts",
                                name, in->header.count);
        file_facts facts;
        if (in->format == SPLAT_FORMAT_LOOSE_SOG && file_describe(state->files[i].text, &facts))
            packed += facts.size;
        unpacked += 4 * texel_count(&state->pictures[i]);
    }
    return splat_input_check_ratio(in, packed, unpacked, err);
}

/* Only the palette's width tells the degree in version 1. */
static bool measure_palette(splat_input *in, const json_t *bands, mote_error *err)
{
    sog_state *state = in->state;
    const image *palette = &state->pictures[SOG_PALETTE];
    for (uint32_t degree = 1; degree <= SPLAT_FILE_MAX_SH_DEGREE; degree++)
        if (palette->width == SOG_PALETTE_COLUMNS * (sh_coefficient_count(degree) - 1))
            in->header.sh_degree = degree;
    const json_t *degree = json_object_get(bands, "bands"), *size = json_object_get(bands, "count");
    state->palette_size = (uint64_t)SOG_PALETTE_COLUMNS * palette->height;
    return (in->header.sh_degree &&
            (!degree || json_number_value(degree) == in->header.sh_degree) &&
            (!size || json_to_whole(size, state->palette_size, &state->palette_size))) ||
           FAIL_DAMAGED(in, err, "its SH palette of %ux%u does not fit its bands and count",
                        palette->width, palette->height);
}

static bool read_meta(splat_input *in, input_file *file, mote_error *err)
{
    file_path folder;
    path_parent(&folder, file->name.text);
    json_t *meta = splat_json_load(file, 0, file->size, err);
    const json_t *bands = json_object_get(meta, "shN");
    bool ok = meta && read_numbers(in, meta, err) && read_metadata(in, meta, err) &&
              sog_check_built(in->file.name.text, err) &&
              find_pictures(in, meta, folder.text, err) &&
              (!bands || measure_palette(in, bands, err));
    json_decref(meta);
    return ok;
}

static bool read_zip(splat_input *in, const char *zip, mote_error *err)
{
    char mark[2] = "";
    TRY(input_read(&in->file, 0, mark, MIN(sizeof mark, in->file.size), err));
    if (memcmp(mark, "PK", sizeof mark) != 0)
        return FAIL_WRONG_FORMAT(in, err, "SOG");
    input_file meta = {0};
    bool ok = open_zipped_meta(zip, &meta, err) && read_meta(in, &meta, err);
    input_close(&meta);
    return ok;
}

static bool load_picture(void *user, size_t index, mote_error *err)
{
    splat_input *in = user;
    sog_state *state = in->state;
    if (is_absent(state, index))
        return true;
    image *picture = &state->pictures[index], probed = *picture;
    TRY(image_read(state->files[index].text, picture, err));
    return (picture->width == probed.width && picture->height == probed.height) ||
           FAIL_DAMAGED(in, err, "it changed while it was read");
}

static bool load_sog(splat_input *in, mote_error *err)
{
    return parallel_for(((sog_state *)in->state)->picture_count, load_picture, in, err);
}

/* The entries of a zip are reached by path, so one from a pipe needs a name for a moment. */
static bool read_nameless_zip(splat_input *in, mote_error *err)
{
    file_path folder, zip;
    TRY(scratch_folder_create(&folder, err));
    in->is_loaded = path_join(&zip, folder.text, "copy.sog", err) &&
                    input_save(&in->file, zip.text, err) && read_zip(in, zip.text, err) &&
                    load_sog(in, err);
    scratch_folder_remove(&folder);
    archive_close_idle(); /* or the copy would keep its room on the disk */
    if (!in->is_loaded && !strstr(err->message, in->file.name.text))
        error_set(err, err->status, "%s: %s", in->file.name.text, err->message);
    return in->is_loaded;
}

static bool open_sog(splat_input *in, mote_error *err)
{
    if (in->format == SPLAT_FORMAT_SOG)
        return in->is_nameless ? read_nameless_zip(in, err) : read_zip(in, in->file.name.text, err);
    if (!path_is_file(in->file.name.text))
        return FAIL_DATA(err, "%s is JSON, and a loose SOG cannot be piped; name its folder",
                         in->file.name.text);
    return read_meta(in, &in->file, err);
}

static void close_sog(splat_input *in)
{
    for (size_t i = 0; i < SOG_PICTURE_COUNT; i++)
        image_free(&((sog_state *)in->state)->pictures[i]);
}

static bool decode_rotation(const sog_state *state, size_t at, float *rotation)
{
    const image *pictures = state->pictures;
    const uint8_t alphas[4] = {pictures[SOG_MEANS_LOW].pixels[at + 3],
                               pictures[SOG_MEANS_HIGH].pixels[at + 3],
                               pictures[SOG_SCALES].pixels[at + 3]};
    const uint8_t *texel =
        state->has_rotation_picture ? pictures[SOG_ROTATIONS].pixels + at : alphas;
    if (state->version < 3) {
        smallest_three packed = {.largest = texel[3] % 4};
        for (size_t i = 0; i < 3; i++)
            packed.rest[i] = (float)texel[i] / 127.5F - 1;
        restore_largest(packed, rotation);
        return texel[3] >= SOG_FIRST_ROTATION_TAG;
    }
    /* A rotation vector, in units of pi. */
    vec3 vector = vec3_scale((vec3){texel[0] - 128, texel[1] - 128, texel[2] - 128}, 1.0 / 127);
    quaternion_store(quaternion_of_axis_angle(vec3_unit(vector), M_PI * vec3_length(vector)),
                     rotation);
    return true;
}

static bool decode_sog(splat_input *in, uint32_t first, splat_cloud *block, mote_error *err)
{
    const sog_state *state = in->state;
    const image *pictures = state->pictures;
    size_t rest = splat_sh_width(block) / 3 - 1;
    for (size_t splat = 0; splat < block->header.count; splat++) {
        size_t at = 4 * (first + splat), label = 0;
        if (rest)
            label = load_u32(pictures[SOG_LABELS].pixels + at) &
                    (state->version < 3 ? 0xffff : 0xffffff);
        if (rest && label >= state->palette_size)
            return FAIL_DAMAGED(in, err, "splat %zu has an SH label beyond the palette", at / 4);
        if (!decode_rotation(state, at, block->rotations + 4 * splat))
            return FAIL_DAMAGED(
                in, err,
                "splat %zu has no rotation, so the count is too high or the picture was altered",
                at / 4);
        for (size_t i = 0; i < 3; i++) {
            int level = pictures[SOG_MEANS_LOW].pixels[at + i] |
                        pictures[SOG_MEANS_HIGH].pixels[at + i] << 8;
            double signed_log = state->lows[i] + (state->highs[i] - state->lows[i]) * level / 65535;
            block->means[3 * splat + i] =
                (float)copysign(portable_expm1(fabs(signed_log)), signed_log);
            block->scales[3 * splat + i] = state->scales[i][pictures[SOG_SCALES].pixels[at + i]];
            float *sh = block->sh + (3 * splat + i) * (rest + 1);
            sh[0] = state->colours[i][pictures[SOG_COLOURS].pixels[at + i]];
            for (size_t term = 0; term < rest; term++)
                sh[1 + term] =
                    state->bands[pictures[SOG_PALETTE].pixels[4 * (label * rest + term) + i]];
        }
        block->opacities[splat] = state->opacities[pictures[SOG_COLOURS].pixels[at + 3]];
    }
    return true;
}

const splat_codec sog_codec = {
    .title = "SOG",
    .axes = SPLAT_AXES_RDF,
    .max_sh_degree = 3,
    .holds_header = true,
    .state_size = sizeof(sog_state),
    .open = open_sog,
    .load = load_sog,
    .decode = decode_sog,
    .close = close_sog,
    .write = sog_write,
};
