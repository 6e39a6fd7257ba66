/* A whole step of the octree method. Each gradient is held to a difference of the whole loss. */
#include "methods/octree/selftest/reference.h"
#include "selftest/reference_ops.h"
#include "selftest/sample_method.h"

enum {
    ANCHORS = 18
};

typedef struct worked_step {
    octree_model *model;
    plain_octree tree;
    plain_scene scene;
    traced_picture traced;
    image photo;
    picture_pair pair;
    loss_terms loss;
    training_step step;
    uint32_t views; /* a batch repeats the one view, so its mean gradient is known */
} worked_step;

static void paint(worked_step *work)
{
    for (size_t pixel = 0; pixel < work->traced.pixel_count; pixel++) {
        double rgba[4];
        reference_pixel(&work->traced, pixel, rgba);
        for (size_t channel = 0; channel < 3; channel++)
            work->pair.render[3 * pixel + channel] = rgba[channel];
    }
}

/* The loss weighs every pixel, so a view is of use only if rounding can reverse nothing in it. */
static bool sample_unambiguous_scene(workspace *space, worked_step *work)
{
    const camera *cam = &work->scene.cam;
    work->tree = sample_octree(space, work->model, ANCHORS, &work->scene);
    reference_decode(&work->tree, &work->scene);
    work->photo = sample_photo(space, cam->width, cam->height, true);
    work->traced = reference_trace(&work->scene);
    size_t samples = 3 * work->traced.pixel_count;
    work->pair =
        (picture_pair){cam->width, cam->height, lend_memory(space, samples, sizeof(double)),
                       reference_photo(space, &work->photo, box_filter(1), work->scene.background)};
    paint(work);
    bool is_clear = work->traced.visible >= ANCHORS / 2 && !work->traced.has_close_depths;
    for (size_t i = 0; i < samples; i++)
        is_clear &= !work->traced.pixels[i / 3].count || !reference_loss_has_kink(&work->pair, i);
    for (size_t i = 0; i < work->scene.count; i++)
        is_clear &= !work->traced.seen[i].is_barely_culled;
    return is_clear && !work->traced.doubtful_pixels;
}

static double whole_loss(void *context)
{
    worked_step *work = context;
    reference_decode(&work->tree, &work->scene);
    reference_follow(&work->traced);
    paint(work);
    return reference_loss(&work->pair, &work->loss) +
           reference_penalties(&work->tree, &work->scene);
}

/* Some of an array's floats: `count` of them from `first` on, in each of the rows. */
typedef struct trained_part {
    const char *quantity;
    const trained_array *array;
    double *values, rate;
    size_t first, count, width, rows;
    size_t skipped; /* floats on the device before the first of `values` */
} trained_part;

/* Moments start at zero, so the first shows the gradient that the device found. */
static void expect_part(trial *test, worked_step *work, trained_part part)
{
    workspace *space = test->space;
    const octree_settings *settings = &work->model->settings;
    adam_params recipe =
        adam_for_batch((adam_params){part.rate, settings->common.adam_beta1,
                                     settings->common.adam_beta2, settings->common.adam_eps},
                       work->views);
    size_t floats = part.skipped + part.rows * part.width, count = part.rows * part.count;
    const float *values = fetch_floats(space, &part.array->values, floats) + part.skipped;
    const float *firsts = fetch_floats(space, &part.array->first_moments, floats) + part.skipped;
    const float *seconds = fetch_floats(space, &part.array->second_moments, floats) + part.skipped;
    double *slopes = lend_memory(space, count, sizeof *slopes), largest = 0;
    for (size_t i = 0; i < count; i++) {
        slopes[i] = reference_slope(whole_loss, work,
                                    part.values + i / part.count * part.width + part.first +
                                        i % part.count);
        largest = fmax(largest, fabs(slopes[i]));
    }
    expect_between(test, "largest gradient", 0, largest, 1e-6, 10);
    for (size_t i = 0; i < count; i++) {
        size_t at = i / part.count * part.width + part.first + i % part.count;
        double gradient = firsts[at] / (1 - recipe.beta1);
        expect_near(test, part.quantity, at, gradient, slopes[i], 5e-4 * largest);
        expect_adam(test, at, (adam_element){values[at], firsts[at], seconds[at]},
                    (adam_element){.value = part.values[at]}, gradient,
                    work->step.index / work->views + 1, &recipe);
    }
}

static trained_part whole_array(const char *quantity, const trained_array *array, double *values,
                                double rate, size_t count)
{
    return (trained_part){quantity, array, values, rate, .count = count, .width = count, .rows = 1};
}

