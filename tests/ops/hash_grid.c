/* The hash grid's features and gradients, in each of its forms. */
#include "ops/mlp.h"
#include "selftest/reference_encodings.h"
#include "support/selftest_checks.h"

#define UNITS 0x1p36F

enum {
    POINTS = MLP_BLOCK + 9,
    MOST_FEATURES = 32,
};

/* No rows start at zero, or touch. */
static const encoding_rows rows = {80, .inputs = 1, .features = 6, .d_inputs = 40,
                                   .d_features = 45};

static void release_grid(device *dev, void *grid)
{
    hash_grid_free(dev, grid);
}

static hash_grid *lend_grid(hash_grid_shape shape)
{
    hash_grid *grid = lend_object(&test_workspace, sizeof *grid, release_grid);
    *grid = hash_grid_lay_out(shape);
    return grid;
}

static float *cell(float *table, uint32_t row, size_t sample)
{
    return table + mlp_table_index(rows.height, row, sample);
}

typedef struct sample {
    const hash_grid *grid;
    const double *entries;
    double position[HASH_GRID_MAX_DIMENSIONS], d_features[MOST_FEATURES];
} sample;

/* The first are the box's corners, and some lie outside it. Little of a place is rounded. */
static void draw_sample(sample *own, size_t index, float *table)
{
    hash_grid_shape shape = own->grid->shape;
    for (uint32_t axis = 0; axis < shape.dimensions; axis++) {
        own->position[axis] =
            index < 16 ? (double)(index >> axis & 1) : (draw_bits() % 1100 - 40.5) / 1024;
        *cell(table, rows.inputs + axis, index) = (float)own->position[axis];
    }
    for (uint32_t k = 0; k < shape.levels * shape.features; k++) {
        own->d_features[k] = draw_real(-1, 1);
        *cell(table, rows.d_features + k, index) = (float)own->d_features[k];
    }
}

static double weighted_features(sample own, uint32_t axis, double shift)
{
    double features[MOST_FEATURES], sum = 0;
    own.position[axis] += shift;
    reference_hash_grid(own.grid, own.entries, own.position, features);
    for (uint32_t k = 0; k < own.grid->shape.levels * own.grid->shape.features; k++)
        sum += features[k] * own.d_features[k];
    return sum;
}

static void compare_sample(const sample *own, size_t index, float *table, double rounding)
{
    hash_grid_shape shape = own->grid->shape;
    double features[MOST_FEATURES], shift = 1e-8;
    double margin = reference_hash_grid(own->grid, own->entries, own->position, features);
    for (uint32_t k = 0; k < shape.levels * shape.features; k++)
        assert_element("feature", index, *cell(table, rows.features + k, index), features[k],
                       2 * rounding);
    for (uint32_t axis = 0; axis < shape.dimensions && index >= 16 && margin > 1e-6; axis++)
        assert_element(
            "gradient by position", index, *cell(table, rows.d_inputs + axis, index),
            (weighted_features(*own, axis, shift) - weighted_features(*own, axis, -shift)) /
                (2 * shift),
            8 * rounding * shape.max_resolution);
}

static void compare(hash_grid_shape shape)
{
    hash_grid *grid = lend_grid(shape);
    size_t length = hash_grid_length(grid), bytes = mlp_table_bytes(rows.height, POINTS);
    const double *entries = sample_reals(&test_workspace, length, -1, 1);
    double *expected = test_memory(length, sizeof *expected);
    sample *samples = test_memory(POINTS, sizeof *samples);
    float *table = test_memory(bytes, 1);
    for (size_t i = 0; i < POINTS; i++) {
        samples[i] = (sample){grid, .entries = entries};
        draw_sample(&samples[i], i, table);
        reference_scatter(grid, samples[i].position, samples[i].d_features, expected);
    }
    const buffer *sent = lend_buffer(&test_workspace, table, bytes);
    const buffer *values = lend_float_buffer(&test_workspace, entries, length);
    buffer *sums = lend_buffer(&test_workspace, NULL, sizeof(float));
    hash_grid_encode(test_device, grid, values, POINTS, sent, rows);
    hash_grid_backward(test_device, grid, values, POINTS, sent, rows);
    hash_grid_scatter(test_device, grid, POINTS, sent, rows, UNITS, sums);

    /* A float holds a place in a fine level only so well. */
    double rounding = 2e-7 * (shape.max_resolution + 2);
    table = read_back(sent, bytes);
    for (size_t i = 0; i < POINTS; i++)
        compare_sample(&samples[i], i, table, rounding);
    const double *found = fetch_grid_sums(&test_workspace, sums, length, UNITS);
    for (size_t i = 0; i < length; i++)
        assert_element("gradient by an entry", i, found[i], expected[i], 2 * rounding);
}

