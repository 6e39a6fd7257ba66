/* One step of the splat method, from stored parameters to the real loss and back. */
#include "cl/methods/splat/layout.h"
#include "kernels/reference_loss.h"
#include "kernels/reference_ops.h"
#include "kernels/splat_fixture.h"

#define SSIM_WEIGHT 0.2
#define BETA1 0.9
#define STEP 0x1p-20

static const loss_recipe step_loss = {.l1_weight = 1 - SSIM_WEIGHT, .ssim_weight = SSIM_WEIGHT};

enum {
    WIDTH = 25,
    HEIGHT = 19,
    MOST_ATTEMPTS = 500,
};

static const char *const gradient_names[STORED_ARRAYS] = {
    "gradient by mean", "gradient by log scale", "gradient by rotation", "gradient by logit",
    "gradient by harmonics"};

/* Stored splats, a view of them, and the reference's account of it. */
typedef struct trial {
    stored_splats stored;
    uint32_t degree_in_use, halvings;
    camera photo_lens;
    image photo;
    training_step step;
    plain_scene scene;
    traced_view view;
    picture_pair pair;
} trial;

static void paint(trial *test)
{
    for (size_t pixel = 0; pixel < test->view.pixel_count; pixel++) {
        double rgba[4];
        reference_pixel(&test->view, pixel, rgba);
        for (size_t c = 0; c < 3; c++)
            test->pair.render[3 * pixel + c] = rgba[c];
    }
}

/* The real loss weighs every pixel, so a view is of use only if nothing in it is in doubt. */
static bool prepare_view(trial *test)
{
    const camera *lens = &test->scene.lens;
    uint32_t factor = 1U << test->halvings;
    camera *full = &test->photo_lens;
    *full = *lens;
    full->width = factor * lens->width + factor / 2;
    full->height *= factor;
    full->fx *= factor;
    full->fy *= factor;
    full->cx *= factor;
    full->cy *= factor;
    test->photo = draw_photo(full->width, full->height, true);
    test->step = step_at((int64_t)1000 * test->degree_in_use + 4, full, &test->photo);
    splat_settings settings = splatfacto_settings();
    test->scene.background = splat_schedule_at(&settings, &test->step).background;

    bool is_clear = reference_activate(&test->stored, test->degree_in_use, &test->scene) > 1e-4;
    test->view = reference_trace(&test->scene);
    size_t samples = 3 * test->view.pixel_count;
    test->pair = (picture_pair){lens->width, lens->height, test_memory(samples, sizeof(double)),
                                reference_photo(&test->photo, factor, test->scene.background)};
    paint(test);
    /* Where photo and render both show only the background, no splat's gradient is at stake. */
    for (size_t i = 0; i < samples; i++)
        is_clear &= !test->view.pixels[i / 3].count || !reference_loss_has_kink(&test->pair, i);
    for (size_t i = 0; i < test->stored.count; i++)
        is_clear &= !test->view.seen[i].is_barely_culled;
    return is_clear && !test->view.doubtful_pixels;
}

/* Some of the splats lie nearer than the near plane. */
static trial *draw_trial(size_t count, uint32_t degree, uint32_t degree_in_use, uint32_t halvings)
{
    trial *test = test_memory(1, sizeof *test);
    test->degree_in_use = degree_in_use;
    test->halvings = halvings;
    double largest = count > 20 ? 1.5 : 5;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        test->scene = draw_scene(
            (scene_recipe){WIDTH, HEIGHT, count, .depth = {0.6, 5}, .size = {0.4, largest}});
        test->stored = store_scene(&test->scene, degree);
        if (prepare_view(test))
            return test;
    }
    fail_at(__FILE__, __LINE__, "no scene was clear of all cut-offs");
}

static splat_model *model_for(const trial *test)
{
    splat_model *model = create_model(&test->stored);
    model->settings.num_downscales = test->halvings;
    model->settings.resolution_schedule = 100000;
    return model;
}

static void train(splat_model *model, const trial *test)
{
    assert_ok(splat_method.gradients(model, &test->step, &test_error));
    splat_method.apply(model, &test->step);
}

static double loss_now(trial *test)
{
    reference_activate(&test->stored, test->degree_in_use, &test->scene);
    reference_follow(&test->view);
    paint(test);
    return reference_loss(&test->pair, &step_loss);
}

static double loss_slope(trial *test, double *parameter)
{
    double value = *parameter;
    *parameter = value + STEP;
    double above = loss_now(test);
    *parameter = value - STEP;
    double below = loss_now(test);
    *parameter = value;
    return (above - below) / (2 * STEP);
}

