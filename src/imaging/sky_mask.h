/*
 * Finding the sky in a photo: a smooth, bright region above the horizon, in part white or blue,
 * with nothing else above it. Sky that is missed is merely drawn by the scene, but a wall that is
 * taken for sky leaves a hole, so the rules are strict.
 */
#ifndef MOTE_IMAGING_SKY_MASK_H
#define MOTE_IMAGING_SKY_MASK_H

#include "cl/imaging/compose_layout.h"
#include "formats/image.h"
#include "geometry/camera.h"
#include "imaging/sky_map.h"

/* Cells are in reading order. */
typedef struct sky_mask {
    uint8_t kinds[SKY_CELLS];
} sky_mask;

typedef struct photo_cells {
    sky_mask mask;
    uint8_t colours[SKY_CELLS][3];
    bool is_hidden[SKY_CELLS]; /* in part, by the photo's mask or alpha */
} photo_cells;

void sky_find(const image *photo, const camera *cam, vec3 up, photo_cells *cells);

/* The unit vector through a cell's centre. */
static inline vec3 sky_cell_direction(const camera *cam, size_t cell)
{
    size_t row = cell / SKY_SIDE, column = cell % SKY_SIDE;
    return vec3_unit(camera_ray(cam, ((double)column + 0.5) * cam->width / SKY_SIDE,
                                ((double)row + 0.5) * cam->height / SKY_SIDE));
}

/* The cell that holds a point of the picture. */
static inline size_t sky_cell_at(const camera *cam, double x, double y)
{
    size_t column = (size_t)(x * SKY_SIDE / cam->width), row = (size_t)(y * SKY_SIDE / cam->height);
    return (row < SKY_SIDE ? row : SKY_SIDE - 1) * SKY_SIDE +
           (column < SKY_SIDE ? column : SKY_SIDE - 1);
}

#endif
