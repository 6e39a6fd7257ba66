#include "networks/grid_sums.h"

#include "base/alloc.h"
#include "device/program.h"

#include <math.h>

enum {
    SPARE_BITS = 4,      /* so that later gradients seldom call for new units */
    MOST_EXPONENT = 120, /* the units and their inverse are floats */
    PIECE = 1 << 20,
};

static const program_spec units_program = {"networks/units", .gpu_group_size = 256};

float sum_units(sum_scale scale)
{
    return ldexpf(1, scale.exponent);
}

static bool make_room(device *dev, const hash_grid *grid, uint32_t samples, const buffer *table,
                      encoding_rows rows, buffer *sums, sum_scale *scale, buffer *scratch,
                      mote_error *err)
{
    program *code = program_get(dev, &units_program);
    mlp_place place = {rows.height, rows.d_features};
    float largest = 0;
    buffer_clear(dev, scratch, sizeof largest);
    LAUNCH(code, "find_largest", samples, ARG_UINT(samples), ARG_BUFFER(table), ARG_STRUCT(&place),
           ARG_UINT(grid->shape.levels * grid->shape.features), ARG_BUFFER(scratch));
    TRY(buffer_read(dev, scratch, 0, &largest, sizeof largest, err));
    if (largest == 0)
        return true;
    sum_scale old = *scale;
    scale->bound += (double)largest * samples;
    int most = ilogb(fmin(HASH_GRID_MOST_UNITS / (double)largest, 0x1p62 / scale->bound));
    if (old.bound > 0 && old.exponent <= most)
        return true;
    scale->exponent = MAX(MIN(most - SPARE_BITS, MOST_EXPONENT), -MOST_EXPONENT);
    if (old.bound > 0)
        LAUNCH(code, "halve_sums", hash_grid_length(grid), ARG_BUFFER(sums),
               ARG_ULONG(hash_grid_length(grid)),
               ARG_UINT(MIN(old.exponent - scale->exponent, 63)));
    return true;
}

bool grid_sums_add(device *dev, hash_grid *grid, uint32_t samples, const buffer *table,
                   encoding_rows rows, buffer *sums, sum_scale *scale, buffer *scratch,
                   mote_error *err)
{
    TRY(device_family(dev) == FAMILY_CPU ||
        make_room(dev, grid, samples, table, rows, sums, scale, scratch, err));
    hash_grid_scatter(dev, grid, samples, table, rows, sum_units(*scale), sums);
    return true;
}

bool grid_sums_read(device *dev, const buffer *sums, sum_scale scale, uint64_t length,
                    float *gradient, mote_error *err)
{
    if (device_family(dev) == FAMILY_CPU)
        return buffer_read(dev, sums, 0, gradient, length * sizeof *gradient, err);
    int64_t *piece = allocate(MIN(length, PIECE), sizeof *piece, err);
    float units = sum_units(scale);
    bool ok = piece;
    for (uint64_t first = 0; ok && first < length; first += PIECE) {
        uint64_t count = MIN(length - first, PIECE);
        ok = buffer_read(dev, sums, first * sizeof *piece, piece, count * sizeof *piece, err);
        for (uint64_t i = 0; i < count; i++)
            gradient[first + i] = (float)piece[i] / units;
    }
    free(piece);
    return ok;
}
