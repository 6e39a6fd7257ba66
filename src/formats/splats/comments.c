#include "formats/splats/ply_header.h"

#include "base/number.h"

#include <float.h>
#include <stdio.h>
#include <strings.h>

static bool is_letter(char character)
{
    return path_lower_case(character) >= 'a' && path_lower_case(character) <= 'z';
}

const char *comment_value(const char *comment, const char *key)
{
    for (; *key; key++, comment++) {
        comment += strspn(comment, " \t_-.");
        if (path_lower_case(*comment) != *key)
            return NULL;
    }
    if (is_letter(*comment) || *comment == '_')
        return NULL;
    comment += strspn(comment, " \t");
    comment += *comment == ':' || *comment == '=';
    return comment + strspn(comment, " \t");
}

int comment_numbers(const char *value, double *numbers, int room)
{
    static const char separators[] = " \t,;()[]\"";
    int count = 0;
    for (value += strspn(value, separators); *value && strcmp(value, "m") != 0; count++) {
        char *end;
        double number = scan_real(value, &end);
        if (end == value || !(fabs(number) <= FLT_MAX))
            return -1;
        if (count < room)
            numbers[count] = number;
        value = end + strspn(end, separators);
    }
    return count;
}

void comment_notice_ignored(const splat_input *in, const char *comment)
{
    splat_input_notice_ignored(in, "the comment \"%s\"", comment);
}

/* Its words in lower case, each between spaces. */
static void list_words(const char *comment, char words[COMMENT_MAX_LENGTH + 3])
{
    snprintf(words, COMMENT_MAX_LENGTH + 3, " %s ", comment);
    for (char *at = words; *at; at++)
        *at = (char)(is_letter(*at) ? path_lower_case(*at) : ' ');
}

