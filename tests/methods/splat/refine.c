/* Growth, culling and the opacity reset, on splats whose statistics are planted. */
#include "base/random.h"
#include "methods/splat/fixture.h"
#include "methods/splat/reference_refine.h"

/* Steps that refine, one for each set of rules. */
enum {
    BEFORE_FIRST_RESET = 600,
    WITH_SCREEN_SIZE = 3300,
    LATE = 4000,
};

#define NO_CAP ((size_t)STATE_MAX_ROWS)

typedef struct population {
    stored_splats stored;
    splat_model *model;
    array_copy before[STORED_ARRAYS], after[STORED_ARRAYS];
    const float *planted_growth;
} population;

/* A splat's first coefficient is its number, so that rows may come back in any order. */
static population plant(const splat_record *records, size_t count)
{
    plain_scene scene = draw_scene((scene_params){32, 32, .count = count});
    float *growth = test_memory(count * STATS_WIDTH, sizeof *growth);
    for (size_t i = 0; i < count; i++) {
        double *inputs = scene.splats[i].inputs;
        size_t longest = draw_bits() % 3;
        for (size_t axis = 0; axis < 3; axis++)
            inputs[INPUT_SCALE + axis] =
                SCENE_RADIUS * records[i].size * (axis == longest ? 1 : draw_real(0.1, 0.9));
        inputs[INPUT_OPACITY] = records[i].opacity;
        double views = records[i].gradient > 0 ? 1 << draw_bits() % 6 : 0;
        growth[i * STATS_WIDTH + STAT_GRADIENT_SUM] = (float)(records[i].gradient * views);
        growth[i * STATS_WIDTH + STAT_VIEWS] = (float)views;
        growth[i * STATS_WIDTH + STAT_SCREEN_SIZE] = (float)records[i].screen_size;
    }
    population all = {.stored = store_scene(&scene, 1), .planted_growth = growth};
    for (size_t i = 0; i < count; i++)
        *stored_row(&all.stored, STORED_SH, i) = (double)i;
    all.model = create_model(&all.stored);
    all.model->sh_degree_in_use = 1;
    draw_moments(all.model, &all.stored, 1e-3);
    buffer_send(test_device, &all.model->stats, 0, growth, count * STATS_WIDTH * sizeof *growth);
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        all.before[array] = read_array(all.model, &all.stored, array);
    return all;
}

static void refine(population *all, const training_step *step)
{
    assert_ok(splat_method.refine(all->model, step, &test_error));
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        all->after[array] = read_array(all->model, &all->stored, array);
}

static void check_inherited(const population *all, size_t row, size_t parent, bool is_new,
                            bool is_half)
{
    static const float zeros[3 * MOST_HARMONICS];
    for (size_t array = 0; array < STORED_ARRAYS; array++) {
        size_t width = all->stored.widths[array];
        const array_copy *before = &all->before[array];
        const array_copy *after = &all->after[array];
        if (!is_half || (array != STORED_MEANS && array != STORED_SCALES))
            assert_same_floats(after->values + row * width, before->values + parent * width, width);
        assert_same_floats(after->first_moments + row * width,
                           is_new ? zeros : before->first_moments + parent * width, width);
        assert_same_floats(after->second_moments + row * width,
                           is_new ? zeros : before->second_moments + parent * width, width);
    }
}

static void check_half(const population *all, size_t row, size_t parent, size_t side,
                       const training_step *step)
{
    uint64_t key = random_key(step->seed, step->views_seen, "split");
    const double *log_scales = stored_row(&all->stored, STORED_SCALES, parent);
    double rotation[3][3];
    reference_rotation(stored_row(&all->stored, STORED_ROTATIONS, parent), rotation);
    for (size_t i = 0; i < 3; i++) {
        double mean = stored_row(&all->stored, STORED_MEANS, parent)[i];
        for (size_t axis = 0; axis < 3; axis++)
            mean += rotation[i][axis] * exp(log_scales[axis]) *
                    random_normal(key, 6 * parent + 3 * side + axis);
        assert_element("a half's mean", row, all->after[STORED_MEANS].values[3 * row + i], mean,
                       1e-5);
        assert_element("a half's log scale", row, all->after[STORED_SCALES].values[3 * row + i],
                       log_scales[i] - log(SPLIT_SHRINK), 1e-6);
    }
}

