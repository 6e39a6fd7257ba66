#include "selftest/checks.h"

#include "device/gemm.h"
#include "device/program.h"

#include <math.h>

static const program_spec arithmetic_program = {"base/arithmetic", .gpu_group_size = 64,
                                                .cpu_group_size = 64};

const arithmetic_results *try_arithmetic(workspace *space, const arithmetic_operands *operands,
                                         size_t count)
{
    const buffer *given = lend_buffer(space, operands, count * sizeof *operands);
    const buffer *results = lend_buffer(space, NULL, count * sizeof(arithmetic_results));
    LAUNCH(program_get(space->dev, &arithmetic_program), "try_arithmetic", count, ARG_BUFFER(given),
           ARG_UINT(count), ARG_BUFFER(results));
    return fetch_bytes(space, results, count * sizeof(arithmetic_results));
}

/* Training survives what OpenCL allows. Equal bytes need every error here to be zero. */
void check_arithmetic(trial *test)
{
    const size_t count = 1000;
    const double tolerance = 4 * 0x1p-23;
    workspace *space = test->space;
    arithmetic_operands *operands = lend_memory(space, count, sizeof *operands);
    for (size_t i = 0; i < count; i++) {
        float a = (float)sample_size(space, 1e-9, 1e9), b = (float)sample_size(space, 1e-9, 1e9);
        operands[i] = (arithmetic_operands){a, b, a * b * (float)sample_real(space, 0.5, 1), 0};
    }
    const arithmetic_results *found = try_arithmetic(space, operands, count);
    for (size_t i = 0; i < count; i++) {
        float a = operands[i].a, b = operands[i].b, c = operands[i].c;
        expect_near(test, "quotient", i, found[i].quotient, a / b, tolerance * a / b);
        expect_near(test, "square root", i, found[i].root, sqrtf(a), tolerance * sqrtf(a));
        expect_near(test, "fused product and sum", i, found[i].fused, fmaf(a, b, c), tolerance * c);
        expect_near(test, "separate product and sum", i, found[i].separate, a * b + c,
                    tolerance * c);
    }
}

void check_gemm(trial *test)
{
    const gemm_size size = {.rows = 5, .columns = 7, .terms = 9, .count = 2};
    const size_t of_left = (size_t)size.terms * size.rows;
    const size_t of_right = (size_t)size.terms * size.columns;
    const size_t of_product = (size_t)size.rows * size.columns;
    workspace *space = test->space;
    const double *left = sample_reals(space, 1 + of_left, -1, 1);
    const double *right = sample_reals(space, size.count * of_right, -1, 1);
    const double *before = sample_reals(space, size.count * of_product, -1, 1);
    const buffer *product = lend_float_buffer(space, before, size.count * of_product);
    gemm_own(space->dev, size,
             (matrices){lend_float_buffer(space, left, 1 + of_left), 1, size.rows, 0, true},
             (matrices){lend_float_buffer(space, right, size.count * of_right), 0, size.columns,
                        of_right, false},
             (matrices){product, 0, size.columns, of_product, false}, true);
    const float *found = fetch_floats(space, product, size.count * of_product);
    for (size_t i = 0; i < size.count * of_product; i++) {
        double sum = before[i];
        for (size_t term = 0; term < size.terms; term++)
            sum += left[1 + term * size.rows + i % of_product / size.columns] *
                   right[i / of_product * of_right + term * size.columns + i % size.columns];
        expect_near(test, "entry of a product", i, found[i], sum, 1e-5);
    }
}
