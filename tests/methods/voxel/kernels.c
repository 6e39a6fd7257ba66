/* Plenoxels: its pictures, gradients and changes of lattice, in each kind of scene. */
#include "methods/voxel/selftest/reference.h"
#include "support/selftest_checks.h"

#define USUAL_SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OBJECT "voxel.scene", "object"
#define FORWARD "voxel.scene", "forward"
#define ALL_ROUND "voxel.scene", "360"
#define CASCADED ALL_ROUND, "voxel.cascades", "3"

static voxel_sample *test_sample(const char *const *settings, double block_chance)
{
    return sample_voxels(&test_workspace, settings, SMALL_LATTICE, block_chance);
}

static void compare_picture(const voxel_sample *sample, render_request request)
{
    trial test = begin_trial();
    request.background = (colour){0.25F, 0.75F, 1, 0};
    expect_voxel_picture(&test, sample, &request);
    end_trial(&test);
}

/* The crop is in the frame's axes, about a point on its z axis. */
static crop_box crop_about(const plain_voxels *scene, double depth, vec3 half)
{
    const vec3 *axes = scene->frame.axes;
    vec3 centre = {vec3_dot(axes[0], scene->origin), vec3_dot(axes[1], scene->origin),
                   vec3_dot(axes[2], scene->origin) + depth * scene->frame.unit};
    half = vec3_scale(half, scene->frame.unit);
    return (crop_box){vec3_sub(centre, half), vec3_add(centre, half), {axes[0], axes[1], axes[2]}};
}

static void compare_pictures(const char *const *settings)
{
    const voxel_sample *sample = test_sample(settings, 0.7);
    crop_box crop = sample->scene.settings.scene == SCENE_FORWARD
                        ? crop_about(&sample->scene, 2.5, (vec3){0.6, 2, 1})
                        : crop_about(&sample->scene, 0.1, (vec3){0.7, 2, 0.6});
    for (size_t i = 0; i < RAY_PHOTOS; i++) {
        camera cam = camera_resized(&sample->set->lenses[i], 13, 11);
        compare_picture(sample, (render_request){.cam = &cam});
        compare_picture(sample, (render_request){&cam, .wants_depth = true});
        compare_picture(sample, (render_request){&cam, .crop = &crop});
        compare_picture(sample, (render_request){&cam, .wants_depth = true, .crop = &crop});
    }
}

static void pictures_of_an_object_match_the_reference(void)
{
    compare_pictures(
        USUAL_SETTINGS(OBJECT, "voxel.background_color", "white", "voxel.step_size", "0.5"));
}

static void pictures_of_a_forward_facing_scene_match_the_reference(void)
{
    compare_pictures(USUAL_SETTINGS(FORWARD, "voxel.background_color", "grey"));
}

static void pictures_with_spheres_match_the_reference(void)
{
    compare_pictures(USUAL_SETTINGS(ALL_ROUND, "voxel.background_color", "white"));
    compare_pictures(USUAL_SETTINGS(ALL_ROUND, "voxel.sphere_resolution", "7",
                                    "voxel.sphere_layers", "5", "voxel.sphere_step", "1",
                                    "voxel.stop_transmittance", "1e-7"));
}

static void pictures_with_cascades_match_the_reference(void)
{
    compare_pictures(USUAL_SETTINGS(CASCADED, "voxel.stop_transmittance", "1e-7"));
}

static void gaps_are_filled_but_a_sky_is_left_open(void)
{
    compare_pictures(USUAL_SETTINGS(ALL_ROUND, "voxel.fill_gaps", "true"));
    compare_pictures(USUAL_SETTINGS(ALL_ROUND, "voxel.fill_gaps", "true", "voxel.sky", "on"));
    compare_pictures(USUAL_SETTINGS(FORWARD, "voxel.background_color", "grey", "voxel.sky", "on"));
}

static void compare_leaps(const char *const *settings)
{
    voxel_sample *sample =
        sample_voxels(&test_workspace, settings, (lattice_shape){40, 48, 56, 1}, 0.015);
    trial test = begin_trial();
    assert_true(expect_clearances(&test, sample) >= 3);
    end_trial(&test);
    for (size_t i = 0; i < 2; i++) {
        camera cam = camera_resized(&sample->set->lenses[i], 21, 17);
        compare_picture(sample, (render_request){.cam = &cam});
    }
}

static void leaps_skip_nothing(void)
{
    compare_leaps(USUAL_SETTINGS(OBJECT, "voxel.least_density", "0.01"));
    compare_leaps(USUAL_SETTINGS(FORWARD, "voxel.least_density", "0.01", "voxel.step_size", "1.5"));
}

