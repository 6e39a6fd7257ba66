/* Tracing a batch of rays forward and backward, and rendering pictures. */
#include "base/alloc.h"
#include "device/program.h"
#include "methods/voxel/voxel.h"

#include <float.h>

/* A ray whose alpha is a fiftieth is then half opaque. */
#define GAP_FILL 0.98F

static const program_spec trace_program = {"methods/voxel/trace", .gpu_group_size = 32,
                                           .cpu_group_size = 32};
static const program_spec wide_program = {"methods/voxel/wide_trace", .gpu_group_size = 32,
                                          .cpu_group_size = 1};

static float closing_grey(const voxel_settings *settings)
{
    if (settings->scene == SCENE_OBJECT || settings->corrections.sky == SKY_ON)
        return -1;
    return background_grey(voxel_fills_gaps(settings) ? BACKGROUND_GREY
                                                      : settings->background_color);
}

trace_params voxel_trace_params(const voxel_model *model)
{
    const voxel_settings *settings = &model->settings;
    const voxel_frame *frame = &model->frame;
    int spheres = (int)((double)settings->sphere_layers / settings->sphere_step) + 2;
    return (trace_params){
        model->lattice,
        {(int)settings->sphere_resolution, (int)settings->sphere_layers,
         settings->scene == SCENE_360 ? spheres : 0},
        {(float)frame->centre.x, (float)frame->centre.y, (float)frame->centre.z},
        {(float)frame->radius.x, (float)frame->radius.y, (float)frame->radius.z},
        {(float)frame->ndc[0], (float)frame->ndc[1]},
        (float)settings->step_size,
        (float)settings->least_density,
        (float)settings->stop_transmittance,
        .closing_grey = closing_grey(settings),
        .rows = model->host->registry.rows,
    };
}

#define ARG_TRACED(model, plan)                                                                   \
    ARG_BUFFER(&(model)->host->rays.rays), ARG_UINT((model)->host->rays.count), ARG_STRUCT(plan), \
        ARG_INDEX(model), ARG_BUFFER(&(model)->voxels), ARG_BUFFER(&(model)->texels)

void voxel_trace(voxel_model *model, const trace_params *plan, double depth_scale)
{
    static const buffer none;
    voxel_scratch *work = &model->work;
    bool trains = model->host->rays.photo_count;
    if (trains && device_family(model->host->dev) == FAMILY_GPU) {
        LAUNCH_GROUPS(program_get(model->host->dev, &wide_program), "wide_trace_rays",
                      model->host->rays.count, ARG_TRACED(model, plan),
                      ARG_BUFFER(&work->touch_starts), ARG_BUFFER(&work->segments));
        return;
    }
    LAUNCH(program_get(model->host->dev, &trace_program), "trace_rays", model->host->rays.count,
           ARG_TRACED(model, plan), ARG_FLOAT(depth_scale),
           ARG_BUFFER(trains ? &work->touch_starts : &none),
           ARG_BUFFER(trains ? &work->segments : &none));
}

void voxel_trace_backward(voxel_model *model, const trace_params *plan, bool moves_cameras)
{
    const voxel_settings *settings = &model->settings;
    voxel_scratch *work = &model->work;
    double rays = model->host->rays.count;
    training_loss *loss = &model->host->loss;
    loss->rays.huber_delta = FLT_MAX; /* so the plain squared error */
    /* Sparsity is a sum over a full batch, so fewer rays stand in for the rest. */
    voxel_loss weights = {(float)(1 / (3 * rays)),
                          (float)(settings->sparsity_lambda * (double)settings->batch_rays / rays),
                          (float)(settings->beta_lambda / rays),
                          (float)(settings->distortion_lambda / rays)};
    bool is_wide = device_family(model->host->dev) == FAMILY_GPU;
    program *code =
        program_variant(model->host->dev, is_wide ? &wide_program : &trace_program, moves_cameras);
    uint64_t items = size_mul(model->host->rays.count, is_wide ? program_group_size(code) : 1);
    LAUNCH(code, is_wide ? "wide_trace_backward" : "trace_backward", items, ARG_TRACED(model, plan),
           ARG_BUFFER(&work->touch_starts), ARG_BUFFER(&work->segments),
           ARG_RAY_LOSS(&model->host->rays, loss), ARG_STRUCT(&weights), ARG_BUFFER(&work->bases),
           ARG_BUFFER(&work->touches), ARG_BUFFER(&work->items.keys),
           ARG_BUFFER(&work->items.values));
}

const planes *voxel_render(void *self, const render_request *request, mote_error *err)
{
    voxel_model *model = self;
    device *dev = model->host->dev;
    voxel_scratch *work = &model->work;
    if (!voxel_index(model, err))
        return NULL;
    trace_params plan = voxel_trace_params(model);
    /* What lies beyond the box has no depth, and is in no crop. */
    if (request->wants_depth || request->crop) {
        plan.spheres.steps = 0;
        plan.closing_grey = -1;
    } else if (voxel_fills_gaps(&model->settings)) {
        plan.fills[0] = model->settings.corrections.sky == SKY_ON ? 0 : GAP_FILL;
        plan.fills[1] = GAP_FILL;
    }
    const camera *cam = request->cam;
    ray_region region = voxel_region(model, request->crop);
    planes_resize(dev, &work->picture, cam->width, cam->height, 4);
    uint32_t pixels = cam->width * cam->height, at_once = voxel_picture_rays(device_family(dev));
    for (uint32_t first = 0; first < pixels; first += at_once) {
        rays_cast_into_picture(dev, &model->host->rays, first, MIN(pixels - first, at_once), cam,
                               &region);
        voxel_trace(model, &plan, request->wants_depth ? model->frame.unit : 0);
        rays_store(dev, &model->host->rays,
                   request->wants_depth ? (colour){0} : request->background, &work->picture);
        if (!device_wait(dev, err))
            return NULL;
    }
    return &work->picture;
}
