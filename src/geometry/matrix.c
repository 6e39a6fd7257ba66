#include "geometry/matrix.h"

#include "base/alloc.h"
#include "base/portable_math.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    EIGEN_SWEEPS = 8,    /* Jacobi's method converges quadratically */
    MAX_SVD_SWEEPS = 30, /* five are usual */
};

void symmetric_add_outer(symmetric *sum, vec3 v, double weight)
{
    sum->rows[0] = vec3_add_scaled(sum->rows[0], v, weight * v.x);
    sum->rows[1] = vec3_add_scaled(sum->rows[1], v, weight * v.y);
    sum->rows[2] = vec3_add_scaled(sum->rows[2], v, weight * v.z);
}

static double bilinear(const symmetric *matrix, vec3 a, vec3 b)
{
    return a.x * vec3_dot(matrix->rows[0], b) + a.y * vec3_dot(matrix->rows[1], b) +
           a.z * vec3_dot(matrix->rows[2], b);
}

/* A Jacobi rotation: makes the matrix diagonal in the plane of two axes, smaller value first. */
static void rotate_pair(const symmetric *matrix, vec3 *a, vec3 *b)
{
    double gap = bilinear(matrix, *b, *b) - bilinear(matrix, *a, *a);
    double coupling = 2 * bilinear(matrix, *a, *b);
    /* No trigonometry, because C libraries round it differently. */
    double length = sqrt(gap * gap + coupling * coupling);
    if (!(length > 0))
        return;
    double cosine = gap >= 0 ? length + gap : coupling, sine = gap >= 0 ? coupling : length - gap;
    vec3 first = vec3_unit(vec3_add_scaled(vec3_scale(*a, cosine), *b, -sine));
    *b = vec3_unit(vec3_add_scaled(vec3_scale(*b, cosine), *a, sine));
    *a = first;
}

principal_axes symmetric_decompose(const symmetric *matrix)
{
    principal_axes found = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int sweep = 0; sweep < EIGEN_SWEEPS; sweep++) {
        rotate_pair(matrix, &found.axes[0], &found.axes[1]);
        rotate_pair(matrix, &found.axes[0], &found.axes[2]);
        rotate_pair(matrix, &found.axes[1], &found.axes[2]);
    }
    for (int i = 0; i < 3; i++)
        found.values[i] = bilinear(matrix, found.axes[i], found.axes[i]);
    return found;
}

/* Cramer's rule. */
bool symmetric_solve(const symmetric *matrix, vec3 b, double min_determinant, vec3 *x)
{
    const vec3 *rows = matrix->rows;
    const vec3 cofactors[3] = {vec3_cross(rows[1], rows[2]), vec3_cross(rows[2], rows[0]),
                               vec3_cross(rows[0], rows[1])};
    double determinant = vec3_dot(rows[0], cofactors[0]);
    *x = vec3_scale(vec3_dots(cofactors, b), 1 / determinant);
    return determinant > min_determinant;
}

#define NEGLIGIBLE_COSINE 1e-12
/* Relative to the longest column, a length below this is only rounding. */
#define NEGLIGIBLE_LENGTH 1e-14

static void rotate_columns(vec3 *a, vec3 *b, double cosine, double sine)
{
    vec3 rotated = vec3_sub(vec3_scale(*a, cosine), vec3_scale(*b, sine));
    *b = vec3_add_scaled(vec3_scale(*a, sine), *b, cosine);
    *a = rotated;
}

/* Returns whether the columns were not yet orthogonal. */
static bool orthogonalise(svd3 *svd, size_t i, size_t k)
{
    vec3 a = svd->u[i], b = svd->u[k];
    double overlap = vec3_dot(a, b);
    if (!(fabs(overlap) > NEGLIGIBLE_COSINE * vec3_length(a) * vec3_length(b)))
        return false;
    double cotangent = (vec3_dot(b, b) - vec3_dot(a, a)) / (2 * overlap); /* of twice the angle */
    double tangent = copysign(1, cotangent) / (fabs(cotangent) + portable_hypot(1, cotangent));
    double cosine = 1 / sqrt(1 + tangent * tangent);
    rotate_columns(&svd->u[i], &svd->u[k], cosine, cosine * tangent);
    rotate_columns(&svd->v[i], &svd->v[k], cosine, cosine * tangent);
    return true;
}

static vec3 any_perpendicular(vec3 unit)
{
    return vec3_unit(vec3_cross(unit, fabs(unit.x) < 0.5 ? (vec3){1, 0, 0} : (vec3){0, 1, 0}));
}

