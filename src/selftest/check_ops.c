/* The kernels that know nothing of scenes. */
#include "loss/image_loss.h"
#include "ops/adam.h"
#include "ops/rows.h"
#include "ops/sort.h"
#include "selftest/checks.h"
#include "selftest/reference_ops.h"

static void release_scan(device *dev, void *object)
{
    scan_scratch_free(dev, object);
}

static void release_sorter(device *dev, void *object)
{
    sorter_free(dev, object);
}

/* One block and a part of the next. */
static uint32_t beyond_block(const workspace *space, uint32_t on_gpu, uint32_t on_cpu)
{
    return (device_family(space->dev) == FAMILY_CPU ? on_cpu : on_gpu) + 77;
}

void check_scan(trial *test)
{
    workspace *space = test->space;
    uint32_t count = beyond_block(space, GPU_SCAN_BLOCK, CPU_SCAN_BLOCK);
    uint32_t *values = lend_memory(space, count + 1, sizeof *values);
    for (uint32_t i = 0; i < count; i++)
        values[i] = sample_bits(space) % 1000;
    values[count - 9] = UINT32_MAX - 5;
    size_t size = (count + 1) * sizeof *values;
    buffer *on_device = lend_buffer(space, values, size);
    scan_in_place(space->dev, on_device, count,
                  lend_object(space, sizeof(scan_scratch), release_scan));
    const uint32_t *sums = fetch_bytes(space, on_device, size);
    const uint32_t *expected = reference_scan(space, values, count);
    for (uint32_t i = 0; i <= count; i++)
        expect_equal(test, "prefix sum", i, sums[i], expected[i]);
}

/* Few enough bits that many keys are equal, and enough for two passes. */
void check_sort(trial *test)
{
    workspace *space = test->space;
    uint32_t count = beyond_block(space, GPU_SORT_BLOCK, CPU_SORT_BLOCK);
    uint32_t bits =
        device_family(space->dev) == FAMILY_CPU ? 2 * CPU_SORT_DIGIT_BITS : 2 * GPU_SORT_DIGIT_BITS;
    uint32_t *keys = lend_memory(space, count, sizeof *keys);
    uint32_t *places = lend_memory(space, count, sizeof *places);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = i % 3 == 2 ? keys[i / 2] : sample_bits(space);
        places[i] = i;
    }
    size_t size = count * sizeof *keys;
    sorter *items = lend_object(space, sizeof *items, release_sorter);
    sorter_reserve(space->dev, items, count);
    buffer_send(space->dev, &items->keys, 0, keys, size);
    buffer_send(space->dev, &items->values, 0, places, size);
    sorter_sort(space->dev, items, count, bits);
    const uint32_t *sorted_keys = fetch_bytes(space, &items->keys, size);
    const uint32_t *order = fetch_bytes(space, &items->values, size);
    const uint32_t *expected = reference_sort(space, keys, count, bits);
    for (uint32_t i = 0; i < count; i++) {
        expect_equal(test, "sorted key", i, sorted_keys[i], keys[expected[i]]);
        expect_equal(test, "stable order", i, order[i], expected[i]);
    }
}

static void check_gather(trial *test, const char *quantity, size_t row_bytes)
{
    const size_t old_rows = 50;
    const size_t rows = 101;
    workspace *space = test->space;
    uint8_t *bytes = lend_memory(space, old_rows, row_bytes);
    for (size_t i = 0; i < old_rows * row_bytes; i++)
        bytes[i] = (uint8_t)sample_bits(space);
    uint32_t *sources = lend_memory(space, rows, sizeof *sources);
    for (size_t i = 0; i < rows; i++)
        sources[i] = (uint32_t)(sample_bits(space) % old_rows) | (i % 4 ? 0 : ROW_IS_NEW);
    buffer *table = lend_buffer(space, bytes, old_rows * row_bytes);
    rows_gather(space->dev, table, (uint32_t)row_bytes,
                lend_buffer(space, sources, rows * sizeof *sources), (uint32_t)rows, true);
    const uint8_t *gathered = fetch_bytes(space, table, rows * row_bytes);
    for (size_t i = 0; i < rows * row_bytes; i++) {
        uint32_t source = sources[i / row_bytes];
        expect_equal(test, quantity, i, gathered[i],
                     source & ROW_IS_NEW ? 0 : bytes[source * row_bytes + i % row_bytes]);
    }
}

