/* A whole training step of the splat method: picture, loss, every gradient, and the update. */
#include "base/random.h"
#include "methods/splat/selftest/worked_step.h"
#include "selftest/reference_ops.h"

#define STEP_SETTINGS \
    "splat.sh_degree_interval", "0", "splat.ssim_lambda", "0.25", "splat.background_color", "white"

#define LEAN_SETTINGS STEP_SETTINGS, "splat.sparse_adam", "true", "splat.sh_moments", "shared"

/* Between them, these take both sides of the update's branches. */
static const char *const dense_settings[] = {STEP_SETTINGS, NULL};
static const char *const lean_settings[] = {LEAN_SETTINGS, "splat.camera_optimizer", "SO3xR3",
                                            NULL};

static adam_params recipe_of(const splat_model *model, const worked_step *work, size_t array,
                             bool is_higher_harmonic)
{
    const splat_settings *settings = &model->settings;
    const double rates[STORED_ARRAYS] = {
        SCENE_RADIUS * splat_schedule_at(settings, &work->step).means_lr, settings->scales_lr,
        settings->quats_lr, settings->opacities_lr,
        is_higher_harmonic ? settings->features_rest_lr : settings->features_dc_lr};
    return adam_for_batch((adam_params){rates[array], settings->common.adam_beta1,
                                        settings->common.adam_beta2, settings->common.adam_eps},
                          work->views);
}

/* With shared moments, a higher harmonic has no momentum and the constant one's second moment. */
static void expect_shared_step(trial *test, size_t index, double change, double gradient,
                               double tolerance, double second, int64_t update,
                               const adam_params *recipe)
{
    double scale = recipe->rate / (1 - pow(recipe->beta1, (double)update)) /
                   sqrt(second / (1 - pow(recipe->beta2, (double)update)));
    expect_near(test, "step of a higher harmonic", index, change, -scale * gradient,
                scale * tolerance + 2e-7);
}

/* The change in a first moment shows the gradient that the device found. */
static void expect_row(trial *test, const worked_step *work, const splat_model *model, size_t array,
                       size_t splat, const array_copy *before, const array_copy *after)
{
    size_t width = work->stored.widths[array];
    size_t moments = moment_width(model, &work->stored, array);
    int64_t update = work->step.index / work->views + 1;
    bool is_reached = work->gradients[splat].tolerances[INPUT_OPACITY] > 0;
    double expected[3 * MOST_HARMONICS] = {0};
    double tolerance = row_gradient(work, array, splat, expected);
    for (size_t k = 0; k < width; k++) {
        size_t i = splat * width + k;
        size_t moment = splat * moments + k * moments / width;
        bool is_higher = array == STORED_SH && k % (width / 3);
        adam_params recipe = recipe_of(model, work, array, is_higher);
        adam_element old = {before->values[i], before->first_moments[moment],
                            before->second_moments[moment]};
        adam_element now = {after->values[i], after->first_moments[moment],
                            after->second_moments[moment]};
        if (model->settings.common.sparse_adam && !is_reached) {
            expect_equal(test, "value of an unseen splat", i, now.value, old.value);
        } else if (is_higher && moments < width) {
            expect_shared_step(test, i, now.value - old.value, expected[k], tolerance, now.second,
                               update, &recipe);
        } else {
            double gradient = (now.first - recipe.beta1 * old.first) / (1 - recipe.beta1);
            expect_near(test, gradient_names[array], i, gradient, expected[k], tolerance);
            expect_adam(test, i, now, old, gradient, update, &recipe);
        }
    }
}

