/* The cameras of a surface_source. Each of these allocates them; the caller frees them. */
#ifndef MOTE_MESH_CAMERAS_H
#define MOTE_MESH_CAMERAS_H

#include "mesh/source.h"

bool source_use_dataset(surface_source *source, const dataset *data, mote_error *err);
/*
 * For a model that comes without any. They stand as far from the focus as the eye does: all round
 * an isolated object, but only above the ground of a scene.
 */
bool source_invent_cameras(surface_source *source, vec3 eye, vec3 focus, vec3 up, mote_error *err);

#endif
