/* Each sum belongs to one task, which takes its terms in a fixed order. */
#include "sfm/reduced_system.h"

#include "base/alloc.h"
#include "base/thread.h"

#define TINY_CURVATURE 1e-12

typedef struct point_terms {
    uint32_t first, count; /* of its couplings, of which the photos' come first */
    mat3 whitening;        /* the inverse of the Cholesky factor of its own block */
    vec3 descent;          /* whitened, as its columns are */
} point_terms;

static uint32_t node_count(const reduced_system *system)
{
    return system->scene->photo_count + system->scene->camera_count;
}

static uint32_t camera_node(const reduced_system *system, uint32_t photo)
{
    return system->scene->photo_count + system->scene->photos[photo].camera;
}

static uint32_t node_size(const reduced_system *system, uint32_t node)
{
    const reconstruction *scene = system->scene;
    if (node >= scene->photo_count)
        return system->camera_sizes[node - scene->photo_count];
    return scene->photos[node].is_placed ? system->pose_size : 0;
}

/* Unless the point has it already. */
static void add_coupling(reduced_system *system, uint32_t point, uint32_t node,
                         uint32_t feature_index, uint32_t first_alike)
{
    for (uint32_t i = first_alike; i < system->coupling_count; i++)
        if (system->couplings[i].node == node)
            return;
    system->couplings[system->coupling_count++] =
        (coupling){point, node, feature_index, system->column_count};
    system->column_count += node_size(system, node);
}

static void list_couplings(reduced_system *system, uint32_t point)
{
    const track *seen = &system->scene->tracks[point];
    const observation *end = seen->observations + seen->length;
    uint32_t first = system->coupling_count;
    for (const observation *by = seen->observations; by < end; by++)
        add_coupling(system, point, by->photo, by->feature, system->coupling_count);
    for (const observation *by = seen->observations; by < end; by++)
        if (node_size(system, camera_node(system, by->photo)))
            add_coupling(system, point, camera_node(system, by->photo), 0, first + seen->length);
    system->points[point] = (point_terms){first, .count = system->coupling_count - first};
}

static bool lay_out_blocks(reduced_system *system, mote_error *err)
{
    uint32_t *marks = allocate(node_count(system), sizeof *marks, err);
    bool ok = marks;
    for (uint32_t node = 0; ok && node < node_count(system); node++) {
        ok = system_add_node(&system->blocks, node_size(system, node), err);
        for (uint32_t i = 0;
             ok && node_size(system, node) && i < bucket_size(&system->by_node, node); i++) {
            const point_terms *point =
                &system->points[system->couplings[bucket_items(&system->by_node, node)[i]].point];
            for (uint32_t k = point->first; ok && k < point->first + point->count; k++) {
                uint32_t other = system->couplings[k].node;
                if (other >= node || marks[other] == node)
                    continue;
                marks[other] = node;
                ok = system_add_block(&system->blocks, other, err);
            }
        }
    }
    free(marks);
    return ok;
}

bool reduced_system_lay_out(reduced_system *system, uint32_t point_count, mote_error *err)
{
    const reconstruction *scene = system->scene;
    size_t observations = 0;
    for (uint32_t i = 0; i < point_count; i++)
        observations += scene->tracks[i].length;
    TRY((system->points = allocate(point_count, sizeof *system->points, err)) &&
        (system->photos = allocate(scene->photo_count, sizeof *system->photos, err)) &&
        (system->couplings = allocate(2 * observations, sizeof *system->couplings, err)));
    for (uint32_t i = 0; i < point_count; i++)
        list_couplings(system, i);
    return (system->columns = allocate(system->column_count, sizeof *system->columns, err)) &&
           buckets_fill(&system->by_node, node_count(system), &system->couplings->node,
                        sizeof(coupling), system->coupling_count, err) &&
           lay_out_blocks(system, err) &&
           (system->steps = allocate(system->blocks.unknown_count, sizeof *system->steps, err));
}

