/* Pictures on the device: a plane of floats for each channel. */
#ifndef MOTE_OPS_PLANES_H
#define MOTE_OPS_PLANES_H

#include "cl/ops/photo_layout.h"
#include "device/buffer.h"
#include "formats/image.h"

/* A zeroed one is empty. */
typedef struct planes {
    uint32_t width, height;
    uint32_t stride; /* floats in a row: padded, so that vectors need no tail */
    uint32_t channels;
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

static inline photo_sampling box_filter(uint32_t factor)
{
    return (photo_sampling){factor, factor, 0, 0};
}

/* A photo's mask on the device. */
typedef struct photo_mask {
    const buffer *bytes; /* NULL when every pixel counts */
    uint32_t width;
    photo_sampling sampling;
} photo_mask;

/*
 * Three planes from a photo that is laid over a background and sampled. The photo
 * must stay as it is until buffer_finish_uploads(). `staging` holds its bytes, and then those of
 * the mask that is returned.
 */
photo_mask planes_from_photo(device *dev, planes *picture, const image *photo,
                             photo_sampling sampling, colour background, buffer *staging);

/* A photo's bytes, to be used again and again. A zeroed one is empty. */
typedef struct device_photo {
    uint32_t width, height;
    buffer pixels, mask;
} device_photo;

/* False if the device has failed. */
bool device_photo_reserve(device *dev, device_photo *target, const image *photo);
void device_photo_upload(device *dev, device_photo *target, const image *photo);
void device_photo_free(device *dev, device_photo *photo);
photo_mask planes_from_device_photo(device *dev, planes *picture, const device_photo *photo,
                                    photo_sampling sampling, colour background);

/*
 * Moves the three colours of each pixel, as far as it is masked, to the stand-in's, clamped to
 * [0, 1], or to zero if that is NULL. A target with the render as its stand-in shows no error
 * there, and no false edge to SSIM.
 */
void planes_mask(device *dev, planes *picture, const photo_mask *mask, const planes *stand_in);

/* Waits. Stores rows of pixels, with `channels` floats in each. */
bool planes_read(device *dev, const planes *picture, uint32_t channels, float *pixels,
                 mote_error *err);

#endif