static void expect_gradients(trial *test, worked_step *work)
{
    static const char *const of_networks[] = {
        "gradient by the opacity network", "gradient by the shape network",
        "gradient by the colour network", "gradient by the feature bank"};
    const octree_model *model = work->model;
    const anchor_rows *rows = &model->rows;
    plain_octree *tree = &work->tree;
    octree_schedule plan = octree_schedule_at(&model->settings, SAMPLE_LEVELS, &work->step);
    const char *const of_anchors[] = {"gradient by an offset", "gradient by a log scale",
                                      "gradient by a feature"};
    const size_t ends[] = {0, rows->scales, rows->feature, rows->trained};
    const double rates[] = {plan.offsets_rate, plan.scales_rate, plan.feature_rate};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        expect_part(test, work,
                    (trained_part){of_anchors[i], &model->anchors, tree->anchors, rates[i], ends[i],
                                   ends[i + 1] - ends[i], rows->trained, .rows = ANCHORS});
    for (size_t id = 0; id < octree_network_count(model); id++)
        expect_part(test, work,
                    whole_array(of_networks[id], &model->networks[id].weights,
                                tree->networks[id].weights, plan.network_rates[id],
                                mlp_weight_count(tree->networks[id].shape)));
    size_t size = (size_t)model->settings.appearance_size;
    if (!size)
        return;
    trained_part code =
        whole_array("gradient by the code", &model->codes, tree->code, plan.appearance_rate, size);
    code.skipped = SAMPLE_PHOTO * size;
    expect_part(test, work, code);
    expect_part(test, work,
                whole_array("gradient by the code's weights", &model->mixing, tree->code_weights,
                            plan.network_rates[COLOUR_NETWORK], size * tree->coded.shape.width));
}

static void expect_stats(trial *test, const worked_step *work, const splat_gradient *gradients)
{
    const octree_model *model = work->model;
    const camera *cam = &work->scene.cam;
    double views = work->views;
    size_t width = octree_stats_width(model);
    size_t first =
        model->settings.common.use_absgrad ? GRADIENT_ABSOLUTE_SCREEN : INPUT_SCREEN_SHIFT;
    const float *stats = fetch_floats(test->space, &model->stats, (ANCHORS + 1) * width);
    for (size_t anchor = 0, splat = 0; anchor < ANCHORS; anchor++, stats += width) {
        double opacity = 0;
        for (const float *stat = stats + STAT_SPLATS; stat < stats + width; stat += 2, splat++) {
            const double *screen = gradients[splat].values + first;
            double need = hypot(screen[0] * cam->width, screen[1] * cam->height) / 2;
            expect_near(test, "screen gradient", splat, stat[0] / views, need, 2e-3 * need + 1e-6);
            expect_equal(test, "views", splat, stat[1] / views,
                         work->traced.seen[splat].is_visible);
            opacity += work->scene.splats[splat].inputs[INPUT_OPACITY];
        }
        expect_near(test, "summed opacity", anchor, stats[STAT_OPACITY] / views, opacity, 1e-5);
        expect_equal(test, "visits", anchor, stats[STAT_VISITS] / views,
                     reference_level_weight(&work->tree, anchor, cam->position) > 0);
    }
    expect_equal(test, "visits", ANCHORS, stats[STAT_VISITS], 0);
}

static void expect_screen_gradients(trial *test, worked_step *work)
{
    size_t samples = 3 * work->traced.pixel_count;
    double *weights = lend_memory(test->space, samples, sizeof *weights);
    for (size_t i = 0; i < samples; i++)
        weights[i] = reference_loss_slope(&work->pair, &work->loss, i);
    const splat_gradient *gradients = reference_backward(&work->traced, weights);
    expect_stats(test, work, gradients);
    if (imaging_refines_poses(&work->model->host->imaging))
        expect_camera_gradient(test,
                               fetch_floats(test->space,
                                            &work->model->visible.raster.gradients.camera,
                                            CAMERA_GRADIENT_WIDTH),
                               gradients, work->scene.count);
}

static void expect_step_of(trial *test, const char *const *settings, uint32_t views)
{
    workspace *space = test->space;
    octree_model *model = lend_octree(space, settings);
    double ssim = model->settings.common.ssim_lambda, loss;
    worked_step work = {model, .loss = {.l1_weight = 1 - ssim, .ssim_weight = ssim},
                        .views = views};
    while (!sample_unambiguous_scene(space, &work))
        continue;
    upload_octree(space, &work.tree, &work.scene.cam, model);
    work.step = (training_step){.index = 4,
                                .training_views = SAMPLE_PHOTOS,
                                .view = SAMPLE_PHOTO,
                                .scene_radius = model->scene_radius,
                                .cam = &work.scene.cam,
                                .photo = &work.photo};
    uint32_t drawn;
    train_on_views(space, model->host, (training_step[]){work.step, work.step}, views);
    workspace_require(space, octree_method.read_drawn(model, &drawn, &space->failure));
    expect_picture(test, fetch_pixels(space, &model->visible.raster.picture, 4), &work.traced);
    expect_equal(test, "splats drawn", 0, drawn, (double)work.traced.visible);
    workspace_require(space, loss_read_mean(&model->host->loss, true, &loss, &space->failure));
    expect_near(test, "loss", 0, loss, reference_loss(&work.pair, &work.loss), 1e-5);
    expect_screen_gradients(test, &work);
    expect_gradients(test, &work);
}