static void check_new_rows(const population *all, const splat_fate *fates,
                           const training_step *step)
{
    size_t rows = all->model->host->registry.rows;
    size_t count = all->stored.count;
    struct tally {
        size_t selves, copies, halves;
    } *found = test_memory(count, sizeof *found);
    for (size_t row = 0; row < rows; row++) {
        float number = all->after[STORED_SH].values[row * all->stored.widths[STORED_SH]];
        assert_true(number >= 0 && number < (float)count);
        size_t parent = (size_t)number;
        bool is_new = all->after[STORED_OPACITIES].second_moments[row] == 0;
        bool is_half = all->after[STORED_SCALES].values[3 * row] !=
                       all->before[STORED_SCALES].values[3 * parent];
        check_inherited(all, row, parent, is_new || is_half, is_half);
        if (is_half)
            check_half(all, row, parent, found[parent].halves++, step);
        else if (is_new)
            found[parent].copies++;
        else
            found[parent].selves++;
    }
    for (size_t i = 0; i < count; i++) {
        assert_element("rows kept", i, (double)found[i].selves, fates[i].stays, 0);
        assert_element("copies", i, (double)found[i].copies, fates[i].is_copied, 0);
        assert_element("halves", i, (double)found[i].halves, fates[i].is_halved ? 2 : 0, 0);
    }
    const float *zeros = test_memory(rows * STATS_WIDTH, sizeof *zeros);
    assert_same_floats(read_floats(&all->model->stats, rows * STATS_WIDTH), zeros,
                       rows * STATS_WIDTH);
}

/* Returns the new count. The cap is the user's when even, and the budget's when odd. */
static size_t check_refinement(const splat_record *records, size_t count, int64_t index, size_t cap)
{
    population all = plant(records, count);
    if (cap % 2)
        all.model->host->memory.model_cap = (int64_t)cap;
    else
        all.model->settings.max_gs_num = (int64_t)cap;
    training_step step = step_at(index, &(camera){0}, NULL);
    refine(&all, &step);
    check_new_rows(&all, reference_fates(records, count, index, cap), &step);
    size_t rows = all.model->host->registry.rows;
    destroy_model(all.model);
    return rows;
}

static size_t rows_from(double gradient, double size, double screen_size, double opacity,
                        int64_t index)
{
    return check_refinement(&(splat_record){gradient, size, screen_size, opacity}, 1, index,
                            NO_CAP);
}

/* Each measure lies just to one side of one of its thresholds. */
static splat_record *draw_records(size_t count)
{
    const double sizes[] = {0.0099, 0.0099, 0.0101, 0.49, 0.51, 0.79, 0.81};
    const double screen_sizes[] = {0, 0.049, 0.049, 0.051, 0.149, 0.151};
    const double opacities[] = {0.099, 0.101, 0.5, 0.99};
    splat_record *records = test_memory(count, sizeof *records);
    for (size_t i = 0; i < count; i++) {
        const double gradients[] = {0, 0.00079, 0.00081, draw_size(0.00081, 10)};
        records[i].gradient = gradients[draw_bits() % COUNT_OF(gradients)];
        records[i].size = sizes[draw_bits() % COUNT_OF(sizes)];
        records[i].screen_size = screen_sizes[draw_bits() % COUNT_OF(screen_sizes)];
        records[i].opacity = opacities[draw_bits() % COUNT_OF(opacities)];
    }
    return records;
}

static void a_small_hot_splat_is_duplicated(void)
{
    assert_int_equal(rows_from(0.0007, 0.005, 0.01, 0.5, BEFORE_FIRST_RESET), 1);
    assert_int_equal(rows_from(0.0009, 0.005, 0.01, 0.5, BEFORE_FIRST_RESET), 2);
}

static void a_large_hot_splat_is_split(void)
{
    assert_int_equal(rows_from(0.0007, 0.2, 0.01, 0.5, BEFORE_FIRST_RESET), 1);
    assert_int_equal(rows_from(0.0009, 0.2, 0.01, 0.5, BEFORE_FIRST_RESET), 2);
}

static void a_small_hot_splat_that_looks_large_is_duplicated_and_split(void)
{
    assert_int_equal(rows_from(0.0009, 0.005, 0.1, 0.5, BEFORE_FIRST_RESET), 3);
    assert_int_equal(rows_from(0.0009, 0.005, 0.1, 0.5, LATE), 2);
}