static void compare_step(const char *const *settings, size_t stride)
{
    trial test = begin_trial();
    expect_voxel_step(&test, &(voxel_step_case){settings, .rays = 20, .stride = stride});
    end_trial(&test);
}

static void the_error_has_the_right_gradients_in_each_kind_of_scene(void)
{
    compare_step(USUAL_SETTINGS(OBJECT), 1);
    compare_step(USUAL_SETTINGS(FORWARD, "voxel.background_color", "grey", "voxel.jitter", "false"),
                 5);
    compare_step(USUAL_SETTINGS(ALL_ROUND, "voxel.background_color", "white"), 5);
}

/* In these, the term that is named outweighs the error. */
static void sparsity_has_the_right_gradients(void)
{
    compare_step(USUAL_SETTINGS(ALL_ROUND, "voxel.sparsity_lambda", "0.01"), 27);
}

static void poses_and_gains_have_the_right_gradients_in_each_kind_of_scene(void)
{
    compare_step(USUAL_SETTINGS(OBJECT, VOXEL_CORRECTIONS, "voxel.sparsity_lambda", "0.001"), 27);
    compare_step(USUAL_SETTINGS(FORWARD, VOXEL_CORRECTIONS), 27);
    compare_step(USUAL_SETTINGS(ALL_ROUND, VOXEL_CORRECTIONS, "voxel.beta_lambda", "0.1"), 27);
}

static void the_beta_term_has_the_right_gradients(void)
{
    compare_step(USUAL_SETTINGS(ALL_ROUND, "voxel.beta_lambda", "1"), 27);
}

static void the_distortion_loss_has_the_right_gradients(void)
{
    compare_step(USUAL_SETTINGS(FORWARD, "voxel.distortion_lambda", "3"), 27);
    compare_step(USUAL_SETTINGS(CASCADED, VOXEL_CORRECTIONS, "voxel.distortion_lambda", "3",
                                "voxel.stop_transmittance", "1e-5"),
                 27);
}

static void total_variation_has_the_right_gradients(void)
{
    compare_step(USUAL_SETTINGS(ALL_ROUND, "voxel.tv_density", "200", "voxel.tv_colour", "500",
                                "voxel.sphere_tv_density", "70", "voxel.sphere_tv_colour", "30"),
                 3);
}

/* The runs are so long that they wrap round. */
static void a_run_of_voxels_stands_for_all(void)
{
    compare_step(USUAL_SETTINGS(ALL_ROUND, "voxel.tv_density", "200", "voxel.sphere_tv_colour",
                                "30", "voxel.tv_share", "0.9"),
                 9);
}

static void only_the_spheres_learn_during_the_delay(void)
{
    compare_step(USUAL_SETTINGS(ALL_ROUND, "voxel.foreground_delay", "31", "voxel.tv_density", "1",
                                "voxel.sphere_tv_density", "1", "voxel.beta_lambda", "0.001"),
                 1);
}

static size_t value_count(const voxel_model *model)
{
    return (size_t)model->host->registry.rows * VOXEL_FLOATS;
}

typedef struct grid_state {
    const float *values, *squares;
} grid_state;

static grid_state read_grid(const voxel_model *model)
{
    return (grid_state){read_floats(&model->voxels, value_count(model)),
                        read_floats(&model->voxel_squares, value_count(model))};
}

static void assert_grid_is(const voxel_model *model, grid_state expected)
{
    grid_state found = read_grid(model);
    assert_same_floats(found.values, expected.values, value_count(model));
    assert_same_floats(found.squares, expected.squares, value_count(model));
}

/* Returns the loss. */
static double take_step(voxel_sample *sample, int64_t rays)
{
    double loss;
    sample->model->ray_count = rays;
    assert_ok(step_gradients(sample->model->host, &sample->step, &test_error));
    step_update(sample->model->host, &sample->step);
    assert_ok(loss_read_mean(&sample->model->host->loss, true, &loss, &test_error));
    return loss;
}

static grid_state first_step_with_sparsity(voxel_sample *sample, double lambda)
{
    send_voxels(&test_workspace, sample);
    sample->model->settings.sparsity_lambda = lambda;
    take_step(sample, 64);
    return read_grid(sample->model);
}

/*
 * Most of the scene is black on black, where only sparsity pulls at a density. Its gradient there
 * is known from a step in which it is large.
 */
