/*
 * Colouring a mesh from the maps that it was fused from. They are renders, which share one exposure
 * and show no passers-by, so seams need no levelling.
 */
#ifndef MOTE_MESH_PAINT_H
#define MOTE_MESH_PAINT_H

#include "mesh/atlas.h"
#include "mesh/depth_maps.h"

/* `tolerance` is how far the mesh may lie from a map's surface, and still be what that shows. */
bool paint_vertices(triangle_mesh *mesh, const depth_maps *maps, double tolerance, mote_error *err);
/* After paint_vertices(), whose colours stand in where no map shows the surface. */
bool paint_texture(triangle_mesh *mesh, const texture_atlas *atlas, const depth_maps *maps,
                   double tolerance, mote_error *err);

#endif
