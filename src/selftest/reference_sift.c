#include "selftest/reference_sift.h"

#include "base/alloc.h"
#include "geometry/matrix.h"

#include <string.h>

static double pixel(const float *pyramid, sift_plane plane, int x, int y)
{
    size_t column = (size_t)MIN(MAX(x, 0), (int)plane.width - 1);
    size_t row = (size_t)MIN(MAX(y, 0), (int)plane.height - 1);
    return pyramid[plane.first + row * plane.stride + column];
}

double reference_plane_value(const float *pyramid, sift_plane plane, double x, double y)
{
    double sum = 0;
    for (int row = (int)floor(y); row <= (int)floor(y) + 1; row++)
        for (int column = (int)floor(x); column <= (int)floor(x) + 1; column++)
            sum +=
                (1 - fabs(x - column)) * (1 - fabs(y - row)) * pixel(pyramid, plane, column, row);
    return sum;
}

double reference_blur(const float *pyramid, sift_plane plane, int x, int y, double sigma)
{
    int reach = (int)ceil(4 * sigma);
    double sum = 0, total = 0;
    for (int down = -reach; down <= reach; down++) {
        for (int right = -reach; right <= reach; right++) {
            double weight = exp(-(right * right + down * down) / (2 * sigma * sigma));
            sum += weight * pixel(pyramid, plane, x + right, y + down);
            total += weight;
        }
    }
    return sum / total;
}

/* The axes are x, y and the level. */
static double difference(const float *pyramid, sift_plane octave, vec3 at)
{
    return pixel(pyramid, sift_plane_of(octave, (uint32_t)at.z + 1), (int)at.x, (int)at.y) -
           pixel(pyramid, sift_plane_of(octave, (uint32_t)at.z), (int)at.x, (int)at.y);
}

static double slope(const float *pyramid, sift_plane octave, vec3 at, vec3 axis)
{
    return (difference(pyramid, octave, vec3_add(at, axis)) -
            difference(pyramid, octave, vec3_sub(at, axis))) /
           2;
}

static double curvature(const float *pyramid, sift_plane octave, vec3 at, size_t i, size_t k)
{
    vec3 after = vec3_add(at, vec3_axis(i)), before = vec3_sub(at, vec3_axis(i));
    if (i == k)
        return difference(pyramid, octave, after) + difference(pyramid, octave, before) -
               2 * difference(pyramid, octave, at);
    return (slope(pyramid, octave, after, vec3_axis(k)) -
            slope(pyramid, octave, before, vec3_axis(k))) /
           2;
}

static double move_towards(double offset, double at, uint32_t size)
{
    double next = at + (offset > 0.6) - (offset < -0.6);
    return next >= SIFT_BORDER && next < size - SIFT_BORDER ? next : at;
}

static bool exceeds_neighbours(const float *pyramid, sift_plane octave, vec3 at)
{
    double middle = difference(pyramid, octave, at);
    for (int level = -1; level <= 1; level++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++)
                TRY(!(x || y || level) ||
                    middle * (middle -
                              difference(pyramid, octave, vec3_add(at, (vec3){x, y, level}))) >
                        0);
    return fabs(middle) > 0.8 * SIFT_MIN_CONTRAST;
}

bool reference_extremum(const float *pyramid, sift_plane octave, int x, int y, int level,
                        sift_extremum *found)
{
    vec3 at = {x, y, level}, gradient, offset;
    symmetric hessian;
    TRY(exceeds_neighbours(pyramid, octave, at));
    for (int moves = 0;; moves++) {
        double slopes[3];
        for (size_t i = 0; i < 3; i++) {
            slopes[i] = slope(pyramid, octave, at, vec3_axis(i));
            hessian.rows[i] =
                (vec3){curvature(pyramid, octave, at, i, 0), curvature(pyramid, octave, at, i, 1),
                       curvature(pyramid, octave, at, i, 2)};
        }
        gradient = vec3_of(slopes);
        symmetric_solve(&hessian, vec3_scale(gradient, -1), 0, &offset);
        vec3 next = {move_towards(offset.x, at.x, octave.width),
                     move_towards(offset.y, at.y, octave.height), level};
        if (moves == SIFT_MAX_MOVES || vec3_distance(next, at) == 0)
            break;
        at = next;
    }
    double contrast = fabs(difference(pyramid, octave, at) + vec3_dot(gradient, offset) / 2);
    *found = (sift_extremum){(float)(at.x + offset.x), (float)(at.y + offset.y),
                             (float)(level + offset.z), .contrast = (float)contrast};
    double trace = hessian.rows[0].x + hessian.rows[1].y, ratio = SIFT_MAX_EDGE_RATIO;
    double determinant = vec3_cross(hessian.rows[0], hessian.rows[1]).z;
    return contrast > SIFT_MIN_CONTRAST && fabs(offset.x) < 1 && fabs(offset.y) < 1 &&
           fabs(offset.z) < 1 && ratio * trace * trace < (ratio + 1) * (ratio + 1) * determinant;
}