static void a_tiny_gradient_survives_beside_large_ones(void)
{
    const double large = 0x1p-4, tiny = 0x1p-40, rate = 30;
    voxel_sample *sample =
        test_sample(USUAL_SETTINGS("voxel.background_color", "black", "voxel.density_warmup", "0",
                                   "voxel.density_lr", "30", "voxel.density_lr_final", "30"),
                    1);
    plain_lattice *grid = &sample->scene.grid;
    for (size_t point = 0; point < point_count(grid); point++)
        for (size_t k = 0; k < 3 && place_of_point(grid, point).y < 7; k++)
            values_at(grid, point)[VOXEL_BASE + k] = -1000;
    grid_state without = first_step_with_sparsity(sample, 0);
    grid_state with_large = first_step_with_sparsity(sample, large);
    grid_state with_tiny = first_step_with_sparsity(sample, tiny);
    size_t compared = 0;
    double largest = 0;
    for (size_t i = VOXEL_DENSITY; i < value_count(sample->model); i += VOXEL_FLOATS) {
        double found = sqrt((double)with_tiny.squares[i]);
        double expected = sqrt((double)with_large.squares[i]) * tiny / large;
        largest = fmax(largest, found);
        if (without.squares[i] != 0 || expected < 1e-13 || expected > 3e-12)
            continue;
        compared++;
        assert_element("tiny gradient", i, found, expected, 1e-4 * expected);
        assert_element("its move", i, without.values[i] - with_tiny.values[i],
                       rate * expected / (expected + 1e-8), 1e-6);
    }
    assert_in_range(compared, 50, SIZE_MAX);
    assert_true(largest > 1e-4);
}

static void a_batch_that_overflows_is_drawn_again_with_fewer_rays(void)
{
    const int64_t rays = 4000;
    voxel_sample *sample = test_sample(
        USUAL_SETTINGS(ALL_ROUND, "voxel.batch_rays", "4000", "voxel.tv_density", "1"), 1);
    const voxel_scratch *work = &sample->model->work;
    double loss = take_step(sample, rays);
    uint32_t drawn = sample->model->host->rays.count;
    assert_in_range(drawn, 1, rays / 2);
    assert_in_range(work->touch_count, VOXEL_LEAST_TOUCHES * 3 / 4, VOXEL_LEAST_TOUCHES);
    assert_int_equal(sample->model->host->ray_stats.rays, drawn);
    grid_state after = read_grid(sample->model);

    send_voxels(&test_workspace, sample);
    assert_true(take_step(sample, drawn) == loss);
    assert_int_equal(sample->model->host->rays.count, drawn);
    assert_grid_is(sample->model, after);
}

/* After a step that does hit, whose gradients must not be used again. */
static void a_batch_that_hits_nothing_changes_nothing(void)
{
    const uint32_t rays = 20;
    voxel_sample *sample = test_sample(USUAL_SETTINGS("voxel.background_color", "black"), 1);
    const voxel_scratch *work = &sample->model->work;
    take_step(sample, rays);
    assert_true(work->touch_count > 0);
    grid_state before = read_grid(sample->model);

    for (size_t i = 0; i < RAY_PHOTOS; i++) {
        camera *cam = &sample->set->lenses[i];
        cam->position = vec3_add(cam->position, vec3_scale(cam->forward, 100));
    }
    double loss = take_step(sample, rays), expected = 0;
    assert_int_equal(work->touch_count, 0);
    assert_grid_is(sample->model, before);
    for (size_t i = 0; i < rays; i++)
        expected +=
            reference_voxel_loss(&sample->scene, &(voxel_ray){.samples = &(plain_sample){0}},
                                 sample->model->host->rays.sent_pixels[i], 0, i)
                .error;
    assert_element("loss of the background", 0, loss, expected / rays, 1e-6);
    assert_int_equal(sample->model->ray_count, 2 * rays);
}

static void the_first_grid_is_a_ball_of_fog_or_the_whole_box(void)
{
    trial test = begin_trial();
    expect_first_voxels(&test, USUAL_SETTINGS(OBJECT), (lattice_shape){20, 20, 20, 1});
    expect_first_voxels(&test, USUAL_SETTINGS(FORWARD), (lattice_shape){12, 8, 16, 1});
    expect_first_voxels(&test, USUAL_SETTINGS(ALL_ROUND), (lattice_shape){4, 4, 4, 1});
    expect_first_voxels(&test, USUAL_SETTINGS(CASCADED), (lattice_shape){20, 20, 20, 3});
    end_trial(&test);
}

/* The picture shows that the old index has gone. */
static void compare_pruning(const char *const *settings, lattice_shape lattice)
{
    trial test = begin_trial();
    voxel_sample *sample = expect_pruning(&test, &(voxel_pruning_case){settings, lattice, 7});
    end_trial(&test);
    compare_picture(sample, (render_request){.cam = &sample->set->lenses[1]});
}

