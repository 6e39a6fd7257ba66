/* What must not change a bit of the rasteriser's results: bands, slices, sizes, broken splats. */
#include "raster/binning.h"
#include "raster/raster_fixture.h"

#include <float.h>
#include <string.h>

static void check_same(const raster_result *result, const raster_result *expected,
                       const plain_scene *scene)
{
    size_t pixels = (size_t)scene->cam.width * scene->cam.height;
    assert_same_floats(result->pixels, expected->pixels, picture_planes(scene) * pixels);
    assert_same_floats(result->radii, expected->radii, scene->count);
    for (size_t i = 0; i < scene->count; i++)
        assert_same_floats(result->gradients[i], expected->gradients[i], GRADIENTS);
    assert_same_floats(result->camera, expected->camera, CAMERA_GRADIENT_WIDTH);
}

/* Empty tiles, crowded ones that stop, culled splats, and splats that cross many tiles. */
static plain_scene draw_uneven_scene(void)
{
    plain_scene scene = draw_scene((scene_params){101, 99, .count = 900, .place = {-0.1, 0.5},
                                                  .depth = {0.5, 6}, .size = {0.3, 7}});
    for (size_t i = 0; i < scene.count; i += 150)
        scene.splats[i].inputs[INPUT_SCALE] *= 16;
    return scene;
}

static void many_bands_equal_one(void)
{
    plain_scene scene = draw_uneven_scene();
    const double *weights = sample_weights(&scene);
    raster_result whole = rasterise(&scene, weights, ONE_BAND);
    assert_int_equal(whole.bands, 1);
    const uint32_t limits[] = {1000, 300, 1};
    size_t bands = 1;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        raster_result banded = rasterise(&scene, weights, limits[i]);
        assert_true(banded.bands > bands);
        bands = banded.bands;
        check_same(&banded, &whole, &scene);
    }
}

static void extra_channels_survive_bands_and_change_no_bit_of_colour(void)
{
    plain_scene scene = draw_scene((scene_params){70, 41, .count = 200, .extra_channels = 2});
    const double *weights = sample_weights(&scene);
    raster_result whole = rasterise(&scene, weights, ONE_BAND);
    raster_result banded = rasterise(&scene, weights, 1);
    assert_true(banded.bands > 1);
    check_same(&banded, &whole, &scene);

    size_t width = picture_planes(&scene);
    scene.extra_channels = 0;
    raster_result plain = rasterise(&scene, sample_weights(&scene), ONE_BAND);
    for (size_t i = 0; i < (size_t)scene.cam.width * scene.cam.height; i++)
        assert_same_floats(whole.pixels + width * i, plain.pixels + 4 * i, 4);
}

static void group_size_changes_no_bit(void)
{
    plain_scene scene = draw_uneven_scene();
    const double *weights = sample_weights(&scene);
    raster_result usual = rasterise(&scene, weights, ONE_BAND);
    for (uint32_t size = 32; size <= 64; size *= 2) {
        limit_group_size(size);
        raster_result result = rasterise(&scene, weights, ONE_BAND);
        check_same(&result, &usual, &scene);
    }
}

static raster_result rasterise_in_slices(const plain_scene *scene, const double *weights,
                                         uint32_t max_pairs, int64_t launch_groups)
{
    device_configure(test_device, &(device_settings){.kernels = FAMILY_GPU,
                                                     .max_group_size = 256,
                                                     .max_launch_groups = launch_groups});
    raster rast = {0};
    raster_result result = rasterise_with(&rast, scene, weights, max_pairs);
    assert_int_equal(rast.carried.size > 0, launch_groups < 100);
    raster_free(test_device, &rast);
    return result;
}

