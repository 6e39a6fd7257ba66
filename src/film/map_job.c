#include "film/map_job.h"

#include "base/alloc.h"
#include "base/number.h"
#include "edit/edit.h"
#include "film/map.h"

#include <strings.h>

const option ortho_option = {0, "ortho", NULL,
                             "draw a map, with heights, to the GeoTIFF that -o names", NULL};
const option seen_from_option = {0, "seen-from", "SIDE",
                                 "of a map, such as above, south, -y or X,Y,Z", NULL};
const option pixel_option = {0, "pixel", "LENGTH", "the side of a map's pixel", NULL};
const option area_option = {0, "area", "WEST,SOUTH,EAST,NORTH", "the edges of a map", NULL};
const option map_crop_option = {0, "crop-box", "BOX",
                                "map only what is in X0,Y0,Z0,X1,Y1,Z1[,RX,RY,RZ]", NULL};

/* It must not move once planned. */
typedef struct plan {
    map_params params;
    file_path height_file;
    map_area area;
    crop_box crop;
} plan;

static bool plan_files(const arguments *args, plan *job, mote_error *err)
{
    static const char *const endings[] = {".tif", ".tiff"};
    const char *file = arguments_value(args, &output_option);
    if (!file || !path_has_any_ending(file, endings, COUNT_OF(endings)))
        return FAIL_USAGE(err, "a map is a GeoTIFF; name one with -o, such as map.tif");
    int stem = path_stem_length(file);
    job->params.colour_file = file;
    job->params.height_file = job->height_file.text;
    return path_format(&job->height_file, err, "%.*s-height%s", stem, file, file + stem) &&
           output_check(file, err) && output_check_kind(job->height_file.text, OUTPUT_HEIGHTS, err);
}

static bool plan_side(const char *text, map_wishes *wishes, mote_error *err)
{
    static const struct {
        const char *word;
        vec3 side;
    } compass[] = {{"above", {0, 0, 1}},  {"below", {0, 0, -1}}, {"north", {0, 1, 0}},
                   {"south", {0, -1, 0}}, {"east", {1, 0, 0}},   {"west", {-1, 0, 0}}};
    for (size_t i = 0; i < COUNT_OF(compass); i++) {
        if (strcasecmp(text, compass[i].word) == 0) {
            wishes->side = compass[i].side;
            wishes->is_compass_side = true;
            return true;
        }
    }
    edit axis;
    TRY(edit_parse(EDIT_LEVEL_TO, seen_from_option.name, text, &axis, err) ||
        FAIL_USAGE(err, "%s, or above, below, north, south, east or west", err->message));
    wishes->side = axis.vector;
    return true;
}

static bool plan_area(const char *text, plan *job, mote_error *err)
{
    double v[4];
    if (!parse_real_list(text, COUNT_OF(v), v) || !(v[0] < v[2] && v[1] < v[3]) ||
        !isfinite(v[2] - v[0] + v[3] - v[1]))
        return FAIL_USAGE(
            err,
            "--area cannot be \"%s\"; give its west, south, east and north edges, as in 0,0,40,30",
            text);
    job->area = (map_area){v[0], v[1], v[2], v[3]};
    job->params.wishes.area = &job->area;
    return true;
}

static bool plan_crop(const char *text, plan *job, mote_error *err)
{
    edit box;
    TRY(edit_parse(EDIT_CROP_BOX, map_crop_option.name, text, &box, err));
    job->crop = edit_crop_box(&box);
    job->params.wishes.crop = &job->crop;
    return true;
}

static bool plan_map(const arguments *args, plan *job, mote_error *err)
{
    const char *side = arguments_value(args, &seen_from_option);
    const char *area = arguments_value(args, &area_option);
    const char *crop = arguments_value(args, &map_crop_option);
    const option *const allowed[] = {&ortho_option,
                                     MAP_OPTIONS,
                                     &output_option,
                                     &max_level_option,
                                     &no_sky_option,
                                     &data_option,
                                     &accept_changed_data_option,
                                     &from_option,
                                     &set_option,
                                     &device_option,
                                     NULL};
    map_params *params = &job->params;
    params->data = data_source_of(args);
    params->device = arguments_value(args, &device_option);
    return arguments_expect_only(args, allowed, "a map", err) && plan_files(args, job, err) &&
           arguments_real(args, &pixel_option, 1e-9, 1e9, &params->wishes.pixel, err) &&
           (!side || plan_side(side, &params->wishes, err)) &&
           (!area || plan_area(area, job, err)) && (!crop || plan_crop(crop, job, err)) &&
           arguments_level_count(args, &params->levels.count, err);
}

bool map_job_run(const arguments *args, const mote_output *output, mote_error *err)
{
    plan job = {.params = {.report = output->report, .user = output->user}};
    TRY(plan_map(args, &job, err) && geotiff_check_built(err));
    mote_model *model = model_of_arguments(args, err);
    bool ok = model && scene_check_levels(model->scene, job.params.levels, err) &&
              map_render(model, &job.params, err);
    mote_model_close(&model);
    return ok;
}
