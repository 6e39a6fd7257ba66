/*
 * A bilateral grid for each photo: affine maps of colour, interpolated by a pixel's place and
 * brightness. A step is recolour, backward, and one of the two updates.
 */
#ifndef MOTE_IMAGING_BILATERAL_GRID_H
#define MOTE_IMAGING_BILATERAL_GRID_H

#include "cl/imaging/bilateral_layout.h"
#include "cl/ops/layout.h"
#include "ops/planes.h"

typedef struct bilateral_grids {
    grid_shape shape;
    /* The owner's, with a grid for each photo. Values are differences from the identity. */
    buffer values, first_moments, second_moments;
    /* The owner's, and optional: one grid, which is taken from each before it is used. */
    buffer mean;

    /* Made anew for each view. */
    uint32_t photo;
    buffer in_use, gradient; /* that photo's whole maps, and the gradient by them */
    planes picture;
    buffer block_sums;
} bilateral_grids;

static inline uint32_t grid_floats(grid_shape shape)
{
    return shape.width * shape.height * shape.levels * GRID_NODE_FLOATS;
}

/* Fills `in_use`, which an update needs. */
void bilateral_choose(device *dev, bilateral_grids *grids, uint32_t photo);
/* The same, and fills `picture` from three planes, which are first clamped to [0, 1]. */
void bilateral_recolour(device *dev, bilateral_grids *grids, uint32_t photo, const planes *render);
/* Fills `gradient`, and turns the gradient by `picture` into that by the render, in place. */
void bilateral_backward(device *dev, bilateral_grids *grids, const planes *render,
                        planes *d_picture);

/* A grid's roughness is the mean squared difference between neighbours, summed over its axes. */
typedef struct grid_update {
    uint32_t photos;
    double roughness_weight;
    double rate;
    adam_rates rates;
} grid_update;

/* Adam on the photo's grid, with its roughness in the loss. Keeps `mean` the mean of all. */
void bilateral_update_one(device *dev, bilateral_grids *grids, const grid_update *update);
/* Adam on every grid, with their mean roughness in the loss. */
void bilateral_update_all(device *dev, bilateral_grids *grids, const grid_update *update);

/* What is made for each view: for pictures of up to this size, in either family. */
uint64_t bilateral_scratch_bytes(grid_shape shape, uint32_t width, uint32_t height);
void bilateral_free_scratch(device *dev, bilateral_grids *grids);

#endif
