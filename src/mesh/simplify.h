/* Fewer faces, by quadric edge collapses (Garland and Heckbert 1997). */
#ifndef MOTE_MESH_SIMPLIFY_H
#define MOTE_MESH_SIMPLIFY_H

#include "formats/meshes/mesh.h"

/*
 * Collapses edges until there are `faces`, or until the surface would move by over *error, which
 * becomes how far it has moved. The result need not be manifold.
 */
bool mesh_simplify(triangle_mesh *mesh, size_t faces, double *error, mote_error *err);

#endif
