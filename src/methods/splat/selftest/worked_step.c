#include "methods/splat/selftest/worked_step.h"

const loss_terms worked_loss = {.l1_weight = 0.75, .ssim_weight = 0.25};

bool sample_unambiguous_scene(workspace *space, worked_step *work)
{
    work->scene = sample_scene(
        space, (scene_params){WIDTH, HEIGHT, SPLATS, .depth = {0.6, 5}, .size = {0.3, 1.2}});
    work->scene.background = (colour){1, 1, 1, 0};
    work->stored = store_scene(&work->scene, work->degree);
    work->photo = sample_photo(space, WIDTH, HEIGHT, true);
    bool is_clear = reference_activate(&work->stored, work->degree, &work->scene) > 1e-4;
    work->traced = reference_trace(&work->scene);
    size_t samples = 3 * work->traced.pixel_count;
    work->pair =
        (picture_pair){WIDTH, HEIGHT, lend_memory(space, samples, sizeof(double)),
                       reference_photo(space, &work->photo, box_filter(1), work->scene.background)};
    for (size_t i = 0; i < samples; i++) {
        double rgba[4];
        reference_pixel(&work->traced, i / 3, rgba);
        work->pair.render[i] = rgba[i % 3];
        is_clear &= !work->traced.pixels[i / 3].count || !reference_loss_has_kink(&work->pair, i);
    }
    for (size_t i = 0; i < SPLATS; i++)
        is_clear &= !work->traced.seen[i].is_barely_culled;
    return is_clear && !work->traced.doubtful_pixels;
}

void work_out_step(workspace *space, worked_step *work)
{
    while (!sample_unambiguous_scene(space, work))
        continue;
    size_t samples = 3 * work->traced.pixel_count;
    double *weights = lend_memory(space, samples, sizeof *weights);
    for (size_t i = 0; i < samples; i++)
        weights[i] = reference_loss_slope(&work->pair, &worked_loss, i);
    work->gradients = reference_backward(&work->traced, weights);
    work->step = (training_step){.index = 4,
                                 .training_views = 1,
                                 .scene_radius = SCENE_RADIUS,
                                 .cam = &work->scene.cam,
                                 .photo = &work->photo};
}

static plain_splat activate_nudged(const worked_step *work, size_t splat, double *parameter,
                                   double nudge)
{
    stored_splats row = work->stored;
    row.count = 1;
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        row.arrays[array] = stored_row(&work->stored, array, splat);
    plain_splat active = {{0}};
    double value = *parameter;
    *parameter += nudge;
    reference_activate(&row, work->degree,
                       &(plain_scene){.cam = work->scene.cam, .splats = &active});
    *parameter = value;
    reference_plane(&active, &work->scene.cam, active.inputs + INPUT_EXTRA);
    return active;
}

double row_gradient(const worked_step *work, size_t array, size_t splat, double *gradient)
{
    const splat_gradient *by_input = &work->gradients[splat];
    double widest = 0;
    for (size_t k = 0; k < work->stored.widths[array]; k++) {
        double *parameter = stored_row(&work->stored, array, splat) + k;
        plain_splat above = activate_nudged(work, splat, parameter, NUDGE);
        plain_splat below = activate_nudged(work, splat, parameter, -NUDGE);
        double tolerance = 0;
        gradient[k] = 0;
        for (size_t input = 0; input < INPUTS; input++) {
            double slope = (above.inputs[input] - below.inputs[input]) / (2 * NUDGE);
            gradient[k] += slope * by_input->values[input];
            tolerance += fabs(slope) * by_input->tolerances[input];
        }
        widest = fmax(widest, 4 * tolerance + 2e-4 * fabs(gradient[k]));
    }
    return widest + 1e-5 * MOMENT_SIZE;
}
