/* mote prepare. */
#include "prepare/prepare.h"

#include "base/alloc.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/signals.h"

#include <string.h>

static const option add_option = {0, "add", NULL, "add the inputs to the dataset's photos", NULL};
static const option replace_option = {0, "replace", NULL,
                                      "set aside photos that came from other inputs", NULL};
static const option frames_option = {0, "frames", "N", "how many sharp frames to take from a video",
                                     NULL};
static const option solver_option = {0, "solver", "NAME",
                                     "what places the photos: auto, builtin or colmap", NULL};
static const option distance_option = {0, "distance", "METRES",
                                       "scale the dataset by a known distance", NULL};
static const option between_option = {0, "between", "PHOTO|X,Y,Z", "one end of that distance",
                                      NULL};
static const option and_option = {0, "and", "PHOTO|X,Y,Z", "its other end", NULL};
static const option matcher_option = {
    0, "matcher", "NAME", "which photos to match: auto, exhaustive or sequential", NULL};
static const option feature_size_option = {0, "feature-size", "PIXELS",
                                           "reduce photos to this to find features (1600)", NULL};
static const option camera_model_option = {0, "camera-model", "NAME",
                                           "COLMAP's name for it, such as OPENCV_FISHEYE", NULL};
static const option separate_cameras_option = {0, "separate-cameras", NULL,
                                               "give each photo its own intrinsics", NULL};
static const option min_placed_option = {0, "min-placed", "SHARE",
                                         "fail if less of the photos is placed (0.5)", NULL};
static const option seed_option = {0, "seed", "N", "what random choices follow from", NULL};
static const option threads_option = {0, "threads", "N", "how many each program may use", NULL};
static const option gpu_option = {0, "gpu", NULL, "let COLMAP use a GPU", NULL};
static const option colmap_option = {0, "colmap", "PROGRAM", "the COLMAP to run", NULL};
static const option colmap_extra_option = {0, "colmap-option", "NAME=VALUE",
                                           "pass an option to the commands that take it", NULL};
static const option ffmpeg_option = {0, "ffmpeg", "PROGRAM", "the ffmpeg to run", NULL};
static const option ffmpeg_extra_option = {0, "ffmpeg-option", "NAME[=VALUE]",
                                           "pass an input option, such as ss=10", NULL};
static const option ffmpeg_filter_option = {0, "ffmpeg-filter", "GRAPH",
                                            "filter the video, as with scale=1920:-2", NULL};

static bool read_number(const arguments *args, const option *kind, uint32_t least, uint32_t most,
                        int64_t *value, mote_error *err)
{
    uint32_t count = (uint32_t)*value;
    TRY(arguments_count(args, kind, least, most, &count, err));
    *value = count;
    return true;
}

/* The first name stands if the option is not given. */
static bool read_choice(const arguments *args, const option *kind, const char *const *names,
                        size_t count, size_t *choice, mote_error *err)
{
    const char *name = arguments_value(args, kind);
    for (*choice = 0; *choice < count; ++*choice)
        if (!name || strcmp(name, names[*choice]) == 0)
            return true;
    return option_refuse_choice(kind, name, strlen(name), err);
}

static bool read_solver(const arguments *args, prepare_params *params, mote_error *err)
{
    const option *const of_colmap[] = {&colmap_option, &colmap_extra_option, &gpu_option};
    size_t solver, matcher;
    TRY(read_choice(args, &solver_option, solver_names, COUNT_OF(solver_names), &solver, err) &&
        read_choice(args, &matcher_option, matcher_names, COUNT_OF(matcher_names), &matcher, err));
    params->solver = (solver_kind)solver;
    params->matcher = (matcher_kind)matcher;
    for (size_t i = 0; i < COUNT_OF(of_colmap); i++) {
        if (!arguments_value(args, of_colmap[i]))
            continue;
        if (solver == SOLVER_BUILTIN)
            return FAIL_USAGE(err, "--%s is for COLMAP; leave out either it or --solver builtin",
                              of_colmap[i]->name);
        params->solver = SOLVER_COLMAP;
    }
    return true;
}

