/* The multiresolution hash encoding of Instant-NGP (Mueller et al. 2022), of the unit box. */
#ifndef MOTE_OPS_HASH_GRID_H
#define MOTE_OPS_HASH_GRID_H

#include "cl/ops/encoding_layout.h"
#include "ops/adam.h"

/* Entries start within this of zero. */
#define HASH_GRID_FIRST_SIZE 1e-4

typedef struct hash_grid_shape {
    uint32_t dimensions; /* 2 to 4 */
    uint32_t levels;
    uint32_t features; /* of an entry: 1, 2, 4 or 8 */
    uint32_t log2_hashmap_size;
    uint32_t base_resolution, max_resolution;
} hash_grid_shape;

/* Its entries, and all else that training changes, are the caller's. */
typedef struct hash_grid {
    hash_grid_shape shape;
    grid_level levels[HASH_GRID_MAX_LEVELS];
    uint32_t entry_count;
    buffer sent_levels; /* from the first use on, after which the grid must not move */
} hash_grid;

hash_grid hash_grid_lay_out(hash_grid_shape shape);
/* The grid can still be used. */
void hash_grid_free(device *dev, hash_grid *grid);

/* The floats of all entries. */
static inline uint64_t hash_grid_length(const hash_grid *grid)
{
    return (uint64_t)grid->entry_count * grid->shape.features;
}

/* These three take whole blocks of a table, as networks do. */
void hash_grid_encode(device *dev, hash_grid *grid, const buffer *entries, uint32_t samples,
                      const buffer *table, encoding_rows rows);
/* Finds the gradients by the inputs. */
void hash_grid_backward(device *dev, hash_grid *grid, const buffer *entries, uint32_t samples,
                        const buffer *table, encoding_rows rows);
/*
 * Adds to the gradients by the entries. They are floats in the cpu family. In the gpu family they
 * are 64-bit integers, of which `units`, a power of two, make one.
 */
void hash_grid_scatter(device *dev, hash_grid *grid, uint32_t samples, const buffer *table,
                       encoding_rows rows, float units, buffer *sums);

static inline size_t hash_grid_sum_bytes(kernel_family family)
{
    return family == FAMILY_CPU ? sizeof(float) : sizeof(int64_t);
}

typedef struct hash_grid_arrays {
    adam_arrays trained;
    buffer *update_counts; /* 16 bits for each float */
    buffer *sums;
    buffer *averages; /* may be empty if they are never blended */
} hash_grid_arrays;

typedef struct hash_grid_step {
    double rate, beta1, beta2, epsilon;
    float gradient_scale, units;
    float average_blend;
} hash_grid_step;

/* Applies Adam to the floats that have a gradient, and clears the sums. */
void hash_grid_update(device *dev, const hash_grid *grid, const hash_grid_arrays *arrays,
                      const hash_grid_step *step);

#endif
