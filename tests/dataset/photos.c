/* dataset_load_photo(): reduction and undistortion. */
#include "dataset/fixture.h"
#include "dataset/open.h"
#include "dataset/photos/resample.h"

#include <string.h>

enum {
    WIDTH = 150,
    HEIGHT = 100
};

static dataset *open_one(const char *camera_line, image *picture, uint32_t downscale)
{
    start_dataset();
    put_image("a.png", picture);
    put_text("cameras.txt", "1 %s\n", camera_line);
    put_text("images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n");
    put_text("points3D.txt", "\n");
    return must_open((dataset_params){.downscale = downscale});
}

static void assert_reduced(const uint8_t rows[3][5][4], bool has_alpha, const uint8_t expected[8])
{
    image picture;
    assert_ok(image_create(&picture, 5, 3, &test_error));
    picture.has_alpha = has_alpha;
    memcpy(picture.pixels, rows, 3 * sizeof *rows);
    dataset *data = open_one("SIMPLE_PINHOLE 5 3 10 2.5 1.5", &picture, 2);
    assert_true(data->has_alpha == has_alpha && data->views[0].has_alpha == has_alpha);
    assert_close(data->views[0].camera.cx, 1.25, 0);
    assert_ok(dataset_load_photo(data, 0, &picture, &test_error));
    assert_true(picture.width == 2 && picture.height == 1 && picture.has_alpha == has_alpha);
    assert_memory_equal(picture.pixels, expected, 8);
    image_free(&picture);

    put_photo("a.png", 4, 3, 0);
    assert_refused(dataset_load_photo(data, 0, &picture, &test_error), MOTE_ERROR_DATA, "changed");
    dataset_close(&data);
}

static void the_box_filter_rounds_and_weights_by_alpha(void **state)
{
    (void)state;
    static const uint8_t rows[3][5][4] = {
        {{200, 1, 2, 255}, {0, 0, 0, 0}, {9, 9, 9, 0}, {9, 9, 9, 0}, {99, 99, 99, 99}},
        {{0, 0, 0, 0}, {80, 0, 1, 51}, {9, 9, 9, 0}, {9, 9, 9, 0}, {99, 99, 99, 99}},
        {{99, 99, 99, 99}},
    };
    assert_reduced(rows, false, (uint8_t[]){70, 0, 1, 255, 9, 9, 9, 255});
    assert_reduced(rows, true, (uint8_t[]){180, 1, 2, 77, 0, 0, 0, 0});
}

static void opaque_boxes_of_any_size_round_to_the_nearest(void **state)
{
    (void)state;
    image photo, reduced;
    assert_ok(image_create(&photo, WIDTH, HEIGHT, &test_error));
    for (size_t i = 0; i < (size_t)4 * WIDTH * HEIGHT; i++)
        photo.pixels[i] = i % 4 >= 2 ? 255 : (uint8_t)(i * i % 251 + i % 5);
    for (uint32_t factor = 1; factor <= 18; factor++) {
        assert_ok(resample_reduce(&photo, factor, &reduced, &test_error));
        size_t area = (size_t)factor * factor;
        for (size_t i = 0; i < (size_t)4 * reduced.width * reduced.height; i++) {
            size_t left = i / 4 % reduced.width * factor, top = i / 4 / reduced.width * factor,
                   sum = 0;
            for (size_t k = 0; k < area; k++)
                sum += photo.pixels[4 * ((top + k / factor) * WIDTH + left + k % factor) + i % 4];
            assert_int_equal(reduced.pixels[i], (sum + area / 2) / area);
        }
        image_free(&reduced);
    }
    image_free(&photo);
}

/* The world, by direction: waves about eight pixels long, which a linear filter would flatten. */
static double world(double u, double v, size_t channel)
{
    return 128 + 100 * sin(90 * (channel == 0 ? u : channel == 1 ? v : (u + v) / 2));
}

static void distort(double k1, double u, double v, double *x, double *y)
{
    double r2 = u * u + v * v;
    double radial = (1 + k1 * r2 + 0.05 * r2 * r2) / (1 + 0.02 * r2);
    *x = 72 + 120 * (u * radial + 2 * 0.01 * u * v - 0.005 * (r2 + 2 * u * u));
    *y = 53 + 125 * (v * radial - 2 * 0.005 * u * v + 0.01 * (r2 + 2 * v * v));
}

