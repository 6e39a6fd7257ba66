/* The rasteriser's picture, radii and gradients against the reference, one branch at a time. */
#include "raster/raster_fixture.h"

#include <string.h>

enum {
    DIFFERENCED_SPLATS = 10
};

/* A float loses half its digits in the difference of a round splat's two eigenvalues. */
#define RADIUS_ERROR 3e-4
/* What the reference's own differences lose, with weights that add up to about one. */
#define DIFFERENCE_ERROR 1e-8

static const char *gradient_name(size_t index)
{
    return index < INPUT_SCALE           ? "gradient by mean"
           : index < INPUT_ROTATION      ? "gradient by scale"
           : index < INPUT_OPACITY       ? "gradient by rotation"
           : index < INPUT_COLOUR        ? "gradient by opacity"
           : index < INPUT_SCREEN_SHIFT  ? "gradient by a channel"
           : index < INPUT_CAMERA_MOTION ? "gradient by screen position"
                                         : "absolute screen sum";
}

static bool is_camera_motion(size_t index)
{
    return index >= INPUT_CAMERA_MOTION && index < INPUTS;
}

static void check_radii(const float *radii, const traced_picture *traced)
{
    for (size_t i = 0; i < traced->scene->count; i++) {
        const projected_splat *seen = &traced->seen[i];
        bool is_drawn = seen->is_visible || (seen->is_barely_culled && radii[i] != 0);
        double low = is_drawn ? ceil(seen->radius * (1 - RADIUS_ERROR)) : 0;
        double high = is_drawn ? ceil(seen->radius * (1 + RADIUS_ERROR)) : 0;
        assert_element("radius", i, radii[i], fmin(fmax(roundf(radii[i]), low), high), 0);
    }
}

/* Rounding in a splat's axes leaks a little of each component into the others of its kind. */
static double tolerance_of(const splat_gradient *expected, size_t index)
{
    double largest = 0;
    for (size_t k = 0; k < GRADIENTS; k++)
        if (!is_camera_motion(k) && strcmp(gradient_name(k), gradient_name(index)) == 0)
            largest = fmax(largest, expected->tolerances[k]);
    return expected->tolerances[index] + 0.04 * largest;
}

/* With a cut-off, the gradient is not quite that of the picture. */
static bool is_exact(const traced_picture *traced)
{
    return traced->scene->gradient_cutoff == 0;
}

static void check_splat_gradients(const raster_result *result, traced_picture *traced,
                                  const double *weights, const splat_gradient *expected)
{
    size_t count = traced->scene->count;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < GRADIENTS; k++) {
            if (is_camera_motion(k))
                continue;
            double tolerance = tolerance_of(&expected[i], k);
            assert_element(gradient_name(k), i, result->gradients[i][k], expected[i].values[k],
                           tolerance);
            if (k < INPUTS && is_exact(traced) && i % divide_up(count, DIFFERENCED_SPLATS) == 0)
                assert_element("gradient against differences", i * GRADIENTS + k,
                               result->gradients[i][k], reference_difference(traced, weights, i, k),
                               tolerance + DIFFERENCE_ERROR);
        }
    }
}

static void check_camera_gradient(const float *gradient, traced_picture *traced,
                                  const double *weights, const splat_gradient *expected)
{
    for (size_t k = 0; k < CAMERA_GRADIENT_WIDTH; k++) {
        size_t input = INPUT_CAMERA_MOTION + k;
        double sum = 0;
        double variance = 0;
        for (size_t i = 0; i < traced->scene->count; i++) {
            sum += expected[i].values[input];
            variance += pow(expected[i].tolerances[input], 2);
        }
        assert_element("gradient by camera", k, gradient[k], sum, sqrt(variance));
        if (is_exact(traced))
            assert_element("gradient against differences", k, gradient[k],
                           reference_difference(traced, weights, EVERY_SPLAT, input),
                           sqrt(variance) + DIFFERENCE_ERROR);
    }
}