static void expect_stats(trial *test, const worked_step *work, const float *stats)
{
    for (size_t i = 0; i < SPLATS; i++, stats += STATS_WIDTH) {
        const double *screen = work->gradients[i].values + GRADIENT_ABSOLUTE_SCREEN;
        const projected_splat *seen = &work->traced.seen[i];
        double gradient = work->views * hypot(screen[0] * WIDTH, screen[1] * HEIGHT) / 2;
        expect_near(test, "screen gradient", i, stats[STAT_GRADIENT_SUM], gradient,
                    2e-3 * gradient + 1e-7);
        expect_equal(test, "views", i, stats[STAT_VIEWS], work->views * seen->is_visible);
        expect_radius(test, i, roundf(stats[STAT_SCREEN_SIZE] * WIDTH), seen);
    }
}

static void check_with(trial *test, worked_step *work, const char *const *settings)
{
    workspace *space = test->space;
    splat_model *model = lend_model(space, &work->stored, settings);
    model->sh_degree_in_use = work->degree;
    sample_moments(space, model, &work->stored, MOMENT_SIZE);
    array_copy before[STORED_ARRAYS];
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        before[array] = fetch_array(space, model, &work->stored, array);

    /* The step must clear the screen sums that this leaves. */
    workspace_require(space, step_gradients(model->host, &work->step, &space->failure));
    train_on_views(space, model->host, (training_step[]){work->step, work->step}, work->views);
    expect_picture(test, fetch_pixels(space, &model->raster.picture, 4), &work->traced);
    double loss;
    workspace_require(space, loss_read_mean(&model->host->loss, true, &loss, &space->failure));
    expect_near(test, "loss", 0, loss, reference_loss(&work->pair, &worked_loss), 1e-5);

    for (size_t array = 0; array < STORED_ARRAYS; array++) {
        array_copy after = fetch_array(space, model, &work->stored, array);
        for (size_t splat = 0; splat < SPLATS; splat++)
            expect_row(test, work, model, array, splat, &before[array], &after);
    }
    expect_stats(test, work, fetch_floats(space, &model->stats, (size_t)SPLATS * STATS_WIDTH));
    if (imaging_refines_poses(&model->host->imaging))
        expect_camera_gradient(
            test, fetch_floats(space, &model->raster.gradients.camera, CAMERA_GRADIENT_WIDTH),
            work->gradients, SPLATS);
}

/* The variant is the degree of the harmonics. */
static void check_steps(trial *test, uint32_t views)
{
    worked_step work = {.degree = test->variant, .views = views};
    work_out_step(test->space, &work);
    check_with(test, &work, dense_settings);
    check_with(test, &work, lean_settings);
}

static void check_splat_step(trial *test)
{
    check_steps(test, 1);
}

static void check_splat_batch(trial *test)
{
    check_steps(test, 2);
}

#define MIN_PIXELS 0.4
#define MAX_THICKNESS 0.5
#define MAX_PIXELS (0.04 * WIDTH)
#define SH_DECAY 0.125

/* Takes a step from these sampling rates and from moments of zero, and fetches the result. */
static splat_model *step_from_rest(workspace *space, const worked_step *work,
                                   const char *const *settings, const float *sampling_rates,
                                   array_copy after[STORED_ARRAYS])
{
    splat_model *model = lend_model(space, &work->stored, settings);
    model->sh_degree_in_use = work->degree;
    if (sampling_rates)
        buffer_send(space->dev, &model->sampling_rates, 0, sampling_rates, SPLATS * sizeof(float));
    train_on_views(space, model->host, (training_step[]){work->step, work->step}, work->views);
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        after[array] = fetch_array(space, model, &work->stored, array);
    return model;
}

static void expect_bounded_sizes(trial *test, size_t splat, const float *unbounded,
                                 const float *bounded, double sampling_rate)
{
    size_t thinnest = 0;
    for (size_t k = 1; k < 3; k++)
        thinnest = unbounded[k] < unbounded[thinnest] ? k : thinnest;
    for (size_t k = 0; k < 3; k++) {
        double pixels = exp((double)unbounded[k]) * sampling_rate;
        double widest = fmin(fmax(0.45 * SCENE_RADIUS * sampling_rate, MAX_PIXELS / 2), MAX_PIXELS);
        pixels =
            fmin(fmax(pixels, MIN_PIXELS), k == thinnest ? fmin(MAX_THICKNESS, widest) : widest);
        expect_near(test, "bounded size", splat, bounded[k], log(pixels / sampling_rate), 1e-5);
    }
}

