#include "sfm/minimal.h"

#include "base/alloc.h"
#include "base/random.h"
#include "geometry/similarity.h"
#include "sfm/polynomial.h"

#include <string.h>

enum {
    ENTRIES = 9,
    BASES = 4, /* E = x X + y Y + z Z + W */
    EQUATIONS = 10,
    MONOMIALS = 20,
};

/* Makes a row a unit vector at right angles to those before it. */
static bool orthonormalise(double (*rows)[ENTRIES], size_t index)
{
    double *row = rows[index];
    for (size_t other = 0; other <= index; other++) {
        double overlap = 0;
        for (size_t k = 0; k < ENTRIES; k++)
            overlap += row[k] * rows[other][k];
        TRY(other < index || overlap > 1e-20);
        double shrink = other < index ? 0 : 1 / sqrt(overlap);
        for (size_t k = 0; k < ENTRIES; k++)
            row[k] = other < index ? row[k] - overlap * rows[other][k] : row[k] * shrink;
    }
    return true;
}

/* Completes the five constraints to a basis. Vectors of no pattern are in none of their spans. */
static bool find_null_space(const vec3 a[5], const vec3 b[5], mat3 bases[BASES])
{
    double rows[ENTRIES][ENTRIES];
    for (size_t i = 0; i < ENTRIES; i++) {
        if (i < 5) {
            const mat3 outer = {
                {vec3_scale(a[i], b[i].x), vec3_scale(a[i], b[i].y), vec3_scale(a[i], b[i].z)}};
            memcpy(rows[i], &outer, sizeof outer);
        }
        for (size_t k = 0; i >= 5 && k < ENTRIES; k++)
            rows[i][k] = random_uniform(i, k) - 0.5;
        TRY(orthonormalise(rows, i));
    }
    memcpy(bases, rows[5], BASES * sizeof *bases);
    return true;
}

/* det E = 0 and 2 E E' E = trace(E E') E, which are each linear in three copies of E. */
static void list_constraints(const mat3 bases[BASES], double equations[EQUATIONS][MONOMIALS])
{
    /* By the powers of x, y and z, as octal digits. */
    static const uint8_t column_of[] = {
        [0300] = 0,  [0030] = 1,  [0210] = 2,  [0120] = 3,  [0201] = 4,  [0200] = 5,  [0021] = 6,
        [0020] = 7,  [0111] = 8,  [0110] = 9,  [0102] = 10, [0101] = 11, [0100] = 12, [0012] = 13,
        [0011] = 14, [0010] = 15, [0003] = 16, [0002] = 17, [0001] = 18, [0000] = 19};
    static const uint8_t powers[BASES] = {0100, 0010, 0001, 0};
    for (size_t i = 0; i < BASES; i++) {
        for (size_t j = 0; j < BASES; j++) {
            mat3 square = mat3_product(bases[i], mat3_transposed(bases[j]));
            double half_trace = (square.rows[0].x + square.rows[1].y + square.rows[2].z) / 2;
            for (size_t row = 0; row < 3; row++)
                square.rows[row] = vec3_add_scaled(square.rows[row], vec3_axis(row), -half_trace);
            vec3 minors = vec3_cross(bases[i].rows[0], bases[j].rows[1]);
            for (size_t k = 0; k < BASES; k++) {
                size_t column = column_of[powers[i] + powers[j] + powers[k]];
                double cube[ENTRIES];
                memcpy(cube, (mat3[]){mat3_product(square, bases[k])}, sizeof cube);
                for (size_t entry = 0; entry < ENTRIES; entry++)
                    equations[entry][column] += cube[entry];
                equations[ENTRIES][column] += vec3_dot(minors, bases[k].rows[2]);
            }
        }
    }
}

/* Gauss and Jordan's elimination of the first ten monomials. */
static bool eliminate(double equations[EQUATIONS][MONOMIALS])
{
    for (size_t i = 0; i < EQUATIONS; i++) {
        size_t largest = i;
        for (size_t row = i + 1; row < EQUATIONS; row++)
            largest = fabs(equations[row][i]) > fabs(equations[largest][i]) ? row : largest;
        TRY(equations[largest][i] != 0);
        double pivot[MONOMIALS], scale = 1 / equations[largest][i];
        for (size_t k = 0; k < MONOMIALS; k++) {
            pivot[k] = equations[largest][k] * scale;
            equations[largest][k] = equations[i][k];
        }
        for (size_t row = 0; row < EQUATIONS; row++) {
            double factor = equations[row][i];
            for (size_t k = 0; k < MONOMIALS; k++)
                equations[row][k] -= factor * pivot[k];
        }
        memcpy(equations[i], pivot, sizeof pivot);
    }
    return true;
}