void check_rows(trial *test)
{
    const size_t rows = 2 * COLUMN_SUM_BLOCK + 5;
    const size_t width = 6;
    workspace *space = test->space;
    check_gather(test, "row of words", 12);
    check_gather(test, "row of bytes", 5);
    const double *values = sample_reals(space, rows * width, -1, 2);
    buffer *table = lend_float_buffer(space, values, rows * width);
    rows_sum(space->dev, table, (uint32_t)rows, (uint32_t)width, lend_buffer(space, NULL, 0));
    const float *sums = fetch_floats(space, table, width);
    for (size_t column = 0; column < width; column++) {
        double sum = 0;
        for (size_t row = 0; row < rows; row++)
            sum += values[row * width + column];
        expect_near(test, "column sum", column, sums[column], sum, 2e-4);
    }
}

void expect_adam(trial *test, size_t index, adam_element actual, adam_element old, double gradient,
                 int64_t update, const adam_params *recipe)
{
    adam_element expected = reference_adam(old, gradient, update, recipe);
    expect_near(test, "updated value", index, actual.value, expected.value,
                3e-7 * fabs(expected.value) + 1e-4 * recipe->rate);
    expect_near(test, "first moment", index, actual.first, expected.first,
                1e-5 * (fabs(gradient) + fabs(old.first)));
    expect_near(test, "second moment", index, actual.second, expected.second,
                2e-5 * expected.second);
}

void check_adam(trial *test)
{
    const size_t count = 301;
    const int64_t update = 7;
    const adam_params recipe = {.rate = 0.01, .beta1 = 0.9, .beta2 = 0.999, .epsilon = 1e-15};
    workspace *space = test->space;
    const double *values = sample_reals(space, count, -2, 2);
    const double *firsts = sample_reals(space, count, -0.1, 0.1);
    const double *seconds = sample_reals(space, count, 0.001, 0.01);
    const double *gradients = sample_reals(space, count, -0.3, 0.3);
    adam_arrays arrays = {lend_float_buffer(space, values, count),
                          lend_float_buffer(space, firsts, count),
                          lend_float_buffer(space, seconds, count)};
    adam_rates rates = adam_rates_at((double)update, recipe.beta1, recipe.beta2, recipe.epsilon);
    adam_step(space->dev, &arrays, lend_float_buffer(space, gradients, count), count, recipe.rate,
              &rates);
    const float *new_values = fetch_floats(space, arrays.values, count);
    const float *new_firsts = fetch_floats(space, arrays.first_moments, count);
    const float *new_seconds = fetch_floats(space, arrays.second_moments, count);
    for (size_t i = 0; i < count; i++)
        expect_adam(test, i, (adam_element){new_values[i], new_firsts[i], new_seconds[i]},
                    (adam_element){values[i], firsts[i], seconds[i]}, gradients[i], update,
                    &recipe);
}

static const photo_sampling samplings[] = {{1, 1, 0, 0}, {2, 2, 0, 0}, {1, 3, 2, 1}};

void check_photo(trial *test)
{
    const colour background = {0.25F, 0.7F, 0.4F, 0};
    workspace *space = test->space;
    image photo = sample_photo(space, 27, 13, true);
    for (size_t k = 0; k < COUNT_OF(samplings); k++) {
        planes *picture = lend_planes(space, NULL, photo.width, photo.height);
        planes_from_photo(space->dev, picture, &photo, samplings[k], background,
                          lend_buffer(space, NULL, 0));
        const float *pixels = fetch_pixels(space, picture, 3);
        const double *expected = reference_photo(space, &photo, samplings[k], background);
        for (size_t i = 0; i < (size_t)3 * picture->width * picture->height; i++)
            expect_near(test, "photo over its background", i, pixels[i], expected[i], 2e-6);
    }
}

static double least_weight(const image *photo, photo_sampling sampling, size_t x, size_t y)
{
    double least = 1;
    size_t left = sampling.left + x * sampling.step, top = sampling.top + y * sampling.step;
    for (size_t row = top; row < top + sampling.box; row++)
        for (size_t column = left; column < left + sampling.box; column++)
            least = fmin(least, photo->mask[row * photo->width + column] / 255.0);
    return least;
}

