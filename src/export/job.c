#include "export/job.h"

#include "base/alloc.h"
#include "export/convert.h"
#include "export/surface_output.h"
#include "film/clearance.h"
#include "model/model.h"
#include "run/checkpoint.h"
#include "run/config.h"
#include "run/export.h"
#include "run/surface.h"

#include <inttypes.h>

static const option format_option = {
    0, "format", "NAME",
    "of the file: safetensors, npz, obj, stl, points, html, " SPLAT_FORMAT_NAMES, NULL};

/* Those that shape the output, beyond its name and format. */
#define SPLAT_OPTIONS SPLAT_SHAPING_OPTIONS, &keep_coordinates_option, &max_level_option
#define SHAPING_OPTIONS SPLAT_OPTIONS, SURFACE_OPTIONS

const option *const export_options[] = {&output_option,
                                        &format_option,
                                        SHAPING_OPTIONS,
                                        &set_option,
                                        &from_option,
                                        &device_option,
                                        NULL};

typedef enum export_type {
    EXPORT_OWN_FILE,
    EXPORT_SPLATS,
    EXPORT_SURFACE,
} export_type;

/* It must not move once planned. */
typedef struct plan {
    export_type type;
    const char *file, *format;
    splat_output splats; /* or only the edits of a surface */
    level_choice levels;
    surface_options surface;
} plan;

static bool refuse_option(const option *opt, const char *output, mote_error *err)
{
    return FAIL_USAGE(err, "--%s does not apply to %s; leave it out", opt->name, output);
}

static bool refuse_others(const arguments *args, const option *const *allowed, const char *output,
                          mote_error *err)
{
    for (const option *const *shaping = OPTIONS(SHAPING_OPTIONS); *shaping; shaping++)
        if (arguments_value(args, *shaping) && !option_is_among(*shaping, allowed))
            return refuse_option(*shaping, output, err);
    return true;
}

static bool refuse_surface_options(const arguments *args, mote_error *err)
{
    return refuse_others(args, OPTIONS(SPLAT_OPTIONS), "splats", err) ||
           FAIL_USAGE(err, "%s, or add --mesh", err->message);
}

static bool wants_surface(const arguments *args, const method_type *method)
{
    const char *file = arguments_value(args, &output_option);
    return arguments_value(args, &mesh_option) ||
           (file && names_surface(method, file, arguments_value(args, &format_option)));
}

static bool mention_authors_format(const method_type *method, mote_error *err)
{
    return method->authors_format && FAIL_USAGE(err, "%s; the method %s also writes .%s",
                                                err->message, method->name, method->authors_format);
}

static bool plan_surface(plan *job, const arguments *args, const method_type *method,
                         mote_error *err)
{
    TRY(surface_format_choose(job->file, job->format, &job->surface.format, err) ||
        mention_authors_format(method, err));
    const char *output = job->surface.format == MESH_FORMAT_POINTS ? "a point cloud" : "a mesh";
    for (const option *const *shaping = OPTIONS(SHAPING_OPTIONS); *shaping; shaping++)
        if (arguments_value(args, *shaping) && !surface_takes_option(&job->surface, *shaping))
            return refuse_option(*shaping, output, err);
    return surface_plan(&job->surface, &job->splats, args, err);
}

/* Free the plan's splats either way. */
static bool plan_export(plan *job, const arguments *args, const method_type *method,
                        mote_error *err)
{
    *job = (plan){.file = arguments_value(args, &output_option),
                  .format = arguments_value(args, &format_option)};
    if (wants_surface(args, method)) {
        job->type = EXPORT_SURFACE;
        return plan_surface(job, args, method, err);
    }
    if ((method->own_format && names_own_model_file(job->file, job->format)) ||
        names_authors_file(method, job->file, job->format)) {
        job->type = EXPORT_OWN_FILE;
        return refuse_others(args, OPTIONS(&keep_coordinates_option), "a model's own file", err);
    }
    job->type = EXPORT_SPLATS;
    return refuse_surface_options(args, err) && splat_output_plan(&job->splats, args, err) &&
           arguments_level_count(args, &job->levels.count, err);
}

