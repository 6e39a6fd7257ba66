/* The surface on which a TSDF changes sign, by marching cubes (Lorensen and Cline 1987). */
#ifndef MOTE_MESH_MARCHING_CUBES_H
#define MOTE_MESH_MARCHING_CUBES_H

#include "mesh/tsdf.h"

/*
 * Adds to an empty mesh, without colours. No edge has more than two faces, and an edge is open only
 * beside a voxel that is unknown.
 */
bool marching_cubes(const tsdf *field, triangle_mesh *mesh, mote_error *err);

#endif
