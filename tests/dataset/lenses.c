/* Every kind of lens, and the pinhole views that are made of wide ones. */
#include "dataset/capture.h"
#include "dataset/fixture.h"
#include "dataset/holdout.h"
#include "dataset/manifest.h"
#include "dataset/open.h"
#include "dataset/photo_cache.h"
#include "formats/reader.h"
#include "geometry/lens.h"

#include <string.h>

/* A turned camera, whose axes are those of the world in another order. */
#define POSE "'transform_matrix': [[0,0,-1,5],[1,0,0,6],[0,-1,0,7]]"

static dataset *open_colmap(const char *camera_line, uint32_t width, uint32_t height)
{
    start_dataset();
    put_photo("a.png", width, height, 9);
    put_text("cameras.txt", "1 %s\n", camera_line);
    put_text("images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n");
    put_text("points3D.txt", "\n");
    return must_open((dataset_params){0});
}

static void put_keys(const char *keys)
{
    put_text("transforms.json", "{%s, 'frames': [{'file_path': 'a.png', " POSE "}]}", keys);
}

/* Where COLMAP's own code lands the ray (0.6, -0.4, 1), for each line of lens-samples.txt. */
static const double landings[][2] = {
    {281, 40},
    {281, 42.4},
    {286.2416, 36.5056},
    {276.780512, 42.812992},
    {274.554512, 46.5035008},
    {262.739628221, 54.225764581},
    {272.024556878, 48.141947926},
    {273.135111854, 47.493451371},
    {266.720101483, 49.519932345},
    {262.791872869, 52.138751421},
    {261.560569439, 54.538138596},
    {264.442402924, 52.448182146},
    {284.458299475, 37.694467017},
    {270.070700908, 49.478022269},
    {264.163594483, 51.224270345},
    {264.163594483, 53.303576906},
    {264.348750140, 53.183666576},
    {187.523339140, 63.171712728},
};

static void assert_lands(dataset *data, const double expected[2])
{
    const capture_frame *frame = &data->capture->frames[0];
    double x, y;
    assert_true(
        lens_project(&frame->intrinsics.lens, &frame->stored, (vec3){1.2, -0.8, 2}, &x, &y));
    assert_close(x, expected[0], 1e-8);
    assert_close(y, expected[1], 1e-8);
    dataset_close(&data);
}

static void all_of_colmaps_models_land_rays_where_it_does(void **state)
{
    (void)state;
    file_path samples;
    file_reader reader;
    assert_non_null(getenv("MOTE_SOURCE_DIR"));
    assert_ok(path_join(&samples, getenv("MOTE_SOURCE_DIR"), "tests/dataset/lens-samples.txt",
                        &test_error) &&
              reader_open(&reader, samples.text, "restore it", &test_error));
    for (size_t i = 0; i < COUNT_OF(landings); i++) {
        assert_ok(reader_line(&reader, &test_error));
        uint32_t height = strstr(reader.rest, " 240 ") ? 240 : 160;
        assert_lands(open_colmap(reader.rest, 320, height), landings[i]);
    }
    reader_close(&reader);
}

static void transforms_files_name_the_same_lenses(void **state)
{
    (void)state;
#define K "'fl_x': 210, 'fl_y': '204', 'cx': 155, 'cy': 124, "
    static const struct {
        const char *keys;
        size_t model;
    } cases[] = {
        {K "'is_fisheye': 0, 'latlong': false", 1},
        {K "'is_fisheye': true, 'k1': -0.04, 'k2': 0.02, 'k3': -0.01, 'k4': 0.005", 5},
        {K "'camera_model': 'OPENCV_FISHEYE', 'distortion_params': [-0.04,0.02,-0.01,0.005,0,0]",
         5},
        {K "'camera_model': 'FOV', 'omega': 0.9", 7},
        {K "'camera_model': 'THIN_PRISM_FISHEYE', 'sx1': 0.006, 'sy1': -0.009, "
           "'distortion_params': [-0.04, 0.02, -0.01, 0.005, 0.004, -0.007]",
         10},
        {K "'camera_model': 'FISHEYE624', 'distortion_params': [-0.04, 0.02, -0.01, 0.005, 0.008, "
           "-0.003, 0.004, -0.007, 0.006, -0.002, -0.009, 0.003]",
         11},
        {K "'camera_model': 'fisheye'", 15},
        {K "'camera_model': 'EQUIRECTANGULAR'", 17},
        {"'latlong': true", 17},
    };
    start_dataset();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_photo("a.png", 320, cases[i].model == 17 ? 160 : 240, 9);
        put_keys(cases[i].keys);
        assert_lands(must_open((dataset_params){0}), landings[cases[i].model]);
    }
}

