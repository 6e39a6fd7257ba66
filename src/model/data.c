/* The photos that go with an opened model, and its scores on them. */
#include "model/model.h"

#include "base/alloc.h"
#include "run/history.h"
#include "run/resolve.h"

#include <string.h>

/* Opens a run's dataset as it was trained on, and checks that it is the same. */
static bool open_training_data(mote_model *model, config *cfg, const data_source *source,
                               run_data *data, mote_error *err)
{
    const mote_log *if_scored = data == model->data ? &model->log : NULL;
    data_check check = {model->step, text_string(&model->manifest), source->accept_changed_data,
                        &model->log};
    TRY(run_data_open(data, cfg, model->step, 1, if_scored, err) &&
        run_data_verify(data, cfg, &check, err));
    if (strcmp(text_string(&data->manifest), check.known_manifest) != 0)
        notice(&model->log, "the run may have trained on photos that this dataset holds out");
    return true;
}

static void count_trained_on(mote_model *model, const dataset *training)
{
    const dataset *scored = model->data->set;
    model->trained_on = 0;
    for (size_t i = 0; i < MIN(scored->view_count, training->view_count); i++)
        model->trained_on +=
            (scored->views[i].held_out || !scored->held_out_count) && !training->views[i].held_out;
}

static bool open_data_anew(mote_model *model, const data_source *source, mote_error *err)
{
    const config *cfg = &model->scene->cfg;
    run_data training = {0};
    bool ok = history_move_data(&model->trained_with, model->step,
                                history_data_path(cfg, model->step), err) &&
              open_training_data(model, &model->trained_with, source, &training, err) &&
              run_data_open(model->data, cfg, model->step, 1, &model->log, err);
    if (ok)
        count_trained_on(model, training.set);
    run_data_close(&training);
    return ok;
}

bool model_align(mote_model *model, const dataset *data, mote_error *err)
{
    device_scene *scene = model->scene;
    vec3 up = scene->viewpoint.up;
    TRY(model->step != BASE_STEP || !scene->method->splat_files ||
        scene->method->splat_files->align_to_dataset(scene->model, data, &scene->viewpoint, err));
    if (vec3_distance(scene->viewpoint.up, up) > 0)
        model->turned_back_to = scene->viewpoint.up;
    return true;
}

/* A model in other coordinates gives empty pictures, and nothing else would say why. */
static bool open_data_for_file(mote_model *model, mote_error *err)
{
    TRY(run_data_open(model->data, &model->scene->cfg, model->step, 1, &model->log, err) &&
        model_align(model, model->data->set, err));
    const viewpoint *view = &model->scene->viewpoint;
    const scene_frame *frame = &model->data->set->frame;
    double extent = vec3_length(vec3_sub(view->eye, view->focus)) + frame->radius;
    if (vec3_length(vec3_sub(view->focus, frame->focus)) > 100 * extent)
        notice(&model->log, "the model lies far from what the dataset's cameras see; if its "
                            "format lost its origin, export it as PLY");
    return true;
}

data_source data_source_of(const arguments *args)
{
    return (data_source){arguments_value(args, &data_option),
                         arguments_value(args, &accept_changed_data_option)};
}

bool model_open_data(mote_model *model, const data_source *source, mote_error *err)
{
    if (model->training) {
        count_trained_on(model, model->data->set);
        return !source->dataset ||
               FAIL_USAGE(err, "a model in training has only its own dataset; name none");
    }
    config *cfg = &model->scene->cfg;
    file_path place;
    if (source->dataset)
        TRY(path_absolute(&place, source->dataset, err) &&
            history_move_data(cfg, model->step, place.text, err));
    else if (!history_data_path(cfg, model->step)[0])
        return FAIL_USAGE(err, "a model file names no dataset; give one with --data");
    run_data_close(model->data);
    if (model->step == BASE_STEP)
        return open_data_for_file(model, err);
    if (model->trained_with.count)
        return open_data_anew(model, source, err);
    TRY(open_training_data(model, cfg, source, model->data, err));
    count_trained_on(model, model->data->set);
    return true;
}

bool model_open_data_for_surface(mote_model *model, const char *named, mote_error *err)
{
    const char *own = history_data_path(&model->scene->cfg, model->step);
    if (!named && (model->scene->host.cameras || !own[0]))
        return true;
    if (named || path_exists(own))
        return model_open_data(model, &(data_source){named, .accept_changed_data = true}, err);
    notice(&model->log, "the run's dataset is not at %s; for a better surface, name it with --data",
           own);
    return true;
}

bool model_score(mote_model *model, const data_source *source, const picture_folders *folders,
                 evaluation *result, mote_error *err)
{
    device_scene *scene = model->scene;
    uint32_t width;
    uint32_t height;
    *result = (evaluation){0};
    TRY(model_open_data(model, source, err));
    TRY(model->training || (resolve_for_data(scene, model->data->set, err) &&
                            resolve_report_deviations(scene, model->data->set, model->step, err)));
    if (!model->data->set->held_out_count)
        notice(&model->log, "no photos are held out, so these scores are for the training photos");
    else if (model->trained_on)
        notice(&model->log,
               "the run trained on %zu of the %zu photos that are scored, so these scores are not "
               "held out",
               model->trained_on, model->data->set->held_out_count);
    run_data_largest(model->data, model->data->downscale, &width, &height);
    scene_expect_pictures(scene, width, height);
    TRY(evaluate(scene, model->data, model->step, folders, result, err));
    if (!result->count)
        return FAIL_DATA(
            err, "the masks leave no pixel of the photos to score; pass -s data.masks=invert if "
                 "they are drawn the other way round, or -s data.masks=ignore");
    if (result->masked_count)
        notice(&model->log, "%zu of the photos are wholly masked, and are not scored",
               result->masked_count);
    return true;
}
