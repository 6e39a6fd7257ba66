/* Drawing a mesh on the host. */
#ifndef MOTE_MESH_DRAW_H
#define MOTE_MESH_DRAW_H

#include "formats/meshes/mesh.h"
#include "geometry/camera.h"

/* Everything is premultiplied by alpha. The normal is in the camera's axes, and faces it. */
typedef struct mesh_pixel {
    float colour[3], alpha, depth, normal[3];
} mesh_pixel;

/*
 * With four samples in each pixel. A mesh that has no colours, or any if `is_shaded`, is drawn as
 * lit clay, whose inner side is tinted. The caller frees the pixels.
 */
mesh_pixel *mesh_draw(const triangle_mesh *mesh, const camera *cam, bool is_shaded,
                      mote_error *err);

#endif
