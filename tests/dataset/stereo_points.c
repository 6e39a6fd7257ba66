#include "dataset/stereo_points.h"
#include "dataset/fixture.h"
#include "dataset/open.h"
#include "dataset/stereo_views.h"

enum {
    SIDE = 96,
    POINTS = 700
};

/* The plane z = 0, in patterns that do not repeat within the picture. */
static uint8_t ground(vec3 at, size_t channel)
{
    double k = (double)channel + 1;
    return (uint8_t)(128 + 60 * sin((3 + k) * at.x + 2 * sin(2.3 * at.y + k)) +
                     60 * sin((7 - k) * at.y + 2 * sin(1.7 * k * at.x)));
}

/* With alpha, there is only a grey disc of radius 1, which gives nothing to match. */
static void put_view(const camera *cam, const char *name, bool with_alpha)
{
    image picture;
    assert_ok(image_create(&picture, SIDE, SIDE, &test_error));
    picture.has_alpha = with_alpha;
    uint8_t *pixel = picture.pixels;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++, pixel += 4) {
            vec3 ray = vec3_add(vec3_scale(cam->right, (x + 0.5 - cam->cx) / cam->fx),
                                vec3_scale(cam->down, (y + 0.5 - cam->cy) / cam->fy));
            ray = vec3_add(ray, cam->forward);
            vec3 at = vec3_add(cam->position, vec3_scale(ray, -cam->position.z / ray.z));
            for (size_t c = 0; c < 3; c++)
                pixel[c] = with_alpha ? 90 : ground(at, c);
            pixel[3] = vec3_length(at) < 1 ? 255 : 0;
        }
    }
    put_image(name, &picture);
}

/* The cameras aim above the plane, so a guess at the focus would miss it. */
static void put_scene(size_t count, bool with_alpha)
{
    start_dataset();
    camera cameras[24];
    for (size_t i = 0; i < count; i++) {
        double angle = 2 * M_PI * (double)i / (double)count;
        double radius = with_alpha ? 4 : 1.5;
        cameras[i] =
            camera_looking_at((vec3){radius * cos(angle), radius * sin(angle), 4},
                              (vec3){0, 0, with_alpha ? 0.3 : 1}, (vec3){0, 0, 1}, 0.8, SIDE, SIDE);
        put_view(&cameras[i], photo_name(i).text, with_alpha);
    }
    put_cameras(cameras, count);
}

/* The held-out photos are deleted first, so touching one would fail. */
static void find_points_with(uint64_t key, bool spares_sky, dataset_point points[POINTS])
{
    dataset *data = must_open((dataset_params){0});
    for (size_t i = 0; i < data->view_count; i++)
        if (data->views[i].held_out)
            remove_file(data->views[i].name);
    photo_cache *cache = photo_cache_create(data, 0, &test_error);
    size_t count = POINTS;
    assert_ok(cache && stereo_points(data, cache, key, spares_sky, points, &count, &test_error));
    assert_int_equal(count, POINTS);
    photo_cache_destroy(&cache);
    dataset_close(&data);
}

static void find_points(uint64_t key, dataset_point points[POINTS])
{
    find_points_with(key, true, points);
}

static void points_land_on_the_surface_with_its_colour(void **state)
{
    (void)state;
    dataset_point points[POINTS];
    put_scene(16, false);
    find_points(1, points);
    size_t good = 0;
    for (size_t i = 0; i < POINTS; i++)
        good += fabs(points[i].position.z) < 0.2 &&
                abs(points[i].colour[1] - ground(points[i].position, 1)) < 40;
    assert_in_range(good, POINTS * 8 / 10, POINTS);
}

enum {
    PLAIN_GROUND = 70,
    PLAIN_SKY = 250
};

