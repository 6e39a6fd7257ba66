/* A few of a pair's matches, on which cameras can be tried cheaply. That serves any lens. */
#ifndef MOTE_SFM_PAIR_SAMPLE_H
#define MOTE_SFM_PAIR_SAMPLE_H

#include "sfm/reconstruction.h"

enum {
    MIN_SAMPLED_MATCHES = 50, /* a pair with fewer says too little */
    FOCAL_STEPS = 9,          /* that are tried each way */
    FOCAL_CANDIDATES = 2 * FOCAL_STEPS + 1,
};

/* The logarithm of the factor by which a candidate changes a focal length. */
static inline double focal_step(size_t candidate)
{
    return 0.13 * ((double)(candidate % FOCAL_CANDIDATES) - FOCAL_STEPS);
}

/* The error that the best relative pose leaves with these cameras, which is up to 1 for a match. */
double pair_sample_cost(const reconstruction *scene, const photo_pair *pair,
                        const intrinsics *first, const intrinsics *second);

enum {
    SAMPLED_PAIRS = 24,
    ANY_CAMERA = -1,
};

typedef struct pair_sample {
    const photo_pair *pairs[SAMPLED_PAIRS];
    uint32_t count;
} pair_sample;

/* Evenly from all the pairs of a camera's photos that have enough matches. */
pair_sample pair_sample_draw(const reconstruction *scene, const pair_list *list, int64_t cam);

#endif