/* A column of zero length has no direction, so it takes one from the others. */
static void normalise_columns(svd3 *svd)
{
    vec3 *u = svd->u;
    size_t longest = 0;
    for (size_t i = 0; i < 3; i++) {
        svd->values[i] = vec3_length(u[i]);
        u[i] = vec3_unit(u[i]);
        longest = svd->values[i] > svd->values[longest] ? i : longest;
    }
    size_t next = (longest + 1) % 3, last = (longest + 2) % 3;
    double least = NEGLIGIBLE_LENGTH * svd->values[longest];
    bool has_next = svd->values[next] > least, has_last = svd->values[last] > least;
    if (svd->values[longest] == 0)
        u[longest] = svd->v[longest];
    if (!has_next)
        u[next] = has_last ? vec3_cross(u[last], u[longest]) : any_perpendicular(u[longest]);
    if (!has_last)
        u[last] = vec3_cross(u[longest], u[next]);
}

/*
 * One-sided Jacobi: pairs of columns are rotated until all are orthogonal. It never forms the
 * covariance, whose squares would lose the thickness of a flat splat.
 */
svd3 svd_decompose(const vec3 columns[3])
{
    svd3 svd = {.u = {columns[0], columns[1], columns[2]}, .v = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    bool has_rotated = true;
    for (int sweep = 0; has_rotated && sweep < MAX_SVD_SWEEPS; sweep++) {
        has_rotated = false;
        for (size_t i = 0; i < 3; i++)
            has_rotated |= orthogonalise(&svd, i, (i + 1) % 3);
    }
    normalise_columns(&svd);
    return svd;
}

double nearest_rotation(const vec3 matrix[3], vec3 rotation[3])
{
    svd3 svd = svd_decompose(matrix);
    size_t least = svd.values[1] < svd.values[0];
    least = svd.values[2] < svd.values[least] ? 2 : least;
    if (vec3_dot(vec3_cross(svd.u[0], svd.u[1]), svd.u[2]) < 0) {
        svd.u[least] = vec3_scale(svd.u[least], -1);
        svd.values[least] = -svd.values[least];
    }
    for (size_t i = 0; i < 3; i++)
        rotation[i] = vec3_combine(svd.u, vec3_dots(svd.v, vec3_axis(i)));
    return svd.values[0] + svd.values[1] + svd.values[2];
}

enum {
    TILE = 4
};

/*
 * Subtracts from a tile its products over all the columns before it. Each element takes them in the
 * same order as it would alone, but the sixteen do not wait for each other.
 */
static void reduce_tile(double *matrix, size_t n, size_t top, size_t left)
{
    double rest[TILE * TILE];
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        rest[i] = matrix[(top + i / TILE) * n + left + i % TILE];
    for (size_t k = 0; k < left; k++) {
#pragma GCC unroll 16
        for (size_t i = 0; i < COUNT_OF(rest); i++)
            rest[i] -= matrix[(top + i / TILE) * n + k] * matrix[(left + i % TILE) * n + k];
    }
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        matrix[(top + i / TILE) * n + left + i % TILE] = rest[i];
}

/* An element less its products from a column on. */
static double reduced(const double *matrix, size_t n, size_t i, size_t j, size_t first)
{
    double rest = matrix[i * n + j];
    for (size_t k = first; k < j; k++)
        rest -= matrix[i * n + k] * matrix[j * n + k];
    return rest;
}

void cholesky_factor(double *matrix, size_t n, const double *ridge, double tolerance)
{
    for (size_t top = 0; top < n; top += TILE) {
        size_t tiled = top + TILE <= n ? top : 0;
        for (size_t left = 0; left < tiled; left += TILE) {
            reduce_tile(matrix, n, top, left);
            for (size_t j = left; j < left + TILE; j++)
                for (size_t i = top; i < top + TILE; i++)
                    matrix[i * n + j] = reduced(matrix, n, i, j, left) / matrix[j * n + j];
        }
        for (size_t i = top; i < MIN(top + TILE, n); i++) {
            double *row = matrix + i * n;
            for (size_t j = tiled; j < i; j++)
                row[j] = reduced(matrix, n, i, j, 0) / matrix[j * n + j];
            double pivot = fmax(reduced(matrix, n, i, i, 0), 0) + (ridge ? ridge[i] : 0);
            /* Dividing by infinity zeroes the unknown, and its column of the factor. */
            row[i] = pivot > tolerance * row[i] ? sqrt(pivot) : INFINITY;
        }
    }
}

void cholesky_solve(const double *factor, size_t n, double *x)
{
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < i; k++)
            x[i] -= factor[i * n + k] * x[k];
        x[i] /= factor[i * n + i];
    }
    for (size_t i = n; i-- > 0;) {
        for (size_t k = i + 1; k < n; k++)
            x[i] -= factor[k * n + i] * x[k];
        x[i] /= factor[i * n + i];
    }
}