static void culling_judges_what_growth_leaves(void)
{
    assert_int_equal(rows_from(0.0009, 0.005, 0.1, 0.09, BEFORE_FIRST_RESET), 0);
    assert_int_equal(rows_from(0, 0.7, 0.01, 0.5, BEFORE_FIRST_RESET), 1);
    assert_int_equal(rows_from(0, 0.7, 0.01, 0.5, LATE), 0);
    assert_int_equal(rows_from(0.0009, 0.7, 0.01, 0.5, LATE), 2);
    assert_int_equal(rows_from(0.0009, 0.9, 0.01, 0.5, LATE), 0);
    assert_int_equal(rows_from(0, 0.1, 0.2, 0.5, WITH_SCREEN_SIZE), 0);
    assert_int_equal(rows_from(0, 0.1, 0.2, 0.5, LATE), 1);
}

static void a_crowd_follows_the_rules_of_each_phase(void)
{
    const int64_t steps[] = {BEFORE_FIRST_RESET, 2900, WITH_SCREEN_SIZE, 3900, LATE};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        check_refinement(draw_records(2501), 2501, steps[i], NO_CAP);
}

static void a_cap_grants_growth_to_the_largest_gradients(void)
{
    const size_t count = 2501;
    const splat_record *records = draw_records(count);
    size_t ungrown = 0;
    for (size_t i = 0; i < count; i++)
        ungrown += rows_of_fate(reference_fate(&records[i], WITH_SCREEN_SIZE, false));
    size_t wanted = check_refinement(records, count, WITH_SCREEN_SIZE, NO_CAP);
    assert_true(wanted > ungrown + 500);
    const size_t caps[] = {ungrown, ungrown + 1, ungrown + 100, ungrown + 401, wanted - 1, wanted};
    for (size_t i = 0; i < COUNT_OF(caps); i++)
        assert_in_range(check_refinement(records, count, WITH_SCREEN_SIZE, caps[i]), caps[i] - 1,
                        caps[i]);
    /* A cap stops growth, but culls nothing. */
    assert_int_equal(check_refinement(records, count, WITH_SCREEN_SIZE, 10), ungrown);
}

/* The halves' mean and spread are the parent's, and each is as dense as 0.8 of it. */
static void a_long_axis_split_keeps_the_parents_spread(void)
{
    const size_t count = 60;
    splat_record *records = test_memory(count, sizeof *records);
    for (size_t i = 0; i < count; i++)
        records[i] = (splat_record){0.01, 0.1, 0, draw_real(0.11, 0.99)};
    population all = plant(records, count);
    all.model->settings.split_mode = SPLIT_LONG_AXIS;
    all.model->settings.spatial_order = false;
    training_step step = step_at(LATE, NULL, NULL);
    refine(&all, &step);
    assert_int_equal(all.model->host->registry.rows, 2 * count);
    for (size_t row = 0; row < 2 * count; row++) {
        size_t parent = row / 2;
        const double *logs = stored_row(&all.stored, STORED_SCALES, parent);
        size_t longest = logs[0] > fmax(logs[1], logs[2]) ? 0 : logs[1] > logs[2] ? 1 : 2;
        double size = exp(logs[longest]);
        double offset = (row % 2 ? 1 : -1) * sqrt(size * size - pow(size / SPLIT_SHRINK, 2));
        double rotation[3][3];
        reference_rotation(stored_row(&all.stored, STORED_ROTATIONS, parent), rotation);
        for (size_t i = 0; i < 3; i++) {
            assert_element("a half's mean", row, all.after[STORED_MEANS].values[3 * row + i],
                           stored_row(&all.stored, STORED_MEANS, parent)[i] +
                               rotation[i][longest] * offset,
                           1e-5);
            assert_element("a half's log scale", row, all.after[STORED_SCALES].values[3 * row + i],
                           logs[i] - (i == longest ? log(SPLIT_SHRINK) : 0), 1e-6);
        }
        assert_element("a half's opacity", row,
                       1 / (1 + exp(-(double)all.after[STORED_OPACITIES].values[row])),
                       1 - pow(1 - records[parent].opacity, SPLIT_SHRINK / 2), 1e-5);
    }
    destroy_model(all.model);
}

static void growth_keeps_to_its_pace(void)
{
    const size_t count = 1000;
    splat_record *records = test_memory(count, sizeof *records);
    for (size_t i = 0; i < count; i++)
        records[i] = (splat_record){draw_size(0.001, 10), 0.1, 0, i % 10 ? 0.5 : 0.05};
    population all = plant(records, count);
    all.model->settings.common.max_growth = 0.125;
    training_step step = step_at(LATE, &(camera){0}, NULL);
    refine(&all, &step);
    /* The culled are replaced as well. */
    assert_int_equal(all.model->host->registry.rows, 1125);
    check_new_rows(&all, reference_fates(records, count, LATE, 1125), &step);
    assert_false(all.model->has_reported_cap);
    destroy_model(all.model);
}

