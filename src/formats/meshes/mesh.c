#include "formats/meshes/mesh.h"

#include "base/alloc.h"

#include <string.h>

static bool has_room(size_t count, mote_error *err)
{
    return count < MESH_MAX_COUNT ||
           FAIL_DATA(err, "a mesh cannot have over %d vertices or faces; make it coarser",
                     MESH_MAX_COUNT);
}

bool mesh_add_vertex(triangle_mesh *mesh, mesh_vertex vertex, mote_error *err)
{
    TRY(has_room(mesh->vertex_count, err));
    mesh_vertex *grown = grow_array(mesh->vertices, &mesh->vertex_capacity, mesh->vertex_count + 1,
                                    sizeof *grown, err);
    TRY(grown);
    mesh->vertices = grown;
    grown[mesh->vertex_count++] = vertex;
    return true;
}

bool mesh_add_face(triangle_mesh *mesh, uint32_t a, uint32_t b, uint32_t c, mote_error *err)
{
    const uint32_t face[] = {a, b, c};
    TRY(has_room(mesh->face_count, err));
    uint32_t *grown =
        grow_array(mesh->corners, &mesh->face_capacity, mesh->face_count + 1, sizeof face, err);
    TRY(grown);
    mesh->corners = grown;
    memcpy(grown + 3 * mesh->face_count++, face, sizeof face);
    return true;
}

bool mesh_set_texture_points(triangle_mesh *mesh, const texture_point points[3], mote_error *err)
{
    texture_point *grown = grow_array(mesh->texture_points, &mesh->texture_capacity,
                                      mesh->face_count, 3 * sizeof *grown, err);
    TRY(grown);
    mesh->texture_points = grown;
    memcpy(grown + 3 * (mesh->face_count - 1), points, 3 * sizeof *points);
    return true;
}

void mesh_drop_texture(triangle_mesh *mesh)
{
    free(mesh->texture_points);
    image_free(&mesh->texture);
    mesh->texture_points = NULL;
    mesh->texture_capacity = 0;
}

void mesh_free(triangle_mesh *mesh)
{
    mesh_drop_texture(mesh);
    free(mesh->vertices);
    free(mesh->corners);
    *mesh = (triangle_mesh){0};
}

vec3 mesh_face_colour(const triangle_mesh *mesh, size_t face, vec3 shares)
{
    vec3 colours[3];
    for (size_t k = 0; k < 3; k++) {
        const uint8_t *own = mesh->vertices[mesh->corners[3 * face + k]].colour;
        colours[k] = (vec3){own[0], own[1], own[2]};
    }
    return vec3_combine(colours, shares);
}

vec3 mesh_face_normal(const triangle_mesh *mesh, const vec3 *normals, size_t face, vec3 shares)
{
    const uint32_t *own = mesh->corners + 3 * face;
    return vec3_unit(
        vec3_combine((vec3[]){normals[own[0]], normals[own[1]], normals[own[2]]}, shares));
}

vec3 *mesh_vertex_normals(const triangle_mesh *mesh, mote_error *err)
{
    vec3 *normals = allocate(mesh->vertex_count, sizeof *normals, err);
    if (!normals)
        return NULL;
    for (size_t face = 0; face < mesh->face_count; face++) {
        vec3 area = mesh_face_area(mesh, face);
        for (size_t k = 0; k < 3; k++) {
            vec3 *sum = &normals[mesh->corners[3 * face + k]];
            *sum = vec3_add(*sum, area);
        }
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        normals[i] = vec3_length(normals[i]) > 0 ? vec3_unit(normals[i]) : vec3_axis(2);
    return normals;
}

world_box mesh_bounds(const triangle_mesh *mesh)
{
    world_box bounds = EMPTY_BOX;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        bounds = box_with(bounds, mesh->vertices[i].position);
    return bounds;
}
