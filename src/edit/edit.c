#include "edit/edit.h"

#include "base/number.h"
#include "formats/splat_file.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_NUMBERS = 9,
    DEFAULT_NEIGHBOURS = 3,
};

/* Within these limits, the result still fits a float. */
#define LARGEST_NUMBER 1e15
#define SMALLEST_SCALE 1e-15

static bool parse_numbers(const char *text, size_t count, bool may_be_infinite, double *numbers)
{
    TRY(parse_real_list(text, count, numbers));
    for (size_t i = 0; i < count; i++)
        TRY(fabs(numbers[i]) <= LARGEST_NUMBER || (may_be_infinite && isinf(numbers[i])));
    return true;
}

static bool parse_amount(edit *out, double least, double most)
{
    return parse_numbers(out->text, 1, false, &out->amount) && out->amount >= least &&
           out->amount <= most;
}

static bool take_count(edit *out, double number, double least, double most)
{
    TRY(number >= least && number <= most && number == floor(number));
    out->count = (uint32_t)number;
    return true;
}

static bool parse_nothing(edit *out)
{
    (void)out;
    return true;
}

static bool parse_vector(edit *out)
{
    double v[3];
    TRY(parse_numbers(out->text, 3, false, v));
    out->vector = (vec3){v[0], v[1], v[2]};
    return true;
}

static bool parse_direction(edit *out)
{
    const char *letter = out->text + (out->text[0] == '-' || out->text[0] == '+');
    double sign = out->text[0] == '-' ? -1 : 1;
    out->vector = (vec3){strcasecmp(letter, "x") ? 0 : sign, strcasecmp(letter, "y") ? 0 : sign,
                         strcasecmp(letter, "z") ? 0 : sign};
    TRY(!vec3_is_zero(out->vector) || parse_vector(out));
    out->vector = vec3_unit(out->vector);
    return vec3_length(out->vector) > 0.5;
}

static bool parse_up(edit *out)
{
    return strcasecmp(out->text, "none") == 0 || parse_direction(out);
}

/* Viewers assume that a PLY's y axis points down. */
static bool parse_level(edit *out)
{
    out->vector = (vec3){0, -1, 0};
    return true;
}

static bool parse_scale(edit *out)
{
    return parse_amount(out, SMALLEST_SCALE, LARGEST_NUMBER);
}

static bool parse_opacity(edit *out)
{
    return parse_amount(out, 0, 1);
}

static bool parse_length(edit *out)
{
    return parse_amount(out, 0, LARGEST_NUMBER);
}

static bool parse_box(edit *out)
{
    double v[MAX_NUMBERS] = {0};
    TRY(parse_numbers(out->text, 6, true, v) || parse_numbers(out->text, 9, true, v));
    out->vector = (vec3){fmin(v[0], v[3]), fmin(v[1], v[4]), fmin(v[2], v[5])};
    out->far_corner = (vec3){fmax(v[0], v[3]), fmax(v[1], v[4]), fmax(v[2], v[5])};
    out->turn = vec3_of(v + 6);
    return isfinite(vec3_length(out->turn));
}

static bool parse_sphere(edit *out)
{
    double v[MAX_NUMBERS];
    TRY(parse_numbers(out->text, 4, false, v));
    out->vector = (vec3){v[0], v[1], v[2]};
    out->amount = v[3];
    return out->amount >= 0;
}

static bool parse_isolation(edit *out)
{
    double v[MAX_NUMBERS] = {0, DEFAULT_NEIGHBOURS};
    TRY(parse_numbers(out->text, strchr(out->text, ',') ? 2 : 1, false, v));
    out->amount = v[0];
    return out->amount >= 0 && take_count(out, v[1], 1, UINT32_MAX);
}

static bool parse_gap(edit *out)
{
    return strcasecmp(out->text, "auto") == 0 || parse_scale(out);
}

static bool parse_views(edit *out)
{
    return parse_length(out) && take_count(out, out->amount, 1, UINT32_MAX);
}

static bool parse_quota(edit *out)
{
    char *unit;
    double number = scan_real(out->text, &unit);
    if (strcmp(unit, "%") == 0) {
        out->amount = number / 100;
        return number > 0 && number <= 100;
    }
    if (strcasecmp(unit, "k") == 0)
        number = round(number * 1e3);
    else if (strcasecmp(unit, "m") == 0)
        number = round(number * 1e6);
    else
        TRY(!*unit);
    return take_count(out, number, 1, UINT32_MAX);
}

static bool parse_degree(edit *out)
{
    return parse_length(out) && take_count(out, out->amount, 0, SPLAT_FILE_MAX_SH_DEGREE);
}

static bool parse_mode(edit *out)
{
    out->count = strcasecmp(out->text, "antialiased") == 0;
    return out->count || strcasecmp(out->text, "classic") == 0;
}

static bool parse_filter_size(edit *out)
{
    return parse_amount(out, MIN_FILTER_SIZE, MAX_FILTER_SIZE);
}

