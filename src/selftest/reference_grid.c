#include "selftest/reference_ops.h"

#include <math.h>

/* The weight of a node at a place from 0 to 1 along an axis. */
static double tent(double place, uint32_t node, uint32_t nodes)
{
    return fmax(0, 1 - fabs(place * (nodes - 1) - node));
}

void reference_recolour(const grid_lookup *lookup, size_t pixel, const double in[3], double out[3],
                        const double *d_out, double *d_grid)
{
    grid_shape shape = lookup->shape;
    double terms[4] = {0, 0, 0, 1};
    for (size_t i = 0; i < 3; i++)
        out[i] = terms[i] = fmin(fmax(in[i], 0), 1);
    size_t row = pixel / lookup->width;
    double across = (double)(pixel % lookup->width) / fmax(lookup->width - 1, 1);
    double down = (double)row / fmax(lookup->height - 1, 1);
    double luma = 0.299 * terms[0] + 0.587 * terms[1] + 0.114 * terms[2];
    for (uint32_t column = 0; column < shape.width * shape.height; column++) {
        double near = tent(across, column % shape.width, shape.width) *
                      tent(down, column / shape.width, shape.height);
        for (uint32_t level = 0; near > 0 && level < shape.levels; level++) {
            double weight = near * tent(luma, level, shape.levels);
            size_t node = ((size_t)column * shape.levels + level) * GRID_NODE_FLOATS;
            for (size_t k = 0; k < GRID_NODE_FLOATS; k++) {
                out[k / 4] += weight * lookup->grid[node + k] * terms[k % 4];
                if (d_grid)
                    d_grid[node + k] += weight * d_out[k / 4] * terms[k % 4];
            }
        }
    }
}

double reference_roughness(grid_shape shape, const double *grid)
{
    const size_t nodes[] = {shape.levels, shape.width, shape.height};
    size_t step = GRID_NODE_FLOATS;
    double roughness = 0;
    for (size_t axis = 0; axis < 3; step *= nodes[axis++]) {
        double sum = 0;
        double count = 0;
        for (size_t i = 0; i < grid_floats(shape); i++) {
            if (i / step % nodes[axis] == 0)
                continue;
            sum += (grid[i] - grid[i - step]) * (grid[i] - grid[i - step]);
            count++;
        }
        roughness += sum / count;
    }
    return roughness;
}

double reference_recolour_slope(const grid_lookup *lookup, size_t pixel, const double in[3],
                                size_t channel, const double d_out[3])
{
    const double nudge = 1e-6;
    double slope = 0;
    for (int side = -1; side <= 1; side += 2) {
        double moved[3] = {in[0], in[1], in[2]};
        double out[3];
        moved[channel] += side * nudge;
        reference_recolour(lookup, pixel, moved, out, NULL, NULL);
        slope += side * (out[0] * d_out[0] + out[1] * d_out[1] + out[2] * d_out[2]) / (2 * nudge);
    }
    return slope;
}

/* Roughness is quadratic, so a central difference of any size is exact. */
double reference_roughness_slope(grid_shape shape, double *grid, size_t at)
{
    double value = grid[at];
    grid[at] = value + 1;
    double above = reference_roughness(shape, grid);
    grid[at] = value - 1;
    double below = reference_roughness(shape, grid);
    grid[at] = value;
    return (above - below) / 2;
}

double *sample_render(workspace *space, size_t pixels, uint32_t levels)
{
    const double luma[] = {0.299, 0.587, 0.114};
    double *render = lend_memory(space, 3 * pixels, sizeof *render);
    for (double *pixel = render; pixel < render + 3 * pixels;) {
        double depth = 0;
        double margin = 1;
        for (size_t i = 0; i < 3; i++) {
            pixel[i] = sample_real(space, -0.2, 1.2);
            depth += luma[i] * fmin(fmax(pixel[i], 0), 1) * (levels - 1);
            margin = fmin(margin, fabs(fabs(pixel[i] - 0.5) - 0.5));
        }
        if (fmin(margin, fabs(depth - round(depth))) > 1e-4)
            pixel += 3;
    }
    return render;
}

double reference_vignette(const double *terms, double width, double height, double x, double y)
{
    double a = pow(width / 2, 2), b = pow(height / 2, 2);
    double square = (pow(x - width / 2, 2) + pow(y - height / 2, 2)) / (a + b);
    double mean_fourth = (a * a / 5 + 2 * (a / 3) * (b / 3) + b * b / 5) / pow(a + b, 2);
    return 1 + terms[0] * (square - 1.0 / 3) + terms[1] * (square * square - mean_fourth);
}
