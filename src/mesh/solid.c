/*
 * What no camera saw is solid where the seen surface wraps more than half way round it, by the
 * generalised winding number (Jacobson et al. 2013). That spans each hole much as a soap film
 * would. Elsewhere, as behind the walls of a room, the solid is a shell of a few voxels.
 *
 * The number is smooth, so it is sampled on a coarse grid. Far parts of the surface count as single
 * dipoles (Barill et al. 2018).
 */
#include "mesh/solid.h"

#include "base/alloc.h"
#include "base/thread.h"

/* A cell counts as one dipole from this many of its sides away. */
#define FAR_IN_SIDES 1.5
/* In voxels. The shell is the union of such balls, one behind each vertex. */
#define SHELL_RADIUS 1.5
/* The change of the winding number that stands for one truncation. */
#define WINDING_PER_TRUNCATION 0.25

enum {
    LEVELS = 7,
    MARGIN_CELLS = 2,
    NEIGHBOURS = 27, /* of a block, with itself */
};

typedef struct dipole {
    vec3 moment; /* the sum of its faces' normals times their areas */
    vec3 centre; /* until it is finished, times the area */
    double area;
} dipole;

/* Lengths are in the finest cells, from the grid's corner. */
typedef struct winding_grid {
    tsdf *field;
    vec3 corner;
    double cell;
    int32_t finest, side;         /* the last level, and its cells along each axis */
    dipole *levels[LEVELS];       /* level k has 2^k cells along each axis */
    float *numbers;               /* at the corners of the finest cells */
    float (*shell)[BLOCK_VOXELS]; /* for each block */
} winding_grid;

static size_t grid_index(lattice_point at, size_t side)
{
    return ((size_t)at.z * side + (size_t)at.y) * side + (size_t)at.x;
}

static vec3 in_cells(const winding_grid *grid, vec3 point)
{
    return vec3_scale(vec3_sub(point, grid->corner), 1 / grid->cell);
}

static bool gather_dipoles(winding_grid *grid, const triangle_mesh *seen, mote_error *err)
{
    for (int32_t level = 0; level <= grid->finest; level++)
        TRY(grid->levels[level] = allocate(UINT64_C(1) << 3 * level, sizeof(dipole), err));
    for (size_t face = 0; face < seen->face_count; face++) {
        vec3 centre = in_cells(grid, mesh_face_point(seen, face, FACE_CENTRE));
        vec3 moment = vec3_scale(mesh_face_area(seen, face), 1 / (grid->cell * grid->cell));
        double area = vec3_length(moment);
        lattice_point at = {(int32_t)centre.x, (int32_t)centre.y, (int32_t)centre.z};
        for (int32_t level = grid->finest; level >= 0; level--) {
            dipole *own = &grid->levels[level][grid_index(at, (size_t)1 << level)];
            *own = (dipole){vec3_add(own->moment, moment),
                            vec3_add_scaled(own->centre, centre, area), own->area + area};
            at = (lattice_point){at.x / 2, at.y / 2, at.z / 2};
        }
    }
    for (int32_t level = 0; level <= grid->finest; level++)
        for (dipole *own = grid->levels[level]; own < grid->levels[level] + (1 << 3 * level); own++)
            own->centre = own->area > 0 ? vec3_scale(own->centre, 1 / own->area) : own->centre;
    return true;
}

static double solid_angle(const winding_grid *grid, int32_t level, lattice_point at, vec3 from)
{
    const dipole *own = &grid->levels[level][grid_index(at, (size_t)1 << level)];
    if (own->area == 0)
        return 0;
    vec3 offset = vec3_sub(own->centre, from);
    double squared = vec3_dot(offset, offset), far = FAR_IN_SIDES * (grid->side >> level);
    if (level == grid->finest || squared > far * far) {
        squared += 0.25; /* softened, since a dipole stands for a patch one cell wide */
        return vec3_dot(own->moment, offset) / (squared * sqrt(squared));
    }
    double sum = 0;
    lattice_point first = {2 * at.x, 2 * at.y, 2 * at.z};
    for (unsigned corner = 0; corner < 8; corner++)
        sum += solid_angle(grid, level + 1, lattice_corner(first, corner, 1), from);
    return sum;
}