/* Pixels with doubts get no weight, so the gradients do not depend on how those were settled. */
static traced_picture check_scene(const plain_scene *scene)
{
    traced_picture traced = reference_trace(scene);
    assert_true(traced.doubtful_pixels <= traced.pixel_count / 10);
    double *weights = sample_weights(scene);
    for (size_t i = 0; i < weighted_planes(scene) * traced.pixel_count; i++)
        if (traced.pixels[i / weighted_planes(scene)].doubts)
            weights[i] = 0;

    raster_result result = rasterise(scene, weights, ONE_BAND);
    check_picture(result.pixels, &traced);
    check_radii(result.radii, &traced);
    const splat_gradient *expected = reference_backward(&traced, weights);
    check_splat_gradients(&result, &traced, weights, expected);
    check_camera_gradient(result.camera, &traced, weights, expected);
    return traced;
}

static size_t pixels_showing(const traced_picture *traced, size_t splat)
{
    size_t pixels = 0;
    for (const pixel_trace *trace = traced->pixels; trace < traced->pixels + traced->pixel_count;
         trace++)
        for (size_t i = 0; i < trace->count; i++)
            pixels += trace->layers[i].splat == splat;
    return pixels;
}

static void ordinary_splats_through_a_rotated_off_centre_camera(void)
{
    plain_scene scene = draw_scene((scene_params){83, 71, .count = 131});
    assert_int_equal(check_scene(&scene).visible, scene.count);
}

static void no_splats(void)
{
    plain_scene scene = draw_scene((scene_params){19, 35, .count = 0});
    check_scene(&scene);
}

static void one_splat(void)
{
    plain_scene scene = draw_scene((scene_params){19, 35, .count = 1});
    assert_int_equal(check_scene(&scene).most_layers, 1);
}

static void a_view_that_sees_nothing(void)
{
    plain_scene behind = draw_scene((scene_params){33, 17, .count = 21, .depth = {-6, -2}});
    assert_int_equal(check_scene(&behind).visible, 0);
    plain_scene aside = draw_scene((scene_params){33, 17, .count = 21, .place = {9, 12}});
    assert_int_equal(check_scene(&aside).visible, 0);
}

static void tiny_odd_and_whole_tile_pictures(void)
{
    const uint32_t sizes[][2] = {
        {1, 1},
        {1, 67},
        {67, 1},
        {7, 5},
        {GPU_TILE_WIDTH, GPU_TILE_HEIGHT},
        {GPU_TILE_WIDTH + 1, GPU_TILE_HEIGHT + 1},
        {CPU_TILE_WIDTH, CPU_TILE_HEIGHT},
        {CPU_TILE_WIDTH + 1, CPU_TILE_HEIGHT + 1},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        plain_scene scene = draw_scene((scene_params){sizes[i][0], sizes[i][1], .count = 9});
        assert_true(check_scene(&scene).most_layers > 0);
    }
}

static void splats_beyond_the_edges_clamp_the_jacobian(void)
{
    plain_scene scene =
        draw_scene((scene_params){45, 37, .count = 150, .place = {-0.9, 1.9}, .size = {1, 9}});
    traced_picture traced = check_scene(&scene);
    size_t left = 0, right = 0, above = 0, below = 0;
    for (size_t i = 0; i < scene.count; i++) {
        const projected_splat *seen = &traced.seen[i];
        if (!seen->has_clamped_jacobian || !pixels_showing(&traced, i))
            continue;
        left += seen->x < -0.2 * scene.cam.width;
        right += seen->x > 1.2 * scene.cam.width;
        above += seen->y < -0.2 * scene.cam.height;
        below += seen->y > 1.2 * scene.cam.height;
    }
    assert_true(left && right && above && below);
    assert_true(traced.visible < scene.count);
}

static void splats_around_the_near_plane(void)
{
    plain_scene scene = draw_scene((scene_params){37, 29, .count = 40, .depth = {-0.4, 1.6}});
    place_splat(&scene.splats[0], &scene.cam, 10, 10, 0.999);
    place_splat(&scene.splats[1], &scene.cam, 20, 20, 1.001);
    traced_picture traced = check_scene(&scene);
    assert_true(!traced.seen[0].is_visible && traced.seen[1].is_visible);
}

