/* The two strategies, on splats that are made to be kept, culled, cloned or split. */
#include "base/random.h"
#include "methods/splat/selftest/reference.h"

#define DEAD_OPACITY 0.05
#define OPACITY_DECAY 0.01
#define SHRINK 1.6

enum {
    SPLATS = 72,
    GROWTH_ROOM = 20,
    REFINING_STEP = 600,
    PLAIN_STEP = 601,
};

/* Splats are of these kinds in turn. */
typedef enum splat_kind {
    FAINT,
    IDLE,
    SMALL_AND_GROWING,
    LARGE_AND_GROWING,
    KINDS
} splat_kind;

typedef struct population {
    trial *test;
    plain_scene scene;
    stored_splats stored;
    splat_model *model;
    training_step step;
    array_copy before[STORED_ARRAYS], after[STORED_ARRAYS];
    size_t rows;
} population;

/* A splat's first coefficient is its number, and its mean gradient rises with that. */
static void populate(population *all, const char *const *settings)
{
    workspace *space = all->test->space;
    all->scene = sample_scene(space, (scene_params){32, 32, SPLATS, .opacity = {0.15, 0.95}});
    all->step =
        (training_step){.seed = 42, .views_seen = 7, .training_views = 1, .cam = &all->scene.cam};
    double *stats = lend_memory(space, SPLATS, STATS_WIDTH * sizeof *stats);
    for (size_t i = 0; i < SPLATS; i++) {
        double *inputs = all->scene.splats[i].inputs;
        double size = SCENE_RADIUS * (i % KINDS == SMALL_AND_GROWING ? 0.005 : 0.1);
        for (size_t axis = 0; axis < 3; axis++)
            inputs[INPUT_SCALE + axis] = size * (axis == i % 3 ? 1 : sample_real(space, 0.2, 0.8));
        if (i % KINDS == FAINT)
            inputs[INPUT_OPACITY] = sample_real(space, 0.002, 0.02);
        stats[i * STATS_WIDTH + STAT_VIEWS] = 4;
        stats[i * STATS_WIDTH + STAT_GRADIENT_SUM] =
            i % KINDS == IDLE ? 0.002 : 0.01 * (double)(i + 1);
    }
    all->stored = store_scene(&all->scene, 0);
    for (size_t i = 0; i < SPLATS; i++)
        *stored_row(&all->stored, STORED_SH, i) = (double)i;
    all->model = lend_model(space, &all->stored, settings);
    all->model->settings.cull_alpha_thresh = DEAD_OPACITY;
    sample_moments(space, all->model, &all->stored, 1e-3);
    size_t floats = (size_t)SPLATS * STATS_WIDTH;
    buffer_send(space->dev, &all->model->stats, 0, lend_floats(space, stats, floats),
                floats * sizeof(float));
}

static size_t parent_of(const population *all, size_t row)
{
    return (size_t)fmin(fmax(all->after[STORED_SH].values[3 * row], 0), SPLATS - 1);
}

/* Returns whether each splat became as many rows as expected; NULL stands for one each. */
static bool refine(population *all, int64_t index, const size_t *expected_rows)
{
    workspace *space = all->test->space;
    all->step.index = index;
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        all->before[array] = fetch_array(space, all->model, &all->stored, array);
    workspace_require(space, splat_method.refine(all->model, &all->step, &space->failure));
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        all->after[array] = fetch_array(space, all->model, &all->stored, array);
    all->rows = all->model->host->registry.rows;
    size_t rows[SPLATS] = {0};
    for (size_t row = 0; row < all->rows; row++)
        rows[parent_of(all, row)]++;
    bool is_right = true;
    for (size_t i = 0; i < SPLATS; i++)
        is_right &= expect_equal(all->test, "rows of a splat", i, (double)rows[i],
                                 expected_rows ? (double)expected_rows[i] : 1);
    return is_right;
}

