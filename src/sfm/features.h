/* What is found in photos before any geometry: features, and matches between them. */
#ifndef MOTE_SFM_FEATURES_H
#define MOTE_SFM_FEATURES_H

#include "base/error.h"
#include "cl/sfm/layout.h"

enum {
    MAX_FEATURES = 1 << 15 /* in a photo */
};

typedef struct feature {
    float x, y; /* in the photo's pixels, the first of which has its centre at 0.5 */
    float sigma;
    uint8_t colour[3];
    uint8_t rank; /* of its direction: it is a twin of the feature so many places before it */
} feature;

typedef struct descriptor {
    uint8_t bytes[DESCRIPTOR_SIZE];
} descriptor;

/* A photo's, the most prominent first. A zeroed one is empty. */
typedef struct feature_set {
    feature *features;
    descriptor *descriptors;
    uint32_t count;
} feature_set;

bool feature_set_create(feature_set *set, uint32_t count, mote_error *err);
void feature_set_free(feature_set *set);

typedef struct match {
    uint16_t features[2];
} match;

/* Its matches come with the most distinctive first, and name no twin. */
typedef struct photo_pair {
    uint32_t photos[2]; /* the lower first */
    match *matches;
    uint32_t count;
    uint32_t still_count; /* of more that follow, which backdrop_set_aside() has put there */
} photo_pair;

/* A zeroed one is empty. */
typedef struct pair_list {
    photo_pair *pairs;
    size_t count, capacity;
} pair_list;

/* Without matches as yet. */
bool pair_list_add(pair_list *list, uint32_t a, uint32_t b, mote_error *err);
void pair_list_free(pair_list *list);

#endif
