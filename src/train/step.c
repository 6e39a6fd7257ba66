#include "train/step.h"

#include "base/alloc.h"
#include "base/random.h"
#include "methods/schedule.h"
#include "train/surface_step.h"

static uint64_t key_for(const training_step *step, const char *purpose)
{
    return random_key(step->seed, step->views_seen, purpose);
}

static bool has_random_background(const method_host *host)
{
    return host->settings.background == BACKGROUND_RANDOM;
}

static camera sampled_camera(const camera *full, photo_sampling sampling)
{
    camera cam = camera_reduced(full, sampling.step);
    double centred = (sampling.step - sampling.box) / 2.0;
    cam.cx += (centred - sampling.left) / sampling.step;
    cam.cy += (centred - sampling.top) / sampling.step;
    return cam;
}

static bool picture_gradients(method_host *host, const training_step *step, mote_error *err)
{
    photo_sampling sampling = step_sampling(&host->settings, step, host->registry.rows);
    colour background = step_background(host->settings.background, step);
    loss_set_target(&host->loss, step->photo, step->resident_photo, sampling, background);

    bool has_surface = surface_terms_apply(surface_step_terms(host, step));
    TRY(!has_surface || surface_step_begin(host, step, sampling.step, background, err));

    camera posed = host_camera(host, step), cam = sampled_camera(&posed, sampling);
    const planes *render =
        host->method->render(host->model,
                             &(render_request){&cam, background, .step = step,
                                               .pixel_stride = sampling.step / sampling.box,
                                               .wants_planes = has_surface},
                             err);
    TRY(render);
    rendered_photo photo = {{step->view, step->cam, step->photo},
                            &cam,
                            render,
                            background,
                            has_random_background(host),
                            &host->loss.target,
                            &host->loss.mask,
                            step->index + step->slot};
    const planes *exposed = imaging_expose(&host->imaging, &photo, &host->loss.d_picture);
    loss_of_picture(&host->loss, exposed, step->batch > 1);
    if (host->settings.robust_loss)
        loss_fade_outliers(&host->loss, exposed);
    imaging_expose_backward(&host->imaging, render, &host->loss.target, &host->loss.d_picture);
    if (has_surface)
        surface_step_differentiate(host, step, &cam, render);
    host->method->backward(host->model, step);
    return device_check(host->dev, err);
}

/* A failed read stays with the device, which reports it at the next wait. */
static void update_picture_corrections(method_host *host, const training_step *step)
{
    const step_settings *settings = &host->settings;
    double length = (double)settings->schedule_steps;
    double now = settings->scale_schedule ? step->progress * length : (double)step->index;
    imaging_step when = {step->index, step->scene_radius, now, length, .rate_scale = 1};
    photo_gradients photo = {step->view, .cam = step->cam,
                             .d_vignette = host->imaging.fit.d_vignette};
    mote_error kept_by_device;
    if (imaging_refines_poses(&host->imaging) &&
        !buffer_read(host->dev, host->d_camera, 0, photo.d_camera, sizeof photo.d_camera,
                     &kept_by_device))
        return;
    imaging_update_photo(&host->imaging, &when, &photo);
    imaging_fix_gauge(&host->imaging, &when);
}

static camera corrected_camera(const method_host *host, const training_step *step, size_t photo)
{
    const posed_photo *given = &step->photos[photo];
    return imaging_camera(&host->imaging, given->place, given->cam, step->scene_radius);
}

bool step_cast_rays(method_host *host, const training_step *step, mote_error *err)
{
    const ray_plan *plan = &host->ray_plan;
    host->ray_plan = host->method->rays->plan(host->model, step);
    ray_photo *photos = allocate(step->photo_count, sizeof *photos, err);
    TRY(photos);
    for (size_t i = 0; i < step->photo_count; i++) {
        const posed_photo *given = &step->photos[i];
        photos[i] =
            (ray_photo){corrected_camera(host, step, i), given->photo,
                        imaging_exposure(&host->imaging, given->place, given->cam),
                        sky_of_photo(&host->imaging.sky, given, has_random_background(host)),
                        loss_outliers_of(&host->loss, given->place)};
    }
    bool ok = rays_cast_into_photos(host->dev, &host->rays, plan->count, photos, step->photo_count,
                                    &plan->region, key_for(step, "rays"), err);
    free(photos);
    return ok;
}

