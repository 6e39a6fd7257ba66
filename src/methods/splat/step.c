/* Drawing the model, and one step of training it. */
#include "base/alloc.h"
#include "cl/methods/splat/layout.h"
#include "device/program.h"
#include "methods/splat/splat.h"
#include "ops/adam.h"
#include "ops/loss.h"

#include <math.h>

static const program_spec activate_program = {"methods/splat/activate", .gpu_group_size = 256,
                                              .cpu_group_size = 16};
static const program_spec shade_program = {"methods/splat/shade", .gpu_group_size = 128,
                                           .cpu_group_size = 32};
static const program_spec sh_adam_program = {"methods/splat/sh_adam", .gpu_group_size = 256,
                                             .cpu_group_size = 1};

void splat_free_scratch(splat_model *model)
{
    buffer *all[] = {&model->active_scales, &model->active_opacities, &model->colours,
                     &model->target.data,   &model->d_picture.data,   &model->photo_bytes,
                     &model->loss_scratch};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(model->host->dev, all[i]);
    raster_free(model->host->dev, &model->view);
    corrections_free_scratch(&model->corrections);
}

memory_costs splat_costs(const void *self, kernel_family family, uint32_t width, uint32_t height)
{
    const splat_model *model = self;
    const state_register *registry = &model->host->registry;
    raster_costs drawing = raster_costs_for(family, width, height);
    uint64_t in_step = drawing.per_splat + (3 + 1 + 3) * sizeof(float);
    /* The camera's gradient: a row for each splat, and room to add them up. */
    if (corrections_move_cameras(&model->corrections))
        in_step += (CAMERA_GRADIENT_WIDTH + 1) * sizeof(float);
    /* Refinement starts by freeing the step's memory, and copies one array at a time. */
    uint64_t in_refinement = SPLAT_REFINE_BYTES_PER_ROW + state_widest_row(registry);
    uint32_t picture_planes = 1 + 3 + 3 + LOSS_SCRATCH_PLANES; /* photo, target, gradient, SSIM */
    return (memory_costs){
        .fixed = drawing.fixed + planes_bytes(width, height, picture_planes) +
                 corrections_bytes(&model->corrections, width, height),
        .per_row = state_row_bytes(registry) + MAX(in_step, in_refinement),
        .per_pair = drawing.per_pair,
        .widest_row = MAX(state_widest_row(registry), drawing.widest_splat_row),
        .widest_pair = drawing.widest_pair_row,
    };
}

static shading shading_of(const splat_model *model)
{
    const float *eye = model->view.camera.position;
    return (shading){eye[0], eye[1], eye[2],
                     sh_coefficient_count((uint32_t)model->sh_degree_in_use)};
}

const planes *splat_render(void *self, const camera *lens, colour background, mote_error *err)
{
    splat_model *model = self;
    const method_host *host = model->host;
    device *dev = host->dev;
    uint32_t count = host->registry.rows;
    buffer_reserve(dev, &model->active_scales, size_mul(count, 3 * sizeof(float)));
    buffer_reserve(dev, &model->active_opacities, size_mul(count, sizeof(float)));
    buffer_reserve(dev, &model->colours, size_mul(count, 3 * sizeof(float)));
    LAUNCH(program_get(dev, &activate_program), "activate", lane_items(dev, count),
           ARG_BUFFER(&model->scales.values), ARG_BUFFER(&model->opacities.values), ARG_UINT(count),
           ARG_BUFFER(&model->active_scales), ARG_BUFFER(&model->active_opacities));

    raster_splats splats = {.count = count,
                            .means = &model->means.values,
                            .scales = &model->active_scales,
                            .rotations = &model->rotations.values,
                            .opacities = &model->active_opacities,
                            .colours = &model->colours};
    raster_project(dev, &model->view, &splats, lens, model->near_plane);

    shading light = shading_of(model);
    LAUNCH(program_variant(dev, &shade_program, splat_coefficients(model)), "shade", count,
           ARG_BUFFER(&model->means.values), ARG_BUFFER(&model->sh.values),
           ARG_BUFFER(&model->view.radii), ARG_UINT(count), ARG_STRUCT(&light),
           ARG_BUFFER(&model->colours));

    uint32_t max_pairs = budget_pair_room(&host->costs, &host->memory, count, device_facts(dev));
    return raster_draw(dev, &model->view, background, max_pairs, err) ? &model->view.picture : NULL;
}

