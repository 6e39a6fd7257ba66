/* Polynomials in one variable, and their real roots. */
#ifndef MOTE_SFM_POLYNOMIAL_H
#define MOTE_SFM_POLYNOMIAL_H

#include <stddef.h>

enum {
    MAX_DEGREE = 10
};

typedef struct polynomial {
    size_t degree;
    double terms[MAX_DEGREE + 1]; /* the constant first; zero above the degree */
} polynomial;

polynomial polynomial_add_scaled(polynomial a, polynomial b, double factor);
polynomial polynomial_product(polynomial a, polynomial b);
double polynomial_value(const polynomial *p, double x);
/* Ascending. Those at which it keeps its sign, and huge ones, are missed. Returns how many. */
size_t polynomial_roots(const polynomial *p, double roots[MAX_DEGREE]);

#endif