/* After one update from zero moments, the first moment is the gradient times 1 - beta1. */
static void check_gradient_row(size_t array, size_t splat, const float *first_moments,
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

static void check_gradients(trial *test)
{
    const stored_splats *stored = &test->stored;
    splat_model *model = model_for(test);
    train(model, test);
    double loss;
    assert_ok(splat_method.read_loss(model, true, &loss, &test_error));
    assert_element("loss", 0, loss, loss_now(test), 2e-6);
    assert_in_range(test->view.visible, 1, stored->count - 1);

    for (size_t array = 0; array < STORED_ARRAYS; array++) {
        const float *first_moments = read_array(model, stored, array).first_moments;
        for (size_t i = 0; i < stored->count; i++) {
            double expected[3 * MOST_HARMONICS] = {0};
            for (size_t k = 0; k < stored->widths[array]; k++)
                expected[k] = loss_slope(test, stored_row(stored, array, i) + k);
            check_gradient_row(array, i, first_moments, expected, stored->widths[array]);
        }
    }
    destroy_model(model);
}

static void pictures_at_every_degree_stored_and_in_use(void)
{
    for (uint32_t degree = 0; degree <= SPLAT_MAX_SH_DEGREE; degree++) {
        plain_scene scene = draw_scene((scene_recipe){45, 37, .count = 61, .depth = {0.6, 5}});
        stored_splats stored = store_scene(&scene, degree);
        /* Logits and logarithms far beyond where their functions level off. */
        stored.arrays[STORED_OPACITIES][1] = 200;
        stored.arrays[STORED_OPACITIES][2] = -200;
        stored_row(&stored, STORED_SCALES, 3)[1] = -200;
        splat_model *model = create_model(&stored);
        for (uint32_t in_use = 0; in_use <= degree; in_use++) {
            model->sh_degree_in_use = in_use;
            const planes *picture =
                splat_method.render(model, &scene.lens, scene.background, &test_error);
            assert_ok(picture);
            reference_activate(&stored, in_use, &scene);
            traced_view view = reference_trace(&scene);
            check_picture(read_pixels(picture, 4), &view);
        }
        destroy_model(model);
    }
}

static void gradients_at_every_stored_degree(void)
{
    for (uint32_t degree = 0; degree <= SPLAT_MAX_SH_DEGREE; degree++)
        check_gradients(draw_trial(11, degree, degree, 0));
}

static void gradients_with_a_lower_degree_in_use(void)
{
    check_gradients(draw_trial(9, 3, 0, 0));
    check_gradients(draw_trial(9, 3, 2, 0));
    check_gradients(draw_trial(9, 2, 1, 0));
}

static void gradients_on_a_reduced_photo(void)
{
    check_gradients(draw_trial(9, 0, 0, 2));
}

/* Colour is linear in the coefficients, so one difference for each channel gives them all. */
static void check_harmonic_gradients(trial *test, const float *first_moments)
{
    size_t coefficients = test->stored.widths[STORED_SH] / 3;
    for (size_t i = 0; i < test->stored.count; i++) {
        double basis[MOST_HARMONICS];
        reference_harmonics(stored_row(&test->stored, STORED_MEANS, i), test->scene.lens.position,
                            test->degree_in_use, basis);
        double expected[3 * MOST_HARMONICS] = {0};
        for (size_t first = 0; first < 3 * coefficients; first += coefficients) {
            double slope = loss_slope(test, stored_row(&test->stored, STORED_SH, i) + first);
            for (size_t k = 0; k < coefficients; k++)
                expected[first + k] = slope / basis[0] * basis[k];
        }
        check_gradient_row(STORED_SH, i, first_moments, expected, 3 * coefficients);
    }
}

static double splatfacto_rate(const trial *test, size_t array, size_t element)
{
    if (array == STORED_MEANS)
        return SCENE_RADIUS * 1.6e-4 * pow(0.01, (double)test->step.index / 30000);
    if (array == STORED_SH)
        return element % (test->stored.widths[STORED_SH] / 3) ? 1.25e-4 : 2.5e-3;
    return array == STORED_SCALES ? 5e-3 : array == STORED_ROTATIONS ? 1e-3 : 0.05;
}

/* A twin that starts from zero moments shows the gradients that the model itself was given. */
static void check_update(trial *test)
{
    const stored_splats *stored = &test->stored;
    splat_model *twin = model_for(test);
    train(twin, test);
    check_harmonic_gradients(test, read_array(twin, stored, STORED_SH).first_moments);

    splat_model *model = model_for(test);
    const double moment_size = 1e-4;
    model->sh_degree_in_use = test->degree_in_use;
    draw_moments(model, stored, moment_size);
    array_copy before[STORED_ARRAYS];
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        before[array] = read_array(model, stored, array);
    train(model, test);

    for (size_t array = 0; array < STORED_ARRAYS; array++) {
        const float *shown = read_array(twin, stored, array).first_moments;
        array_copy old = before[array];
        array_copy after = read_array(model, stored, array);
        for (size_t i = 0; i < stored->count * stored->widths[array]; i++) {
            double gradient = shown[i] / (1 - BETA1);
            adam_recipe recipe = {splatfacto_rate(test, array, i), BETA1, 0.999, 1e-15};
            adam_element start = {old.values[i], old.first_moments[i], old.second_moments[i]};
            adam_element end = reference_adam(start, gradient, test->step.index + 1, &recipe);
            assert_element("updated value", i, after.values[i], end.value,
                           1.2e-7 * fabs(end.value) + 1e-5 * recipe.rate);
            assert_element("first moment", i, after.first_moments[i], end.first,
                           1e-6 * (fabs(gradient) + moment_size));
            assert_element("second moment", i, after.second_moments[i], end.second,
                           2e-6 * end.second);
        }
    }
    destroy_model(model);
    destroy_model(twin);
}

static void every_array_follows_adam_at_its_own_rate(void)
{
    for (uint32_t degree = 0; degree <= SPLAT_MAX_SH_DEGREE; degree++) {
        check_update(draw_trial(1, degree, degree, 0));
        check_update(draw_trial(COLOUR_STEP_BLOCK + 3, degree, degree, 0));
    }
    check_update(draw_trial(COLOUR_STEP_BLOCK - 1, 3, 1, 0));
    check_update(draw_trial(2 * COLOUR_STEP_BLOCK + 13, 3, 3, 0));
}

static void add_growth(trial *test, bool absolute, double (*growth)[GROWTH_WIDTH])
{
    size_t samples = 3 * test->view.pixel_count;
    double *weights = test_memory(samples, sizeof *weights);
    for (size_t i = 0; i < samples; i++)
        weights[i] = reference_loss_slope(&test->pair, &step_loss, i);
    const splat_gradient *gradients = reference_backward(&test->view, weights);
    double width = test->scene.lens.width;
    double height = test->scene.lens.height;
    for (size_t i = 0; i < test->stored.count; i++) {
        if (!test->view.seen[i].is_visible)
            continue;
        const double *screen =
            gradients[i].values + (absolute ? GRADIENT_ABSOLUTE_SCREEN : INPUT_SCREEN_SHIFT);
        growth[i][GROWTH_GRADIENT_SUM] += hypot(screen[0] * width / 2, screen[1] * height / 2);
        growth[i][GROWTH_VIEWS]++;
        growth[i][GROWTH_SCREEN_SIZE] = fmax(growth[i][GROWTH_SCREEN_SIZE],
                                             ceil(test->view.seen[i].radius) / fmax(width, height));
    }
}

/* The second view is taller than wide, has a shorter lens, and misses some of the splats. */
static void check_growth(bool absolute)
{
    trial *test = draw_trial(21, 0, 0, 1);
    splat_model *model = model_for(test);
    model->settings.use_absgrad = absolute;
    model->settings.anneal_to = 0;
    model->settings.schedule_steps = 1;
    double(*expected)[GROWTH_WIDTH] = test_memory(test->stored.count, sizeof *expected);
    train(model, test);
    add_growth(test, absolute, expected);
    size_t first_visible = test->view.visible;

    camera *lens = &test->scene.lens;
    lens->width = 12;
    lens->height = 27;
    lens->fx *= 0.875;
    do
        lens->cx = draw_real(-1, 1);
    while (!prepare_view(test));
    assert_in_range(test->view.visible, 1, first_visible - 1);
    train(model, test);
    add_growth(test, absolute, expected);

    test->step.index = model->settings.stop_split_at;
    train(model, test);

    const float *growth = read_floats(&model->growth, test->stored.count * GROWTH_WIDTH);
    for (size_t i = 0; i < test->stored.count * GROWTH_WIDTH; i++) {
        double wanted = expected[i / GROWTH_WIDTH][i % GROWTH_WIDTH];
        assert_element("growth statistic", i, growth[i], wanted, 2e-4 * wanted);
    }
    destroy_model(model);
}

static void growth_statistics_from_absolute_gradients(void)
{
    check_growth(true);
}

static void growth_statistics_from_signed_gradients(void)
{
    check_growth(false);
}

static void a_nan_colour_is_reported_as_an_infinite_loss(void)
{
    trial *test = draw_trial(1, 0, 0, 0);
    test->stored.arrays[STORED_SH][1] = NAN;
    splat_model *model = model_for(test);
    train(model, test);
    double loss;
    assert_ok(splat_method.read_loss(model, true, &loss, &test_error));
    assert_true(isinf(loss));
    destroy_model(model);
}

int main(void)
{
    const kernel_test tests[] = {
        IN_BOTH_FAMILIES(pictures_at_every_degree_stored_and_in_use),
        IN_BOTH_FAMILIES(gradients_at_every_stored_degree),
        IN_BOTH_FAMILIES(gradients_with_a_lower_degree_in_use),
        IN_BOTH_FAMILIES(gradients_on_a_reduced_photo),
        IN_BOTH_FAMILIES(every_array_follows_adam_at_its_own_rate),
        IN_BOTH_FAMILIES(growth_statistics_from_absolute_gradients),
        IN_BOTH_FAMILIES(growth_statistics_from_signed_gradients),
        IN_BOTH_FAMILIES(a_nan_colour_is_reported_as_an_infinite_loss),
    };
    return run_kernel_tests("splat_step", tests, COUNT_OF(tests));
}
