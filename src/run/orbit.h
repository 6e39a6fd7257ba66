/* A closed camera path around a subject, on the sides from which it was photographed. */
#ifndef MOTE_RUN_ORBIT_H
#define MOTE_RUN_ORBIT_H

#include "methods/method.h"

/* How a viewpoint moves. Checkpoints hold six doubles; zeros are a full turn about the focus. */
typedef struct orbit_motion {
    vec3 pivot;          /* from the focus to the axis about which eye and focus both turn */
    double sway;         /* to each side, in radians; zero for a full turn */
    double nod;          /* up and down while swaying, in radians */
    double photo_aspect; /* width over height */
} orbit_motion;

typedef struct orbit {
    viewpoint view;       /* where it starts, or the middle of its sway */
    double field_of_view; /* vertical, in radians */
    orbit_motion motion;
} orbit;

/* Follows the training cameras: round a subject or a site, to and fro, or facing outwards. */
void orbit_fit(const dataset *data, orbit *path);
/* Makes it sway through an angle in radians, from side to side; 2 pi is a full turn instead. */
void orbit_set_arc(orbit_motion *motion, double arc);
/* The eye's distance from the focus, and its angle above it in radians. */
double orbit_radius(const orbit *path);
double orbit_elevation(const orbit *path);
/* Makes it look inwards at a centre, from the same side as before. */
void orbit_place(orbit *path, vec3 centre, double radius, double elevation);
/* The camera at a fraction of the path, from 0 to 1. */
camera orbit_camera(const orbit *path, double share, uint32_t width, uint32_t height);

#endif
