/* Bundle adjustment, and its simpler relatives. Any number of threads gives the same bits. */
#ifndef MOTE_SFM_ADJUSTMENT_H
#define MOTE_SFM_ADJUSTMENT_H

#include "sfm/residuals.h"

typedef enum adjusted_parts {
    ADJUST_POINTS,
    ADJUST_CENTRES,    /* too, and so on */
    ADJUST_POSES,      /* rotations and focal lengths */
    ADJUST_LENSES,     /* radial distortion */
    ADJUST_EVERYTHING, /* principal points, the shape of pixels and other distortion */
} adjusted_parts;

typedef struct adjustment {
    residual_function *error;
    adjusted_parts parts;
    double usual_error;    /* beyond this, an error counts for less than its square */
    bool ignores_outliers; /* Geman and McClure's loss, in place of a smooth Huber's */
    uint32_t max_steps;
    double min_gain; /* a share of the cost: it ends once a step gains less */
} adjustment;

/* Of the first so many tracks, whose photos must be placed. */
bool adjust(reconstruction *scene, uint32_t track_count, const adjustment *plan, mote_error *err);

#endif
