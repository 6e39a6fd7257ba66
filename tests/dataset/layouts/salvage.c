/* Datasets that are usable although a camera failed, or their photos were stretched or converted.
 */
#include "base/file.h"
#include "dataset/fixture.h"
#include "dataset/layouts/groups.h"
#include "dataset/layouts/sample.h"
#include "dataset/open.h"

#include <string.h>

#define POSE "'transform_matrix': [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]"

static void assert_second_fails(const char *cause)
{
    dataset *data = must_open((dataset_params){0});
    assert_true(data->view_count == 2 && data->failed_count == 1 && !data->missing_count);
    assert_holds(notices(), "skipping 1 of 3 frames that have no usable camera");
    assert_holds(notices(), data->failed_names[0]);
    assert_holds(notices(), cause);
    for (size_t i = 0; i < 2; i++) {
        image photo;
        assert_ok(dataset_load_photo(data, i, &photo, &test_error));
        assert_int_equal(photo.pixels[0], "ac"[i]);
        image_free(&photo);
    }
    dataset_close(&data);
}

static void a_failed_pose_costs_its_photo_in_every_layout(void **state)
{
    (void)state;
    static const char *const spellings[] = {"-nan(ind)", "NaN",     "-Infinity",
                                            "inf",       "1.#QNAN", "-1.#IND00"};
    for (const sample_layout *layout = sample_layouts; layout->write; layout++) {
        for (size_t i = 0; i < COUNT_OF(spellings); i++) {
            sample_fail_second_pose(spellings[i]);
            put_sample("", layout->write);
            sample_fail_second_pose(NULL);
            assert_second_fails("(the pose is not finite");
        }
    }
}

static void put_second_frame(const char *keys)
{
    put_text("transforms.json",
             "{'fl_x': 9, 'test_filenames': ['b.png', 'c.png'], 'frames': ["
             "{'file_path': 'images/a.png', 'sharpness': NaN, 'note': 'NaN', " POSE "},"
             "{'file_path': 'images/b.png', %s}, {'file_path': 'images/c.png', " POSE "}]}",
             keys);
}

static void so_do_failed_optics(void **state)
{
    (void)state;
    static const char *const frames[][2] = {
        {"'fl_x': NaN, " POSE, "b.png (the focal length or the principal point is not finite)"},
        {"'fl_y': -Infinity, " POSE, "b.png (the focal length"},
        {"'k1': Infinity, " POSE, "b.png (a distortion coefficient is not finite)"},
        {"'k1': -4000, " POSE, "b.png (the lens distortion is too strong"},
        {"'transform_matrix': [[null, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, Infinity, 1]]",
         "b.png (the pose is not finite"},
        {"'transform_matrix': [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]",
         "b.png (the pose is singular)"},
    };
    put_sample("", sample_write_transforms);
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        put_second_frame(frames[i][0]);
        assert_second_fails(frames[i][1]);
    }
    size_t count;
    put_second_frame(frames[0][0]);
    free(dataset_read_cameras(dataset_path("transforms.json").text, 0, 0, &count, NULL, NULL,
                              &test_error));
    assert_int_equal(count, 2);

    put_sample("", sample_write_colmap_text);
    put_text("sparse/0/cameras.txt", "1 PINHOLE 8 6 9 9 4 3\n2 PINHOLE 8 6 -nan(ind) 9 4 3\n"
                                     "3 PINHOLE 8 6 0 0 4 3\n");
    put_text("sparse/0/images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n2 1 0 0 0 0 0 1 2 b.png\n"
                                    "nan -nan(ind) -1 1 2 -1\n3 1 0 0 0 0 0 2 1 c.png\n\n");
    assert_second_fails("b.png (the focal length");

    put_sample("", sample_write_nsvf);
    remove_file("intrinsics.txt");
    put_text("intrinsics/a.txt", "9 4 3");
    put_text("intrinsics/b.txt", "nan 0 nan 0 nan nan 0 0 1");
    put_text("intrinsics/c.txt", "9 4 3");
    assert_second_fails("b.png (the focal length");
}

static void a_dataset_of_failures_is_refused(void **state)
{
    (void)state;
    put_sample("", sample_write_colmap_text);
    put_text("sparse/0/cameras.txt", "1 PINHOLE 8 6 NaN 9 4 3\n");
    assert_bad_data("cameras.txt, line 1: camera 1", "not finite");
    put_text("sparse/0/cameras.txt", "1 SIMPLE_RADIAL 8 6 9 4 3 -4000\n");
    assert_bad_data("distortion of a.png is too strong");
}

static dataset *open_with_camera(const char *pinhole, uint32_t width, uint32_t height)
{
    start_dataset();
    put_text("sparse/cameras.txt", "1 PINHOLE %s\n", pinhole);
    put_text("sparse/images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n");
    put_text("sparse/points3D.txt", "\n");
    put_photo("images/a.png", width, height, 0);
    return try_open((dataset_params){0});
}