/* One equation less z times the next, as the factors of x, y and 1. */
static void subtract_equations(const double *first, const double *next, polynomial factors[3])
{
    for (size_t i = 0; i < 3; i++) {
        size_t degree = i < 2 ? 2 : 3, constant = EQUATIONS + 3 * i + degree;
        factors[i] = (polynomial){.degree = degree + 1};
        for (size_t power = 0; power <= degree; power++) {
            factors[i].terms[power] += first[constant - power];
            factors[i].terms[power + 1] -= next[constant - power];
        }
    }
}

/* Nister 2004. */
size_t solve_five_points(const vec3 a[5], const vec3 b[5], mat3 essentials[MAX_ESSENTIALS])
{
    mat3 bases[BASES];
    double equations[EQUATIONS][MONOMIALS] = {0};
    if (!find_null_space(a, b, bases))
        return 0;
    list_constraints(bases, equations);
    if (!eliminate(equations))
        return 0;
    polynomial matrix[3][3], minors[3], determinant = {0};
    for (size_t row = 0; row < 3; row++)
        subtract_equations(equations[4 + 2 * row], equations[5 + 2 * row], matrix[row]);
    for (size_t i = 0; i < 3; i++) {
        size_t next = (i + 1) % 3, last = (i + 2) % 3;
        minors[i] = polynomial_add_scaled(polynomial_product(matrix[0][next], matrix[1][last]),
                                          polynomial_product(matrix[0][last], matrix[1][next]), -1);
        determinant =
            polynomial_add_scaled(determinant, polynomial_product(minors[i], matrix[2][i]), 1);
    }
    double roots[MAX_DEGREE];
    size_t count = polynomial_roots(&determinant, roots);
    for (size_t i = 0; i < count; i++) {
        double w = polynomial_value(&minors[2], roots[i]);
        const double weights[BASES] = {polynomial_value(&minors[0], roots[i]),
                                       polynomial_value(&minors[1], roots[i]), roots[i] * w, w};
        essentials[i] = (mat3){0};
        for (size_t k = 0; k < BASES; k++)
            for (size_t row = 0; row < 3; row++)
                essentials[i].rows[row] =
                    vec3_add_scaled(essentials[i].rows[row], bases[k].rows[row], weights[k]);
    }
    return count;
}

static double squared_distance(vec3 a, vec3 b)
{
    return vec3_dot(vec3_sub(a, b), vec3_sub(a, b));
}

/* Grunert's quartic, as in Haralick and others 1994. The three depths are as 1 to u to v. */
size_t solve_three_points(const vec3 rays[3], const vec3 points[3], pose poses[MAX_RESECTIONS])
{
    double base = squared_distance(points[0], points[2]);
    double first_side = squared_distance(points[0], points[1]) / base;
    double gap = squared_distance(points[1], points[2]) / base - first_side;
    double cosine = vec3_dot(rays[0], rays[1]);
    polynomial base_over_depth = {2, {1, -2 * vec3_dot(rays[0], rays[2]), 1}};
    /* u is the first of these over the second. */
    polynomial above = polynomial_add_scaled((polynomial){2, {1, 0, -1}}, base_over_depth, gap);
    polynomial below = {1, {2 * cosine, -2 * vec3_dot(rays[1], rays[2])}};
    polynomial quartic = polynomial_add_scaled(
        polynomial_product(above, polynomial_add_scaled(above, below, -2 * cosine)),
        polynomial_product(
            polynomial_product(below, below),
            polynomial_add_scaled((polynomial){0, {1}}, base_over_depth, -first_side)),
        1);
    double roots[MAX_DEGREE];
    size_t root_count = polynomial_roots(&quartic, roots), count = 0;
    for (size_t i = 0; i < root_count; i++) {
        double v = roots[i], u = polynomial_value(&above, v) / polynomial_value(&below, v);
        double depth = sqrt(base / polynomial_value(&base_over_depth, v));
        if (!(u > 0 && v > 0 && isfinite(u * depth)))
            continue;
        const vec3 seen[] = {vec3_scale(rays[0], depth), vec3_scale(rays[1], u * depth),
                             vec3_scale(rays[2], v * depth)};
        similarity to_world = similarity_fit(seen, points, NULL, 3);
        poses[count++] = (pose){{{to_world.columns[0], to_world.columns[1], to_world.columns[2]}},
                                to_world.translation};
    }
    return count;
}

void draw_sample(uint64_t key, uint32_t trial, uint32_t count, uint32_t size, uint32_t *sample)
{
    uint64_t draw = (uint64_t)trial << 32;
    for (uint32_t drawn = 0; drawn < size;) {
        sample[drawn] = random_below(key, draw++, count);
        uint32_t first_equal = 0;
        while (sample[first_equal] != sample[drawn])
            first_equal++;
        drawn += first_equal == drawn;
    }
}

bool has_drawn_enough(uint32_t trials, double inlier_share, uint32_t size)
{
    const double expected_clean_samples = 8;
    double chance = 1;
    for (uint32_t i = 0; i < size; i++)
        chance *= inlier_share;
    return trials * chance >= expected_clean_samples;
}
