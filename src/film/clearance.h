/* Moving an orbit out of the walls and the ground, by looking at the model. */
#ifndef MOTE_FILM_CLEARANCE_H
#define MOTE_FILM_CLEARANCE_H

#include "run/scene.h"

typedef struct orbit_freedom {
    bool radius, elevation;
} orbit_freedom;

/*
 * Draws an orbit in and raises it, as little as will leave nothing close before any of its cameras.
 * It stays as it is if that cannot be done, or if it looks outwards.
 */
bool orbit_find_clearance(device_scene *scene, orbit *path, orbit_freedom may_change,
                          const mote_log *log, mote_error *err);
/* The eye of the scene's viewpoint, once its orbit is clear. On failure, the eye as it is. */
bool scene_find_clear_eye(device_scene *scene, vec3 *eye, mote_error *err);

#endif
