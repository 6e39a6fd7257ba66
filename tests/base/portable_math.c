#include "base/portable_math.h"

#include "base/random.h"
#include "support/support.h"

#include <float.h>
#include <math.h>
#include <xxhash.h>

enum {
    SAMPLES = 20000
};

#define UNARY(name)                                              \
    static double own_##name(double x, double y)                 \
    {                                                            \
        (void)y;                                                 \
        return portable_##name(x);                               \
    }                                                            \
    static long double true_##name(long double x, long double y) \
    {                                                            \
        (void)y;                                                 \
        return name##l(x);                                       \
    }

UNARY(exp)
UNARY(expm1)
UNARY(tanh)
UNARY(log)
UNARY(log1p)
UNARY(log2)
UNARY(log10)
UNARY(sin)
UNARY(cos)
UNARY(tan)

static double own_expf(double x, double y)
{
    (void)y;
    return portable_expf((float)x);
}

static double own_logf(double x, double y)
{
    (void)y;
    return portable_logf((float)x);
}

static double own_powf(double x, double y)
{
    return portable_powf((float)x, (float)y);
}

typedef struct function {
    const char *name;
    double (*own)(double x, double y);
    long double (*truth)(long double x, long double y);
    int reach; /* the largest exponent of x */
    bool is_float;
} function;

#define ROW(name, reach)                             \
    {                                                \
#name, own_##name, true_##name, reach, false \
    }

static const function functions[] = {
    ROW(exp, 10),
    ROW(expm1, 10),
    ROW(tanh, 6),
    ROW(log, 1000),
    ROW(log1p, 70),
    ROW(log2, 1000),
    ROW(log10, 1000),
    ROW(sin, 28),
    ROW(cos, 28),
    ROW(tan, 28),
    {"pow", portable_pow, powl, 40, false},
    {"atan2", portable_atan2, atan2l, 60, false},
    {"hypot", portable_hypot, hypotl, 1000, false},
    {"expf", own_expf, true_exp, 8, true},
    {"logf", own_logf, true_log, 140, true},
    {"powf", own_powf, powl, 10, true},
};

/* Of either sign. Half are near one, and the others have any exponent within the reach. */
static double sample(const function *f, uint64_t key, uint64_t index, int reach)
{
    uint64_t bits = random_bits(key, index);
    reach = index % 2 ? reach : 2;
    int exponent = (int)random_below(key + 2, index, 2 * (uint32_t)reach) - reach;
    double x = ldexp(1 + (double)(bits >> 12) * 0x1p-52, exponent) * (bits & 1 ? -1 : 1);
    return f->is_float ? (float)x : x;
}

static void expect_accurate(const function *f, double x, double y)
{
    long double truth = f->truth(x, y);
    double found = f->own(x, y), rounded = f->is_float ? (float)truth : (double)truth;
    if (isnan(found) && isnan(rounded))
        return;
    if (found == rounded && !signbit(found) == !signbit(rounded))
        return;
    int digits = f->is_float ? FLT_MANT_DIG : DBL_MANT_DIG;
    long double units = f->own == portable_atan2 ? 2 : 0.6;
    /* A denormal is rounded twice. */
    long double tolerance = fmaxl(ldexpl(units, ilogb(rounded) + 1 - digits), DBL_TRUE_MIN);
    if (!isfinite(rounded) || rounded == 0 || !(fabsl(found - truth) <= tolerance))
        fail_at(__FILE__, __LINE__, "%s(%a, %a) is %a, not %La", f->name, x, y, found, truth);
}

static void results_are_accurate(void **state)
{
    (void)state;
    if (LDBL_MANT_DIG < 64)
        skip();
    for (const function *f = functions; f < functions + COUNT_OF(functions); f++)
        for (uint64_t i = 0; i < SAMPLES; i++)
            expect_accurate(f, sample(f, 0, i, f->reach), sample(f, 1, i, 7));
}

static void special_values_are_the_librarys(void **state)
{
    (void)state;
    const double sizes[] = {0, 0x1p-140, 0.5, 1, 2, 3, 10, 1000, M_PI_2, M_PI, INFINITY, NAN};
    for (const function *f = functions; f < functions + COUNT_OF(functions); f++)
        for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++)
            for (size_t k = 0; k < 2 * COUNT_OF(sizes); k++) {
                double x = i % 2 ? -sizes[i / 2] : sizes[i / 2];
                double y = k % 2 ? -sizes[k / 2] : sizes[k / 2];
                expect_accurate(f, f->is_float ? (float)x : x, f->is_float ? (float)y : y);
            }
}

/* On another machine or compiler, a failure here means that models will differ too. */
static void bits_are_as_recorded(void **state)
{
    (void)state;
    uint64_t hash = 0;
    for (const function *f = functions; f < functions + COUNT_OF(functions); f++)
        for (uint64_t i = 0; i < SAMPLES; i++) {
            double found = f->own(sample(f, 0, i, f->reach), sample(f, 1, i, 7));
            if (!isnan(found))
                hash = XXH3_64bits_withSeed(&found, sizeof found, hash);
        }
    assert_int_equal(hash, 0x5b89e710aaaa6ee0U);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_accurate),
        cmocka_unit_test(special_values_are_the_librarys),
        cmocka_unit_test(bits_are_as_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
