#include "base/portable_math.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if FLT_EVAL_METHOD == 2 || defined(__FAST_MATH__)
#error "mote needs IEEE 754 arithmetic; leave out -ffast-math, and on x86 add -msse2 -mfpmath=sse"
#endif

/* A double-double (Dekker 1971): the low part is what rounding the high part left. */
typedef struct wide {
    double high, low;
} wide;

static const wide one = {1, 0};
static const wide third = {0x1.5555555555555p-2, 0x1.5555555555555p-56};
static const wide ln_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const wide ln_10 = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53};
static const double half_pi[3] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                  -0x1.f1976b7ed8fbcp-110};

static inline wide exact_sum(double a, double b)
{
    double sum = a + b, of_b = sum - a;
    return (wide){sum, (a - (sum - of_b)) + (b - of_b)};
}

static inline wide exact_product(double a, double b)
{
    double product = a * b;
    return (wide){product, fma(a, b, -product)};
}

static inline wide tidied(double large, double small)
{
    double sum = large + small;
    return (wide){sum, small - (sum - large)};
}

static inline wide widened(double a)
{
    return (wide){a, 0};
}

/* The factor is a power of two, of either sign. */
static inline wide scaled(wide a, double factor)
{
    return (wide){a.high * factor, a.low * factor};
}

static inline wide plus(wide a, wide b)
{
    wide sum = exact_sum(a.high, b.high);
    return tidied(sum.high, sum.low + (a.low + b.low));
}

