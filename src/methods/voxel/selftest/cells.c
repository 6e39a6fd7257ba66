/* The cells that a lattice of Plenoxels starts with or keeps, and the voxels that fill them. */
#include "methods/voxel/selftest/reference.h"

#define ROUNDING 1e-4

static void release_marks(device *dev, void *object)
{
    voxel_free_marks(dev, object);
}

static const cell_marks *lend_marks(workspace *space, voxel_model *model, lattice_shape lattice)
{
    cell_marks *marks = lend_object(space, sizeof *marks, release_marks);
    workspace_require(space, voxel_mark_cells(model, lattice, marks, &space->failure));
    return marks;
}

/* A wrong count would make nonsense of what follows. */
static bool expect_count(trial *test, const cell_marks *marks, const plain_lattice *expected)
{
    size_t count = 0;
    for (size_t point = 0; point < point_count(expected); point++)
        count += expected->is_stored[point];
    return expect_equal(test, "marked cells", 0, marks->count, (double)count) && count;
}

static void expect_grid(trial *test, const voxel_model *model, const plain_lattice *expected)
{
    size_t rows = model->host->registry.rows, row = 0;
    const uint32_t *cells = fetch_bytes(test->space, &model->cells, rows * sizeof *cells);
    const float *voxels = fetch_floats(test->space, &model->voxels, rows * VOXEL_FLOATS);
    const float *squares = fetch_floats(test->space, &model->voxel_squares, rows * VOXEL_FLOATS);
    for (uint32_t cell = 0; cell < point_count(expected) && row < rows; cell++) {
        size_t point = point_of_cell(expected, cell);
        if (!expected->is_stored[point])
            continue;
        expect_equal(test, "cell", row, cells[row], cell);
        for (size_t k = 0, at = row * VOXEL_FLOATS; k < VOXEL_FLOATS; k++, at++) {
            expect_near(test, "value", at, voxels[at], values_at(expected, point)[k], 5e-5);
            expect_equal(test, "mean square", at, squares[at], 0);
        }
        row++;
    }
    expect_equal(test, "voxels", 0, (double)row, (double)rows);
}

static void expect_set_densities(trial *test, voxel_model *model, plain_lattice *grid)
{
    workspace *space = test->space;
    const double density = 2.5;
    uint64_t *words = lend_memory(space, lattice_blocks(model->lattice), sizeof *words);
    for (uint32_t cell = 0; cell < point_count(grid); cell++) {
        bool is_marked = cell % 7 < 2;
        words[cell / BLOCK_CELLS] |= (uint64_t)is_marked << cell % BLOCK_CELLS;
        values_at(grid, point_of_cell(grid, cell))[VOXEL_DENSITY] = is_marked ? density : 0;
    }
    workspace_require(space, voxel_set_densities(model, words, density, &space->failure));
    expect_grid(test, model, grid);
}

void expect_first_voxels(trial *test, const char *const *settings, lattice_shape lattice)
{
    workspace *space = test->space;
    voxel_model *model = sample_voxels(space, settings, SMALL_LATTICE, 0.1)->model;
    double fog = model->settings.first_density;
    state_allocate(&model->host->registry, 0);
    plain_lattice ball = lend_lattice(space, lattice, VOXEL_FLOATS);
    for (size_t point = 0; point < point_count(&ball); point++) {
        vec3 place = place_of_point(&ball, point);
        vec3 from_centre = {(2 * place.x + 1) / lattice.x - 1, (2 * place.y + 1) / lattice.y - 1,
                            (2 * place.z + 1) / lattice.z - 1};
        int cascade = cascade_of_point(&ball, point);
        bool is_in_ball = model->settings.scene == SCENE_FORWARD ||
                          cascade + 1 < lattice.cascades ||
                          vec3_length(from_centre) <= 1 + sqrt(3) / lattice.x;
        bool is_in_shell = !cascade || fabs(from_centre.x) + 2.0 / lattice.x > 0.5 + ROUNDING ||
                           fabs(from_centre.y) + 2.0 / lattice.y > 0.5 + ROUNDING ||
                           fabs(from_centre.z) + 2.0 / lattice.z > 0.5 + ROUNDING;
        ball.is_stored[point] = is_in_ball && is_in_shell;
        values_at(&ball, point)[VOXEL_DENSITY] = ball.is_stored[point] ? fog : 0;
    }
    const cell_marks *marks = lend_marks(space, model, lattice);
    if (!expect_count(test, marks, &ball))
        return;
    voxel_fill_marked(model, marks);
    expect_grid(test, model, &ball);
    size_t count = (size_t)voxel_texel_count(&model->settings) * TEXEL_FLOATS;
    const float *texels = count ? fetch_floats(space, &model->texels, count) : NULL;
    for (size_t i = 0; i < count; i++)
        expect_equal(test, "texel", i, texels[i], (i + 1) % TEXEL_FLOATS ? 0 : fog);
    expect_set_densities(test, model, &ball);
}

static plain_cell old_cell_of(const plain_lattice *old, const plain_lattice *next, size_t point)
{
    return reference_cell(old, cascade_of_point(next, point),
                          place_in_other(next, place_of_point(next, point), old));
}

/* These three return whether rounding could have changed no mark. */
static bool mark_dense(const voxel_sample *sample, plain_lattice *next)
{
    const plain_lattice *old = &sample->scene.grid;
    double least = sample->model->settings.prune_density;
    for (size_t point = 0; point < point_count(next); point++) {
        plain_cell cell = old_cell_of(old, next, point);
        double density = reference_value(old, &cell, VOXEL_DENSITY);
        next->is_stored[point] = density >= least;
        if (fabs(density - least) < ROUNDING)
            return false;
    }
    return true;
}

