/* Features and matches, on every kind of kernel. */
#include "sfm/matching.h"
#include "sfm/sift.h"
#include "support/selftest_checks.h"

#include <string.h>

enum {
    SIDE = 96,
    MOST = 300,
};

static void the_stages_agree_with_plain_c(void)
{
    trial test = begin_trial();
    check_sift(&test);
    check_nearest(&test);
    end_trial(&test);
}

static double pattern(double x, double y)
{
    double sum = 0;
    for (int wave = 1; wave <= 40; wave++) {
        double pace = 0.1 + 0.017 * wave, heading = 2.4 * wave;
        sum += sin(pace * (x * cos(heading) + y * sin(heading)) + wave * wave);
    }
    return 0.5 + 0.04 * sum;
}

/* The pattern about the picture's middle, turned and enlarged. */
static vec3 place_in_pattern(double x, double y, double angle, double zoom)
{
    double u = (x - SIDE / 2.0) / zoom, v = (y - SIDE / 2.0) / zoom;
    return (vec3){u * cos(angle) - v * sin(angle), u * sin(angle) + v * cos(angle), 0};
}

static grey_photo photograph(uint32_t side, double angle, double zoom)
{
    size_t count = (size_t)side * side;
    grey_photo photo = {side, side, test_memory(count, 1),
                        .colours = {side, side, .pixels = test_memory(count, 4)},
                        .extent = {side, side}};
    memset(photo.colours.pixels, UINT8_MAX, 4 * count);
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            vec3 at = place_in_pattern(x + 0.5, y + 0.5, angle, zoom);
            photo.grey[y * side + x] = sample_to_byte((float)pattern(at.x, at.y));
        }
    }
    return photo;
}

static feature_set features_of(const grey_photo *photo)
{
    sift finder = {.dev = test_device};
    feature_set found;
    assert_ok(sift_find_features(&finder, photo, true, MOST, &found, &test_error));
    sift_free(&finder);
    return found;
}

/* An error of half a pixel in the convention would show as one of a whole pixel. */
static void a_turned_and_enlarged_picture_matches(void)
{
    const double angles[] = {0, 2.9}, zooms[] = {1, 1.3};
    feature_set sets[2];
    for (size_t i = 0; i < 2; i++) {
        grey_photo photo = photograph(SIDE, angles[i], zooms[i]);
        sets[i] = features_of(&photo);
    }
    pair_list list;
    assert_ok(match_photos(test_device, sets, 2, false, &(sfm_progress){0}, &list, &test_error));
    assert_int_equal(list.count, 1);
    uint32_t exact = 0;
    for (uint32_t k = 0; k < list.pairs->count; k++) {
        vec3 places[2];
        for (size_t i = 0; i < 2; i++) {
            feature at = sets[i].features[list.pairs->matches[k].features[i]];
            places[i] = place_in_pattern(at.x, at.y, angles[i], zooms[i]);
        }
        exact += vec3_distance(places[0], places[1]) < 0.2;
    }
    assert_in_range(exact, MAX(40, list.pairs->count * 3 / 4), MOST);
    pair_list_free(&list);
    feature_set_free(&sets[0]);
    feature_set_free(&sets[1]);
}

static void every_kind_of_kernel_gives_the_same_bytes(void)
{
    static feature first_features[MOST];
    static descriptor first_descriptors[MOST];
    static uint32_t first_count;
    grey_photo photo = photograph(SIDE, 1, 1);
    feature_set found = features_of(&photo);
    if (!first_count) {
        first_count = found.count;
        memcpy(first_features, found.features, found.count * sizeof(feature));
        memcpy(first_descriptors, found.descriptors, found.count * sizeof(descriptor));
    }
    assert_int_equal(found.count, first_count);
    assert_memory_equal(found.features, first_features, found.count * sizeof(feature));
    assert_memory_equal(found.descriptors, first_descriptors, found.count * sizeof(descriptor));
    feature_set_free(&found);
}

static void a_mask_keeps_features_out(void)
{
    grey_photo photo = photograph(SIDE, 0, 1);
    photo.colours.mask = test_memory(SIDE, SIDE);
    memset(photo.colours.mask, UINT8_MAX, SIDE * SIDE / 2);
    feature_set found = features_of(&photo);
    assert_in_range(found.count, 20, MOST);
    for (uint32_t i = 0; i < found.count; i++)
        assert_true(found.features[i].y + found.features[i].sigma < SIDE / 2.0);
    feature_set_free(&found);
}

static void tiny_and_blank_photos_have_none(void)
{
    feature_set sets[3];
    for (uint32_t i = 0; i < COUNT_OF(sets); i++) {
        grey_photo photo = photograph(1 + 7 * i, 0, 1e9);
        sets[i] = features_of(&photo);
        assert_int_equal(sets[i].count, 0);
    }
    pair_list list;
    assert_ok(match_photos(test_device, sets, 3, false, &(sfm_progress){0}, &list, &test_error));
    assert_int_equal(list.count, 0);
    pair_list_free(&list);
    for (uint32_t i = 0; i < COUNT_OF(sets); i++)
        feature_set_free(&sets[i]);
}

int main(void)
{
    const unsigned two_sizes = SETUP_CPU | SETUP_GPU | SETUP_GPU_64;
    const kernel_test tests[] = {
        KERNEL_TEST(the_stages_agree_with_plain_c, SETUP_GPU_64),
        KERNEL_TEST(every_kind_of_kernel_gives_the_same_bytes, two_sizes),
        IN_BOTH_FAMILIES(a_turned_and_enlarged_picture_matches),
        KERNEL_TEST(a_mask_keeps_features_out, SETUP_CPU),
        IN_BOTH_FAMILIES(tiny_and_blank_photos_have_none),
    };
    return run_kernel_tests("sfm_features", tests, COUNT_OF(tests));
}
