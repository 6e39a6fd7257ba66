/*
 * The page is viewer/standalone/scene.html, followed by a <data> element that describes the scene
 * and by others that hold the files of a SOG in base64. It draws once they have all been parsed.
 */
#include "export/web_page.h"

#include "base/alloc.h"
#include "base/embedded.h"
#include "base/number.h"
#include "base/portable_math.h"
#include "edit/framing.h"
#include "formats/json.h"
#include "imaging/sky_dome.h"

#include <string.h>
#include <strings.h>

/* As "mote render" has it for a splat file. */
#define DEFAULT_FIELD_OF_VIEW (50 * M_PI / 180)

enum {
    PIECE_BYTES = 3 << 16, /* in one element; the page shows progress after each */
    DIGITS = 8,
};

bool names_web_page(const char *file, const char *format)
{
    static const char *const endings[] = {".html", ".htm"};
    return format ? strcasecmp(format + (format[0] == '.'), "html") == 0
                  : path_has_any_ending(file, endings, COUNT_OF(endings));
}

/* The opening view. */

bool opening_view_parse(const char *text, const char *what, opening_view *view, mote_error *err)
{
    double values[7] = {0};
    bool ok = parse_real_list(text, COUNT_OF(values), values);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        ok &= fabs(values[i]) <= PAGE_LARGEST_NUMBER;
    *view = (opening_view){vec3_of(values), vec3_of(values + 3), values[6] * M_PI / 180};
    return (ok && vec3_distance(view->eye, view->focus) > 0 && values[6] >= PAGE_MIN_DEGREES &&
            values[6] <= PAGE_MAX_DEGREES) ||
           FAIL_USAGE(err,
                      "%s cannot be \"%s\"; give where the eye is, another point to look at, and "
                      "degrees from 0.01 to 179, as in 0,-1,-4,0,0,0,50",
                      what, text);
}

static opening_view view_moved(opening_view view, const similarity *move)
{
    return (opening_view){similarity_point(move, view.eye), similarity_point(move, view.focus),
                          view.field_of_view};
}

static double field_of_view_of(const camera *cam)
{
    return 2 * portable_atan2(fmin(cam->width / cam->fx, cam->height / cam->fy), 2);
}

static bool frame_splats(const splat_source *splats, opening_view *view, mote_error *err)
{
    splat_header shapes = splats->header;
    shapes.sh_degree = 0;
    splat_cloud cloud;
    framing found = {0};
    TRY(splat_cloud_create(&cloud, &shapes, err));
    bool ok = splats->fetch(splats->user, 0, &cloud, err);
    if (ok)
        sky_dome_remove(&cloud);
    ok = ok && frame_subject(&cloud, &found, err);
    splat_cloud_free(&cloud);
    *view = (opening_view){vec3_sub(found.eye, shapes.origin), vec3_sub(found.focus, shapes.origin),
                           DEFAULT_FIELD_OF_VIEW};
    return ok;
}

static bool crops(const edit *edits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (edits[i].kind == EDIT_CROP_BOX || edits[i].kind == EDIT_CROP_SPHERE)
            return true;
    return false;
}

/* `move` takes the page's positions to those of the splats' means, which the result is among. */
static bool choose_view(const web_page *page, const splat_source *splats, bool is_cropped,
                        const similarity *move, opening_view *view, mote_error *err)
{
    const opening_view usual = view_moved(page->usual_view, move);
    *view = page->chosen_view.field_of_view > 0 ? view_moved(page->chosen_view, move) : usual;
    if (page->chosen_view.field_of_view > 0)
        return true;
    if (is_cropped || usual.field_of_view == 0)
        TRY(frame_splats(splats, view, err));
    double distance = vec3_distance(view->eye, view->focus);
    if (page->path.count) {
        const camera *first = page->path.keyframes;
        vec3 eye = similarity_point(move, first->position);
        vec3 forward = similarity_direction(move, first->forward);
        double ahead = fmax(vec3_dot(vec3_sub(view->focus, eye), forward), distance / 4);
        *view = (opening_view){eye, vec3_add_scaled(eye, forward, ahead), field_of_view_of(first)};
    } else if (is_cropped && usual.field_of_view > 0) {
        /* The crop chooses the subject, but the photos know its good side. */
        vec3 back = vec3_unit(vec3_sub(usual.eye, usual.focus));
        view->eye = vec3_add_scaled(view->focus, back, distance);
    }
    return true;
}

/* The description that standalone/main.js reads. */

static json_t *describe_keyframe(const camera *cam, const similarity *move)
{
    return json_pack("[ooof]", json_vec3(similarity_point(move, cam->position)),
                     json_vec3(similarity_direction(move, cam->forward)),
                     json_vec3(similarity_direction(move, cam->down)), field_of_view_of(cam));
}

static json_t *describe_path(const keyframe_path *path, const similarity *move)
{
    if (path->count < 2)
        return json_null();
    json_t *keyframes = json_array();
    for (size_t i = 0; i < path->count; i++)
        json_list_add(&keyframes, describe_keyframe(&path->keyframes[i], move));
    return json_pack("{sf sb so}", "seconds", path->seconds, "is_cycle", path->is_cycle,
                     "keyframes", keyframes);
}