static void stretched_cameras_are_scaled_along_each_axis(void **state)
{
    (void)state;
    static const struct {
        const char *pinhole;
        uint32_t width, height;
        double fx, fy;
    } stretched[] = {
        {"518 294 485.625 490 259 147", 640, 360, 600, 600},
        {"518 392 518 515 259 196", 640, 480, 640, 515 * 480 / 392.0},
        {"392 518 515 518 196 259", 480, 640, 515 * 480 / 392.0, 640},
        {"256 256 200 300 128 128", 384, 256, 300, 300},
    };
    for (size_t i = 0; i < COUNT_OF(stretched); i++) {
        dataset *data =
            open_with_camera(stretched[i].pinhole, stretched[i].width, stretched[i].height);
        assert_ok(data);
        const camera *cam = &data->views[0].camera;
        assert_close(cam->fx, stretched[i].fx, 1e-9);
        assert_close(cam->fy, stretched[i].fy, 1e-9);
        assert_close(cam->cx, stretched[i].width / 2.0, 1e-9);
        assert_close(cam->cy, stretched[i].height / 2.0, 1e-9);
        dataset_close(&data);
    }
    static const char *const cropped[] = {"518 518 500 500 259 259", "512 336 500 500 256 168",
                                          "518 336 500 500 259 168"};
    for (size_t i = 0; i < COUNT_OF(cropped); i++)
        assert_refused(open_with_camera(cropped[i], 600, 400), MOTE_ERROR_DATA, "uncropped");
}

static void converted_photos_are_found_in_every_layout(void **state)
{
    (void)state;
    for (const sample_layout *layout = sample_layouts; layout->write; layout++) {
        put_sample("", layout->write);
        dataset *data = must_open((dataset_params){0});
        for (size_t i = 1; i < SAMPLE_VIEWS; i++) {
            const char *file = data->views[i].file;
            file_path converted;
            assert_ok(path_format(&converted, &test_error, "%.*s.%s", path_stem_length(file), file,
                                  i == 1 ? "JPEG" : "tif") &&
                      file_rename(file, converted.text, &test_error));
        }
        dataset_close(&data);
        data = must_open((dataset_params){0});
        sample_check(data, 1e-9);
        dataset_close(&data);
    }
}

static void assert_photo_count(size_t count)
{
    dataset *data = must_open((dataset_params){0});
    assert_int_equal(data->photo_count, count);
    dataset_close(&data);
}

static void a_namesake_is_not_always_a_converted_photo(void **state)
{
    (void)state;
    put_sample("", sample_write_colmap_text);
    move_file("images/b.png", "images/b.jpg");
    assert_photo_count(3);
    assert_holds(notices(), "1 photo with another ending");
    put_photo("images/b.webp", 8, 6, 0);
    assert_bad_data("b.png could be", "b.jpg", "b.webp");
    remove_file("images/b.webp");

    /* Every photo has a namesake, so that is its depth or its mask. */
    put_photo("images/a.jpg", 8, 6, 0);
    put_photo("images/c.jpg", 8, 6, 0);
    assert_photo_count(2);

    put_text("sparse/0/images.txt", "1 1 0 0 0 0 0 0 1 b.jpg\n\n2 1 0 0 0 0 0 1 1 b.png\n\n");
    assert_photo_count(1);

    /* The original may remain, in a format that mote lacks. */
    put_bytes("images/b.exr", "v/1\x01 and so on, and so on, and so on", 36);
    put_text("sparse/0/images.txt", "1 1 0 0 0 0 0 0 1 b.exr\n\n");
    assert_photo_count(1);
}

static void what_mote_lacks_is_not_called_damage(void **state)
{
    (void)state;
    put_sample("", sample_write_colmap_text);
    put_text("sparse/0/cameras.txt", "1 CYLINDRICAL 8 6 9 4 3\n");
    assert_bad_data("unknown camera model \"CYLINDRICAL\"", "image_undistorter");
    assert_null(strstr(test_error.message, "again"));
    put_bytes("sparse/0/cameras.txt", "\xff\xfe#\0\n\0", 6);
    assert_bad_data("UTF-16", "save it as UTF-8");
    assert_null(strstr(test_error.message, "again"));
    put_text("transforms.json", "[{'id': 0, 'img_name': 'a'}]");
    assert_bad_data("mote render --cameras");
}

int run_salvage_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_pose_costs_its_photo_in_every_layout),
        cmocka_unit_test(so_do_failed_optics),
        cmocka_unit_test(a_dataset_of_failures_is_refused),
        cmocka_unit_test(stretched_cameras_are_scaled_along_each_axis),
        cmocka_unit_test(converted_photos_are_found_in_every_layout),
        cmocka_unit_test(a_namesake_is_not_always_a_converted_photo),
        cmocka_unit_test(what_mote_lacks_is_not_called_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
