/* Mending a mesh that has no texture yet. */
#ifndef MOTE_MESH_REPAIR_H
#define MOTE_MESH_REPAIR_H

#include "formats/meshes/mesh.h"

/* Afterwards no edge has over two faces, and the faces at each vertex form a single fan. */
bool mesh_make_manifold(triangle_mesh *mesh, mote_error *err);
/* Marks the openings that it has now, so that none passes for a pinhole once it has few edges. */
bool mesh_mark_rims(triangle_mesh *mesh, mote_error *err);
/* Spans each unmarked hole of a manifold mesh with at most so many edges. SIZE_MAX spans all. */
bool mesh_fill_holes(triangle_mesh *mesh, size_t most_edges, mote_error *err);
/* Drops each piece whose seen area is under this share of the largest one's. */
bool mesh_drop_small_pieces(triangle_mesh *mesh, double share, mote_error *err);
/* Smooths where holes were closed, which no detail of the photos supports. */
bool mesh_smooth_unseen(triangle_mesh *mesh, mote_error *err);

#endif