void reduced_system_free(reduced_system *system)
{
    free(system->photos);
    free(system->points);
    free(system->couplings);
    free(system->columns);
    free(system->steps);
    buckets_free(&system->by_node);
    system_free(&system->blocks);
    *system = (reduced_system){0};
}

static mat3 whitening_of(symmetric normal, double damping)
{
    double factor[3][3];
    memcpy(factor, &normal, sizeof factor);
    double ridge = damping * (factor[0][0] + factor[1][1] + factor[2][2]) / 3 + TINY_CURVATURE;
    cholesky_factor(*factor, 3, (double[]){ridge, ridge, ridge}, 0);
    mat3 inverse;
    for (size_t i = 0; i < 3; i++) {
        vec3 rest = vec3_axis(i);
        for (size_t k = 0; k < i; k++)
            rest = vec3_add_scaled(rest, inverse.rows[k], -factor[i][k]);
        inverse.rows[i] = vec3_scale(rest, 1 / factor[i][i]);
    }
    return inverse;
}

vec3 point_sums_step(const point_sums *sums, double damping)
{
    mat3 whitening = whitening_of(sums->normal, damping);
    return mat3_apply_transposed(&whitening, mat3_apply(&whitening, sums->descent));
}

static vec3 *columns_of_point(const reduced_system *system, size_t point, size_t *count)
{
    const coupling *first = &system->couplings[system->points[point].first],
                   *last = first + system->points[point].count - 1;
    *count = last->first + node_size(system, last->node) - first->first;
    return &system->columns[first->first];
}

void reduced_system_clear_point(const reduced_system *system, size_t point)
{
    size_t count;
    vec3 *columns = columns_of_point(system, point, &count);
    memset(columns, 0, count * sizeof *columns);
}

static void add_to_columns(const reduced_system *system, const coupling *with, vec3 by_point,
                           const double *slopes)
{
    vec3 *columns = &system->columns[with->first];
    for (size_t i = node_size(system, with->node); i-- > 0;)
        columns[i] = vec3_add_scaled(columns[i], by_point, slopes[i]);
}

void reduced_system_couple(const reduced_system *system, size_t point, uint32_t observation_index,
                           vec3 weighted_by_point, const double *slopes)
{
    const coupling *all = &system->couplings[system->points[point].first],
                   *with_photo = &all[observation_index];
    add_to_columns(system, with_photo, weighted_by_point, slopes);
    for (uint32_t i = system->scene->tracks[point].length; i < system->points[point].count; i++)
        if (all[i].node == camera_node(system, with_photo->node))
            add_to_columns(system, &all[i], weighted_by_point, slopes + system->pose_size);
}

void reduced_system_close_point(const reduced_system *system, size_t point, const point_sums *sums)
{
    point_terms *terms = &system->points[point];
    terms->whitening = whitening_of(sums->normal, system->damping);
    terms->descent = mat3_apply(&terms->whitening, sums->descent);
    size_t count;
    vec3 *columns = columns_of_point(system, point, &count);
    for (size_t i = 0; i < count; i++)
        columns[i] = mat3_apply(&terms->whitening, columns[i]);
}

/* One node's row of the system. */
typedef struct system_row {
    uint32_t node;
    size_t size;
    double **blocks; /* by the other node */
    double *descent;
} system_row;

/* For the photo's own row, or its camera's. */
static void add_photo_terms(const reduced_system *system, const system_row *row, uint32_t photo)
{
    const photo_terms *sums = &system->photos[photo];
    size_t skipped = row->node == photo ? 0 : system->pose_size;
    for (size_t i = 0; i < row->size; i++) {
        row->descent[i] += sums->descent[skipped + i];
        for (size_t k = 0; k < skipped; k++)
            row->blocks[photo][i * skipped + k] += sums->normal[skipped + i][k];
        for (size_t k = 0; k <= i; k++)
            row->blocks[row->node][i * row->size + k] += sums->normal[skipped + i][skipped + k];
    }
}

