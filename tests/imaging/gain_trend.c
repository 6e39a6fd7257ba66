/* What is taken out of the photos' gains, lest the scene take it on. */
#include "imaging/gain_trend.h"
#include "base/random.h"
#include "imaging/exposure.h"
#include "support/support.h"

enum {
    PHOTOS = 200
};

/* The cameras stand along a line. Returns the slope that is left of the gains along it. */
static double slope_left(double slope, double scatter)
{
    photo_record records[PHOTOS];
    trend_terms terms[PHOTOS];
    for (size_t i = 0; i < PHOTOS; i++) {
        double place = (2.0 * (double)i + 1) / PHOTOS - 1;
        /* Photos that mirror each other share their noise, which so adds no slope. */
        double noise = random_normal(1, MIN(i, PHOTOS - 1 - i));
        terms[i] = (trend_terms){{1, 0, 0, 1, place, 0, 0}};
        records[i] =
            (photo_record){.log_gains = {0.3 + slope * place + scatter * noise}, .visits = 1};
    }
    gains_remove_trend(records, terms, PHOTOS);
    double sum = 0, moment = 0, squares = 0;
    for (size_t i = 0; i < PHOTOS; i++) {
        double place = terms[i].values[4];
        sum += records[i].log_gains[0];
        moment += place * records[i].log_gains[0];
        squares += place * place;
    }
    assert_true(fabs(sum) < 1e-9);
    return moment / squares;
}

static void a_trend_among_steady_gains_is_removed(void **unused)
{
    (void)unused;
    assert_true(fabs(slope_left(0.03, 0.001)) < 0.006);
}

static void half_of_what_their_scatter_explains_is_kept(void **unused)
{
    (void)unused;
    assert_true(fabs(slope_left(0.015, 0.2) - 0.015) < 1e-9);
    assert_true(slope_left(0.06, 0.2) < 0.04);
}

static void slight_gains_are_shrunk_and_large_ones_kept(void **unused)
{
    (void)unused;
    assert_true(vec3_length(shrink_slight_gains((vec3){0.012, 0.01, 0.008})) < 0.002);
    vec3 large = {0.5, 0.3, 0.1};
    assert_true(vec3_length(vec3_sub(shrink_slight_gains(large), large)) < 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trend_among_steady_gains_is_removed),
        cmocka_unit_test(half_of_what_their_scatter_explains_is_kept),
        cmocka_unit_test(slight_gains_are_shrunk_and_large_ones_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