/* A patterned wall along y = 0, two high, between plain ground and plain sky. */
static void put_wall(void)
{
    start_dataset();
    camera cameras[12];
    for (size_t i = 0; i < COUNT_OF(cameras); i++) {
        double x = 0.4 * (double)i;
        camera cam = cameras[i] = camera_looking_at((vec3){x, -5, 1}, (vec3){1 + x / 2, 0, 1},
                                                    (vec3){0, 0, 1}, 0.9, SIDE, SIDE);
        image picture;
        assert_ok(image_create(&picture, SIDE, SIDE, &test_error));
        for (size_t k = 0; k < (size_t)SIDE * SIDE; k++) {
            size_t row = k / SIDE;
            vec3 ray = camera_ray(&cam, (double)(k % SIDE) + 0.5, (double)row + 0.5);
            vec3 at = vec3_add_scaled(cam.position, ray, -cam.position.y / ray.y);
            for (size_t c = 0; c < 3; c++)
                picture.pixels[4 * k + c] = at.z < 0   ? PLAIN_GROUND
                                            : at.z > 2 ? PLAIN_SKY
                                                       : ground((vec3){at.x, at.z, 0}, c);
        }
        put_image(photo_name(i).text, &picture);
    }
    put_cameras(cameras, COUNT_OF(cameras));
}

static void plain_ground_gets_points_and_plain_sky_none(void **state)
{
    (void)state;
    dataset_point points[POINTS];
    put_wall();
    find_points(1, points);
    size_t on_ground = 0, in_sky = 0;
    for (size_t i = 0; i < POINTS; i++) {
        on_ground += points[i].position.y < -1 && fabs(points[i].position.z) < 0.3;
        in_sky += points[i].position.z > 2.7;
    }
    assert_in_range(on_ground, POINTS / 25, POINTS);
    assert_in_range(in_sky, 0, POINTS / 100);
}

/* Splats are too small to spread over it from elsewhere. */
static void without_a_sky_model_the_sky_gets_points_behind_the_wall(void **state)
{
    (void)state;
    dataset_point points[POINTS];
    put_wall();
    find_points_with(1, false, points);
    size_t behind = 0;
    for (size_t i = 0; i < POINTS; i++)
        behind += points[i].colour[0] == PLAIN_SKY && points[i].position.y > 1;
    assert_in_range(behind, POINTS / 20, POINTS / 2);
}

static void the_key_decides_the_points(void **state)
{
    (void)state;
    static dataset_point points[3][POINTS];
    for (size_t run = 0; run < 3; run++) {
        put_scene(9, false);
        find_points(run / 2, points[run]);
    }
    for (size_t i = 0; i < POINTS; i++)
        assert_memory_equal(&points[0][i].position, &points[1][i].position, sizeof(vec3));
    assert_memory_not_equal(&points[0][0].position, &points[2][0].position, sizeof(vec3));
}

static void transparent_pixels_carve_space_away(void **state)
{
    (void)state;
    dataset_point points[POINTS];
    put_scene(24, true);
    find_points(1, points);
    for (size_t i = 0; i < POINTS; i++) {
        /* All that silhouettes can tell is a double cone on the disc. */
        vec3 at = points[i].position;
        assert_true(hypot(at.x, at.y) + fabs(at.z) < 1.4);
        assert_int_equal(points[i].colour[0], 90);
    }
}

static void paint_over_what_is_masked(void)
{
    dataset *data = must_open((dataset_params){0});
    for (size_t i = 0; i < data->view_count; i++) {
        image photo;
        assert_ok(dataset_load_photo(data, i, &photo, &test_error));
        for (size_t k = 0; k < (size_t)photo.width * photo.height; k++)
            if (!photo.mask[k])
                photo.pixels[k * 4] ^= 0x80;
        put_image(data->views[i].name, &photo);
    }
    dataset_close(&data);
}

/* The masks keep only the disc of radius 1 on the ground. */
static void put_masked_scene(void)
{
    put_scene(16, false);
    dataset *data = must_open((dataset_params){0});
    for (size_t i = 0; i < data->view_count; i++) {
        file_path name;
        assert_ok(path_join(&name, "masks", data->views[i].name, &test_error));
        put_view(&data->views[i].camera, name.text, true);
    }
    dataset_close(&data);
}

