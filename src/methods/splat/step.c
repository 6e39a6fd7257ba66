/* A step of one view: render, backward and update. */
#include "base/alloc.h"
#include "device/program.h"
#include "methods/splat/refine.h"

#include "base/portable_math.h"
#include <math.h>

/* What every file format can hold: base colours from -0.4 to 1.4, and the higher harmonics. */
#define MAX_CONSTANT_HARMONIC (0.9F / SH_CONSTANT)
#define MAX_HIGHER_HARMONIC 0.99F
/* An eye this far away sees every splat from the same side. */
#define ORTHOGRAPHIC_DISTANCE 1e15F
/* In scene radii. A crop would lose what a larger splat carries, so only far ones may be larger. */
#define LOCAL_SIZE 0.45
/* What a place on the cameras' path counts for in a sampling rate, against a photo. */
#define PATH_RATE_SHARE 0.75
/* In scene radii. Between photos that are further apart, the way may lead through the subject. */
#define LONGEST_LEG 0.6

static const program_spec shade_program = {"methods/splat/shade", .gpu_group_size = 128,
                                           .cpu_group_size = 4};
static const program_spec colour_program = {"methods/splat/colour_step", .gpu_group_size = 64,
                                            .cpu_group_size = 1};
static const program_spec shapes_program = {"methods/splat/shapes", .gpu_group_size = 128,
                                            .cpu_group_size = 1};
static const program_spec planes_program = {"methods/splat/planes", .gpu_group_size = 128,
                                            .cpu_group_size = 1};

void splat_free_scratch(void *self)
{
    splat_model *model = self;
    buffer_free(model->host->dev, &model->colours);
    buffer_free(model->host->dev, &model->planes);
    host_free_scratch(model->host);
    raster_free(model->host->dev, &model->raster);
    splat_free_batch(model);
}

memory_costs splat_costs(const void *self, kernel_family family, uint32_t width, uint32_t height)
{
    const splat_model *model = self;
    const state_register *registry = &model->host->registry;
    uint32_t extras = surface_terms_apply(method_surface_terms(model->host)) ? PLANE_CHANNELS : 0;
    raster_costs drawing = raster_costs_for(family, width, height, extras);
    uint64_t in_step = drawing.per_splat + (3 + extras) * sizeof(float);
    if (imaging_refines_poses(&model->host->imaging))
        in_step += RASTER_CAMERA_BYTES;
    uint64_t packed = model->host->batch > 1 ? PACKED_WIDTH_WITH_STATS * sizeof(float) : 0;
    if (packed)
        in_step += splat_batch_row_bytes(model);
    /* Refinement starts by freeing the step's memory, and copies one array at a time. */
    uint64_t in_refinement = REFINEMENT_BYTES_PER_ROW + state_widest_row(registry);
    return (memory_costs){
        .fixed = drawing.fixed,
        .per_row = state_row_bytes(registry) + MAX(in_step, in_refinement),
        .per_pair = drawing.per_pair,
        .widest_row = MAX(MAX(state_widest_row(registry), drawing.widest_splat_row), packed),
        .widest_pair = drawing.widest_pair_row,
    };
}

sh_params splat_sh_params(const splat_model *model)
{
    const raster_camera *cam = &model->raster.camera;
    float eye[3];
    for (size_t i = 0; i < 3; i++)
        eye[i] = cam->is_orthographic ? -ORTHOGRAPHIC_DISTANCE * cam->forward[i] : cam->position[i];
    return (sh_params){eye[0], eye[1], eye[2],
                       sh_coefficient_count((uint32_t)model->sh_degree_in_use)};
}

static bool needs_planes(const render_request *request)
{
    return request->wants_planes ||
           (request->wants_depth && request->wants_median && !request->is_orthographic);
}

static void project(splat_model *model, const render_request *request)
{
    const method_host *host = model->host;
    device *dev = host->dev;
    uint32_t count = host->registry.rows;
    raster *rast = &model->raster;
    camera cam = *request->cam;
    cam.position = vec3_sub(cam.position, host->origin);
    crop_slabs crop = crop_slabs_of(request->crop, host->origin);
    dropout_rule dropout = gaussian_dropout(&model->settings.common, request->step);
    buffer_reserve(dev, &model->colours, size_mul(count, 3 * sizeof(float)));
    raster_begin(dev, rast,
                 &(raster_splats){.count = count,
                                  .colours = &model->colours,
                                  .extra_count = needs_planes(request) ? PLANE_CHANNELS : 0,
                                  .extras = &model->planes,
                                  .with_depth = request->wants_depth && !needs_planes(request)},
                 &cam,
                 (raster_options){model->near_plane, splat_antialiasing_filter(model),
                                  gaussian_alpha_cutoff(&model->settings.common, request->step),
                                  request->is_orthographic, request->pixel_stride});
    LAUNCH(program_get(dev, &shapes_program), "project_splats", lane_items(dev, count),
           ARG_BUFFER(&model->means.values), ARG_BUFFER(&model->scales.values),
           ARG_BUFFER(&model->rotations.values), ARG_BUFFER(&model->opacities.values),
           ARG_UINT(count), ARG_STRUCT(&rast->camera), ARG_STRUCT(&crop), ARG_STRUCT(&dropout),
           ARG_BUFFER(&rast->bins.footprints), ARG_BUFFER(&rast->radii),
           ARG_BUFFER(&rast->bins.by_depth.keys));
}

