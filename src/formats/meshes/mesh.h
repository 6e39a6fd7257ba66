/* A triangle mesh on the host. Without faces it is a point cloud. */
#ifndef MOTE_FORMATS_MESHES_MESH_H
#define MOTE_FORMATS_MESHES_MESH_H

#include "formats/image.h"
#include "geometry/box.h"

enum {
    MESH_MAX_COUNT = 1 << 30, /* of vertices or faces, so that 32 bits can number the corners */
};

typedef struct mesh_vertex {
    vec3 position;
    uint8_t colour[3]; /* sRGB */
    bool is_unseen;    /* it lies where a hole was closed */
    bool is_on_rim;    /* of an opening that is to stay */
} mesh_vertex;

/* From 0 to 1, rightwards and downwards from the texture's top left corner. */
typedef struct texture_point {
    float u, v;
} texture_point;

/* A zeroed one is empty. Corner 3 f + k is the k-th of face f. */
typedef struct triangle_mesh {
    mesh_vertex *vertices;
    size_t vertex_count, vertex_capacity;
    uint32_t *corners; /* their vertices, anticlockwise from outside */
    size_t face_count, face_capacity;
    bool has_colours;

    /* For each corner, so that a seam splits no vertex. NULL unless it is textured. */
    texture_point *texture_points;
    size_t texture_capacity; /* in faces */
    image texture;

    vec3 up;     /* a unit vector, or zero when unknown */
    vec3 origin; /* which formats that have only floats store positions from */
} triangle_mesh;

bool mesh_add_vertex(triangle_mesh *mesh, mesh_vertex vertex, mote_error *err);
bool mesh_add_face(triangle_mesh *mesh, uint32_t a, uint32_t b, uint32_t c, mote_error *err);
/* For the face that was added last. Others that have had none get zeros. */
bool mesh_set_texture_points(triangle_mesh *mesh, const texture_point points[3], mote_error *err);
void mesh_drop_texture(triangle_mesh *mesh);
void mesh_free(triangle_mesh *mesh);

static inline size_t next_corner(size_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline vec3 mesh_corner_position(const triangle_mesh *mesh, size_t corner)
{
    return mesh->vertices[mesh->corners[corner]].position;
}

/* The outward normal, times the area. */
static inline vec3 mesh_face_area(const triangle_mesh *mesh, size_t face)
{
    vec3 first = mesh_corner_position(mesh, 3 * face);
    return vec3_scale(vec3_cross(vec3_sub(mesh_corner_position(mesh, 3 * face + 1), first),
                                 vec3_sub(mesh_corner_position(mesh, 3 * face + 2), first)),
                      0.5);
}

/* The point with these barycentric coordinates. */
static inline vec3 mesh_face_point(const triangle_mesh *mesh, size_t face, vec3 shares)
{
    vec3 at[3];
    for (size_t k = 0; k < 3; k++)
        at[k] = mesh_corner_position(mesh, 3 * face + k);
    return vec3_add_scaled(vec3_add_scaled(at[0], vec3_sub(at[1], at[0]), shares.y),
                           vec3_sub(at[2], at[0]), shares.z);
}

#define FACE_CENTRE ((vec3){1.0 / 3, 1.0 / 3, 1.0 / 3})

/* The colour there, from 0 to 255, by its vertices. */
vec3 mesh_face_colour(const triangle_mesh *mesh, size_t face, vec3 shares);
/* The unit normal there, from those of mesh_vertex_normals(). */
vec3 mesh_face_normal(const triangle_mesh *mesh, const vec3 *normals, size_t face, vec3 shares);

/* A unit vector for each vertex, weighted by area. The caller frees them. */
vec3 *mesh_vertex_normals(const triangle_mesh *mesh, mote_error *err);
world_box mesh_bounds(const triangle_mesh *mesh);

#endif
