/* The differentiable rasteriser, through mote.h alone. */
#include "support/support.h"

#include "base/alloc.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH = 37,
    HEIGHT = 18,
    COUNT = 3,
    FEATURES = 5,
    SAMPLES = WIDTH * HEIGHT * (4 + FEATURES),
};

/* Splats, or the gradient by them. */
typedef struct arrays {
    float means[COUNT][3], scales[COUNT][3], rotations[COUNT][4], opacities[COUNT], sh[COUNT][48];
    float features[COUNT][FEATURES];
} arrays;

typedef struct slopes {
    arrays by;
    float screen[COUNT][2], pose[6];
} slopes;

static const float background[3] = {0.2F, 0.5F, 0.9F};
static const mote_camera usual_camera = {
    WIDTH, HEIGHT, 30, 33, 17, 10, {{0.8, 0, 0.6, -3}, {0, 1, 0, 0.2}, {-0.6, 0, 0.8, -4}}};

static float wave(size_t index)
{
    return sinf(1.7F * (float)index + 0.3F);
}

/*
 * Every splat shows at every pixel, and no two are near in depth, so the picture is smooth. The
 * last one's green is clamped.
 */
static arrays sample_arrays(void)
{
    arrays own = {{{-0.9F, 0.3F, -0.5F}, {0.3F, -0.2F, 0.1F}, {0.5F, 0.4F, 1.2F}},
                  {{0.7F, 1.1F, 0.9F}, {1.2F, 0.8F, 0.6F}, {0.9F, 0.7F, 1.3F}},
                  {{1, 0.3F, -0.2F, 0.5F}, {-0.4F, 1.5F, 0.6F, 0.1F}, {0.2F, -0.3F, 0.4F, 0.7F}},
                  .opacities = {-0.4F, 0.3F, 0.8F}};
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t k = 0; k < 48; k++)
            own.sh[i][k] = k % 16 ? 0.3F * wave(48 * i + k) : 2;
        for (size_t k = 0; k < FEATURES; k++)
            own.features[i][k] = 2 * wave(7 * i + k);
    }
    own.sh[COUNT - 1][16] = -9;
    return own;
}

static mote_splats splats_of(arrays *own)
{
    return (mote_splats){COUNT,           3,
                         *own->means,     *own->scales,
                         *own->rotations, own->opacities,
                         *own->sh,        .feature_count = FEATURES,
                         *own->features};
}

static float weight_of(size_t sample)
{
    size_t pixel = sample / (4 + FEATURES), row = pixel / WIDTH;
    return 0.4F + wave(pixel % WIDTH / 9 + 5 * (sample % (4 + FEATURES))) + (float)row / HEIGHT;
}

static double loss_of(mote_raster *raster, const mote_splats *splats, const mote_camera *lens)
{
    static float pixels[SAMPLES];
    assert_ok(mote_raster_forward(raster, splats, lens, background, pixels, &test_error));
    double sum = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        sum += (double)weight_of(i) * pixels[i];
    return sum;
}

