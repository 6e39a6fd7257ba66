/* Where a film's cameras go: camera paths, orbits and tours. */
#include "base/random.h"
#include "dataset/capture.h"
#include "dataset/scene_frame.h"
#include "film/camera_path.h"
#include "film/sources.h"
#include "film/spline.h"
#include "run/orbit.h"
#include "support/support.h"

#include <stdio.h>

#define DEGREE (M_PI / 180)
#define SIZE "\"render_width\": 64, \"render_height\": 48, "
#define AT(x, y, z) "[1,0,0," #x ", 0,1,0," #y ", 0,0,1," #z ", 0,0,0,1]"
#define FRAME "{\"camera_to_world\": " AT(1, 2, 3) ", \"fov\": 90}"

#define assert_near(actual, tolerance, ...) \
    assert_close(vec3_length(vec3_sub(actual, (vec3){__VA_ARGS__})), 0, tolerance)

enum {
    MAX_VIEWS = 60,
    FRAMES = 200,
};

static const vec3 up = {0, 0, 1};
static trajectory traj;
static dataset_view views[MAX_VIEWS];
static raw_capture photo_list;
static dataset data = {.layout = "colmap", .views = views, .capture = &photo_list};

static bool read_path(const char *members, path_overrides given)
{
    char text[2048];
    snprintf(text, sizeof text, "{%s}", members);
    free(traj.cameras);
    return camera_path_read(scratch_text("path.json", text).text, &given, &traj, &test_error);
}

static void poses_keep_every_rotation(void **state)
{
    (void)state;
    for (int i = 0; i < 100; i++) {
        camera cam = camera_looking_at((vec3){0}, (vec3){sin(i), cos(3 * i), sin(7 * i)},
                                       (vec3){cos(5 * i), sin(2 * i), cos(11 * i)}, 1, 40, 30);
        pose view = pose_of_camera(&cam);
        camera again = pose_camera(&view, 40, 30);
        assert_near(vec3_sub(again.right, cam.right), 1e-9, 0);
        assert_near(vec3_sub(again.forward, cam.forward), 1e-9, 0);
        assert_close(again.fx, cam.fx, 1e-9);
    }
}

static void frames_are_read(void **state)
{
    (void)state;
    const char *path = SIZE "\"seconds\": 0.5, \"keyframes\": [7], \"camera_path\": [" FRAME
                            ", {\"camera_to_world\": [0,0,1,4, 1,0,0,5, 0,1,0,6], \"fov\": 60}]";
    assert_ok(read_path(path, (path_overrides){0}));
    assert_true(camera_path_recognise(scratch_path("path.json").text));
    assert_true(traj.count == 2 && traj.rate == 4 && !traj.has_crop);
    const camera *cam = traj.cameras;
    assert_true(cam->width == 64 && cam->height == 48 && cam->cx == 32 && cam->cy == 24);
    assert_close(cam->fx, 24, 1e-9);
    assert_near(cam[1].position, 0, 4, 5, 6);
    assert_near(cam[1].right, 1e-12, 0, 1, 0);
    assert_near(cam[1].down, 1e-12, 0, 0, -1);
    assert_near(cam[1].forward, 1e-12, -1, 0, 0);

    assert_ok(read_path(path, (path_overrides){10, 100, 25}));
    assert_true(traj.cameras->width == 10 && traj.rate == 25);
    assert_close(traj.cameras->fy, 50, 1e-9);
    assert_ok(read_path(SIZE "\"fps\": 24, \"seconds\": 0.07, \"camera_path\": [" FRAME "]",
                        (path_overrides){0}));
    assert_true(traj.rate == 24);
}

