/* Depth maps of a tilted plane, in several units and forms, as a dataset gives them. */
#include "dataset/sensor_depth.h"
#include "base/vfs.h"
#include "dataset/open.h"
#include "support/support.h"

enum {
    VIEWS = 6,
    WIDTH = 64, /* of a photo; its map is half as large */
    HEIGHT = 48,
    FOCAL = 60,
    SIDE = 30, /* of the grid of points */
};

/* The plane is z = 0.5 x - 3, and the cameras look down z from along x. */
static double true_depth(size_t view, double across)
{
    return (3 - 0.5 * 0.1 * (double)view) / (1 + 0.5 * across);
}

typedef double encoder(size_t view, double depth);

static void write_map(const char *name, size_t view, encoder *encode)
{
    uint16_t values[HEIGHT / 2][WIDTH / 2];
    text_buffer bytes = {0};
    for (size_t y = 0; y < HEIGHT / 2; y++)
        for (size_t x = 0; x < WIDTH / 2; x++)
            values[y][x] =
                (uint16_t)(0.5 + encode(view, true_depth(view, (2.0 * (double)x + 1 - WIDTH / 2.0) /
                                                                   FOCAL)));
    values[0][0] = 0;
    values[0][1] = UINT16_MAX;
    assert_ok(image_encode_grey16_png(*values, WIDTH / 2, HEIGHT / 2, &bytes, &test_error));
    scratch_file(name, bytes.data, bytes.length);
    text_free(&bytes);
}

static void write_dataset(encoder *encode)
{
    text_buffer json = {0}, ply = {0};
    image photo;
    assert_ok(image_create(&photo, WIDTH, HEIGHT, &test_error));
    memset(photo.pixels, 200, (size_t)4 * WIDTH * HEIGHT);
    text_add(&json, "{\"fl_x\": %d, \"ply_file_path\": \"points.ply\", \"frames\": [", FOCAL);
    for (size_t view = 0; view < VIEWS; view++) {
        file_path name;
        assert_ok(path_format(&name, &test_error, "set/%zu.png", view) &&
                  image_write_png(scratch_path(name.text).text, &photo, &test_error) &&
                  path_format(&name, &test_error, "set/depth/%zu.png", view));
        write_map(name.text, view, encode);
        text_add(&json,
                 "%s{\"file_path\": \"%zu.png\", \"depth_file_path\": \"depth/%zu.png\", "
                 "\"transform_matrix\": [[1, 0, 0, 0.%zu], [0, 1, 0, 0], [0, 0, 1, 0]]}",
                 view ? ", " : "", view, view, view);
    }
    text_add(&json, "]}");
    text_add(&ply,
             "ply\nformat ascii 1.0\nelement vertex %d\nproperty float x\nproperty float y\n"
             "property float z\nend_header\n",
             SIDE * SIDE);
    /* Every fifth point is hidden, far behind the plane. */
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        double x = 0.13 * (i % SIDE) - 2;
        text_add(&ply, "%f %f %f\n", x, 0.1 * row - 1.5, 0.5 * x - (i % 5 ? 3 : 5));
    }
    scratch_text("set/transforms.json", text_string(&json));
    scratch_text("set/points.ply", text_string(&ply));
    text_free(&json);
    text_free(&ply);
    image_free(&photo);
}

typedef struct loaded {
    dataset *data;
    photo_cache *photos;
    sensor_depths depths;
    text_buffer notices;
} loaded;

static void keep_notice(void *user, mote_log_level level, const char *message)
{
    if (level == MOTE_LOG_NOTICE)
        text_add(user, "%s\n", message);
}

static void load(loaded *set)
{
    *set = (loaded){.data = dataset_open(&(dataset_params){scratch_path("set").text,
                                                           .checks = CHECKS_OFF, .holdout = "none"},
                                         &test_error)};
    assert_ok(set->data && (set->photos = photo_cache_create(set->data, 1 << 20, &test_error)));
    assert_ok(sensor_depths_load(&set->depths, set->data, set->photos,
                                 &(mote_log){keep_notice, &set->notices}, &test_error));
}

static void unload(loaded *set)
{
    sensor_depths_free(&set->depths);
    photo_cache_destroy(&set->photos);
    dataset_close(&set->data);
    text_free(&set->notices);
}

