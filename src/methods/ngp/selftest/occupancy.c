/* An update of Instant-NGP's cascades, with more probes than one table holds. */
#include "base/random.h"
#include "methods/ngp/selftest/reference.h"

#include <string.h>

enum {
    TURN = 9,
    EMPTY_PERIOD = 7,
    OCCUPIED_PERIOD = 3,
    KEY = 21,
};

/* Cells are numbered block by block. */
static bool has_cell(const uint64_t *words, size_t cell)
{
    return words[cell / BLOCK_CELLS] >> cell % BLOCK_CELLS & 1;
}

static bool is_in_turn(size_t cell, uint64_t period)
{
    uint64_t phase = (random_bits(0, cell / BLOCK_CELLS) >> 40) + TURN;
    return cell % BLOCK_CELLS % period == phase % period;
}

/* The low 16 bits of `jitters` say where along x in the cell, and the next ones y and z. */
static void find_position(const ngp_model *model, size_t cell, uint64_t jitters, double position[3])
{
    size_t cells = model->cascades.resolution, side = cells / BLOCK_SIDE;
    size_t block = cell / BLOCK_CELLS, inner = cell % BLOCK_CELLS;
    double extent = ldexp(1, (int)(block / ngp_blocks_in_cascade(model)));
    for (size_t axis = 0; axis < 3; axis++, block /= side, inner /= BLOCK_SIDE, jitters >>= 16) {
        double along =
            (double)(block % side * BLOCK_SIDE + inner % BLOCK_SIDE) + (uint16_t)jitters / 65536.0;
        position[axis] =
            0.5 + (along / (double)cells - 0.5) * extent / ngp_box_scale(&model->settings);
    }
}

static double probed_density(plain_field *field, size_t cell)
{
    double position[3];
    find_position(field->model, cell, random_bits(KEY, cell), position);
    return exp(reference_density(field, position)[0]);
}

static void expect_probes(trial *test, plain_field *field, const double *before, const float *after,
                          size_t cells)
{
    const ngp_model *model = field->model;
    double probes = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        double expected = before[cell];
        bool is_busy = model->settings.guided_probes ? field->occupied[cell / BLOCK_CELLS]
                                                     : has_cell(field->occupied, cell);
        if (has_cell(model->seen, cell) &&
            (is_in_turn(cell, EMPTY_PERIOD) || (is_busy && is_in_turn(cell, OCCUPIED_PERIOD)))) {
            expected =
                fmax(model->settings.occupancy_decay * expected, probed_density(field, cell));
            probes++;
        }
        expect_near(test, "density", cell, after[cell], expected, 5e-5 * expected);
    }
    expect_between(test, "probes", 0, probes, ngp_training_room(&model->settings) + 1, INFINITY);
}

/* The mean is under the setting's threshold, so just short of the mean is what counts. */
static void expect_marks(trial *test, const ngp_model *model, const float *densities, size_t cells)
{
    size_t central = cells / model->cascades.count;
    double mean = 0;
    for (size_t cell = 0; cell < central; cell++)
        mean += densities[cell] / (double)central;
    expect_near(test, "mean density", 0, model->mean_density, mean, 1e-5);
    const uint64_t *occupied = fetch_bytes(test->space, &model->occupied, cells / 8);
    for (size_t cell = 0; cell < cells; cell++)
        expect_equal(test, "is occupied", cell, has_cell(occupied, cell),
                     has_cell(model->seen, cell) &&
                         densities[cell] > (float)(0.99 * model->mean_density));
}

/* Pairs of samples share a cell, on the outer face of a cascade. Those without thickness are
 * padding. */
static void expect_absorbed_samples(trial *test, ngp_model *model, const float *before,
                                    size_t cells)
{
    workspace *space = test->space;
    size_t height = model->rows.height,
           layer = cells / model->cascades.count / (model->cascades.resolution / BLOCK_SIDE);
    double *table = lend_memory(space, height * MLP_BLOCK, sizeof *table);
    double *expected = lend_memory(space, cells, sizeof *expected), position[3];
    for (size_t i = 0; i < MLP_BLOCK; i++) {
        size_t cell = random_below(KEY, i / 2, (uint32_t)layer) + (i & 2 ? cells - layer : 0);
        find_position(model, cell, 0x400080002000, position);
        for (size_t axis = 0; axis < 3; axis++)
            table[(SAMPLE_POSITION + axis) * MLP_BLOCK + i] = position[axis];
        double log_density = table[(size_t)model->rows.outputs * MLP_BLOCK + i] =
            sample_real(space, -2, 2);
        table[(size_t)SAMPLE_THICKNESS * MLP_BLOCK + i] = i % 5 ? 1 : 0;
        expected[cell] = fmax(expected[cell], i % 5 ? exp(log_density) : 0);
    }
    send_floats(space, &model->work.kept, 0, table, height * MLP_BLOCK);
    model->work.kept_count = MLP_BLOCK;
    ngp_absorb_samples(model);
    const float *after = fetch_floats(space, &model->densities, cells);
    for (size_t cell = 0; cell < cells; cell++)
        expect_near(test, "raised density", cell, after[cell], fmax(before[cell], expected[cell]),
                    5e-5 * expected[cell]);
}

static void expect_update(trial *test, const char *is_guided)
{
    const char *const settings[] = {
        "ngp.aabb_scale", "2", "ngp.batch_samples", "64", "ngp.guided_probes", is_guided, NULL};
    workspace *space = test->space;
    ngp_model *model = lend_ngp(space, settings);
    plain_field field = sample_field(space, model, TRAINED_WEIGHTS);
    size_t cells = (size_t)ngp_blocks(model) * BLOCK_CELLS;
    const double *before = sample_reals(space, cells, 0.01, 1.5);
    send_floats(space, &model->densities, 0, before, cells);
    const uint64_t *seen = sample_cells(space, model, 0.06);
    model->seen = allocate(cells / 8, 1, &space->failure);
    workspace_require(space, model->seen);
    memcpy(model->seen, seen, cells / 8);
    model->occupancy_updates = TURN;
    workspace_require(
        space, ngp_update_occupancy(model, EMPTY_PERIOD, OCCUPIED_PERIOD, KEY, &space->failure));
    const float *after = fetch_floats(space, &model->densities, cells);
    expect_probes(test, &field, before, after, cells);
    expect_marks(test, model, after, cells);
    if (model->settings.guided_probes)
        expect_absorbed_samples(test, model, after, cells);
}

void check_ngp_occupancy(trial *test)
{
    expect_update(test, "false");
    expect_update(test, "true");
}