/* The method, found without a device. NULL if that fails; opening the model then says why. */
static const method_type *expect_method(const char *path, const run_folder *run)
{
    if (!run)
        return method_of_file(path);
    mote_error ignored;
    config cfg = {0};
    bool is_known = checkpoint_read_history(&(checkpoint){0}, run, &cfg, NULL, &ignored);
    const method_type *method = is_known ? run_config_method(&cfg) : NULL;
    config_free(&cfg);
    return method;
}

/* Refuses wrong options before the slow opening of a device and a model. */
static bool check_before_opening(const arguments *args, const run_folder *run, mote_error *err)
{
    if (!arguments_value(args, &output_option))
        return FAIL_USAGE(err, "no file is named for the model; name one with -o");
    if (arguments_value(args, &input_axes_option) && (run || !names_splats(args->operand)))
        return FAIL_USAGE(err, "--input-axes is for splat files, and %s is not one; leave it out",
                          args->operand);
    const method_type *method = expect_method(args->operand, run);
    plan job = {0};
    bool ok = !method || plan_export(&job, args, method, err);
    splat_output_free(&job.splats);
    return ok;
}

static bool write_splats(plan *job, mote_model *model, const char *name, mote_error *err)
{
    device_scene *scene = model->scene;
    const page_output *web = &job->splats.web;
    bool needs_view = web->is_wanted && web->page.chosen_view.field_of_view == 0;
    splat_source splats;
    TRY(scene_check_levels(scene, job->levels, err) &&
        (!needs_view || scene_find_clear_eye(scene, &scene->viewpoint.eye, err)) &&
        export_offer_splats(scene, model->step, &job->levels, job->splats.options.format, &splats,
                            err));
    splats.name = name;
    job->splats.photos.model = model;
    page_output_follow_model(&job->splats.web, scene, model->step);
    return splat_output_deliver(&job->splats, &splats, 1, err);
}

static bool write_model(plan *job, const arguments *args, mote_model *model,
                        const mote_output *output, mote_error *err)
{
    if (job->type == EXPORT_OWN_FILE)
        return method_export(&model->scene->host, job->file, job->format, err);
    return job->type == EXPORT_SPLATS ? write_splats(job, model, args->operand, err)
                                      : surface_deliver(&job->surface, args, model, output, err);
}

/* Warns that the checkpoint of an unfinished run is not its final model. */
static void mention_step(const mote_model *model, const char *run)
{
    int64_t steps = SETTINGS(&model->scene->cfg, model->step, train).steps;
    if (model->step != BASE_STEP && model->step < steps)
        notice(&model->log,
               "%s is unfinished; this is its checkpoint at step %" PRId64 " of %" PRId64, run,
               model->step, steps);
}

static bool export_model(const arguments *args, const mote_output *output, mote_error *err)
{
    mote_model *model = model_of_arguments(args, err);
    TRY(model);
    plan job;
    bool ok = plan_export(&job, args, model->scene->method, err) &&
              write_model(&job, args, model, output, err);
    if (ok && !arguments_value(args, &from_option))
        mention_step(model, args->operand);
    splat_output_free(&job.splats);
    mote_model_close(&model);
    return ok;
}

bool export_job_run(const arguments *args, const mote_output *output, mote_error *err)
{
    run_folder folder;
    TRY(run_folder_name(&folder, args->operand, err));
    /* A run's folder that also holds a loose SOG counts as a run. */
    bool is_run = arguments_value(args, &from_option) || run_folder_holds_run(&folder);
    /* Splat files are converted on the host: a device would drop harmonics of degree 4. */
    if (!is_run && names_splats(args->operand) && !wants_surface(args, *all_methods)) {
        if (args->setting_count || arguments_value(args, &max_level_option))
            return FAIL_USAGE(err, "%s is a splat file, with no settings or levels; give neither",
                              args->operand);
        return refuse_surface_options(args, err) && convert_job_run(args, err);
    }
    return check_before_opening(args, is_run ? &folder : NULL, err) &&
           export_model(args, output, err);
}
