/* k-d trees: searching among points, and sorting them so that neighbours lie together. */
#ifndef MOTE_GEOMETRY_KD_TREE_H
#define MOTE_GEOMETRY_KD_TREE_H

#include "base/error.h"
#include "geometry/quantile.h"

/* For each finite point of [count][3], its mean distance to the three nearest; zero if alone. */
bool neighbour_spacings(const float *points, uint32_t count, float *distances, mote_error *err);

enum {
    KD_NEIGHBOURS = 8
};

/* For each point, the indices of the nearest others, nearest first; its own where they run out. */
bool nearest_neighbours(const float *points, uint32_t count, uint32_t (*neighbours)[KD_NEIGHBOURS],
                        mote_error *err);

/* For each point, whether `least` others lie within the radius. One that is not finite has none. */
bool neighbours_within(const float *points, uint32_t count, double radius, uint32_t least,
                       bool *has_enough, mote_error *err);

typedef struct kd_point {
    float position[3]; /* finite */
    uint32_t index;    /* before sorting */
} kd_point;

/*
 * Sorts in place, so that each run of `leaf_size` points is a leaf of a k-d tree. Unlike a run of a
 * Morton curve, a leaf never straddles a jump, and far points cost the near ones no resolution.
 */
bool kd_sort(kd_point *points, size_t count, size_t leaf_size, mote_error *err);

/* Returns the axis along which some points spread furthest, and gives that length. */
size_t kd_longest_side(const kd_point *points, size_t count, float *length);
/* Moves the `wanted` points with the lowest keys to the front. */
void kd_select(kd_point *points, size_t count, size_t axis, size_t wanted);

/* No two keys are equal, so many points in one plane are cut as evenly as others. */
static inline uint64_t kd_key(const kd_point *point, size_t axis)
{
    return (uint64_t)float_sort_key(point->position[axis]) << 32 | point->index;
}

/* A tight box round each node suits points of very uneven density. */
typedef struct kd_node {
    float low[3], high[3];
    uint32_t first, count; /* its points */
    uint32_t parent;
    uint32_t children; /* the first of two, which is odd; zero for a leaf */
} kd_node;

/* Node 0 is the root. */
typedef struct kd_tree {
    kd_point *points;
    kd_node *nodes;
    size_t node_count;
} kd_tree;

/* Of the finite points among [count][3]. Free the tree either way. */
bool kd_tree_build(kd_tree *tree, const float *points, uint32_t count, mote_error *err);
void kd_tree_free(kd_tree *tree);

#endif