/* Whether an unknown comment could affect how the model looks or where it lies. */
static bool may_matter(const char *comment)
{
    static const char *const topics[] = {
        "offset",   "shift",   " origin ", "transl",   "matrix",  "rotat",  "scal",      " unit ",
        " units ",  "axis",    "axes",     " up ",     "handed",  "coord",  "epsg",      " utm ",
        " wgs ",    " datum ", " geo",     "latitude", "colo",    "gamma",  " linear ",  "srgb",
        "exposure", "alias",   " mip ",    " filter",  " kernel", "opacit", "background"};
    static const char *const credits[] = {
        "generated", "generator", "exported", "created", "author",    "copyright", "license",
        "source",    "software",  "version",  "date",    "iteration", "shdegree"};
    char words[COMMENT_MAX_LENGTH + 3];
    list_words(comment, words);
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        if (strstr(words, topics[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(credits); i++)
        if (comment_value(comment, credits[i]))
            return false;
    /* Only as a key, since it is also in a converter's name. */
    if (comment_value(comment, "transform"))
        return true;
    /* Survey software gives the bounds, as "minx" to "maxz". */
    return strpbrk(comment, ":=") && strncmp(words, " min", 4) != 0 &&
           strncmp(words, " max", 4) != 0;
}

/* Spelt as loosely as a key, and perhaps in quotes. */
static bool is_word(const char *value, const char *word)
{
    const char *rest = comment_value(value + (*value == '"'), word);
    return rest && !rest[*rest == '"'];
}

/* What can only be interpreted once every comment has been read. */
typedef struct comment_state {
    bool is_antialiased;
    double filter_size;
    bool is_from_brush, is_from_nerfstudio, is_from_postshot;
    bool has_foreign_comment; /* one that mote never writes */
    bool names_transfer;
    char up_comment[COMMENT_MAX_LENGTH + 1]; /* if it gives no vector */
    ply_georeference place;
    map_placement placement;
} comment_state;

/* Each of these returns whether it understood the value. */

static bool read_up(splat_input *in, comment_state *parsed, const char *value)
{
    double v[3];
    if (comment_numbers(value, v, 3) != 3) {
        snprintf(parsed->up_comment, sizeof parsed->up_comment, "Vertical axis: %s", value);
        return true;
    }
    /* Volatile, because GCC 12's vectoriser drops a rounding from double to float and back. */
    volatile float rounded[3] = {(float)v[0], (float)v[1], (float)v[2]};
    vec3 up = {rounded[0], rounded[1], rounded[2]};
    /* Scaling a vector that is already of unit length would only disturb its last bits. */
    in->header.up = fabs(vec3_length(up) - 1) < 1e-6 ? up : vec3_unit(up);
    return true;
}

static bool read_near_plane(splat_input *in, comment_state *parsed, const char *value)
{
    (void)parsed;
    double depth;
    TRY(comment_numbers(value, &depth, 1) == 1 && depth >= 0);
    in->header.near_plane = (float)depth;
    return true;
}

static bool read_sky(splat_input *in, comment_state *parsed, const char *value)
{
    (void)parsed;
    double v[4];
    TRY(comment_numbers(value, v, 4) == 4 && v[3] > 0);
    in->header.sky = (splat_sky){vec3_of(v), v[3]};
    return true;
}

static bool read_vignetting(splat_input *in, comment_state *parsed, const char *value)
{
    (void)parsed;
    double v[3];
    TRY(comment_numbers(value, v, 3) == 3);
    in->header.lens = splat_lens_of(v);
    return in->header.lens.zoom > 0;
}

static bool read_drift(splat_input *in, comment_state *parsed, const char *value)
{
    (void)parsed;
    double share;
    TRY(comment_numbers(value, &share, 1) == 1 && share >= 0 && share <= 1);
    in->header.exposure_drift = (float)share;
    return true;
}

static bool read_georeference(splat_input *in, comment_state *parsed, const char *value)
{
    (void)in;
    return georeference_parse(value, &parsed->placement.frame);
}

static bool read_map_zero(splat_input *in, comment_state *parsed, const char *value)
{
    (void)in;
    double v[3];
    TRY(comment_numbers(value, v, 3) == 3);
    parsed->placement.zero = vec3_of(v);
    return true;
}

static bool read_map_axes(splat_input *in, comment_state *parsed, const char *value)
{
    (void)in;
    double v[6] = {0};
    bool has_six = comment_numbers(value, v, 6) == 6;
    parsed->placement.east = has_six ? vec3_of(v) : (vec3){0};
    parsed->placement.north = vec3_of(v + 3);
    return placement_is_sound(&parsed->placement);
}

static bool read_render_mode(splat_input *in, comment_state *parsed, const char *value)
{
    TRY(is_word(value, "mip") || is_word(value, "default") || is_word(value, "2dgs"));
    parsed->is_antialiased = is_word(value, "mip");
    in->holds_discs = is_word(value, "2dgs");
    return true;
}

static bool read_filter_size(splat_input *in, comment_state *parsed, const char *value)
{
    (void)in;
    double size;
    TRY(comment_numbers(value, &size, 1) == 1 && is_filter_size(size));
    parsed->filter_size = size;
    return true;
}

static bool read_postshots_mode(splat_input *in, comment_state *parsed, const char *value)
{
    (void)in;
    bool is_on = is_word(value, "1") || is_word(value, "true");
    TRY(is_on || is_word(value, "0") || is_word(value, "false"));
    parsed->is_antialiased = parsed->is_from_postshot = is_on;
    return true;
}

static bool read_transfer(splat_input *in, comment_state *parsed, const char *value)
{
    static const struct {
        const char *name;
        colour_transfer transfer;
    } known[] = {{"srgb", TRANSFER_SRGB},
                 {"linear", TRANSFER_LINEAR},
                 {"gamma22", TRANSFER_GAMMA_22},
                 {"gamma24", TRANSFER_GAMMA_24}};
    parsed->names_transfer = true;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (is_word(value, known[i].name)) {
            in->colours.transfer = known[i].transfer;
            return true;
        }
    }
    return false;
}

static bool read_primaries(splat_input *in, comment_state *parsed, const char *value)
{
    (void)parsed;
    static const struct {
        const char *name;
        colour_primaries primaries;
    } known[] = {
        {"rec709", PRIMARIES_REC709},      {"bt709", PRIMARIES_REC709},
        {"srgb", PRIMARIES_REC709},        {"p3d65", PRIMARIES_P3_D65},
        {"displayp3", PRIMARIES_P3_D65},   {"rec2020", PRIMARIES_REC2020},
        {"bt2020", PRIMARIES_REC2020},     {"acescg", PRIMARIES_ACES_AP1},
        {"ap1", PRIMARIES_ACES_AP1},       {"acesap1", PRIMARIES_ACES_AP1},
        {"aces20651", PRIMARIES_ACES_AP0}, {"ap0", PRIMARIES_ACES_AP0},
        {"acesap0", PRIMARIES_ACES_AP0},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (is_word(value, known[i].name)) {
            in->colours.primaries = known[i].primaries;
            return true;
        }
    }
    return false;
}

static const struct {
    const char *key;
    bool (*read)(splat_input *in, comment_state *parsed, const char *value);
    bool is_written_by_mote;
} readers[] = {
    {"verticalaxis", read_up, true},
    {"nearplane", read_near_plane, true},
    {"skybeyond", read_sky, true},
    {"vignetting", read_vignetting, true},
    {"photodrift", read_drift, true},
    {"georeference", read_georeference, true},
    {"mapzero", read_map_zero, true},
    {"mapaxes", read_map_axes, true},
    {"splatrendermode", read_render_mode, true},
    {"antialiasingfilter", read_filter_size, true},
    {"postshotantialiasing", read_postshots_mode, false},
    {"antialiased", read_postshots_mode, false},
    {"postshotcoloreotf", read_transfer, false},
    {"postshotcolorprimaries", read_primaries, false},
};

static bool read_comment(splat_input *in, comment_state *parsed, const char *comment,
                         mote_error *err)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        const char *value = comment_value(comment, readers[i].key);
        if (!value)
            continue;
        parsed->has_foreign_comment |= !readers[i].is_written_by_mote;
        if (!readers[i].read(in, parsed, value))
            comment_notice_ignored(in, comment);
        return true;
    }
    /* Other programs could mean anything by "origin" alone. */
    double v[3];
    if (strncasecmp(comment, "Origin:", strlen("Origin:")) == 0 &&
        comment_numbers(comment_value(comment, "origin"), v, 3) == 3) {
        in->header.origin = (vec3){v[0], v[1], v[2]};
        return true;
    }
    parsed->has_foreign_comment = true;
    parsed->is_from_brush |= comment_value(comment, "exportedfrombrush") != NULL;
    /* nerfstudio misspells its own name here. */
    parsed->is_from_nerfstudio |= comment_value(comment, "generatedbynerstudio") ||
                                  comment_value(comment, "generatedbynerfstudio");
    if (ply_georeference_is_in(comment))
        return ply_georeference_read(in, comment, &parsed->place, err);
    if (may_matter(comment))
        comment_notice_ignored(in, comment);
    return true;
}

