#include "mesh/repair.h"

#include "base/alloc.h"
#include "mesh/topology.h"

#include <string.h>

/* A vertex's copy moves this share of the way into a face of its own, so that none coincide. */
#define PARTING 0.05

enum {
    SMOOTHING_PASSES = 4
};

static bool drop_non_manifold_faces(triangle_mesh *mesh, mote_error *err)
{
    uint32_t *twins = mesh_find_twins(mesh, err);
    bool *is_dropped = allocate(mesh->face_count, sizeof *is_dropped, err);
    bool ok = twins && is_dropped;
    for (size_t corner = 0; ok && corner < 3 * mesh->face_count; corner++)
        is_dropped[corner / 3] |= twins[corner] == NON_MANIFOLD_EDGE ||
                                  mesh->corners[corner] == mesh->corners[next_corner(corner)];
    ok = ok && mesh_compact(mesh, is_dropped, err);
    free(twins);
    free(is_dropped);
    return ok;
}

/* The corner at the same vertex in the next face of its fan, or OPEN_EDGE. */
static uint32_t turn(const uint32_t *twins, uint32_t corner)
{
    return twins[corner] == OPEN_EDGE ? OPEN_EDGE : (uint32_t)next_corner(twins[corner]);
}

static uint32_t turn_back(const uint32_t *twins, uint32_t corner)
{
    return twins[next_corner(next_corner(corner))];
}

/* Gives each fan after a vertex's first a copy of that vertex. */
static bool part_fans(triangle_mesh *mesh, const uint32_t *twins, bool *is_taken, mote_error *err)
{
    bool *is_done = is_taken + mesh->vertex_count;
    for (uint32_t first = 0; first < 3 * mesh->face_count; first++) {
        if (is_done[first])
            continue;
        uint32_t vertex = mesh->corners[first];
        if (is_taken[vertex]) {
            mesh_vertex copy = mesh->vertices[vertex];
            vec3 inwards = vec3_sub(mesh_face_point(mesh, first / 3, FACE_CENTRE), copy.position);
            copy.position = vec3_add_scaled(copy.position, inwards, PARTING);
            vertex = (uint32_t)mesh->vertex_count;
            TRY(mesh_add_vertex(mesh, copy, err));
        }
        is_taken[mesh->corners[first]] = true;
        for (uint32_t at = first; at != OPEN_EDGE && !is_done[at]; at = turn(twins, at))
            mesh->corners[at] = vertex, is_done[at] = true;
        for (uint32_t at = turn_back(twins, first); at != OPEN_EDGE && !is_done[at];
             at = turn_back(twins, at))
            mesh->corners[at] = vertex, is_done[at] = true;
    }
    return true;
}

bool mesh_make_manifold(triangle_mesh *mesh, mote_error *err)
{
    TRY(drop_non_manifold_faces(mesh, err));
    uint32_t *twins = mesh_find_twins(mesh, err);
    bool *marks = allocate(mesh->vertex_count + 3 * mesh->face_count, sizeof *marks, err);
    bool ok = twins && marks && part_fans(mesh, twins, marks, err);
    free(twins);
    free(marks);
    return ok;
}

bool mesh_mark_rims(triangle_mesh *mesh, mote_error *err)
{
    uint32_t *twins = mesh_find_twins(mesh, err);
    TRY(twins);
    for (size_t edge = 0; edge < 3 * mesh->face_count; edge++)
        mesh->vertices[mesh->corners[edge]].is_on_rim |= twins[edge] == OPEN_EDGE;
    free(twins);
    return true;
}

/* The open edge that starts where this one ends. */
static uint32_t next_open_edge(const uint32_t *twins, uint32_t edge)
{
    edge = (uint32_t)next_corner(edge);
    while (twins[edge] != OPEN_EDGE)
        edge = turn(twins, edge);
    return edge;
}