static inline wide times(wide a, wide b)
{
    wide product = exact_product(a.high, b.high);
    return tidied(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static inline wide over(wide a, wide b)
{
    double first = a.high / b.high;
    return tidied(first, (fma(-first, b.high, a.high) + (a.low - first * b.low)) / b.high);
}

/* The sum of x^k / (first + k step)! over k, up to the factorial of `last`. */
static inline double taylor_tail(double x, int first, int step, int last)
{
    static const double inverse_factorials[] = {1,
                                                1,
                                                1 / 2.0,
                                                1 / 6.0,
                                                1 / 24.0,
                                                1 / 120.0,
                                                1 / 720.0,
                                                1 / 5040.0,
                                                1 / 40320.0,
                                                1 / 362880.0,
                                                1 / 3628800.0,
                                                1 / 39916800.0,
                                                1 / 479001600.0,
                                                1 / 6227020800.0,
                                                1 / 87178291200.0,
                                                1 / 1307674368000.0,
                                                1 / 20922789888000.0,
                                                1 / 355687428096000.0,
                                                1 / 6402373705728000.0};
    double sum = 0;
    for (int n = last; n >= first; n -= step)
        sum = sum * x + inverse_factorials[n];
    return sum;
}

/* e^x is 2^doublings times one more than the result. For |x| < 1000. */
static wide reduced_expm1(wide x, int *doublings)
{
    double whole = floor(x.high * M_LOG2E + 0.5);
    wide r = plus(x, times(ln_2, widened(-whole)));
    wide square = times(r, r);
    double rest = square.high * r.high * taylor_tail(r.high, 3, 1, 15);
    *doublings = (int)whole;
    return plus(r, plus(scaled(square, 0.5), widened(rest)));
}

static double exp_of_wide(wide x)
{
    if (!(fabs(x.high) < 1000))
        return x.high < 0 ? 0 : x.high * INFINITY;
    int doublings;
    double power = plus(one, reduced_expm1(x, &doublings)).high;
    return ldexp(power, doublings);
}

double portable_exp(double x)
{
    return exp_of_wide(widened(x));
}

/* For |x| < 700. */
static wide wide_expm1(double x)
{
    int doublings;
    wide excess = reduced_expm1(widened(x), &doublings);
    double power = ldexp(1, doublings);
    return plus(exact_sum(power, -1), scaled(excess, power));
}

double portable_expm1(double x)
{
    return x == 0 ? x : fabs(x) < 700 ? wide_expm1(x).high : portable_exp(x) - 1;
}

double portable_tanh(double x)
{
    if (x == 0 || !(fabs(x) < 20))
        return fabs(x) >= 20 ? copysign(1, x) : x;
    wide excess = wide_expm1(2 * fabs(x));
    return copysign(over(excess, plus(excess, widened(2))).high, x);
}

/* By its series, for |t| < 0.18. */
static wide wide_atanh(wide t)
{
    static const wide fifth = {0x1.999999999999ap-3, -0x1.999999999999ap-57};
    wide square = times(t, t);
    double rest = 0;
    for (int n = 25; n >= 7; n -= 2)
        rest = (rest + 1.0 / n) * square.high;
    wide sum = plus(third, times(square, plus(fifth, widened(rest))));
    return plus(t, times(times(t, square), sum));
}

/* For positive, finite x. */
static wide wide_log(double x)
{
    int exponent;
    double m = frexp(x, &exponent);
    if (m < M_SQRT1_2) {
        m *= 2;
        exponent--;
    }
    wide half_log = wide_atanh(over(widened(m - 1), exact_sum(m, 1)));
    return plus(times(ln_2, widened(exponent)), scaled(half_log, 2));
}

static bool is_ordinary(double x)
{
    return x > 0 && x < INFINITY;
}

static double log_of_extreme(double x)
{
    return x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

double portable_log(double x)
{
    return is_ordinary(x) ? wide_log(x).high : log_of_extreme(x);
}

double portable_log2(double x)
{
    return is_ordinary(x) ? over(wide_log(x), ln_2).high : log_of_extreme(x);
}

double portable_log10(double x)
{
    return is_ordinary(x) ? over(wide_log(x), ln_10).high : log_of_extreme(x);
}

double portable_log1p(double x)
{
    if (fabs(x) < 0x1p-54)
        return x;
    if (fabs(x) < 0.25)
        return 2 * wide_atanh(over(widened(x), exact_sum(2, x))).high;
    wide sum = exact_sum(1, x);
    return is_ordinary(sum.high) ? plus(wide_log(sum.high), widened(sum.low / sum.high)).high
                                 : log_of_extreme(sum.high);
}

double portable_pow(double x, double y)
{
    if (y == 0 || x == 1 || (x == -1 && isinf(y)))
        return 1;
    if (is_ordinary(-x) && y != floor(y))
        return NAN;
    double sign = signbit(x) && fabs(fmod(y, 2)) == 1 ? -1 : 1;
    wide logarithm = is_ordinary(fabs(x)) ? wide_log(fabs(x)) : widened(log_of_extreme(fabs(x)));
    double rough = logarithm.high * y;
    if (logarithm.high == 0)
        return sign;
    return sign * exp_of_wide(fabs(rough) < 1000 ? times(logarithm, widened(y)) : widened(rough));
}

/* The sine of x and so many quarter turns. */
static wide wide_sin(double x, int quarters)
{
    if (!isfinite(x))
        return widened(NAN);
    if (fabs(x) > 1e9)
        x = fmod(x, 4 * half_pi[0]);
    double whole = floor(x * M_2_PI + 0.5);
    wide r = widened(x);
    for (int part = 0; part < 3; part++)
        r = plus(r, exact_product(-whole, half_pi[part]));
    unsigned quadrant = (unsigned)((int)whole + quarters);
    wide square = scaled(times(r, r), -1);
    double fourth = square.high * square.high;
    wide value;
    if (quadrant & 1) {
        wide rest = widened(fourth * taylor_tail(square.high, 4, 2, 18));
        value = plus(one, plus(scaled(square, 0.5), rest));
    } else {
        wide rest = widened(fourth * taylor_tail(square.high, 5, 2, 17));
        value = plus(r, times(r, plus(times(square, scaled(third, 0.5)), rest)));
    }
    return scaled(value, quadrant & 2 ? -1 : 1);
}

double portable_sin(double x)
{
    return x == 0 ? x : wide_sin(x, 0).high;
}

double portable_cos(double x)
{
    return wide_sin(x, 1).high;
}

double portable_tan(double x)
{
    return x == 0 ? x : over(wide_sin(x, 0), wide_sin(x, 1)).high;
}

/* atan(small / large), as that of the nearest eighth and the rest. */
static wide atan_of_ratio(double small, double large)
{
    static const wide of_eighths[] = {{0, 0},
                                      {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
                                      {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
                                      {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
                                      {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                      {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
                                      {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
                                      {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
                                      {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}};
    if (small == 0 || isinf(large))
        return of_eighths[isinf(small) ? 8 : 0];
    double ratio = small / large;
    int eighths = (int)(8 * ratio + 0.5);
    double near = eighths / 8.0, t = (ratio - near) / (1 + ratio * near), s = t * t;
    double series =
        1 / 3.0 - s * (1 / 5.0 - s / 7) - s * s * s * (1 / 9.0 - s * (1 / 11.0 - s / 13));
    return (wide){of_eighths[eighths].high, t + (of_eighths[eighths].low - t * s * series)};
}

/* A fisheye's every pixel takes one, so it does without wide products. */
double portable_atan2(double y, double x)
{
    if (isnan(x) || isnan(y))
        return NAN;
    bool is_steep = fabs(y) > fabs(x), is_left = signbit(x);
    wide part = is_steep ? atan_of_ratio(fabs(x), fabs(y)) : atan_of_ratio(fabs(y), fabs(x));
    double quarters = is_steep ? 1 : is_left ? 2 : 0;
    wide base = {quarters * half_pi[0], quarters * half_pi[1]};
    return copysign(plus(base, scaled(part, is_steep == is_left ? 1 : -1)).high, y);
}

double portable_hypot(double x, double y)
{
    if (isinf(x) || isinf(y))
        return INFINITY;
    if (!(fabs(x) > 0 && fabs(y) > 0))
        return fabs(x) + fabs(y);
    double large = fabs(x) > fabs(y) ? fabs(x) : fabs(y);
    double scale = large > 0x1p400 ? 0x1p-600 : large < 0x1p-400 ? 0x1p600 : 1;
    wide sum = plus(exact_product(x * scale, x * scale), exact_product(y * scale, y * scale));
    double root = sqrt(sum.high);
    return (root + (fma(-root, root, sum.high) + sum.low) / (2 * root)) / scale;
}

/* For floats, a double has digits to spare. */

static double from_bits(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static float rough_exp(double x)
{
    if (!(fabs(x) < 200))
        return (float)portable_exp(x);
    int biased = (int)(x * M_LOG2E + 1023.5);
    double r = x - (biased - 1023) * M_LN2, square = r * r;
    double power = taylor_tail(square, 0, 2, 10) + r * taylor_tail(square, 1, 2, 9);
    return (float)(power * from_bits((uint64_t)biased << 52));
}

/* For a positive, finite float. */
static double rough_log(double x)
{
    uint64_t bits;
    double raised = x * M_SQRT2;
    memcpy(&bits, &raised, sizeof bits);
    int exponent = (int)(bits >> 52) - 1023;
    double m = x * from_bits((uint64_t)(1023 - exponent) << 52);
    double t = (m - 1) / (m + 1), s = t * t;
    double high = 1 / 9.0 + s * (1 / 11.0 + s * (1 / 13.0 + s * (1 / 15.0)));
    double low = 1 + s * (1 / 3.0 + s * (1 / 5.0 + s * (1 / 7.0)));
    return exponent * M_LN2 + 2 * t * (low + s * s * (s * s) * high);
}

float portable_expf(float x)
{
    return rough_exp(x);
}

float portable_logf(float x)
{
    return (float)(is_ordinary(x) ? rough_log(x) : log_of_extreme(x));
}

float portable_powf(float x, float y)
{
    return is_ordinary(x) && isfinite(y) ? rough_exp(y * rough_log(x)) : (float)portable_pow(x, y);
}
