#include "dataset/capture.h"
#include "dataset/fixture.h"
#include "dataset/open.h"

#define POSE "'transform_matrix': [[0, 0, 1, 4], [1, 0, 0, 5], [0, 1, 0, 6], [0, 0, 0, 1]]"
#define FRAME(name) "{'file_path': '" name "', " POSE "}"
#define THREE_FRAMES "'frames': [" FRAME("c.png") ", " FRAME("./b.png") ", " FRAME("a.png") "]"

static void start_with_photos(void)
{
    start_dataset();
    put_photo("a.png", 8, 6, 0);
    put_photo("b.png", 8, 6, 0);
    put_photo("c.png", 8, 6, 0);
}

/* A letter for each view, a capital where it is held out. */
static void assert_views(const char *expected, const char *rule)
{
    dataset *data = must_open((dataset_params){0});
    char letters[8] = "";
    for (size_t i = 0; i < MIN(data->view_count, sizeof letters - 1); i++)
        letters[i] = (char)(data->views[i].name[0] - (data->views[i].held_out ? 'a' - 'A' : 0));
    assert_string_equal(letters, expected);
    assert_string_equal(dataset_holdout_rule(data), rule);
    assert_string_equal(data->layout, "transforms.json");
    dataset_close(&data);
}

static void blender(void **state)
{
    (void)state;
    start_with_photos();
    put_text("transforms_train.json", "{'camera_angle_x': %.17g, 'frames': [%s]}", M_PI / 2,
             FRAME("./a"));
    put_text("transforms_val.json", "{'camera_angle_x': 1, 'frames': [%s]}", FRAME("./b"));
    assert_views("aB", "dataset");
    put_text("transforms_test.json", "{'camera_angle_x': 1, 'frames': [%s]}", FRAME("./c"));
    assert_views("aC", "dataset");

    dataset *data = must_open((dataset_params){0});
    const camera *a = &data->views[0].camera;
    assert_string_equal(data->views[0].name, "a.png");
    assert_close(a->fx, 4, 1e-12);
    assert_true(a->fy == a->fx && a->cx == 4 && a->cy == 3);
    assert_vec3(a->right, 0, 1, 0, 0);
    assert_vec3(a->down, 0, 0, -1, 0);
    assert_vec3(a->forward, -1, 0, 0, 0);
    assert_vec3(a->position, 4, 5, 6, 0);
    dataset_close(&data);

    /* A test file that repeats the training file is no split. */
    put_text("transforms_train.json", "{'fl_x': 5, " THREE_FRAMES "}");
    put_text("transforms_test.json", "{'fl_x': 5, " THREE_FRAMES "}");
    assert_views("Abc", "every 8");
    assert_holds(notices(), "3 repeated frames");
}

static void a_frame_overrides_the_top_level(void **state)
{
    (void)state;
    start_with_photos();
    put_text(
        "transforms.json",
        "\xef\xbb\xbf{ // made by hand\r\n"
        "'w': 16, 'h': 12.0, 'fl_x': 20, 'fl_y': 22, 'camera_angle_x': 3, 'cx': 7, 'cy': 5,"
        "'note': 'a // b', /* 'k1': 9, */ 'is_fisheye': false, 'frames': [%s,"
        "{'file_path': '.\\\\b.png', 'x_fov': 90, 'cy': 6, %s},"
        "{'file_path': 'D:\\\\old\\\\c.png', 'distortion_params': [1, 2, 3, 4, 0.05, 0.06], %s}]}",
        FRAME("a.png"), POSE, POSE);
    dataset *data = must_open((dataset_params){0});
    const camera *a = &data->views[1].camera, *b = &data->views[2].camera;
    assert_true(a->fx == 10 && a->fy == 11 && a->cx == 3.5 && a->cy == 2.5);
    assert_close(b->fx, 4, 1e-12);
    assert_true(b->fy == 11 && b->cx == 3.5 && b->cy == 3);
    assert_string_equal(data->views[0].file, dataset_path("c.png").text);
    assert_memory_equal(&data->capture->frames[0].intrinsics.lens,
                        (&(lens_model){{1, 2, 3, 4}, {0}, .p1 = 0.05, .p2 = 0.06}),
                        sizeof(lens_model));
    dataset_close(&data);
}

