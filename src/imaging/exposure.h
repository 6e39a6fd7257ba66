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
