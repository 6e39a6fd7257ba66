/* The recipe's schedule against splatfacto's, whose numbers are written out here. */
#include "methods/splat/fixture.h"

static splat_schedule plan_at(const splat_settings *settings, int64_t index, int64_t steps,
                              size_t views)
{
    training_step step = step_at(index, NULL, NULL);
    step.progress = (double)index / (double)steps;
    step.training_views = views;
    return splat_schedule_at(settings, &step);
}

/* What follows the schedule, when a run of another length stretches it. */
static void check_stretching_part(const splat_schedule *plan, int64_t n)
{
    assert_int_equal(plan->sh_degree, MIN(n / 1000, 3));
    assert_int_equal(plan->gathers_stats, n < 15000);
    assert_int_equal(plan->uses_screen_size, n < 4000);
    double share = fmin((double)n / 30000, 1);
    double rate = exp((1 - share) * log(1.6e-4) + share * log(1.6e-6));
    assert_close(plan->means_lr, rate, 1e-12 * rate);
}

static void check_splatfacto(const splat_settings *settings, int64_t steps, int64_t views)
{
    for (int64_t n = 0; n < steps; n++) {
        splat_schedule plan = plan_at(settings, n, steps, (size_t)views);
        check_stretching_part(&plan, n);
        assert_int_equal(plan.refines,
                         n > 500 && n < 15000 && n % 100 == 0 && n % 3000 >= views + 100);
        assert_int_equal(plan.resets_opacity, n < 15000 && n % 3000 == 0);
        assert_int_equal(plan.culls_large, n > 3000);
    }
}

static void plain_steps_are_splatfactos_at_any_length(void)
{
    splat_settings settings = splatfacto_settings();
    const int64_t views[] = {1, 100, 101, 1400};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        check_splatfacto(&settings, 30000, views[i]);
    check_splatfacto(&settings, 7000, 85);
    check_splatfacto(&settings, 40000, 85);
}

static void the_stretched_schedule_is_splatfactos_at_its_own_length(void)
{
    splat_settings settings = splatfacto_settings();
    settings.common.scale_schedule = true;
    check_splatfacto(&settings, 30000, 85);
}

static void a_shorter_run_compresses_the_schedule_but_not_the_cadence(void)
{
    splat_settings settings = splatfacto_settings();
    settings.common.scale_schedule = true;
    for (int64_t n = 0; n < 7000; n++) {
        splat_schedule plan = plan_at(&settings, n, 7000, 85);
        int64_t scheduled = n * 30000 / 7000;
        check_stretching_part(&plan, scheduled);
        assert_int_equal(plan.refines,
                         scheduled > 500 && scheduled < 15000 && n % 100 == 0 && n % 3000 >= 185);
        assert_int_equal(plan.resets_opacity, n == 0 || n == 3000);
    }
}

/* With over 2800 photos, splatfacto itself never refines. */
static void a_large_capture_rests_for_half_of_each_period(void)
{
    splat_settings settings = splatfacto_settings();
    for (int64_t n = 0; n < 15000; n += 100)
        assert_int_equal(plan_at(&settings, n, 30000, 5000).refines, n % 3000 >= 1500);
}

static void zero_intervals_turn_their_rules_off(void)
{
    splat_settings settings = splatfacto_settings();
    settings.sh_degree = 2;
    settings.sh_degree_interval = 0;
    settings.reset_alpha_every = 0;
    for (int64_t n = 0; n < 15000; n += 50) {
        splat_schedule plan = plan_at(&settings, n, 30000, 85);
        assert_int_equal(plan.sh_degree, 2);
        assert_false(plan.resets_opacity);
        assert_int_equal(plan.refines, n > 500 && n % 100 == 0);
    }
}

static void without_a_rest_it_is_the_original_cadence(void)
{
    splat_settings settings = splatfacto_settings();
    settings.rest_after_reset = false;
    for (int64_t n = 0; n < 16000; n += 50) {
        splat_schedule plan = plan_at(&settings, n, 30000, 85);
        assert_int_equal(plan.refines, n > 500 && n < 15000 && n % 100 == 0);
        assert_int_equal(plan.resets_opacity, n > 0 && n < 15000 && n % 3000 == 0);
    }
}

static void mcmc_neither_rests_nor_resets(void)
{
    splat_settings settings = splatfacto_settings();
    settings.strategy = STRATEGY_MCMC;
    for (int64_t n = 0; n < 16000; n += 50) {
        splat_schedule plan = plan_at(&settings, n, 30000, 85);
        assert_int_equal(plan.refines, n > 500 && n < 15000 && n % 100 == 0);
        assert_false(plan.resets_opacity || plan.gathers_stats);
    }
}

static void annealing_is_a_straight_line_that_then_holds(void)
{
    splat_settings settings = splatfacto_settings();
    assert_close(plan_at(&settings, 29000, 30000, 85).common.rate_scale, 1, 0);
    settings.common.anneal_from = 20000;
    settings.common.anneal_to = 0.2;
    assert_close(plan_at(&settings, 20000, 30000, 85).common.rate_scale, 1, 0);
    assert_close(plan_at(&settings, 25000, 30000, 85).common.rate_scale, 0.6, 1e-12);
    assert_close(plan_at(&settings, 40000, 30000, 85).common.rate_scale, 0.2, 1e-12);
    settings.common.settle_after = 1000;
    assert_close(plan_at(&settings, 900, 30000, 85).common.rate_scale, 1, 0);
    assert_close(plan_at(&settings, 25000, 30000, 85).common.rate_scale, 0.6 / 5, 1e-12);
}