static void nerfstudio_splits_and_points(void **state)
{
    (void)state;
    start_with_photos();
    static const char *const cases[][2] = {
        {"'train_filenames': ['a.png', 'b.png']", "abC"},
        {"'val_filenames': ['b.png'], 'test_filenames': []", "aBc"},
        {"'train_filenames': ['./c.png'], 'val_filenames': ['a.png'], 'test_filenames': ['b.png']",
         "Bc"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_text("transforms.json", "{'fl_x': 5, %s, " THREE_FRAMES "}", cases[i][0]);
        assert_views(cases[i][1], "dataset");
    }
    assert_holds(notices(), "leaving out 1 frame");

    put_text("transforms.json", "{'fl_x': 5, 'ply_file_path': 'cloud.ply', " THREE_FRAMES "}");
    assert_bad_data("cloud.ply is missing", "ply_file_path");
    put_text("cloud.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty double x\n"
                          "property double y\nproperty double z\nproperty float red\n"
                          "property float green\nproperty float blue\nend_header\n1 2 3 0 0.2 1\n");
    dataset *data = must_open((dataset_params){.path = "transforms.json"});
    assert_int_equal(data->point_count, 1);
    assert_vec3(data->points[0].position, 1, 2, 3, 0);
    assert_memory_equal(data->points[0].colour, ((uint8_t[]){0, 51, 255}), 3);
    dataset_close(&data);
}

static void it_outranks_colmap_and_is_found_under_another_name(void **state)
{
    (void)state;
    start_with_photos();
    put_text("notes.json", "{'frames': 3}");
    put_text("transform_train.json", "{'fl_x': 5, " THREE_FRAMES "}");
    assert_views("Abc", "every 8");
    assert_holds(notices(), "transform_train.json");
    put_text("other.json", "{'fl_x': 5, " THREE_FRAMES "}");
    assert_bad_data("both other.json and transform_train.json");

    put_text("sparse/0/cameras.txt", "never read");
    put_text("transforms.json", "{'fl_x': 5, 'frames': [" FRAME("b.png") "]}");
    assert_views("b", "none");
}

static void nearly_rigid_poses_are_made_exact(void **state)
{
    (void)state;
    start_with_photos();
    put_text("transforms.json", "{'fl_x': 5, 'frames': [{'file_path': 'a.png', 'transform_matrix':"
                                "[[2, 0.01, 0, 1], [0, 2.01, 0, 2], [0.01, 0, 2, 3]]}]}");
    dataset *data = must_open((dataset_params){0});
    const camera *a = &data->views[0].camera;
    assert_vec3(a->right, 1, 0, 0, 0.01);
    assert_close(vec3_length(a->right), 1, 1e-12);
    assert_close(vec3_dot(a->right, a->down), 0, 1e-12);
    assert_vec3(vec3_cross(a->right, a->down), 0, 0, -1, 1e-12);
    assert_vec3(a->position, 1, 2, 3, 0);
    dataset_close(&data);
}

static void bad_files_are_named_with_the_cause(void **state)
{
    (void)state;
    start_with_photos();
    static const char *const files[][2] = {
        {" \n", "is empty"},
        {"{'fl_x': 5,\n'frames': [", "line 2: the file is truncated"},
        {"{\n\n'fl_x': None}", "line 3: bad JSON"},
        {"[1, 2]", "no \"frames\""},
        {"{'frames': []}", "no \"frames\""},
        {"{" THREE_FRAMES "}", "frame 1 (c.png): there is no focal length"},
        {"{'fl_x': '5 mm', " THREE_FRAMES "}", "\"fl_x\" is not a number"},
        {"{'fl_x': 0, " THREE_FRAMES "}", "must be positive"},
        {"{'camera_angle_x': 60, " THREE_FRAMES "}", "radians"},
        {"{'fl_x': 5, 'test_filenames': ['d.png'], " THREE_FRAMES "}",
         "\"test_filenames\" has d.png"},
        {"{'fl_x': 5, 'test_filenames': 'a.png', " THREE_FRAMES "}", "not a list"},
        {"{'fl_x': 5, 'frames': [{" POSE "}]}", "\"file_path\" is missing"},
        {"{'fl_x': 5, 'frames': [7]}", "\"transform_matrix\" is missing"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        put_text("transforms.json", "%s", files[i][0]);
        assert_bad_data("transforms.json", files[i][1]);
    }
    static const char *const matrices[][2] = {
        {"[1, 0, 0], [0, 1, 0], [0, 0, 1]", "rows of 4 numbers"},
        {"[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]", "singular"},
        {"[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, 0]", "mirrored"},
        {"[1, 0.5, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]", "sheared"},
        {"[1, 0, 0, 1e300], [0, 1, 0, 0], [0, 0, 1, 0]", "out of range"},
        {"[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [1, 2, 3, 1]", "transpose"},
    };
    for (size_t i = 0; i < COUNT_OF(matrices); i++) {
        put_text("transforms.json",
                 "{'fl_x': 5, 'frames': [{'file_path': 'a.png', 'transform_matrix': [%s]}]}",
                 matrices[i][0]);
        assert_bad_data("transforms.json", "a.png", matrices[i][1]);
    }
    put_text("transforms.json",
             "{'fl_x': 5, 'frames': [%s, {'file_path': 'a.png', 'transform_matrix': [%s]}]}",
             FRAME("a.png"), "[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]");
    assert_bad_data("transforms.json", "a.png", "two different poses");
}

static camera *read_cameras(const char *name, uint32_t width, uint32_t height, size_t expected)
{
    size_t count;
    camera *cameras = dataset_read_cameras(dataset_path(name).text, width, height, &count, NULL,
                                           NULL, &test_error);
    assert_int_equal(count, expected);
    return cameras;
}

static void cameras_take_the_stated_size_then_the_photos_then_the_given(void **state)
{
    (void)state;
    start_with_photos();
    put_text("transforms.json",
             "{'fl_x': 5, 'frames': [{'file_path': 'c.png', 'w': 16, 'h': 12, %s}, %s, %s]}", POSE,
             FRAME("a.png"), FRAME("b-gone.png"));
    camera *cameras = read_cameras("transforms.json", 30, 20, 3);
    assert_ok(cameras);
    assert_true(cameras[0].width == 16 && cameras[1].width == 8 && cameras[2].width == 30);
    assert_true(cameras[2].cx == 15 && cameras[2].cy == 10 && cameras[2].fx == 5);
    free(cameras);
    assert_refused(read_cameras("transforms.json", 0, 0, 0), MOTE_ERROR_DATA,
                   "frame 3 has no size");

    /* A folder gives what training would see. */
    cameras = read_cameras("", 30, 20, 2);
    assert_ok(cameras);
    dataset *data = must_open((dataset_params){0});
    for (size_t i = 0; i < 2; i++)
        assert_memory_equal(&cameras[i], &data->views[i].camera, sizeof(camera));
    dataset_close(&data);
    free(cameras);

    put_text("path.json", "{'w': 4, 'h': 2, 'fl_x': 5, 'frames': [{" POSE "}, {" POSE "}]}");
    cameras = read_cameras("path.json", 0, 0, 2);
    assert_ok(cameras);
    assert_vec3(cameras[1].position, 4, 5, 6, 0);
    free(cameras);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blender),
        cmocka_unit_test(a_frame_overrides_the_top_level),
        cmocka_unit_test(nerfstudio_splits_and_points),
        cmocka_unit_test(it_outranks_colmap_and_is_found_under_another_name),
        cmocka_unit_test(nearly_rigid_poses_are_made_exact),
        cmocka_unit_test(bad_files_are_named_with_the_cause),
        cmocka_unit_test(cameras_take_the_stated_size_then_the_photos_then_the_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
