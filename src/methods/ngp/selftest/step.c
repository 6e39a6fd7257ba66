/* The gradients of a step of Instant-NGP. Each is held to a difference of the whole loss. */
#include "base/random.h"
#include "methods/ngp/selftest/reference.h"
#include "selftest/sample_method.h"

#include <string.h>

typedef struct worked_step {
    ngp_model *model;
    plain_field field;
    photo_set *set;
    pose_delta deltas[RAY_PHOTOS];
    double *codes;
    posed_photo photos[RAY_PHOTOS];
    training_step step;
    traced_ray *rays;
    const ray *finished; /* as the device left them */
} worked_step;

/* Not the step's own order, so that a mix-up of the two shows. */
static uint32_t place_of(size_t photo)
{
    return (uint32_t)(photo + 1) % RAY_PHOTOS;
}

static vec3 sample_nudge(workspace *space)
{
    const double *parts = sample_reals(space, 3, -0.05, 0.05);
    return (vec3){parts[0], parts[1], parts[2]};
}

/* As if training had already learnt something of each, where the settings let it. */
static void sample_photos(workspace *space, worked_step *work)
{
    ngp_model *model = work->model;
    size_t size = (size_t)model->settings.appearance_size;
    work->set = sample_photo_set(space);
    work->codes = sample_reals(space, RAY_PHOTOS * size, -1, 1);
    for (size_t i = 0; i < RAY_PHOTOS; i++) {
        uint32_t place = place_of(i);
        double *gains = work->set->log_gains[i];
        work->photos[i] = (posed_photo){place, &work->set->lenses[i], &work->set->photos[i]};
        if (model->host->imaging.poses) {
            work->deltas[i].translation = sample_nudge(space);
            work->deltas[i].rotation = sample_nudge(space);
            ((photo_pose *)model->host->imaging.poses)[place].delta = work->deltas[i];
        }
        if (model->settings.corrections.learn_exposure)
            memcpy(((photo_record *)model->host->imaging.records)[place].log_gains, gains,
                   3 * sizeof *gains);
        else
            memset(gains, 0, 3 * sizeof *gains);
        for (size_t k = 0; k < size; k++)
            ((double *)model->host->imaging.codes)[place * size + k] = work->codes[i * size + k];
    }
}

static plain_ray line_through(const worked_step *work, ray_pixel pixel)
{
    const ngp_settings *settings = &work->model->settings;
    camera cam = pose_apply(
        &work->set->lenses[pixel.camera], work->deltas[pixel.camera],
        (pose_space){SCENE_RADIUS, settings->corrections.camera_optimizer == CAMERA_OPTIMIZER_SE3});
    ray_region region = {
        SAMPLE_SPACE, .bounds = {(float)ngp_box_scale(settings) / 2, (float)settings->near_plane}};
    return reference_cast(&cam, pixel.x, pixel.y, &region);
}

static double *code_of(const worked_step *work, size_t photo)
{
    return work->codes + photo * (size_t)work->model->settings.appearance_size;
}

/* The samples keep their distances and boosts, as the device's gradients take them to. */
static double sum_losses(worked_step *work, bool with_penalties)
{
    const ngp_settings *settings = &work->model->settings;
    const ray_batch *batch = &work->model->host->rays;
    ray_loss rules = {(float)settings->huber_delta,
                      with_penalties ? (float)settings->distortion_lambda : 0,
                      .grey = settings->background_color == BACKGROUND_RANDOM
                                  ? -1.0F
                                  : (float)(settings->background_color == BACKGROUND_WHITE)};
    uint64_t key = random_key(work->step.seed, work->step.views_seen, "background");
    double sum = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (work->finished[i].is_dropped)
            continue;
        traced_ray *traced = &work->rays[i];
        ray_pixel pixel = batch->sent_pixels[i];
        ray_target target = {pixel, work->set->log_gains[pixel.camera], key, i, NULL};
        traced->line = line_through(work, pixel);
        double penalty = reference_shade(&work->field, traced, code_of(work, pixel.camera));
        sum += reference_ray_loss(traced->samples, traced->count, &target, rules) +
               (with_penalties ? penalty * batch->count : 0);
    }
    return sum;
}

static double whole_loss(void *work)
{
    return sum_losses(work, true);
}

/* A batch is of use only if rounding can reverse nothing in it. */
static bool trace_clear_batch(workspace *space, worked_step *work)
{
    const ray_batch *batch = &work->model->host->rays;
    workspace_require(space, step_cast_rays(work->model->host, &work->step, &space->failure) &&
                                 device_wait(space->dev, &space->failure));
    uint64_t key = random_key(work->step.seed, work->step.views_seen, "rays");
    bool is_doubtful = work->field.met_kink = false;
    for (size_t i = 0; i < batch->count; i++) {
        ray_pixel pixel = batch->sent_pixels[i];
        work->rays[i] = reference_trace_ray(&work->field, line_through(work, pixel),
                                            code_of(work, pixel.camera), random_uniform(key, 2 * i),
                                            random_uniform(key, 2 * i + 1));
        is_doubtful |= work->rays[i].is_doubtful;
    }
    return !is_doubtful && !work->field.met_kink;
}