static void expect_bounded_harmonics(trial *test, size_t width, const double *before,
                                     const float *unbounded, const float *bounded, double decay)
{
    for (size_t k = 0; k < width; k++) {
        bool is_higher = k % (width / 3);
        double limit = is_higher ? 0.99 : 0.9 / SH_CONSTANT;
        double value = unbounded[k] - (is_higher ? decay * before[k] : 0);
        expect_near(test, "bounded harmonic", k, bounded[k], fmin(fmax(value, -limit), limit),
                    1e-6);
    }
}

/* A step with the bounds must differ from one without by just those. The variant is the batch. */
static void check_splat_bounds(trial *test)
{
    static const char *const unbounded_settings[] = {LEAN_SETTINGS, NULL};
    static const char *const bounded_settings[] = {LEAN_SETTINGS, "splat.filter_3d",
                                                   "0.16",        "splat.max_thickness",
                                                   "0.5",         "splat.max_screen_size",
                                                   "0.04",        "splat.means_lr_by_distance",
                                                   "true",        "splat.sh_decay",
                                                   "0.125",       "splat.bound_colours",
                                                   "true",        NULL};
    workspace *space = test->space;
    worked_step work = {.degree = 3, .views = test->variant};
    work_out_step(space, &work);
    const camera *cam = &work.scene.cam;
    /* Some colours are too bright. */
    for (size_t i = 0; i < SPLATS; i += 5)
        *stored_row(&work.stored, STORED_SH, i) = 3.5;
    float old_rates[SPLATS];
    for (size_t i = 0; i < SPLATS; i++)
        old_rates[i] = i % 3 ? 0 : (float)(cam->fx / 2);
    array_copy unbounded[STORED_ARRAYS], bounded[STORED_ARRAYS];
    step_from_rest(space, &work, unbounded_settings, NULL, unbounded);
    splat_model *model = step_from_rest(space, &work, bounded_settings, old_rates, bounded);
    const float *rates = fetch_floats(space, &model->sampling_rates, SPLATS);

    for (size_t i = 0; i < SPLATS; i++) {
        if (!(work.gradients[i].tolerances[INPUT_OPACITY] > 0)) {
            expect_equal(test, "sampling rate of an unseen splat", i, rates[i], old_rates[i]);
            continue;
        }
        const double *mean = stored_row(&work.stored, STORED_MEANS, i);
        double rate = fmax(old_rates[i], cam->fx / vec3_distance(vec3_of(mean), cam->position));
        expect_near(test, "sampling rate", i, rates[i], rate, 1e-5 * rate);
        for (size_t k = 3 * i; k < 3 * i + 3; k++)
            expect_near(test, "step of a mean", k, bounded[STORED_MEANS].values[k] - mean[k % 3],
                        (unbounded[STORED_MEANS].values[k] - mean[k % 3]) * cam->fx /
                            (rate * SCENE_RADIUS),
                        4e-6);
        expect_bounded_sizes(test, i, unbounded[STORED_SCALES].values + 3 * i,
                             bounded[STORED_SCALES].values + 3 * i, rate);
        size_t width = work.stored.widths[STORED_SH];
        expect_bounded_harmonics(test, width, stored_row(&work.stored, STORED_SH, i),
                                 unbounded[STORED_SH].values + i * width,
                                 bounded[STORED_SH].values + i * width,
                                 SH_DECAY * sqrt(work.views));
    }
}

