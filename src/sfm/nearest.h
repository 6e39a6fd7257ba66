/* Comparing sets of descriptors on a device, each with each. */
#ifndef MOTE_SFM_NEAREST_H
#define MOTE_SFM_NEAREST_H

#include "device/buffer.h"
#include "sfm/features.h"
#include "sfm/progress.h"

/* Of at most MAX_FEATURES. */
typedef struct descriptor_span {
    const descriptor *first;
    uint32_t count;
} descriptor_span;

typedef struct nearest_search {
    size_t count; /* of comparisons */
    void (*get_sides)(void *user, size_t index, descriptor_span sides[2]);
    /* Is given a result for each descriptor of each side, on any thread. Not if a side is empty. */
    bool (*take_results)(void *user, size_t index, const nearest_two *const results[2],
                         mote_error *err);
    void *user;
    const char *unit; /* of progress */
} nearest_search;

/* On one side. With more, the search fails. */
uint32_t nearest_most_descriptors(const device *dev);
bool nearest_find(device *dev, const nearest_search *search, const sfm_progress *progress,
                  mote_error *err);

/* The square of the distance between two descriptors, from their dot product. */
static inline uint32_t descriptor_distance(uint32_t product)
{
    const uint32_t whole = DESCRIPTOR_LENGTH * DESCRIPTOR_LENGTH;
    return product < whole ? 2 * (whole - product) : 0;
}

#endif