void check_mask(trial *test)
{
    workspace *space = test->space;
    image photo = sample_photo(space, 27, 13, false);
    photo.mask = lend_memory(space, photo.width, photo.height);
    for (size_t i = 0; i < (size_t)photo.width * photo.height; i++)
        photo.mask[i] = (uint8_t)MIN(MAX(sample_real(space, -100, 900), 0), 255);
    for (size_t k = 0; k < COUNT_OF(samplings); k++) {
        planes *target = lend_planes(space, NULL, photo.width, photo.height);
        photo_mask mask = planes_from_photo(space->dev, target, &photo, samplings[k], (colour){0},
                                            lend_buffer(space, NULL, 0));
        size_t samples = (size_t)3 * target->width * target->height;
        const double *drawn = sample_reals(space, samples, -0.2, 1.2);
        planes *render = lend_planes(space, drawn, target->width, target->height);
        planes_mask(space->dev, target, &mask, render);
        planes_mask(space->dev, render, &mask, NULL);
        const float *filled = fetch_pixels(space, target, 3);
        const float *faded = fetch_pixels(space, render, 3);
        const double *whole = reference_photo(space, &photo, samplings[k], (colour){0});
        for (size_t i = 0; i < samples; i++) {
            double weight =
                least_weight(&photo, samplings[k], i / 3 % target->width, i / 3 / target->width);
            expect_near(test, "masked photo", i, filled[i],
                        weight * whole[i] + (1 - weight) * MIN(MAX(drawn[i], 0), 1), 2e-6);
            expect_near(test, "masked gradient", i, faded[i], weight * drawn[i], 1e-6 * weight);
        }
    }
}

/* Between them, these kernels ask for their item, their group and the number of groups. */
void check_pieces(trial *test)
{
    device_set_launch_groups(test->space->dev, 1);
    check_scan(test);
    /* With wrong groups, a sort writes outside its buffers. */
    if (!first_wrong_finding(test->found))
        check_sort(test);
    check_photo(test);
}

static void check_loss_with(trial *test, ssim_padding padding, uint32_t width, uint32_t height)
{
    const loss_terms recipe = {0.7, 0.5, 0.3, padding};
    workspace *space = test->space;
    size_t samples = (size_t)3 * width * height;
    picture_pair pair = {width, height, sample_reals(space, samples, -0.1, 1.1), NULL};
    double *target = sample_reals(space, samples, 0, 0.4);
    for (size_t i = 0; i < samples; i++)
        target[i] = (float)(target[i] + 0.5 * fabs(pair.render[i]));
    pair.target = target;

    buffer *totals = lend_buffer(space, NULL, LOSS_TOTALS_BYTES);
    planes *gradient = lend_planes(space, NULL, width, height);
    loss_differentiate(space->dev, lend_planes(space, pair.render, width, height),
                       lend_planes(space, target, width, height), &recipe, totals, gradient,
                       lend_buffer(space, NULL, 0));
    loss_sums sums;
    workspace_require(space, loss_read(space->dev, totals, &sums, &space->failure));
    loss_sums expected = reference_loss_sums(&pair, padding);
    expect_near(test, "mean absolute error", 0, sums.absolute_error, expected.absolute_error, 1e-5);
    expect_near(test, "mean squared error", 0, sums.squared_error, expected.squared_error, 1e-5);
    expect_near(test, "SSIM", 0, 1 - sums.dissimilarity, 1 - expected.dissimilarity, 1e-5);
    const float *slopes = fetch_pixels(space, gradient, 3);
    for (size_t i = 0; i < samples; i++)
        if (!reference_loss_has_kink(&pair, i))
            expect_near(test, "gradient by the render", i, slopes[i],
                        reference_loss_slope(&pair, &recipe, i), 2e-4 / (double)samples);
}

/* One picture is wider than a block, and the other taller. */
void check_loss(trial *test)
{
    bool is_cpu = device_family(test->space->dev) == FAMILY_CPU;
    check_loss_with(test, SSIM_UNPADDED,
                    (is_cpu ? CPU_LOSS_BLOCK_WIDTH : GPU_LOSS_BLOCK_WIDTH) + 13, 13);
    check_loss_with(test, SSIM_ZERO_PADDED, 7,
                    (is_cpu ? CPU_LOSS_BLOCK_HEIGHT : GPU_LOSS_BLOCK_HEIGHT) + 3);
}