void expect_octree_step(trial *test, const char *const *settings)
{
    expect_step_of(test, settings, 1);
}

static void check_octree_batch(trial *test)
{
    expect_step_of(test, (const char *const[]){"octree.sparse_adam", "true", NULL}, 2);
}

/* Variant 1 has the feature bank, appearance codes and all other options. */
static void check_octree_step(trial *test)
{
    /* clang-format off */
    static const char *const plain[] = {"octree.volume_reg", "300", NULL};
    static const char *const with_extras[] = {
        "octree.feature_bank", "true", "octree.appearance_size", "3",
        "octree.level_input", "true", "octree.direction_gain", "2",
        "octree.opacity_input", "feature", "octree.colour_input", "distance",
        "octree.level_mode", "progressive", "octree.opacity_reg", "0.01",
        "octree.sparse_adam", "true", "octree.use_absgrad", "true",
        "octree.camera_optimizer", "SO3xR3", NULL};
    /* clang-format on */
    expect_octree_step(test, test->variant ? with_extras : plain);
}

static void check_octree_bounds(trial *test)
{
    const double share = 0.03;
    workspace *space = test->space;
    octree_model *model =
        lend_octree(space, (const char *const[]){"octree.max_screen_size", "0.03", NULL});
    worked_step work = {.model = model};
    sample_unambiguous_scene(space, &work);
    const camera *cam = &work.scene.cam;
    upload_octree(space, &work.tree, cam, model);
    size_t width = model->rows.trained, first_bound = model->rows.scales + 3;
    const float *places = fetch_floats(space, &model->places, (size_t)ANCHORS * PLACE_WIDTH);
    const float *before = fetch_floats(space, &model->anchors.values, ANCHORS * width);
    octree_bound_sizes(model, cam);
    const float *after = fetch_floats(space, &model->anchors.values, ANCHORS * width);
    size_t changed = 0;
    for (size_t i = 0; i < ANCHORS * width; i++) {
        vec3 place = vec3_add(vec3_load(places + i / width * PLACE_WIDTH), model->host->origin);
        double distance = fmax(vec3_distance(place, cam->position), model->near_plane);
        double most = log(share * fmax(cam->width, cam->height) * distance / cam->fx);
        bool is_bound = i % width >= first_bound && i % width < first_bound + 3;
        expect_near(test, "bounded size", i, after[i], is_bound ? fmin(before[i], most) : before[i],
                    1e-5);
        changed += after[i] != before[i];
    }
    expect_between(test, "sizes that were too large", 0, (double)changed, 1, 3 * ANCHORS);
}

static const known_answer_check checks[] = {
    {"octree-step", check_octree_step, .variant = 0},
    {"octree-extras", check_octree_step, .variant = 1},
    {"octree-bounds", .run = check_octree_bounds},
    {"octree-batch", .run = check_octree_batch},
    {0},
};

static const check_need needs[] = {
    {.run = check_scan},
    {.run = check_sort},
    {.run = check_rows},
    {check_mlp, MLP_FUSED, WHEN("octree.mlp", "fused")},
    {check_mlp, MLP_CLBLAST, WHEN("octree.mlp", "clblast")},
    {check_robust, WHEN("octree.robust_loss", "true")},
    {check_compose, UNLESS("octree.sky", "off")},
    {check_compose, WHEN("octree.learn_exposure", "true")},
    {check_compose, WHEN("octree.learn_vignetting", "true")},
    {check_grid_picture, WHEN("octree.use_bilateral_grid", "true")},
    {check_grid_updates, WHEN("octree.use_bilateral_grid", "true")},
    {.run = check_octree_step},
    {check_octree_step, 1, WHEN("octree.feature_bank", "true")},
    {check_octree_step, 1, UNLESS("octree.appearance_size", "0")},
    {check_octree_bounds, UNLESS("octree.max_screen_size", "0")},
    {check_octree_batch, UNLESS("train.batch", "1")},
    {0},
};

const check_suite octree_selftest = {checks, needs};