static json_t *describe_scene(const web_page *page, const splat_header *header, opening_view view,
                              const similarity *move)
{
    double near_plane = header->near_plane > 0
                            ? header->near_plane
                            : fmin(DEFAULT_NEAR_PLANE, vec3_distance(view.eye, view.focus) / 20);
    colour behind = page->background;
    return json_pack(
        "{so so so sf sf sf s[fff] so}", "eye", json_vec3(view.eye), "focus", json_vec3(view.focus),
        "up", json_vec3(vec3_is_zero(header->up) ? (vec3){0, -1, 0} : header->up), "fov",
        view.field_of_view * 180 / M_PI, "near_plane", near_plane, "filter",
        (double)header->antialiasing_filter, "background", (double)behind.red, (double)behind.green,
        (double)behind.blue, "path", describe_path(&page->path, move));
}

/* The HTML. */

typedef struct page_parts {
    json_t *title, *scene;
} page_parts;

/* For an element's text, or an attribute in single quotes. */
static int add_escaped(const char *text, size_t length, void *html)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("&<>'", text[i]))
            text_add(html, "&#%d;", text[i]);
        else
            text_add_bytes(html, &text[i], 1);
    }
    return 0;
}

static void add_base64(text_buffer *html, const uint8_t *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < count; at += 3) {
        size_t held = MIN(count - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < held; i++)
            bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        char group[] = "====";
        for (size_t i = 0; i <= held; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        text_add_bytes(html, group, 4);
    }
}

static void add_start(text_buffer *html, const page_parts *parts, size_t bytes_to_come)
{
    const embedded_file *start = standalone_files;
    const char *text = (const char *)start->bytes;
    const char *title_end = memmem(text, start->size, "</title>", strlen("</title>"));
    size_t before = (size_t)(title_end - text);
    text_add_bytes(html, text, before);
    add_escaped(json_string_value(parts->title), json_string_length(parts->title), html);
    text_add_bytes(html, title_end, start->size - before);
    text_add(html, "<data id=scene data-bytes=%zu value='", bytes_to_come);
    html->failed |= json_dump_callback(parts->scene, add_escaped, html,
                                       JSON_COMPACT | JSON_REAL_PRECISION(DIGITS)) != 0;
    text_add(html, "'></data>\n");
}

static bool flush(text_buffer *html, output_file *file, mote_error *err)
{
    bool ok = text_check(html, err) && output_write(file, html->data, html->length, err);
    text_free(html);
    return ok;
}

static bool write_html(void *parts, output_file *file, const sog_member *members, size_t count,
                       mote_error *err)
{
    text_buffer html = {0};
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += members[i].bytes.length;
    add_start(&html, parts, total);
    TRY(flush(&html, file, err));
    for (const sog_member *member = members; member < members + count; member++) {
        const text_buffer *bytes = &member->bytes;
        for (size_t at = 0; at < bytes->length; at += PIECE_BYTES) {
            text_add(&html, "<data data-file=%s value='", member->name);
            add_base64(&html, (const uint8_t *)bytes->data + at,
                       MIN(bytes->length - at, PIECE_BYTES));
            text_add(&html, "'></data>\n");
            TRY(flush(&html, file, err));
        }
    }
    return true;
}

/* A page is for sending, so it keeps only what drawing needs: not where on Earth the scene is. */
static splat_header without_provenance(const splat_header *header)
{
    return (splat_header){header->count, header->sh_degree,
                          .antialiasing_filter = header->antialiasing_filter};
}

static bool save_result(const web_page *page, editor *edited, bool is_cropped, const char *file,
                        splat_write_options options, mote_error *err)
{
    splat_source splats = editor_result(edited);
    similarity move = editor_transform(edited);
    move.translation = vec3_sub(move.translation, splats.header.origin);
    opening_view view;
    TRY(choose_view(page, &splats, is_cropped, &move, &view, err));
    page_parts parts = {json_text(page->title), describe_scene(page, &splats.header, view, &move)};
    splat_header header = without_provenance(&splats.header);
    options.format = SPLAT_FORMAT_SOG;
    options.sog_container = (sog_container){write_html, &parts};
    bool ok = ((parts.title && parts.scene) ||
               FAIL_DATA(err, "%s has no finite point of view; give one with --viewpoint",
                         splats.name)) &&
              splat_file_save(file, &options, &header, splats.fetch, splats.user, err);
    json_decref(parts.title);
    json_decref(parts.scene);
    return ok;
}

bool web_page_save(const web_page *page, const splat_source *inputs, size_t count,
                   const edit *edits, size_t edit_count, const char *file,
                   const splat_write_options *options, mote_error *err)
{
    editor *edited = editor_open(inputs, count, edits, edit_count, options->log, err);
    bool ok = edited && save_result(page, edited, crops(edits, edit_count), file, *options, err);
    editor_close(&edited);
    return ok;
}