static void points_come_only_from_pixels_that_count(void **state)
{
    (void)state;
    dataset_point points[POINTS];
    put_masked_scene();
    find_points(1, points);
    size_t good = 0;
    for (size_t i = 0; i < POINTS; i++)
        good += fabs(points[i].position.z) < 0.2 && vec3_length(points[i].position) < 1.1;
    assert_in_range(good, POINTS * 8 / 10, POINTS);

    dataset_point again[POINTS];
    put_masked_scene();
    paint_over_what_is_masked();
    find_points(1, again);
    for (size_t i = 0; i < POINTS; i++)
        assert_memory_equal(&points[i].position, &again[i].position, sizeof(vec3));
}

/* With as many panoramas as views are taken, an even stride would meet one face only. */
static void panoramas_are_searched_in_every_direction(void **state)
{
    (void)state;
    const size_t panoramas = 160;
    start_dataset();
    text_buffer frames = {0};
    for (size_t i = 0; i < panoramas; i++) {
        text_add(&frames, "%zu 1 0 0 0 %zu 0 0 1 %s\n\n", i + 1, i, photo_name(i).text);
        put_photo(photo_name(i).text, 8, 4, 9);
    }
    put_text("sparse/cameras.txt", "1 EQUIRECTANGULAR 8 4 8 4\n");
    put_text("sparse/images.txt", "%s", text_string(&frames));
    put_text("sparse/points3D.txt", "\n");
    text_free(&frames);
    dataset *data = must_open((dataset_params){.holdout = "none"});
    photo_cache *cache = photo_cache_create(data, 0, &test_error);
    stereo_views views = {0};
    assert_ok(cache && stereo_views_load(&views, data, cache, &test_error));
    assert_int_equal(views.count, panoramas);
    size_t by_face[6] = {0};
    for (size_t i = 0; i < views.count; i++)
        by_face[views.items[i].index % 6]++;
    for (size_t face = 0; face < 6; face++)
        assert_true(by_face[face] >= panoramas / 6);
    stereo_views_free(&views);
    photo_cache_destroy(&cache);
    dataset_close(&data);
}

static void one_view_gives_depths_round_the_focus(void **state)
{
    (void)state;
    dataset_point points[POINTS];
    put_ring(1);
    put_photo("000.png", 1, 1, 33);
    find_points(1, points);
    double nearest = INFINITY, farthest = 0;
    for (size_t i = 0; i < POINTS; i++) {
        double depth = vec3_dot(vec3_sub(points[i].position, (vec3){4, 0, 3}), (vec3){-.8, 0, -.6});
        nearest = fmin(nearest, depth);
        farthest = fmax(farthest, depth);
        assert_true(isfinite(depth) && points[i].colour[2] == 33);
    }
    assert_close(nearest, 2, 0.1);
    assert_close(farthest, 4.5, 0.1);
}

static void a_large_capture_is_sampled_throughout(void **state)
{
    (void)state;
    dataset_point points[POINTS];
    put_ring(250);
    find_points(1, points);
    bool used[256] = {0};
    size_t count = 0;
    for (size_t i = 0; i < POINTS; i++) {
        count += !used[points[i].colour[0]];
        used[points[i].colour[0]] = true;
    }
    assert_int_equal(count, 160);
    assert_true(used[1] && points[POINTS - 1].colour[0] > 245);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_land_on_the_surface_with_its_colour),
        cmocka_unit_test(plain_ground_gets_points_and_plain_sky_none),
        cmocka_unit_test(without_a_sky_model_the_sky_gets_points_behind_the_wall),
        cmocka_unit_test(the_key_decides_the_points),
        cmocka_unit_test(transparent_pixels_carve_space_away),
        cmocka_unit_test(points_come_only_from_pixels_that_count),
        cmocka_unit_test(panoramas_are_searched_in_every_direction),
        cmocka_unit_test(one_view_gives_depths_round_the_focus),
        cmocka_unit_test(a_large_capture_is_sampled_throughout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
