/* Instant-NGP: its marching and gradients under each option, and its pictures. */
#include "methods/ngp/selftest/reference.h"
#include "support/selftest_checks.h"

#define USUAL_SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static ngp_model *test_model(const char *const *settings)
{
    return lend_ngp(&test_workspace, settings);
}

static float *cell(float *table, uint32_t height, uint32_t row, size_t sample)
{
    return table + mlp_table_index(height, row, sample);
}

/* The count is from a log of the original program. */
static void the_table_has_the_originals_size(void)
{
    ngp_model model = {.settings = {.aabb_scale = 2,
                                    .levels = 16,
                                    .features_per_level = 1,
                                    .log2_hashmap_size = 19,
                                    .base_resolution = 16,
                                    .max_resolution = 2048}};
    ngp_lay_out(&model);
    assert_int_equal(ngp_box_scale(&model.settings), 4);
    assert_int_equal(table_length(&model), 13074912);
}

static void the_largest_batch_cannot_overflow_the_tables_sums(void)
{
    double most = ngp_training_room(&(ngp_settings){.batch_samples = NGP_MAX_BATCH});
    assert_true(most * HASH_GRID_MOST_UNITS < 0x1p63);
}

/* Returns how many of the round's samples were compared. */
static size_t compare_round(const ngp_model *model, const traced_ray *traced, size_t *counts)
{
    const ngp_scratch *work = &model->work;
    const ngp_settings *settings = &model->settings;
    const uint32_t *runs = read_back(&work->samples.runs, work->samples.runs.size);
    float *table = read_back(&work->marched, work->marched.size);
    uint32_t height = model->rows.ray_inputs;
    size_t compared = 0;
    for (size_t i = 0; i < model->host->rays.count; i++) {
        for (size_t at = runs[i]; at < runs[i + 1] && !traced[i].is_doubtful; at++, compared++) {
            assert_true(counts[i] < traced[i].count);
            double distance = traced[i].samples[counts[i]++].distance, position[3];
            assert_element("marched distance", at, *cell(table, height, SAMPLE_DISTANCE, at),
                           distance, 2e-6 * distance);
            double length = reference_step_length(settings, distance);
            assert_element("step length", at, *cell(table, height, SAMPLE_THICKNESS, at), length,
                           2e-6 * length);
            reference_position(settings, &traced[i].line, distance, position);
            for (uint32_t axis = 0; axis < 3; axis++)
                assert_element("position", at, *cell(table, height, SAMPLE_POSITION + axis, at),
                               position[axis], 2e-6);
        }
    }
    return compared;
}

/* The trained weights are zero, so the density is one and a thickness is a length. */
static void compare_marching(const char *const *settings)
{
    const uint32_t rays = 67, room = 4096;
    ngp_model *model = test_model(settings);
    plain_field field = sample_field(&test_workspace, model, AVERAGED_WEIGHTS);
    const photo_set *set = sample_photo_set(&test_workspace);
    ray_batch *batch = &model->host->rays;
    ray_region region = ngp_region(model, NULL);
    ngp_reserve(model, room);
    cast_into_set(&test_workspace, batch, set, rays, &region, 3);
    const ray *cast = fetch_rays(&test_workspace, batch);
    traced_ray *traced = test_memory(rays, sizeof *traced);
    for (size_t i = 0; i < rays; i++) {
        ray_pixel pixel = batch->sent_pixels[i];
        traced[i] = reference_march(
            &field, reference_cast(&set->lenses[pixel.camera], pixel.x, pixel.y, &region),
            cast[i].jitter);
    }
    size_t *counts = test_memory(rays, sizeof *counts), compared = 0;
    for (march_round round = {.room = room}; !round.is_last;) {
        assert_ok(ngp_march(model, TRAINED_WEIGHTS, &round, &test_error));
        compared += compare_round(model, traced, counts);
    }
    for (size_t i = 0; i < rays; i++)
        assert_true(traced[i].is_doubtful || counts[i] == traced[i].count);
    assert_true(compared > room);
}

static void marching_finds_what_taking_every_step_does(void)
{
    compare_marching(USUAL_SETTINGS("ngp.aabb_scale", "1", "ngp.steps_per_diagonal", "1024",
                                    "ngp.max_samples", "300", "ngp.occupancy_resolution", "32"));
    compare_marching(USUAL_SETTINGS("ngp.aabb_scale", "16", "ngp.steps_per_diagonal", "256",
                                    "ngp.cone_angle", "0.015625", "ngp.max_samples", "1024",
                                    "ngp.near_plane", "0.25", "ngp.stop_transmittance", "1e-9"));
}