static bool mark_along(voxel_ray traced, double least_weight, plain_lattice *next)
{
    reference_blend(traced.samples, traced.count);
    for (size_t i = 0; i < traced.count; i++) {
        const voxel_stop *stop = &traced.stops[i];
        double share = traced.samples[i].weight / least_weight;
        plain_cell cell =
            reference_cell(next, stop->cascade, place_in_other(stop->lattice, stop->place, next));
        if (fabs(share - 1) < ROUNDING || (share > 1 && cell.is_on_face))
            return false;
        for (size_t corner = 0; corner < LATTICE_CORNERS; corner++)
            next->is_stored[cell.points[corner]] |= share > 1;
    }
    return !traced.is_doubtful;
}

static bool mark_by_weight(const voxel_sample *sample, const camera *lenses, plain_lattice *next)
{
    plain_voxels scene = sample->scene;
    scene.has_spheres = false;
    scene.settings.step_size *= (double)scene.grid.sides[2] / next->sides[2];
    scene.settings.stop_transmittance = scene.settings.prune_transmittance;
    for (const camera *cam = lenses; cam < lenses + RAY_PHOTOS; cam++)
        for (uint32_t i = 0; i < cam->width * cam->height; i++)
            TRY(mark_along(
                reference_voxel_ray(&scene, cam, i % cam->width, i / cam->width, NULL, 0.5),
                scene.settings.prune_weight / next->sides[2], next));
    return true;
}

/* The model gets cameras of twice the size, and is told to halve them. */
static void send_cameras(voxel_model *model, const camera *lenses, lattice_shape lattice)
{
    for (size_t i = 0; i < RAY_PHOTOS; i++) {
        const camera *cam = &lenses[i];
        ((stored_camera *)model->host->cameras)[i] = (stored_camera){
            2 * cam->width, 2 * cam->height, 2 * cam->fx, 2 * cam->fy,  2 * cam->cx,
            2 * cam->cy,    cam->right,      cam->down,   cam->forward, cam->position};
    }
    model->settings.prune_pixels = (double)lenses->width / MAX(lattice.x, lattice.y);
}

/* Shifts the cameras and the least density until the answer is beyond doubt. */
static plain_lattice find_survivors(workspace *space, voxel_sample *sample,
                                    const voxel_pruning_case *wanted)
{
    voxel_settings *settings = &sample->model->settings;
    lattice_shape shape = wanted->lattice;
    camera lenses[RAY_PHOTOS];
    for (size_t i = 0; i < RAY_PHOTOS; i++)
        lenses[i] = camera_resized(&sample->set->lenses[i], wanted->pixels, wanted->pixels - 1);
    plain_lattice next;
    do {
        settings->prune_density += 1.0 / 256;
        for (size_t i = 0; i < RAY_PHOTOS; i++)
            lenses[i].cx += 1.0 / 256;
        next = lend_lattice(space, shape, VOXEL_FLOATS);
    } while (!(settings->prune_by == PRUNE_BY_WEIGHT ? mark_by_weight(sample, lenses, &next)
                                                     : mark_dense(sample, &next)));
    send_cameras(sample->model, lenses, shape);
    for (int64_t round = 0; round < settings->dilations; round++)
        reference_dilate(space, &next);
    return next;
}

voxel_sample *expect_pruning(trial *test, const voxel_pruning_case *wanted)
{
    workspace *space = test->space;
    voxel_sample *sample = sample_voxels(space, wanted->settings, SMALL_LATTICE, 0.5);
    plain_lattice *old = &sample->scene.grid, next = find_survivors(space, sample, wanted);
    for (size_t point = 0; point < point_count(&next); point++) {
        plain_cell cell = old_cell_of(old, &next, point);
        for (size_t k = 0; k < VOXEL_FLOATS && next.is_stored[point]; k++)
            values_at(&next, point)[k] = reference_value(old, &cell, k);
    }
    const cell_marks *marks = lend_marks(space, sample->model, wanted->lattice);
    expect_between(test, "share of cells kept", 0, marks->count / (double)point_count(&next), 0.01,
                   0.8);
    if (!expect_count(test, marks, &next))
        return sample;
    /* The old mean squares must not be carried over. */
    send_floats(space, &sample->model->voxel_squares, 0, sample_reals(space, VOXEL_FLOATS, 1, 2),
                VOXEL_FLOATS);
    voxel_resample_marked(sample->model, marks);
    expect_grid(test, sample->model, &next);
    *old = next;
    return sample;
}

void check_voxel_cells(trial *test)
{
    /* clang-format off */
    static const char *const by_weight[] = {
        "voxel.scene", "360", "voxel.cascades", "2", "voxel.prune_weight", "1",
        "voxel.prune_transmittance", "0.5", NULL};
    static const char *const by_density[] = {
        "voxel.prune_by", "density", "voxel.prune_density", "3", "voxel.dilations", "1", NULL};
    /* clang-format on */
    expect_first_voxels(test, by_weight, (lattice_shape){12, 16, 8, 2});
    expect_pruning(test, &(voxel_pruning_case){by_density, {16, 8, 12, 1}, .pixels = 2});
    expect_pruning(test, &(voxel_pruning_case){by_weight, {16, 8, 12, 2}, .pixels = 4});
}
