/* How a mesh's faces join. A corner also names the edge from it to the face's next corner. */
#ifndef MOTE_MESH_TOPOLOGY_H
#define MOTE_MESH_TOPOLOGY_H

#include "formats/meshes/mesh.h"

#define OPEN_EDGE UINT32_MAX
/* It has over two faces, or two that run the same way. */
#define NON_MANIFOLD_EDGE (UINT32_MAX - 1)

/* For each corner, that of the other face on its edge, or one of those two. Free them. */
uint32_t *mesh_find_twins(const triangle_mesh *mesh, mote_error *err);

/* For each vertex, the lowest one that faces connect it to. Free them. */
uint32_t *mesh_find_pieces(const triangle_mesh *mesh, mote_error *err);

/* Drops the faces that are marked, which may be NULL, and then the vertices that no face has. */
bool mesh_compact(triangle_mesh *mesh, const bool *is_dropped, mote_error *err);
/* Joins vertices that have the same position, as those of an STL or at a texture's seams do. */
bool mesh_weld(triangle_mesh *mesh, mote_error *err);

typedef struct mesh_measures {
    size_t open_edges, non_manifold_edges, pieces;
    double area;
    double volume; /* which means something only without open edges */
} mesh_measures;

bool mesh_measure(const triangle_mesh *mesh, mesh_measures *measures, mote_error *err);

#endif