static void pruning_by_weight_matches_the_reference(void)
{
    compare_pruning(USUAL_SETTINGS(OBJECT, "voxel.dilations", "1"), (lattice_shape){16, 32, 28, 1});
    compare_pruning(USUAL_SETTINGS(FORWARD, "voxel.prune_weight", "1"),
                    (lattice_shape){32, 24, 16, 1});
    compare_pruning(USUAL_SETTINGS(ALL_ROUND, "voxel.prune_weight", "1"),
                    (lattice_shape){8, 4, 12, 1});
}

static void pruning_by_density_matches_the_reference(void)
{
    compare_pruning(USUAL_SETTINGS(FORWARD, "voxel.prune_by", "density", "voxel.dilations", "2"),
                    (lattice_shape){32, 20, 24, 1});
    compare_pruning(USUAL_SETTINGS(OBJECT, "voxel.prune_by", "density", "voxel.prune_density", "1"),
                    (lattice_shape){8, 4, 16, 1});
    compare_pruning(USUAL_SETTINGS(CASCADED, "voxel.prune_by", "density", "voxel.dilations", "1"),
                    (lattice_shape){16, 12, 20, 3});
}

static void assert_grid_is_refused(voxel_sample *sample)
{
    render_request request = {.cam = sample->set->lenses};
    assert_refused(voxel_method.render(sample->model, &request, &test_error), MOTE_ERROR_DATA,
                   "do not fit their lattice");
    assert_refused(step_gradients(sample->model->host, &sample->step, &test_error), MOTE_ERROR_DATA,
                   "do not fit their lattice");
    send_voxels(&test_workspace, sample);
}

static void assert_cell_is_refused(voxel_sample *sample, size_t row, uint32_t cell)
{
    assert_ok(buffer_write(test_device, &sample->model->cells, row * sizeof cell, &cell,
                           sizeof cell, &test_error));
    assert_grid_is_refused(sample);
}

static void cells_out_of_order_or_off_the_lattice_are_refused(void)
{
    voxel_sample *sample = test_sample(USUAL_SETTINGS(OBJECT), 1);
    voxel_model *model = sample->model;
    uint32_t rows = model->host->registry.rows;
    const uint32_t *cells = read_back(&model->cells, rows * sizeof *cells);
    assert_cell_is_refused(sample, 1, cells[0]);
    assert_cell_is_refused(sample, 300, cells[100]);
    assert_cell_is_refused(sample, rows - 1, (uint32_t)point_count(&sample->scene.grid));
    assert_cell_is_refused(sample, rows - 1, UINT32_MAX);
    const int sides[] = {0, -4, 10, VOXEL_MAX_RESOLUTION + BLOCK_SIDE};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        model->lattice.x = sides[i];
        assert_grid_is_refused(sample);
    }
    assert_ok(voxel_index(model, &test_error));
}

int main(void)
{
    const kernel_test tests[] = {
        IN_BOTH_FAMILIES(pictures_of_an_object_match_the_reference),
        IN_BOTH_FAMILIES(pictures_of_a_forward_facing_scene_match_the_reference),
        IN_BOTH_FAMILIES(pictures_with_spheres_match_the_reference),
        IN_BOTH_FAMILIES(pictures_with_cascades_match_the_reference),
        IN_BOTH_FAMILIES(gaps_are_filled_but_a_sky_is_left_open),
        IN_BOTH_FAMILIES(leaps_skip_nothing),
        IN_BOTH_FAMILIES(the_error_has_the_right_gradients_in_each_kind_of_scene),
        IN_BOTH_FAMILIES(sparsity_has_the_right_gradients),
        IN_BOTH_FAMILIES(poses_and_gains_have_the_right_gradients_in_each_kind_of_scene),
        IN_BOTH_FAMILIES(the_beta_term_has_the_right_gradients),
        IN_BOTH_FAMILIES(the_distortion_loss_has_the_right_gradients),
        IN_BOTH_FAMILIES(total_variation_has_the_right_gradients),
        IN_BOTH_FAMILIES(a_run_of_voxels_stands_for_all),
        IN_BOTH_FAMILIES(only_the_spheres_learn_during_the_delay),
        IN_BOTH_FAMILIES(a_tiny_gradient_survives_beside_large_ones),
        IN_BOTH_FAMILIES(a_batch_that_overflows_is_drawn_again_with_fewer_rays),
        IN_BOTH_FAMILIES(a_batch_that_hits_nothing_changes_nothing),
        IN_BOTH_FAMILIES(the_first_grid_is_a_ball_of_fog_or_the_whole_box),
        IN_BOTH_FAMILIES(pruning_by_weight_matches_the_reference),
        IN_BOTH_FAMILIES(pruning_by_density_matches_the_reference),
        IN_BOTH_FAMILIES(cells_out_of_order_or_off_the_lattice_are_refused),
    };
    return run_kernel_tests("voxel", tests, COUNT_OF(tests));
}
