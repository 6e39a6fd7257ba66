/* Pictures on the device: a plane of floats for each channel. */
#ifndef MOTE_OPS_PLANES_H
#define MOTE_OPS_PLANES_H

#include "device/buffer.h"
#include "formats/image.h"

/* A zeroed one is empty. */
typedef struct planes {
    uint32_t width, height;
    uint32_t stride; /* floats in a row: padded, so that vectors need no tail */
    buffer data;
} planes;

/* As a kernel's float4. */
typedef struct colour {
    float red, green, blue, unused;
} colour;

uint64_t planes_bytes(uint32_t width, uint32_t height, uint32_t channels);
/* The contents are undefined afterwards. */
void planes_resize(device *dev, planes *picture, uint32_t width, uint32_t height,
                   uint32_t channels);

/*
 * Three planes from a photo laid over a background and box-filtered by a whole factor. The photo
 * must stay as it is until the device is next waited for. `staging` holds its bytes.
 */
void planes_from_photo(device *dev, planes *picture, const image *photo, uint32_t factor,
                       colour background, buffer *staging);

/* Waits. Stores rows of pixels, with `channels` floats in each. */
bool planes_read(device *dev, const planes *picture, uint32_t channels, float *pixels,
                 mote_error *err);

#endif
