#include "api/watch.h"

#include "model/model.h"

static void on_open(void *user, trainer *run)
{
    mote_model *model = ((model_watch *)user)->model;
    model->training = run;
    model->scene = &run->scene;
    model->data = &run->data;
    model->path = run->folder->root;
    model->editions++;
}

bool watch_make_room(mote_model *model, mote_error *err)
{
    if (!model->training || model->has_own_scratch)
        return true;
    /* A failure of the step must not pass for the watcher's, which is forgiven. */
    TRY(device_wait(model->scene->host.dev, err));
    model->scene->method->free_scratch(model->scene->model);
    model->has_own_scratch = true;
    return true;
}

static mote_action before_step(void *user, trainer *run)
{
    const model_watch *watch = user;
    device_scene *scene = &run->scene;
    const memory_costs costs = scene->host.costs;
    watch->model->step = run->step;
    mote_action action = watch->host->watch(watch->user, watch->model);
    if (watch->model->has_own_scratch) {
        scene->method->free_scratch(scene->model);
        if (scene->method->free_caches)
            scene->method->free_caches(scene->model);
        device_clear_memory_error(scene->host.dev);
        scene->host.costs = costs;
        watch->model->has_own_scratch = false;
    }
    return action;
}

static bool survive_failed_save(void *user, const mote_error *cause)
{
    const model_watch *watch = user;
    return watch->host->survive_failed_save && watch->host->survive_failed_save(watch->user, cause);
}

bool watch_begin(model_watch *watch, const mote_host *host, const mote_train_params *params,
                 mote_error *err)
{
    *watch = (model_watch){{on_open, before_step, survive_failed_save, watch},
                           host,
                           params->user,
                           model_allocate(&params->log, err)};
    return watch->model;
}