/* The outermost samples stay zero, so the solid ends within the grid. */
static bool sample_slice(void *user, size_t index, mote_error *err)
{
    (void)err;
    const winding_grid *grid = user;
    for (lattice_point at = {1, 1, (int32_t)index + 1}; at.y < grid->side; at.y++)
        for (at.x = 1; at.x < grid->side; at.x++)
            grid->numbers[grid_index(at, (size_t)grid->side + 1)] =
                (float)(solid_angle(grid, 0, (lattice_point){0}, (vec3){at.x, at.y, at.z}) /
                        (4 * M_PI));
    return true;
}

static double winding_number(const winding_grid *grid, vec3 point)
{
    vec3 at = in_cells(grid, point);
    if (!(box_clearance((world_box){{0}, {grid->side, grid->side, grid->side}}, at) > 0))
        return 0;
    lattice_point first = {(int32_t)at.x, (int32_t)at.y, (int32_t)at.z};
    vec3 high = vec3_sub(at, (vec3){first.x, first.y, first.z});
    world_box shares = {vec3_sub((vec3){1, 1, 1}, high), high};
    double sum = 0;
    for (unsigned corner = 0; corner < 8; corner++) {
        vec3 share = box_corner(shares, corner);
        sum += share.x * share.y * share.z *
               grid->numbers[grid_index(lattice_corner(first, corner, 1), (size_t)grid->side + 1)];
    }
    return sum;
}

/* A crop cuts the solid off flat. */
static int16_t guess(const winding_grid *grid, lattice_point at, double shell_distance)
{
    const tsdf *field = grid->field;
    vec3 point = tsdf_position(field, at);
    double distance = fmin((0.5 - winding_number(grid, point)) / WINDING_PER_TRUNCATION,
                           shell_distance / field->truncation);
    distance = fmax(distance, -effect_clearance(field->effect, point) / field->truncation);
    return (int16_t)(TSDF_OUTSIDE * fmax(fmin(distance, 1), -1));
}

static lattice_point neighbour_of(const voxel_block *block, int32_t k)
{
    return (lattice_point){block->first.x + (k % 3 - 1) * BLOCK_SIDE,
                           block->first.y + (k / 3 % 3 - 1) * BLOCK_SIDE,
                           block->first.z + (k / 9 - 1) * BLOCK_SIDE};
}

/* Spreads from the blocks that exist, to each neighbour whose corners are guessed to differ. */
static bool add_crossed_blocks(const winding_grid *grid, mote_error *err)
{
    tsdf *field = grid->field;
    for (size_t i = 0; i < field->places.count; i++) {
        for (int32_t k = 0; k < NEIGHBOURS; k++) {
            lattice_point first = neighbour_of(&field->blocks[i], k);
            if (tsdf_find_block(field, first))
                continue;
            unsigned inside = 0;
            for (unsigned corner = 0; corner < 8; corner++)
                inside += guess(grid, lattice_corner(first, corner, BLOCK_SIDE), INFINITY) < 0;
            TRY(inside % 8 == 0 || tsdf_add_block(field, first, err));
        }
    }
    return true;
}

/* Lowers the distances from the shell, which are in voxels, about one of its balls. */
static void add_ball(const winding_grid *grid, vec3 centre)
{
    const tsdf *field = grid->field;
    const double reach = SHELL_RADIUS + 1;
    lattice_point low = tsdf_block_at(field, cube_about(centre, 2 * reach * field->voxel_side).low);
    for (unsigned corner = 0; corner < 8; corner++) {
        lattice_point first = lattice_corner(low, corner, BLOCK_SIDE);
        vec3 at = vec3_scale(vec3_sub(centre, tsdf_position(field, first)), 1 / field->voxel_side);
        const voxel_block *block =
            MIN(at.x, MIN(at.y, at.z)) > -reach ? tsdf_find_block(field, first) : NULL;
        if (!block)
            continue;
        float *shell = grid->shell[block - field->blocks];
        world_box near = box_overlap(cube_about(at, 2 * reach),
                                     (world_box){{0}, vec3_scale((vec3){1, 1, 1}, BLOCK_SIDE - 1)});
        for (int z = (int)ceil(near.low.z); z <= near.high.z; z++) {
            for (int y = (int)ceil(near.low.y); y <= near.high.y; y++) {
                for (int x = (int)ceil(near.low.x); x <= near.high.x; x++) {
                    float *own = &shell[(z * BLOCK_SIDE + y) * BLOCK_SIDE + x];
                    float distance = (float)(vec3_distance(at, (vec3){x, y, z}) - SHELL_RADIUS);
                    *own = MIN(*own, distance);
                }
            }
        }
    }
}

