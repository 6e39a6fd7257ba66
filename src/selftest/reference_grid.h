/* A plain C statement of the bilateral grid. Grids are differences from the identity. */
#ifndef MOTE_SELFTEST_REFERENCE_GRID_H
#define MOTE_SELFTEST_REFERENCE_GRID_H

#include "ops/bilateral_grid.h"
#include "selftest/workspace.h"

typedef struct grid_lookup {
    grid_shape shape;
    const double *grid;
    uint32_t width, height; /* of the picture */
} grid_lookup;

/* Recolours one pixel. With `d_grid`, also adds to it the gradient of d_out . out by the grid. */
void reference_recolour(const grid_lookup *lookup, size_t pixel, const double in[3], double out[3],
                        const double *d_out, double *d_grid);
/* The gradient of d_out . out by one channel of the pixel. */
double reference_recolour_slope(const grid_lookup *lookup, size_t pixel, const double in[3],
                                size_t channel, const double d_out[3]);

double reference_roughness(grid_shape shape, const double *grid);
double reference_roughness_slope(grid_shape shape, double *grid, size_t at);

/* Some samples are beyond [0, 1]. No pixel is near a clamp or a level, where the slope jumps. */
double *sample_render(workspace *space, size_t pixels, uint32_t levels);

#endif