static void expect_samples(trial *test, const worked_step *work)
{
    const ngp_scratch *scratch = &work->model->work;
    const field_rows *rows = &work->model->rows;
    const kept_sample *kept =
        fetch_bytes(test->space, &scratch->samples.kept, scratch->samples.kept.size);
    const float *table = fetch_bytes(test->space, &scratch->kept, scratch->kept.size);
    expect_between(test, "kept samples", 0, scratch->kept_count, MLP_BLOCK + 1, UINT32_MAX);
    for (size_t i = 0; i < work->model->host->rays.count; i++) {
        if (work->finished[i].is_dropped)
            continue;
        uint32_t at = work->finished[i].last_kept;
        for (size_t k = work->rays[i].count; k-- > 0;) {
            const plain_sample *sample = &work->rays[i].samples[k];
            if (sample->boost == 0)
                continue;
            if (!expect_equal(test, "has its samples", i, at < scratch->kept_count, true))
                return;
            const float *own = table + mlp_table_index(rows->height, 0, at);
            expect_near(test, "distance", at, own[(size_t)SAMPLE_DISTANCE * MLP_BLOCK],
                        sample->distance, 2e-5);
            expect_near(test, "weight", at, kept[at].weight, sample->weight, 2e-5);
            for (size_t channel = 0; channel < 3; channel++)
                expect_near(test, "colour", at, own[(rows->colour + channel) * MLP_BLOCK],
                            sample->colour[channel], 2e-5);
            at = kept[at].previous;
        }
        expect_equal(test, "has its samples", i, at == NO_SAMPLE, true);
    }
}

/* Compares one in `stride` of them. */
static void expect_slopes(trial *test, worked_step *work, const char *quantity,
                          const double *gradients, double *values, size_t count, size_t stride)
{
    double *slopes = lend_memory(test->space, count, sizeof *slopes), largest = 0;
    for (size_t i = 0; i < count; i += stride) {
        slopes[i] = reference_slope(whole_loss, work, &values[i]);
        largest = fmax(largest, fabs(slopes[i]));
    }
    expect_between(test, "largest gradient", 0, largest, 1e-4, 1e3);
    for (size_t i = 0; i < count; i += stride)
        expect_near(test, quantity, i, gradients[i], slopes[i], 2e-4 * largest);
}

static void expect_field_gradients(trial *test, worked_step *work, size_t stride)
{
    static const char *const names[] = {[DENSITY_NETWORK] = "gradient by the density network",
                                        [RADIANCE_NETWORK] = "gradient by the colour network"};
    const ngp_model *model = work->model;
    expect_slopes(
        test, work, "gradient by the table",
        fetch_grid_sums(test->space, &model->table.sums, table_length(model), NGP_GRADIENT_UNITS),
        work->field.entries, table_length(model), stride);
    for (size_t id = 0; id < NGP_NETWORKS; id++) {
        size_t count = mlp_weight_count(model->shapes[id]);
        const float *sums = fetch_floats(test->space, &model->networks[id].sums, count);
        double *gradients = lend_memory(test->space, count, sizeof *gradients);
        for (size_t i = 0; i < count; i++)
            gradients[i] = sums[i];
        expect_slopes(test, work, names[id], gradients, work->field.networks[id].weights, count,
                      stride);
    }
}

/* Moments start at zero, so the first shows the mean gradient of a photo's rays. */
static void expect_moments(trial *test, worked_step *work, const char *quantity,
                           const double *moments, double rays, double *values, size_t count)
{
    double *gradients = lend_memory(test->space, count, sizeof *gradients);
    for (size_t i = 0; i < count; i++)
        gradients[i] = rays * moments[2 * i] / (1 - work->model->settings.adam_beta1);
    expect_slopes(test, work, quantity, gradients, values, count, 1);
}

static void expect_vector(trial *test, worked_step *work, const char *quantity, vec3 gradient,
                          vec3 *value)
{
    vec3 slope;
    slope.x = reference_slope(whole_loss, work, &value->x);
    slope.y = reference_slope(whole_loss, work, &value->y);
    slope.z = reference_slope(whole_loss, work, &value->z);
    expect_near(test, quantity, 0, vec3_length(vec3_sub(gradient, slope)) / vec3_length(slope), 0,
                2e-4);
}