static void the_ratio_penalty_comes_every_tenth_step(void)
{
    splat_settings settings = splatfacto_settings();
    assert_false(plan_at(&settings, 10, 30000, 85).penalises_ratio);
    settings.use_scale_regularization = true;
    for (int64_t n = 0; n < 30; n++)
        assert_int_equal(plan_at(&settings, n, 30000, 85).penalises_ratio, n % 10 == 0);
}

static void photos_double_in_size_on_schedule(void)
{
    splat_settings settings = splatfacto_settings();
    step_settings driven = gaussian_step_settings(&settings.common);
    for (int64_t n = 0; n < 30000; n += 50) {
        training_step step = step_at(n, &(camera){.width = 640, .height = 480}, NULL);
        assert_int_equal(step_sampling(&driven, &step, 1000).box, n < 3000 ? 4 : n < 6000 ? 2 : 1);
        step.furthest_progress = 1;
        step_settings stretched = driven;
        stretched.scale_schedule = true;
        assert_int_equal(step_sampling(&stretched, &step, 1000).box, 1);
    }
}

static void a_stride_gives_each_pixel_its_turn(void)
{
    splat_settings settings = splatfacto_settings();
    settings.common.pixel_stride = 3;
    step_settings driven = gaussian_step_settings(&settings.common);
    camera cam = {.width = 640, .height = 480};
    uint32_t taken = 0;
    for (int64_t epoch = 0; epoch < 9; epoch++) {
        training_step step = step_at(9000 + 85 * epoch, &cam, NULL);
        photo_sampling sampling = step_sampling(&driven, &step, 1000);
        assert_true(sampling.box == 1 && sampling.step == 3);
        taken |= 1U << (3 * sampling.top + sampling.left);
    }
    assert_int_equal(taken, (1 << 9) - 1);
    training_step early = step_at(5999, &cam, NULL), first = step_at(6000, &cam, NULL),
                  late = step_at(25500, &cam, NULL);
    assert_int_equal(step_sampling(&driven, &late, 1000).step, 1);
    assert_int_equal(step_sampling(&driven, &early, 1000).box, 2);
    assert_int_equal(step_sampling(&driven, &first, 640 * 480).step, 2);
    assert_int_equal(step_sampling(&driven, &first, 640 * 480 + 1).step, 1);
    training_step small = step_at(9000, &(camera){.width = 400, .height = 199}, NULL);
    assert_int_equal(step_sampling(&driven, &small, 1000).step, 1);
}

static void culling_by_gradient_waits_for_whole_epochs(void)
{
    splat_settings settings = splatfacto_settings();
    settings.stop_cull_at = 20000;
    const int64_t views[] = {30, 1400}, periods[] = {60, 1400};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        for (int64_t n = 0; n < 30000; n++) {
            splat_schedule plan = plan_at(&settings, n, 30000, (size_t)views[i]);
            bool is_due = n >= 15000 && n < 20000 && (n + 1) % periods[i] == 0;
            assert_close(plan.cull_gradient, is_due ? 0.0015 * (double)(n - 14999) / 5000 : 0,
                         1e-12);
            assert_int_equal(plan.gathers_stats, n < 20000);
        }
    }
    settings.stop_split_at = 0;
    assert_true(plan_at(&settings, 17999, 30000, 30).cull_gradient == 0);
}

static colour background_at(const splat_settings *settings, int64_t index)
{
    training_step step = step_at(index, NULL, NULL);
    return step_background(settings->common.background_color, &step);
}

static void backgrounds_are_uniform_or_fixed(void)
{
    splat_settings settings = splatfacto_settings();
    const int64_t steps = 8000;
    double octants[8] = {0};
    for (int64_t n = 0; n < steps; n++) {
        colour drawn = background_at(&settings, n);
        const float channels[] = {drawn.red, drawn.green, drawn.blue};
        size_t octant = 0;
        for (size_t c = 0; c < 3; c++) {
            assert_true(channels[c] >= 0 && channels[c] < 1);
            octant = 2 * octant + (channels[c] < 0.5F);
        }
        octants[octant]++;
    }
    for (size_t i = 0; i < COUNT_OF(octants); i++)
        assert_close(octants[i], 1000, 120);

    settings.common.background_color = BACKGROUND_WHITE;
    colour white = background_at(&settings, 5);
    assert_true(white.red == 1 && white.green == 1 && white.blue == 1);
    settings.common.background_color = BACKGROUND_BLACK;
    colour black = background_at(&settings, 5);
    assert_true(black.red == 0 && black.green == 0 && black.blue == 0);
}

int main(void)
{
    const kernel_test tests[] = {
        ON_HOST(plain_steps_are_splatfactos_at_any_length),
        ON_HOST(the_stretched_schedule_is_splatfactos_at_its_own_length),
        ON_HOST(a_shorter_run_compresses_the_schedule_but_not_the_cadence),
        ON_HOST(a_large_capture_rests_for_half_of_each_period),
        ON_HOST(zero_intervals_turn_their_rules_off),
        ON_HOST(without_a_rest_it_is_the_original_cadence),
        ON_HOST(mcmc_neither_rests_nor_resets),
        ON_HOST(annealing_is_a_straight_line_that_then_holds),
        ON_HOST(the_ratio_penalty_comes_every_tenth_step),
        ON_HOST(photos_double_in_size_on_schedule),
        ON_HOST(a_stride_gives_each_pixel_its_turn),
        ON_HOST(culling_by_gradient_waits_for_whole_epochs),
        ON_HOST(backgrounds_are_uniform_or_fixed),
    };
    return run_kernel_tests("splat_schedule", tests, COUNT_OF(tests));
}