/*
 * Writers disagree about the sign of an axis given as a letter, so only two known ones are trusted.
 */
static void apply_up_letter(splat_input *in, const comment_state *parsed)
{
    const char *letter = comment_value(parsed->up_comment, "verticalaxis");
    if (!letter)
        return;
    if (parsed->is_from_nerfstudio && strcasecmp(letter, "z") == 0)
        in->header.up = (vec3){0, 0, 1};
    else if (parsed->is_from_brush && strcasecmp(letter, "y") == 0)
        in->header.up = (vec3){0, -1, 0};
    else
        comment_notice_ignored(in, parsed->up_comment);
}

/*
 * "mip" is Brush's word, and other programs take it for Brush's filter. mote's own models without
 * a size have gsplat's; only mote records a near plane. Postshot does not say what it uses.
 */
static float implied_filter(const splat_input *in, const comment_state *parsed,
                            bool has_motes_layout)
{
    if (parsed->filter_size > 0)
        return (float)parsed->filter_size;
    bool is_from_mote =
        in->header.near_plane > 0 || (has_motes_layout && !parsed->has_foreign_comment);
    return !parsed->is_from_brush && (is_from_mote || parsed->is_from_postshot)
               ? GSPLAT_FILTER_SIZE
               : MIP_SPLATTING_FILTER_SIZE;
}

