#include "sfm/polynomial.h"

#include "base/alloc.h"

#include <math.h>

enum {
    MAX_STEPS = 60
};

#define LARGEST_ROOT 1e4
#define PRECISION 1e-11

polynomial polynomial_add_scaled(polynomial a, polynomial b, double factor)
{
    a.degree = MAX(a.degree, b.degree);
    for (size_t i = 0; i <= b.degree; i++)
        a.terms[i] += factor * b.terms[i];
    return a;
}

polynomial polynomial_product(polynomial a, polynomial b)
{
    polynomial product = {.degree = a.degree + b.degree};
    for (size_t i = 0; i <= a.degree; i++)
        for (size_t k = 0; k <= b.degree; k++)
            product.terms[i + k] += a.terms[i] * b.terms[k];
    return product;
}

double polynomial_value(const polynomial *p, double x)
{
    double value = 0;
    for (size_t i = p->degree + 1; i-- > 0;)
        value = value * x + p->terms[i];
    return value;
}

/*
 * Newton's method, within a bracket on which it is monotonic. The outer brackets are very wide, so
 * the search starts near their inner ends.
 */
static double root_between(const polynomial *p, const polynomial *slope, double low, double high,
                           bool rises)
{
    double x = (low + high) / 2;
    if (high - low > LARGEST_ROOT / 2)
        x = low > -LARGEST_ROOT ? low + 1 : high < LARGEST_ROOT ? high - 1 : 0;
    for (int step = 0; step < MAX_STEPS; step++) {
        double value = polynomial_value(p, x), next = x - value / polynomial_value(slope, x);
        if (fabs(next - x) <= PRECISION * fabs(x))
            return next;
        *((value > 0) == rises ? &high : &low) = x;
        x = next > low && next < high ? next : (low + high) / 2;
    }
    return x;
}

/* There is at most one root between two of the derivative's. */
size_t polynomial_roots(const polynomial *p, double roots[MAX_DEGREE])
{
    if (p->degree == 0)
        return 0;
    polynomial slope = {.degree = p->degree - 1};
    for (size_t i = 0; i < p->degree; i++)
        slope.terms[i] = (double)(i + 1) * p->terms[i + 1];
    double turns[MAX_DEGREE], low = -LARGEST_ROOT;
    size_t turn_count = polynomial_roots(&slope, turns), count = 0;
    bool is_above = polynomial_value(p, low) > 0;
    for (size_t i = 0; i <= turn_count; i++) {
        double high = i < turn_count ? turns[i] : LARGEST_ROOT;
        if ((polynomial_value(p, high) > 0) != is_above) {
            is_above = !is_above;
            roots[count++] = root_between(p, &slope, low, high, is_above);
        }
        low = high;
    }
    return count;
}