/* The self-test has thinning, distortion and random backgrounds. */
static void plain_compositing_matches_the_reference(void)
{
    trial test = begin_trial();
    expect_compositing(&test, (culling){.min_transmittance = 1e-4F}, (ray_loss){.huber_delta = 1});
    expect_compositing(&test, (culling){.min_transmittance = 0.5F},
                       (ray_loss){.huber_delta = 0.1F, .grey = 1});
    end_trial(&test);
}

static void compare_step(ngp_step_case wanted)
{
    trial test = begin_trial();
    expect_ngp_step(&test, &wanted);
    end_trial(&test);
}

static void every_gradient_matches_a_difference_of_the_loss(void)
{
    const char *const *settings = USUAL_SETTINGS(
        "ngp.appearance_size", "3", "ngp.learn_exposure", "true", "ngp.camera_optimizer", "SE3",
        "ngp.distortion_lambda", "0.5", "ngp.sh_degree", "2");
    compare_step((ngp_step_case){settings, .rays = 17, .stride = 1});
}

static void a_deep_network_with_64_outputs_has_the_right_gradients(void)
{
    const char *const *settings =
        USUAL_SETTINGS("ngp.aabb_scale", "1", "ngp.max_resolution", "12", "ngp.density_outputs",
                       "64", "ngp.colour_layers", "2", "ngp.colour_width", "13", "ngp.sh_degree",
                       "0", "ngp.background_color", "white");
    compare_step((ngp_step_case){settings, .rays = 40, .stride = 29});
}

static void rays_that_find_no_room_leave_the_others_gradients_right(void)
{
    const char *const *settings = USUAL_SETTINGS("ngp.batch_samples", "170", "ngp.density_lift",
                                                 "0", "ngp.near_penalty", "0");
    compare_step((ngp_step_case){settings, .rays = 30, .stride = 7, .overflows = true});
}

static void assert_zeros(const buffer *sums)
{
    assert_true(sums->size > 0);
    const float *values = read_back(sums, sums->size);
    for (size_t i = 0; i < sums->size / sizeof *values; i++)
        assert_element("gradient of nothing", i, values[i], 0, 0);
}

/* After a step that does hit, whose gradients must not be used again. */
static void a_batch_that_hits_nothing_changes_nothing(void)
{
    ngp_model *model = test_model(USUAL_SETTINGS("ngp.appearance_size", "2", "ngp.camera_optimizer",
                                                 "SE3", "ngp.background_color", "black"));
    sample_field(&test_workspace, model, TRAINED_WEIGHTS);
    const photo_set *set = sample_photo_set(&test_workspace);
    training_step step = {.index = model->settings.corrections.camera_opt_from,
                          .scene_radius = 1,
                          .photos = &(posed_photo){0, &set->lenses[0], &set->photos[0]},
                          .photo_count = 1};
    double loss, expected = 0;
    model->ray_count = 20;
    assert_ok(step_gradients(model->host, &step, &test_error));
    step_update(model->host, &step);
    assert_ok(loss_read_mean(&model->host->loss, true, &loss, &test_error));
    assert_true(model->work.kept_count > 0);
    const float *entries = read_floats(&model->table.trained.values, table_length(model));

    buffer_clear(test_device, &model->occupied, model->occupied.size);
    step.index++;
    assert_ok(step_gradients(model->host, &step, &test_error));
    assert_int_equal(model->work.marched_count, 0);
    for (size_t id = 0; id < NGP_NETWORKS; id++)
        assert_zeros(&model->networks[id].sums);
    assert_zeros(&model->host->rays.by_ray);
    step_update(model->host, &step);
    assert_same_floats(read_floats(&model->table.trained.values, table_length(model)), entries,
                       table_length(model));
    for (size_t i = 0; i < 20; i++)
        expected += reference_ray_loss(
            &(plain_sample){0}, 0,
            &(ray_target){model->host->rays.sent_pixels[i], .log_gains = (double[3]){0}},
            (ray_loss){.huber_delta = (float)model->settings.huber_delta});
    assert_ok(loss_read_mean(&model->host->loss, true, &loss, &test_error));
    assert_element("loss of the background", 0, loss, expected / 20, 1e-6);
    assert_ok(ngp_method.refine(model, &step, &test_error));
    assert_int_equal(model->ray_count, 40);
}

