#include "film/job.h"

#include "base/alloc.h"
#include "base/number.h"
#include "dataset/open.h"
#include "edit/edit.h"
#include "film/camera_path.h"
#include "film/film.h"
#include "film/map_job.h"
#include "film/mesh_frames.h"
#include "film/sources.h"
#include "formats/meshes/file.h"
#include "methods/origin.h"
#include "run/colour_text.h"
#include "run/config.h"
#include "run/history.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static const option cameras_option = {0, "cameras", "FILE",
                                      "follow a camera path, a transforms.json or a dataset", NULL};
static const option orbit_option = {0, "orbit", "FRAMES", "go around the subject", NULL};
static const option arc_option = {0, "arc", "DEGREES", "how far an orbit sways; 360 is a full turn",
                                  NULL};
static const option centre_option = {0, "centre", "X,Y,Z", "what an orbit goes around", NULL};
static const option radius_option = {0, "radius", "LENGTH", "its distance from there", NULL};
static const option elevation_option = {0, "elevation", "DEGREES", "its angle above the level",
                                        NULL};
static const option tour_option = {0, "tour", "FRAMES", "glide past the capture's cameras", NULL};
static const option views_option = {0, "views", "WHICH",
                                    "the dataset's views: all, training or held-out", NULL};
static const option dataparser_option = {
    0, "dataparser", "FILE", "the dataparser_transforms.json of a nerfstudio path", NULL};
static const option channels_option = {
    0, "channels", "LIST", "one or more of: colour, rgba, alpha, depth, float-depth or normal",
    NULL};
static const option format_option = {0, "format", "NAME", "of the frames: png, jpeg, ppm or mkv",
                                     NULL};
static const option quality_option = {0, "quality", "N", "of JPEG, from 1 to 100", NULL};
static const option fps_option = {0, "fps", "RATE", "frames in a second", NULL};
static const option depth_scale_option = {0, "depth-scale", "LENGTH",
                                          "what one step of 16-bit depth stands for", NULL};
static const option tint_levels_option = {0, "tint-levels", NULL,
                                          "give each level of detail a colour", NULL};
static const option shaded_option = {0, "shaded", NULL, "draw a mesh as lit clay", NULL};
static const option background_option = {0, "background", "COLOUR",
                                         "black, white, #RRGGBB, or R,G,B from 0 to 1", NULL};

const option *const render_options[] = {&cameras_option,     &orbit_option,
                                        &arc_option,         &centre_option,
                                        &radius_option,      &elevation_option,
                                        &tour_option,        &views_option,
                                        &ortho_option,       MAP_OPTIONS,
                                        &output_option,      &size_option,
                                        &background_option,  &no_sky_option,
                                        &channels_option,    &max_level_option,
                                        &tint_levels_option, &shaded_option,
                                        &format_option,      &quality_option,
                                        &fps_option,         &depth_scale_option,
                                        &dataparser_option,  &data_option,
                                        &downscale_option,   &accept_changed_data_option,
                                        &from_option,        &set_option,
                                        &device_option,      NULL};

enum {
    USUAL_JPEG_QUALITY = 92
};

/* A list of these ends with a NULL word. */
typedef struct choice {
    const char *word;
    int value;
} choice;

static const choice view_choices[] = {{"all", VIEWS_ALL},        {"training", VIEWS_TRAINING},
                                      {"train", VIEWS_TRAINING}, {"held-out", VIEWS_HELD_OUT},
                                      {"test", VIEWS_HELD_OUT},  {0}};
static const choice channel_choices[] = {{"colour", CHANNEL_COLOUR},
                                         {"color", CHANNEL_COLOUR},
                                         {"rgb", CHANNEL_COLOUR},
                                         {"rgba", CHANNEL_RGBA},
                                         {"alpha", CHANNEL_ALPHA},
                                         {"depth", CHANNEL_DEPTH},
                                         {"float-depth", CHANNEL_FLOAT_DEPTH},
                                         {"normal", CHANNEL_NORMAL},
                                         {0}};
