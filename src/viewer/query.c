#include "viewer/query.h"

#include "base/alloc.h"
#include "base/number.h"
#include "run/colour_text.h"

#include <inttypes.h>
#include <string.h>

#define MIN_FOCAL_LENGTH 1e-3
#define ROTATION_TOLERANCE 1e-3

enum {
    DEFAULT_WIDTH = 640,
    DEFAULT_HEIGHT = 480,
    DEFAULT_QUALITY = 90,
    POSE_NUMBERS = 12,
    KEYFRAME_NUMBERS = POSE_NUMBERS + 1,
};

static bool is_listed(const char *name, const char *known)
{
    size_t length = strlen(name);
    for (const char *at = known; length && (at = strstr(at, name)); at++)
        if (at > known && at[-1] == ' ' && at[length] == ' ')
            return !strchr(name, ' ');
    return false;
}

bool query_check_names(const http_request *request, const char *known, mote_error *err)
{
    for (size_t i = 0; i < request->parameter_count; i++)
        if (!is_listed(request->parameters[i].name, known))
            return FAIL_USAGE(err, "unknown parameter \"%s\"; this route takes%.*s",
                              request->parameters[i].name, known[0] ? (int)strlen(known) - 1 : 5,
                              known[0] ? known : " none");
    return true;
}

bool query_integer(const http_request *request, const char *name, int64_t least, int64_t most,
                   int64_t *value, mote_error *err)
{
    const char *text = http_parameter_value(request, name);
    return !text || (parse_integer(text, value) && *value >= least && *value <= most) ||
           FAIL_USAGE(err, "%s cannot be \"%s\"; use a whole number from %" PRId64 " to %" PRId64,
                      name, text, least, most);
}

static bool read_numbers(const char *text, double *values, size_t count)
{
    TRY(parse_real_list(text, count, values));
    for (size_t i = 0; i < count; i++)
        TRY(fabs(values[i]) <= PAGE_LARGEST_NUMBER);
    return true;
}

static bool read_size(const http_request *request, camera *cam, mote_error *err)
{
    int64_t width = DEFAULT_WIDTH;
    int64_t height = DEFAULT_HEIGHT;
    TRY(query_integer(request, "width", 1, FRAME_MAX_SIDE, &width, err) &&
        query_integer(request, "height", 1, FRAME_MAX_SIDE, &height, err));
    cam->width = (uint32_t)width;
    cam->height = (uint32_t)height;
    return width * height <= FRAME_MAX_PIXELS ||
           FAIL_USAGE(err, "a frame of %ux%u is too large; use at most %d pixels, or mote render",
                      cam->width, cam->height, FRAME_MAX_PIXELS);
}

static bool is_rotation(const camera *cam)
{
    vec3 forward = vec3_cross(cam->right, cam->down);
    return fabs(vec3_length(cam->right) - 1) < ROTATION_TOLERANCE &&
           fabs(vec3_length(cam->down) - 1) < ROTATION_TOLERANCE &&
           fabs(vec3_dot(cam->right, cam->down)) < ROTATION_TOLERANCE &&
           vec3_distance(forward, cam->forward) < ROTATION_TOLERANCE;
}

static bool take_pose(const double rows[POSE_NUMBERS], camera *cam)
{
    vec3 *columns[] = {&cam->right, &cam->down, &cam->forward, &cam->position};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        *columns[i] = (vec3){rows[i], rows[4 + i], rows[8 + i]};
    return is_rotation(cam);
}

static bool take_field_of_view(double degrees, camera *cam)
{
    TRY(degrees >= PAGE_MIN_DEGREES && degrees <= PAGE_MAX_DEGREES);
    cam->fx = cam->fy = cam->height / (2 * tan(degrees * M_PI / 360));
    cam->cx = cam->width / 2.0;
    cam->cy = cam->height / 2.0;
    return true;
}

static bool read_pose(const char *text, camera *cam, mote_error *err)
{
    double rows[POSE_NUMBERS];
    return (read_numbers(text, rows, COUNT_OF(rows)) && take_pose(rows, cam)) ||
           FAIL_USAGE(err, "the pose is not valid; give the 12 numbers of a camera-to-world matrix "
                           "by rows, with a rotation in its first three columns");
}

static bool read_lens(const char *text, camera *cam, mote_error *err)
{
    double values[4];
    if (!read_numbers(text, values, COUNT_OF(values)) ||
        MIN(values[0], values[1]) < MIN_FOCAL_LENGTH)
        return FAIL_USAGE(err, "the lens is not valid; give FX,FY,CX,CY in pixels, with positive "
                               "focal lengths");
    cam->fx = values[0];
    cam->fy = values[1];
    cam->cx = values[2];
    cam->cy = values[3];
    return true;
}

static bool read_field_of_view(const char *text, camera *cam, mote_error *err)
{
    double degrees;
    return (parse_real(text, &degrees) && take_field_of_view(degrees, cam)) ||
           FAIL_USAGE(err, "fov cannot be \"%s\"; use degrees from 0.01 to 179", text);
}