static void cameras_without_a_meaning_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {K "'orthographic': true", "is orthographic"},
        {K "'camera_model': 'ORTHOPHOTO'", "is orthographic"},
        {K "'camera_model': 'VR180_L'", "stereo panorama"},
        {K "'camera_model': 'EUCM'", "use COLMAP's own files"},
        {K "'camera_model': 'BANANA'", "\"BANANA\" is unknown"},
        {K "'camera_model': 'FOV', 'omega': 4", "omega is not below pi"},
        {K "'camera_model': 'FISHEYE624', 'distortion_params': [0,0,0,0,0,0]", "s3, s4]"},
        {K "'is_fisheye': true, 'fisheye_crop_radius': -1", "must be positive"},
        {"'ftheta_p0': 0", "\"ftheta_p1\" must be positive"},
        {"'is_fisheye': true, 'fl_x': 100, 'cx': 400", "principal point"},
    };
    start_dataset();
    put_photo("a.png", 320, 240, 9);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_keys(cases[i][0]);
        assert_bad_data("transforms.json", cases[i][1]);
    }
}

static void a_lens_is_judged_by_its_values(void **state)
{
    (void)state;
    static const char *const pinholes[] = {"FULL_OPENCV 8 6 9 9 3 2 0 0 0 0 0 0 0 0",
                                           "FOV 8 6 9 9 3 2 0", "DIVISION 8 6 9 9 3 2 0",
                                           "EUCM 8 6 9 9 3 2 0 1"};
    for (size_t i = 0; i < COUNT_OF(pinholes); i++) {
        dataset *data = open_colmap(pinholes[i], 8, 6);
        const camera *cam = &data->views[0].camera;
        assert_true(data->capture->frames[0].zoom == 0 && !data->has_masks);
        assert_true(cam->width == 8 && cam->fx == 9 && cam->cx == 3 && cam->cy == 2);
        dataset_close(&data);
    }
}

/* The world, by direction in the photo's axes. */
static double world(vec3 ray, size_t channel)
{
    ray = vec3_unit(ray);
    return 128 + 100 * sin(6 * (channel == 0 ? ray.x : channel == 1 ? ray.y : ray.z) + 1);
}

typedef struct wide_case {
    const char *keys;
    uint32_t width, height;
    /* From a place, about the photo's middle, to its ray. Zero where the photo is black. */
    vec3 (*ray)(double x, double y);
    size_t views;
    const char *last_name;
} wide_case;

static vec3 leaning(double x, double y, double angle)
{
    double across = sin(angle) / hypot(x, y);
    return (vec3){x * across, y * across, cos(angle)};
}

static vec3 equidistant(double x, double y)
{
    return leaning(x, y, hypot(x, y) / 80);
}

static vec3 off_centre(double x, double y)
{
    return equidistant(x - 6, y + 4);
}

static vec3 hemisphere(double x, double y)
{
    return hypot(x, y) < 128 ? equidistant(x, y) : (vec3){0};
}

static vec3 in_circle(double x, double y)
{
    return hypot(x, y) < 150 ? equidistant(x, y) : (vec3){0};
}

static vec3 f_theta(double x, double y)
{
    double r = hypot(x, y);
    return leaning(x, y, r * (0.011 + r * r * 1e-7));
}

static vec3 latitudes(double x, double y)
{
    x *= M_PI / 200, y *= M_PI / 200;
    return (vec3){sin(x) * cos(y), sin(y), cos(x) * cos(y)};
}

static vec3 equal_areas(double x, double y)
{
    return latitudes(x, asin(y / 400) * 200 / M_PI);
}

#define FISHEYE "'is_fisheye': true, 'fl_x': 80"

static const wide_case wide_cases[] = {
    {FISHEYE, 50, 40, equidistant, 1, "a.png"},
    {FISHEYE ", 'cx': 66, 'cy': 41", 120, 90, off_centre, 1, "a.png"},
    {FISHEYE, 180, 100, equidistant, 2, "a.right.png"},
    {FISHEYE, 100, 180, equidistant, 2, "a.up.png"},
    {FISHEYE, 260, 260, hemisphere, 4, "a.up-right.png"},
    {"'is_fisheye': true, 'fisheye_crop_radius': 75, 'w': 160, 'fl_x': 40", 320, 320, in_circle, 5,
     "a.up.png"},
    {"'ftheta_p0': 0, 'ftheta_p1': 0.011, 'ftheta_p3': 1e-7", 180, 100, f_theta, 2, "a.right.png"},
    {"'latlong': true", 400, 200, latitudes, 6, "a.up.png"},
    {"'equirectangular': true", 400, 800, equal_areas, 6, "a.up.png"},
};

