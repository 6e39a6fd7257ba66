/*
 * The terms of the loss that shape a surface. They act on a picture whose extra channels are the
 * splats' blended planes, and each is a mean over its pixels:
 *
 *   depth       the relative difference from a sensor's depth, which pulls less when it is large
 *   normal      the difference between the blended normal and that of the depth, less at edges
 *   multi-view  in a neighbouring photo, where its depth nearly agrees: the difference in depth,
 * and how badly a patch matches when the pixel's plane carries it there
 *
 * Only gradients are made. The loss that is logged stays that of the colours.
 */
#ifndef MOTE_LOSS_SURFACE_LOSS_H
#define MOTE_LOSS_SURFACE_LOSS_H

#include "cl/loss/surface_layout.h"
#include "dataset/sensor_depth.h"
#include "ops/planes.h"

/* The share of the multi-view weight that the difference in depth gets. */
#define ROUND_TRIP_SHARE 0.2

typedef struct surface_terms {
    double depth, normal, multi_view; /* weights */
} surface_terms;

static inline bool surface_terms_apply(surface_terms terms)
{
    return terms.depth > 0 || terms.normal > 0 || terms.multi_view > 0;
}

/* A render with planes, and the photo that it stands for. */
typedef struct surface_picture {
    const camera *cam;
    const planes *render, *photo;
    const photo_mask *mask;
} surface_picture;

/* Made anew for each picture. A zeroed one is ready. */
typedef struct surface_loss {
    planes guide, pulls;
    buffer sensed;
    camera neighbour;
    planes neighbour_guide, neighbour_photo;
    buffer neighbour_bytes;
} surface_loss;

/* Keeps what the multi-view term needs of the neighbour, whose render may then be replaced. */
void surface_loss_set_neighbour(device *dev, surface_loss *loss, const surface_picture *neighbour);

/*
 * Fills the planes of d_picture that follow the colours' and any of alpha. It must have had room
 * for all the render's. `sensed` is for the depth term, and must last until
 * buffer_finish_uploads(). `phase` is random, and chooses the pixels that are matched.
 */
void surface_loss_differentiate(device *dev, surface_loss *loss, const surface_picture *picture,
                                surface_terms terms, const sensor_map *sensed, uint32_t phase,
                                planes *d_picture);

/* With the planes that the gradient gains. */
uint64_t surface_loss_bytes(surface_terms terms, uint32_t width, uint32_t height);
void surface_loss_free(device *dev, surface_loss *loss);

#endif
