#include "export/page_output.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/stream.h"
#include "film/sources.h"
#include "run/colour_text.h"
#include "run/config.h"

#include <string.h>

/* For cameras that come without a rate, as a dataset's do. */
#define SECONDS_PER_CAMERA 1.0

const option title_option = {0, "title", "TEXT", "of a page; by default its file's name", NULL};
const option page_background_option = {0, "background", "COLOUR", "of a page, as for mote render",
                                       NULL};
const option viewpoint_option = {0, "viewpoint", "EYE,FOCUS,FOV",
                                 "where a page opens: two points, and degrees", NULL};
const option page_cameras_option = {0, "cameras", "FILE", "a camera path for a page to play", NULL};

static bool refuse_page_options(const arguments *args, mote_error *err)
{
    const option *const options[] = {PAGE_OPTIONS};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (arguments_value(args, options[i]))
            return FAIL_USAGE(err, "--%s is for a web page; end the output in .html",
                              options[i]->name);
    return true;
}

/* Its recipient sees the file's name anyway, whereas the model's may be private. */
static bool choose_title(page_output *plan, const char *title, const char *file, mote_error *err)
{
    const char *name = stream_is_standard(file) ? "Scene" : path_base_name(file);
    const char *end = names_web_page(name, NULL) ? strrchr(name, '.') : strchr(name, '\0');
    plan->page.title = title ? title : plan->default_title.text;
    return path_format(&plan->default_title, err, "%.*s", (int)(end - name), name);
}

static bool read_path(page_output *plan, const char *file, const mote_log *log, mote_error *err)
{
    trajectory *path = &plan->path;
    TRY(trajectory_of_file(file, &(path_overrides){0}, path, NULL, log, err));
    double interval = path->rate > 0 ? 1 / path->rate : SECONDS_PER_CAMERA;
    plan->page.path =
        (keyframe_path){path->cameras, path->count, .seconds = interval * (double)path->count};
    plan->has_background = path->has_background;
    plan->page.background = path->background;
    return true;
}

bool page_output_plan(page_output *plan, const arguments *args, const char *format,
                      const mote_log *log, mote_error *err)
{
    const char *file = arguments_value(args, &output_option);
    const char *cameras = arguments_value(args, &page_cameras_option);
    const char *background = arguments_value(args, &page_background_option);
    const char *view = arguments_value(args, &viewpoint_option);
    *plan = (page_output){.is_wanted = names_web_page(file, format)};
    if (!plan->is_wanted)
        return refuse_page_options(args, err);
    TRY(choose_title(plan, arguments_value(args, &title_option), file, err) &&
        (!view || opening_view_parse(view, "--viewpoint", &plan->page.chosen_view, err)) &&
        (!cameras || read_path(plan, cameras, log, err)));
    plan->has_background |= background != NULL;
    return !background || colour_parse(background, "--background", &plan->page.background, err);
}

void page_output_free(page_output *plan)
{
    free(plan->path.cameras);
}

/* The inverse of edit_rotation(). */
static vec3 turn_of(const vec3 axes[3])
{
    double about_z = portable_atan2(axes[0].y, axes[0].x);
    /* Undoing that turn first keeps the last angle sound when x has been turned onto z. */
    vec3 side = {-portable_sin(about_z), portable_cos(about_z), 0};
    vec3 radians = {portable_atan2(-vec3_dot(axes[2], side), vec3_dot(axes[1], side)),
                    portable_atan2(-axes[0].z, portable_hypot(axes[0].x, axes[0].y)), about_z};
    return vec3_scale(radians, 180 / M_PI);
}

bool page_output_crop(const page_output *plan, edit *crop)
{
    const crop_box *box = &plan->path.crop;
    TRY(plan->path.has_crop);
    vec3 half = vec3_scale(vec3_sub(box->high, box->low), 0.5);
    vec3 middle = vec3_combine(box->axes, vec3_add(box->low, half));
    *crop = (edit){EDIT_CROP_BOX,
                   .name = page_cameras_option.name,
                   .text = "",
                   .vector = vec3_sub(middle, half),
                   .far_corner = vec3_add(middle, half),
                   .turn = turn_of(box->axes)};
    return true;
}

void page_output_follow_model(page_output *plan, const device_scene *scene, int64_t step)
{
    plan->page.usual_view =
        (opening_view){scene->viewpoint.eye, scene->viewpoint.focus, scene->field_of_view};
    if (!plan->has_background)
        plan->page.background = run_config_background(&scene->cfg, step);
}
