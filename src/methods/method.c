#include "methods/method.h"

#include "base/alloc.h"
#include "methods/ngp/ngp.h"
#include "methods/octree/octree.h"
#include "methods/splat/splat.h"
#include "methods/voxel/voxel.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

const method_type *const all_methods[] = {&splat_method, &octree_method, &ngp_method, &voxel_method,
                                          NULL};

static void keep_file_settings(method_host *host, const config *cfg, int64_t step)
{
    if (host->method->own_format)
        model_file_keep_settings(host->method->own_format, cfg, step, &host->file_settings);
}

void *method_create(const method_type *method, method_host *host, const config *cfg,
                    mote_error *err)
{
    state_register *registry = &host->registry;
    host->method = method;
    host->model = allocate(1, method->model_size, err);
    keep_file_settings(host, cfg, BASE_STEP);
    if (host->model && method->set_up(host->model, host, cfg, err) &&
        loss_register(&host->loss, registry, method->rays ? NULL : &host->settings.loss, err) &&
        (!method->rays || !host->settings.robust_loss ||
         loss_register_outliers(&host->loss, registry, err)) &&
        imaging_register(&host->imaging, registry, &host->settings.corrections, method->rays, err))
        return host->model;
    method_destroy(host);
    return NULL;
}

void method_destroy(method_host *host)
{
    /* First, because the register points into the model. */
    state_free(&host->registry);
    assignments_free(&host->file_settings);
    splat_cloud_free(&host->dome.cloud);
    sensor_depths_free(&host->depths);
    if (!host->model)
        return;
    host->method->free_scratch(host->model);
    if (host->method->free_caches)
        host->method->free_caches(host->model);
    imaging_free(&host->imaging);
    free(host->model);
    host->model = NULL;
}

void method_configure(method_host *host, const config *cfg, int64_t step)
{
    keep_file_settings(host, cfg, step);
    host->method->configure(host->model, cfg, step);
}

bool method_set_photos(method_host *host, const dataset *data, const uint64_t *keys, uint32_t count,
                       mote_error *err)
{
    TRY(state_set_photos(&host->registry, keys, count, err));
    if (host->cameras)
        cameras_store(host->cameras, data);
    host->camera_changes++;
    host->has_depth_files = data->depth_count;
    sensor_depths_free(&host->depths);
    return true;
}

surface_terms method_surface_terms(const method_host *host)
{
    surface_terms terms = host->settings.surface;
    terms.depth = host->has_depth_files ? terms.depth : 0;
    return terms;
}

bool method_load_depths(method_host *host, const dataset *data, photo_cache *photos,
                        mote_error *err)
{
    if (host->depths.maps || method_surface_terms(host).depth == 0 ||
        sensor_depths_load(&host->depths, data, photos, host->log, err))
        return true;
    sensor_depths_free(&host->depths);
    return false;
}

memory_costs method_costs(const method_host *host, kernel_family family, uint32_t width,
                          uint32_t height)
{
    memory_costs costs = host->method->costs(host->model, family, width, height);
    if (!host->method->rays)
        costs.fixed += loss_picture_bytes(width, height) +
                       surface_loss_bytes(method_surface_terms(host), width, height);
    costs.fixed += imaging_bytes(&host->imaging, width, height);
    return costs;
}

const planes *method_render(method_host *host, const render_request *request,
                            const exposure *exposed, mote_error *err)
{
    const planes *render = host->method->render(host->model, request, err);
    /* Rays blend depth in place of colour. */
    if (render && !(request->wants_depth && host->method->rays))
        imaging_finish(&host->imaging, request->cam, render, request->background, exposed,
                       !request->without_sky && !request->crop);
    return render;
}

const char *method_fixed_background(const method_host *host)
{
    int choice = host->settings.background;
    return choice == BACKGROUND_BLACK ? "black" : choice == BACKGROUND_WHITE ? "white" : NULL;
}

void host_free_scratch(method_host *host)
{
    loss_free_scratch(host->dev, &host->loss);
    surface_loss_free(host->dev, &host->surface_loss);
    imaging_free_scratch(host->dev, &host->imaging);
    rays_free(host->dev, &host->rays);
}

camera host_camera(const method_host *host, const training_step *step)
{
    return imaging_camera(&host->imaging, step->view, step->cam, step->scene_radius);
}

crop_slabs crop_slabs_of(const crop_box *crop, vec3 origin)
{
    static const vec3 world[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    crop_slabs slabs = {0};
    for (size_t i = 0; crop && i < 3; i++) {
        vec3 axis = vec3_length(crop->axes[i]) > 0 ? crop->axes[i] : world[i];
        double offset = vec3_dot(axis, origin);
        slabs.x[i] = (float)axis.x;
        slabs.y[i] = (float)axis.y;
        slabs.z[i] = (float)axis.z;
        slabs.low[i] = (float)((double[]){crop->low.x, crop->low.y, crop->low.z}[i] - offset);
        slabs.high[i] = (float)((double[]){crop->high.x, crop->high.y, crop->high.z}[i] - offset);
    }
    return slabs;
}

static void refuse_choice(const char *what, const char *name, text_buffer *choices, mote_error *err)
{
    error_set(err, MOTE_ERROR_USAGE, "unknown %s \"%s\"; choose from: %s", what, name,
              text_string(choices));
    text_free(choices);
}

const method_type *method_named(const char *name, mote_error *err)
{
    for (const method_type *const *method = all_methods; *method; method++)
        if (strcasecmp((*method)->name, name) == 0)
            return *method;
    text_buffer choices = {0};
    for (const method_type *const *method = all_methods; *method; method++)
        text_add(&choices, "%s%s", choices.length ? ", " : "", (*method)->name);
    refuse_choice("method", name, &choices, err);
    return NULL;
}

const method_preset *method_preset_named(const method_type *method, const char *name,
                                         mote_error *err)
{
    for (const method_preset *preset = method->presets; preset->name; preset++)
        if (strcasecmp(preset->name, name) == 0)
            return preset;
    text_buffer choices = {0};
    for (const method_preset *preset = method->presets; preset->name; preset++)
        text_add(&choices, "%s%s", choices.length ? ", " : "", preset->name);
    refuse_choice("preset", name, &choices, err);
    return NULL;
}

bool method_check_appearance(const char *section, int64_t chosen, int64_t code_size,
                             uint32_t photos, mote_error *err)
{
    if (chosen >= 0 && !code_size)
        return FAIL_USAGE(err,
                          "this model has no appearance codes; set %s.appearance to -1, or train "
                          "with %s.appearance_size",
                          section, section);
    return chosen < photos ||
           FAIL_USAGE(err,
                      "%s.appearance cannot be %" PRId64 "; choose a training photo from 0 to %u, "
                      "or -1 for their mean",
                      section, chosen, photos - 1);
}