/* The path leads through the splats. */
static void check_splat_path(trial *test)
{
    workspace *space = test->space;
    plain_scene scene = sample_scene(space, (scene_params){19, 13, SPLATS, .depth = {0.8, 5}});
    stored_splats stored = store_scene(&scene, 0);
    splat_model *model =
        lend_model(space, &stored, (const char *const[]){"splat.max_screen_size", "0.1", NULL});
    camera cam = scene.cam;
    cam.position = vec3_add_scaled(cam.position, cam.forward, 3);
    camera next = cam;
    next.position = vec3_add_scaled(cam.position, cam.forward, SCENE_RADIUS / 2);
    float old_rates[SPLATS];
    for (size_t i = 0; i < SPLATS; i++)
        old_rates[i] = i % 3 ? (float)(cam.fx / 4) : 0;
    buffer_send(space->dev, &model->sampling_rates, 0, old_rates, sizeof old_rates);
    splat_note_path(model, &cam, &next);
    const float *rates = fetch_floats(space, &model->sampling_rates, SPLATS);
    for (size_t i = 0; i < SPLATS; i++) {
        vec3 offset = vec3_sub(vec3_of(stored_row(&stored, STORED_MEANS, i)), cam.position);
        double along = fmin(fmax(vec3_dot(offset, cam.forward), 0), SCENE_RADIUS / 2);
        double distance = vec3_distance(offset, vec3_scale(cam.forward, along));
        double rate = old_rates[i] > 0 ? fmax(old_rates[i], 0.75 * cam.fx / distance) : 0;
        expect_near(test, "sampling rate", i, rates[i], rate, 1e-5 * rate);
    }
}

static void check_splat_dropout(trial *test)
{
    workspace *space = test->space;
    plain_scene scene = sample_scene(space, (scene_params){19, 13, 27, .depth = {0.8, 5}});
    stored_splats stored = store_scene(&scene, 0);
    splat_model *model =
        lend_model(space, &stored, (const char *const[]){"splat.dropout", "0.5", NULL});
    reference_activate(&stored, 0, &scene);
    training_step step = {.seed = 5, .training_views = 1};
    uint32_t key = gaussian_dropout(&model->settings.common, &step).key;
    for (size_t i = 0; i < scene.count; i++)
        if (random_uniform(key, i) < 0.5)
            scene.splats[i].inputs[INPUT_OPACITY] = 0;
    const planes *picture = splat_method.render(
        model, &(render_request){&scene.cam, scene.background, .step = &step}, &space->failure);
    workspace_require(space, picture);
    traced_picture traced = reference_trace(&scene);
    expect_picture(test, fetch_pixels(space, picture, 4), &traced);
}

/* So that the reference's tolerance for colours suits depths too. */
#define FARTHEST 2

/* The depth of a cropped model that lies far from zero. */
static void check_splat_depth(trial *test)
{
    const vec3 origin = {4e5, -5e6, 300};
    workspace *space = test->space;
    plain_scene scene = sample_scene(space, (scene_params){19, 13, 27, .depth = {0.8, FARTHEST}});
    stored_splats stored = store_scene(&scene, 0);
    splat_model *model = lend_model(space, &stored, (const char *const[]){NULL});
    reference_activate(&stored, 0, &scene);

    /* A box along the camera's axes, with three faces that cut through the view. */
    camera cam = scene.cam;
    cam.position = vec3_add(cam.position, origin);
    vec3 eye = {vec3_dot(cam.position, cam.right), vec3_dot(cam.position, cam.down),
                vec3_dot(cam.position, cam.forward)};
    crop_box crop = {vec3_add(eye, (vec3){-0.3, -9, 0}),
                     vec3_add(eye, (vec3){9, 0.25, 1.8}),
                     {cam.right, cam.down, cam.forward}};
    for (size_t i = 0; i < scene.count; i++) {
        double *inputs = scene.splats[i].inputs;
        vec3 mean = {inputs[INPUT_MEAN], inputs[INPUT_MEAN + 1], inputs[INPUT_MEAN + 2]};
        vec3 sight = vec3_sub(mean, scene.cam.position);
        double depth = vec3_dot(sight, cam.forward);
        inputs[INPUT_EXTRA] = depth;
        if (vec3_dot(sight, cam.right) < -0.3 || vec3_dot(sight, cam.down) > 0.25 || depth > 1.8)
            inputs[INPUT_OPACITY] = 0;
    }

    model->host->origin = origin;
    render_request request = {&cam, scene.background, .wants_depth = true, .crop = &crop};
    const planes *picture = splat_method.render(model, &request, &space->failure);
    workspace_require(space, picture);
    scene.extra_channels = 1;
    traced_picture traced = reference_trace(&scene);
    expect_between(test, "splats in the box", 0, (double)traced.visible, 3,
                   (double)scene.count - 5);
    expect_picture(test, fetch_pixels(space, picture, FIRST_EXTRA_PLANE + 1), &traced);
}