static const choice format_choices[] = {{"png", FORMAT_PNG},  {"jpeg", FORMAT_JPEG},
                                        {"jpg", FORMAT_JPEG}, {"ppm", FORMAT_PPM},
                                        {"mkv", FORMAT_MKV},  {0}};

typedef struct plan {
    path_overrides given;
    uint32_t frames; /* of an orbit or a tour */
    orbit_wishes orbit;
    int views;
    trajectory traj;
    dataset *of_cameras; /* that the file of cameras belongs to, if any */
    film_params film;
} plan;

static bool choose(const option *opt, const choice *choices, const char *word, size_t length,
                   int *value, mote_error *err)
{
    for (; choices->word; choices++) {
        if (strlen(choices->word) == length && strncasecmp(choices->word, word, length) == 0) {
            *value = choices->value;
            return true;
        }
    }
    return option_refuse_choice(opt, word, length, err);
}

/* Leaves *value alone when the option was not given. */
static bool take_choice(const arguments *args, const option *opt, const choice *choices, int *value,
                        mote_error *err)
{
    const char *word = arguments_value(args, opt);
    return !word || choose(opt, choices, word, strlen(word), value, err);
}

static bool needs(const arguments *args, const option *opt, bool applies, const char *what,
                  mote_error *err)
{
    return applies || !arguments_value(args, opt) ||
           FAIL_USAGE(err, "--%s applies only with %s; leave it out, or give that", opt->name,
                      what);
}

static bool plan_orbit(const arguments *args, orbit_wishes *wishes, mote_error *err)
{
    const option *const all[] = {&arc_option, &centre_option, &radius_option, &elevation_option};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        TRY(needs(args, all[i], arguments_value(args, &orbit_option), "--orbit", err));
    const char *centre = arguments_value(args, &centre_option);
    edit point = {0};
    TRY(!centre || edit_parse(EDIT_ORIGIN, centre_option.name, centre, &point, err));
    *wishes =
        (orbit_wishes){centre, arguments_value(args, &elevation_option), .centre = point.vector};
    return arguments_real(args, &arc_option, 0.1, 360, &wishes->arc, err) &&
           arguments_real(args, &radius_option, 1e-9, 1e9, &wishes->radius, err) &&
           arguments_real(args, &elevation_option, -89, 89, &wishes->elevation, err);
}

static bool plan_source(const arguments *args, plan *job, mote_error *err)
{
    const option *const sources[] = {&cameras_option, &orbit_option, &tour_option, &views_option};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        count += arguments_value(args, sources[i]) != NULL;
    if (count != 1)
        return FAIL_USAGE(err, "the views need one source; give either --cameras FILE or --orbit "
                               "FRAMES, --tour FRAMES, --views WHICH or --ortho");
    bool has_file = arguments_value(args, &cameras_option);
    return arguments_count(args, &orbit_option, 1, TRAJECTORY_MAX_FRAMES, &job->frames, err) &&
           arguments_count(args, &tour_option, 1, TRAJECTORY_MAX_FRAMES, &job->frames, err) &&
           take_choice(args, &views_option, view_choices, &job->views, err) &&
           arguments_picture_size(args, &job->given.width, &job->given.height, err) &&
           arguments_real(args, &fps_option, TRAJECTORY_MIN_RATE, TRAJECTORY_MAX_RATE,
                          &job->given.rate, err) &&
           plan_orbit(args, &job->orbit, err) &&
           needs(args, &downscale_option, arguments_value(args, &views_option), "--views", err) &&
           needs(args, &dataparser_option, has_file, "--cameras", err);
}

