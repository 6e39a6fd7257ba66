/* A sparse, symmetric, positive definite system of equations, whose unknowns come in nodes. */
#ifndef MOTE_SFM_BLOCK_SYSTEM_H
#define MOTE_SFM_BLOCK_SYSTEM_H

#include "sfm/buckets.h"

typedef struct system_node {
    uint32_t first, size; /* of its unknowns */
    uint32_t first_block, block_count;
    uint32_t cluster, place; /* of its unknowns there */
} system_node;

/* By rows, which are those of the higher node. Of a diagonal block only the lower half counts. */
typedef struct system_block {
    uint32_t row, column;
    size_t first; /* of its values */
} system_block;

/* A zeroed one is empty. */
typedef struct block_system {
    system_node *nodes;
    system_block *blocks;
    size_t node_count, node_capacity, block_count, block_capacity;
    uint32_t unknown_count;
    size_t value_count;
    double *values;

    struct node_cluster *clusters;
    size_t cluster_count;
    buckets members;
} block_system;

/* A node is followed by the blocks that couple it with earlier ones, each once. Its own is made. */
bool system_add_node(block_system *system, uint32_t size, mote_error *err);
bool system_add_block(block_system *system, uint32_t column, mote_error *err);
/* Makes room for the values, and zeroes them. */
bool system_clear(block_system *system, mote_error *err);
void system_free(block_system *system);

static inline double *system_diagonal(const block_system *system, size_t node)
{
    return system->values + system->blocks[system->nodes[node].first_block].first;
}

/* Replaces each of `count` right-hand sides, which follow each other, with its solution. */
bool system_solve(block_system *system, double *sides, size_t count, mote_error *err);

#endif