static void the_originals_grid_matches_the_reference(void)
{
    compare((hash_grid_shape){3, 8, 4, 14, 16, 2048});
}

static void two_dimensions_and_the_widest_entries_match_the_reference(void)
{
    compare((hash_grid_shape){2, 3, 8, 6, 3, 20});
}

static void four_dimensions_and_the_narrowest_entries_match_the_reference(void)
{
    compare((hash_grid_shape){4, 4, 1, 8, 1, 20});
}

/* Every sample lies on one node of the level, and has these gradients by its features. */
static const double *scatter_onto_one_entry(const double gradients[4], uint32_t samples)
{
    hash_grid *grid = lend_grid((hash_grid_shape){3, 1, 4, 6, 3, 3});
    size_t bytes = mlp_table_bytes(rows.height, samples);
    float *table = test_memory(bytes, 1);
    for (size_t i = 0; i < samples; i++) {
        for (uint32_t axis = 0; axis < 3; axis++)
            *cell(table, rows.inputs + axis, i) = 0.25F;
        for (uint32_t k = 0; k < 4; k++)
            *cell(table, rows.d_features + k, i) = (float)gradients[k];
    }
    buffer *sums = lend_buffer(&test_workspace, NULL, sizeof(float));
    hash_grid_scatter(test_device, grid, samples, lend_buffer(&test_workspace, table, bytes), rows,
                      UNITS, sums);
    size_t centre = 1 + 3 + 9;
    return fetch_grid_sums(&test_workspace, sums, hash_grid_length(grid), UNITS) + 4 * centre;
}

/* A sample that barely shows, of a pixel that is one part in 255 off, has about the first. */
static void tiny_gradients_survive_the_sum(void)
{
    const double gradients[] = {1e-7, -1e-8, 1e-9, -1e-10};
    const double *sums = scatter_onto_one_entry(gradients, MLP_BLOCK);
    for (size_t k = 0; k < 4; k++)
        assert_element("tiny gradient", k, sums[k] / MLP_BLOCK, gradients[k], 1e-11);
}

static void the_largest_gradients_are_bounded(void)
{
    const uint32_t samples = 32 * MLP_BLOCK;
    const double *sums = scatter_onto_one_entry((double[]){3e38, -3e38, NAN, 15.001F}, samples);
    assert_true(sums[0] == samples * HASH_GRID_MOST_UNITS / UNITS);
    assert_true(sums[1] == -sums[0] && sums[2] == 0 && sums[3] == samples * 15.001F);
}

int main(void)
{
    const kernel_test tests[] = {
        IN_BOTH_FAMILIES(the_originals_grid_matches_the_reference),
        KERNEL_TEST(two_dimensions_and_the_widest_entries_match_the_reference, SETUP_CPU),
        KERNEL_TEST(four_dimensions_and_the_narrowest_entries_match_the_reference, SETUP_CPU),
        IN_BOTH_FAMILIES(tiny_gradients_survive_the_sum),
        KERNEL_TEST(the_largest_gradients_are_bounded, SETUP_GPU),
    };
    return run_kernel_tests("hash_grid", tests, COUNT_OF(tests));
}