static bool plan_channels(const arguments *args, film_params *film, mote_error *err)
{
    const char *list = arguments_value(args, &channels_option);
    size_t count = 0;
    for (const char *word = list ? list : "colour"; *(word += strspn(word, ", "));) {
        int channel = 0;
        size_t length = strcspn(word, ", ");
        TRY(choose(&channels_option, channel_choices, word, length, &channel, err));
        count += !film->wants[channel];
        film->wants[channel] = true;
        word += length;
    }
    if (!count || (count > 1 && !film->folder))
        return FAIL_USAGE(err, "--channels names %zu; name one, or several for a folder", count);
    if (film->wants[CHANNEL_COLOUR] && film->wants[CHANNEL_RGBA])
        return FAIL_USAGE(err, "colour and rgba would have the same files; choose one of them");
    if ((film->format == FORMAT_JPEG || film->format == FORMAT_MKV) && !film->wants[CHANNEL_COLOUR])
        return FAIL_USAGE(err,
                          "jpeg and mkv hold only the channel colour; use --format png or ppm");
    return true;
}

static bool names_a_video(const char *name)
{
    static const char *const endings[] = {".mp4", ".mkv", ".mov", ".webm", ".avi", ".gif"};
    return path_has_any_ending(name, endings, COUNT_OF(endings)) && !path_is_folder(name);
}

static bool plan_output(const arguments *args, film_params *film, mote_error *err)
{
    const char *place = arguments_value(args, &output_option);
    if (!place)
        return FAIL_USAGE(err, "no folder is named for the pictures; name one with -o");
    film->folder = strcmp(place, "-") == 0 ? NULL : place;
    if (!film->folder && isatty(STDOUT_FILENO))
        return FAIL_USAGE(err,
                          "-o - writes pictures, not text; pipe them into a program or a file");
    int format = film->folder                         ? FORMAT_PNG
                 : arguments_value(args, &fps_option) ? FORMAT_MKV
                                                      : FORMAT_PPM;
    TRY(take_choice(args, &format_option, format_choices, &format, err));
    film->format = (frame_format)format;
    if (film->folder && (format == FORMAT_MKV || names_a_video(place)))
        return FAIL_USAGE(err,
                          "-o names a folder for pictures; for a video, end the command with: "
                          "--format mkv -o - | ffmpeg -i - %s",
                          names_a_video(place) ? place : "film.mp4");
    return true;
}

static bool plan_film(const arguments *args, film_params *film, mote_error *err)
{
    const char *background = arguments_value(args, &background_option);
    double quality = USUAL_JPEG_QUALITY;
    TRY(plan_output(args, film, err) && plan_channels(args, film, err) &&
        arguments_real(args, &quality_option, 1, 100, &quality, err) &&
        arguments_real(args, &depth_scale_option, 1e-12, 1e12, &film->depth_scale, err));
    film->jpeg_quality = (int)quality;
    film->is_shaded = arguments_value(args, &shaded_option);
    film->levels.tints = arguments_value(args, &tint_levels_option);
    return arguments_level_count(args, &film->levels.count, err) &&
           needs(args, &quality_option, film->format == FORMAT_JPEG, "--format jpeg", err) &&
           needs(args, &depth_scale_option, film->wants[CHANNEL_DEPTH], "--channels depth", err) &&
           (!background || colour_parse(background, "--background", &film->background, err));
}

static bool leave_training_frame(const arguments *args, const mote_model *model, trajectory *traj,
                                 mote_error *err)
{
    const char *file = arguments_value(args, &dataparser_option);
    const char *named = arguments_value(args, &data_option);
    const char *dataset_path = named ? named : history_data_path(&model->scene->cfg, model->step);
    if (dataset_path[0] && !path_exists(dataset_path))
        return FAIL_DATA(err, "there is no dataset at %s; name its place with --data",
                         dataset_path);
    return dataparser_undo(file, dataset_path[0] ? dataset_path : NULL, traj, err);
}

