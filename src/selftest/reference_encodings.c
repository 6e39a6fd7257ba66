#include "selftest/reference_encodings.h"

#include <math.h>

typedef struct plain_corner {
    size_t first; /* of its entry's floats */
    double weight, margin;
} plain_corner;

static plain_corner find_corner(const hash_grid *grid, const grid_level *level, uint32_t corner,
                                const double *position)
{
    static const uint32_t primes[] = {1, 2654435761U, 805459861U, 3674653429U};
    plain_corner found = {.weight = 1, .margin = INFINITY};
    uint32_t index = 0, side = level->resolution;
    for (uint32_t axis = MIN(grid->shape.dimensions, COUNT_OF(primes)); axis-- > 0;) {
        double along = level->scale * fmin(fmax(position[axis], 0), 1) + 0.5;
        uint32_t node = (uint32_t)along + (corner >> axis & 1);
        double gap = fabs(along - node);
        found.weight *= 1 - gap;
        found.margin = fmin(found.margin, gap / level->scale);
        index = side ? index * side + node : index ^ node * primes[axis];
    }
    found.first = (size_t)(level->first + index % level->size) * grid->shape.features;
    return found;
}

double reference_hash_grid(const hash_grid *grid, const double *entries, const double *position,
                           double *features)
{
    size_t width = grid->shape.features;
    double margin = INFINITY;
    for (uint32_t level = 0; level < grid->shape.levels; level++, features += width) {
        for (uint32_t corner = 0; corner < 1U << grid->shape.dimensions; corner++) {
            plain_corner at = find_corner(grid, &grid->levels[level], corner, position);
            margin = fmin(margin, at.margin);
            for (size_t i = 0; i < width; i++)
                features[i] = (corner ? features[i] : 0) + at.weight * entries[at.first + i];
        }
    }
    return margin;
}

void reference_scatter(const hash_grid *grid, const double *position, const double *d_features,
                       double *d_entries)
{
    size_t width = grid->shape.features;
    for (uint32_t level = 0; level < grid->shape.levels; level++, d_features += width) {
        for (uint32_t corner = 0; corner < 1U << grid->shape.dimensions; corner++) {
            plain_corner at = find_corner(grid, &grid->levels[level], corner, position);
            for (size_t i = 0; i < width; i++)
                d_entries[at.first + i] += at.weight * d_features[i];
        }
    }
}

void send_grid_sums(workspace *space, buffer *target, const double *sums, size_t count,
                    double units)
{
    int64_t *whole = lend_memory(space, count, sizeof *whole);
    for (size_t i = 0; i < count; i++)
        whole[i] = llround(sums[i] * units);
    buffer_reserve(space->dev, target, count * sizeof *whole);
    if (device_family(space->dev) == FAMILY_CPU)
        send_floats(space, target, 0, sums, count);
    else
        buffer_send(space->dev, target, 0, whole, count * sizeof *whole);
}

double *fetch_grid_sums(workspace *space, const buffer *source, size_t count, double units)
{
    kernel_family family = device_family(space->dev);
    const void *stored = fetch_bytes(space, source, count * hash_grid_sum_bytes(family));
    double *sums = lend_memory(space, count, sizeof *sums);
    for (size_t i = 0; i < count; i++)
        sums[i] = family == FAMILY_CPU ? ((const float *)stored)[i]
                                       : (double)((const int64_t *)stored)[i] / units;
    return sums;
}
