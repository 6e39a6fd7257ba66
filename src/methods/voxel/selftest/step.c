/*
 * A step of Plenoxels. No gradient is ever stored, but the first update shows each: its square is
 * the mean square, and the value moves against it. They are held to differences of the loss.
 */
#include "base/random.h"
#include "methods/voxel/selftest/reference.h"
#include "selftest/sample_method.h"

#include <string.h>

#define RMSPROP_EPSILON 1e-8

typedef struct worked_step {
    voxel_sample *sample;
    voxel_ray *rays;
    uint32_t ray_count;
    uint64_t background_key;
} worked_step;

enum {
    OF_COLOUR,
    OF_DENSITY,
    VALUE_KINDS,
};

/* The voxels, or the texels. */
typedef struct trained_part {
    const char *names[VALUE_KINDS];
    plain_lattice *lattice;
    buffer *values, *squares;
    double rates[VALUE_KINDS], smoothing[VALUE_KINDS]; /* the weights of total variation */
    uint64_t smoothing_key;
    uint32_t rows;
    const uint32_t *cells; /* NULL if rows are points */
    double harmonic_share; /* of the rate */

    uint64_t *rays_at; /* for each point, a bit for each ray that reads it */
    uint32_t first_smoothed, smoothed_count;
    double *gradients; /* the device's */
} trained_part;

static size_t point_of_row(const trained_part *part, size_t row)
{
    return part->cells ? point_of_cell(part->lattice, part->cells[row]) : row;
}

static size_t kind_of(const trained_part *part, size_t index)
{
    return (index + 1) % part->lattice->width ? OF_COLOUR : OF_DENSITY;
}

static bool is_smoothed(const trained_part *part, size_t row)
{
    return (row + part->rows - part->first_smoothed) % part->rows < part->smoothed_count;
}

static double rate_at(const voxel_sample *sample, double first, double last)
{
    double done = (double)sample->step.index / (double)sample->scene.settings.lr_steps;
    return first * pow(last / first, done);
}

static trained_part voxels_of(workspace *space, voxel_sample *sample)
{
    voxel_model *model = sample->model;
    const voxel_settings *settings = &model->settings;
    double warmed = (double)sample->step.index / (double)settings->density_warmup;
    double left = sample->scene.has_grid ? pow(settings->tv_decay, (double)model->stage) : 0;
    return (trained_part){
        {"gradient by a harmonic", "gradient by a density"},
        &sample->scene.grid,
        &model->voxels,
        &model->voxel_squares,
        {rate_at(sample, settings->colour_lr, settings->colour_lr_final),
         rate_at(sample, settings->density_lr, settings->density_lr_final) *
             (0.01 + 0.99 * sin(M_PI / 2 * warmed)) *
             (settings->scale_density_lr ? model->lattice.z / 256.0 : 1)},
        {left * settings->tv_colour, left * settings->tv_density},
        random_key(sample->step.seed, sample->step.views_seen, "smoothing"),
        model->host->registry.rows,
        .cells = fetch_bytes(space, &model->cells, model->host->registry.rows * sizeof(uint32_t)),
        .harmonic_share = settings->harmonic_lr_share,
    };
}

static trained_part texels_of(voxel_sample *sample, const trained_part *voxels)
{
    voxel_model *model = sample->model;
    const voxel_settings *settings = &model->settings;
    return (trained_part){
        {"gradient by a texel's colour", "gradient by a texel's density"},
        &sample->scene.spheres,
        &model->texels,
        &model->texel_squares,
        {rate_at(sample, settings->sphere_colour_lr, settings->sphere_colour_lr_final),
         rate_at(sample, settings->sphere_density_lr, settings->sphere_density_lr_final)},
        {settings->sphere_tv_colour, settings->sphere_tv_density},
        random_key(voxels->smoothing_key, 0, "spheres"),
        .rows = (uint32_t)point_count(&sample->scene.spheres),
    };
}

static void find_touched(workspace *space, const worked_step *work, trained_part *part)
{
    part->rays_at = lend_memory(space, point_count(part->lattice), sizeof *part->rays_at);
    for (size_t i = 0; i < work->ray_count; i++) {
        const voxel_ray *traced = &work->rays[i];
        for (const voxel_stop *stop = traced->stops; stop < traced->stops + traced->count; stop++)
            for (size_t k = 0; k < LATTICE_CORNERS && stop->lattice == part->lattice; k++)
                part->rays_at[stop->cell.points[k]] |= UINT64_C(1) << i;
    }
    part->first_smoothed = random_below(part->smoothing_key, 0, part->rows);
    if (part->smoothing[OF_COLOUR] > 0 || part->smoothing[OF_DENSITY] > 0)
        part->smoothed_count = (uint32_t)ceil(work->sample->scene.settings.tv_share * part->rows);
}