/* The mean distance from each row's splat to the next row's. */
static double stride_through(const float *means, size_t count)
{
    double sum = 0;
    for (const float *p = means; p < means + 3 * (count - 1); p += 3)
        sum += vec3_length((vec3){p[3] - p[0], p[4] - p[1], p[5] - p[2]});
    return sum / (double)(count - 1);
}

static void refinement_stores_neighbours_together(void)
{
    const size_t count = 4000;
    splat_record *records = test_memory(count, sizeof *records);
    for (size_t i = 0; i < count; i++)
        records[i] = (splat_record){0, 0.1, 0, 0.5};
    for (int is_ordered = 0; is_ordered < 2; is_ordered++) {
        population all = plant(records, count);
        all.model->settings.spatial_order = is_ordered;
        training_step step = step_at(LATE, &(camera){0}, NULL);
        refine(&all, &step);
        double share = stride_through(all.after[STORED_MEANS].values, count) /
                       stride_through(all.before[STORED_MEANS].values, count);
        assert_true(is_ordered ? share < 0.2 : share == 1);
        destroy_model(all.model);
    }
}

static void decay_takes_the_same_off_every_opacity(void)
{
    const splat_record records[] = {{0, 0.1, 0, 0.9}, {0, 0.1, 0, 0.3}, {0, 0.1, 0, 0.15}};
    population all = plant(records, COUNT_OF(records));
    all.model->settings.opacity_decay = 0.2;
    all.model->settings.spatial_order = false;
    training_step step = step_at(LATE, NULL, NULL);
    refine(&all, &step);
    const double expected[] = {0.7, 0.1, 1e-4};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_element("decayed opacity", i,
                       1 / (1 + exp(-(double)all.after[STORED_OPACITIES].values[i])), expected[i],
                       1e-6);
    destroy_model(all.model);
}

/* Whether a splat outlasts an epoch's last step, half way through the culling. */
static bool outlasts_epoch(double share_of_threshold, double opacity, int64_t views_before,
                           uint32_t pixels)
{
    enum {
        EPOCH = 85,
        SHOWN = 16,
        LAST = 200 * EPOCH - 1,
    };
    /* The others would grow, were it earlier. */
    splat_record records[5] = {{0, 0.1, 0, opacity}};
    for (size_t i = 1; i < COUNT_OF(records); i++)
        records[i] = (splat_record){1, 0.1, 0, 0.5};
    population all = plant(records, COUNT_OF(records));
    all.model->settings.stop_cull_at = 19000;
    all.model->settings.cull_grad_thresh = 0.004;
    double gradient = share_of_threshold * 0.002 / sqrt(SHOWN);
    const float stats[STATS_WIDTH] = {
        [STAT_GRADIENT_SUM] = (float)(SHOWN * gradient), [STAT_VIEWS] = SHOWN};
    buffer_send(test_device, &all.model->stats, 0, stats, sizeof stats);
    all.model->views_in_stats = views_before;
    training_step step = step_at(LAST, &(camera){.width = pixels, .height = 1}, NULL);
    refine(&all, &step);
    size_t rows = all.model->host->registry.rows;
    assert_in_range(rows, 4, 5);
    assert_int_equal(all.model->views_in_stats, 0);
    assert_true(read_floats(&all.model->stats, STATS_WIDTH)[STAT_VIEWS] == 0);
    destroy_model(all.model);
    return rows == 5;
}

static void a_dense_model_loses_its_idle_splats_after_a_whole_epoch(void)
{
    assert_false(outlasts_epoch(1.98, 0.25, 84, 1));
    assert_true(outlasts_epoch(2.02, 0.25, 84, 1));
    assert_false(outlasts_epoch(1.24, 0.64, 84, 1));
    assert_true(outlasts_epoch(1.26, 0.64, 84, 1));
    assert_true(outlasts_epoch(0, 0.64, 83, 1));
    assert_true(outlasts_epoch(0, 0.64, 84, 5));
}

