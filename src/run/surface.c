#include "run/surface.h"

#include "base/alloc.h"
#include "edit/levelling.h"
#include "mesh/cameras.h"
#include "methods/origin.h"
#include "run/export.h"

#include <string.h>

enum {
    DRAWN_PLANES = sizeof(surface_pixel) / sizeof(float)
};

bool names_surface(const method_type *method, const char *file, const char *format)
{
    mesh_format found;
    if (!method->offer_splats)
        return !names_own_model_file(file, format) && !names_authors_file(method, file, format);
    return mesh_format_find(file, format, &found) && found != MESH_FORMAT_PLY &&
           found != MESH_FORMAT_GLB;
}

/* Not by scene_render(), which would add the sky, and upset the costs of a run in training. */
static bool draw_planes(method_host *host, render_request request, surface_pixel *pixels,
                        mote_error *err)
{
    const planes *drawn = host->method->render(host->model, &request, err);
    TRY(drawn);
    size_t count = (size_t)drawn->width * drawn->height;
    uint32_t channels = MIN(drawn->channels, DRAWN_PLANES);
    float *values = allocate(count, channels * sizeof *values, err);
    bool ok = values && planes_read(host->dev, drawn, channels, values, err);
    for (size_t i = 0; ok && i < count; i++) {
        memcpy(&pixels[i], values + i * channels, channels * sizeof *values);
        if (request.wants_depth && channels < DRAWN_PLANES)
            pixels[i].depth = pixels[i].colour[0];
    }
    free(values);
    return ok;
}

/* Rays blend depth in place of colour, so they are cast twice. */
static bool draw(void *user, const camera *cam, bool wants_colour, surface_pixel *pixels,
                 mote_error *err)
{
    const scene_surface *subject = user;
    device_scene *scene = subject->scene;
    method_host *host = &scene->host;
    memory_costs usual = host->costs;
    scene_expect_pictures(scene, cam->width, cam->height);
    bool ok = draw_planes(host, (render_request){cam, .wants_depth = true, .wants_median = true},
                          pixels, err) &&
              (!wants_colour || !host->method->rays ||
               draw_planes(host, (render_request){.cam = cam}, pixels, err));
    host->costs = usual;
    return ok;
}

static bool choose_cameras(const scene_surface *subject, surface_source *source, mote_error *err)
{
    const method_host *host = &subject->scene->host;
    const viewpoint *view = &subject->scene->viewpoint;
    if (subject->data)
        return source_use_dataset(source, subject->data, err);
    if (!host->cameras) {
        announce(host->log, "without a dataset, the model is seen from cameras around its subject");
        return source_invent_cameras(source, view->eye, view->focus, view->up, err);
    }
    TRY(source->cameras = allocate(host->registry.photos, sizeof(camera), err));
    for (; source->camera_count < host->registry.photos; source->camera_count++)
        source->cameras[source->camera_count] =
            camera_restored((const stored_camera *)host->cameras + source->camera_count);
    return true;
}

bool scene_export_surface(const scene_surface *subject, surface_options options, const char *file,
                          mote_error *err)
{
    device_scene *scene = subject->scene;
    const method_type *method = scene->method;
    splat_format like = options.format == MESH_FORMAT_GLB ? SPLAT_FORMAT_GLB : SPLAT_FORMAT_PLY;
    splat_source splats = {.header.up = up_for_export(scene->viewpoint.up)};
    TRY(!method->offer_splats ||
        export_offer_splats(scene, subject->step, &(level_choice){0}, like, &splats, err));
    edit *edits = allocate(options.edit_count + 2, sizeof *edits, err);
    TRY(edits);
    size_t count = 0;
    if (subject->was_turned_back)
        edits[count++] = (edit){EDIT_LEVEL, .name = "level", .vector = {0, -1, 0}};
    for (size_t i = 0; i < options.edit_count; i++)
        edits[count++] = options.edits[i];
    if (subject->is_levelled)
        levelling_append(&splats.header, like, edits, &count, scene->host.log);
    options.edits = edits;
    options.edit_count = count;
    scene_surface own = *subject;
    surface_source source = {&own,
                             draw,
                             .subject = method->mesh_bounds ? method->mesh_bounds(scene->model)
                                                            : ENDLESS_BOX,
                             .up = splats.header.up,
                             .splats = method->offer_splats ? &splats : NULL,
                             .log = scene->host.log,
                             .report = subject->report,
                             .user = subject->user};
    bool ok = choose_cameras(subject, &source, err) && surface_export(&source, &options, file, err);
    free(source.cameras);
    free(edits);
    return ok;
}