/* Tiles that finish early, tiles that stay open for many slices, and empty ones. */
static void slices_change_no_bit(void)
{
    plain_scene scenes[] = {
        draw_uneven_scene(),
        draw_scene(
            (scene_params){35, 18, .count = 1100, .size = {9, 20}, .opacity = {0.008, 0.02}}),
        draw_scene(
            (scene_params){35, 18, .count = 1100, .opacity = {0.008, 0.1}, .extra_channels = 1}),
    };
    scenes[1].gradient_cutoff = 0.05;
    for (const plain_scene *scene = scenes; scene < scenes + COUNT_OF(scenes); scene++) {
        const double *weights = sample_weights(scene);
        raster_result whole = rasterise_in_slices(scene, weights, ONE_BAND, 1000);
        const uint32_t cases[][2] = {{ONE_BAND, 1}, {ONE_BAND, 9}, {1200, 3}};
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            raster_result sliced = rasterise_in_slices(scene, weights, cases[i][0], cases[i][1]);
            check_same(&sliced, &whole, scene);
        }
    }
}

static void slices_are_bounded_and_cover_every_pair(void)
{
    const slice_limits small_gpu = {4096, 0, 256}, cpu = {UINT64_MAX, 0, 256};
    assert_int_equal(slices_plan(&(band_plan){.pairs = 0}, 0, small_gpu).count, 1);
    assert_int_equal(slices_plan(&(band_plan){.pairs = 1000000}, 100000, small_gpu).count, 1);
    assert_int_equal(slices_plan(&(band_plan){.pairs = UINT32_MAX}, 1U << 31, cpu).count, 1);

    slice_plan near = slices_plan(&(band_plan){.pairs = 400000000}, 1000000, small_gpu);
    assert_in_range(400000000 / near.slice.parts, 1 << 20, 1 << 21);
    assert_true(near.count >= near.slice.parts);

    slice_plan far = slices_plan(&(band_plan){.pairs = 6000000}, 6000000, small_gpu);
    assert_true(far.slice.max_length <= 1 << 17);
    assert_true((uint64_t)far.count * far.slice.max_length >= 6000000);

    for (uint32_t size = 1; size <= 256; size *= 2) {
        slice_plan plan =
            slices_plan(&(band_plan){.pairs = 90000}, 90000, (slice_limits){4096, 65535, size});
        assert_in_range(plan.slice.max_length, 1, 8 * size);
        assert_true(plan.count * plan.slice.max_length >= 90000);
    }
}

static void whole_tiles_are_refused_where_loops_are_cut_short(void)
{
    device_info info = {.name = "Short"};
    const band_plan band = {{.end_tile = 4}, 3000};
    assert_ok(slices_check_whole(&band, 1000, &info, &test_error));
    info.loop_limit = 65535;
    assert_ok(slices_check_whole(&band, 200, &info, &test_error));
    assert_false(slices_check_whole(&band, 1000, &info, &test_error));
    assert_non_null(strstr(test_error.message, "device.kernels=gpu"));
}

static void a_used_raster_equals_a_new_one(void)
{
    const plain_scene scenes[] = {
        draw_uneven_scene(),
        draw_scene((scene_params){37, 21, .count = 50, .depth = {0.1, 3}}),
        draw_scene((scene_params){37, 21, .count = 0}),
        draw_scene((scene_params){20, 70, .count = 30, .depth = {-3, -1}}),
        draw_scene((scene_params){120, 40, .count = 1000}),
    };
    raster rast = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(scenes); i++) {
        const plain_scene *scene = &scenes[i % COUNT_OF(scenes)];
        const double *weights = sample_weights(scene);
        raster_result used = rasterise_with(&rast, scene, weights, i % 2 ? 40 : ONE_BAND);
        raster_result fresh = rasterise(scene, weights, ONE_BAND);
        check_same(&used, &fresh, scene);
    }
    raster_free(test_device, &rast);
}

/* Several blocks of the list, with splats behind the camera and beside the picture among them. */
static void only_splats_with_pairs_are_sorted(void)
{
    plain_scene scene =
        draw_scene((scene_params){37, 21, .count = 700, .place = {-1, 2}, .depth = {-2, 4}});
    raster rast = {0};
    raster_result result = rasterise_with(&rast, &scene, sample_weights(&scene), ONE_BAND);
    size_t visible = 0, reached = 0;
    for (size_t i = 0; i < scene.count; i++) {
        visible += result.radii[i] > 0;
        reached += result.gradients[i][INPUT_COLOUR] != 0;
    }
    assert_in_range(reached, 20, rast.bins.listed_count);
    assert_in_range(visible, rast.bins.listed_count, scene.count / 4);
    raster_free(test_device, &rast);
}

