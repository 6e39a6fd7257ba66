#include "kernels/reference_grid.h"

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