/* Such a run would go on to its end without learning. */
static void report_misses(method_host *host)
{
    if (!host->has_reported_misses)
        notice(host->log,
               "none of a step's %u rays meets the scene; check the poses with \"mote info\", "
               "raise %s, or lower %s.near_plane",
               host->rays.count, host->method->rays->box_setting, host->method->name);
    host->has_reported_misses = true;
}

static bool ray_gradients(method_host *host, const training_step *step, mote_error *err)
{
    const method_type *method = host->method;
    ray_outcome outcome;
    const ray_plan *plan = &host->ray_plan;
    do {
        TRY(step_cast_rays(host, step, err) &&
            method->rays->render(host->model, step, &outcome, err));
    } while (outcome == RAYS_OVERFLOWED);
    if (outcome == RAYS_MISSED && plan->count == plan->max_count)
        report_misses(host);
    host->ray_stats.rays += plan->count;

    /* Exposure and loss are fused into the first backward kernel: see cl/loss/ray_loss.h. */
    if (host->imaging.records)
        TRY(rays_reserve_gradients(host->dev, &host->rays, plan->max_count,
                                   (uint32_t)host->settings.corrections.code_size, err));
    loss_begin_rays(&host->loss, plan->count, host->settings.background,
                    key_for(step, "background"));
    method->backward(host->model, step);
    return device_check(host->dev, err);
}

/* A camera's motion is the opposite motion of the scene in its frame. */
static void store_in_camera_frame(const camera *cam, const float *gradient, double scale, float *to)
{
    vec3 own =
        camera_from_world(cam, vec3_scale((vec3){gradient[0], gradient[1], gradient[2]}, -scale));
    to[0] = (float)own.x;
    to[1] = (float)own.y;
    to[2] = (float)own.z;
}

static void update_ray_corrections(method_host *host, const training_step *step)
{
    ray_batch *rays = &host->rays;
    mote_error kept_by_device;
    if (!host->imaging.records || !rays_read_photo_gradients(host->dev, rays, &kept_by_device))
        return;
    ray_space space = host->ray_plan.region.space;
    imaging_step when = {step->index, step->scene_radius, 0, 1, host->ray_plan.rate_scale};
    for (size_t i = 0; i < step->photo_count; i++) {
        if (rays->sent_starts[i] == rays->sent_starts[i + 1])
            continue;
        const float *row = rays->photo_gradients + i * rays->gradient_width;
        photo_gradients photo = {step->photos[i].place, step->photos[i].cam,
                                 .d_log_gains = row + BY_LOG_GAIN, .d_code = row + BY_CODE,
                                 .d_vignette = row + BY_VIGNETTE};
        if (imaging_moves_cameras(&host->imaging, step->index)) {
            camera posed = corrected_camera(host, step, i);
            camera cam = ray_space_camera(space, &posed);
            store_in_camera_frame(&cam, row + BY_TRANSLATION, 1 / space.side, photo.d_camera);
            store_in_camera_frame(&cam, row + BY_ROTATION, 1, photo.d_camera + 3);
        }
        imaging_update_photo(&host->imaging, &when, &photo);
    }
    imaging_fix_gauge(&host->imaging, &when);
}

static void update_ray_outliers(method_host *host, const training_step *step)
{
    ray_batch *rays = &host->rays;
    mote_error kept_by_device;
    if (!host->loss.ray_outliers || !rays_read_errors(host->dev, rays, &kept_by_device))
        return;
    for (size_t i = 0; i < step->photo_count; i++) {
        const posed_photo *given = &step->photos[i];
        ray_outliers *own = loss_outliers_of(&host->loss, given->place);
        for (size_t at = rays->sent_starts[i]; at < rays->sent_starts[i + 1]; at++) {
            const ray_pixel *pixel = &rays->sent_pixels[at];
            if (pixel->has_error)
                robust_note_ray(own, given->photo, pixel);
        }
        robust_review_rays(own, given->photo, given->place, step->index);
    }
}

bool step_gradients(method_host *host, const training_step *step, mote_error *err)
{
    return (host->method->rays ? ray_gradients : picture_gradients)(host, step, err);
}

void step_update_corrections(method_host *host, const training_step *step)
{
    (host->method->rays ? update_ray_corrections : update_picture_corrections)(host, step);
}

void step_update(method_host *host, const training_step *step)
{
    host->method->update(host->model, step);
    step_update_corrections(host, step);
    update_ray_outliers(host, step);
}
