/* Progress through a run whose length changes, and the places of its datasets. */
#include "support/support.h"

#include "run/config.h"
#include "run/history.h"

static run_progress progress_in(const char *text, int64_t step)
{
    config cfg = {0};
    assert_ok(run_config_parse(&cfg, text, "test.ini", &test_error));
    run_progress progress = history_progress(&cfg, step);
    config_free(&cfg);
    return progress;
}

static double progress_at(const char *text, int64_t step)
{
    return progress_in(text, step).now;
}

static void a_new_length_stretches_what_remains(void **unused)
{
    (void)unused;
    const char *text = "train.preset = inria\ntrain.steps = 100\n[at 50]\ntrain.steps = 250\n[at "
                       "150]\ntrain.steps = 160";
    assert_close(progress_at(text, 25), 0.25, 1e-15);
    assert_close(progress_at(text, 50), 0.5, 1e-15);
    assert_close(progress_at(text, 150), 0.75, 1e-15);
    assert_close(progress_at(text, 154), 0.85, 1e-15);
    assert_close(progress_at(text, 160), 1, 0);
}

static void a_finished_run_stays_at_its_end_unless_its_schedule_reopens(void **unused)
{
    (void)unused;
#define DOUBLED "train.steps = 100\n[at 100]\ntrain.steps = 200\n"
    assert_close(progress_at(DOUBLED "train.reopen_schedule = false", 130), 1, 0);
    assert_close(progress_at(DOUBLED, 99), 0.99, 1e-15);
    assert_close(progress_at(DOUBLED, 100), 0.25, 1e-15);
    assert_close(progress_at(DOUBLED, 140), 0.55, 1e-15);
    assert_close(progress_in(DOUBLED, 140).furthest, 1, 0);
    assert_close(progress_at(DOUBLED "[at 140]\ntrain.steps = 150", 140), 0.55, 1e-15);
    assert_close(progress_at(DOUBLED, 200), 1, 0);
}

static void a_run_of_no_steps_has_not_begun(void **unused)
{
    (void)unused;
    assert_close(progress_at("train.steps = 0\n[at 0]\ntrain.steps = 200", 50), 0.25, 1e-15);
}

static void each_dataset_is_sought_where_it_was_last(void **unused)
{
    (void)unused;
    config cfg = {0};
    assert_ok(run_config_parse(&cfg,
                               "[data]\npath = /first\nfingerprint = a\n"
                               "[at 10]\ndata.path = /moved\n"
                               "[at 20]\ndata.path = /other\ndata.fingerprint = b\n",
                               "test.ini", &test_error));
    assert_string_equal(history_data_path(&cfg, 0), "/moved");
    assert_string_equal(history_data_path(&cfg, 20), "/other");
    assert_ok(history_rewind(&cfg, 5, NULL, &test_error));
    assert_string_equal(history_data_path(&cfg, 30), "/moved");
    config_free(&cfg);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_length_stretches_what_remains),
        cmocka_unit_test(a_finished_run_stays_at_its_end_unless_its_schedule_reopens),
        cmocka_unit_test(a_run_of_no_steps_has_not_begun),
        cmocka_unit_test(each_dataset_is_sought_where_it_was_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
