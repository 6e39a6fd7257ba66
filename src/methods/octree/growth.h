/* What a refinement decides, on a copy of the anchors on the host. */
#ifndef MOTE_METHODS_OCTREE_GROWTH_H
#define MOTE_METHODS_OCTREE_GROWTH_H

#include "methods/octree/cells.h"

/* Copies of the model's arrays. */
typedef struct host_anchors {
    size_t count;
    float *places, *anchors, *stats;
} host_anchors;

/* A splat's request for an anchor in the cell where it lies. */
typedef struct proposal {
    cell where;
    float gradient;
    uint32_t parent;
} proposal;

typedef struct growth_plan {
    bool *is_pruned; /* for each old anchor */
    size_t survivors;
    proposal *proposals; /* by cell, and then the largest gradient first */
    size_t count, capacity;
    size_t new_anchors; /* the cells among them */
    size_t wanted;      /* before any limit */
} growth_plan;

/*
 * Raises biases, bounds sizes and resets the statistics that it has used. It proposes only cells
 * that are free and not weeded out, and as many as leave `limit` anchors. Free the plan either way.
 */
bool growth_decide(const octree_model *model, const training_step *step, host_anchors *old,
                   size_t limit, growth_plan *plan, mote_error *err);
void growth_plan_free(growth_plan *plan);

/* The end of the run of proposals for one cell. */
size_t growth_next_cell(const growth_plan *plan, size_t first);

#endif