/* Carries the rasteriser's gradients back through colours and activations, in place. */
static void finish_gradients(splat_model *model, bool gathers_statistics)
{
    device *dev = model->host->dev;
    uint32_t count = model->host->registry.rows;
    raster_gradients *gradients = &model->view.gradients;
    shading light = shading_of(model);
    LAUNCH(program_variant(dev, &shade_program, splat_coefficients(model)), "shade_backward", count,
           ARG_BUFFER(&model->means.values), ARG_BUFFER(&model->sh.values),
           ARG_BUFFER(&model->view.radii), ARG_UINT(count), ARG_STRUCT(&light),
           ARG_BUFFER(&model->colours), ARG_BUFFER(&gradients->colours),
           ARG_BUFFER(&gradients->means));

    program *code = program_get(dev, &activate_program);
    LAUNCH(code, "activate_backward", lane_items(dev, count), ARG_BUFFER(&model->active_scales),
           ARG_BUFFER(&model->active_opacities), ARG_UINT(count), ARG_BUFFER(&gradients->scales),
           ARG_BUFFER(&gradients->opacities));
    if (gathers_statistics)
        LAUNCH(code, "note_growth", lane_items(dev, count), ARG_BUFFER(&gradients->screen),
               ARG_BUFFER(&model->view.radii), ARG_UINT(count),
               ARG_UINT(model->settings.use_absgrad), ARG_FLOAT(model->target.width),
               ARG_FLOAT(model->target.height), ARG_BUFFER(&model->growth));
}

bool splat_gradients(void *self, const training_step *step, mote_error *err)
{
    splat_model *model = self;
    device *dev = model->host->dev;
    splat_schedule plan = splat_schedule_at(&model->settings, step);
    /* Coefficients that have been trained stay in the picture, whatever the schedule now says. */
    model->sh_degree_in_use = MAX(model->sh_degree_in_use, plan.sh_degree);
    uint32_t factor = camera_usable_factor(step->lens, plan.downscale);
    corrections *fixes = &model->corrections;
    camera posed = corrections_camera(fixes, step);
    camera lens = camera_reduced(&posed, factor);

    planes_from_photo(dev, &model->target, step->photo, factor, plan.background,
                      &model->photo_bytes);
    const planes *picture = splat_render(model, &lens, plan.background, err);
    TRY(picture);
    loss_with_gradient(dev, corrections_picture(fixes, step, picture), &model->target,
                       model->settings.ssim_lambda, &model->loss_totals, &model->d_picture,
                       &model->loss_scratch);
    model->loss_steps++;
    corrections_backward(fixes, step, picture, &model->d_picture);
    raster_backward(dev, &model->view, &model->d_picture, corrections_move_cameras(fixes));
    finish_gradients(model, plan.gathers_statistics);
    return device_check(dev, err);
}

static void update(device *dev, trained_array *array, const buffer *gradients, uint64_t count,
                   double rate, const adam_rates *rates)
{
    adam_arrays arrays = {&array->values, &array->first_moments, &array->second_moments};
    adam_step(dev, &arrays, gradients, count, rate, rates);
}

void splat_apply(void *self, const training_step *step)
{
    splat_model *model = self;
    const splat_settings *settings = &model->settings;
    const raster_gradients *gradients = &model->view.gradients;
    device *dev = model->host->dev;
    uint64_t count = model->host->registry.rows;
    adam_rates rates = adam_rates_at(step->index + 1, settings->adam_beta1, settings->adam_beta2,
                                     settings->adam_eps);

    /* First, because it forms its gradient from the direction in which each splat was seen. */
    shading light = shading_of(model);
    program *code = program_variant(dev, &sh_adam_program, splat_coefficients(model));
    LAUNCH_GROUPS(code, "sh_adam_step", divide_up(count, SH_ADAM_BLOCK),
                  ARG_BUFFER(&model->sh.values), ARG_BUFFER(&model->sh.first_moments),
                  ARG_BUFFER(&model->sh.second_moments), ARG_BUFFER(&model->means.values),
                  ARG_BUFFER(&gradients->colours), ARG_UINT(count), ARG_STRUCT(&light),
                  ARG_FLOAT(settings->features_dc_lr), ARG_FLOAT(settings->features_rest_lr),
                  ARG_STRUCT(&rates));

    double means_lr = splat_schedule_at(settings, step).means_lr * model->scene_radius;
    update(dev, &model->means, &gradients->means, 3 * count, means_lr, &rates);
    update(dev, &model->scales, &gradients->scales, 3 * count, settings->scales_lr, &rates);
    update(dev, &model->rotations, &gradients->rotations, 4 * count, settings->quats_lr, &rates);
    update(dev, &model->opacities, &gradients->opacities, count, settings->opacities_lr, &rates);

    correction_schedule schedule = {settings->schedule_steps, settings->scale_schedule};
    corrections_apply(&model->corrections, step, schedule, &gradients->camera);
}

bool splat_read_loss(void *self, bool restart, double *loss, mote_error *err)
{
    splat_model *model = self;
    loss_sums sums;
    TRY(loss_read(model->host->dev, &model->loss_totals, &sums, err));
    double weight = model->settings.ssim_lambda;
    double total = (1 - weight) * sums.absolute_error + weight * sums.dissimilarity;
    *loss = !sums.is_finite     ? INFINITY
            : model->loss_steps ? total / (double)model->loss_steps
                                : NAN;
    if (restart) {
        buffer_clear(model->host->dev, &model->loss_totals, LOSS_TOTALS_BYTES);
        model->loss_steps = 0;
    }
    return true;
}