static void keyframes_are_met_on_time(void **state)
{
    (void)state;
    const char *path = SIZE
        "\"fps\": 10, \"is_cycle\": true, \"default_fov\": 90, \"default_transition_sec\": 1, "
        "\"keyframes\": [{\"matrix\": " AT(
            0, 0,
            0) "}, {\"matrix\": [0,0,1,4, 0,1,0,0, -1,0,0,0], "
               "\"fov\": 60, \"override_transition_enabled\": true, \"override_transition_sec\": "
               "3}, "
               "{\"matrix\": " AT(
                   4, 4,
                   0) ", \"override_transition_enabled\": false, \"override_transition_sec\": 9}]";
    assert_ok(read_path(path, (path_overrides){0}));
    assert_int_equal(traj.count, 50);
    assert_near(traj.cameras[30].position, 1e-9, 4, 0, 0);
    assert_near(traj.cameras[30].forward, 1e-9, -1, 0, 0);
    assert_close(traj.cameras[30].fy, 24 * sqrt(3), 1e-6);
    assert_near(traj.cameras[40].position, 1e-9, 4, 4, 0);

    /* No jolt at a keyframe, nor where the cycle closes. */
    assert_ok(read_path(path, (path_overrides){.rate = 1000}));
    assert_int_equal(traj.count, 5000);
    for (size_t i = 0; i < traj.count; i++) {
        vec3 around =
            vec3_add(traj.cameras[i].position, traj.cameras[(i + 2) % traj.count].position);
        assert_near(vec3_sub(around, vec3_scale(traj.cameras[(i + 1) % traj.count].position, 2)),
                    1e-4, 0);
    }
}

static void open_flights_end_on_their_keyframes(void **state)
{
    (void)state;
    assert_ok(read_path(
        SIZE "\"fps\": 5, \"seconds\": 1, \"camera_path\": [], \"default_fov\": 50, \"keyframes\": "
             "[{\"matrix\": " AT(0, 0, 0) "}, {\"matrix\": [0,0,1,4, 0,1,0,0, -1,0,0,0]}]",
        (path_overrides){0}));
    assert_int_equal(traj.count, 5);
    for (size_t i = 0; i < traj.count; i++)
        assert_near(traj.cameras[i].position, 1e-9, (double)i, 0, 0);
    assert_near(traj.cameras[2].forward, 1e-9, -M_SQRT1_2, 0, -M_SQRT1_2);
    assert_ok(read_path(SIZE "\"keyframes\": [{\"matrix\": " AT(1, 2, 3) ", \"fov\": 9}]",
                        (path_overrides){0}));
    assert_int_equal(traj.count, 1);
    assert_near(traj.cameras->position, 0, 1, 2, 3);
}

static void bad_paths_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {SIZE "\"camera_path\": []", "no cameras"},
        {"\"camera_path\": [" FRAME "]", "give --size"},
        {SIZE "\"camera_type\": \"fisheye\", \"camera_path\": [" FRAME "]", "perspective"},
        {SIZE "\"fps\": \"30\", \"camera_path\": [" FRAME "]", "\"fps\" must be a number"},
        {SIZE "\"camera_path\": [" FRAME ", {\"camera_to_world\": " AT(0, 0, 0) "}]",
         "frame 2 has no \"fov\""},
        {SIZE "\"keyframes\": [{\"matrix\": [1,0,0,0, 0,1,0,0, 0,0,1,0, 1,2,3,1]}]", "row by row"},
        {SIZE "\"keyframes\": [{\"matrix\": [-1,0,0,0, 0,1,0,0, 0,0,1,0]}]", "mirrored"},
        {SIZE "\"keyframes\": [{\"matrix\": [1,0,0,0]}]", "keyframe 1: \"matrix\" must be"},
        {SIZE "\"seconds\": 1e6, \"keyframes\": [{\"matrix\": " AT(0, 0, 0) ", \"fov\": 9}]",
         "over the limit"},
        {SIZE
         "\"crop\": {\"crop_center\": [0,0,0], \"crop_scale\": [1,0,1]}, \"camera_path\": [" FRAME
         "]",
         "crop_scale"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(read_path(cases[i][0], (path_overrides){0}), MOTE_ERROR_DATA, "path.json",
                       cases[i][1]);
}