enum {
    BROKEN = 5 /* in the middle of a vector of splats */
};

/*
 * Overwrites some inputs of one splat. All results must be finite, and if the splat is culled,
 * they must be those of the scene without it. Returns whether it was.
 */
static bool check_broken(size_t first_input, size_t inputs, double value)
{
    plain_scene scene = draw_scene((scene_params){37, 35, .count = 19});
    const double *weights = sample_weights(&scene);
    plain_splat *splat = &scene.splats[BROKEN];
    plain_splat sound = *splat;
    splat->inputs[INPUT_OPACITY] = 0;
    raster_result without = rasterise(&scene, weights, ONE_BAND);

    *splat = sound;
    for (size_t i = first_input; i < first_input + inputs; i++)
        splat->inputs[i] = value;
    raster_result result = rasterise(&scene, weights, ONE_BAND);
    bool is_culled = result.radii[BROKEN] == 0;
    raster_result banded = rasterise(&scene, weights, 10);
    check_same(&result, is_culled ? &without : &banded, &scene);
    return is_culled;
}

static void a_splat_with_a_nan_is_culled(void)
{
    for (size_t input = 0; input <= INPUT_OPACITY; input++)
        assert_true(check_broken(input, 1, NAN));
    assert_true(check_broken(0, INPUT_SCREEN_SHIFT, NAN));
}

static void infinities_are_culled_or_harmless(void)
{
    const double values[] = {INFINITY, -INFINITY, FLT_MAX, -FLT_MAX};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        for (size_t input = 0; input <= INPUT_OPACITY; input++)
            check_broken(input, 1, values[i]);
}

static void degenerate_shapes_are_culled_or_harmless(void)
{
    const double values[] = {0, 1e-42, 1e-30, 1e-20, 1e-10};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        check_broken(INPUT_ROTATION, 4, values[i]);
        for (size_t axes = 1; axes <= 3; axes++)
            assert_false(check_broken(INPUT_SCALE, axes, values[i]));
    }
}

static void giant_scales_are_culled_or_harmless(void)
{
    for (int exponent = 3; exponent <= 36; exponent += exponent < 15 ? 1 : 7)
        for (size_t axes = 1; axes <= 3; axes++)
            check_broken(INPUT_SCALE, axes, pow(10, exponent));
}

/* The picture shows it, so that the loss reports it. No optimiser may be handed a NaN. */
static void a_nan_colour_leaves_all_gradients_finite(void)
{
    plain_scene scene = draw_scene((scene_params){37, 35, .count = 19});
    scene.splats[BROKEN].inputs[INPUT_COLOUR] = NAN;
    raster_result result = rasterise(&scene, sample_weights(&scene), ONE_BAND);
    for (size_t i = 0; i < scene.count; i++)
        assert_finite(result.gradients[i], GRADIENTS);
    assert_finite(result.camera, CAMERA_GRADIENT_WIDTH);
}

int main(void)
{
    const kernel_test tests[] = {
        IN_BOTH_FAMILIES(many_bands_equal_one),
        IN_BOTH_FAMILIES(extra_channels_survive_bands_and_change_no_bit_of_colour),
        IN_BOTH_FAMILIES(group_size_changes_no_bit),
        KERNEL_TEST(slices_change_no_bit, SETUP_GPU),
        ON_HOST(slices_are_bounded_and_cover_every_pair),
        ON_HOST(whole_tiles_are_refused_where_loops_are_cut_short),
        IN_BOTH_FAMILIES(a_used_raster_equals_a_new_one),
        KERNEL_TEST(only_splats_with_pairs_are_sorted, SETUP_GPU),
        IN_BOTH_FAMILIES(a_splat_with_a_nan_is_culled),
        IN_BOTH_FAMILIES(infinities_are_culled_or_harmless),
        IN_BOTH_FAMILIES(degenerate_shapes_are_culled_or_harmless),
        IN_BOTH_FAMILIES(giant_scales_are_culled_or_harmless),
        IN_BOTH_FAMILIES(a_nan_colour_leaves_all_gradients_finite),
    };
    return run_kernel_tests("raster_exact", tests, COUNT_OF(tests));
}
