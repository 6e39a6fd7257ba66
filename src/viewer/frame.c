/*
 * A frame no larger than the photos is rendered in the training step's buffers, which are idle
 * between steps. For a larger one those are freed first, and its own are freed before the next
 * step. So the viewer takes no share of the budget, and does not change the model's cap.
 */
#include "viewer/internal.h"

#include "base/alloc.h"
#include "run/config.h"

#define SHRINKING 0.9

static camera requested_camera(const viewed_scene *shown, const frame_request *wanted)
{
    const device_scene *scene = shown->scene;
    camera cam = wanted->cam;
    camera opening =
        camera_looking_at(shown->first_eye, scene->viewpoint.focus, scene->viewpoint.up,
                          scene->field_of_view, cam.width, cam.height);
    if (!wanted->has_pose) {
        cam.right = opening.right;
        cam.down = opening.down;
        cam.forward = opening.forward;
        cam.position = opening.position;
    }
    if (!wanted->has_focal_lengths) {
        cam.fx = opening.fx;
        cam.fy = opening.fy;
        cam.cx = opening.cx;
        cam.cy = opening.cy;
    }
    return cam;
}

/*
 * Shrinks the camera until its frame fits the budget. Returns the frame's fixed costs, or zero if
 * they are within training's.
 */
static uint64_t fit_budget(const device_scene *scene, camera *cam)
{
    const method_host *host = &scene->host;
    const camera full = *cam;
    for (double scale = 1;; scale *= SHRINKING) {
        camera small = camera_scaled(&full, scale);
        *cam = camera_stretched(&full, small.width, small.height);
        memory_costs costs = scene_costs(scene, device_family(host->dev), cam->width, cam->height);
        if (costs.fixed <= host->costs.fixed || MAX(cam->width, cam->height) == 1)
            return 0;
        if (budget_needed(&costs, host->registry.rows) + scene->host.index_bytes <=
            host->memory.budget)
            return costs.fixed;
    }
}

static void enlarge_to(viewed_scene *shown, uint64_t fixed_costs)
{
    if (shown->enlarged_to != fixed_costs)
        shown->scene->method->free_scratch(shown->scene->model);
    shown->enlarged_to = fixed_costs;
}

static const planes *render_beside_training(viewed_scene *shown, camera *cam,
                                            const render_request *request, mote_error *err)
{
    method_host *host = &shown->scene->host;
    const memory_costs costs = host->costs;
    const memory_settings memory = host->memory;
    uint64_t fixed_costs = fit_budget(shown->scene, cam);
    enlarge_to(shown, request->wants_depth ? MAX(fixed_costs, costs.fixed) : fixed_costs);
    /* A small frame would leave room for more pairs than the next step could keep. */
    host->memory.max_pairs =
        budget_pair_room(&costs, &memory, host->registry.rows, device_facts(host->dev));
    const planes *picture = scene_render(shown->scene, request, err);
    host->costs = costs;
    host->memory = memory;
    return picture;
}

static bool fetch(device *dev, const planes *picture, frame_mode mode, drawn_frame *drawn,
                  mote_error *err)
{
    if (mode == FRAME_COLOUR || mode == FRAME_LEVEL)
        return frame_fetch(drawn, PLANE_RED, dev, picture, PLANE_RED, 3, err);
    return mode != FRAME_ALPHA ? frame_fetch_depth(drawn, dev, picture, err)
                               : frame_fetch(drawn, PLANE_ALPHA, dev, picture, PLANE_ALPHA, 1, err);
}

bool frame_draw(viewed_scene *shown, const frame_request *wanted, drawn_frame *drawn,
                mote_error *err)
{
    device_scene *scene = shown->scene;
    camera cam = requested_camera(shown, wanted);
    render_request request = {
        &cam,
        .background = wanted->has_background ? wanted->background
                                             : run_config_background(&scene->cfg, shown->step),
        .wants_depth = wanted->mode == FRAME_DEPTH || wanted->mode == FRAME_NORMAL,
        .wants_median = wanted->median || wanted->mode == FRAME_NORMAL,
        .crop = wanted->has_crop ? &wanted->crop : NULL,
        .levels = {(uint32_t)(wanted->max_level + 1), wanted->mode == FRAME_LEVEL}};
    const planes *picture = shown->is_training ? render_beside_training(shown, &cam, &request, err)
                                               : scene_render(scene, &request, err);
    return picture && fetch(scene->host.dev, picture, wanted->mode, drawn, err) &&
           (wanted->mode != FRAME_NORMAL ||
            frame_fetch_normals(drawn, scene->host.dev, picture, &cam, err));
}

void frame_release_memory(viewed_scene *shown)
{
    enlarge_to(shown, 0);
}

bool frame_recover(viewed_scene *shown)
{
    shown->scene->method->free_scratch(shown->scene->model);
    shown->enlarged_to = 0;
    return device_clear_memory_error(shown->scene->host.dev);
}
