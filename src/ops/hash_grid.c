#include "ops/hash_grid.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "device/program.h"

#include <math.h>

enum {
    LEVEL_ALIGNMENT = 8
};

static const program_spec encode_program = {"ops/hash_grid", .gpu_group_size = 128,
                                            .cpu_group_size = 1};
static const program_spec scatter_program = {"ops/hash_grid_scatter", .gpu_group_size = 128,
                                             .cpu_group_size = 1};
static const program_spec update_program = {"ops/hash_grid_update", .gpu_group_size = 256,
                                            .cpu_group_size = 256};

/* Resolutions rise by one factor from level to level. */
hash_grid hash_grid_lay_out(hash_grid_shape shape)
{
    hash_grid grid = {.shape = shape};
    double base = shape.base_resolution, doublings = portable_log2(shape.max_resolution / base);
    uint64_t most = UINT64_C(1) << shape.log2_hashmap_size;
    for (uint32_t i = 0; i < shape.levels; i++) {
        double rise = portable_pow(2, doublings * i / MAX(shape.levels - 1, 1));
        float scale = (float)(base * rise - 1);
        uint64_t side = (uint64_t)ceilf(scale) + 1, cells = 1;
        for (uint32_t axis = 0; axis < shape.dimensions && cells <= most; axis++)
            cells *= side;
        uint32_t size = (uint32_t)MIN(round_up(cells, LEVEL_ALIGNMENT), most);
        grid.levels[i] =
            (grid_level){scale, cells <= most ? (uint32_t)side : 0, grid.entry_count, size};
        grid.entry_count += size;
    }
    return grid;
}

void hash_grid_free(device *dev, hash_grid *grid)
{
    buffer_free(dev, &grid->sent_levels);
}

static program *prepare(device *dev, hash_grid *grid, const program_spec *spec)
{
    if (!grid->sent_levels.size) {
        buffer_reserve(dev, &grid->sent_levels, sizeof grid->levels);
        buffer_send(dev, &grid->sent_levels, 0, grid->levels, sizeof grid->levels);
    }
    return program_variant(dev, spec,
                           grid->shape.dimensions * HASH_GRID_VARIANTS +
                               (uint32_t)__builtin_ctz(grid->shape.features));
}

static uint64_t sample_items(const device *dev, uint64_t samples)
{
    return divide_up(samples, device_family(dev) == FAMILY_CPU ? HASH_GRID_CPU_RUN : 1);
}

#define ARG_LEVELS(grid) ARG_BUFFER(&(grid)->sent_levels), ARG_UINT((grid)->shape.levels)

void hash_grid_encode(device *dev, hash_grid *grid, const buffer *entries, uint32_t samples,
                      const buffer *table, encoding_rows rows)
{
    uint64_t padded = round_up(samples, MLP_BLOCK);
    LAUNCH(prepare(dev, grid, &encode_program), "encode_samples",
           sample_items(dev, padded) * grid->shape.levels, ARG_LEVELS(grid), ARG_BUFFER(entries),
           ARG_UINT(padded), ARG_BUFFER(table), ARG_STRUCT(&rows));
}

void hash_grid_backward(device *dev, hash_grid *grid, const buffer *entries, uint32_t samples,
                        const buffer *table, encoding_rows rows)
{
    uint64_t padded = round_up(samples, MLP_BLOCK);
    LAUNCH(prepare(dev, grid, &encode_program), "encode_backward", sample_items(dev, padded),
           ARG_LEVELS(grid), ARG_BUFFER(entries), ARG_UINT(padded), ARG_BUFFER(table),
           ARG_STRUCT(&rows));
}

void hash_grid_scatter(device *dev, hash_grid *grid, uint32_t samples, const buffer *table,
                       encoding_rows rows, float units, buffer *sums)
{
    kernel_family family = device_family(dev);
    uint64_t padded = round_up(samples, MLP_BLOCK);
    uint64_t per_level = family == FAMILY_CPU ? 1 : padded * grid->shape.features;
    buffer_reserve(dev, sums, hash_grid_length(grid) * hash_grid_sum_bytes(family));
    LAUNCH(prepare(dev, grid, &scatter_program), "scatter_gradients",
           per_level * grid->shape.levels, ARG_LEVELS(grid), ARG_UINT(padded), ARG_BUFFER(table),
           ARG_STRUCT(&rows), ARG_FLOAT(units), ARG_BUFFER(sums));
}

static float logarithm_of(double beta)
{
    return (float)portable_log2(MAX(beta, 0x1p-100));
}

void hash_grid_update(device *dev, const hash_grid *grid, const hash_grid_arrays *arrays,
                      const hash_grid_step *step)
{
    float units = device_family(dev) == FAMILY_CPU ? 1 : step->units;
    entry_update update = {(float)step->rate, step->gradient_scale / units,
                           logarithm_of(step->beta1), logarithm_of(step->beta2),
                           step->average_blend};
    /* Each value corrects its own bias. */
    adam_rates rates = adam_rates_at(INT32_MAX, step->beta1, step->beta2, step->epsilon);
    uint64_t length = hash_grid_length(grid);
    LAUNCH(program_get(dev, &update_program), "update_entries", lane_items(dev, length),
           ARG_BUFFER(arrays->trained.values), ARG_BUFFER(arrays->trained.first_moments),
           ARG_BUFFER(arrays->trained.second_moments), ARG_BUFFER(arrays->update_counts),
           ARG_BUFFER(arrays->sums), ARG_BUFFER(arrays->averages), ARG_ULONG(length),
           ARG_STRUCT(&update), ARG_STRUCT(&rates));
}