static bool is_in_crop(vec3 point)
{
    const crop_box *box = &traj.crop;
    vec3 at = {vec3_dot(box->axes[0], point), vec3_dot(box->axes[1], point),
               vec3_dot(box->axes[2], point)};
    return at.x > box->low.x && at.x < box->high.x && at.y > box->low.y && at.y < box->high.y &&
           at.z > box->low.z && at.z < box->high.z;
}

static void training_frame_is_undone(void **state)
{
    (void)state;
    /* The box is around the camera. Rolled and then yawed, its long y side stands along z. */
    const char *path = SIZE "\"camera_path\": [" FRAME "], \"crop\": {\"crop_center\": [1,2,3], "
                            "\"crop_scale\": [0.2,2,0.2], \"crop_rot\": [1.5708,0,1.5708], "
                            "\"crop_bg_color\": {\"r\": 255, \"g\": 51, \"b\": 0}}";
    file_path parser =
        scratch_text("dataparser_transforms.json",
                     "{\"transform\": [[0,-1,0,1], [1,0,0,0], [0,0,1,2]], \"scale\": 0.5}");
    assert_ok(read_path(path, (path_overrides){0}));
    assert_true(traj.has_background && traj.background.red == 1 && traj.background.green == 0.2F);
    assert_true(is_in_crop((vec3){1, 2, 3.9}) && !is_in_crop((vec3){1, 2.2, 3}));
    assert_ok(dataparser_undo(parser.text, NULL, &traj, &test_error));
    assert_near(traj.cameras->position, 1e-9, 4, -1, 4);
    assert_near(traj.cameras->right, 1e-9, 0, -1, 0);
    assert_true(is_in_crop((vec3){4.1, -1, 5.9}) && !is_in_crop((vec3){4, -1, 6.1}) &&
                !is_in_crop((vec3){4.3, -1, 4}));

    file_path applied =
        scratch_text("data/transforms.json",
                     "{\"w\": 4, \"h\": 4, \"fl_x\": 4, \"frames\": [{\"transform_matrix\": "
                     "[[1,0,0,0], [0,1,0,0], [0,0,1,0]]}], "
                     "\"applied_transform\": [[1,0,0,0], [0,0,1,0], [0,-1,0,0]]}");
    path_parent(&applied, applied.text);
    assert_ok(read_path(path, (path_overrides){0}) &&
              dataparser_undo(parser.text, applied.text, &traj, &test_error));
    assert_near(traj.cameras->position, 1e-9, 4, 4, 1);
    assert_true(is_in_crop((vec3){4, 5.9, 1}) && !is_in_crop((vec3){4, 4, 1.3}));
}

static void photograph(size_t index, vec3 from, vec3 towards)
{
    camera cam = camera_looking_at(from, towards, up, 40 * DEGREE, 40, 30);
    photo_list.frames[index] = (capture_frame){.file = "", .stored = cam};
    views[index] = (dataset_view){.photo = index, .camera = cam};
    data.view_count = data.photo_count = index + 1;
}

static vec3 on_ring(double degrees, double radius, double height)
{
    return (vec3){radius * cos(degrees * DEGREE), radius * sin(degrees * DEGREE), height};
}

static double azimuth_of(vec3 direction)
{
    return atan2(direction.y, direction.x) / DEGREE;
}

static const camera *orbit_of_views(void)
{
    static camera cameras[FRAMES];
    orbit way;
    assert_ok(scene_frame_measure(&data, &test_error) && up_find(&data, (vec3){0}, &test_error));
    orbit_fit(&data, &way);
    for (size_t i = 0; i < FRAMES; i++)
        cameras[i] = orbit_camera(&way, (double)i / FRAMES, 40, 30);
    return cameras;
}