static bool read_distance(const arguments *args, known_distance *known, mote_error *err)
{
    *known = (known_distance){
        0, {arguments_value(args, &between_option), arguments_value(args, &and_option)}};
    TRY(arguments_real(args, &distance_option, 1e-6, 1e7, &known->metres, err));
    bool is_given = known->metres > 0;
    return (is_given == !!known->ends[0] && is_given == !!known->ends[1]) ||
           FAIL_USAGE(err, "--distance, --between and --and go together; give all three");
}

static const char *value_or(const arguments *args, const option *kind, const char *otherwise)
{
    return arguments_value(args, kind) ? arguments_value(args, kind) : otherwise;
}

static bool read_params(const arguments *args, prepare_params *params, mote_error *err)
{
    params->inputs = args->operands;
    params->output = arguments_value(args, &output_option);
    params->device = arguments_value(args, &device_option);
    params->camera_model = arguments_value(args, &camera_model_option);
    params->separate_cameras = arguments_value(args, &separate_cameras_option);
    params->use_gpu = arguments_value(args, &gpu_option);
    params->colmap = value_or(args, &colmap_option, params->colmap);
    params->ffmpeg = value_or(args, &ffmpeg_option, params->ffmpeg);
    params->ffmpeg_filter = arguments_value(args, &ffmpeg_filter_option);
    if (!params->output)
        return FAIL_USAGE(err, "no folder is named for the dataset; name one with -o");
    bool adds = arguments_value(args, &add_option),
         replaces = arguments_value(args, &replace_option);
    if (adds && replaces)
        return FAIL_USAGE(err, "--add and --replace contradict each other; give one of them");
    params->mode = adds ? PREPARE_ADD : replaces ? PREPARE_REPLACE : PREPARE_UPDATE;
    return arguments_real(args, &min_placed_option, 0, 1, &params->min_placed, err) &&
           read_solver(args, params, err) && read_distance(args, &params->distance, err) &&
           read_number(args, &frames_option, 1, PREPARE_MAX_FRAMES, &params->frames, err) &&
           read_number(args, &feature_size_option, 64, INT16_MAX, &params->feature_size, err) &&
           read_number(args, &seed_option, 0, INT32_MAX, &params->seed, err) &&
           read_number(args, &threads_option, 1, INT16_MAX, &params->threads, err);
}

static word_list values_of(const arguments *args, const option *kind)
{
    word_list values = {0};
    for (size_t i = 0; i < args->given_count; i++)
        if (args->given[i].opt == kind)
            words_add(&values, "%s", args->given[i].value);
    return values;
}

static json_t *describe_gps(const gps_fit *gps)
{
    if (!gps->fix_count)
        return json_null();
    return json_pack("{s:I, s:o, s:o}", "photos", (json_int_t)gps->fix_count, "across",
                     json_number(gps->across), "in_height", json_number(gps->in_height));
}

static json_t *describe(const char *folder, const prepare_report *report)
{
    json_t *stages = json_object();
    for (size_t i = 0; i < STAGE_COUNT; i++)
        json_object_set_new(stages, stage_names[i],
                            json_pack("{s:b, s:f}", "ran", report->stages[i].has_run, "seconds",
                                      report->stages[i].seconds));
    return json_pack(
        "{s:o, s:I, s:I, s:o, s:I, s:I, s:I, s:s, s:o, s:o, s:o, s:o, s:s, s:b, s:o, s:o}",
        "dataset", json_text(folder), "photos", (json_int_t)report->photo_count, "placed",
        (json_int_t)report->placed_count, "unplaced",
        report_json_names(report->unplaced.items, report->unplaced.count), "points",
        (json_int_t)report->point_count, "cameras", (json_int_t)report->camera_count, "models",
        (json_int_t)report->model_count, "matcher", matcher_names[report->matcher], "colmap",
        json_text(report->colmap_version), "log", json_text(report->log_file.text), "previous",
        report->previous.text[0] ? json_text(report->previous.text) : json_null(), "stages", stages,
        "solver", solver_names[report->solver], "metric", report->is_metric, "georeference",
        report_json_georeference(&report->georeference), "gps", describe_gps(&report->gps));
}