static void splats_beyond_the_far_plane(void)
{
    plain_scene scene = draw_scene((scene_params){21, 17, .count = 10, .depth = {5e9, 15e9}});
    traced_picture traced = reference_trace(&scene);
    raster_result result = rasterise(&scene, sample_weights(&scene), ONE_BAND);
    check_picture(result.pixels, &traced);
    check_radii(result.radii, &traced);
    assert_int_equal(traced.visible, 5);
}

static void faint_splats(void)
{
    plain_scene scene = draw_scene((scene_params){37, 29, .count = 70, .opacity = {0, 0.012}});
    scene.splats[0].inputs[INPUT_OPACITY] = 0;
    assert_in_range(check_scene(&scene).visible, 30, 60);
}

static void splats_smaller_than_a_pixel(void)
{
    plain_scene scene = draw_scene((scene_params){37, 35, .count = 90, .size = {0.01, 0.5}});
    assert_int_equal(check_scene(&scene).visible, scene.count);
}

static void capped_alpha_passes_only_colour_gradient(void)
{
    plain_scene scene =
        draw_scene((scene_params){41, 35, .count = 3, .size = {50, 120}, .opacity = {1, 1}});
    assert_true(check_scene(&scene).capped_layers > 20);

    /* Here the cap is all there is, so no other pixel's tolerance can hide a leak. */
    scene = draw_scene((scene_params){3, 3, .count = 1, .size = {200, 400}, .opacity = {1, 1}});
    assert_int_equal(check_scene(&scene).capped_layers, 9);
}

static void saturated_pixels_stop(void)
{
    plain_scene scene =
        draw_scene((scene_params){43, 37, .count = 120, .size = {3, 9}, .opacity = {0.6, 1}});
    traced_picture traced = check_scene(&scene);
    assert_in_range(traced.stopped_pixels, traced.pixel_count / 4, traced.pixel_count - 50);
}

static void whole_tiles_stop_long_before_their_last_splat(void)
{
    plain_scene scene =
        draw_scene((scene_params){35, 35, .count = 600, .size = {20, 40}, .opacity = {0.6, 0.9}});
    traced_picture traced = check_scene(&scene);
    assert_int_equal(traced.stopped_pixels, traced.pixel_count);
    assert_true(traced.most_layers < 60);
}

static void a_cutoff_keeps_the_picture_and_drops_dim_layers(void)
{
    plain_scene scene =
        draw_scene((scene_params){43, 37, .count = 200, .size = {3, 9}, .opacity = {0.3, 0.9}});
    scene.gradient_cutoff = 0.05;
    traced_picture traced = check_scene(&scene);
    size_t cut = 0;
    for (size_t i = 0; i < traced.pixel_count; i++)
        cut += traced.pixels[i].gradient_count < traced.pixels[i].count;
    assert_true(cut > traced.pixel_count / 2);
}

static void an_alpha_cutoff_drops_only_faint_pixels_from_both_passes(void)
{
    enum {
        SIDE = 96,
        AREA = SIDE * SIDE,
    };
    plain_scene scene =
        draw_scene((scene_params){SIDE, SIDE, .count = 1, .place = {0.45, 0.55}, .depth = {2, 3},
                                  .size = {11, 13}, .opacity = {0.8, 0.9}});
    const double *weights = sample_weights(&scene);
    const float *exact = rasterise(&scene, weights, ONE_BAND).pixels;
    scene.alpha_cutoff = 0.05;
    raster_result trimmed = rasterise(&scene, weights, ONE_BAND);
    size_t dropped = 0;
    double d_red = 0;
    for (size_t i = 0; i < AREA; i++) {
        double whole = exact[4 * i + ALPHA_PLANE], alpha = trimmed.pixels[4 * i + ALPHA_PLANE];
        bool is_dropped = alpha == 0 && whole > 0 && whole < scene.alpha_cutoff;
        assert_element("alpha", i, alpha, is_dropped ? 0 : whole, 1e-5);
        dropped += is_dropped;
        d_red += alpha * weights[3 * i];
    }
    assert_true(dropped > AREA / 20);
    assert_element("gradient by red", 0, trimmed.gradients[0][INPUT_COLOUR], d_red, 1e-7);
}