static uint64_t key_for(const population *all, const char *purpose)
{
    return random_key(all->step.seed, all->step.views_seen, purpose);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double old_opacity(const population *all, size_t splat)
{
    return sigmoid(*stored_row(&all->stored, STORED_OPACITIES, splat));
}

static double new_opacity(const population *all, size_t row)
{
    return sigmoid(all->after[STORED_OPACITIES].values[row]);
}

static double old_size(const population *all, size_t splat, size_t axis)
{
    return exp(stored_row(&all->stored, STORED_SCALES, splat)[axis]);
}

static double size_ratio(const population *all, size_t row, size_t axis)
{
    return exp((double)all->after[STORED_SCALES].values[3 * row + axis]) /
           old_size(all, parent_of(all, row), axis);
}

static double along_axis(const population *all, size_t splat, size_t axis, const double vector[3])
{
    double rotation[3][3];
    reference_rotation(stored_row(&all->stored, STORED_ROTATIONS, splat), rotation);
    return rotation[0][axis] * vector[0] + rotation[1][axis] * vector[1] +
           rotation[2][axis] * vector[2];
}

/* From its parent, along one of the parent's axes, in deviations. */
static double displacement(const population *all, size_t row, size_t axis)
{
    size_t parent = parent_of(all, row);
    double moved[3];
    for (size_t k = 0; k < 3; k++)
        moved[k] = all->after[STORED_MEANS].values[3 * row + k] -
                   stored_row(&all->stored, STORED_MEANS, parent)[k];
    return along_axis(all, parent, axis, moved) / old_size(all, parent, axis);
}

static bool is_second_row(const population *all, size_t row)
{
    return row && parent_of(all, row - 1) == parent_of(all, row);
}

static void expect_inheritance(const population *all, size_t row, bool is_new)
{
    const array_copy *before = &all->before[STORED_ROTATIONS];
    const array_copy *after = &all->after[STORED_ROTATIONS];
    for (size_t k = 0; k < 4; k++) {
        size_t from = 4 * parent_of(all, row) + k;
        expect_equal(all->test, "inherited rotation", row, after->values[4 * row + k],
                     before->values[from]);
        expect_equal(all->test, "inherited moment", row, after->first_moments[4 * row + k],
                     is_new ? 0 : before->first_moments[from]);
    }
}

static void expect_shape(const population *all, size_t row, double ratio, const double moved[3])
{
    for (size_t axis = 0; axis < 3; axis++) {
        expect_near(all->test, "change of size", row, size_ratio(all, row, axis), ratio, 2e-4);
        expect_near(all->test, "displacement", row, displacement(all, row, axis), moved[axis],
                    2e-4 * (1 + fabs(moved[axis])));
    }
}

/* The top four bits of each axis, which no rounding of these splats reaches. */
static uint32_t place_on_curve(const population *all, size_t splat)
{
    const vec3 eye = all->scene.cam.position;
    const double *mean = stored_row(&all->stored, STORED_MEANS, splat);
    const double offsets[] = {mean[0] - eye.x, mean[1] - eye.y, mean[2] - eye.z};
    uint32_t place = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        double share = offsets[axis] / (2 * SCENE_RADIUS + fabs(offsets[axis]));
        uint32_t cell = (uint32_t)(8 * (share + 1));
        for (uint32_t bit = 0; bit < 4; bit++)
            place |= (cell >> bit & 1) << (3 * bit + axis);
    }
    return place;
}

/* The `room` splats with the largest gradients grow. */
static void plan_growth(size_t room, size_t rows[SPLATS])
{
    for (size_t i = SPLATS; i-- > 0;) {
        bool grows = i % KINDS >= SMALL_AND_GROWING && room > 0;
        room -= grows;
        rows[i] = i % KINDS == FAINT ? 0 : 1 + grows;
    }
}

static void check_growth_under_a_cap(trial *test)
{
    population all = {.test = test};
    populate(&all, (const char *const[]){NULL});
    all.model->settings.max_gs_num = SPLATS - SPLATS / KINDS + GROWTH_ROOM;
    all.model->settings.opacity_decay = OPACITY_DECAY;
    size_t rows[SPLATS];
    plan_growth(GROWTH_ROOM, rows);
    if (!refine(&all, REFINING_STEP, rows))
        return;
    for (size_t row = 0; row < all.rows; row++) {
        size_t parent = parent_of(&all, row);
        size_t side = is_second_row(&all, row);
        bool is_half = parent % KINDS == LARGE_AND_GROWING && rows[parent] == 2;
        double moved[3] = {0};
        for (size_t axis = 0; is_half && axis < 3; axis++)
            moved[axis] = random_normal(key_for(&all, "split"), 6 * parent + 3 * side + axis);
        expect_shape(&all, row, is_half ? 1 / SHRINK : 1, moved);
        expect_inheritance(&all, row, is_half || side);
        expect_near(test, "opacity", row, new_opacity(&all, row),
                    old_opacity(&all, parent) - OPACITY_DECAY, 1e-5);
        size_t previous = parent_of(&all, row ? row - 1 : 0);
        expect_equal(test, "rows in spatial order", row,
                     place_on_curve(&all, previous) <= place_on_curve(&all, parent), true);
    }
}

/* Whatever the recipe, the halves lie opposite each other on the longest axis, and are shorter. */
static void check_long_axis_split(trial *test)
{
    population all = {.test = test};
    populate(&all, (const char *const[]){"splat.split_mode", "long_axis", "splat.spatial_order",
                                         "false", NULL});
    size_t rows[SPLATS];
    plan_growth(SPLATS, rows);
    if (!refine(&all, REFINING_STEP, rows))
        return;
    for (size_t row = 0; row < all.rows; row++) {
        size_t parent = parent_of(&all, row);
        if (parent % KINDS != LARGE_AND_GROWING || !is_second_row(&all, row))
            continue;
        for (size_t axis = 0; axis < 3; axis++) {
            double moved = displacement(&all, row, axis);
            expect_near(test, "displacement", row, displacement(&all, row - 1, axis),
                        axis == parent % 3 ? -moved : 0, 2e-4);
        }
        expect_between(test, "reach of a half", row, fabs(displacement(&all, row, parent % 3)), 0.1,
                       3.1);
        expect_between(test, "length of a half", row, size_ratio(&all, row, parent % 3), 0.15,
                       0.95);
        expect_between(test, "opacity of a half", row, new_opacity(&all, row), 1e-4, 0.9999);
    }
}

