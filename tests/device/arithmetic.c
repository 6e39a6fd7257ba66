/*
 * Division and square roots against the host's, bit for bit. With MOTE_TEST_EXHAUSTIVE, every float
 * is a dividend and a radicand once.
 */
#include "base/random.h"
#include "support/selftest_checks.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    BATCH = 1 << 20
};

static float from_bits(uint64_t bits)
{
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

static bool is_same(float a, float b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static void expect_exact(const arithmetic_operands *operands, size_t count)
{
    const arithmetic_results *found = try_arithmetic(&test_workspace, operands, count);
    for (size_t i = 0; i < count; i++) {
        float a = operands[i].a, b = operands[i].b;
        if (!is_same(found[i].quotient, a / b) || !is_same(found[i].root, sqrtf(a)))
            fail_at(__FILE__, __LINE__, "%a / %a is %a, not %a; the root is %a, not %a", a, b,
                    found[i].quotient, a / b, found[i].root, sqrtf(a));
    }
    workspace_clear(&test_workspace);
}

static void use_own_routines(void)
{
    if (!device_facts(test_device)->keeps_denormals)
        skip();
    device_configure(test_device, &(device_settings){.kernels = FAMILY_GPU,
                                                     .own_routines = true,
                                                     .max_group_size = MAX_GROUP_SIZE});
}

static void edges_are_exact(void)
{
    const float sizes[] = {0,
                           FLT_TRUE_MIN,
                           3 * FLT_TRUE_MIN,
                           FLT_MIN - FLT_TRUE_MIN,
                           FLT_MIN,
                           FLT_MIN + FLT_TRUE_MIN,
                           2 * FLT_MIN - FLT_TRUE_MIN,
                           0.5F,
                           0x1.fffffep-1F,
                           1,
                           0x1.000002p0F,
                           0x1.fffffep0F,
                           2,
                           3,
                           0x1.fffffep1F,
                           4,
                           6,
                           0x1p24F,
                           0x1p127F,
                           FLT_MAX,
                           INFINITY,
                           NAN};
    const size_t count = 2 * COUNT_OF(sizes);
    use_own_routines();
    arithmetic_operands *operands = lend_memory(&test_workspace, count * count, sizeof *operands);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < count; k++)
            operands[i * count + k] =
                (arithmetic_operands){.a = i % 2 ? -sizes[i / 2] : sizes[i / 2],
                                      .b = k % 2 ? -sizes[k / 2] : sizes[k / 2]};
    expect_exact(operands, count * count);
}

/* Every fourth divisor has few digits, which gives exact quotients, and ties among denormals. */
static void any_bits_are_exact(void)
{
    use_own_routines();
    uint64_t count = getenv("MOTE_TEST_EXHAUSTIVE") ? UINT64_C(1) << 32 : 2 * (uint64_t)BATCH;
    for (uint64_t first = 0; first < count; first += BATCH) {
        arithmetic_operands *operands = lend_memory(&test_workspace, BATCH, sizeof *operands);
        for (uint64_t i = first; i < first + BATCH; i++)
            operands[i - first] = (arithmetic_operands){
                .a = from_bits(i * 0x9e3779b1U), /* odd, so no float comes twice */
                .b = from_bits(random_bits(0, i) & (i / 7 % 4 ? ~0U : 0xffe00000U))};
        expect_exact(operands, BATCH);
    }
}

int main(void)
{
    const kernel_test tests[] = {
        KERNEL_TEST(edges_are_exact, SETUP_GPU),
        KERNEL_TEST(any_bits_are_exact, SETUP_GPU),
    };
    return run_kernel_tests("arithmetic", tests, COUNT_OF(tests));
}