static void an_epoch_culls_only_the_idlest_fifth(void)
{
    const size_t count = 1000;
    splat_record *records = test_memory(count, sizeof *records);
    for (size_t i = 0; i < count; i++)
        records[i] = (splat_record){draw_size(1e-6, 1e-4), 0.1, 0, 0.5};
    population all = plant(records, count);
    all.model->settings.stop_cull_at = 19000;
    all.model->settings.cull_grad_thresh = 0.01;
    all.model->views_in_stats = 84;
    training_step step = step_at(200 * 85 - 1, &(camera){.width = 1, .height = 1}, NULL);
    refine(&all, &step);
    assert_in_range(all.model->host->registry.rows, 780, 850);
    destroy_model(all.model);
}

static void a_model_culled_to_nothing_goes_on_training(void)
{
    splat_record *records = draw_records(77);
    for (size_t i = 0; i < 77; i++)
        records[i].opacity = 0.05;
    population all = plant(records, 77);
    plain_scene scene = draw_scene((scene_params){21, 17, .count = 0});
    image photo = draw_photo(21, 17, false);
    const int64_t steps[] = {BEFORE_FIRST_RESET, 601, 700, 3000};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        training_step step = step_at(steps[i], &scene.cam, &photo);
        refine(&all, &step);
        assert_int_equal(all.model->host->registry.rows, 0);
        assert_ok(step_gradients(all.model->host, &step, &test_error));
        step_update(all.model->host, &step);
    }
    const planes *picture = splat_method.render(
        all.model, &(render_request){&scene.cam, .background = scene.background}, &test_error);
    assert_ok(picture);
    traced_picture view = reference_trace(&scene);
    check_picture(read_pixels(picture, 4), &view);
    destroy_model(all.model);
}

static void other_steps_change_nothing(void)
{
    const size_t count = 77;
    population all = plant(draw_records(count), count);
    const int64_t steps[] = {500, 601, 3100, 15000};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        training_step step = step_at(steps[i], NULL, NULL);
        refine(&all, &step);
        assert_int_equal(all.model->host->registry.rows, count);
        for (size_t row = 0; row < count; row++)
            check_inherited(&all, row, row, false, false);
        assert_same_floats(read_floats(&all.model->stats, count * STATS_WIDTH), all.planted_growth,
                           count * STATS_WIDTH);
    }
    destroy_model(all.model);
}

static void a_reset_lowers_opacities_and_clears_only_their_moments(void)
{
    const size_t count = 301;
    population all = plant(draw_records(count), count);
    training_step step = step_at(3000, NULL, NULL);
    refine(&all, &step);
    assert_int_equal(all.model->host->registry.rows, count);
    array_copy *expected = &all.before[STORED_OPACITIES];
    for (size_t row = 0; row < count; row++) {
        expected->values[row] = fminf(expected->values[row], (float)log(0.2 / 0.8));
        expected->first_moments[row] = expected->second_moments[row] = 0;
        check_inherited(&all, row, row, false, false);
    }
    destroy_model(all.model);
}

int main(void)
{
    const kernel_test tests[] = {
        IN_BOTH_FAMILIES(a_small_hot_splat_is_duplicated),
        IN_BOTH_FAMILIES(a_large_hot_splat_is_split),
        IN_BOTH_FAMILIES(a_small_hot_splat_that_looks_large_is_duplicated_and_split),
        IN_BOTH_FAMILIES(culling_judges_what_growth_leaves),
        IN_BOTH_FAMILIES(a_crowd_follows_the_rules_of_each_phase),
        IN_BOTH_FAMILIES(a_cap_grants_growth_to_the_largest_gradients),
        IN_BOTH_FAMILIES(a_long_axis_split_keeps_the_parents_spread),
        IN_BOTH_FAMILIES(growth_keeps_to_its_pace),
        IN_BOTH_FAMILIES(refinement_stores_neighbours_together),
        IN_BOTH_FAMILIES(decay_takes_the_same_off_every_opacity),
        IN_BOTH_FAMILIES(a_dense_model_loses_its_idle_splats_after_a_whole_epoch),
        IN_BOTH_FAMILIES(an_epoch_culls_only_the_idlest_fifth),
        IN_BOTH_FAMILIES(a_model_culled_to_nothing_goes_on_training),
        IN_BOTH_FAMILIES(other_steps_change_nothing),
        IN_BOTH_FAMILIES(a_reset_lowers_opacities_and_clears_only_their_moments),
    };
    return run_kernel_tests("splat_refine", tests, COUNT_OF(tests));
}
