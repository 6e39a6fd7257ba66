/* One step of the splat method, from stored parameters to the real loss and back. */
#include "methods/splat/trial.h"
#include "selftest/reference_ops.h"

#include <string.h>

static void check_gradients(step_case *test)
{
    const stored_splats *stored = &test->stored;
    splat_model *model = model_for(test);
    train(model, test);
    double loss;
    assert_ok(loss_read_mean(&model->host->loss, true, &loss, &test_error));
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
        plain_scene scene = draw_scene((scene_params){45, 37, .count = 61, .depth = {0.6, 5}});
        stored_splats stored = store_scene(&scene, degree);
        /* Logits and logarithms far beyond where their functions level off. */
        stored.arrays[STORED_OPACITIES][1] = 200;
        stored.arrays[STORED_OPACITIES][2] = -200;
        stored_row(&stored, STORED_SCALES, 3)[1] = -200;
        splat_model *model = create_model(&stored);
        for (uint32_t in_use = 0; in_use <= degree; in_use++) {
            model->sh_degree_in_use = in_use;
            const planes *picture = splat_method.render(
                model, &(render_request){&scene.cam, .background = scene.background}, &test_error);
            assert_ok(picture);
            reference_activate(&stored, in_use, &scene);
            traced_picture view = reference_trace(&scene);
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

/* After one step on a photo whose left part is masked and painted over. */
static const float *masked_moments(step_case *test, uint8_t paint)
{
    image *photo = &test->photo;
    size_t count = (size_t)photo->width * photo->height;
    photo->mask = test_memory(count, 1);
    for (size_t i = 0; i < count; i++) {
        photo->mask[i] = i % photo->width < 7 ? 0 : 255;
        if (!photo->mask[i])
            memset(photo->pixels + 4 * i, paint, 4);
    }
    splat_model *model = model_for(test);
    train(model, test);
    const float *moments = read_array(model, &test->stored, STORED_SH).first_moments;
    destroy_model(model);
    return moments;
}

static void masked_pixels_teach_nothing(void)
{
    for (uint32_t halvings = 0; halvings < 2; halvings++) {
        step_case *test = draw_trial(9, 0, 0, halvings);
        size_t size = 3 * test->stored.count * sizeof(float);
        const float *moments = masked_moments(test, 255);
        assert_memory_equal(masked_moments(test, 90), moments, size);
        assert_memory_not_equal(test_memory(size, 1), moments, size);
    }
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

static void a_strided_step_draws_single_pixels_of_the_whole_picture(void)
{
    enum {
        WIDTH = 301,
        HEIGHT = 270,
    };
    plain_scene scene = draw_scene(
        (scene_params){WIDTH, HEIGHT, .count = 200, .size = {0.02, 2}, .length = {0.1, 40}});
    stored_splats stored = store_scene(&scene, 0);
    splat_model *model = create_model(&stored);
    model->host->settings.background = BACKGROUND_BLACK;
    model->host->settings.pixel_stride = 2;
    const planes *picture = splat_render(model, &(render_request){.cam = &scene.cam}, &test_error);
    assert_ok(picture);
    const float *whole = read_pixels(picture, 3);
    image photo = draw_photo(WIDTH, HEIGHT, false);
    for (uint32_t view = 0; view < 4; view++) {
        training_step step = step_at(9000, &scene.cam, &photo);
        step.view = view;
        photo_sampling from = step_sampling(&model->host->settings, &step, scene.count);
        assert_ok(step_gradients(model->host, &step, &test_error));
        assert_true(picture->width == WIDTH / 2 && picture->height == HEIGHT / 2);
        const float *drawn = read_pixels(picture, 3),
                    *target = read_pixels(&model->host->loss.target, 3);
        size_t differing = 0;
        for (size_t i = 0; i < (size_t)picture->width * picture->height; i++) {
            size_t at = (from.top + 2 * (i / picture->width)) * WIDTH + from.left +
                        2 * (i % picture->width);
            assert_element("photo", i, target[3 * i], photo.pixels[4 * at] / 255.0, 1e-6);
            /* Rounding may put an alpha on the other side of its cut-off. */
            assert_element("render", i, drawn[3 * i], whole[3 * at], 0.01);
            differing += fabsf(drawn[3 * i] - whole[3 * at]) > 1e-4;
        }
        assert_in_range(differing, 0, 10);
    }
    destroy_model(model);
}

static void gradients_with_antialiasing(void)
{
    check_gradients(draw_antialiased_trial(13));
}

static void add_growth(step_case *test, bool absolute, double reference_size,
                       double (*growth)[STATS_WIDTH])
{
    size_t samples = 3 * test->view.pixel_count;
    double *weights = test_memory(samples, sizeof *weights);
    for (size_t i = 0; i < samples; i++)
        weights[i] = reference_loss_slope(&test->pair, &step_loss, i);
    const splat_gradient *gradients = reference_backward(&test->view, weights);
    double width = test->scene.cam.width;
    double height = test->scene.cam.height;
    for (size_t i = 0; i < test->stored.count; i++) {
        if (!test->view.seen[i].is_visible)
            continue;
        const double *screen =
            gradients[i].values + (absolute ? GRADIENT_ABSOLUTE_SCREEN : INPUT_SCREEN_SHIFT);
        growth[i][STAT_GRADIENT_SUM] +=
            hypot(screen[0] * width / 2, screen[1] * height / 2) *
            (reference_size > 0
                 ? sqrt((double)test->photo.width * test->photo.height) / reference_size
                 : 1);
        growth[i][STAT_VIEWS]++;
        growth[i][STAT_SCREEN_SIZE] = fmax(growth[i][STAT_SCREEN_SIZE],
                                           ceil(test->view.seen[i].radius) / fmax(width, height));
    }
}

/* The second view is taller than wide, has a shorter lens, and misses some of the splats. */
static void check_growth(bool absolute, int reference_size)
{
    step_case *test = draw_trial(21, 0, 0, 1);
    splat_model *model = model_for(test);
    model->settings.common.use_absgrad = absolute;
    model->settings.densify_reference_size = reference_size;
    model->settings.common.anneal_to = 0;
    model->settings.common.schedule_steps = 1;
    double(*expected)[STATS_WIDTH] = test_memory(test->stored.count, sizeof *expected);
    train(model, test);
    add_growth(test, absolute, reference_size, expected);
    size_t first_visible = test->view.visible;

    camera *cam = &test->scene.cam;
    cam->width = 12;
    cam->height = 27;
    cam->fx *= 0.875;
    do
        cam->cx = draw_real(-1, 1);
    while (!prepare_view(test));
    assert_in_range(test->view.visible, 1, first_visible - 1);
    train(model, test);
    add_growth(test, absolute, reference_size, expected);

    test->step.index = model->settings.stop_split_at;
    train(model, test);

    const float *growth = read_floats(&model->stats, test->stored.count * STATS_WIDTH);
    for (size_t i = 0; i < test->stored.count * STATS_WIDTH; i++) {
        double wanted = expected[i / STATS_WIDTH][i % STATS_WIDTH];
        assert_element("growth statistic", i, growth[i], wanted, 2e-4 * wanted);
    }
    destroy_model(model);
}

static void growth_statistics_from_absolute_gradients(void)
{
    check_growth(true, 0);
    check_growth(true, 100);
}

static void growth_statistics_from_signed_gradients(void)
{
    check_growth(false, 0);
}

static void a_nan_colour_is_reported_as_an_infinite_loss(void)
{
    step_case *test = draw_trial(1, 0, 0, 0);
    test->stored.arrays[STORED_SH][1] = NAN;
    splat_model *model = model_for(test);
    train(model, test);
    double loss;
    assert_ok(loss_read_mean(&model->host->loss, true, &loss, &test_error));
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
        IN_BOTH_FAMILIES(a_strided_step_draws_single_pixels_of_the_whole_picture),
        IN_BOTH_FAMILIES(gradients_with_antialiasing),
        IN_BOTH_FAMILIES(masked_pixels_teach_nothing),
        IN_BOTH_FAMILIES(growth_statistics_from_absolute_gradients),
        IN_BOTH_FAMILIES(growth_statistics_from_signed_gradients),
        IN_BOTH_FAMILIES(a_nan_colour_is_reported_as_an_infinite_loss),
    };
    return run_kernel_tests("splat_step", tests, COUNT_OF(tests));
}
