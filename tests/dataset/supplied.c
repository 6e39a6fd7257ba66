/* Reduced photos that come with a dataset. */
#include "dataset/fixture.h"
#include "dataset/manifest.h"

/* Photos of 21x15 and grey 10, with copies that are rounded up to 11x8 and grey 20. */
static void put_capture(void)
{
    start_dataset();
    put_text("sparse/cameras.txt", "1 PINHOLE 21 15 42 30 10.5 6\n");
    put_text("sparse/images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n2 1 0 0 0 1 0 0 1 left/b.png\n\n");
    put_text("sparse/points3D.txt", "%s", "");
    put_photo("images/a.png", 21, 15, 10);
    put_photo("images/left/b.png", 21, 15, 10);
    put_photo("images_2/a.png", 11, 8, 20);
    put_photo("images_2/left/b.JPG", 11, 8, 20);
}

static dataset_params wanting(uint32_t downscale)
{
    return (dataset_params){.downscale = downscale, .wants_supplied_photos = true};
}

static void assert_loads(const dataset *data, uint32_t width, uint32_t height, uint8_t grey)
{
    for (size_t i = 0; i < data->view_count; i++) {
        image photo;
        assert_ok(dataset_load_photo(data, i, &photo, &test_error));
        assert_true(photo.width == width && photo.height == height && photo.pixels[0] == grey);
        assert_true(data->views[i].camera.width == width && data->views[i].camera.height == height);
        image_free(&photo);
    }
}

static void copies_are_loaded_with_cameras_of_their_own_size(void **state)
{
    (void)state;
    put_capture();
    dataset *data = must_open(wanting(2));
    const camera *lens = &data->views[1].camera;
    assert_true(data->has_supplied_photos);
    assert_loads(data, 11, 8, 20);
    assert_close(lens->fx, 22, 1e-12);
    assert_close(lens->fy, 16, 1e-12);
    assert_close(lens->cx, 5.5, 1e-12);
    assert_close(lens->cy, 3.2, 1e-12);
    assert_vec3(lens->position, -1, 0, 0, 0);
    dataset_close(&data);
}

static void otherwise_the_originals_are_reduced(void **state)
{
    (void)state;
    put_capture();
    dataset *unasked = must_open((dataset_params){.downscale = 2});
    dataset *lacking = must_open(wanting(3));
    assert_false(unasked->has_supplied_photos || lacking->has_supplied_photos);
    assert_loads(unasked, 10, 7, 10);
    assert_loads(lacking, 7, 5, 10);
    dataset_close(&unasked);
    dataset_close(&lacking);
}

static void copies_without_originals_are_not_reduced_again(void **state)
{
    (void)state;
    start_dataset();
    put_text("sparse/cameras.txt", "1 PINHOLE 21 15 42 30 10.5 6\n");
    put_text("sparse/images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n");
    put_text("sparse/points3D.txt", "%s", "");
    put_photo("images_2/a.png", 11, 8, 20);
    dataset *data = must_open(wanting(2));
    assert_loads(data, 11, 8, 20);
    assert_true(data->views[0].full_width == 22 && data->views[0].full_height == 16);
    dataset_close(&data);
}

static void bad_copies_are_refused(void **state)
{
    (void)state;
    put_capture();
    put_photo("images_2/a.png", 11, 4, 20);
    assert_refused(try_open(wanting(2)), MOTE_ERROR_DATA, "images_2/a.png is 11x4",
                   "shapes differ");
    remove_file("images_2/a.png");
    assert_refused(try_open(wanting(2)), MOTE_ERROR_DATA, "images/a.png has no copy in images_2",
                   "data.reduction=box");
}

static fingerprint fingerprint_with(dataset_params params)
{
    dataset *data = must_open(params);
    text_buffer manifest = {0};
    assert_ok(manifest_build(data, &manifest, &test_error));
    fingerprint found = manifest_fingerprint(text_string(&manifest));
    text_free(&manifest);
    dataset_close(&data);
    return found;
}

static void the_fingerprint_covers_wanted_copies_at_any_downscale(void **state)
{
    (void)state;
    put_capture();
    fingerprint plain = fingerprint_with((dataset_params){0});
    fingerprint supplied = fingerprint_with(wanting(2));
    assert_string_equal(fingerprint_with(wanting(1)).text, supplied.text);
    put_photo("images_2/a.png", 11, 8, 21);
    assert_string_not_equal(fingerprint_with(wanting(2)).text, supplied.text);
    assert_string_equal(fingerprint_with((dataset_params){0}).text, plain.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_are_loaded_with_cameras_of_their_own_size),
        cmocka_unit_test(otherwise_the_originals_are_reduced),
        cmocka_unit_test(copies_without_originals_are_not_reduced_again),
        cmocka_unit_test(bad_copies_are_refused),
        cmocka_unit_test(the_fingerprint_covers_wanted_copies_at_any_downscale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