void splat_shade(device *dev, const raster *rast, const buffer *means, const buffer *sh,
                 uint32_t coefficients, sh_params params, buffer *colours)
{
    uint32_t count = rast->splats.count;
    LAUNCH(program_variant(dev, &shade_program, coefficients), "shade", lane_items(dev, count),
           ARG_BUFFER(means), ARG_BUFFER(sh), ARG_BUFFER(&rast->radii), ARG_UINT(count),
           ARG_STRUCT(&params), ARG_BUFFER(colours));
}

static void find_planes(splat_model *model)
{
    device *dev = model->host->dev;
    uint32_t count = model->host->registry.rows;
    buffer_reserve(dev, &model->planes, size_mul(count, PLANE_CHANNELS * sizeof(float)));
    LAUNCH(program_get(dev, &planes_program), "splat_planes", lane_items(dev, count),
           ARG_BUFFER(&model->means.values), ARG_BUFFER(&model->scales.values),
           ARG_BUFFER(&model->rotations.values), ARG_BUFFER(&model->opacities.values),
           ARG_BUFFER(&model->raster.radii), ARG_UINT(count), ARG_STRUCT(&model->raster.camera),
           ARG_BUFFER(&model->planes));
}

const planes *splat_render(void *self, const render_request *request, mote_error *err)
{
    splat_model *model = self;
    const method_host *host = model->host;
    /* Coefficients that have been trained stay in the picture, whatever the schedule now says. */
    if (request->step)
        model->sh_degree_in_use = MAX(model->sh_degree_in_use,
                                      splat_schedule_at(&model->settings, request->step).sh_degree);
    project(model, request);
    raster_count_pairs(host->dev, &model->raster);
    splat_shade(host->dev, &model->raster, &model->means.values, &model->sh.values,
                splat_coefficients(model), splat_sh_params(model), &model->colours);
    if (needs_planes(request))
        find_planes(model);
    uint32_t max_pairs =
        budget_pair_room(&host->costs, &host->memory, host->registry.rows, device_facts(host->dev));
    if (!raster_draw(host->dev, &model->raster, request->background, max_pairs, err))
        return NULL;
    if (request->wants_depth && request->wants_median)
        raster_find_median_depth(host->dev, &model->raster);
    return &model->raster.picture;
}

void splat_backward(void *self, const training_step *step)
{
    splat_model *model = self;
    splat_schedule plan = splat_schedule_at(&model->settings, step);
    gaussian_blend_backward(model->host, &model->raster, &model->settings.common,
                            plan.gathers_stats);
}

colour_update splat_colour_update(const splat_model *model, const splat_schedule *plan)
{
    const splat_settings *settings = &model->settings;
    return (colour_update){
        .constant_rate = (float)(settings->features_dc_lr * plan->common.rate_scale),
        .higher_rate = (float)(settings->features_rest_lr * plan->common.rate_scale),
        .higher_keep = (float)fmax(1 - settings->sh_decay * plan->common.rate_scale, 0),
        .max_constant = settings->bound_colours ? MAX_CONSTANT_HARMONIC : INFINITY,
        .max_higher = settings->bound_colours ? MAX_HIGHER_HARMONIC : INFINITY,
        .is_sparse = settings->common.sparse_adam,
        .shares_moments = settings->sh_moments == SH_MOMENTS_SHARED,
    };
}

static void update_colours(splat_model *model, const splat_schedule *plan)
{
    uint32_t count = model->host->registry.rows;
    sh_params params = splat_sh_params(model);
    colour_update update = splat_colour_update(model, plan);
    program *code = program_variant(model->host->dev, &colour_program,
                                    splat_coefficients(model) + splat_sums_variant(model));
    LAUNCH_GROUPS(code, "colour_step", divide_up(count, COLOUR_STEP_BLOCK), ARG_TRAINED(model->sh),
                  ARG_BUFFER(&model->means.values), ARG_BUFFER(&model->raster.radii),
                  ARG_BUFFER(&model->raster.screen_sums), ARG_FLOAT(model->raster.sum_unit),
                  ARG_UINT(count), ARG_STRUCT(&params), ARG_STRUCT(&update),
                  ARG_STRUCT(&plan->common.adam), ARG_BUFFER(&model->colours));
}

/* Zero sets no limit. */
static float log_of_limit(double limit)
{
    return limit > 0 ? (float)portable_log(limit) : INFINITY;
}

