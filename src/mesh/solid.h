/* Closing a surface's holes in its TSDF, where that can make no two parts of it cross. */
#ifndef MOTE_MESH_SOLID_H
#define MOTE_MESH_SOLID_H

#include "mesh/tsdf.h"

/*
 * Guesses every unknown voxel, and adds blocks, so that marching cubes leave no open edge. `seen`
 * is the surface that they give now.
 */
bool tsdf_make_solid(tsdf *field, const triangle_mesh *seen, mote_error *err);

#endif
