/* How much brighter than the scene a photo is: a gain for each channel, and its lens's vignette. */
#ifndef MOTE_IMAGING_EXPOSURE_H
#define MOTE_IMAGING_EXPOSURE_H

#include "cl/imaging/compose_layout.h"
#include "geometry/camera.h"

typedef struct exposure {
    vec3 gain;
    vignette lens;
} exposure;

#define NEUTRAL_EXPOSURE ((exposure){.gain = {1, 1, 1}})

/* The gains at a point of the picture. */
vec3 exposure_at(const exposure *self, double x, double y);

/* Takes and gives their logarithms. What a surface's own sheen could explain nearly goes. */
vec3 shrink_slight_gains(vec3 logs);

/* What one render says of its photo's exposure. */
typedef struct exposure_fit {
    float log_gains[3];
    float trust;                      /* in those, from 0 to 1 */
    float d_vignette[VIGNETTE_TERMS]; /* the gradient of the error that remains */
} exposure_fit;

/* From EXPOSURE_SAMPLES, starting at the exposure so far. It can leave the gains as they are. */
exposure_fit exposure_fit_to(const exposure_sample *samples, const exposure *so_far,
                             bool fits_gains);

enum {
    MOST_LENSES = 8
};

/* What is learnt of the cameras that share a field of view. All doubles, and zero at first. */
typedef struct lens_record {
    double zoom; /* the focal length over the picture's diagonal */
    double terms[VIGNETTE_TERMS], moments[2 * VIGNETTE_TERMS], updates;
} lens_record;

/* Among MOST_LENSES: the camera's own, or else the first that is unused, or else -1. */
int lens_find(const lens_record *lenses, const camera *cam);
double lens_zoom(const camera *cam);
/* For a picture of the camera's size. */
vignette lens_vignette(const double terms[VIGNETTE_TERMS], const camera *cam);

#endif