static bool read_mode(const char *text, frame_mode *mode, mote_error *err)
{
    static const char *const names[] = {[FRAME_COLOUR] = "colour",
                                        [FRAME_DEPTH] = "depth",
                                        [FRAME_ALPHA] = "alpha",
                                        [FRAME_NORMAL] = "normal",
                                        [FRAME_LEVEL] = "level"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *mode = (frame_mode)i;
        if (strcmp(text, names[i]) == 0)
            return true;
    }
    return FAIL_USAGE(err, "mode cannot be \"%s\"; use colour, depth, alpha, normal or level",
                      text);
}

/* Written as for the option of "mote convert". Leaves *out alone when it was not given. */
static bool read_edit(const http_request *request, const char *name, edit_kind kind, edit *out,
                      mote_error *err)
{
    const char *text = http_parameter_value(request, name);
    return !text || edit_parse(kind, name, text, out, err) ||
           FAIL_USAGE(err, "%s", err->message + strspn(err->message, "-"));
}

static bool read_crop(const http_request *request, crop_box *box, mote_error *err)
{
    edit crop = {0};
    TRY(read_edit(request, "crop", EDIT_CROP_BOX, &crop, err));
    *box = edit_crop_box(&crop);
    return true;
}

bool query_frame(const http_request *request, frame_request *wanted, mote_error *err)
{
    const char *pose = http_parameter_value(request, "pose");
    const char *fov = http_parameter_value(request, "fov");
    const char *lens = http_parameter_value(request, "lens");
    const char *mode = http_parameter_value(request, "mode");
    const char *crop = http_parameter_value(request, "crop");
    const char *background = http_parameter_value(request, "background");
    *wanted = (frame_request){.has_pose = pose,
                              .has_focal_lengths = fov || lens,
                              .has_crop = crop,
                              .has_background = background,
                              .quality = DEFAULT_QUALITY,
                              .max_level = -1};
    if (fov && lens)
        return FAIL_USAGE(err, "fov and lens say the same thing; give only one");
    return read_size(request, &wanted->cam, err) && (!pose || read_pose(pose, &wanted->cam, err)) &&
           (!fov || read_field_of_view(fov, &wanted->cam, err)) &&
           (!lens || read_lens(lens, &wanted->cam, err)) &&
           (!mode || read_mode(mode, &wanted->mode, err)) &&
           (!crop || read_crop(request, &wanted->crop, err)) &&
           (!background || colour_parse(background, "background", &wanted->background, err)) &&
           query_integer(request, "max_level", 0, INT32_MAX, &wanted->max_level, err) &&
           query_integer(request, "quality", 1, 100, &wanted->quality, err) &&
           query_integer(request, "median", 0, 1, &wanted->median, err) &&
           query_integer(request, "client", 1, INT64_MAX, &wanted->client, err);
}

static bool read_keyframes(const char *text, camera *keyframes, size_t *count, mote_error *err)
{
    double values[MAX_KEYFRAMES * KEYFRAME_NUMBERS];
    size_t numbers = 1;
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
        numbers++;
    *count = numbers / KEYFRAME_NUMBERS;
    bool ok = *count <= MAX_KEYFRAMES && numbers % KEYFRAME_NUMBERS == 0 &&
              read_numbers(text, values, numbers);
    for (size_t i = 0; ok && i < *count; i++) {
        const double *own = values + i * KEYFRAME_NUMBERS;
        keyframes[i] = (camera){.width = 1, .height = 1};
        ok = take_pose(own, &keyframes[i]) && take_field_of_view(own[POSE_NUMBERS], &keyframes[i]);
    }
    return ok || FAIL_USAGE(err,
                            "the keyframes are not valid; give a pose and a fov for each, and at "
                            "most %d of them",
                            MAX_KEYFRAMES);
}

static bool read_path(const http_request *request, download_request *wanted, mote_error *err)
{
    const char *keyframes = http_parameter_value(request, "keyframes");
    const char *seconds = http_parameter_value(request, "seconds");
    keyframe_path *path = &wanted->page.path;
    int64_t cycle = 0;
    TRY((!keyframes || read_keyframes(keyframes, wanted->keyframes, &path->count, err)) &&
        query_integer(request, "cycle", 0, 1, &cycle, err));
    path->keyframes = wanted->keyframes;
    path->is_cycle = cycle;
    return !keyframes ||
           (seconds && read_numbers(seconds, &path->seconds, 1) && path->seconds > 0) ||
           FAIL_USAGE(err, "the keyframes have no length; give seconds, as a positive number");
}

bool query_download(const http_request *request, download_request *wanted, mote_error *err)
{
    const char *background = http_parameter_value(request, "background");
    const char *view = http_parameter_value(request, "viewpoint");
    web_page *page = &wanted->page;
    int64_t max_level = -1;
    *wanted = (download_request){.ending = http_parameter_value(request, "format"),
                                 .page.title = http_parameter_value(request, "title"),
                                 .has_background = background};
    TRY(read_edit(request, "crop", EDIT_CROP_BOX, &wanted->crop, err) &&
        read_edit(request, "up", EDIT_UP, &wanted->up, err) &&
        read_edit(request, "scale", EDIT_SCALE, &wanted->scale, err) &&
        query_integer(request, "max_level", 0, INT32_MAX, &max_level, err));
    wanted->levels.count = (uint32_t)(max_level + 1);
    return (!background || colour_parse(background, "background", &page->background, err)) &&
           (!view || opening_view_parse(view, "viewpoint", &page->chosen_view, err)) &&
           read_path(request, wanted, err);
}