static bool find_shell(winding_grid *grid, const triangle_mesh *seen, mote_error *err)
{
    const tsdf *field = grid->field;
    TRY(grid->shell = allocate(field->places.count, sizeof *grid->shell, err));
    for (size_t i = 0; i < (size_t)field->places.count * BLOCK_VOXELS; i++)
        grid->shell[i / BLOCK_VOXELS][i % BLOCK_VOXELS] = INFINITY;
    vec3 *normals = mesh_vertex_normals(seen, err);
    TRY(normals);
    for (size_t i = 0; i < seen->vertex_count; i++)
        add_ball(grid, vec3_add_scaled(seen->vertices[i].position, normals[i],
                                       -SHELL_RADIUS * field->voxel_side));
    free(normals);
    return true;
}

/* Free space is certain. What lies behind a surface is only presumed solid, so is kept near it. */
static bool fill_block(void *user, size_t index, mote_error *err)
{
    (void)err;
    const winding_grid *grid = user;
    const tsdf *field = grid->field;
    voxel_block *block = &field->blocks[index];
    for (int32_t i = 0; i < BLOCK_VOXELS; i++) {
        int16_t *own = &block->distances[i];
        double shell = grid->shell[index][i];
        block->is_guessed[i] = *own == TSDF_UNKNOWN || (*own < 0 && shell > 0.5);
        if (block->is_guessed[i])
            *own = guess(grid, block_voxel(block, i), shell * field->voxel_side);
    }
    return true;
}

/*
 * Surrounds the blocks with one more layer. Each of those has a single sign, that of its corners,
 * which it shares with its neighbours in the layer. So the surface cannot leave by it.
 */
static bool add_sealing_blocks(const winding_grid *grid, mote_error *err)
{
    tsdf *field = grid->field;
    for (size_t i = 0; i < field->fused_count; i++)
        for (int32_t k = 0; k < NEIGHBOURS; k++)
            TRY(tsdf_add_block(field, neighbour_of(&field->blocks[i], k), err));
    for (size_t i = field->fused_count; i < field->places.count; i++) {
        voxel_block *block = &field->blocks[i];
        int16_t distance = guess(grid, block->first, INFINITY) < 0 ? -TSDF_OUTSIDE : TSDF_OUTSIDE;
        for (size_t k = 0; k < BLOCK_VOXELS; k++) {
            block->distances[k] = distance;
            block->is_guessed[k] = true;
        }
    }
    return true;
}

bool tsdf_make_solid(tsdf *field, const triangle_mesh *seen, mote_error *err)
{
    world_box bounds = mesh_bounds(seen);
    winding_grid grid = {field, .finest = LEVELS - 1};
    /* Cells are about two voxels wide or more. */
    while (grid.finest > 3 && box_longest_side(bounds) < field->voxel_side * (2 << grid.finest))
        grid.finest--;
    grid.side = 1 << grid.finest;
    grid.cell = box_longest_side(bounds) / (grid.side - 2 * MARGIN_CELLS);
    grid.corner = cube_about(box_middle(bounds), grid.side * grid.cell).low;
    size_t samples = (size_t)grid.side + 1;
    grid.numbers = allocate(samples * samples * samples, sizeof *grid.numbers, err);
    bool ok =
        grid.numbers && gather_dipoles(&grid, seen, err) &&
        parallel_for(samples - 2, sample_slice, &grid, err) && add_crossed_blocks(&grid, err) &&
        tsdf_fuse(field, err) && find_shell(&grid, seen, err) &&
        parallel_for(field->places.count, fill_block, &grid, err) && add_sealing_blocks(&grid, err);
    for (size_t level = 0; level < LEVELS; level++)
        free(grid.levels[level]);
    free(grid.numbers);
    free(grid.shell);
    return ok;
}
