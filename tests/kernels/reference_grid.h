/* A plain C statement of the bilateral grid. Grids are differences from the identity. */
#ifndef MOTE_TESTS_KERNELS_REFERENCE_GRID_H
#define MOTE_TESTS_KERNELS_REFERENCE_GRID_H

#include "ops/bilateral_grid.h"

typedef struct grid_lookup {
    grid_shape shape;
    const double *grid;
    uint32_t width, height; /* of the picture */
} grid_lookup;

/* Recolours one pixel. With `d_grid`, also adds to it the gradient of d_out . out by the grid. */
void reference_recolour(const grid_lookup *lookup, size_t pixel, const double in[3], double out[3],
                        const double *d_out, double *d_grid);

double reference_roughness(grid_shape shape, const double *grid);

#endif
