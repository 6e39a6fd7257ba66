/*
 * Conjugate gradients, preconditioned by the exact solutions of clusters of strongly coupled nodes:
 * Kushal and Agarwal 2012. A small system is one cluster, and takes one step. In a large one, the
 * work of a step grows only linearly.
 */
#include "sfm/block_system.h"

#include "base/alloc.h"
#include "base/thread.h"
#include "geometry/matrix.h"

#include <string.h>

enum {
    CLUSTER_UNKNOWNS = 512,
    MAX_STEPS = 200,
};

#define SQUARED_PRECISION 1e-6
#define PIVOT_TOLERANCE 1e-14

typedef struct node_cluster {
    uint32_t size;
    double *factor; /* with room for a right-hand side after it */
} node_cluster;

bool system_add_node(block_system *system, uint32_t size, mote_error *err)
{
    system_node *nodes = grow_array(system->nodes, &system->node_capacity, system->node_count + 1,
                                    sizeof *nodes, err);
    TRY(nodes);
    system->nodes = nodes;
    nodes[system->node_count++] = (system_node){
        system->unknown_count, size, (uint32_t)system->block_count, .cluster = NO_BUCKET};
    system->unknown_count += size;
    return system_add_block(system, (uint32_t)system->node_count - 1, err);
}

bool system_add_block(block_system *system, uint32_t column, mote_error *err)
{
    system_block *blocks = grow_array(system->blocks, &system->block_capacity,
                                      system->block_count + 1, sizeof *blocks, err);
    TRY(blocks);
    system->blocks = blocks;
    uint32_t row = (uint32_t)system->node_count - 1;
    blocks[system->block_count++] = (system_block){row, column, system->value_count};
    system->nodes[row].block_count++;
    system->value_count += (size_t)system->nodes[row].size * system->nodes[column].size;
    return true;
}

bool system_clear(block_system *system, mote_error *err)
{
    free(system->values);
    system->values = allocate(system->value_count, sizeof *system->values, err);
    return system->values;
}

void system_free(block_system *system)
{
    for (size_t i = 0; i < system->cluster_count; i++)
        free(system->clusters[i].factor);
    free(system->clusters);
    buckets_free(&system->members);
    free(system->nodes);
    free(system->blocks);
    free(system->values);
    *system = (block_system){0};
}

/* The sum of the squares of a block's values, each over those on its two diagonals. */
static double coupling(const block_system *system, const system_block *block)
{
    size_t rows = system->nodes[block->row].size, columns = system->nodes[block->column].size;
    const double *own = system_diagonal(system, block->row),
                 *other = system_diagonal(system, block->column);
    const double *values = system->values + block->first;
    double sum = 0;
    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < columns; k++, values++)
            sum += *values * *values / (own[i * (rows + 1)] * other[k * (columns + 1)]);
    return sqrt(sum);
}

static void add_pulls(const block_system *system, const buckets *by_column, uint32_t node,
                      double *pulls)
{
    const system_block *row = &system->blocks[system->nodes[node].first_block];
    for (uint32_t i = 0; i < system->nodes[node].block_count; i++)
        pulls[row[i].column] += coupling(system, &row[i]);
    for (uint32_t i = 0; i < bucket_size(by_column, node); i++) {
        const system_block *block = &system->blocks[bucket_items(by_column, node)[i]];
        pulls[block->row] += coupling(system, block);
    }
}

/* Each cluster takes the node that it pulls hardest, until it has its share of the unknowns. */
static void grow_clusters(block_system *system, const buckets *by_column, double *pulls)
{
    system_node *nodes = system->nodes;
    uint64_t share = divide_up(system->unknown_count, system->cluster_count);
    for (uint32_t cluster = 0, taken = 0; taken < system->node_count; taken++) {
        if (system->clusters[cluster].size >= share && cluster + 1 < system->cluster_count) {
            cluster++;
            /* The next starts beside this one. */
            for (size_t i = 0; i < system->node_count; i++)
                pulls[i] *= 1e-3;
        }
        uint32_t best = NO_BUCKET;
        for (uint32_t i = 0; i < system->node_count; i++)
            if (nodes[i].cluster == NO_BUCKET && (best == NO_BUCKET || pulls[i] > pulls[best]))
                best = i;
        nodes[best].cluster = cluster;
        system->clusters[cluster].size += nodes[best].size;
        add_pulls(system, by_column, best, pulls);
    }
}

