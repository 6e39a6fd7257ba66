#include "train/surface_step.h"

#include "base/alloc.h"
#include "base/random.h"
#include "cl/raster/layout.h"
#include "methods/schedule.h"

/* The baseline, over the distance to the scene, that tells depth well and still looks alike. */
#define BEST_BASELINE 0.2
/* The cosine between two cameras' axes, below which they share too little. */
#define LEAST_ALIGNMENT 0.6

enum {
    NEIGHBOURS = 4,
    VIEWS_PER_MATCH = 3, /* the others go without a neighbour, which would double their cost */
};

static surface_terms scheduled_terms(const method_host *host, const training_step *step)
{
    const step_settings *settings = &host->settings;
    surface_terms terms = method_surface_terms(host);
    if (schedule_position(settings->schedule_steps, settings->scale_schedule, step) <
        settings->surface_from)
        terms.normal = terms.multi_view = 0;
    return terms;
}

/* Infinite for a camera that cannot serve. */
static double unsuitability(const camera *own, const camera *other, const scene_frame *frame)
{
    double alignment = vec3_dot(own->forward, other->forward);
    double distance = fmax(vec3_distance(own->position, frame->focus), frame->radius / 2);
    double baseline =
        vec3_length(vec3_reject(vec3_sub(other->position, own->position), own->forward));
    double apart = vec3_distance(other->position, own->position);
    double best = BEST_BASELINE * distance;
    return alignment < LEAST_ALIGNMENT || baseline == 0
               ? INFINITY
               : (best / baseline + apart / best) / (alignment * alignment * alignment * alignment);
}

/* One of the few best, at random. False if there is none. */
static bool choose_neighbour(const run_data *data, const training_step *view, uint32_t *place)
{
    struct candidate {
        double cost;
        uint32_t place;
    } best[NEIGHBOURS + 1];
    uint32_t count = 0;
    for (uint32_t i = 0; i < data->training_count; i++) {
        double cost = unsuitability(view->cam, &data->set->views[data->training_views[i]].camera,
                                    &data->set->frame);
        if (isinf(cost))
            continue;
        uint32_t at = count;
        for (; at > 0 && best[at - 1].cost > cost; at--)
            best[at] = best[at - 1];
        best[at] = (struct candidate){cost, i};
        count = MIN(count + 1, NEIGHBOURS);
    }
    TRY(count);
    *place =
        best[random_below(random_key(view->seed, view->views_seen, "neighbour"), 0, count)].place;
    return true;
}

bool surface_step_acquire(method_host *host, run_data *data, training_step *view, mote_error *err)
{
    surface_terms terms = scheduled_terms(host, view);
    posed_photo *neighbour = &view->neighbour;
    TRY(method_load_depths(host, data->set, data->photos, err));
    if (terms.depth > 0 && host->depths.maps[view->view].pixels)
        view->sensed = &host->depths.maps[view->view];
    if (terms.multi_view == 0 || view->views_seen % VIEWS_PER_MATCH ||
        !choose_neighbour(data, view, &neighbour->place))
        return true;
    size_t index = data->training_views[neighbour->place];
    neighbour->cam = &data->set->views[index].camera;
    return (neighbour->photo = photo_cache_acquire(data->photos, index, err));
}

void surface_step_release(run_data *data, training_step *view)
{
    if (view->neighbour.photo)
        photo_cache_release(data->photos, data->training_views[view->neighbour.place]);
    view->neighbour = (posed_photo){0};
    view->sensed = NULL;
}

surface_terms surface_step_terms(const method_host *host, const training_step *step)
{
    surface_terms terms = scheduled_terms(host, step);
    terms.depth = step->sensed ? terms.depth : 0;
    terms.multi_view = step->neighbour.photo ? VIEWS_PER_MATCH * terms.multi_view : 0;
    return terms;
}

bool surface_step_begin(method_host *host, const training_step *step, uint32_t factor,
                        colour background, mote_error *err)
{
    const posed_photo *given = &step->neighbour;
    surface_loss *loss = &host->surface_loss;
    planes_resize(host->dev, &host->loss.d_picture, host->loss.target.width,
                  host->loss.target.height, FIRST_EXTRA_PLANE + PLANE_CHANNELS);
    if (!given->photo)
        return true;
    factor = camera_usable_factor(given->cam, factor);
    camera posed = imaging_camera(&host->imaging, given->place, given->cam, step->scene_radius);
    camera cam = camera_reduced(&posed, factor);
    photo_mask mask = planes_from_photo(host->dev, &loss->neighbour_photo, given->photo,
                                        box_filter(factor), background, &loss->neighbour_bytes);
    const planes *render = host->method->render(
        host->model, &(render_request){&cam, .step = step, .wants_planes = true}, err);
    TRY(render);
    surface_loss_set_neighbour(host->dev, loss,
                               &(surface_picture){&cam, render, &loss->neighbour_photo, &mask});
    return true;
}

void surface_step_differentiate(method_host *host, const training_step *step, const camera *cam,
                                const planes *render)
{
    surface_picture picture = {cam, render, &host->loss.target, &host->loss.mask};
    surface_loss_differentiate(
        host->dev, &host->surface_loss, &picture, surface_step_terms(host, step), step->sensed,
        (uint32_t)random_key(step->seed, step->views_seen, "matches"), &host->loss.d_picture);
}
