/* The compact model file: only the voxels that can show, in a third of the bytes each. */
#include "base/alloc.h"
#include "base/half.h"
#include "methods/voxel/voxel.h"

enum {
    BASE_VALUES = VOXEL_FLOATS - VOXEL_BASE,
    /* A byte is this plus its harmonic, in units of its voxel's scale over STEPS_IN_SCALE. */
    BYTE_OF_ZERO = 128,
    STEPS_IN_SCALE = 127,
    VOXELS_AT_ONCE = 8192,
};

/* The model's register, with these arrays in place of its cells and voxels. */
typedef struct compact_grid {
    state_register registry;
    uint32_t *cells;
    uint16_t (*bases)[BASE_VALUES], *scales;
    uint8_t (*harmonics)[VOXEL_BASE];
    float (*piece)[VOXEL_FLOATS]; /* of the device's voxels */
} compact_grid;

static bool make_room(compact_grid *grid, const voxel_model *model, uint32_t rows, mote_error *err)
{
    const state_register *own = &model->host->registry;
    *grid = (compact_grid){{own->dev, .rows = rows, .photos = own->photos},
                           allocate(rows, sizeof *grid->cells, err),
                           allocate(rows, sizeof *grid->bases, err),
                           allocate(rows, sizeof *grid->scales, err),
                           allocate(rows, sizeof *grid->harmonics, err),
                           allocate(VOXELS_AT_ONCE, sizeof *grid->piece, err)};
    TRY(grid->cells && grid->bases && grid->scales && grid->harmonics && grid->piece);
    for (const state_array *array = own->arrays; array < own->arrays + own->count; array++)
        TRY(array->rows == STATE_MODEL_ROWS || array->training_only ||
            state_add(&grid->registry, array, 1, err));
    const state_array packed[] = {
        {"cells", TENSOR_U32, STATE_MODEL_ROWS, 1, .on_host = grid->cells},
        {"voxels.bases", TENSOR_F16, STATE_MODEL_ROWS, BASE_VALUES, .on_host = grid->bases},
        {"voxels.scales", TENSOR_F16, STATE_MODEL_ROWS, 1, .on_host = grid->scales},
        {"voxels.harmonics", TENSOR_U8, STATE_MODEL_ROWS, VOXEL_BASE, .on_host = grid->harmonics},
    };
    return state_add(&grid->registry, packed, COUNT_OF(packed), err);
}

/* The other arrays stay the model's. */
static void free_grid(compact_grid *grid)
{
    free(grid->registry.arrays);
    free(grid->cells);
    free(grid->bases);
    free(grid->scales);
    free(grid->harmonics);
    free(grid->piece);
}

static void pack_voxel(compact_grid *grid, uint32_t row, const float *voxel)
{
    float largest = LEAST_NORMAL_HALF;
    for (size_t i = 0; i < VOXEL_BASE; i++)
        largest = MAX(largest, fabsf(voxel[i]));
    grid->scales[row] = half_from_float(largest);
    float per_unit = STEPS_IN_SCALE / half_to_float(grid->scales[row]);
    for (size_t i = 0; i < VOXEL_BASE; i++) {
        float steps = MIN(MAX(voxel[i] * per_unit, -STEPS_IN_SCALE), STEPS_IN_SCALE);
        grid->harmonics[row][i] = (uint8_t)(BYTE_OF_ZERO + lrintf(steps));
    }
    for (size_t i = 0; i < BASE_VALUES; i++)
        grid->bases[row][i] = half_from_float(voxel[VOXEL_BASE + i]);
}

static void unpack_voxel(const compact_grid *grid, uint32_t row, float *voxel)
{
    float unit = half_to_float(grid->scales[row]) / STEPS_IN_SCALE;
    for (size_t i = 0; i < VOXEL_BASE; i++)
        voxel[i] = (float)(grid->harmonics[row][i] - BYTE_OF_ZERO) * unit;
    for (size_t i = 0; i < BASE_VALUES; i++)
        voxel[VOXEL_BASE + i] = half_to_float(grid->bases[row][i]);
}

static size_t index_of_voxels(const voxel_model *model)
{
    size_t index = 0;
    while (model->host->registry.arrays[index].on_device != &model->voxels)
        index++;
    return index;
}

/* The first voxel always stays, since a model has at least one. */
static bool pack_marked(compact_grid *grid, voxel_model *model, const uint64_t *marks,
                        mote_error *err)
{
    state_register *own = &model->host->registry;
    size_t each = sizeof *grid->piece;
    uint32_t kept = 0;
    TRY(buffer_read(own->dev, &model->cells, 0, grid->cells, own->rows * sizeof *grid->cells, err));
    for (uint32_t row = 0; row < own->rows; row++) {
        TRY(row % VOXELS_AT_ONCE ||
            state_fetch(own, index_of_voxels(model), row * each, grid->piece,
                        MIN(own->rows - row, VOXELS_AT_ONCE) * each, err));
        uint32_t cell = grid->cells[row];
        if (row && !(marks[cell / BLOCK_CELLS] >> cell % BLOCK_CELLS & 1))
            continue;
        grid->cells[kept] = cell;
        pack_voxel(grid, kept++, grid->piece[row % VOXELS_AT_ONCE]);
    }
    grid->registry.rows = kept;
    return true;
}

bool voxel_write_compact(voxel_model *model, const model_format *format, const char *file,
                         mote_error *err)
{
    method_host *host = model->host;
    compact_grid grid = {0};
    uint64_t *marks = voxel_find_showing(model, LEAST_HALF, err);
    bool ok = marks && make_room(&grid, model, host->registry.rows, err) &&
              pack_marked(&grid, model, marks, err) &&
              model_file_write(format, &host->file_settings, &grid.registry, file, err);
    free(marks);
    free_grid(&grid);
    return ok;
}

static bool unpack(const compact_grid *grid, voxel_model *model, mote_error *err)
{
    state_register *own = &model->host->registry;
    size_t each = sizeof *grid->piece;
    buffer_reserve(own->dev, &model->cells, own->rows * sizeof *grid->cells);
    buffer_reserve(own->dev, &model->voxels, own->rows * each);
    for (uint32_t first = 0; first < own->rows; first += VOXELS_AT_ONCE) {
        uint32_t count = MIN(own->rows - first, VOXELS_AT_ONCE);
        for (uint32_t i = 0; i < count; i++)
            unpack_voxel(grid, first + i, grid->piece[i]);
        TRY(buffer_write(own->dev, &model->voxels, first * each, grid->piece, count * each, err));
    }
    return buffer_write(own->dev, &model->cells, 0, grid->cells, own->rows * sizeof *grid->cells,
                        err);
}

bool voxel_load_compact(voxel_model *model, tensor_file *file, uint32_t rows, mote_error *err)
{
    state_register *own = &model->host->registry;
    compact_grid grid;
    bool ok = make_room(&grid, model, rows, err) && state_load(&grid.registry, file, rows, err);
    own->rows = rows;
    own->photos = grid.registry.photos;
    ok = ok && unpack(&grid, model, err);
    free_grid(&grid);
    return ok;
}