static bool make_clusters(block_system *system, mote_error *err)
{
    size_t count = MAX(divide_up(system->unknown_count, CLUSTER_UNKNOWNS), 1);
    system->clusters = allocate(count, sizeof *system->clusters, err);
    TRY(system->clusters);
    system->cluster_count = count;
    buckets by_column = {0};
    double *pulls = allocate(system->node_count, sizeof *pulls, err);
    bool ok = pulls && buckets_fill(&by_column, system->node_count, &system->blocks->column,
                                    sizeof(system_block), system->block_count, err);
    if (ok)
        grow_clusters(system, &by_column, pulls);
    free(pulls);
    buckets_free(&by_column);
    TRY(ok && buckets_fill(&system->members, count, &system->nodes->cluster, sizeof(system_node),
                           system->node_count, err));
    for (size_t i = 0; i < count; i++) {
        node_cluster *cluster = &system->clusters[i];
        for (uint32_t k = 0, place = 0; k < bucket_size(&system->members, i); k++) {
            system_node *node = &system->nodes[bucket_items(&system->members, i)[k]];
            node->place = place;
            place += node->size;
        }
        cluster->factor =
            allocate((size_t)cluster->size * (cluster->size + 1), sizeof(double), err);
        TRY(cluster->factor);
    }
    return true;
}

static bool factor_cluster(void *user, size_t index, mote_error *err)
{
    (void)err;
    const block_system *system = user;
    size_t size = system->clusters[index].size;
    double *factor = system->clusters[index].factor;
    memset(factor, 0, size * size * sizeof *factor);
    for (uint32_t member = 0; member < bucket_size(&system->members, index); member++) {
        const system_node *node = &system->nodes[bucket_items(&system->members, index)[member]];
        for (uint32_t b = node->first_block; b < node->first_block + node->block_count; b++) {
            const system_node *other = &system->nodes[system->blocks[b].column];
            for (size_t i = 0; other->cluster == index && i < node->size; i++)
                memcpy(&factor[(node->place + i) * size + other->place],
                       &system->values[system->blocks[b].first + i * other->size],
                       other->size * sizeof *factor);
        }
    }
    cholesky_factor(factor, size, NULL, PIVOT_TOLERANCE);
    return true;
}

typedef struct preconditioning {
    const block_system *system;
    const double *residual;
    double *result;
} preconditioning;

static bool solve_cluster(void *user, size_t index, mote_error *err)
{
    (void)err;
    const preconditioning *work = user;
    const block_system *system = work->system;
    const node_cluster *cluster = &system->clusters[index];
    const uint32_t *members = bucket_items(&system->members, index);
    double *side = cluster->factor + (size_t)cluster->size * cluster->size;
    for (uint32_t i = 0; i < bucket_size(&system->members, index); i++) {
        const system_node *node = &system->nodes[members[i]];
        memcpy(side + node->place, work->residual + node->first, node->size * sizeof *side);
    }
    cholesky_solve(cluster->factor, cluster->size, side);
    for (uint32_t i = 0; i < bucket_size(&system->members, index); i++) {
        const system_node *node = &system->nodes[members[i]];
        memcpy(work->result + node->first, side + node->place, node->size * sizeof *side);
    }
    return true;
}

static void multiply(const block_system *system, const double *x, double *product)
{
    memset(product, 0, system->unknown_count * sizeof *product);
    for (const system_block *block = system->blocks; block < system->blocks + system->block_count;
         block++) {
        const system_node *node = &system->nodes[block->row],
                          *other = &system->nodes[block->column];
        for (size_t i = 0; i < node->size; i++) {
            const double *row = system->values + block->first + i * other->size;
            double own = x[node->first + i], sum = node == other ? row[i] * own : 0;
            for (size_t k = 0; k < (node == other ? i : other->size); k++) {
                sum += row[k] * x[other->first + k];
                product[other->first + k] += row[k] * own;
            }
            product[node->first + i] += sum;
        }
    }
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The scratch is zeroed, and holds three vectors. */
static bool conjugate_gradients(const block_system *system, double *x, double *scratch,
                                mote_error *err)
{
    size_t count = system->unknown_count;
    double *residual = scratch, *direction = scratch + count, *image = scratch + 2 * count;
    memcpy(residual, x, count * sizeof *x);
    memset(x, 0, count * sizeof *x);
    double first = 0, previous = INFINITY;
    for (int step = 0; step < MAX_STEPS; step++) {
        TRY(parallel_for(system->cluster_count, solve_cluster,
                         &(preconditioning){system, residual, image}, err));
        double size = dot(residual, image, count);
        first = step ? first : size;
        if (!(size > SQUARED_PRECISION * first))
            break;
        for (size_t i = 0; i < count; i++)
            direction[i] = image[i] + size / previous * direction[i];
        multiply(system, direction, image);
        double curvature = dot(direction, image, count);
        if (!(curvature > 0))
            break;
        for (size_t i = 0; i < count; i++) {
            x[i] += size / curvature * direction[i];
            residual[i] -= size / curvature * image[i];
        }
        previous = size;
    }
    return true;
}

bool system_solve(block_system *system, double *sides, size_t count, mote_error *err)
{
    TRY((system->clusters || make_clusters(system, err)) &&
        parallel_for(system->cluster_count, factor_cluster, system, err));
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        double *scratch = allocate(system->unknown_count, 3 * sizeof *scratch, err);
        ok =
            scratch && conjugate_gradients(system, sides + i * system->unknown_count, scratch, err);
        free(scratch);
    }
    return ok;
}
