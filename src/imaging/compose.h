/* Puts the sky behind a render, and exposes it as a camera would; see cl/imaging/compose.cl. */
#ifndef MOTE_IMAGING_COMPOSE_H
#define MOTE_IMAGING_COMPOSE_H

#include "imaging/exposure.h"
#include "ops/planes.h"

/* A zeroed one is ready for use. */
typedef struct composer {
    compose_params params;
    bool has_sky;
    buffer cells, samples;
    planes picture;
} composer;

/* `sky` is NULL, or has SKY_CELLS and stays as it is until the device is next waited for. */
void compose_begin(device *dev, composer *self, const planes *render, colour background,
                   const exposure *wanted, const sky_cell *sky);
/* Fills three planes of `picture`, which may be the render. */
void compose(device *dev, const composer *self, const planes *render, const planes *picture);
/*
 * Turns the gradient by the picture into that by the render and its alpha, in place: its buffer
 * must have room for four planes. The loss gains the mean alpha on sky, times `haze_lambda`.
 */
void compose_backward(device *dev, composer *self, const planes *target, double haze_lambda,
                      planes *d_picture);

/* Waits for EXPOSURE_SAMPLES pixels of a render and its target. The key shifts their lattice. */
bool compose_sample(device *dev, composer *self, const planes *render, colour background,
                    const planes *target, const photo_mask *mask, uint64_t key,
                    exposure_sample *samples, mote_error *err);

/* Device memory for training, with the fourth plane of the gradient. */
uint64_t compose_bytes(uint32_t width, uint32_t height);
void compose_free(device *dev, composer *self);

#endif
