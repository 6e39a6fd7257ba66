/* Choosing the photos of a step, on one rank or several, and handing them to its driver. */
#include "base/alloc.h"
#include "base/system.h"
#include "device/spares.h"
#include "run/history.h"
#include "train/step.h"
#include "train/surface_step.h"
#include "train/trainer.h"

static bool train_on_rays(trainer *run, training_step *step, mote_error *err)
{
    method_host *host = &run->scene.host;
    TRY(run_data_hold(&run->data, step->seed, step->views_seen, host->settings.photos_per_step,
                      err));
    step->photos = run->data.held;
    step->photo_count = run->data.held_count;
    run->is_mid_update = true;
    TRY(step_gradients(host, step, err));
    step_update(host, step);
    return true;
}

static training_step view_of(trainer *run, const training_step *step, uint32_t slot)
{
    training_step view = *step;
    view.slot = slot;
    view.views_seen += slot;
    view.view = run_data_place(&run->data, view.seed, view.views_seen);
    view.cam = &run->data.set->views[run->data.training_views[view.view]].camera;
    size_t next = (size_t)view.view + 1;
    view.next_cam = next < run->data.training_count
                        ? &run->data.set->views[run->data.training_views[next]].camera
                        : NULL;
    return view;
}

static bool decode_photo(const run_data *data, training_step *view, mote_error *err)
{
    if (!view->photo)
        view->photo = photo_cache_acquire(data->photos, data->training_views[view->view], err);
    return view->photo;
}

static bool acquire_photo(trainer *run, training_step *view, mote_error *err)
{
    method_host *host = &run->scene.host;
    TRY(!sky_needs_pixels(&host->imaging.sky, view->view) || decode_photo(&run->data, view, err));
    TRY(surface_step_acquire(host, &run->data, view, err));
    TRY(resident_photos_acquire(&run->residents, host, &run->data, view->view,
                                &view->resident_photo, err));
    return view->resident_photo || decode_photo(&run->data, view, err);
}

static void release_photo(trainer *run, training_step *view)
{
    buffer_finish_uploads(run->scene.host.dev);
    if (view->photo)
        photo_cache_release(run->data.photos, run->data.training_views[view->view]);
    surface_step_release(&run->data, view);
    resident_photos_release(&run->residents);
    view->photo = NULL;
    view->resident_photo = NULL;
}

static bool view_gradients(trainer *run, training_step *view, mote_error *err)
{
    if (!run->comm)
        run_data_look_ahead(&run->data, view->seed, view->views_seen);
    bool ok = acquire_photo(run, view, err);
    /* A view on its own adds to the loss's totals at once. */
    run->is_mid_update = ok && view->batch <= 1;
    ok = ok && step_gradients(&run->scene.host, view, err);
    release_photo(run, view);
    return ok;
}

static bool train_on_view(trainer *run, training_step *view, mote_error *err)
{
    TRY(view_gradients(run, view, err));
    step_update(&run->scene.host, view);
    return true;
}

/* Assigns the batch that follows so many views, and starts decoding this rank's photos. */
static bool assign(trainer *run, uint64_t views_seen, uint32_t *views, uint32_t *owners,
                   mote_error *err)
{
    uint32_t count = run->scene.host.batch;
    for (uint32_t slot = 0; slot < count; slot++)
        views[slot] = run_data_place(&run->data, (uint64_t)run->train.seed, views_seen + slot);
    TRY(balancer_assign(&run->balancer, views, count, run->comm->size, owners, err));
    for (uint32_t slot = 0; slot < count; slot++)
        if (owners[slot] == run->comm->rank && !run->data.is_on_device[views[slot]])
            photo_cache_prefetch(run->data.photos, run->data.training_views[views[slot]]);
    return true;
}

static bool render_own_views(trainer *run, mote_error *err)
{
    view_batch *batch = &run->batch;
    for (uint32_t slot = 0; slot < batch->count; slot++) {
        if (!batch_is_own(batch, slot))
            continue;
        double started = system_seconds();
        TRY(view_gradients(run, &batch->views[slot], err) && batch_collect(batch, slot, err));
        batch->times[slot] = (int64_t)(1e6 * (system_seconds() - started));
    }
    return true;
}

static bool render_among_ranks(trainer *run, mote_error *err)
{
    uint32_t count = run->batch.count;
    uint64_t seen = run->batch.views[0].views_seen;
    uint32_t *views = allocate(count, 3 * sizeof *views, err);
    TRY(views);
    /* The second assignment only prefetches the next step's photos. The wait keeps the last update
     * out of the times. */
    bool ok = assign(run, seen, views, run->batch.owners, err) &&
              assign(run, seen + count, views + count, views + 2 * (size_t)count, err) &&
              device_wait(run->scene.host.dev, err) && render_own_views(run, err) &&
              batch_allgather(&run->batch, err);
    if (ok)
        balancer_record(&run->balancer, views, run->batch.times, count);
    free(views);
    return ok;
}

static bool train_on_batch(trainer *run, const training_step *step, mote_error *err)
{
    TRY(batch_begin(&run->batch, &run->scene.host, run->comm, step->batch, err));
    for (uint32_t slot = 0; slot < step->batch; slot++)
        run->batch.views[slot] = view_of(run, step, slot);
    TRY((run->comm ? render_among_ranks : render_own_views)(run, err));
    run->is_mid_update = true;
    batch_update(&run->batch);
    return true;
}

/* A quarter of what the model would leave after the largest refinement. Photos take the rest. */
static uint64_t room_for_spares(const trainer *run)
{
    const method_host *host = &run->scene.host;
    if (device_family(host->dev) == FAMILY_CPU || run->scene.method->rays || run->is_timed)
        return 0;
    uint64_t budget = MIN(host->memory.budget, budget_for_device(device_facts(host->dev)));
    uint64_t needed = budget_expected(&host->costs, size_mul(host->registry.rows, 3));
    return (budget - MIN(budget, needed)) / 4;
}

bool trainer_step(trainer *run, mote_error *err)
{
    device_scene *scene = &run->scene;
    run_progress progress = history_progress(&scene->cfg, run->step);
    training_step step = {.index = run->is_timed ? run->step : scene->views_seen,
                          .number = run->step,
                          .progress = progress.now,
                          .furthest_progress = progress.furthest,
                          .batch = scene->host.batch,
                          .seed = (uint64_t)run->train.seed,
                          .views_seen = (uint64_t)scene->views_seen,
                          .training_views = run->data.training_count,
                          .scene_radius = run->data.set->frame.radius,
                          .overlap = run->data.set->frame.overlap,
                          .is_timed = run->is_timed};
    spares_allow(scene->host.dev, room_for_spares(run));
    if (scene->method->rays) {
        TRY(train_on_rays(run, &step, err));
    } else {
        step = view_of(run, &step, 0);
        TRY(step.batch > 1 ? train_on_batch(run, &step, err) : train_on_view(run, &step, err));
    }
    TRY(scene->method->refine(scene->model, &step, err));
    /* So the device does not idle while the host gets the next photo. */
    device_flush(scene->host.dev);
    TRY(imaging_refit_sky(&scene->host.imaging, scene->views_seen, scene->views_seen + step.batch,
                          err));
    run->is_mid_update = false;
    scene->views_seen += step.batch;
    run->step++;
    return true;
}