static vec3 ray_of_pixel(const wide_case *sample, size_t index)
{
    size_t row = index / sample->width;
    return sample->ray((double)(index % sample->width) + 0.5 - sample->width / 2.0,
                       (double)row + 0.5 - sample->height / 2.0);
}

static void put_wide(const wide_case *sample)
{
    start_dataset();
    image picture;
    assert_ok(image_create(&picture, sample->width, sample->height, &test_error));
    for (size_t i = 0; i < (size_t)sample->width * sample->height; i++) {
        vec3 ray = ray_of_pixel(sample, i);
        for (size_t c = 0; c < 3 && vec3_length(ray) > 0; c++)
            picture.pixels[i * 4 + c] = (uint8_t)lround(world(ray, c));
    }
    put_image("a.png", &picture);
    put_keys(sample->keys);
}

static void assert_shows_the_world(const dataset *data, size_t index, const image *picture,
                                   double tolerance)
{
    const camera *cam = &data->views[index].camera;
    assert_true(picture->width == cam->width && picture->height == cam->height);
    assert_true(!picture->mask || (data->has_masks && data->views[index].has_mask));
    assert_vec3(cam->position, 5, 6, 7, 0);
    assert_close(vec3_dot(vec3_cross(cam->right, cam->down), cam->forward), 1, 1e-12);
    for (size_t y = 0, i = 0; y < cam->height; y++) {
        for (size_t x = 0; x < cam->width; x++, i++) {
            vec3 ray = camera_to_world(cam, (vec3){((double)x + 0.5 - cam->cx) / cam->fx,
                                                   ((double)y + 0.5 - cam->cy) / cam->fy, 1});
            /* Rows of equal area leave the poles themselves without detail. */
            if (fabs(vec3_unit(ray).z) > 0.99 && strcmp(data->views[index].lens, "equal-area") == 0)
                continue;
            for (size_t c = 0; c < 3 && (!picture->mask || picture->mask[i]); c++)
                assert_close(picture->pixels[i * 4 + c], world((vec3){ray.y, ray.z, ray.x}, c),
                             tolerance);
            assert_int_equal(picture->pixels[i * 4 + 3], 255);
        }
    }
}

static bool is_covered(const dataset *data, const image *pictures, vec3 ray)
{
    for (size_t i = 0; i < data->view_count; i++) {
        double x, y;
        const camera *cam = &data->views[i].camera;
        if (lens_project(&(lens_model){0}, cam, camera_from_world(cam, (vec3){ray.z, ray.x, ray.y}),
                         &x, &y) &&
            x >= 0 && x < cam->width && y >= 0 && y < cam->height &&
            (!pictures[i].mask || pictures[i].mask[(size_t)y * cam->width + (size_t)x]))
            return true;
    }
    return false;
}

static void assert_views_of(const wide_case *sample, uint32_t downscale)
{
    dataset *data = must_open((dataset_params){.downscale = downscale});
    assert_int_equal(data->view_count, sample->views);
    assert_string_equal(data->views[sample->views - 1].name, sample->last_name);
    image pictures[6];
    assert_ok(dataset_load_views(data, 0, data->view_count, pictures, &test_error));
    for (size_t i = 0; i < data->view_count; i++)
        assert_shows_the_world(data, i, &pictures[i], downscale == 1 ? 5 : 7);
    size_t shown = 0, covered = 0;
    for (size_t i = 0; i < (size_t)sample->width * sample->height; i += 7) {
        vec3 ray = ray_of_pixel(sample, i);
        shown += vec3_length(ray) > 0;
        covered += is_covered(data, pictures, ray);
    }
    assert_in_range(covered, shown * (downscale == 1 ? 89 : 75) / 100, shown);
    for (size_t i = 0; i < data->view_count; i++)
        image_free(&pictures[i]);
    dataset_close(&data);
}

static void wide_photos_become_views_that_show_the_world_and_cover_the_photo(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(wide_cases); i++) {
        put_wide(&wide_cases[i]);
        assert_views_of(&wide_cases[i], 1);
        assert_views_of(&wide_cases[i], i % 2 ? 3 : 4);
    }
}

