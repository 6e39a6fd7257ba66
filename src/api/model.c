/* The calls of mote.h that take a model. model/ opens and closes it. */
#include "model/model.h"
#include "api/camera.h"
#include "api/splats.h"
#include "api/watch.h"
#include "base/alloc.h"
#include "film/frame.h"
#include "methods/splat/splat.h"
#include "run/guard.h"
#include "run/metrics.h"
#include "run/protocol.h"
#include "run/surface.h"

/* Describing. */

static double training_seconds(const mote_model *model)
{
    if (model->training)
        return model->training->progress.seconds;
    run_folder run;
    mote_progress logged;
    mote_error ignored;
    bool is_known = model->step != BASE_STEP && run_folder_name(&run, model->path.text, &ignored) &&
                    metrics_read_to(run.metrics.text, model->step, NULL, &logged, &ignored) &&
                    logged.step >= 0;
    return is_known ? logged.seconds : NAN;
}

const mote_model_info *mote_model_describe(mote_model *model, mote_error *err)
{
    const device_scene *scene = model->scene;
    model_results *kept = &model->results;
    words_free(&kept->settings);
    kept->file = model->path;
    if (!run_config_list(&scene->cfg, model->step, &kept->settings, err) ||
        (model->step != BASE_STEP &&
         !path_join(&kept->file, model->path.text, scene->method->model_file, err)))
        return NULL;
    kept->info = (mote_model_info){scene->method->name,
                                   scene->host.registry.rows,
                                   scene->method->size_unit,
                                   model->step,
                                   training_seconds(model),
                                   path_is_file(kept->file.text) ? kept->file.text : NULL,
                                   (const char *const *)kept->settings.items};
    return &kept->info;
}

/* Splats. */

mote_model *mote_model_create(const mote_splats *splats, const mote_device_params *params,
                              mote_error *err)
{
    splat_cloud cloud;
    if (!public_splats_read(splats, &cloud, err))
        return NULL;
    return model_of_cloud(&cloud, params ? params : &(mote_device_params){0}, err);
}

static bool fetch_splats(mote_model *model, splat_cloud *cloud, mote_error *err)
{
    const method_type *method = model->scene->method;
    if (!method->offer_splats)
        return FAIL_USAGE(err, "the method %s has no splats; train with -m splat or -m octree",
                          method->name);
    splat_source splats;
    return watch_make_room(model, err) &&
           method->offer_splats(model->scene->model, &(level_choice){0}, &splats, err) &&
           splat_cloud_create(cloud, &splats.header, err) &&
           splats.fetch(splats.user, 0, cloud, err);
}

mote_splats *mote_model_splats(mote_model *model, mote_error *err)
{
    model_results *kept = &model->results;
    splat_cloud_free(&kept->cloud);
    if (!fetch_splats(model, &kept->cloud, err))
        return NULL;
    kept->splats = public_splats_of(&kept->cloud);
    return &kept->splats;
}

bool mote_model_set_splats(mote_model *model, const mote_splats *splats, mote_error *err)
{
    if (model->training || model->scene->method != &splat_method)
        return FAIL_USAGE(err, "the splats of %s%s cannot be set; create a new model from them",
                          model->training ? "a model in training" : "the method ",
                          model->training ? "" : model->scene->method->name);
    splat_cloud cloud;
    return public_splats_read(splats, &cloud, err) &&
           splat_replace(model->scene->model, &cloud, err);
}

/* Drawing. */

mote_camera mote_model_camera(const mote_model *model, double share, uint32_t width,
                              uint32_t height)
{
    camera inner = scene_orbit_camera(model->scene, share, width, height);
    return public_camera_of(&inner);
}

bool mote_model_render(mote_model *model, const mote_camera *lens, const float background[3],
                       float *pixels, mote_error *err)
{
    camera cam;
    TRY(public_camera_read(lens, &cam, err) && watch_make_room(model, err));
    device_scene *scene = model->scene;
    colour behind = run_config_background(&scene->cfg, model->step);
    if (background)
        behind = (colour){background[0], background[1], background[2], 0};
    const planes *drawn = scene_render(scene, &(render_request){&cam, .background = behind}, err);
    return drawn && planes_read(scene->host.dev, drawn, 4, pixels, err);
}

static void copy_surface(const drawn_frame *frame, float *depths, float *normals)
{
    for (size_t y = 0, at = 0; y < frame->height; y++) {
        for (size_t x = 0; x < frame->width; x++, at++) {
            float depth = frame_depth_at(frame, x, y);
            if (depths)
                depths[at] = depth;
            if (normals)
                vec3_store(depth > 0 ? frame_normal_at(frame, x, y) : (vec3){0}, normals + 3 * at);
        }
    }
}

