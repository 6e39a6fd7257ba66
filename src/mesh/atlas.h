/* A texture atlas: a manifold mesh is cut into charts, which are laid flat side by side. */
#ifndef MOTE_MESH_ATLAS_H
#define MOTE_MESH_ATLAS_H

#include "formats/meshes/mesh.h"

enum {
    ATLAS_MIN_SIDE = 64,
    ATLAS_MAX_SIDE = 16384,
};

typedef struct atlas_chart {
    uint32_t first, count;             /* of its faces in the atlas's list */
    uint32_t left, top, width, height; /* in texels, with its gutter */
    double across, down;               /* its size in the world */
} atlas_chart;

typedef struct texture_atlas {
    uint32_t side;
    uint32_t *faces;
    atlas_chart *charts;
    size_t chart_count, chart_capacity;
} texture_atlas;

/*
 * Sets the mesh's texture points. With a side of zero, that is the least power of two at which
 * texels are no larger than `texel`, within a limit. Free the atlas either way.
 */
bool atlas_make(triangle_mesh *mesh, uint32_t side, double texel, texture_atlas *atlas,
                mote_error *err);
void atlas_free(texture_atlas *atlas);

/* A face in the plane, and the barycentric coordinates of a point, which are negative outside. */
typedef struct flat_face {
    double x[3], y[3];
} flat_face;

static inline vec3 flat_face_shares(const flat_face *face, double x, double y)
{
    const double *u = face->x, *v = face->y;
    double area = (u[1] - u[0]) * (v[2] - v[0]) - (u[2] - u[0]) * (v[1] - v[0]);
    if (area == 0)
        return FACE_CENTRE;
    double second = ((x - u[0]) * (v[2] - v[0]) - (u[2] - u[0]) * (y - v[0])) / area;
    double third = ((u[1] - u[0]) * (y - v[0]) - (x - u[0]) * (v[1] - v[0])) / area;
    return (vec3){1 - second - third, second, third};
}

static inline world_box flat_face_bounds(const flat_face *face)
{
    world_box bounds = EMPTY_BOX;
    for (size_t k = 0; k < 3; k++)
        bounds = box_with(bounds, (vec3){face->x[k], face->y[k], 0});
    return bounds;
}

#endif