/* Of the loss times `factor`. */
static slopes slopes_of(mote_raster *raster, float factor)
{
    static float d_pixels[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        d_pixels[i] = factor * weight_of(i);
    slopes found;
    memset(&found, 0xff, sizeof found);
    mote_splats by = splats_of(&found.by);
    mote_gradients gradients = {by.means, by.scales,   by.rotations,  by.opacities,
                                by.sh,    by.features, *found.screen, found.pose};
    assert_ok(mote_raster_backward(raster, d_pixels, &gradients, &test_error));
    return found;
}

static mote_raster *open_raster(const char *setting)
{
    const char *const settings[] = {setting, NULL};
    mote_raster *raster =
        mote_raster_open(&(mote_device_params){.settings = settings}, &test_error);
    assert_ok(raster);
    return raster;
}

/* The camera that sees each point p at p + t + w x p, where one of those six is the nudge. */
static mote_camera nudged_camera(size_t which, double nudge)
{
    mote_camera lens = usual_camera;
    size_t axis = which % 3, a = (axis + 1) % 3, b = (axis + 2) % 3;
    for (size_t row = 0; row < 3; row++) {
        const double *old = usual_camera.camera_to_world[row];
        double *pose = lens.camera_to_world[row];
        if (which < 3) {
            pose[3] -= nudge * old[axis];
        } else {
            pose[a] = cos(nudge) * old[a] - sin(nudge) * old[b];
            pose[b] = sin(nudge) * old[a] + cos(nudge) * old[b];
        }
    }
    return lens;
}

enum {
    ARRAY_INPUTS = sizeof(arrays) / sizeof(float),
    POSE_INPUTS = 6,
    CENTRE_INPUTS = 2,
};

/* The inputs are the arrays' floats, then the pose's, then the principal point's. */
static double nudged_loss(mote_raster *raster, size_t input, double nudge)
{
    arrays own = sample_arrays();
    mote_splats splats = splats_of(&own);
    mote_camera lens = usual_camera;
    if (input < ARRAY_INPUTS)
        ((float *)&own)[input] += (float)nudge;
    else if (input < ARRAY_INPUTS + POSE_INPUTS)
        lens = nudged_camera(input - ARRAY_INPUTS, nudge);
    else
        *(input == ARRAY_INPUTS + POSE_INPUTS ? &lens.cx : &lens.cy) += nudge;
    return loss_of(raster, &splats, &lens);
}

/* From four points, since a step that is small enough for two drowns in the floats' rounding. */
static void assert_slope(mote_raster *raster, size_t input, double found)
{
    const double step = 1.0 / 32;
    double near = nudged_loss(raster, input, step) - nudged_loss(raster, input, -step);
    double far = nudged_loss(raster, input, 2 * step) - nudged_loss(raster, input, -2 * step);
    double expected = (8 * near - far) / (12 * step);
    assert_close(found, expected, 0.015 + 0.001 * fabs(expected));
}

static void gradients_match_differences(void **setting)
{
    mote_raster *raster = open_raster(*setting);
    nudged_loss(raster, 0, 0);
    slopes found = slopes_of(raster, 1);
    assert_true(fabsf(found.by.means[0][0]) > 1 && fabsf(found.by.sh[0][47]) > 1);
    for (size_t i = 0; i < ARRAY_INPUTS; i++)
        assert_slope(raster, i, ((float *)&found.by)[i]);
    for (size_t i = 0; i < POSE_INPUTS; i++)
        assert_slope(raster, ARRAY_INPUTS + i, found.pose[i]);
    /* The principal point moves every splat across the picture, and changes nothing else. */
    for (size_t i = 0; i < CENTRE_INPUTS; i++)
        assert_slope(raster, ARRAY_INPUTS + POSE_INPUTS + i,
                     found.screen[0][i] + found.screen[1][i] + found.screen[2][i]);
    mote_raster_close(&raster);
    assert_null(raster);
}

static void a_loss_may_have_any_magnitude(void **setting)
{
    mote_raster *raster = open_raster(*setting);
    arrays own = sample_arrays();
    mote_splats splats = splats_of(&own);
    loss_of(raster, &splats, &usual_camera);
    slopes usual = slopes_of(raster, 1);
    static const float factors[] = {0x1p-60F, 0x1p60F, 0, 1};
    for (size_t k = 0; k < COUNT_OF(factors); k++) {
        slopes found = slopes_of(raster, factors[k]);
        for (size_t i = 0; i < sizeof found / sizeof(float); i++)
            assert_true(((float *)&found)[i] == factors[k] * ((float *)&usual)[i]);
    }
    mote_raster_close(&raster);
}

static void what_is_not_drawn_has_no_gradient(void **setting)
{
    mote_raster *raster = open_raster(*setting);
    arrays own = sample_arrays();
    mote_splats splats = splats_of(&own);
    loss_of(raster, &splats, &usual_camera);
    slopes_of(raster, 1);
    own.means[0][2] = -50;
    own.means[1][0] = NAN;
    assert_true(isfinite(loss_of(raster, &splats, &usual_camera)));
    slopes found = slopes_of(raster, 1);
    for (size_t i = 0; i < sizeof found / sizeof(float); i++)
        assert_true(isfinite(((float *)&found)[i]));
    for (size_t i = 0; i < 2; i++)
        assert_true(found.by.means[i][0] == 0 && found.by.scales[i][1] == 0 &&
                    found.by.opacities[i] == 0 && found.by.sh[i][0] == 0 &&
                    found.by.features[i][0] == 0);
    assert_true(found.by.opacities[2] != 0);

    double empty = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        empty += i % (4 + FEATURES) < 3 ? (double)weight_of(i) * background[i % (4 + FEATURES)] : 0;
    assert_true(loss_of(raster, &(mote_splats){.feature_count = FEATURES}, &usual_camera) == empty);
    assert_true(slopes_of(raster, 1).pose[5] == 0);
    mote_raster_close(&raster);
}

static void it_draws_as_a_model_does(void **unused)
{
    (void)unused;
    static float own_pixels[WIDTH * HEIGHT * 4], model_pixels[WIDTH * HEIGHT * 4];
    arrays own = sample_arrays();
    mote_splats splats = splats_of(&own);
    splats.feature_count = 0;
    splats.filter_size = 0.3F;
    splats.origin[1] = 5e6;
    mote_camera lens = usual_camera;
    lens.camera_to_world[1][3] += splats.origin[1];
    mote_raster *raster = open_raster(NULL);
    mote_model *model = mote_model_create(&splats, NULL, &test_error);
    assert_ok(model && mote_model_render(model, &lens, background, model_pixels, &test_error) &&
              mote_raster_forward(raster, &splats, &lens, background, own_pixels, &test_error));
    assert_true(own_pixels[3] > 0.05);
    assert_memory_equal(own_pixels, model_pixels, sizeof own_pixels);
    mote_model_close(&model);
    mote_raster_close(&raster);
}

static void mistakes_are_refused(void **unused)
{
    (void)unused;
    static float pixels[SAMPLES];
    mote_raster *raster = open_raster(NULL);
    assert_refused(mote_raster_backward(raster, pixels, &(mote_gradients){0}, &test_error),
                   MOTE_ERROR_USAGE, "no picture");
    arrays own = sample_arrays();
    const mote_splats good = splats_of(&own);
    mote_splats bad[] = {good, good, good, good, good, good, good};
    static const char *const causes[] = {"sh_degree",   "lack an array", "6 features",
                                         "no features", "filter_size",   "near_plane",
                                         "too many"};
    bad[0].sh_degree = 4;
    bad[1].scales = NULL;
    bad[2].feature_count = 6;
    bad[3].features = NULL;
    bad[4].filter_size = NAN;
    bad[5].near_plane = -1;
    bad[6].count = UINT32_MAX;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refused(
            mote_raster_forward(raster, &bad[i], &usual_camera, NULL, pixels, &test_error),
            MOTE_ERROR_USAGE, causes[i]);
    assert_refused(mote_raster_forward(raster, &good, &(mote_camera){0}, NULL, pixels, &test_error),
                   MOTE_ERROR_USAGE, "0x0");
    loss_of(raster, &good, &usual_camera);
    pixels[(size_t)(2 * WIDTH + 5) * (4 + FEATURES)] = INFINITY;
    assert_refused(mote_raster_backward(raster, pixels, &(mote_gradients){0}, &test_error),
                   MOTE_ERROR_USAGE, "pixel 5,2");
    mote_raster_close(&raster);
}

#define IN_FAMILY(test, family)                                                \
    {                                                                          \
#test " (" family ")", test, .initial_state = "device.kernels=" family \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FAMILY(gradients_match_differences, "cpu"),
        IN_FAMILY(gradients_match_differences, "gpu"),
        IN_FAMILY(a_loss_may_have_any_magnitude, "cpu"),
        IN_FAMILY(a_loss_may_have_any_magnitude, "gpu"),
        IN_FAMILY(what_is_not_drawn_has_no_gradient, "cpu"),
        IN_FAMILY(what_is_not_drawn_has_no_gradient, "gpu"),
        cmocka_unit_test(it_draws_as_a_model_does),
        cmocka_unit_test(mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