/* The camera's motion changes the planes too. */
static void add_motion_of_plane(const plain_splat *splat, const camera *cam, splat_gradient *sum)
{
    for (size_t input = INPUT_CAMERA_MOTION; input < INPUTS; input++) {
        plain_splat moved = *splat;
        double above[PLANE_CHANNELS], below[PLANE_CHANNELS];
        moved.inputs[input] = NUDGE;
        reference_plane(&moved, cam, above);
        moved.inputs[input] = -NUDGE;
        reference_plane(&moved, cam, below);
        for (size_t k = 0; k < PLANE_CHANNELS; k++) {
            double slope = (above[k] - below[k]) / (2 * NUDGE);
            sum->values[input] += slope * sum->values[INPUT_EXTRA + k];
            sum->tolerances[input] += fabs(slope) * sum->tolerances[INPUT_EXTRA + k];
        }
    }
}

static void expect_median_depth(trial *test, const worked_step *work, splat_model *model)
{
    render_request request = {&work->scene.cam, .wants_depth = true, .wants_median = true};
    const planes *picture = splat_method.render(model, &request, &test->space->failure);
    workspace_require(test->space, picture);
    const float *pixels = fetch_pixels(test->space, picture, FIRST_EXTRA_PLANE + 1);
    for (size_t i = 0; i < work->traced.pixel_count; i++)
        expect_near(test, "median depth", i,
                    pixels[(FIRST_EXTRA_PLANE + 1) * i + FIRST_EXTRA_PLANE],
                    reference_median_depth(&work->traced, i), 2e-3);
}

/* Draws the planes, and updates by a given gradient in place of a loss's. */
static void step_with_planes(workspace *space, const worked_step *work, splat_model *model,
                             const planes *gradient)
{
    training_step view = work->step;
    view.batch = work->views;
    planes own = model->host->loss.d_picture;
    for (view.slot = 0; view.slot < work->views; view.slot++) {
        render_request request = {&work->scene.cam, work->scene.background, .step = &view,
                                  .wants_planes = true};
        uint32_t rows;
        workspace_require(space, splat_method.render(model, &request, &space->failure));
        model->host->loss.d_picture = *gradient;
        splat_method.backward(model, &view);
        model->host->loss.d_picture = own;
        if (work->views > 1) {
            workspace_require(space, splat_batches.pack(model, &view, &rows, &space->failure));
            splat_batches.add(model, &view, rows);
        }
    }
    view.slot = 0;
    splat_method.update(model, &view);
}

