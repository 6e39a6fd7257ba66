/* Captures from other tools. These tests are skipped without MOTE_TEST_DATA. */
#include "dataset/fixture.h"
#include "dataset/open.h"
#include "dataset/stereo_points.h"

static dataset *open_real(const char *name, uint32_t downscale)
{
    file_path path = real_data(name);
    dataset *data =
        dataset_open(&(dataset_params){.path = path.text, .downscale = downscale}, &test_error);
    assert_ok(data);
    return data;
}

/* How many points have the colour of the pixel they fall on. */
static size_t count_agreeing(const dataset *data, const camera *cam, const image *photo)
{
    size_t count = 0;
    for (size_t i = 0; i < data->point_count; i++) {
        vec3 ray = vec3_sub(data->points[i].position, cam->position);
        double z = vec3_dot(ray, cam->forward);
        double x = cam->fx * vec3_dot(ray, cam->right) / z + cam->cx;
        double y = cam->fy * vec3_dot(ray, cam->down) / z + cam->cy;
        if (z > 0 && x >= 0 && x < photo->width && y >= 0 && y < photo->height) {
            const uint8_t *pixel = photo->pixels + ((size_t)y * photo->width + (size_t)x) * 4;
            count += abs(pixel[1] - data->points[i].colour[1]) < 12;
        }
    }
    return count;
}

/* Points, cameras and photos must agree better than they do a pixel away in any direction. */
static void assert_aligned(const dataset *data)
{
    static const int shifts[][2] = {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    size_t counts[COUNT_OF(shifts)] = {0};
    for (size_t index = 0; index < data->view_count; index += 8) {
        image photo;
        assert_ok(dataset_load_photo(data, index, &photo, &test_error));
        for (size_t i = 0; i < COUNT_OF(shifts); i++) {
            camera cam = data->views[index].camera;
            cam.cx += shifts[i][0];
            cam.cy += shifts[i][1];
            counts[i] += count_agreeing(data, &cam, &photo);
        }
        image_free(&photo);
    }
    for (size_t i = 1; i < COUNT_OF(shifts); i++)
        assert_in_range(counts[i], 1000, counts[0] - 1);
}

static void plush(void **state)
{
    (void)state;
    dataset *data = open_real("plush", 2);
    assert_true(data->view_count == 97 && data->held_out_count == 13);
    assert_int_equal(data->point_count, 25784);
    assert_true(data->views[0].camera.width == 496 && data->views[0].camera.height == 372);
    assert_aligned(data);
    dataset_close(&data);
}

static void fox(void **state)
{
    (void)state;
    dataset *data = open_real("fox", 4);
    assert_true(data->view_count == 50 && data->missing_count == 17 && data->held_out_count == 7);
    assert_close(data->views[0].camera.cx, 554.558 / 4, 1e-9);
    assert_close(data->views[0].camera.fx / (1375.52 / 4), 1.01, 0.005);
    /* Its converter turned the scene upright and centred it on what the cameras look at. */
    assert_vec3(data->frame.up, 0, 0, 1, 0.05);
    assert_vec3(data->frame.focus, 0, 0, 0, 0.2);
    dataset_close(&data);
}

static double distance_to_cloud(vec3 from, const dataset *data)
{
    double least = INFINITY;
    for (size_t i = 0; i < data->point_count; i++)
        least = fmin(least, vec3_length(vec3_sub(from, data->points[i].position)));
    return least;
}

static void fox_colmap_and_its_stereo_points(void **state)
{
    (void)state;
    dataset *data = open_real("fox-colmap", 2);
    assert_true(data->view_count == 50 && data->point_count == 11402);
    assert_aligned(data);

    dataset_point points[500];
    photo_cache *cache = photo_cache_create(data, 0, &test_error);
    size_t count = COUNT_OF(points);
    assert_ok(cache && stereo_points(data, cache, 1, true, points, &count, &test_error));
    assert_int_equal(count, COUNT_OF(points));
    size_t near = 0;
    for (size_t i = 0; i < COUNT_OF(points); i++)
        near += distance_to_cloud(points[i].position, data) < 0.05 * data->frame.radius;
    assert_in_range(near, 375, 500);
    photo_cache_destroy(&cache);
    dataset_close(&data);
}

static void lego(void **state)
{
    (void)state;
    dataset *data = open_real("lego", 2);
    assert_true(data->view_count == 125 && data->held_out_count == 25 && data->has_alpha);
    assert_string_equal(dataset_holdout_rule(data), "dataset");
    assert_string_equal(data->views[0].name, "test/r_0.png");
    assert_close(data->views[0].camera.fx, 555.555, 0.001);
    assert_vec3(data->frame.focus, 0, 0, 0, 1e-5);
    image photo;
    assert_ok(dataset_load_photo(data, 0, &photo, &test_error));
    assert_true(photo.pixels[3] == 0 && photo.pixels[(200 * 400 + 200) * 4 + 3] == 255);
    image_free(&photo);
    dataset_close(&data);
}

/* Its poses are for photos four times the size of the only ones that it has. */
static void fern(void **state)
{
    (void)state;
    dataset *data = open_real("fern", 1);
    assert_string_equal(data->layout, "llff");
    assert_true(data->view_count == 20 && data->held_out_count == 3);
    const camera *first = &data->views[0].camera;
    assert_true(first->width == 1008 && first->cx == 504 && first->cy == 378);
    assert_close(first->fx, 3260.526 / 4, 1e-3);
    /* The cameras all face one way. */
    for (size_t i = 1; i < data->view_count; i++) {
        const camera *other = &data->views[i].camera;
        assert_true(vec3_dot(other->forward, first->forward) > 0.9);
        assert_true(vec3_dot(other->down, first->down) > 0.9);
    }
    dataset_close(&data);
}

static void a_camera_without_its_photo(void **state)
{
    (void)state;
    size_t count;
    camera *cam = dataset_read_cameras(real_data("gsplat-render/transforms.json").text, 0, 0,
                                       &count, NULL, NULL, &test_error);
    assert_ok(cam);
    assert_true(count == 1 && cam->width == 123 && cam->height == 82 && cam->fx == 61.5);
    assert_vec3(cam->position, 0.123, 0.456, -8, 0);
    assert_vec3(cam->down, 0, 1, 0, 0);
    assert_vec3(cam->forward, 0, 0, 1, 0);
    free(cam);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plush),
        cmocka_unit_test(fox),
        cmocka_unit_test(fox_colmap_and_its_stereo_points),
        cmocka_unit_test(lego),
        cmocka_unit_test(fern),
        cmocka_unit_test(a_camera_without_its_photo),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