shape_update splat_shape_update(const splat_model *model, const training_step *step,
                                const splat_schedule *plan)
{
    const splat_settings *settings = &model->settings;
    /* The penalties are means over the splats. */
    double share = 1 / (double)MAX(model->host->registry.rows, 1);
    double mcmc_share = settings->strategy == STRATEGY_MCMC ? share : 0;
    double penalised =
        (double)multiples_in_step(step, settings->scale_reg_every) / step_views(step);
    float log_max_size = log_of_limit(gaussian_max_pixels(&settings->common, step->cam));
    return (shape_update){
        .means_rate = (float)(plan->means_lr * model->scene_radius * plan->common.rate_scale),
        .scales_rate = (float)(settings->scales_lr * plan->common.rate_scale),
        .rotations_rate = (float)(settings->quats_lr * plan->common.rate_scale),
        .opacities_rate = (float)(settings->opacities_lr * plan->common.rate_scale),
        .opacity_penalty =
            (float)(settings->mcmc_opacity_reg * mcmc_share + settings->common.opacity_reg * share),
        .size_penalty = (float)(settings->mcmc_scale_reg * mcmc_share / (3 * model->scene_radius)),
        .ratio_penalty =
            plan->penalises_ratio ? (float)(settings->scale_reg_weight * share * penalised) : 0,
        .log_min_size = (float)(portable_log(settings->filter_3d) / 2),
        .log_max_size = log_max_size,
        .log_max_thickness = fminf(log_of_limit(settings->max_thickness), log_max_size),
        .log_local_size = log_of_limit(LOCAL_SIZE * model->scene_radius),
        .focal_length = (float)step->cam->fx,
        .usual_rate =
            settings->means_lr_by_distance ? (float)(step->cam->fx / model->scene_radius) : 0,
        .ratio_limit = (float)settings->max_gauss_ratio,
        .is_sparse = settings->common.sparse_adam,
        .gathers_stats = plan->gathers_stats,
    };
}

screen_metric splat_screen_metric(const splat_model *model, const training_step *step)
{
    return gaussian_screen_metric(&model->settings.common, model->settings.densify_reference_size,
                                  step, &model->raster.picture);
}

static void update_shapes(splat_model *model, const training_step *step, const splat_schedule *plan)
{
    device *dev = model->host->dev;
    raster *rast = &model->raster;
    uint32_t count = model->host->registry.rows;
    shape_update update = splat_shape_update(model, step, plan);
    screen_metric metric = splat_screen_metric(model, step);
    bool with_camera = imaging_refines_poses(&model->host->imaging);
    if (with_camera)
        raster_reserve_camera(dev, rast, count);
    LAUNCH(program_variant(dev, &shapes_program, splat_sums_variant(model)), "shape_step",
           lane_items(dev, count), ARG_TRAINED(model->means), ARG_TRAINED(model->scales),
           ARG_TRAINED(model->rotations), ARG_TRAINED(model->opacities), ARG_UINT(count),
           ARG_STRUCT(&rast->camera), ARG_BUFFER(&rast->radii), ARG_BUFFER(&rast->screen_sums),
           ARG_FLOAT(rast->sum_unit), ARG_BUFFER(&model->colours), ARG_STRUCT(&update),
           ARG_STRUCT(&metric), ARG_STRUCT(&plan->common.adam), ARG_BUFFER(&model->stats),
           ARG_BUFFER(&model->sampling_rates), ARG_BUFFER(&rast->gradients.camera));
    if (with_camera)
        raster_total_camera(dev, rast, count);
}

void splat_update(void *self, const training_step *step)
{
    splat_model *model = self;
    if (step->batch > 1) {
        splat_update_by_batch(model, step);
        return;
    }
    splat_schedule plan = splat_schedule_at(&model->settings, step);
    /* Colours first: they need the means as they were seen, and add to their gradient. */
    update_colours(model, &plan);
    update_shapes(model, step, &plan);
}

void splat_note_path(splat_model *model, const camera *cam, const camera *next)
{
    device *dev = model->host->dev;
    uint32_t count = model->host->registry.rows;
    vec3 way = next ? vec3_sub(next->position, cam->position) : (vec3){0};
    double length = vec3_length(way);
    camera_leg leg = {.focal_length = (float)(PATH_RATE_SHARE * cam->fx)};
    vec3_store(vec3_sub(cam->position, model->host->origin), leg.start);
    if (length > 0 && length <= LONGEST_LEG * model->scene_radius) {
        vec3_store(vec3_scale(way, 1 / length), leg.direction);
        leg.length = (float)length;
    }
    LAUNCH(program_get(dev, &shapes_program), "note_path", lane_items(dev, count),
           ARG_BUFFER(&model->means.values), ARG_UINT(count), ARG_STRUCT(&leg),
           ARG_BUFFER(&model->sampling_rates));
}