bool mote_model_render_surface(mote_model *model, const mote_camera *lens, float *depths,
                               float *normals, mote_error *err)
{
    camera cam;
    TRY(public_camera_read(lens, &cam, err) && watch_make_room(model, err));
    device *dev = model->scene->host.dev;
    const planes *drawn = scene_render(
        model->scene, &(render_request){&cam, .wants_depth = true, .wants_median = true}, err);
    drawn_frame frame = {0};
    bool ok = drawn && frame_fetch_depth(&frame, dev, drawn, err) &&
              (!normals || frame_fetch_normals(&frame, dev, drawn, &cam, err));
    if (ok)
        copy_surface(&frame, depths, normals);
    frame_free(&frame);
    return ok;
}

/* Scoring and exporting. */

/* The dataset may be NULL. */
static guard *guard_outputs_of(const mote_model *model, const char *dataset_path, mote_error *err)
{
    word_list inputs = {0};
    if (model->path.text[0])
        words_add(&inputs, "%s", model->path.text);
    if (dataset_path)
        words_add(&inputs, "%s", dataset_path);
    return guard_begin(GUARD_THREAD, inputs, err);
}

static bool keep_rules(mote_model *model, mote_error *err)
{
    const device_scene *scene = model->scene;
    model_results *kept = &model->results;
    protocol_setting used[PROTOCOL_SETTINGS];
    TRY(protocol_list_settings(&scene->cfg, model->step, model->data->set,
                               method_fixed_background(&scene->host), used, err));
    for (size_t i = 0; i < PROTOCOL_SETTINGS; i++) {
        words_add(&kept->rules, "%s=%s", used[i].name, used[i].value);
        if (used[i].deviates)
            words_add(&kept->departures, "%s", used[i].name);
    }
    return words_check(&kept->rules, err) && words_check(&kept->departures, err);
}

static mote_score score_of(const char *name, const camera *cam, scores values, int64_t drawn)
{
    return (mote_score){name,        cam->width,     cam->height,    values.psnr,
                        values.ssim, values.cc_psnr, values.cc_ssim, drawn};
}

static bool keep_scores(mote_model *model, const evaluation *result, mote_error *err)
{
    static const char *const none[] = {NULL};
    model_results *kept = &model->results;
    const dataset *data = model->data->set;
    kept->views = allocate(result->count, sizeof *kept->views, err);
    for (size_t i = 0; i < result->count; i++)
        words_add(&kept->view_names, "%s", result->views[i].view->name);
    TRY(kept->views && words_check(&kept->view_names, err) && keep_rules(model, err));
    for (size_t i = 0; i < result->count; i++) {
        const view_score *own = &result->views[i];
        kept->views[i] = score_of(kept->view_names.items[i], &own->view->camera, own->own,
                                  model->scene->method->read_drawn ? (int64_t)own->drawn : -1);
    }
    kept->scores =
        (mote_scores){score_of("mean", &(camera){0}, result->mean, -1),
                      kept->views,
                      result->count,
                      data->held_out_count && !model->trained_on,
                      model->trained_on,
                      (const char *const *)kept->rules.items,
                      kept->departures.count ? (const char *const *)kept->departures.items : none};
    return true;
}

const mote_scores *mote_model_score(mote_model *model, const mote_score_params *params,
                                    mote_error *err)
{
    model_forget_scores(model);
    guard *outputs = guard_outputs_of(model, params->dataset, err);
    evaluation result = {0};
    bool ok = outputs && watch_make_room(model, err) &&
              model_score(model, &(data_source){params->dataset, params->accept_changed_data},
                          &(picture_folders){params->images, params->pairs}, &result, err) &&
              keep_scores(model, &result, err);
    free(result.views);
    guard_end(&outputs);
    return ok ? &model->results.scores : NULL;
}

static bool export_surface(mote_model *model, const char *file, const char *format, mote_error *err)
{
    surface_options options = {0};
    TRY(surface_format_choose(file, format, &options.format, err) &&
        model_open_data_for_surface(model, NULL, err));
    options.is_textured = mesh_format_holds_texture(options.format, file);
    return scene_export_surface(
        &(scene_surface){model->scene, model->step, .data = model->data->set}, options, file, err);
}

bool mote_model_export(mote_model *model, const char *file, const char *format, mote_error *err)
{
    guard *outputs = guard_outputs_of(model, NULL, err);
    bool ok = outputs && watch_make_room(model, err) &&
              (names_surface(model->scene->method, file, format)
                   ? export_surface(model, file, format, err)
                   : method_export(&model->scene->host, file, format, err));
    guard_end(&outputs);
    return ok;
}