static voxel_ray_loss loss_of_ray(const worked_step *work, size_t index)
{
    return reference_voxel_loss(&work->sample->scene, &work->rays[index],
                                work->sample->model->host->rays.sent_pixels[index],
                                work->background_key, index);
}

typedef struct nudged_value {
    const worked_step *work;
    const trained_part *part;
    size_t point, column;
    bool is_smoothed;
} nudged_value;

/* The ray's share of the step's loss. */
static double whole_loss_of_ray(const worked_step *work, size_t index)
{
    const voxel_settings *settings = &work->sample->scene.settings;
    voxel_ray_loss loss = loss_of_ray(work, index);
    return (loss.error + settings->beta_lambda * loss.beta +
            settings->distortion_lambda * loss.distortion +
            settings->sparsity_lambda * (double)settings->batch_rays * loss.sparsity) /
           work->ray_count;
}

/* Without the terms that are too far off to depend on the value. */
static double loss_around(void *context)
{
    const nudged_value *own = context;
    const trained_part *part = own->part;
    double sum = 0;
    for (size_t i = 0; i < own->work->ray_count; i++)
        if (part->rays_at[own->point] >> i & 1)
            sum += whole_loss_of_ray(own->work, i);
    if (own->is_smoothed)
        sum += part->smoothing[kind_of(part, own->column)] * part->rows / part->smoothed_count *
               reference_variation_near(part->lattice, own->point, own->column) /
               (double)points_in_cascade(part->lattice);
    return sum;
}

static void read_gradients(workspace *space, trained_part *part)
{
    size_t width = part->lattice->width, count = part->rows * width;
    const float *values = fetch_floats(space, part->values, count);
    const float *squares = fetch_floats(space, part->squares, count);
    part->gradients = lend_memory(space, count, sizeof *part->gradients);
    for (size_t i = 0; i < count; i++) {
        double before = values_at(part->lattice, point_of_row(part, i / width))[i % width];
        part->gradients[i] = copysign(sqrt((double)squares[i]), before - values[i]);
    }
}

/* Compares every density's, and one in `stride` of the others. */
static void expect_gradients(trial *test, const worked_step *work, const trained_part *part,
                             size_t stride)
{
    size_t width = part->lattice->width, count = part->rows * width;
    double *slopes = lend_memory(test->space, count, sizeof *slopes), largest[VALUE_KINDS] = {0};
    for (size_t i = 0; i < count; i++) {
        if (i % stride && kind_of(part, i) == OF_COLOUR)
            continue;
        nudged_value own = {work, part, point_of_row(part, i / width), i % width,
                            is_smoothed(part, i / width)};
        slopes[i] =
            reference_slope(loss_around, &own, values_at(part->lattice, own.point) + own.column);
        largest[kind_of(part, i)] = fmax(largest[kind_of(part, i)], fabs(slopes[i]));
    }
    for (size_t i = 0; i < count; i++)
        if (i % stride == 0 || kind_of(part, i) == OF_DENSITY)
            expect_near(test, part->names[kind_of(part, i)], i, part->gradients[i], slopes[i],
                        2e-4 * largest[kind_of(part, i)]);
    for (size_t kind = 0; kind < VALUE_KINDS && (!part->cells || work->sample->scene.has_grid);
         kind++)
        expect_between(test, "largest gradient", kind, largest[kind], 1e-5, 1e3);
}

typedef struct moved_ray {
    const worked_step *work;
    size_t index;
    double motion[6]; /* a translation and a rotation */
} moved_ray;

static double loss_of_moved_ray(void *context)
{
    const moved_ray *own = context;
    const double *by = own->motion;
    reference_voxel_move(&own->work->sample->scene, &own->work->rays[own->index],
                         (vec3){by[0], by[1], by[2]}, (vec3){by[3], by[4], by[5]});
    return whole_loss_of_ray(own->work, own->index);
}

