/* Masks that say that nothing is there, and telling them from the other kind. */
#include "dataset/fixture.h"
#include "dataset/open.h"
#include "dataset/photos/mask.h"

#include <math.h>

enum {
    PHOTOS = 12,
    WIDTH = 64,
    HEIGHT = 48,
};

typedef struct sight {
    size_t photo;
    const camera *cam;
    double x, y; /* from 0 to 1 */
} sight;

static bool sees_ball(sight at, vec3 centre, double radius)
{
    vec3 ray = vec3_unit(camera_ray(at.cam, at.x * WIDTH, at.y * HEIGHT));
    return vec3_length(vec3_reject(vec3_sub(centre, at.cam->position), ray)) < radius;
}

static bool subject(sight at)
{
    return sees_ball(at, (vec3){0.3, 0, 0}, 0.6) || sees_ball(at, (vec3){-0.5, 0.2, 0.4}, 0.4);
}

static bool tall_subject(sight at)
{
    return sees_ball(at, (vec3){0.1, 0, -0.9}, 1) || sees_ball(at, (vec3){0, 0.2, 0.9}, 1);
}

static bool subject_but_once(sight at)
{
    return at.photo != 1 && subject(at);
}

static bool no_passer_by(sight at)
{
    return at.y < 0.3 || fabs(at.x - (double)at.photo / PHOTOS) > 0.2;
}

static bool no_sky(sight at)
{
    return at.y > 0.3 + 0.2 * sin(5 * at.x + (double)at.photo);
}

static bool no_sky_or_bonnet(sight at)
{
    return no_sky(at) && at.y < 0.8;
}

static bool image_circle(sight at)
{
    return hypot(at.x - 0.5, at.y - 0.5) < 0.4;
}

static bool something_else_each_time(sight at)
{
    double turn = 2.4 * (double)at.photo;
    return hypot(at.x - 0.5 - 0.3 * cos(turn), at.y - 0.5 - 0.3 * sin(turn)) < 0.12;
}

static bool everything(sight at)
{
    return at.x >= 0;
}

static void put_masked_ring(bool (*keeps)(sight), bool is_sideways)
{
    camera cameras[PHOTOS];
    start_dataset();
    for (size_t i = 0; i < PHOTOS; i++) {
        double turn = 2 * M_PI * (double)i / PHOTOS;
        camera *cam = &cameras[i];
        *cam = camera_looking_at((vec3){4 * cos(turn), 4 * sin(turn), 1}, (vec3){0},
                                 (vec3){0, 0, 1}, 0.7, WIDTH, HEIGHT);
        camera upright = *cam;
        if (is_sideways) {
            cam->right = upright.down;
            cam->down = vec3_scale(upright.right, -1);
        }
        image mask;
        assert_ok(image_create(&mask, WIDTH, HEIGHT, &test_error));
        for (size_t row = 0; row < HEIGHT; row++) {
            for (size_t column = 0; column < WIDTH; column++) {
                double x = ((double)column + 0.5) / WIDTH, y = ((double)row + 0.5) / HEIGHT;
                uint8_t *pixel = mask.pixels + 4 * (row * WIDTH + column);
                pixel[0] = keeps(is_sideways ? (sight){i, cam, y, x} : (sight){i, cam, x, y});
                pixel[3] = 255;
            }
        }
        file_path name;
        assert_ok(path_join(&name, "masks", photo_name(i).text, &test_error));
        put_image(name.text, &mask);
        put_photo(photo_name(i).text, WIDTH, HEIGHT, 90);
    }
    put_cameras(cameras, PHOTOS);
}

static dataset *open_with(mask_use masks)
{
    return must_open((dataset_params){.masks = masks, .checks = CHECKS_OFF, .up = {0, 0, 1}});
}

static void assert_choice(mask_use wanted, const char *reason)
{
    dataset *data = open_with(MASKS_AUTO);
    assert_holds(notices(), reason);
    assert_int_equal(data->masks, wanted);
    assert_int_equal(data->has_alpha, wanted == MASKS_EMPTY);
    assert_int_equal(data->is_cut_out, wanted == MASKS_EMPTY);
    dataset_close(&data);
}

static void a_subject_is_cut_out(void **unused)
{
    (void)unused;
    bool (*const shapes[])(sight) = {subject, tall_subject, subject_but_once};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        put_masked_ring(shapes[i], false);
        assert_choice(MASKS_EMPTY, "to cut out a subject");
    }
}

static void other_masks_cover_things_to_ignore(void **unused)
{
    (void)unused;
    const struct {
        bool (*keeps)(sight);
        const char *reason;
    } kinds[] = {{no_passer_by, "side to side"},
                 {no_sky, "side to side"},
                 {no_sky_or_bonnet, "side to side"},
                 {image_circle, "do not move"},
                 {something_else_each_time, "one subject"},
                 {everything, "little or nothing"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        put_masked_ring(kinds[i].keeps, false);
        assert_choice(MASKS_USE, kinds[i].reason);
    }
    put_masked_ring(no_sky, true);
    assert_choice(MASKS_USE, "side to side");
    put_masked_ring(subject, false);
    remove_file("masks/000.png");
    remove_file("masks/001.png");
    assert_choice(MASKS_USE, "some photos have none");
}

static void a_cut_out_becomes_alpha_unless_it_leaves_nothing(void **unused)
{
    (void)unused;
    put_masked_ring(subject_but_once, false);
    dataset *data = open_with(MASKS_EMPTY);
    image photo;
    assert_ok(dataset_load_photo(data, 0, &photo, &test_error));
    assert_true(photo.has_alpha && !photo.mask);
    const uint8_t *middle = photo.pixels + (size_t)4 * (HEIGHT / 2 * WIDTH + WIDTH / 2);
    assert_true(photo.pixels[3] == 0 && middle[0] == 90 && middle[3] == 255);
    image_free(&photo);
    assert_ok(dataset_load_photo(data, 1, &photo, &test_error));
    assert_true(mask_hides_all(&photo));
    image_free(&photo);
    dataset_close(&data);
}

/* Each photo has an alpha channel, and so many columns in which that is zero. */
static bool is_cut_out_with(size_t clear_columns, bool alpha_is_mask)
{
    put_masked_ring(everything, false);
    for (size_t i = 0; i < PHOTOS; i++) {
        image photo;
        assert_ok(image_create(&photo, WIDTH, HEIGHT, &test_error));
        photo.has_alpha = true;
        for (size_t at = 0; at < (size_t)WIDTH * HEIGHT; at++)
            photo.pixels[4 * at + 3] = at % WIDTH < clear_columns ? 0 : 255;
        put_image(photo_name(i).text, &photo);
    }
    dataset *data = must_open((dataset_params){
        .masks = MASKS_USE, .alpha_is_mask = alpha_is_mask, .checks = CHECKS_OFF, .up = {0, 0, 1}});
    bool is_cut_out = data->is_cut_out;
    dataset_close(&data);
    return is_cut_out;
}

static void an_alpha_channel_cuts_out_only_if_much_is_transparent(void **unused)
{
    (void)unused;
    assert_false(is_cut_out_with(0, false));
    assert_false(is_cut_out_with(2, false));
    assert_true(is_cut_out_with(WIDTH / 4, false));
    assert_false(is_cut_out_with(WIDTH / 4, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_subject_is_cut_out),
        cmocka_unit_test(other_masks_cover_things_to_ignore),
        cmocka_unit_test(a_cut_out_becomes_alpha_unless_it_leaves_nothing),
        cmocka_unit_test(an_alpha_channel_cuts_out_only_if_much_is_transparent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
