/* A batch of rays on the device: through random pixels of photos, or a part of a picture. */
#ifndef MOTE_RAYS_BATCH_H
#define MOTE_RAYS_BATCH_H

#include "cl/base/layout.h"
#include "cl/rays/layout.h"
#include "imaging/sky.h"
#include "loss/robust.h"
#include "ops/planes.h"
#include "rays/space.h"

/* A zeroed one is ready for use. Wait for the device between one cast and the next. */
typedef struct ray_batch {
    uint32_t count, photo_count;
    uint32_t first_pixel; /* of a picture */
    buffer rays, cameras, pixels, photo_starts;

    /* What is on its way to those buffers. */
    ray_camera picture_camera;
    ray_camera *sent_cameras;
    ray_pixel *sent_pixels;
    uint32_t *sent_starts;

    /* Gradients by what is learnt of photos, in the columns of cl/rays/layout.h. */
    uint32_t gradient_width;
    buffer by_ray, by_photo;
    float *photo_gradients; /* the host's copy of the second */
} ray_batch;

typedef struct ray_photo {
    camera cam;
    const image *photo;
    exposure exposed;
    photo_sky sky;
    const ray_outliers *outliers; /* may be NULL */
} ray_photo;

typedef struct ray_region {
    ray_space space;
    ray_bounds bounds;
    crop_slabs crop; /* in the dataset's units, from the space's centre */
} ray_region;

uint64_t rays_bytes(uint64_t rays, uint64_t photos);
void rays_reserve(device *dev, ray_batch *batch, uint32_t rays);
void rays_free(device *dev, ray_batch *batch);

/* Each photo gets an equal run of the rays, through pixels that its mask does not hide. */
bool rays_cast_into_photos(device *dev, ray_batch *batch, uint32_t count, const ray_photo *photos,
                           uint32_t photo_count, const ray_region *region, uint64_t key,
                           mote_error *err);
/* Waits. Brings the errors that the loss has left into sent_pixels. */
bool rays_read_errors(device *dev, ray_batch *batch, mote_error *err);

void rays_cast_into_picture(device *dev, ray_batch *batch, uint32_t first_pixel, uint32_t count,
                            const camera *cam, const ray_region *region);

/* Stores a picture's rays in its four planes. */
void rays_store(device *dev, const ray_batch *batch, colour background, planes *picture);

uint64_t rays_gradient_bytes(uint64_t rays, uint64_t photos, uint64_t code_size);
/* After a cast into photos. Without it `by_ray` is empty, and kernels leave it out. */
bool rays_reserve_gradients(device *dev, ray_batch *batch, uint32_t rays, uint32_t code_size,
                            mote_error *err);
/* Waits. Fills photo_gradients with the mean over each photo's rays. */
bool rays_read_photo_gradients(device *dev, ray_batch *batch, mote_error *err);

#endif