static void print_report(const char *folder, const prepare_report *report)
{
    printf(FIELD "%s\n", "dataset", folder);
    printf(FIELD "%zu of %zu photos", "placed", report->placed_count, report->photo_count);
    if (report->model_count > 1)
        printf(", in the largest of %zu pieces", report->model_count);
    putchar('\n');
    if (report->unplaced.count) {
        printf(FIELD, "not placed");
        report_print_names(report->unplaced.items, report->unplaced.count);
    }
    printf(FIELD "%zu\n" FIELD "%zu\n", "cameras", report->camera_count, "points",
           report->point_count);
    printf(FIELD "%s\n", "solver", solver_names[report->solver]);
    if (report->is_metric)
        printf(FIELD "metres\n", "unit");
    if (report->georeference.kind != GEOREFERENCE_NONE)
        printf(FIELD "%s\n", "origin", georeference_format(&report->georeference).text);
    if (report->gps.fix_count)
        printf(FIELD "off by %.2g m across and %.2g m in height, at the median of %zu photos\n",
               "GPS", report->gps.across, report->gps.in_height, report->gps.fix_count);
}

static bool prepare_and_report(const prepare_params *params, bool as_json, mote_error *err)
{
    prepare_report report;
    bool ok = prepare_dataset(params, &report, err);
    output_clear_status_line();
    if (report.was_stopped)
        output_message(err->message);
    else if (ok && as_json)
        ok = output_json_precisely(describe(params->output, &report), err);
    else if (ok)
        print_report(params->output, &report);
    prepare_report_free(&report);
    return ok || report.was_stopped; /* main() then dies of the signal */
}

static bool run(const arguments *args, mote_error *err)
{
    progress_meter meter = {.quiet = arguments_value(args, &quiet_option)};
    mote_log log = output_log(meter.quiet);
    word_list for_colmap = values_of(args, &colmap_extra_option);
    word_list for_ffmpeg = values_of(args, &ffmpeg_extra_option);
    prepare_params params = prepare_usual_params();
    params.colmap_options = (const char *const *)for_colmap.items;
    params.ffmpeg_options = (const char *const *)for_ffmpeg.items;
    params.log = &log;
    params.on_progress = progress_follow;
    params.user = &meter;
    bool ok = words_check(&for_colmap, err) && words_check(&for_ffmpeg, err) &&
              read_params(args, &params, err) && signals_watch(err) &&
              prepare_and_report(&params, arguments_value(args, &json_option), err);
    words_free(&for_colmap);
    words_free(&for_ffmpeg);
    return ok;
}

const command prepare_command = {
    .name = "prepare",
    .synopsis = "PHOTOS|VIDEO... -o DATASET [OPTION]...",
    .summary = "Turn photos or videos into a dataset, by finding where each was taken.",
    .operand = OPERAND_SEVERAL,
    .options = (const option *const[]){&output_option,        &add_option,
                                       &replace_option,       &frames_option,
                                       &solver_option,        &distance_option,
                                       &between_option,       &and_option,
                                       &matcher_option,       &feature_size_option,
                                       &camera_model_option,  &separate_cameras_option,
                                       &min_placed_option,    &seed_option,
                                       &threads_option,       &gpu_option,
                                       &colmap_option,        &colmap_extra_option,
                                       &ffmpeg_option,        &ffmpeg_extra_option,
                                       &ffmpeg_filter_option, &device_option,
                                       &json_option,          &quiet_option,
                                       &help_option,          NULL},
    .run = run,
};
