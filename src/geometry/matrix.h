/* Small matrices: eigenvectors and singular values in 3x3, and Cholesky's factorisation. */
#ifndef MOTE_GEOMETRY_MATRIX_H
#define MOTE_GEOMETRY_MATRIX_H

#include "geometry/vec3.h"

typedef struct symmetric {
    vec3 rows[3];
} symmetric;

/* Adds weight times the outer product of v with itself. */
void symmetric_add_outer(symmetric *sum, vec3 v, double weight);

typedef struct principal_axes {
    double values[3]; /* ascending */
    vec3 axes[3];     /* orthonormal */
} principal_axes;

principal_axes symmetric_decompose(const symmetric *matrix);
/* Solves matrix * x = b. False if the determinant is not above the given one. */
bool symmetric_solve(const symmetric *matrix, vec3 b, double min_determinant, vec3 *x);

/* A singular value decomposition: the matrix takes v[i] to values[i] times u[i]. */
typedef struct svd3 {
    vec3 u[3], v[3]; /* each orthonormal; v is right-handed */
    double values[3];
} svd3;

/*
 * Columns that are already orthogonal keep their order. If the matrix is singular, u is
 * right-handed too.
 */
svd3 svd_decompose(const vec3 columns[3]);
/* Both are given by columns, or both by rows. Returns the sum of their elements' products. */
double nearest_rotation(const vec3 matrix[3], vec3 rotation[3]);

/*
 * Replaces the lower triangle of a symmetric [n][n] matrix with its Cholesky factor. `ridge`, which
 * may be NULL, is added to the diagonal. An unknown whose pivot is at most `tolerance` times its
 * diagonal depends on the earlier ones, and solves to zero.
 */
void cholesky_factor(double *matrix, size_t n, const double *ridge, double tolerance);
/* Replaces the right-hand side with the solution. */
void cholesky_solve(const double *factor, size_t n, double *x);

#endif