static void detail_that_a_view_cannot_hold_is_averaged_away(void **state)
{
    (void)state;
    start_dataset();
    image picture;
    assert_ok(image_create(&picture, 240, 120, &test_error));
    for (size_t i = 0; i < (size_t)240 * 120; i++)
        picture.pixels[i * 4] = (i + i / 240) % 2 ? 255 : 0;
    put_image("a.png", &picture);
    put_keys("'latlong': true");
    dataset *data = must_open((dataset_params){.downscale = 3});
    assert_ok(dataset_load_photo(data, 2, &picture, &test_error));
    for (size_t i = 0; i < (size_t)picture.width * picture.height; i++)
        assert_close(picture.pixels[i * 4], 128, 30);
    image_free(&picture);
    dataset_close(&data);
}

static void put_panoramas(void)
{
    start_dataset();
    put_text("cameras.txt", "1 EQUIRECTANGULAR 32 16 32 16\n2 PINHOLE 8 6 9 9 4 3\n");
    put_text("images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n2 1 0 0 0 1 0 0 2 b.png\n\n"
                           "3 1 0 0 0 2 0 0 1 c.png\n\n");
    put_text("points3D.txt", "\n");
    put_photo("images/a.png", 32, 16, 10);
    put_photo("images/b.png", 8, 6, 20);
    put_photo("images/c.png", 32, 16, 30);
}

static void the_views_of_a_photo_stay_together(void **state)
{
    (void)state;
    put_panoramas();
    dataset *data = must_open((dataset_params){.holdout = "c"});
    assert_holds(notices(), "resampling 2 equirectangular photos to 12 pinhole views");
    assert_true(data->photo_count == 3 && data->view_count == 13 && data->held_out_count == 6);
    size_t count;
    camera *cameras =
        dataset_read_cameras(dataset_path("").text, 0, 0, &count, NULL, NULL, &test_error);
    assert_ok(cameras);
    assert_int_equal(count, 13);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(data->views[i].held_out, i > 6);
        assert_memory_equal(&cameras[i], &data->views[i].camera, sizeof(camera));
        assert_true(i == 0 || strcmp(data->views[i - 1].name, data->views[i].name) < 0);
    }
    free(cameras);
    assert_vec3(data->frame.up, 0, -1, 0, 0.3);

    text_buffer manifest = {0};
    assert_ok(manifest_build(data, &manifest, &test_error));
    assert_holds(text_string(&manifest), " c.png\n");
    assert_null(strstr(text_string(&manifest), "front"));
    text_free(&manifest);
    dataset_close(&data);
}

static void the_automatic_split_counts_photos_and_not_views(void **state)
{
    (void)state;
    put_panoramas();
    for (int photos = 3; photos > 0; photos -= 2) {
        dataset *data = must_open((dataset_params){0});
        assert_string_equal(dataset_holdout_rule(data), photos > 1 ? "every 8" : "none");
        bool is_automatic;
        assert_ok(holdout_is_automatic(data, NULL, &is_automatic, &test_error));
        assert_true(is_automatic);
        dataset_close(&data);
        put_text("images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n");
    }
}

static void the_cache_decodes_a_photo_once_for_all_its_views(void **state)
{
    (void)state;
    put_panoramas();
    put_photo("images_2/a.png", 16, 8, 11);
    put_photo("images_2/b.png", 4, 3, 21);
    put_photo("images_2/c.png", 16, 8, 31);
    dataset *data = must_open((dataset_params){.downscale = 2, .wants_supplied_photos = true});
    photo_cache *cache = photo_cache_create(data, 1 << 20, &test_error);
    assert_ok(cache && photo_cache_check_all(cache, &test_error));
    remove_file("images_2/a.png");
    remove_file("images_2/c.png");
    for (size_t i = 0; i < data->view_count; i++) {
        const image *picture = photo_cache_acquire(cache, i, &test_error);
        assert_ok(picture);
        assert_true(picture->width == 4 && picture->pixels[0] == 11 + 10 * data->views[i].photo);
        photo_cache_release(cache, i);
    }
    photo_cache_destroy(&cache);
    dataset_close(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_of_colmaps_models_land_rays_where_it_does),
        cmocka_unit_test(transforms_files_name_the_same_lenses),
        cmocka_unit_test(cameras_without_a_meaning_are_refused),
        cmocka_unit_test(a_lens_is_judged_by_its_values),
        cmocka_unit_test(wide_photos_become_views_that_show_the_world_and_cover_the_photo),
        cmocka_unit_test(detail_that_a_view_cannot_hold_is_averaged_away),
        cmocka_unit_test(the_views_of_a_photo_stay_together),
        cmocka_unit_test(the_automatic_split_counts_photos_and_not_views),
        cmocka_unit_test(the_cache_decodes_a_photo_once_for_all_its_views),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