/* A fan about a new vertex repeats no edge that the mesh has, so it stays manifold. */
static bool fill_hole(triangle_mesh *mesh, const uint32_t *twins, uint32_t first, size_t most_edges,
                      bool *is_done, mote_error *err)
{
    mesh_vertex hub = mesh->vertices[mesh->corners[first]];
    vec3 sum = {0}, spanned = {0}, around = {0};
    size_t count = 0;
    bool is_marked = false;
    for (uint32_t edge = first; !is_done[edge]; edge = next_open_edge(twins, edge), count++) {
        vec3 from = vec3_sub(mesh_corner_position(mesh, edge), hub.position);
        vec3 to = vec3_sub(mesh_corner_position(mesh, next_corner(edge)), hub.position);
        sum = vec3_add(sum, from);
        spanned = vec3_add(spanned, vec3_cross(to, from));
        around = vec3_add(around, mesh_face_area(mesh, edge / 3));
        is_marked |= mesh->vertices[mesh->corners[edge]].is_on_rim;
        is_done[edge] = true;
    }
    /* The outer rim of a sheet is no hole: its span would face the other way. */
    if (most_edges != SIZE_MAX &&
        (is_marked || count > most_edges || vec3_dot(spanned, around) <= 0))
        return true;
    hub.position = vec3_add_scaled(hub.position, sum, 1 / (double)count);
    uint32_t middle = (uint32_t)mesh->vertex_count;
    TRY(mesh_add_vertex(mesh, hub, err));
    for (uint32_t edge = first; count--; edge = next_open_edge(twins, edge))
        TRY(mesh_add_face(mesh, mesh->corners[next_corner(edge)], mesh->corners[edge], middle,
                          err));
    return true;
}

bool mesh_fill_holes(triangle_mesh *mesh, size_t most_edges, mote_error *err)
{
    size_t count = 3 * mesh->face_count;
    uint32_t *twins = mesh_find_twins(mesh, err);
    bool *is_done = allocate(count, sizeof *is_done, err);
    bool ok = twins && is_done;
    for (uint32_t edge = 0; ok && edge < count; edge++)
        if (twins[edge] == OPEN_EDGE && !is_done[edge])
            ok = fill_hole(mesh, twins, edge, most_edges, is_done, err);
    free(twins);
    free(is_done);
    return ok;
}

bool mesh_drop_small_pieces(triangle_mesh *mesh, double share, mote_error *err)
{
    uint32_t *pieces = mesh_find_pieces(mesh, err);
    double *areas = allocate(mesh->vertex_count, sizeof *areas, err), largest = 0;
    bool *is_dropped = allocate(mesh->face_count, sizeof *is_dropped, err);
    bool ok = pieces && areas && is_dropped;
    for (size_t face = 0; ok && face < mesh->face_count; face++) {
        uint32_t vertex = mesh->corners[3 * face];
        if (!mesh->vertices[vertex].is_unseen)
            areas[pieces[vertex]] += vec3_length(mesh_face_area(mesh, face));
        largest = fmax(largest, areas[pieces[vertex]]);
    }
    for (size_t face = 0; ok && face < mesh->face_count; face++)
        is_dropped[face] = areas[pieces[mesh->corners[3 * face]]] < share * largest;
    ok = ok && mesh_compact(mesh, is_dropped, err);
    free(pieces);
    free(areas);
    free(is_dropped);
    return ok;
}

bool mesh_smooth_unseen(triangle_mesh *mesh, mote_error *err)
{
    struct pull {
        vec3 sum;
        double count;
    } *pulls = allocate(mesh->vertex_count, sizeof *pulls, err);
    TRY(pulls);
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        memset(pulls, 0, mesh->vertex_count * sizeof *pulls);
        for (size_t corner = 0; corner < 3 * mesh->face_count; corner++) {
            struct pull *own = &pulls[mesh->corners[corner]];
            vec3 edge = vec3_sub(mesh_corner_position(mesh, next_corner(corner)),
                                 mesh_corner_position(mesh, corner));
            *own = (struct pull){vec3_add(own->sum, edge), own->count + 1};
        }
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            mesh_vertex *vertex = &mesh->vertices[i];
            if (vertex->is_unseen)
                vertex->position =
                    vec3_add_scaled(vertex->position, pulls[i].sum, 0.5 / pulls[i].count);
        }
    }
    free(pulls);
    return true;
}
