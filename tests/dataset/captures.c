/* Up and strays in the ways that people and drones take photos. No world axis is level. */
#include "base/alloc.h"
#include "base/random.h"
#include "dataset/fixture.h"
#include "dataset/open.h"
#include "geometry/quaternion.h"

enum {
    PHOTOS = 36,
    POINTS = 600,
};

#define DEGREE (M_PI / 180)

/* In a level frame with z up. Headings are from x, and pitches from the horizon, in degrees. */
typedef struct shot {
    vec3 position;
    double heading, pitch;
} shot;

static vec3 in_world(vec3 v)
{
    return vec3_scale(
        (vec3){2 * v.x - v.y + 2 * v.z, 2 * v.x + 2 * v.y - v.z, -v.x + 2 * v.y + 2 * v.z},
        1.0 / 3);
}

static vec3 direction(double heading, double pitch)
{
    double level = cos(pitch * DEGREE);
    return in_world(
        (vec3){level * cos(heading * DEGREE), level * sin(heading * DEGREE), sin(pitch * DEGREE)});
}

/* A scene gives a point for two numbers from -1 to 1, and its index. */
typedef vec3 scene_point(double a, double b, size_t index);

/* Each camera is then rolled about the level x axis, by `sway` radians for each unit of its y. */
static dataset *open_capture(const shot *shots, double sway, scene_point *scene)
{
    start_dataset();
    camera cameras[PHOTOS];
    for (size_t i = 0; i < PHOTOS; i++) {
        vec3 eye = in_world(shots[i].position);
        quaternion roll = {1, in_world((vec3){-sway * shots[i].position.y / 2, 0, 0})};
        vec3 forward = quaternion_rotate(roll, direction(shots[i].heading, shots[i].pitch));
        vec3 top = quaternion_rotate(roll, direction(shots[i].heading, shots[i].pitch + 90));
        cameras[i] = camera_looking_at(eye, vec3_add(eye, forward), top, 1, 8, 6);
        put_photo(photo_name(i).text, 8, 6, 0);
    }
    put_cameras(cameras, PHOTOS);
    text_buffer ply = {0};
    text_add(&ply,
             "ply\nformat ascii 1.0\nelement vertex %d\n"
             "property float x\nproperty float y\nproperty float z\nend_header\n",
             POINTS);
    uint64_t key = random_key(0, 0, "points");
    for (size_t i = 0; i < POINTS; i++) {
        vec3 point = in_world(
            scene(2 * random_uniform(key, 2 * i) - 1, 2 * random_uniform(key, 2 * i + 1) - 1, i));
        text_add(&ply, "%f %f %f\n", point.x, point.y, point.z);
    }
    put_bytes("init.ply", ply.data, ply.length);
    text_free(&ply);
    return must_open((dataset_params){.checks = CHECKS_MEND});
}

static void assert_upright_despite(const shot *shots, double sway, scene_point *scene)
{
    dataset *data = open_capture(shots, sway, scene);
    vec3 up = data->frame.up;
    dataset_close(&data);
    assert_close(vec3_distance(up, in_world((vec3){0, 0, 1})), 0, 5 * DEGREE);
}

static void assert_upright(const shot *shots, scene_point *scene)
{
    assert_upright_despite(shots, 0, scene);
}

static vec3 field(double a, double b, size_t index)
{
    (void)index;
    return (vec3){80 * a, 80 * b, 0};
}

static vec3 forest(double a, double b, size_t index)
{
    return (vec3){80 * a, 80 * b, (double)(index % 31)};
}

static vec3 wall(double a, double b, size_t index)
{
    (void)index;
    return (vec3){8, 20 * a, 4 + 4 * b};
}

static void drone_grids_are_upright(void **state)
{
    (void)state;
    static const double pitches[] = {-90, -70, -45, -30};
    for (size_t p = 0; p < COUNT_OF(pitches); p++) {
        for (int headings = 1; headings <= 2; headings++) {
            shot shots[PHOTOS];
            for (int i = 0; i < PHOTOS; i++) {
                int strip = i / 6;
                shots[i] = (shot){
                    {20 * (i % 6) - 50, 20 * strip - 50, 60}, 180 * (strip % headings), pitches[p]};
            }
            assert_upright(shots, field);
            assert_upright(shots, forest);
        }
    }
}

static void a_facade_is_no_ground(void **state)
{
    (void)state;
    shot shots[PHOTOS];
    for (int i = 0; i < PHOTOS; i++)
        shots[i] = (shot){{0, i - 18, 1.6 + 0.05 * sin(i)}, sin(3 * i), cos(5 * i)};
    assert_upright(shots, wall);
}

static void a_facade_that_is_looked_up_at_is_plumb(void **state)
{
    (void)state;
    shot shots[PHOTOS];
    for (int i = 0; i < PHOTOS; i++)
        shots[i] = (shot){{0, i - 18, 1.6 + 0.05 * sin(i)}, 9 * sin(3 * i), 18 + cos(5 * i)};
    assert_upright(shots, wall);
}

static vec3 table(double a, double b, size_t index)
{
    return (vec3){0.4 * a, 0.6 * b, 0.02 * (double)(index % 3)};
}

/* The hand sways about the middle of the table, with one heading. */
static void a_table_that_is_looked_down_at_is_no_wall(void **state)
{
    (void)state;
    for (int pitch = -70; pitch >= -82; pitch -= 6) {
        shot shots[PHOTOS];
        for (int i = 0; i < PHOTOS; i++) {
            double own = pitch + 7 * cos(5 * i);
            shots[i] = (shot){
                {-0.7 * cos(own * DEGREE), 0.3 * sin(i), 0.7 + 0.1 * sin(2 * i)}, -3 * sin(i), own};
        }
        for (int sway = 0; sway <= 2; sway++)
            assert_upright_despite(shots, 0.45 * sway, table);
    }
}

static void a_ceiling_is_above(void **state)
{
    (void)state;
    shot shots[PHOTOS];
    for (int i = 0; i < PHOTOS; i++)
        shots[i] = (shot){{20 * sin(i), 20 * cos(2 * i), -60}, 10 * i, 75};
    assert_upright(shots, field);
}

static vec3 detail_on_a_floor(double a, double b, size_t index)
{
    return vec3_scale((vec3){a, b, 0}, index % 4 ? 0.1 : 5);
}

static void wide_shots_beside_close_ups_are_kept(void **state)
{
    (void)state;
    shot shots[PHOTOS];
    for (int i = 0; i < PHOTOS; i++) {
        double distance = i % 6 ? 0.3 : 5, angle = 10 * i * DEGREE;
        shots[i] =
            (shot){vec3_scale((vec3){cos(angle), sin(angle), 1}, distance), 10 * i + 180, -45};
    }
    dataset *data = open_capture(shots, 0, detail_on_a_floor);
    size_t kept = data->photo_count;
    dataset_close(&data);
    assert_int_equal(kept, PHOTOS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drone_grids_are_upright),
        cmocka_unit_test(a_facade_is_no_ground),
        cmocka_unit_test(a_facade_that_is_looked_up_at_is_plumb),
        cmocka_unit_test(a_table_that_is_looked_down_at_is_no_wall),
        cmocka_unit_test(a_ceiling_is_above),
        cmocka_unit_test(wide_shots_beside_close_ups_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