static void expect_photo_gradients(trial *test, worked_step *work, size_t photo)
{
    const ngp_model *model = work->model;
    const photo_record *record =
        (const photo_record *)model->host->imaging.records + place_of(photo);
    const uint32_t *starts = model->host->rays.sent_starts;
    size_t size = (size_t)model->settings.appearance_size;
    double rays = starts[photo + 1] - starts[photo];
    if (size)
        expect_moments(test, work, "gradient by a code",
                       (const double *)model->host->imaging.code_moments +
                           2 * size * place_of(photo),
                       rays, code_of(work, photo), size);
    if (model->settings.corrections.learn_exposure)
        expect_moments(test, work, "gradient by a gain", record->gain_moments, rays,
                       work->set->log_gains[photo], 3);
    if (!model->host->imaging.poses)
        return;
    expect_vector(test, work, "gradient by a shift",
                  vec3_scale(record->pose_gradient.translation, rays),
                  &work->deltas[photo].translation);
    expect_vector(test, work, "gradient by a turn",
                  vec3_scale(record->pose_gradient.rotation, rays), &work->deltas[photo].rotation);
}

/* A step must not count on zeros where earlier ones have worked. */
static void reserve_used_scratch(workspace *space, ngp_model *model)
{
    ngp_scratch *scratch = &model->work;
    uint32_t room = ngp_training_room(&model->settings);
    ngp_reserve(model, room);
    buffer_reserve(space->dev, &model->host->rays.by_ray,
                   ngp_most_rays(room) * sizeof(float) *
                       (BY_CODE + (size_t)model->settings.appearance_size));
    buffer *const all[] = {&scratch->marched, &scratch->kept, &model->host->rays.by_ray};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        size_t count = all[i]->size / sizeof(float);
        send_floats(space, all[i], 0, sample_reals(space, count, 0.25, 1), count);
    }
}

void expect_ngp_step(trial *test, const ngp_step_case *wanted)
{
    workspace *space = test->space;
    ngp_model *model = lend_ngp(space, wanted->settings);
    uint32_t rays = wanted->rays;
    worked_step work = {model, sample_field(space, model, TRAINED_WEIGHTS),
                        .rays = lend_memory(space, rays, sizeof(traced_ray))};
    sample_photos(space, &work);
    work.step = (training_step){.index = model->settings.corrections.camera_opt_from,
                                .scene_radius = SCENE_RADIUS,
                                .photos = work.photos,
                                .photo_count = RAY_PHOTOS};
    model->ray_count = rays;
    reserve_used_scratch(space, model);
    while (!trace_clear_batch(space, &work))
        work.step.seed++;

    double loss;
    workspace_require(space, step_gradients(model->host, &work.step, &space->failure) &&
                                 loss_read_mean(&model->host->loss, true, &loss, &space->failure));
    work.finished = fetch_rays(space, &model->host->rays);
    uint32_t cut = 0;
    for (size_t i = 0; i < rays; i++)
        cut += work.finished[i].is_dropped;
    expect_equal(test, "overflows", 0, cut > 0, wanted->overflows);
    expect_near(test, "loss", 0, loss, sum_losses(&work, false) / rays, 1e-5);
    expect_samples(test, &work);
    expect_field_gradients(test, &work, wanted->stride);
    if (!model->host->imaging.records)
        return;
    step_update_corrections(model->host, &work.step);
    for (size_t photo = 0; photo < RAY_PHOTOS; photo++)
        expect_photo_gradients(test, &work, photo);
}

static void check_ngp_step(trial *test)
{
    /* clang-format off */
    static const char *const settings[] = {
        "ngp.appearance_size", "2", "ngp.learn_exposure", "true", "ngp.camera_optimizer", "SO3xR3",
        "ngp.stop_transmittance", "0.1", "ngp.thinning", "0.05", "ngp.distortion_lambda", "0.125",
        "ngp.density_lift", "0.0005", "ngp.near_penalty", "0.001", "ngp.near_distance", "0.5", NULL};
    /* clang-format on */
    expect_ngp_step(test, &(ngp_step_case){settings, .rays = 22, .stride = 5});
}

static const known_answer_check checks[] = {
    {"ngp-occupancy", .run = check_ngp_occupancy},
    {"ngp-step", .run = check_ngp_step},
    {"ngp-update", .run = check_ngp_update},
    {0},
};

static const check_need needs[] = {
    {.run = check_scan},
    {check_mlp, MLP_FUSED, WHEN("ngp.mlp", "fused")},
    {check_mlp, MLP_CLBLAST, WHEN("ngp.mlp", "clblast")},
    {.run = check_rays_cast},
    {.run = check_rays_composite},
    {.run = check_ngp_occupancy},
    {.run = check_ngp_step},
    {.run = check_ngp_update},
    {0},
};

const check_suite ngp_selftest = {checks, needs};