static void orbit_circles_a_subject_levelly(void **state)
{
    (void)state;
    /* Most of the photos are from one side, which tilts their mean up by twenty degrees. */
    for (size_t i = 0; i < 40; i++)
        photograph(i, on_ring(i < 20 ? (double)i : 18.0 * (double)i, 4, 3), (vec3){0});
    const camera *cameras = orbit_of_views();
    for (size_t i = 0; i < FRAMES; i++) {
        assert_near(vec3_add(cameras[i].position, vec3_scale(cameras[i].forward, 5)), 1e-6, 0);
        assert_close(cameras[i].position.z, 3, 0.25);
    }
    assert_close(azimuth_of(cameras[FRAMES / 4].position), 90, 3);
}

static void orbit_keeps_to_the_photographed_side(void **state)
{
    (void)state;
    for (size_t i = 0; i <= 20; i++)
        photograph(i, on_ring(130 + 5.0 * (double)i, 4, 0), (vec3){0});
    const camera *cameras = orbit_of_views();
    assert_near(cameras[0].position, 1e-6, -4, 0, 0);
    assert_close(azimuth_of(cameras[FRAMES / 4].forward), 40, 1e-6);
    assert_close(azimuth_of(cameras[3 * FRAMES / 4].forward), -40, 1e-6);

    for (size_t i = 0; i < 25; i++) {
        div_t cell = div((int)i, 5);
        vec3 from = {0, cell.rem - 2, cell.quot - 2};
        photograph(i, from, vec3_add(from, (vec3){1, 0, 0}));
    }
    cameras = orbit_of_views();
    for (size_t i = 0; i < FRAMES; i++) {
        assert_near(cameras[i].position, 2.2, 0);
        assert_true(vec3_length(cameras[i].position) > 0.8 && cameras[i].forward.x > 0.9);
    }
}

static void orbit_looks_out_from_within(void **state)
{
    (void)state;
    for (size_t i = 0; i < 24; i++)
        photograph(i, on_ring(15.0 * (double)i, 0.5, 1), on_ring(15.0 * (double)i, 5, 1));
    const camera *cameras = orbit_of_views();
    for (size_t i = 0; i < FRAMES; i++) {
        vec3 outwards = on_ring(360.0 * (double)i / FRAMES, 1, 0);
        assert_near(vec3_sub(cameras[i].forward, outwards), 1e-6, 0);
        assert_near(vec3_sub(cameras[i].position, vec3_scale(outwards, 0.5)), 1e-6, 0, 0, 1);
    }
}

static void sway_can_be_made_a_level_turn(void **state)
{
    (void)state;
    orbit way = {{{4, 0, 0}, {0, 0, 0}, up}, 1, {.sway = 0.5, .nod = 0.2}};
    orbit_set_arc(&way.motion, 180 * DEGREE);
    assert_near(orbit_camera(&way, 0.75, 4, 3).position, 1e-9, 0, -4, 0);
    orbit_set_arc(&way.motion, 2 * M_PI);
    assert_near(orbit_camera(&way, 0.5, 4, 3).position, 1e-9, -4, 0, 0);
}

static void narrow_orbit_shows_the_whole_subject(void **state)
{
    (void)state;
    orbit way = {{{4, 0, 0}, {0, 0, 0}, up}, 90 * DEGREE, {.photo_aspect = 1.5}};
    assert_close(orbit_camera(&way, 0, 200, 100).fy, 50, 1e-9);
    assert_close(orbit_camera(&way, 0, 100, 200).fx, 50, 1e-9);
}