static void antialiasing_fades_small_and_thin_splats(void)
{
    plain_scene scene = draw_scene((scene_params){45, 37, .count = 140, .size = {0.02, 4}});
    scene.antialiasing_filter = 0.3;
    /* So thin that the fading reaches its limit, and opaque enough to be seen all the same. */
    double *thread = scene.splats[0].inputs;
    thread[INPUT_SCALE + 1] = thread[INPUT_SCALE + 2] = 0x1p-14;
    thread[INPUT_OPACITY] = 1;
    traced_picture traced = check_scene(&scene);
    assert_close(traced.seen[0].opacity, 0.005, 1e-12);
    assert_in_range(traced.visible, scene.count / 2, scene.count - 1);
}

/* Steep ones cross a strip of the cpu family far from where their walk down it starts. */
static void thin_splats_keep_their_shape_under_any_filter(void)
{
    static const double filters[] = {0.01, 0.1, 2};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        plain_scene scene =
            draw_scene((scene_params){45, 37, .count = 30, .size = {0.05, 0.3}, .length = {5, 20}});
        scene.antialiasing_filter = filters[i];
        assert_true(check_scene(&scene).visible > scene.count / 2);
    }
}

/* The cpu family walks down a strip by multiplying, which these would drive out of range. */
static void sharp_slanted_splats(void)
{
    plain_scene scene = draw_scene((scene_params){64, 64, .count = 90, .size = {1e-3, 2e-3},
                                                  .length = {30, 90}, .opacity = {0.7, 0.99}});
    assert_int_equal(check_scene(&scene).visible, scene.count);
}

static void long_thin_splats(void)
{
    plain_scene scene =
        draw_scene((scene_params){91, 77, .count = 40, .size = {0.02, 0.5}, .length = {20, 300}});
    assert_int_equal(check_scene(&scene).visible, scene.count);
}

static void huge_splats(void)
{
    plain_scene scene =
        draw_scene((scene_params){51, 41, .count = 9, .size = {100, 1e5}, .opacity = {0.1, 0.5}});
    traced_picture traced = check_scene(&scene);
    for (size_t i = 0; i < scene.count; i++)
        assert_int_equal(pixels_showing(&traced, i), traced.pixel_count);
}

/* In the gpu family, each one's pairs are emitted by many items, and in more than one group. */
static void screen_filling_splats_among_small_and_culled_ones(void)
{
    plain_scene scene = draw_scene((scene_params){330, 310, .count = 24, .place = {-0.2, 1.2}});
    for (size_t i = 0; i < scene.count; i += 4)
        for (size_t axis = 0; axis < 3; axis++)
            scene.splats[i].inputs[INPUT_SCALE + axis] *= 64;
    traced_picture traced = reference_trace(&scene);
    check_picture(rasterise(&scene, sample_weights(&scene), ONE_BAND).pixels, &traced);
    assert_true(traced.visible < scene.count);
    size_t shown = 0;
    for (size_t i = 0; i < scene.count; i++)
        shown += pixels_showing(&traced, i);
    assert_true(shown > 3 * traced.pixel_count);
}

static void hundreds_of_splats_in_a_tile(void)
{
    plain_scene scene =
        draw_scene((scene_params){19, 18, .count = 777, .size = {9, 20}, .opacity = {0.008, 0.02}});
    assert_true(check_scene(&scene).most_layers > 520);
}

static void equal_depths_blend_in_the_order_given(void)
{
    plain_scene scene = draw_scene((scene_params){23, 19, .count = 12, .size = {2, 6}});
    for (size_t i = 0; i < scene.count; i++)
        place_splat(&scene.splats[i], &scene.cam, 9.3, 11.1, 3);
    assert_true(check_scene(&scene).most_layers > 8);
}