/* Each splat was in four views, so this halves every gradient. */
static void check_growth_with_few_photos(trial *test)
{
    population all = {.test = test};
    populate(&all, (const char *const[]){"splat.few_photos", "4", "splat.densify_grad_thresh",
                                         "0.046", NULL});
    all.step.training_views = (size_t)all.model->settings.common.refine_every;
    size_t rows[SPLATS];
    plan_growth(SPLATS / 4, rows);
    refine(&all, (int64_t)2 * REFINING_STEP, rows);
}

static void check_opacity_reset(trial *test)
{
    population all = {.test = test};
    populate(&all, (const char *const[]){NULL});
    if (refine(&all, 0, NULL))
        for (size_t i = 0; i < SPLATS; i++)
            expect_near(test, "opacity", i, new_opacity(&all, i),
                        fmin(old_opacity(&all, i), 2 * DEAD_OPACITY), 1e-5);
}

void check_splat_growth(trial *test)
{
    check_growth_under_a_cap(test);
    check_long_axis_split(test);
    check_growth_with_few_photos(test);
    check_opacity_reset(test);
}

/* Each dead splat becomes a copy of a living one, drawn in proportion to opacity. */
static void plan_relocation(const population *all, uint64_t key, size_t rows[SPLATS])
{
    double ends[SPLATS];
    double total = 0;
    for (size_t i = 0; i < SPLATS; i++) {
        rows[i] = i % KINDS != FAINT;
        ends[i] = total += rows[i] ? old_opacity(all, i) : 0;
    }
    for (uint64_t draw = 0; draw < SPLATS / KINDS; draw++) {
        double drawn = total * ldexp((double)(random_bits(key, draw) >> 32), -32);
        size_t chosen = 0;
        while (chosen < SPLATS - 1 && ends[chosen] <= drawn)
            chosen++;
        rows[chosen]++;
    }
}

/* Along a line through the centre of a stack of equal splats, against one that is opaque. */
static double stack_integral(double opacity, size_t copies)
{
    const double step = 0.125;
    double integral = 0;
    for (int i = -64; i <= 64; i++)
        integral += 1 - pow(1 - opacity * exp(-pow(i * step, 2) / 2), (double)copies);
    return integral * step / sqrt(2 * M_PI);
}

static void check_relocation(trial *test)
{
    population all = {.test = test};
    populate(&all, (const char *const[]){"splat.strategy", "mcmc", "splat.mcmc_growth", "0",
                                         "splat.noise_lr", "0", NULL});
    size_t rows[SPLATS];
    plan_relocation(&all, key_for(&all, "relocation"), rows);
    if (!refine(&all, REFINING_STEP, rows))
        return;
    for (size_t row = 0; row < all.rows; row++) {
        size_t copies = rows[parent_of(&all, row)];
        double whole = old_opacity(&all, parent_of(&all, row));
        double each = 1 - pow(1 - whole, 1 / (double)copies);
        expect_near(test, "opacity", row, new_opacity(&all, row), fmax(each, DEAD_OPACITY), 1e-5);
        expect_shape(&all, row, whole / stack_integral(each, copies), (double[3]){0});
        expect_inheritance(&all, row, copies > 1);
    }
}

/* A faint splat moves by its covariance times a normal deviate. */
static void check_noise(trial *test)
{
    population all = {.test = test};
    populate(&all, (const char *const[]){"splat.strategy", "mcmc", NULL});
    if (!refine(&all, PLAIN_STEP, NULL))
        return;
    const splat_settings *settings = &all.model->settings;
    double strength =
        settings->noise_lr * splat_schedule_at(settings, &all.step).means_lr / SCENE_RADIUS;
    for (size_t i = 0; i < SPLATS; i++) {
        double noise[3];
        double moved[3];
        for (size_t k = 0; k < 3; k++)
            noise[k] = strength * sigmoid(100 * (0.005 - old_opacity(&all, i))) *
                       random_normal(key_for(&all, "noise"), 3 * i + k);
        for (size_t axis = 0; axis < 3; axis++)
            moved[axis] = old_size(&all, i, axis) * along_axis(&all, i, axis, noise);
        expect_shape(&all, i, 1, moved);
    }
}

void check_splat_mcmc(trial *test)
{
    check_relocation(test);
    check_noise(test);
}
