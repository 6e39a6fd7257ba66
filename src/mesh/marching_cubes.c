/*
 * There is no table of cases. The contour is found on each side of a cube, from that side's corners
 * alone, so neighbours agree on it. Its segments join into loops, and each loop is spanned.
 */
#include "mesh/marching_cubes.h"

#include "base/alloc.h"

/* Vertices keep this share of an edge from its ends, so that no two coincide. */
#define END_GAP 0.01

enum {
    /* An edge is named by its lower corner times three, plus its axis. */
    EDGE_NAMES = 3 * 8,
    CUBE_EDGES = 12,
    /* A longer loop may cross one side twice, and a diagonal there could be a neighbour's too. */
    LONGEST_FAN = 5,
};

/* The corners of each side, anticlockwise from outside. */
static const uint8_t sides[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

typedef struct cube {
    lattice_point first;
    int32_t distances[8];
    bool is_guessed;
} cube;

typedef struct extraction {
    const tsdf *field;
    triangle_mesh *mesh;
    index_map vertices; /* by edge of the lattice, or by cube */
} extraction;

static int edge_between(unsigned a, unsigned b)
{
    return (int)(3 * (a & b) + (a ^ b) / 2);
}

/*
 * Links each edge by which the side's rim enters the solid to one by which it leaves. With two of
 * each, the sign at the saddle decides (Nielson and Hamann 1991).
 */
static void trace_side(const cube *cell, const uint8_t corners[4], int next[EDGE_NAMES])
{
    int32_t at[4];
    for (size_t i = 0; i < 4; i++)
        at[i] = cell->distances[corners[i]];
    for (size_t i = 0; i < 4; i++) {
        if (at[i] < 0 || at[(i + 1) % 4] >= 0)
            continue;
        size_t last = (i + 1) % 4; /* the corner after which the rim leaves */
        bool is_saddle = at[(i + 2) % 4] >= 0 && at[(i + 3) % 4] < 0;
        if (is_saddle && at[last] * at[(i + 3) % 4] > at[i] * at[(i + 2) % 4])
            last = (i + 3) % 4;
        while (at[(last + 1) % 4] < 0)
            last = (last + 1) % 4;
        next[edge_between(corners[i], corners[(i + 1) % 4])] =
            edge_between(corners[last], corners[(last + 1) % 4]);
    }
}

/* `kind` is an edge's axis, or 3 and up for a loop within the cube. */
static bool add_vertex(extraction *job, lattice_point at, unsigned kind, mesh_vertex vertex,
                       uint32_t *index, mote_error *err)
{
    return index_map_add(&job->vertices, lattice_key(at) << 4 | kind, index, err) &&
           (*index < job->mesh->vertex_count || mesh_add_vertex(job->mesh, vertex, err));
}

static bool add_crossing(extraction *job, const cube *cell, unsigned edge, uint32_t *index,
                         mote_error *err)
{
    unsigned corner = edge / 3, axis = edge % 3;
    lattice_point at = lattice_corner(cell->first, corner, 1);
    double from = cell->distances[corner], to = cell->distances[corner | 1U << axis];
    double share = fmin(fmax(from / (from - to), END_GAP), 1 - END_GAP);
    mesh_vertex vertex = {vec3_add_scaled(tsdf_position(job->field, at), vec3_axis(axis),
                                          share * job->field->voxel_side),
                          .is_unseen = cell->is_guessed};
    return add_vertex(job, at, axis, vertex, index, err);
}

static bool span_loop(extraction *job, const cube *cell, unsigned number, const uint32_t *loop,
                      size_t length, mote_error *err)
{
    triangle_mesh *mesh = job->mesh;
    if (length <= LONGEST_FAN) {
        for (size_t i = 2; i < length; i++)
            TRY(mesh_add_face(mesh, loop[0], loop[i - 1], loop[i], err));
        return true;
    }
    vec3 first = mesh->vertices[loop[0]].position, sum = {0};
    for (size_t i = 1; i < length; i++)
        sum = vec3_add(sum, vec3_sub(mesh->vertices[loop[i]].position, first));
    mesh_vertex middle = {vec3_add_scaled(first, sum, 1 / (double)length),
                          .is_unseen = cell->is_guessed};
    uint32_t hub;
    TRY(add_vertex(job, cell->first, 3 + number, middle, &hub, err));
    for (size_t i = 0; i < length; i++)
        TRY(mesh_add_face(mesh, hub, loop[i], loop[(i + 1) % length], err));
    return true;
}

static bool march_cube(extraction *job, const cube *cell, mote_error *err)
{
    int next[EDGE_NAMES];
    for (size_t edge = 0; edge < EDGE_NAMES; edge++)
        next[edge] = -1;
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        trace_side(cell, sides[side], next);
    for (unsigned start = 0, number = 0; start < EDGE_NAMES; start++) {
        uint32_t loop[CUBE_EDGES];
        size_t length = 0;
        for (unsigned edge = start, after; next[edge] >= 0; edge = after) {
            after = (unsigned)next[edge];
            next[edge] = -1;
            TRY(add_crossing(job, cell, edge, &loop[length++], err));
        }
        TRY(!length || span_loop(job, cell, number++, loop, length, err));
    }
    return true;
}

/* `blocks` are its own, and those beyond it as lattice_corner() numbers them. */
static bool load_crossed_cube(const voxel_block *const blocks[8], int32_t index, cube *cell)
{
    lattice_point first = blocks[0]->first;
    *cell = (cube){.first = block_voxel(blocks[0], index)};
    lattice_point own = {cell->first.x - first.x, cell->first.y - first.y, cell->first.z - first.z};
    unsigned inside = 0;
    for (unsigned corner = 0; corner < 8; corner++) {
        lattice_point at = lattice_corner(own, corner, 1);
        const voxel_block *block =
            blocks[(at.x == BLOCK_SIDE) | (at.y == BLOCK_SIDE) << 1 | (at.z == BLOCK_SIDE) << 2];
        int32_t voxel =
            (at.z % BLOCK_SIDE * BLOCK_SIDE + at.y % BLOCK_SIDE) * BLOCK_SIDE + at.x % BLOCK_SIDE;
        TRY(block && block->distances[voxel] != TSDF_UNKNOWN);
        cell->distances[corner] = block->distances[voxel];
        cell->is_guessed |= block->is_guessed[voxel];
        inside += block->distances[voxel] < 0;
    }
    return inside % 8;
}

static bool march_block(extraction *job, const voxel_block *block, mote_error *err)
{
    const voxel_block *blocks[8] = {block};
    for (unsigned corner = 1; corner < 8; corner++)
        blocks[corner] =
            tsdf_find_block(job->field, lattice_corner(block->first, corner, BLOCK_SIDE));
    for (int32_t index = 0; index < BLOCK_VOXELS; index++) {
        cube cell;
        TRY(!load_crossed_cube(blocks, index, &cell) || march_cube(job, &cell, err));
    }
    return true;
}

bool marching_cubes(const tsdf *field, triangle_mesh *mesh, mote_error *err)
{
    extraction job = {.field = field, .mesh = mesh};
    bool ok = true;
    for (size_t i = 0; ok && i < field->places.count; i++)
        ok = march_block(&job, &field->blocks[i], err);
    index_map_free(&job.vertices);
    return ok;
}
