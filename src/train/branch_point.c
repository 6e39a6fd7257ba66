#include "train/branch_point.h"

#include "run/history.h"

#define SHARE_OF_GROWTH 0.75

static bool is_growing(const device_scene *scene, double progress, double views)
{
    return scene->method->is_growing &&
           scene->method->is_growing(
               scene->model, &(training_step){.index = (int64_t)views, .progress = progress});
}

/* It follows from the settings alone, so a resumed run finds the same checkpoint. */
static bool is_early(const trainer *run, int64_t step)
{
    const device_scene *scene = &run->scene;
    double progress = history_progress(&scene->cfg, step).now / SHARE_OF_GROWTH;
    double views = (double)(step * run->train.batch) / SHARE_OF_GROWTH;
    return progress <= 1 && (!is_growing(scene, 0, 0) || is_growing(scene, progress, views));
}

bool branch_point_is_due(const trainer *run)
{
    int64_t interval = run->train.log_every;
    return run->checkpoints.keep_early && run->checkpoints.every && run->step % interval == 0 &&
           is_early(run, run->step) && !is_early(run, run->step + interval);
}

int64_t branch_point_among(const trainer *run, const step_list *saved)
{
    for (size_t i = saved->count; run->checkpoints.keep_early && i-- > 0;)
        if (is_early(run, saved->steps[i]))
            return saved->steps[i];
    return -1;
}