static void expect_photo_gradients(trial *test, const worked_step *work)
{
    static const char *const names[] = {"gradient by a gain", "gradient by a translation",
                                        "gradient by a rotation"};
    size_t count = (size_t)work->ray_count * BY_CODE;
    const float *found = fetch_floats(test->space, &work->sample->model->host->rays.by_ray, count);
    double *slopes = lend_memory(test->space, count, sizeof *slopes), largest[3] = {0};
    for (size_t i = 0; i < count; i++) {
        moved_ray own = {work, .index = i / BY_CODE};
        size_t column = i % BY_CODE;
        if (column >= BY_VIGNETTE)
            continue;
        double *value = column < BY_TRANSLATION ? &work->rays[own.index].log_gains[column]
                                                : &own.motion[column - BY_TRANSLATION];
        slopes[i] = reference_slope(loss_of_moved_ray, &own, value);
        largest[column / 3] = fmax(largest[column / 3], fabs(slopes[i]));
        loss_of_moved_ray(&own); /* puts the stops back */
    }
    for (size_t i = 0; i < count; i++)
        if (i % BY_CODE < BY_VIGNETTE)
            expect_near(test, names[i % BY_CODE / 3], i, found[i], slopes[i],
                        2e-4 * largest[i % BY_CODE / 3]);
    for (size_t kind = 0; kind < 3; kind++)
        expect_between(test, "largest gradient", kind, largest[kind], 1e-5, 1e3);
}

/* A part before an update. */
typedef struct old_part {
    const float *values;
    double *squares;
} old_part;

static old_part give_history(workspace *space, const trained_part *part)
{
    size_t count = part->rows * part->lattice->width;
    old_part old = {fetch_floats(space, part->values, count),
                    lend_memory(space, count, sizeof *old.squares)};
    for (size_t i = 0; i < count; i++)
        old.squares[i] = i % 5 ? sample_size(space, 1e-16, 1e-2) : 0;
    send_floats(space, part->squares, 0, old.squares, count);
    return old;
}

static void expect_rmsprop(trial *test, const trained_part *part, old_part old, double beta)
{
    size_t width = part->lattice->width, count = part->rows * width;
    const float *values = fetch_floats(test->space, part->values, count);
    const float *squares = fetch_floats(test->space, part->squares, count);
    for (size_t i = 0; i < count; i++) {
        if (!part->rays_at[point_of_row(part, i / width)] && !is_smoothed(part, i / width)) {
            expect_equal(test, "untouched value", i, values[i], old.values[i]);
            expect_equal(test, "untouched mean square", i, squares[i], old.squares[i]);
            continue;
        }
        double gradient = part->gradients[i], square = gradient * gradient;
        if (old.squares[i] > 0)
            square = beta * old.squares[i] + (1 - beta) * square;
        double move = part->rates[kind_of(part, i)] * gradient / (sqrt(square) + RMSPROP_EPSILON);
        if (width == VOXEL_FLOATS && i % width < VOXEL_BASE)
            move *= part->harmonic_share;
        expect_near(test, "mean square", i, squares[i], square, 4e-6 * square);
        expect_near(test, "updated value", i, values[i], old.values[i] - move,
                    4e-6 * (fabs(move) + fabsf(old.values[i])));
    }
}

/* Rays read the densities from a copy. */
static void expect_copied_densities(trial *test, const voxel_model *model)
{
    size_t rows = model->host->registry.rows;
    const float *voxels = fetch_floats(test->space, &model->voxels, rows * VOXEL_FLOATS);
    const float *copies = fetch_floats(test->space, &model->work.densities, rows + 1);
    for (size_t i = 0; i <= rows; i++)
        expect_equal(test, "copy of a density", i, copies[i], i ? voxels[i * VOXEL_FLOATS - 1] : 0);
}

/* A batch is of use only if rounding can reverse nothing in it. */
static bool trace_clear_batch(workspace *space, worked_step *work, double *loss)
{
    voxel_sample *sample = work->sample;
    const training_step *step = &sample->step;
    sample->model->ray_count = work->ray_count;
    workspace_require(space,
                      step_gradients(sample->model->host, step, &space->failure) &&
                          loss_read_mean(&sample->model->host->loss, true, loss, &space->failure));
    workspace_require(
        space, sample->model->host->rays.count == work->ray_count ||
                   FAIL(&space->failure, MOTE_ERROR_DEVICE, "a few rays touched too many voxels"));
    work->background_key = random_key(step->seed, step->views_seen, "background");
    uint64_t key = random_key(step->seed, step->views_seen, "rays");
    for (size_t i = 0; i < work->ray_count; i++) {
        ray_pixel pixel = sample->model->host->rays.sent_pixels[i];
        work->rays[i] = reference_voxel_ray(
            &sample->scene, &sample->set->lenses[pixel.camera], pixel.x, pixel.y, NULL,
            sample->scene.settings.jitter ? random_uniform(key, 2 * i) : 0.5);
        if (sample->scene.settings.corrections.learn_exposure)
            memcpy(work->rays[i].log_gains, sample->set->log_gains[pixel.camera],
                   sizeof(double[3]));
        if (work->rays[i].is_doubtful || work->rays[i].met_kink)
            return false;
    }
    return true;
}

