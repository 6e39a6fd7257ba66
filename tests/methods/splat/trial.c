#include "methods/splat/trial.h"

#include "selftest/reference_ops.h"

#define STEP 0x1p-20

const loss_terms step_loss = {.l1_weight = 1 - SSIM_WEIGHT, .ssim_weight = SSIM_WEIGHT};

enum {
    WIDTH = 25,
    HEIGHT = 19,
    MOST_ATTEMPTS = 500,
};

static void paint(step_case *test)
{
    for (size_t pixel = 0; pixel < test->view.pixel_count; pixel++) {
        double rgba[4];
        reference_pixel(&test->view, pixel, rgba);
        for (size_t c = 0; c < 3; c++)
            test->pair.render[3 * pixel + c] = rgba[c];
    }
}

/* The real loss weighs every pixel, so a view is of use only if nothing in it is in doubt. */
bool prepare_view(step_case *test)
{
    const camera *cam = &test->scene.cam;
    uint32_t factor = 1U << test->halvings;
    camera *full = &test->photo_lens;
    *full = *cam;
    full->width = factor * cam->width + factor / 2;
    full->height *= factor;
    full->fx *= factor;
    full->fy *= factor;
    full->cx *= factor;
    full->cy *= factor;
    test->photo = draw_photo(full->width, full->height, true);
    test->step = step_at((int64_t)1000 * test->degree_in_use + 4, full, &test->photo);
    splat_settings settings = splatfacto_settings();
    test->scene.background = step_background(settings.common.background_color, &test->step);

    bool is_clear = reference_activate(&test->stored, test->degree_in_use, &test->scene) > 1e-4;
    test->view = reference_trace(&test->scene);
    size_t samples = 3 * test->view.pixel_count;
    test->pair = (picture_pair){
        cam->width, cam->height, test_memory(samples, sizeof(double)),
        reference_photo(&test_workspace, &test->photo, box_filter(factor), test->scene.background)};
    paint(test);
    /* Where photo and render both show only the background, no splat's gradient is at stake. */
    for (size_t i = 0; i < samples; i++)
        is_clear &= !test->view.pixels[i / 3].count || !reference_loss_has_kink(&test->pair, i);
    for (size_t i = 0; i < test->stored.count; i++)
        is_clear &= !test->view.seen[i].is_barely_culled;
    return is_clear && !test->view.doubtful_pixels;
}

static step_case *draw_clear_trial(size_t count, uint32_t degree, uint32_t degree_in_use,
                                   uint32_t halvings, bool is_antialiased)
{
    step_case *test = test_memory(1, sizeof *test);
    test->degree_in_use = degree_in_use;
    test->halvings = halvings;
    double largest = count > 20 ? 1.5 : 5;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        test->scene = draw_scene(
            (scene_params){WIDTH, HEIGHT, count, .depth = {0.6, 5}, .size = {0.4, largest}});
        test->scene.antialiasing_filter = is_antialiased ? 0.3 : 0;
        test->stored = store_scene(&test->scene, degree);
        if (prepare_view(test))
            return test;
    }
    fail_at(__FILE__, __LINE__, "no scene was clear of all cut-offs");
}

step_case *draw_trial(size_t count, uint32_t degree, uint32_t degree_in_use, uint32_t halvings)
{
    return draw_clear_trial(count, degree, degree_in_use, halvings, false);
}

step_case *draw_antialiased_trial(size_t count)
{
    return draw_clear_trial(count, 1, 1, 0, true);
}

splat_model *model_for(const step_case *test)
{
    return model_with(test, "splat.rasterize_mode",
                      test->scene.antialiasing_filter > 0 ? "antialiased" : "classic");
}

splat_model *model_with(const step_case *test, const char *name, const char *value)
{
    splat_model *model = create_model_with(&test->stored, name, value);
    model->host->settings.num_downscales = test->halvings;
    model->host->settings.resolution_schedule = 100000;
    return model;
}

void train(splat_model *model, const step_case *test)
{
    assert_ok(step_gradients(model->host, &test->step, &test_error));
    step_update(model->host, &test->step);
}

double loss_now(step_case *test)
{
    reference_activate(&test->stored, test->degree_in_use, &test->scene);
    reference_follow(&test->view);
    paint(test);
    return reference_loss(&test->pair, &step_loss);
}

double loss_slope(step_case *test, double *parameter)
{
    double value = *parameter;
    *parameter = value + STEP;
    double above = loss_now(test);
    *parameter = value - STEP;
    double below = loss_now(test);
    *parameter = value;
    return (above - below) / (2 * STEP);
}

void check_gradient_row(size_t array, size_t splat, const float *first_moments,
                        const double *expected, size_t width)
{
    double largest = 0;
    for (size_t k = 0; k < width; k++)
        largest = fmax(largest, fabs(expected[k]));
    for (size_t k = 0; k < width; k++)
        assert_element(gradient_names[array], splat * width + k,
                       first_moments[splat * width + k] / (1 - BETA1), expected[k],
                       expected[k] == 0 ? 0 : 2e-4 * largest + 2e-8);
}