/* A file of cameras has been read by now, so that a bad one is refused before a model is loaded. */
static bool list_cameras(const arguments *args, mote_model *model, plan *job, mote_error *err)
{
    data_source source = data_source_of(args);
    if (arguments_value(args, &views_option))
        return trajectory_of_views(model, &source, (view_choice)job->views, &job->given, &job->traj,
                                   err);
    if (arguments_value(args, &orbit_option))
        return trajectory_of_orbit(model, &source, job->frames, &job->orbit, &job->given,
                                   &job->traj, err);
    if (arguments_value(args, &tour_option))
        return trajectory_of_tour(model, &source, job->frames, &job->given, &job->traj, err);
    if (arguments_value(args, &dataparser_option))
        TRY(leave_training_frame(args, model, &job->traj, err));
    else if (source.dataset)
        TRY(model_open_data(model, &source, err));
    else if (job->of_cameras)
        TRY(model_align(model, job->of_cameras, err));
    if (job->traj.count)
        origin_report_apart(&model->log, "the model", model->scene->host.origin,
                            job->traj.cameras[0].position);
    return true;
}

static bool render_frames(const arguments *args, mote_model *model, const trajectory *traj,
                          film_params film, mote_error *err)
{
    if (!arguments_value(args, &background_option))
        film.background = traj->has_background ? traj->background
                          : film.mesh          ? (colour){1, 1, 1, 0}
                                      : run_config_background(&model->scene->cfg, model->step);
    if (traj->rate > 0 && film.format != FORMAT_MKV)
        announce(&model->log,
                 "these frames are to be played at %s a second, which only --format mkv records",
                 format_float((float)traj->rate).text);
    return film_render(model->scene, traj, &film, err);
}

/* A mesh stands in a model that has nothing else but a viewpoint. */
static bool render_mesh(const arguments *args, plan *job, mote_error *err)
{
    const option *const for_models[] = {&tour_option,       &views_option,     &data_option,
                                        &dataparser_option, &max_level_option, &tint_levels_option,
                                        &from_option,       &set_option};
    for (size_t i = 0; i < COUNT_OF(for_models); i++)
        if (arguments_value(args, for_models[i]))
            return FAIL_USAGE(err, "--%s does not apply to a mesh; use --orbit or --cameras alone",
                              for_models[i]->name);
    triangle_mesh mesh;
    mote_model *model = model_allocate(&args->log, err);
    TRY(model);
    job->film.mesh = &mesh;
    bool ok = mesh_file_read(args->operand, &mesh, &args->log, err);
    if (ok)
        scene_frame_mesh(model->scene, &mesh);
    ok = ok && (arguments_value(args, &cameras_option) || list_cameras(args, model, job, err)) &&
         render_frames(args, model, &job->traj, job->film, err);
    job->film.mesh = NULL;
    mesh_free(&mesh);
    mote_model_close(&model);
    return ok;
}

static bool render_model(const arguments *args, plan *job, mote_error *err)
{
    TRY(needs(args, &shaded_option, false, "a mesh", err));
    mote_model *model = model_of_arguments(args, err);
    bool ok = model && scene_check_levels(model->scene, job->film.levels, err) &&
              list_cameras(args, model, job, err) &&
              render_frames(args, model, &job->traj, job->film, err);
    mote_model_close(&model);
    return ok;
}

static bool render_film(const arguments *args, const mote_output *output, mote_error *err)
{
    const char *file = arguments_value(args, &cameras_option);
    plan job = {.film = {.report = output->report, .user = output->user}};
    bool is_mesh = mesh_file_is_recognised(args->operand, &(mesh_format){0});
    bool ok = plan_source(args, &job, err) && plan_film(args, &job.film, err) &&
              (!file ||
               trajectory_of_file(file, &job.given, &job.traj, &job.of_cameras, &args->log, err)) &&
              (is_mesh ? render_mesh : render_model)(args, &job, err);
    free(job.traj.cameras);
    dataset_close(&job.of_cameras);
    return ok;
}

bool render_job_run(const arguments *args, const mote_output *output, mote_error *err)
{
    if (arguments_value(args, &ortho_option))
        return map_job_run(args, output, err);
    const option *const of_maps[] = {MAP_OPTIONS};
    for (size_t i = 0; i < COUNT_OF(of_maps); i++)
        TRY(needs(args, of_maps[i], false, "--ortho", err));
    return render_film(args, output, err);
}
