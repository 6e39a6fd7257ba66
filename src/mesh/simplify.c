#include "mesh/simplify.h"

#include "base/alloc.h"
#include "mesh/topology.h"

#include <meshoptimizer.h>

bool mesh_simplify(triangle_mesh *mesh, size_t faces, double *error, mote_error *err)
{
    world_box bounds = mesh_bounds(mesh);
    double side = box_longest_side(bounds);
    float(*positions)[3] = allocate(mesh->vertex_count, sizeof *positions, err), moved = 0;
    TRY(positions);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        vec3_store(vec3_scale(vec3_sub(mesh->vertices[i].position, bounds.low), 1 / side),
                   positions[i]);
    size_t corners =
        meshopt_simplify(mesh->corners, mesh->corners, 3 * mesh->face_count, *positions,
                         mesh->vertex_count, sizeof *positions, 3 * MIN(faces, mesh->face_count),
                         (float)fmin(*error / side, 1), 0, &moved);
    free(positions);
    mesh->face_count = corners / 3;
    *error = moved * side;
    return mesh_compact(mesh, NULL, err);
}