/* The splats' planes: their picture, the median depth, and gradients. The variant is the batch. */
static void check_splat_planes(trial *test)
{
    workspace *space = test->space;
    worked_step work = {.degree = 3, .views = test->variant};
    work_out_step(space, &work);
    plain_scene *scene = &work.scene;
    scene->extra_channels = PLANE_CHANNELS;
    scene->weighs_all_planes = true;
    for (size_t i = 0; i < SPLATS; i++)
        reference_plane(&scene->splats[i], &scene->cam, scene->splats[i].inputs + INPUT_EXTRA);
    const double *weights = sample_weights(scene);
    splat_gradient *gradients = reference_backward(&work.traced, weights);
    for (size_t i = 0; i < SPLATS; i++)
        add_motion_of_plane(&scene->splats[i], &scene->cam, &gradients[i]);
    work.gradients = gradients;

    splat_model *model = lend_model(space, &work.stored, lean_settings);
    model->sh_degree_in_use = work.degree;
    expect_median_depth(test, &work, model);
    sample_moments(space, model, &work.stored, MOMENT_SIZE);
    array_copy before[STORED_ARRAYS];
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        before[array] = fetch_array(space, model, &work.stored, array);
    uint32_t channels = FIRST_EXTRA_PLANE + PLANE_CHANNELS;
    step_with_planes(space, &work, model, lend_channels(space, weights, WIDTH, HEIGHT, channels));
    expect_picture(test, fetch_pixels(space, &model->raster.picture, channels), &work.traced);
    for (size_t array = 0; array < STORED_ARRAYS; array++) {
        array_copy after = fetch_array(space, model, &work.stored, array);
        for (size_t splat = 0; splat < SPLATS; splat++)
            expect_row(test, &work, model, array, splat, &before[array], &after);
    }
    expect_camera_gradient(
        test, fetch_floats(space, &model->raster.gradients.camera, CAMERA_GRADIENT_WIDTH),
        gradients, SPLATS);
}

static const known_answer_check checks[] = {
    {"splat-step-degree-0", check_splat_step, .variant = 0},
    {"splat-step-degree-1", check_splat_step, .variant = 1},
    {"splat-step-degree-2", check_splat_step, .variant = 2},
    {"splat-step-degree-3", check_splat_step, .variant = 3},
    {"splat-batch", check_splat_batch, .variant = 3},
    {"splat-bounds", check_splat_bounds, .variant = 1},
    {"splat-bounds-of-a-batch", check_splat_bounds, .variant = 2},
    {"splat-path", .run = check_splat_path},
    {"splat-dropout", .run = check_splat_dropout},
    {"splat-depth", .run = check_splat_depth},
    {"splat-planes", check_splat_planes, 1, trains_surface},
    {"splat-planes-of-a-batch", check_splat_planes, .variant = 2},
    {"splat-rasteriser", check_splat_rasteriser, .variant = 3},
    {"splat-growth", .run = check_splat_growth},
    {"splat-mcmc", .run = check_splat_mcmc},
    {0},
};

static const check_need needs[] = {
    {.run = check_scan},
    {.run = check_sort},
    {check_robust, WHEN("splat.robust_loss", "true")},
    {check_compose, UNLESS("splat.sky", "off")},
    {check_compose, WHEN("splat.learn_exposure", "true")},
    {check_compose, WHEN("splat.learn_vignetting", "true")},
    {check_grid_picture, WHEN("splat.use_bilateral_grid", "true")},
    {check_grid_updates, WHEN("splat.use_bilateral_grid", "true")},
    {check_splat_step, 0, WHEN("splat.sh_degree", "0")},
    {check_splat_step, 1, WHEN("splat.sh_degree", "1")},
    {check_splat_step, 2, WHEN("splat.sh_degree", "2")},
    {check_splat_step, 3, WHEN("splat.sh_degree", "3")},
    {check_splat_bounds, 1, UNLESS("splat.max_screen_size", "0")},
    {check_splat_path, UNLESS("splat.max_screen_size", "0")},
    {check_raster_narrow_filter, UNLESS("splat.filter_size", "0.3")},
    {check_splat_growth, WHEN("splat.strategy", "default")},
    {check_splat_mcmc, WHEN("splat.strategy", "mcmc")},
    {check_splat_batch, 3, UNLESS("train.batch", "1")},
    {0},
};

const check_suite splat_selftest = {checks, needs};
