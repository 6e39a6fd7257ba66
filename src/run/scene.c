#include "run/scene.h"

#include "base/alloc.h"
#include "loss/image_loss.h"
#include "run/config.h"

#include <math.h>

#define DEFAULT_FIELD_OF_VIEW (50 * M_PI / 180)

bool scene_open(device_scene *scene, const device_params *where, bool for_training, mote_error *err)
{
    method_host *host = &scene->host;
    scene->method = run_config_method(&scene->cfg);
    scene->field_of_view = DEFAULT_FIELD_OF_VIEW;
    host->log = where->log;
    host->dev = device_open(where, err);
    TRY(host->dev);
    host->registry = (state_register){.dev = host->dev, .for_training = for_training};
    const state_array arrays[] = {
        {"views_seen", TENSOR_I64, 1, 1, .on_host = &scene->views_seen},
        {"viewpoint", TENSOR_F64, 3, 3, .on_host = &scene->viewpoint},
        {"field_of_view", TENSOR_F64, 1, 1, .on_host = &scene->field_of_view},
        {"orbit", TENSOR_F64, 1, 6, .on_host = &scene->motion},
    };
    TRY(state_add(&host->registry, arrays, COUNT_OF(arrays), err));
    scene->model = method_create(scene->method, host, &scene->cfg, err);
    return scene->model;
}

void scene_close(device_scene *scene)
{
    method_destroy(&scene->host);
    device_close(&scene->host.dev);
    config_free(&scene->cfg);
    *scene = (device_scene){0};
}

memory_costs scene_costs(const device_scene *scene, kernel_family family, uint32_t width,
                         uint32_t height)
{
    memory_costs costs = method_costs(&scene->host, family, width, height);
    costs.fixed += evaluation_reserve(width, height);
    return costs;
}

void scene_read_settings(device_scene *scene, int64_t step)
{
    method_host *host = &scene->host;
    config_read(&scene->cfg, &memory_section, step, &host->memory);
    scene->hides_sky = !SETTINGS(&scene->cfg, step, eval).sky;
    georeference frame = {0};
    georeference_parse(SETTINGS(&scene->cfg, step, data).georeference, &frame);
    if (SETTINGS(&scene->cfg, step, data).fingerprint[0])
        host->place = placement_in_frame(frame);
    host->memory.budget = budget_within_device(host->memory.budget, device_facts(host->dev));
    host->memory.max_buffer = MIN(host->memory.max_buffer, device_facts(host->dev)->max_buffer);
    if (host->registry.for_training)
        host->batch = (uint32_t)SETTINGS(&scene->cfg, step, train).batch;
    method_configure(host, &scene->cfg, step);
}

void scene_configure(device_scene *scene, int64_t step)
{
    device_settings settings;
    config_read(&scene->cfg, &device_section, step, &settings);
    device_configure(scene->host.dev, &settings);
    scene_read_settings(scene, step);
    device_set_budget(scene->host.dev, scene->host.memory.budget);
}

bool scene_check(device_scene *scene, mote_error *err)
{
    return !scene->method->check || scene->method->check(scene->model, err);
}

uint32_t scene_level_count(const device_scene *scene)
{
    return scene->host.level_count ? (uint32_t)*scene->host.level_count : 0;
}

bool scene_check_levels(const device_scene *scene, level_choice levels, mote_error *err)
{
    return (!levels.count && !levels.tints) || scene_level_count(scene) ||
           FAIL_USAGE(
               err, "the method %s has no levels of detail; ask for none, or train with -m octree",
               scene->method->name);
}

void scene_expect_pictures(device_scene *scene, uint32_t width, uint32_t height)
{
    scene->host.costs = scene_costs(scene, device_family(scene->host.dev), width, height);
}

bool scene_check_size(const camera *cam, mote_error *err)
{
    return (cam->width && cam->height && MAX(cam->width, cam->height) <= IMAGE_MAX_SIDE &&
            size_mul(cam->width, cam->height) <= IMAGE_MAX_PIXELS) ||
           FAIL_USAGE(
               err,
               "a picture of %ux%u cannot be drawn; use sides from 1 to %d, and at most %d pixels",
               cam->width, cam->height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
}

const planes *scene_render(device_scene *scene, const render_request *request, mote_error *err)
{
    const camera *cam = request->cam;
    if (!scene_check_size(cam, err) || !scene_check_levels(scene, request->levels, err))
        return NULL;
    scene_expect_pictures(scene, cam->width, cam->height);
    render_request own = *request;
    own.without_sky |= scene->hides_sky;
    return method_render(&scene->host, &own, NULL, err);
}

void scene_adopt_viewpoint(device_scene *scene, const dataset *data)
{
    orbit path;
    orbit_fit(data, &path);
    scene->viewpoint = path.view;
    scene->field_of_view = path.field_of_view;
    scene->motion = path.motion;
}

camera scene_orbit_camera(const device_scene *scene, double share, uint32_t width, uint32_t height)
{
    return orbit_camera(&(orbit){scene->viewpoint, scene->field_of_view, scene->motion}, share,
                        width, height);
}

uint64_t evaluation_reserve(uint32_t width, uint32_t height)
{
    return planes_bytes(width, height, 3 + 1) + LOSS_TOTALS_BYTES;
}