static double patch_value(const float *pyramid, const sift_keypoint *key, double angle, double u,
                          double v)
{
    double step = (double)key->sigma * PATCH_SPACING;
    return reference_plane_value(pyramid, key->plane,
                                 key->x + step * (u * cos(angle) - v * sin(angle)),
                                 key->y + step * (u * sin(angle) + v * cos(angle)));
}

/* Adds the gradient at a sample of the turned patch to the bins of a histogram. */
static void add_gradient(const float *pyramid, const sift_keypoint *key, double angle, double u,
                         double v, double weight, double cotangent, double *bins, int count)
{
    double x =
        patch_value(pyramid, key, angle, u + 1, v) - patch_value(pyramid, key, angle, u - 1, v);
    double y =
        patch_value(pyramid, key, angle, u, v + 1) - patch_value(pyramid, key, angle, u, v - 1);
    for (int i = 0; i < count; i++) {
        double apart = atan2(y, x) - 2 * M_PI * i / count;
        bins[i] += weight * hypot(x, y) * fmax(cos(apart) - cotangent * fabs(sin(apart)), 0);
    }
}

size_t reference_directions(const float *pyramid, const sift_keypoint *key,
                            double angles[MAX_DIRECTIONS])
{
    double bins[DIRECTION_BINS] = {0}, heights[MAX_DIRECTIONS] = {0};
    const double window = 1.5 / PATCH_SPACING;
    for (int v = -DIRECTION_REACH; v <= DIRECTION_REACH; v++)
        for (int u = -DIRECTION_REACH; u <= DIRECTION_REACH; u++)
            add_gradient(pyramid, key, 0, u, v, exp(-(u * u + v * v) / (2 * window * window)),
                         DIRECTION_SHARPNESS, bins, DIRECTION_BINS);
    angles[0] = angles[1] = 0;
    for (int i = 0; i < DIRECTION_BINS; i++) {
        double before = bins[(i + DIRECTION_BINS - 1) % DIRECTION_BINS];
        double after = bins[(i + 1) % DIRECTION_BINS];
        if (bins[i] <= before || bins[i] < after || bins[i] <= heights[1])
            continue;
        size_t rank = bins[i] <= heights[0];
        heights[1] = heights[0];
        angles[1] = angles[0];
        heights[rank] = bins[i];
        angles[rank] = (i + (after - before) / (2 * (2 * bins[i] - before - after))) * 2 * M_PI /
                       DIRECTION_BINS;
    }
    return (heights[0] > 0) + (heights[1] > SECOND_DIRECTION_SHARE * heights[0]);
}

void reference_descriptor(const float *pyramid, const sift_keypoint *key, double angle,
                          double values[DESCRIPTOR_SIZE])
{
    memset(values, 0, DESCRIPTOR_SIZE * sizeof *values);
    const double window = 2 * CELL_SPACING;
    for (size_t cell = 0; cell < DESCRIPTOR_SIZE / CELL_BINS; cell++) {
        size_t row = cell / DESCRIPTOR_CELLS, column = cell % DESCRIPTOR_CELLS;
        for (int y = -CELL_SPACING; y < CELL_SPACING; y++) {
            for (int x = -CELL_SPACING; x < CELL_SPACING; x++) {
                double u = ((double)column - 1.5) * CELL_SPACING + x + 0.5;
                double v = ((double)row - 1.5) * CELL_SPACING + y + 0.5;
                double weight = (1 - fabs(x + 0.5) / CELL_SPACING) *
                                (1 - fabs(y + 0.5) / CELL_SPACING) *
                                exp(-(u * u + v * v) / (2 * window * window));
                add_gradient(pyramid, key, angle, u, v, weight, 1, values + cell * CELL_BINS,
                             CELL_BINS);
            }
        }
    }
    double squares = 0, total = 0;
    for (size_t i = 0; i < DESCRIPTOR_SIZE; i++)
        squares += values[i] * values[i];
    for (size_t i = 0; i < DESCRIPTOR_SIZE; i++)
        total += values[i] = fmin(values[i], DESCRIPTOR_CAP * sqrt(squares));
    for (size_t i = 0; i < DESCRIPTOR_SIZE; i++)
        values[i] = fmin(DESCRIPTOR_LENGTH * sqrt(values[i] / total), DESCRIPTOR_MAX_BYTE);
}
