#include "selftest/reference_ops.h"
#include "support/harness.h"

/* One picture serves all sizes in turn, as it does in training. */
static void check_photos(photo_sampling sampling, bool has_alpha)
{
    uint32_t factor = sampling.step;
    const uint32_t sizes[][2] = {{131, 67}, {factor, factor}, {17, 9}, {16 * factor, 8}, {8, 301}};
    const colour background = {0.25F, 0.9F, 0.6F, 0};
    planes picture = {0};
    buffer *staging = test_buffer(NULL, 0);
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        image photo = draw_photo(sizes[k][0], sizes[k][1], has_alpha);
        planes_from_photo(test_device, &picture, &photo, sampling, background, staging);
        assert_int_equal(picture.width, photo.width / factor);
        assert_int_equal(picture.height, photo.height / factor);
        const float *pixels = read_pixels(&picture, 3);
        const double *expected = reference_photo(&test_workspace, &photo, sampling, background);
        for (size_t i = 0; i < (size_t)3 * picture.width * picture.height; i++)
            assert_element("sample", i, pixels[i], expected[i], 1e-6);
    }
    buffer_free(test_device, &picture.data);
}

static void an_opaque_photo_hides_the_background(void)
{
    check_photos(box_filter(1), false);
}

static void alpha_mixes_in_the_background(void)
{
    check_photos(box_filter(1), true);
}

static void reducing_averages_boxes_and_drops_leftovers(void)
{
    const uint32_t factors[] = {2, 3, 4, 8};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        check_photos(box_filter(factors[i]), false);
        check_photos(box_filter(factors[i]), true);
    }
}

static void a_stride_takes_single_pixels_from_any_start(void)
{
    for (uint32_t start = 0; start < 3 * 3; start++)
        check_photos((photo_sampling){1, 3, start % 3, start / 3}, start % 2);
}

int main(void)
{
    const kernel_test tests[] = {
        IN_BOTH_FAMILIES(an_opaque_photo_hides_the_background),
        IN_BOTH_FAMILIES(alpha_mixes_in_the_background),
        IN_BOTH_FAMILIES(reducing_averages_boxes_and_drops_leftovers),
        IN_BOTH_FAMILIES(a_stride_takes_single_pixels_from_any_start),
    };
    return run_kernel_tests("planes", tests, COUNT_OF(tests));
}
