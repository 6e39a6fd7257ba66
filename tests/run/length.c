/* The length that mote's own presets choose for a capture. */
#include "support/support.h"

#include "methods/length.h"

static int64_t length_of(const char *method_name, const char *preset, capture_size size,
                         int64_t batch)
{
    const method_type *method = method_named(method_name, &test_error);
    return length_for_capture(method, method_preset_named(method, preset, &test_error), size,
                              batch);
}

static void small_captures_keep_the_usual_length_and_larger_ones_get_more(void **unused)
{
    (void)unused;
    for (const method_type *const *method = all_methods; *method; method++) {
        for (const method_preset *preset = (*method)->presets; preset->usual_steps; preset++) {
            int64_t usual = preset->usual_steps;
            assert_int_equal(length_for_capture(*method, preset, (capture_size){1, 1}, 1), usual);
            assert_true(length_for_capture(*method, preset, (capture_size){400, 2e5}, 1) > usual);
            assert_true(length_for_capture(*method, preset, (capture_size){100, 3e6}, 1) > usual);
        }
    }
}

static void a_draft_sees_every_photo_several_times(void **unused)
{
    (void)unused;
    for (int64_t views = 35; views <= 175000; views *= 5)
        for (int64_t batch = 1; batch <= 64; batch *= 8)
            assert_true(batch *
                            length_of("splat", "draft", (capture_size){(double)views, 1e4}, batch) >
                        3 * views);
}

static void a_batch_shares_out_the_extra_steps(void **unused)
{
    (void)unused;
    capture_size large = {20000, 2e5};
    assert_int_equal(length_of("splat", "default", large, 1),
                     4 * length_of("splat", "default", large, 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_captures_keep_the_usual_length_and_larger_ones_get_more),
        cmocka_unit_test(a_draft_sees_every_photo_several_times),
        cmocka_unit_test(a_batch_shares_out_the_extra_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