/* Some pixels stop, and some splats are capped. */
static plain_scene draw_crowded_scene(size_t extra_channels)
{
    return draw_scene((scene_params){43, 37, .count = 120, .size = {2, 9}, .opacity = {0.3, 1},
                                     .extra_channels = extra_channels});
}

static void alpha_alone_passes_a_gradient(void)
{
    plain_scene scene = draw_scene((scene_params){37, 35, .count = 30});
    scene.weighs_all_planes = true;
    check_scene(&scene);

    double *weights = sample_weights(&scene);
    for (size_t i = 0; i < 4 * (size_t)scene.cam.width * scene.cam.height; i++)
        weights[i] = i % 4 == ALPHA_PLANE ? 1e-3 : 0;
    raster_result result = rasterise(&scene, weights, ONE_BAND);
    for (size_t i = 0; i < scene.count; i++)
        assert_true(result.gradients[i][INPUT_OPACITY] > 0 &&
                    result.gradients[i][INPUT_COLOUR] == 0);
}

/* The cpu family's row of sums is full with one, and has one more vector with two. */
static void extra_channels_are_blended_and_pass_gradients(void)
{
    const size_t counts[] = {1, 2, MAX_EXTRA_CHANNELS};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        plain_scene scene = draw_crowded_scene(counts[i]);
        assert_true(check_scene(&scene).stopped_pixels > 0);
    }
}

static void extra_channels_need_no_gradient(void)
{
    plain_scene scene = draw_crowded_scene(1);
    scene.weighs_all_planes = false;
    check_scene(&scene);
}

int main(void)
{
    const kernel_test tests[] = {
        IN_BOTH_FAMILIES(ordinary_splats_through_a_rotated_off_centre_camera),
        IN_BOTH_FAMILIES(no_splats),
        IN_BOTH_FAMILIES(one_splat),
        IN_BOTH_FAMILIES(a_view_that_sees_nothing),
        IN_BOTH_FAMILIES(tiny_odd_and_whole_tile_pictures),
        IN_BOTH_FAMILIES(splats_beyond_the_edges_clamp_the_jacobian),
        IN_BOTH_FAMILIES(splats_around_the_near_plane),
        IN_BOTH_FAMILIES(splats_beyond_the_far_plane),
        IN_BOTH_FAMILIES(faint_splats),
        IN_BOTH_FAMILIES(splats_smaller_than_a_pixel),
        IN_BOTH_FAMILIES(capped_alpha_passes_only_colour_gradient),
        IN_BOTH_FAMILIES(saturated_pixels_stop),
        IN_BOTH_FAMILIES(whole_tiles_stop_long_before_their_last_splat),
        IN_BOTH_FAMILIES(a_cutoff_keeps_the_picture_and_drops_dim_layers),
        IN_BOTH_FAMILIES(an_alpha_cutoff_drops_only_faint_pixels_from_both_passes),
        IN_BOTH_FAMILIES(antialiasing_fades_small_and_thin_splats),
        IN_BOTH_FAMILIES(thin_splats_keep_their_shape_under_any_filter),
        IN_BOTH_FAMILIES(sharp_slanted_splats),
        IN_BOTH_FAMILIES(long_thin_splats),
        IN_BOTH_FAMILIES(huge_splats),
        IN_BOTH_FAMILIES(screen_filling_splats_among_small_and_culled_ones),
        IN_BOTH_FAMILIES(hundreds_of_splats_in_a_tile),
        IN_BOTH_FAMILIES(equal_depths_blend_in_the_order_given),
        IN_BOTH_FAMILIES(alpha_alone_passes_a_gradient),
        IN_BOTH_FAMILIES(extra_channels_are_blended_and_pass_gradients),
        IN_BOTH_FAMILIES(extra_channels_need_no_gradient),
    };
    return run_kernel_tests("raster", tests, COUNT_OF(tests));
}
