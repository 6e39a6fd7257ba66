/*
 * Training photos that stay in a GPU's own memory, so that they are neither decoded nor uploaded
 * again. They take what the model leaves of the budget, and give way whenever it needs more.
 */
#ifndef MOTE_TRAIN_RESIDENT_PHOTOS_H
#define MOTE_TRAIN_RESIDENT_PHOTOS_H

#include "methods/method.h"
#include "run/data.h"

/* A zeroed one is empty. It must not move. */
typedef struct resident_photos {
    method_host *host;
    run_data *data;
    device_photo *photos;       /* by place among the training photos */
    const device_photo *in_use; /* which does not give way */
    uint64_t bytes;
    bool has_exhausted_device; /* within the budget, so no photo is kept from then on */
} resident_photos;

/*
 * Gives the photo on the device until resident_photos_release(), or NULL if there is no room for
 * it. A photo that is not there yet is decoded and uploaded.
 */
bool resident_photos_acquire(resident_photos *residents, method_host *host, run_data *data,
                             uint32_t place, const device_photo **photo, mote_error *err);
void resident_photos_release(resident_photos *residents);

/* Before the data or the device is closed. */
void resident_photos_free(resident_photos *residents);

#endif
