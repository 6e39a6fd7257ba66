/* Films of a mesh, which need no device. */
#ifndef MOTE_FILM_MESH_FRAMES_H
#define MOTE_FILM_MESH_FRAMES_H

#include "film/frame.h"
#include "formats/meshes/mesh.h"
#include "run/scene.h"

/* Gives a closed scene the viewpoint from which an orbit shows the mesh from its outer side. */
void scene_frame_mesh(device_scene *scene, const triangle_mesh *mesh);
/* Fills every plane. */
bool frame_draw_mesh(drawn_frame *frame, const triangle_mesh *mesh, const camera *cam,
                     colour background, bool is_shaded, mote_error *err);

#endif