static const float *draw(ngp_model *model, render_request request)
{
    const planes *picture = ngp_method.render(model, &request, &test_error);
    assert_ok(picture);
    return read_pixels(picture, 4);
}

static void compare_picture(ngp_model *model, plain_field *field, const double *code,
                            render_request request)
{
    const camera *cam = request.cam;
    const float *pixel = draw(model, request);
    const double behind[] = {request.background.red, request.background.green,
                             request.background.blue};
    ray_region region = ngp_region(model, request.crop);
    uint32_t pixels = cam->width * cam->height, covered = 0;
    for (uint32_t i = 0; i < pixels; i++, pixel += 4) {
        plain_ray line = reference_cast(cam, i % cam->width, i / cam->width, &region);
        traced_ray traced = reference_trace_ray(field, line, code, 0.5, 0.5);
        if (traced.is_doubtful)
            continue;
        plain_blend sum = reference_blend(traced.samples, traced.count);
        covered += sum.transmittance < 1;
        for (size_t channel = 0; channel < 3; channel++)
            assert_element("picture", i, pixel[channel],
                           request.wants_depth
                               ? sum.distance * line.axial * SAMPLE_SPACE.side
                               : sum.colour[channel] + sum.transmittance * behind[channel],
                           2e-5);
        assert_element("alpha", i, pixel[3], 1 - sum.transmittance, 2e-5);
    }
    assert_true(covered > pixels / 2);
}

static void pictures_follow_the_code_the_crop_and_depth(void)
{
    ngp_model *model =
        test_model(USUAL_SETTINGS("ngp.appearance_size", "1", "ngp.thinning", "0.02"));
    plain_field field = sample_field(&test_workspace, model, AVERAGED_WEIGHTS);
    double *codes = model->host->imaging.codes;
    codes[0] = 2;
    codes[1] = -0.5;
    render_request request = {&sample_photo_set(&test_workspace)->lenses[1],
                              .background = {0.25F, 0.5F, 1, 0}};
    compare_picture(model, &field, (double[]){0.5}, request);
    model->settings.appearance = 1;
    request.crop = &(crop_box){{-1, -2, 1}, .high = {2, 0, 3}};
    compare_picture(model, &field, codes + 1, request);
    request.wants_depth = true;
    compare_picture(model, &field, codes + 1, request);
}

/* A picture's room follows its size, so in a part of it each ray has more of each round. */
static void a_picture_does_not_depend_on_the_size_of_a_round(void)
{
    ngp_model *model = test_model(USUAL_SETTINGS(
        "ngp.steps_per_diagonal", "128", "ngp.cone_angle", "0.015625", "ngp.max_samples", "90",
        "ngp.thinning", "0.01", "ngp.stop_transmittance", "0.25"));
    sample_field(&test_workspace, model, AVERAGED_WEIGHTS);
    /* The cpu family takes so many pixels in two batches. */
    camera whole = camera_resized(&sample_photo_set(&test_workspace)->lenses[0], 80, 73);
    whole.cy = 40.25; /* which shifts without rounding */
    const float *pixels = draw(model, (render_request){.cam = &whole});
    for (uint32_t row = 0; row < whole.height; row += 12) {
        camera part = whole;
        part.width = row / 4 + 1;
        part.height = 1;
        part.cy -= row;
        const float *found = draw(model, (render_request){.cam = &part});
        assert_true(found[3] > 0);
        assert_same_floats(found, pixels + (size_t)4 * row * whole.width, (size_t)4 * part.width);
    }
}

int main(void)
{
    const kernel_test tests[] = {
        ON_HOST(the_table_has_the_originals_size),
        ON_HOST(the_largest_batch_cannot_overflow_the_tables_sums),
        IN_BOTH_FAMILIES(marching_finds_what_taking_every_step_does),
        IN_BOTH_FAMILIES(plain_compositing_matches_the_reference),
        IN_BOTH_FAMILIES(every_gradient_matches_a_difference_of_the_loss),
        IN_BOTH_FAMILIES(a_deep_network_with_64_outputs_has_the_right_gradients),
        IN_BOTH_FAMILIES(rays_that_find_no_room_leave_the_others_gradients_right),
        IN_BOTH_FAMILIES(a_batch_that_hits_nothing_changes_nothing),
        IN_BOTH_FAMILIES(pictures_follow_the_code_the_crop_and_depth),
        IN_BOTH_FAMILIES(a_picture_does_not_depend_on_the_size_of_a_round),
    };
    return run_kernel_tests("ngp", tests, COUNT_OF(tests));
}
