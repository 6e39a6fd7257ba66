/* The rasteriser's picture and gradients. */
#include "selftest/checks.h"
#include "selftest/sample_scene.h"

/* Over the tolerances that the reference works out. */
#define ALLOWANCE 4

void expect_picture(trial *test, const float *pixels, const traced_picture *traced)
{
    size_t width = picture_planes(traced->scene);
    for (size_t i = 0; i < width * traced->pixel_count; i += width) {
        double expected[MAX_PLANES];
        reference_nearest_pixel(traced, i / width, pixels + i, expected);
        for (size_t channel = 0; channel < width; channel++)
            expect_near(test, "picture", i + channel, pixels[i + channel], expected[channel], 1e-4);
    }
}

void expect_radius(trial *test, size_t splat, double actual, const projected_splat *seen)
{
    double radius = seen->is_visible ? seen->radius : 0;
    if (!seen->is_barely_culled)
        expect_between(test, "radius", splat, actual, ceil(0.999 * radius), ceil(1.001 * radius));
}

void expect_camera_gradient(trial *test, const float *actual, const splat_gradient *expected,
                            size_t count)
{
    for (size_t k = 0; k < CAMERA_GRADIENT_WIDTH; k++) {
        double sum = 0;
        double tolerance = 0;
        for (size_t i = 0; i < count; i++) {
            sum += expected[i].values[INPUT_CAMERA_MOTION + k];
            tolerance = hypot(tolerance, expected[i].tolerances[INPUT_CAMERA_MOTION + k]);
        }
        expect_near(test, "gradient by the camera", k, actual[k], sum, ALLOWANCE * tolerance);
    }
}

/* Rounding leaks between the components of one kind, so they share the widest tolerance. */
static void expect_splat_gradient(trial *test, size_t splat, const float *actual,
                                  const splat_gradient *expected)
{
    static const struct kind {
        const char *quantity;
        size_t first, end;
    } kinds[] = {
        {"gradient by the mean", INPUT_MEAN, INPUT_SCALE},
        {"gradient by the scale", INPUT_SCALE, INPUT_ROTATION},
        {"gradient by the rotation", INPUT_ROTATION, INPUT_OPACITY},
        {"gradient by the opacity", INPUT_OPACITY, INPUT_COLOUR},
        {"gradient by a channel", INPUT_COLOUR, INPUT_SCREEN_SHIFT},
        {"gradient on the screen", INPUT_SCREEN_SHIFT, INPUT_CAMERA_MOTION},
        {"absolute screen gradient", GRADIENT_ABSOLUTE_SCREEN, GRADIENTS},
    };
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        double tolerance = 0;
        for (size_t k = kind->first; k < kind->end; k++)
            tolerance = fmax(tolerance, ALLOWANCE * expected->tolerances[k]);
        for (size_t k = kind->first; k < kind->end; k++)
            expect_near(test, kind->quantity, splat, actual[k], expected->values[k], tolerance);
    }
}

/* Pixels with doubts get no weight, so the gradients do not depend on how those were settled. */
static void check_scene(trial *test, const plain_scene *scene, uint32_t max_pairs, uint32_t passes)
{
    traced_picture traced = reference_trace(scene);
    double *weights = sample_weights(scene);
    for (size_t i = 0; i < weighted_planes(scene) * traced.pixel_count; i++)
        weights[i] *= !traced.pixels[i / weighted_planes(scene)].doubts;
    raster *rast = lend_raster(test->space);
    /* Each pass must clear up after the one before. */
    for (uint32_t pass = 1; pass < passes; pass++)
        rasterise_with(rast, scene, weights, max_pairs);
    raster_result result = rasterise_with(rast, scene, weights, max_pairs);
    expect_picture(test, result.pixels, &traced);
    const splat_gradient *expected = reference_backward(&traced, weights);
    for (size_t i = 0; i < scene->count; i++) {
        expect_radius(test, i, result.radii[i], &traced.seen[i]);
        expect_splat_gradient(test, i, result.gradients[i], &expected[i]);
    }
    expect_camera_gradient(test, result.camera, expected, scene->count);
}

void check_raster_in_bands(trial *test)
{
    plain_scene scene =
        sample_scene(test->space, (scene_params){37, 34, .count = 27, .place = {-0.2, 1.2},
                                                 .depth = {0.6, 5}, .size = {0.5, 4}});
    scene.antialiasing_filter = 0.3;
    check_scene(test, &scene, (uint32_t)scene.count, 1);
}

/* More splats than a work-group takes at once, and so many that some pixels stop early. */
void check_raster_deep_tile(trial *test)
{
    plain_scene scene =
        sample_scene(test->space, (scene_params){13, 9, .count = 290, .size = {0.3, 1.2}});
    check_scene(test, &scene, ONE_BAND, 1);
}

/* Three tiles go out in two pieces, and each tile's pairs in several slices. */
void check_raster_in_slices(trial *test)
{
    device_set_launch_groups(test->space->dev, 2);
    plain_scene scene =
        sample_scene(test->space, (scene_params){41, 7, .count = 290, .size = {0.3, 1.2}});
    check_scene(test, &scene, ONE_BAND, 1);
}

/* Long, thin splats under Mip-Splatting's filter, whose edges are the steepest that are drawn. */
void check_raster_narrow_filter(trial *test)
{
    plain_scene scene = sample_scene(
        test->space, (scene_params){21, 30, .count = 12, .size = {0.1, 0.4}, .length = {4, 12}});
    scene.antialiasing_filter = 0.1;
    check_scene(test, &scene, ONE_BAND, 2);
}

/* Gradients by alpha and by the most extra channels. */
void check_raster_channels(trial *test)
{
    plain_scene scene = sample_scene(
        test->space, (scene_params){37, 19, .count = 27, .extra_channels = MAX_EXTRA_CHANNELS});
    check_scene(test, &scene, ONE_BAND, 1);
}