static dataset *open_distorted(double k1, uint32_t downscale)
{
    image picture;
    assert_ok(image_create(&picture, WIDTH, HEIGHT, &test_error));
    uint8_t *pixel = picture.pixels;
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++, pixel += 4) {
            double u = 0, v = 0, x, y;
            for (int i = 0; i < 40; i++) {
                distort(k1, u, v, &x, &y);
                u += (column + 0.5 - x) / 120;
                v += (row + 0.5 - y) / 125;
            }
            for (size_t c = 0; c < 3; c++)
                pixel[c] = (uint8_t)lround(world(u, v, c));
        }
    }
    file_path line;
    assert_ok(path_format(&line, &test_error,
                          "FULL_OPENCV 150 100 120 125 72 53 %g 0.05 0.01 -0.005 0 0.02 0 0", k1));
    return open_one(line.text, &picture, downscale);
}

/* Returns how near to the photo's edge the outermost source lies. */
static double assert_undistorted(double k1, double *zoom)
{
    dataset *data = open_distorted(k1, 1);
    const camera *cam = &data->views[0].camera;
    assert_true(cam->width == WIDTH && cam->height == HEIGHT && cam->cx == 72 && cam->cy == 53);
    *zoom = cam->fx / 120;
    assert_close(cam->fy / 125, *zoom, 1e-12);

    image photo;
    assert_ok(dataset_load_photo(data, 0, &photo, &test_error));
    double least_margin = INFINITY;
    const uint8_t *pixel = photo.pixels;
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++, pixel += 4) {
            double u = (column + 0.5 - cam->cx) / cam->fx, v = (row + 0.5 - cam->cy) / cam->fy;
            double x, y;
            distort(k1, u, v, &x, &y);
            double margin = fmin(fmin(x, WIDTH - x), fmin(y, HEIGHT - y));
            least_margin = fmin(least_margin, margin);
            for (size_t c = 0; c < 3 && margin > 1.5; c++)
                assert_close(pixel[c], world(u, v, c), 3);
            assert_int_equal(pixel[3], 255);
        }
    }
    image_free(&photo);
    dataset_close(&data);
    return least_margin;
}

static void undistortion_is_sharp_and_zooms_just_enough(void **state)
{
    (void)state;
    double zoom;
    assert_close(assert_undistorted(0.2, &zoom), 0.25, 0.25);
    assert_true(zoom > 1.05);
    assert_true(assert_undistorted(-0.2, &zoom) > 0.5);
    assert_close(zoom, 1, 0);
}

static void reduction_follows_undistortion(void **state)
{
    (void)state;
    image photos[2];
    for (uint32_t i = 0; i < 2; i++) {
        dataset *data = open_distorted(0.2, i + 1);
        assert_ok(dataset_load_photo(data, 0, &photos[i], &test_error));
        dataset_close(&data);
    }
    const size_t stride = (size_t)WIDTH * 4;
    for (size_t i = 0; i < (size_t)photos[1].width * photos[1].height; i++) {
        const uint8_t *box = photos[0].pixels + i / (WIDTH / 2) * 2 * stride + i % (WIDTH / 2) * 8;
        assert_int_equal(photos[1].pixels[i * 4],
                         (box[0] + box[4] + box[stride] + box[stride + 4] + 2) / 4);
    }
    image_free(&photos[0]);
    image_free(&photos[1]);
}

static void hidden_colour_does_not_bleed_through_undistortion(void **state)
{
    (void)state;
    image picture;
    assert_ok(image_create(&picture, 20, 20, &test_error));
    picture.has_alpha = true;
    static const uint8_t solid[4] = {200, 0, 0, 255}, hidden[4] = {0, 255, 0, 0};
    for (size_t i = 0; i < 400; i++)
        memcpy(picture.pixels + i * 4, i % 20 < 5 ? solid : hidden, 4);
    dataset *data = open_one("SIMPLE_RADIAL 20 20 20 10 10 0.3", &picture, 1);
    assert_ok(dataset_load_photo(data, 0, &picture, &test_error));
    size_t partial = 0;
    for (size_t i = 0; i < 400; i++) {
        const uint8_t *pixel = picture.pixels + i * 4;
        partial += pixel[3] > 0 && pixel[3] < 255;
        if (pixel[3])
            assert_memory_equal(pixel, solid, 3);
    }
    assert_true(partial > 10);
    image_free(&picture);
    dataset_close(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_box_filter_rounds_and_weights_by_alpha),
        cmocka_unit_test(opaque_boxes_of_any_size_round_to_the_nearest),
        cmocka_unit_test(undistortion_is_sharp_and_zooms_just_enough),
        cmocka_unit_test(reduction_follows_undistortion),
        cmocka_unit_test(hidden_colour_does_not_bleed_through_undistortion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
