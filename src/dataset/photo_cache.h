/* Loaded photos, kept as 8-bit pixels in bounded memory and decoded ahead on all processors. */
#ifndef MOTE_DATASET_PHOTO_CACHE_H
#define MOTE_DATASET_PHOTO_CACHE_H

#include "dataset/dataset.h"
#include "formats/image.h"
#include "geometry/camera.h"

typedef struct photo_cache photo_cache;

/* What a view takes once it is loaded. */
uint64_t photo_cache_bytes_for(const dataset_view *view);
/* Follows from the memory that the process may still take. */
uint64_t photo_cache_usual_capacity(void);

/* Keeps at most `capacity` bytes, beyond the photos in use or being decoded ahead. */
photo_cache *photo_cache_create(const dataset *data, uint64_t capacity, mote_error *err);
void photo_cache_destroy(photo_cache **handle);

/*
 * Decodes every photo once on all processors, so that a bad one shows before training starts.
 * Refuses masks that leave nothing to train on.
 */
bool photo_cache_check_all(photo_cache *cache, mote_error *err);

/* How many photos ahead to hint at, so that every processor has one to decode. */
unsigned photo_cache_depth(const photo_cache *cache);
/* A hint that a photo is needed soon. Failures surface when it is acquired. */
void photo_cache_prefetch(photo_cache *cache, size_t view);

/* The photo stays valid until released. Any thread may call these. */
const image *photo_cache_acquire(photo_cache *cache, size_t view, mote_error *err);
void photo_cache_release(photo_cache *cache, size_t view);

/* A training photo that is held in memory for a step. */
typedef struct posed_photo {
    uint32_t place; /* among the training photos */
    const camera *cam;
    const image *photo;
} posed_photo;

#endif