static bool parse_epsg(edit *out)
{
    const char *digits = out->text + (strncasecmp(out->text, "EPSG:", 5) == 0 ? 5 : 0);
    double code;
    return strcasecmp(out->text, "none") == 0 ||
           (parse_numbers(digits, 1, false, &code) && take_count(out, code, 1, MAX_EPSG_CODE));
}

#define VECTOR "three numbers, as in 1,0,-2.5"
#define DIRECTION "an axis such as z or -y, or three numbers that are not all zero"
#define BOX "two opposite corners as six numbers, as in -1,-1,-1,1,1,1, and perhaps three angles"
#define SPHERE "a centre and a radius as four numbers, as in 0,0,0,2.5"
#define LENGTH "a length in the model's units"

static const struct {
    bool (*parse)(edit *out);
    const char *form;
} syntax[EDIT_KIND_COUNT] = {
    [EDIT_TRANSLATE] = {parse_vector, VECTOR},
    [EDIT_ROTATE] = {parse_vector, "the degrees about x, y and z, as in 0,90,0"},
    [EDIT_SCALE] = {parse_scale, "one positive factor, from 1e-15 to 1e15"},
    [EDIT_RECENTRE] = {parse_nothing, ""},
    [EDIT_LEVEL] = {parse_level, ""},
    [EDIT_LEVEL_TO] = {parse_direction, DIRECTION},
    [EDIT_CROP_BOX] = {parse_box, BOX},
    [EDIT_CUT_BOX] = {parse_box, BOX},
    [EDIT_CROP_SPHERE] = {parse_sphere, SPHERE},
    [EDIT_CUT_SPHERE] = {parse_sphere, SPHERE},
    [EDIT_MIN_OPACITY] = {parse_opacity, "a number from 0 to 1"},
    [EDIT_MIN_SIZE] = {parse_length, LENGTH},
    [EDIT_MAX_SIZE] = {parse_length, LENGTH},
    [EDIT_DROP_ISOLATED] = {parse_isolation,
                            "a radius, and perhaps a whole number of neighbours, as in 0.1,5"},
    [EDIT_DROP_DETACHED] = {parse_gap, "auto, or a positive length in the model's units"},
    [EDIT_MIN_VIEWS] = {parse_views, "a whole number of photos, such as 3"},
    [EDIT_WITHIN_MASKS] = {parse_nothing, ""},
    [EDIT_NO_SKY] = {parse_nothing, ""},
    [EDIT_DROP_NON_FINITE] = {parse_nothing, ""},
    [EDIT_KEEP] = {parse_quota, "a positive count or a share, such as 20000, 500k, 1.5M or 50%"},
    [EDIT_SH_DEGREE] = {parse_degree, "a whole number from 0 to 4"},
    [EDIT_UP] = {parse_up, "none, " DIRECTION},
    [EDIT_ORIGIN] = {parse_vector, VECTOR},
    [EDIT_RENDER_MODE] = {parse_mode, "classic or antialiased"},
    [EDIT_FILTER_SIZE] = {parse_filter_size, "square pixels from 0.01 to 10, such as 0.1 or 0.3"},
    [EDIT_EPSG] = {parse_epsg, "a code such as 32633, or none"},
};

bool edit_parse(edit_kind kind, const char *name, const char *text, edit *out, mote_error *err)
{
    *out = (edit){.kind = kind, .name = name, .text = text};
    return syntax[kind].parse(out) ||
           FAIL_USAGE(err, "--%s cannot be \"%s\"; give %s", name, text, syntax[kind].form);
}

similarity edit_rotation(vec3 degrees)
{
    return similarity_then(similarity_then(similarity_of_rotation(vec3_axis(0), degrees.x),
                                           similarity_of_rotation(vec3_axis(1), degrees.y)),
                           similarity_of_rotation(vec3_axis(2), degrees.z));
}

/* With a side open, the opposite face stands for the middle; with both open, zero does. */
static double middle_between(double low, double high)
{
    if (isfinite(low) && isfinite(high))
        return (low + high) / 2;
    return isfinite(low) ? low : isfinite(high) ? high : 0;
}

similarity edit_into_box(const edit *box)
{
    vec3 low = box->vector, high = box->far_corner;
    vec3 middle = {middle_between(low.x, high.x), middle_between(low.y, high.y),
                   middle_between(low.z, high.z)};
    similarity back = similarity_inverse_rotation(edit_rotation(box->turn));
    back.translation = vec3_sub(middle, similarity_direction(&back, middle));
    return back;
}

crop_box edit_crop_box(const edit *box)
{
    similarity turn = edit_rotation(box->turn);
    vec3 shift = edit_into_box(box).translation;
    return (crop_box){vec3_sub(box->vector, shift),
                      vec3_sub(box->far_corner, shift),
                      {turn.columns[0], turn.columns[1], turn.columns[2]}};
}

point_text format_point(vec3 point)
{
    point_text out;
    void *previous = c_locale_enter();
    /* Adding zero turns -0 into 0. */
    snprintf(out.text, sizeof out.text, "%.15g,%.15g,%.15g", point.x + 0.0, point.y + 0.0,
             point.z + 0.0);
    c_locale_leave(previous);
    return out;
}
