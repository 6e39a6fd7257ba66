/* Finding what only one photo shows, from how it differs from its render. */
#ifndef MOTE_LOSS_OUTLIERS_H
#define MOTE_LOSS_OUTLIERS_H

#include "cl/loss/layout.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    OUTLIER_MAX_CELLS = 48 /* each way */
};

/*
 * Sets is_outlier in each cell of a grid. False if it has none. A patch needs `least_solid` cells
 * with large errors on all four sides, which a misplaced edge lacks.
 */
bool outliers_mark(error_cell *cells, uint32_t across, uint32_t down, int least_solid);

#endif