static inline void subtract_product(double *restrict block, const vec3 *a, size_t rows,
                                    const vec3 *b, size_t columns)
{
    for (size_t i = 0; i < rows; i++) {
#pragma GCC unroll 6
        for (size_t k = 0; k < columns; k++)
            block[i * columns + k] -= vec3_dot(a[i], b[k]);
    }
}

static void eliminate_point(const reduced_system *system, const system_row *row,
                            const coupling *own)
{
    const point_terms *point = &system->points[own->point];
    const vec3 *columns = &system->columns[own->first];
    subtract_product(row->descent, columns, row->size, &point->descent, 1);
    for (uint32_t i = point->first; i < point->first + point->count; i++) {
        const coupling *other = &system->couplings[i];
        if (other->node > row->node)
            continue;
        size_t size = system->blocks.nodes[other->node].size;
        const vec3 *others = &system->columns[other->first];
        /* Most of the time goes here, so the usual size is a constant. */
        if (size == POSE_FREEDOMS)
            subtract_product(row->blocks[other->node], columns, row->size, others, POSE_FREEDOMS);
        else
            subtract_product(row->blocks[other->node], columns, row->size, others, size);
    }
}

/* The longest rows, the cameras', are started first. */
static bool fill_row(void *user, size_t task, mote_error *err)
{
    const reduced_system *system = user;
    uint32_t index = node_count(system) - 1 - (uint32_t)task;
    const system_node *node = &system->blocks.nodes[index];
    if (!node->size)
        return true;
    system_row row = {index, node->size, allocate(index + 1, sizeof(double *), err),
                      system->steps + node->first};
    TRY(row.blocks);
    for (uint32_t i = node->first_block; i < node->first_block + node->block_count; i++)
        row.blocks[system->blocks.blocks[i].column] =
            system->blocks.values + system->blocks.blocks[i].first;
    memset(row.descent, 0, row.size * sizeof *row.descent);
    if (index < system->scene->photo_count)
        add_photo_terms(system, &row, index);
    for (uint32_t photo = 0;
         index >= system->scene->photo_count && photo < system->scene->photo_count; photo++)
        if (camera_node(system, photo) == index && reduced_system_sighting_count(system, photo))
            add_photo_terms(system, &row, photo);
    double *diagonal = system_diagonal(&system->blocks, index);
    for (size_t i = 0; i < row.size; i++)
        diagonal[i * (row.size + 1)] +=
            system->damping * diagonal[i * (row.size + 1)] + TINY_CURVATURE;
    for (uint32_t i = 0; i < bucket_size(&system->by_node, index); i++)
        eliminate_point(system, &row, &system->couplings[bucket_items(&system->by_node, index)[i]]);
    free(row.blocks);
    return true;
}

bool reduced_system_solve(reduced_system *system, mote_error *err)
{
    return system_clear(&system->blocks, err) &&
           parallel_for(node_count(system), fill_row, system, err) &&
           system_solve(&system->blocks, system->steps, 1, err);
}

const double *reduced_system_photo_step(const reduced_system *system, size_t photo)
{
    return system->steps + system->blocks.nodes[photo].first;
}

const double *reduced_system_camera_step(const reduced_system *system, size_t cam)
{
    return system->steps + system->blocks.nodes[system->scene->photo_count + cam].first;
}

vec3 reduced_system_point_step(const reduced_system *system, size_t point)
{
    const point_terms *terms = &system->points[point];
    vec3 rest = terms->descent;
    for (uint32_t i = terms->first; i < terms->first + terms->count; i++) {
        const system_node *node = &system->blocks.nodes[system->couplings[i].node];
        for (size_t k = 0; k < node->size; k++)
            rest = vec3_add_scaled(rest, system->columns[system->couplings[i].first + k],
                                   -system->steps[node->first + k]);
    }
    return mat3_apply_transposed(&terms->whitening, rest);
}