bool comments_read(splat_input *in, const char *comments, bool has_motes_layout, mote_error *err)
{
    comment_state parsed = {.placement = {.east = vec3_axis(0), .north = vec3_axis(1)}};
    for (size_t length; *comments; comments += length + 1) {
        char comment[COMMENT_MAX_LENGTH + 1];
        length = strcspn(comments, "\n");
        snprintf(comment, sizeof comment, "%.*s", (int)MIN(length, COMMENT_MAX_LENGTH), comments);
        TRY(read_comment(in, &parsed, comment, err));
    }
    apply_up_letter(in, &parsed);
    if (placement_is_known(&parsed.placement) && placement_is_sound(&parsed.placement))
        in->header.place = parsed.placement;
    if (parsed.is_antialiased)
        in->header.antialiasing_filter = implied_filter(in, &parsed, has_motes_layout);
    if (!parsed.names_transfer && in->colours.primaries >= PRIMARIES_ACES_AP1)
        in->colours.transfer = TRANSFER_LINEAR;
    return ply_georeference_apply(in, &parsed.place, err);
}

static void add_numbers(text_buffer *text, vec3 v)
{
    text_add(text, " %s %s %s", format_real(v.x).text, format_real(v.y).text,
             format_real(v.z).text);
}

static void write_placement(text_buffer *text, const map_placement *place)
{
    if (placement_is_known(place))
        text_add(text, "comment Georeference: %s\n", georeference_format(&place->frame).text);
    if (!placement_is_known(place) || placement_is_in_frame(place))
        return;
    text_add(text, "comment Map zero:");
    add_numbers(text, place->zero);
    text_add(text, "\ncomment Map axes:");
    add_numbers(text, place->east);
    add_numbers(text, place->north);
    text_add(text, "\n");
}

void comments_write(text_buffer *text, const splat_header *header)
{
    vec3 up = header->up, origin = header->origin;
    if (vec3_length(up) > 0)
        text_add(text, "comment Vertical axis: %s %s %s\n", format_float((float)up.x).text,
                 format_float((float)up.y).text, format_float((float)up.z).text);
    if (header->near_plane > 0)
        text_add(text, "comment Near plane: %s\n", format_float(header->near_plane).text);
    if (vec3_length(origin) > 0)
        text_add(text, "comment Origin: %s %s %s\n", format_real(origin.x).text,
                 format_real(origin.y).text, format_real(origin.z).text);
    vec3 centre = header->sky.centre;
    if (header->sky.radius > 0)
        text_add(text, "comment Sky beyond: %s %s %s %s\n", format_real(centre.x).text,
                 format_real(centre.y).text, format_real(centre.z).text,
                 format_real(header->sky.radius).text);
    const splat_lens *lens = &header->lens;
    if (lens->zoom > 0)
        text_add(text, "comment Vignetting: %s %s %s\n", format_float(lens->zoom).text,
                 format_float(lens->terms[0]).text, format_float(lens->terms[1]).text);
    if (header->exposure_drift > 0)
        text_add(text, "comment Photo drift: %s\n", format_float(header->exposure_drift).text);
    ply_georeference_write(text, header);
    write_placement(text, &header->place);
    if (header->antialiasing_filter > 0)
        text_add(text, "comment SplatRenderMode: mip\ncomment Antialiasing filter: %s\n",
                 format_float(header->antialiasing_filter).text);
}