void expect_voxel_step(trial *test, const voxel_step_case *wanted)
{
    workspace *space = test->space;
    voxel_sample *sample = sample_voxels(space, wanted->settings, SMALL_LATTICE, 0.7);
    voxel_model *model = sample->model;
    sample->scene.has_grid = sample->step.index >= model->settings.foreground_delay;
    worked_step work = {sample, lend_memory(space, wanted->rays, sizeof(voxel_ray)),
                        .ray_count = wanted->rays};
    photo_record *records = model->host->imaging.records;
    for (size_t i = 0; records && i < RAY_PHOTOS; i++)
        memcpy(records[i].log_gains, sample->set->log_gains[i], sizeof records[i].log_gains);
    double loss, error = 0;
    while (!trace_clear_batch(space, &work, &loss))
        sample->step.seed++;
    for (size_t i = 0; i < work.ray_count; i++)
        error += loss_of_ray(&work, i).error / work.ray_count;
    expect_near(test, "loss", 0, loss, error, 1e-5);
    if (records)
        expect_photo_gradients(test, &work);

    trained_part parts[2];
    parts[0] = voxels_of(space, sample);
    parts[1] = texels_of(sample, &parts[0]);
    size_t part_count = sample->scene.has_spheres ? 2 : 1;
    old_part old[2];
    step_update(model->host, &sample->step);
    for (size_t i = 0; i < part_count; i++) {
        find_touched(space, &work, &parts[i]);
        read_gradients(space, &parts[i]);
        expect_gradients(test, &work, &parts[i], wanted->stride);
        old[i] = give_history(space, &parts[i]);
    }
    /* The same gradients again. */
    step_update(model->host, &sample->step);
    for (size_t i = 0; i < part_count; i++)
        expect_rmsprop(test, &parts[i], old[i], model->settings.rms_beta);
    expect_copied_densities(test, model);
}

/* The weights give every term a like share of the gradients. */
static void check_voxel_step(trial *test)
{
    /* clang-format off */
    static const char *const settings[] = {
        "voxel.scene", "360", "voxel.sparsity_lambda", "0.0001", "voxel.beta_lambda", "0.02",
        "voxel.cascades", "2", "voxel.distortion_lambda", "0.2", "voxel.scale_density_lr", "true",
        "voxel.tv_density", "0.5", "voxel.tv_colour", "2", "voxel.tv_share", "0.03",
        "voxel.sphere_tv_density", "0.1", "voxel.sphere_tv_colour", "0.2", NULL};
    /* clang-format on */
    expect_voxel_step(test, &(voxel_step_case){settings, .rays = 6, .stride = 3});
}

static void check_voxel_corrections(trial *test)
{
    static const char *const settings[] = {VOXEL_CORRECTIONS, "voxel.scene", "forward", NULL};
    expect_voxel_step(test, &(voxel_step_case){settings, .rays = 6, .stride = 7});
}

static const known_answer_check checks[] = {
    {"voxel-leaps", .run = check_voxel_leaps},
    {"voxel-picture", .run = check_voxel_picture},
    {"voxel-step", .run = check_voxel_step},
    {"voxel-corrections", .run = check_voxel_corrections},
    {"voxel-cells", .run = check_voxel_cells},
    {0},
};

static const check_need needs[] = {
    {.run = check_scan},
    {.run = check_sort},
    {.run = check_rays_cast},
    {.run = check_voxel_leaps},
    {.run = check_voxel_picture},
    {.run = check_voxel_step},
    {.run = check_voxel_cells},
    {check_voxel_corrections, UNLESS("voxel.camera_optimizer", "off")},
    {0},
};

const check_suite voxel_selftest = {checks, needs};