static double millimetres(size_t view, double depth)
{
    (void)view;
    return 1000 * depth;
}

static double another_unit(size_t view, double depth)
{
    (void)view;
    return 3700 * depth;
}

static double own_scale(size_t view, double depth)
{
    return (1000 + 700 * (double)view) * depth - 900;
}

static double own_disparity(size_t view, double depth)
{
    return (30000 + 9000 * (double)view) / depth + 500;
}

static double noise(size_t view, double depth)
{
    return 5000 + 4000 * sin(1000 * depth + (double)view);
}

static void each_form_comes_to_the_true_depth(void **state)
{
    (void)state;
    encoder *const forms[] = {millimetres, another_unit, own_scale, own_disparity};
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        loaded set;
        write_dataset(forms[form]);
        load(&set);
        assert_int_equal(set.depths.usable_count, VIEWS);
        for (size_t view = 0; view < VIEWS; view++) {
            const sensed_pixel *pixels = set.depths.maps[view].pixels;
            assert_true(pixels[0].weight == 0 && pixels[1].weight == 0);
            for (size_t x = 2; x < WIDTH / 2; x++) {
                double depth = true_depth(view, (2.0 * (double)x + 1 - WIDTH / 2.0) / FOCAL);
                assert_close(pixels[x].depth / depth, 1, form ? 0.015 : 0.0003);
                assert_close(pixels[x].weight, form < 2 ? 1 : 0.25, 0);
            }
        }
        unload(&set);
    }
}

static void maps_that_fit_nothing_are_left_out(void **state)
{
    (void)state;
    loaded set;
    write_dataset(noise);
    load(&set);
    assert_int_equal(set.depths.usable_count, 0);
    assert_non_null(strstr(text_string(&set.notices), "no scale fits them"));
    unload(&set);

    text_buffer turned = {0};
    write_dataset(millimetres);
    assert_ok(image_encode_grey_png((uint8_t[12]){0}, 3, 4, &turned, &test_error));
    scratch_file("set/depth/1.png", turned.data, turned.length);
    scratch_text("set/depth/4.png", "junk");
    load(&set);
    assert_int_equal(set.depths.usable_count, VIEWS - 2);
    assert_non_null(strstr(text_string(&set.notices), "1.png is 3x4, which is not the shape"));
    text_free(&turned);
    unload(&set);
}

static void points_lie_on_the_plane_where_confidence_is_high(void **state)
{
    (void)state;
    write_dataset(millimetres);
    for (size_t view = 0; view < VIEWS; view++) {
        file_path name;
        assert_ok(path_format(&name, &test_error, "set/confidence/%zu.png", view));
        uint8_t values[4 * 3];
        text_buffer bytes = {0};
        for (size_t i = 0; i < sizeof values; i++)
            values[i] = i % 4 < 2 ? 2 : 1;
        assert_ok(image_encode_grey_png(values, 4, 3, &bytes, &test_error));
        scratch_file(name.text, bytes.data, bytes.length);
        text_free(&bytes);
    }
    loaded set;
    load(&set);
    assert_close(set.depths.maps->pixels[WIDTH / 2 - 1].weight, 0.25, 0);
    dataset_point points[200];
    size_t count = COUNT_OF(points);
    assert_ok(sensor_points(&set.depths, set.data, set.photos, 1, points, &count, &test_error));
    assert_in_range(count, 120, COUNT_OF(points));
    for (size_t i = 0; i < count; i++) {
        assert_close(points[i].position.z, 0.5 * points[i].position.x - 3, 0.002);
        assert_true(points[i].position.x < 0.5 && points[i].colour[0] == 200);
    }
    points[1].position = (vec3){0, 0, 9};
    assert_int_equal(sensor_drop_covered(&set.depths, set.data, points + 1, 1), 1);
    points[1].position = (vec3){0, 0, -2};
    assert_int_equal(sensor_drop_covered(&set.depths, set.data, points + 1, 1), 0);
    unload(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_comes_to_the_true_depth),
        cmocka_unit_test(maps_that_fit_nothing_are_left_out),
        cmocka_unit_test(points_lie_on_the_plane_where_confidence_is_high),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