static void tour_is_even_and_smooth(void **state)
{
    (void)state;
    /* A shaky hand goes three quarters of the way round; then the photos are shuffled too. */
    for (int shuffled = 0; shuffled < 2; shuffled++) {
        uint32_t order[MAX_VIEWS];
        random_permutation(7, order, MAX_VIEWS);
        for (size_t i = 0; i < MAX_VIEWS; i++) {
            double place = shuffled ? order[i] : (double)i;
            double shake = 0.03 * cos(M_PI * place);
            photograph(i, on_ring(270 * pow(place / (MAX_VIEWS - 1), 1.3), 4, shake),
                       (vec3){0, 0, -shake});
        }
        camera cameras[FRAMES];
        assert_ok(scene_frame_measure(&data, &test_error) &&
                  tour_cameras(&data, 40, 30, cameras, FRAMES, &test_error));
        double step = 4 * 270 * DEGREE / (FRAMES - 1);
        for (size_t i = 1; i < FRAMES; i++) {
            const camera *cam = &cameras[i];
            assert_close(vec3_length(vec3_sub(cam->position, cam[-1].position)), step, 0.01 * step);
            /* Only the ends stay where their photos were taken. */
            assert_close(cam->position.z, 0, i > 10 && i < FRAMES - 10 ? 0.003 : 0.031);
            assert_near(vec3_add(cam->position, vec3_scale(cam->forward, 4)), 0.05, 0);
        }
        if (!shuffled)
            assert_near(cameras[0].position, 1e-9, 4, 0, 0.03);
    }
}

static void fisheyes_are_followed_along_their_axes(void **state)
{
    (void)state;
    /* Each photo of a ring is cut into halves, neither of which looks at the subject. */
    for (size_t i = 0; i < 24; i++)
        photograph(i, on_ring(15.0 * (double)i, 4, 0), (vec3){0});
    for (size_t i = 0; i < 48; i++) {
        const camera *whole = &photo_list.frames[i / 2].stored;
        vec3 aside = vec3_add(whole->position, vec3_scale(whole->right, i % 2 ? 1 : -1));
        views[i] =
            (dataset_view){.photo = i / 2,
                           .camera = camera_looking_at(
                               whole->position, vec3_add(aside, whole->forward), up, 2, 30, 40)};
        photo_list.frames[i / 2].is_wide = true;
    }
    data.view_count = 48;
    const camera *around = orbit_of_views();
    camera tour[FRAMES];
    assert_ok(tour_cameras(&data, 40, 30, tour, FRAMES, &test_error));
    for (size_t i = 0; i < FRAMES; i++) {
        assert_near(vec3_add(around[i].position, vec3_scale(around[i].forward, 4)), 1e-6, 0);
        assert_near(vec3_add(tour[i].position, vec3_scale(tour[i].forward, 4)), 0.1, 0);
    }
}

static void few_photos_still_give_cameras(void **state)
{
    (void)state;
    /* One from straight above; then another at the same place, facing the other way. */
    for (size_t i = 0; i < 2; i++) {
        photograph(i, up, (vec3){0, 0, 2.0 * (double)i});
        const camera *around = orbit_of_views();
        camera tour[3];
        assert_ok(tour_cameras(&data, 4, 4, tour, 1, &test_error) &&
                  tour_cameras(&data, 4, 4, tour, 3, &test_error));
        for (size_t j = 0; j < COUNT_OF(tour); j++) {
            assert_near(tour[j].position, 1e-9, 0, 0, 1);
            assert_near(around[j].position, 0.1, 0, 0, 1);
            assert_close(vec3_length(tour[j].right) * vec3_length(around[j].right), 1, 1e-9);
        }
        assert_close(tour[2].forward.z, i ? 1 : -1, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poses_keep_every_rotation),
        cmocka_unit_test(frames_are_read),
        cmocka_unit_test(keyframes_are_met_on_time),
        cmocka_unit_test(open_flights_end_on_their_keyframes),
        cmocka_unit_test(bad_paths_are_refused),
        cmocka_unit_test(training_frame_is_undone),
        cmocka_unit_test(orbit_circles_a_subject_levelly),
        cmocka_unit_test(orbit_keeps_to_the_photographed_side),
        cmocka_unit_test(orbit_looks_out_from_within),
        cmocka_unit_test(sway_can_be_made_a_level_turn),
        cmocka_unit_test(narrow_orbit_shows_the_whole_subject),
        cmocka_unit_test(tour_is_even_and_smooth),
        cmocka_unit_test(fisheyes_are_followed_along_their_axes),
        cmocka_unit_test(few_photos_still_give_cameras),
    };
    photo_list.frames = calloc(MAX_VIEWS, sizeof *photo_list.frames);
    return photo_list.frames ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
