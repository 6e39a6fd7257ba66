/* Networks of many shapes on both paths. MOTE_TEST_EXHAUSTIVE gives every width the large batch. */
#include "selftest/reference_ops.h"
#include "support/selftest_checks.h"

#include <string.h>

static void compare(mlp_shape shape, mlp_path path, uint32_t samples)
{
    trial test = begin_trial();
    expect_mlp(&test, shape, path, samples, samples % 2 == 0);
    end_trial(&test);
    workspace_clear(&test_workspace);
}

static void try_widths_and_batches(mlp_path path)
{
    static const uint32_t widths[] = {1, 3, 16, 17, 64, 70, 257};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        mlp_shape shape = {7, 9, 1 + i % 2, widths[i], .has_biases = i % 3 != 2};
        compare(shape, path, 0);
        compare(shape, path, 1);
        compare(shape, path, 2 * MLP_BLOCK + 2);
        if (widths[i] == 3 || getenv("MOTE_TEST_EXHAUSTIVE"))
            compare(shape, path, 100003);
    }
}

static void fused_kernels_match_the_reference(void)
{
    try_widths_and_batches(MLP_FUSED);
    compare((mlp_shape){32, 64, 2, 3, .has_biases = true}, MLP_FUSED, 200);
    compare((mlp_shape){300, MLP_FUSED_UNITS, 1, 1, .has_biases = true}, MLP_FUSED, 200);
    compare((mlp_shape){1, 1, 5, 1, .has_biases = true}, MLP_FUSED, 200);
    compare((mlp_shape){3, 20, 12, 2, .has_biases = true}, MLP_FUSED, 200);
}

static void clblast_matches_the_reference(void)
{
    try_widths_and_batches(MLP_CLBLAST);
    compare((mlp_shape){5, 0, 0, 4, .has_biases = true}, MLP_CLBLAST, 200);
    compare((mlp_shape){33, 130, 4, 2, .has_biases = true}, MLP_CLBLAST, 200);
    assert_ok(
        mlp_check(test_device, &(mlp){{33, 130, 4, 2, true}, .path = MLP_CLBLAST}, &test_error));
}

static double weighted_outputs(plain_mlp *net, const double *inputs, const double *weights)
{
    const double *outputs = reference_mlp(net, inputs);
    double sum = 0;
    for (size_t i = 0; i < net->shape.outputs; i++)
        sum += outputs[i] * weights[i];
    return sum;
}

static void the_reference_agrees_with_differences(void)
{
    mlp_shape shape = {4, 6, 3, 3, .has_biases = true};
    size_t count = mlp_weight_count(shape);
    plain_mlp net = sample_mlp(&test_workspace, shape);
    double *inputs = sample_reals(&test_workspace, shape.inputs, -1, 1);
    const double *d_outputs = sample_reals(&test_workspace, shape.outputs, -1, 1);
    double *slopes = test_memory(count + shape.inputs, sizeof *slopes);
    double before = weighted_outputs(&net, inputs, d_outputs);
    memcpy(slopes + count, reference_mlp_backward(&net, d_outputs, slopes),
           shape.inputs * sizeof *slopes);
    assert_true(slopes[count] != 0);
    for (size_t i = 0; i < count + shape.inputs; i++) {
        double *value = i < count ? net.weights + i : inputs + (i - count);
        *value += 1e-7;
        assert_close(slopes[i], (weighted_outputs(&net, inputs, d_outputs) - before) / 1e-7, 1e-6);
        *value -= 1e-7;
    }
}

int main(void)
{
    const kernel_test tests[] = {
        ON_HOST(the_reference_agrees_with_differences),
        IN_BOTH_FAMILIES(fused_kernels_match_the_reference),
        IN_BOTH_FAMILIES(clblast_matches_the_reference),
    };
    return run_kernel_tests("mlp", tests, COUNT_OF(tests));
}
