#include "mesh/topology.h"

#include "base/alloc.h"

#include <string.h>

static uint32_t end_of_edge(const triangle_mesh *mesh, uint32_t corner, bool is_higher)
{
    uint32_t from = mesh->corners[corner], to = mesh->corners[next_corner(corner)];
    return (from > to) == is_higher ? from : to;
}

/* A counting sort, which is stable. With no input, the corners are taken in order. */
static void sort_by_end(const triangle_mesh *mesh, bool is_higher, const uint32_t *input,
                        uint32_t *starts, uint32_t *output)
{
    uint32_t count = (uint32_t)(3 * mesh->face_count);
    memset(starts, 0, (mesh->vertex_count + 1) * sizeof *starts);
    for (uint32_t corner = 0; corner < count; corner++)
        starts[end_of_edge(mesh, corner, is_higher) + 1]++;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        starts[i + 1] += starts[i];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t corner = input ? input[i] : i;
        output[starts[end_of_edge(mesh, corner, is_higher)]++] = corner;
    }
}

static bool share_edge(const triangle_mesh *mesh, uint32_t a, uint32_t b)
{
    return end_of_edge(mesh, a, true) == end_of_edge(mesh, b, true) &&
           end_of_edge(mesh, a, false) == end_of_edge(mesh, b, false);
}

/* Counts the faulty edges too. */
static uint32_t *find_twins(const triangle_mesh *mesh, mesh_measures *measures, mote_error *err)
{
    size_t count = 3 * mesh->face_count;
    uint32_t *twins = allocate(count, sizeof *twins, err);
    uint32_t *order = allocate(count + mesh->vertex_count + 1, sizeof *order, err);
    if (!twins || !order) {
        free(twins);
        free(order);
        return NULL;
    }
    sort_by_end(mesh, true, NULL, order + count, twins);
    sort_by_end(mesh, false, twins, order + count, order);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && share_edge(mesh, order[first], order[end]))
            end++;
        uint32_t a = order[first], b = order[end - 1];
        if (end - first == 2 && mesh->corners[a] != mesh->corners[b]) {
            twins[a] = b;
            twins[b] = a;
            continue;
        }
        ++*(a == b ? &measures->open_edges : &measures->non_manifold_edges);
        for (size_t i = first; i < end; i++)
            twins[order[i]] = a == b ? OPEN_EDGE : NON_MANIFOLD_EDGE;
    }
    free(order);
    return twins;
}

uint32_t *mesh_find_twins(const triangle_mesh *mesh, mote_error *err)
{
    return find_twins(mesh, &(mesh_measures){0}, err);
}

static uint32_t find_root(uint32_t *parents, uint32_t vertex)
{
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

uint32_t *mesh_find_pieces(const triangle_mesh *mesh, mote_error *err)
{
    uint32_t *parents = allocate(mesh->vertex_count, sizeof *parents, err);
    if (!parents)
        return NULL;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        parents[i] = i;
    for (size_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        uint32_t a = find_root(parents, mesh->corners[corner]);
        uint32_t b = find_root(parents, mesh->corners[next_corner(corner)]);
        parents[MAX(a, b)] = MIN(a, b);
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        parents[i] = parents[parents[i]];
    return parents;
}

bool mesh_compact(triangle_mesh *mesh, const bool *is_dropped, mote_error *err)
{
    uint32_t *places = allocate(mesh->vertex_count, sizeof *places, err);
    TRY(places);
    size_t corners = 0;
    for (size_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        if (is_dropped && is_dropped[corner / 3])
            continue;
        places[mesh->corners[corner]] = true;
        if (mesh->texture_points)
            mesh->texture_points[corners] = mesh->texture_points[corner];
        mesh->corners[corners++] = mesh->corners[corner];
    }
    uint32_t vertices = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (places[i]) {
            mesh->vertices[vertices] = mesh->vertices[i];
            places[i] = vertices++;
        }
    }
    for (size_t corner = 0; corner < corners; corner++)
        mesh->corners[corner] = places[mesh->corners[corner]];
    mesh->face_count = corners / 3;
    mesh->vertex_count = vertices;
    free(places);
    return true;
}

typedef struct placed_vertex {
    vec3 position;
    uint32_t index;
} placed_vertex;

static int compare_places(const void *first, const void *second)
{
    const placed_vertex *a = first, *b = second;
    vec3 gap = vec3_sub(a->position, b->position);
    double order = gap.x != 0   ? gap.x
                   : gap.y != 0 ? gap.y
                   : gap.z != 0 ? gap.z
                                : (double)a->index - b->index;
    return (order > 0) - (order < 0);
}

bool mesh_weld(triangle_mesh *mesh, mote_error *err)
{
    placed_vertex *order = allocate(mesh->vertex_count, sizeof *order, err);
    uint32_t *firsts = allocate(mesh->vertex_count, sizeof *firsts, err);
    bool ok = order && firsts;
    for (uint32_t i = 0; ok && i < mesh->vertex_count; i++)
        order[i] = (placed_vertex){mesh->vertices[i].position, i};
    if (ok)
        qsort(order, mesh->vertex_count, sizeof *order, compare_places);
    for (size_t i = 0, first = 0; ok && i < mesh->vertex_count; i++) {
        first = vec3_is_zero(vec3_sub(order[i].position, order[first].position)) ? first : i;
        firsts[order[i].index] = order[first].index;
    }
    for (size_t corner = 0; ok && corner < 3 * mesh->face_count; corner++)
        mesh->corners[corner] = firsts[mesh->corners[corner]];
    free(order);
    free(firsts);
    return ok && mesh_compact(mesh, NULL, err);
}

bool mesh_measure(const triangle_mesh *mesh, mesh_measures *measures, mote_error *err)
{
    *measures = (mesh_measures){0};
    uint32_t *twins = find_twins(mesh, measures, err);
    TRY(twins);
    free(twins);
    uint32_t *pieces = mesh_find_pieces(mesh, err);
    TRY(pieces);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        measures->pieces += pieces[i] == i;
    free(pieces);
    for (size_t face = 0; face < mesh->face_count; face++) {
        vec3 area = mesh_face_area(mesh, face);
        vec3 height = vec3_sub(mesh_corner_position(mesh, 3 * face), mesh->vertices->position);
        measures->area += vec3_length(area);
        measures->volume += vec3_dot(area, height) / 3;
    }
    return true;
}
