#include "geometry/kd_tree.h"

#include "base/alloc.h"
#include "base/thread.h"

#include <math.h>
#include <string.h>

enum {
    LEAF_SIZE = 48,
    PIVOT_SAMPLES = 15,
    SPACING_NEIGHBOURS = 3,
    NODES_PER_TASK = 256,
};

/* The median of a sample along each axis. Returns the axis along which the sample is widest. */
static size_t choose_pivots(const kd_point *points, size_t count, float pivots[3])
{
    size_t best = 0;
    float widest = -1;
    for (size_t axis = 0; axis < 3; axis++) {
        float sorted[PIVOT_SAMPLES];
        for (size_t i = 0; i < PIVOT_SAMPLES; i++) {
            float value = points[i * (count - 1) / (PIVOT_SAMPLES - 1)].position[axis];
            for (size_t k = 0; k < i; k++) {
                float larger = MAX(sorted[k], value);
                sorted[k] = MIN(sorted[k], value);
                value = larger;
            }
            sorted[i] = value;
        }
        pivots[axis] = sorted[PIVOT_SAMPLES / 2];
        float width = sorted[PIVOT_SAMPLES - 2] - sorted[1];
        if (width > widest) {
            widest = width;
            best = axis;
        }
    }
    return best;
}

/*
 * Returns how many lie below the limit. It always swaps, because a branch would be unpredictable.
 */
static uint32_t partition(kd_point *points, uint32_t count, size_t axis, float limit)
{
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_below = points[i].position[axis] < limit;
        kd_point point = points[i];
        points[i] = points[below];
        points[below] = point;
        below += is_below;
    }
    return below;
}

static bool is_balanced(uint32_t first_side, uint32_t count)
{
    return MIN(first_side, count - first_side) >= count / 16;
}

/* Returns the size of the first side. */
static uint32_t split(kd_point *points, uint32_t count)
{
    float pivots[3];
    size_t widest = choose_pivots(points, count, pivots);
    for (size_t turn = 0; turn < 3; turn++) {
        size_t axis = (widest + turn) % 3;
        uint32_t below = partition(points, count, axis, pivots[axis]);
        if (is_balanced(below, count))
            return below;
        uint32_t equal =
            partition(points + below, count - below, axis, nextafterf(pivots[axis], INFINITY));
        if (is_balanced(below + equal, count))
            return below + equal;
        /*
         * Cut a few points off from many equal ones, however uneven that is. Left among them, they
         * would widen every box below, and each search would visit all of those.
         */
        if (equal > count / 2 && equal < count)
            return below ? below : equal;
    }
    /* All coincide, or the samples were unlucky. Halving bounds the depth. */
    return count / 2;
}

static void enclose(kd_node *node, const float *low, const float *high)
{
    for (size_t axis = 0; axis < 3; axis++) {
        node->low[axis] = MIN(node->low[axis], low[axis]);
        node->high[axis] = MAX(node->high[axis], high[axis]);
    }
}

static kd_node empty_box(uint32_t first, uint32_t count, uint32_t parent)
{
    return (kd_node){
        {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, first, count, parent, 0};
}

static bool build_subtree(kd_tree *tree, size_t *capacity, uint32_t index, mote_error *err)
{
    kd_node node = tree->nodes[index];
    kd_point *points = tree->points + node.first;
    if (node.count <= LEAF_SIZE) {
        for (size_t i = 0; i < node.count; i++)
            enclose(&node, points[i].position, points[i].position);
    } else {
        kd_node *nodes =
            grow_array(tree->nodes, capacity, tree->node_count + 2, sizeof *nodes, err);
        TRY(nodes);
        tree->nodes = nodes;
        node.children = (uint32_t)tree->node_count;
        uint32_t below = split(points, node.count);
        nodes[tree->node_count++] = empty_box(node.first, below, index);
        nodes[tree->node_count++] = empty_box(node.first + below, node.count - below, index);
        for (uint32_t child = node.children; child < node.children + 2; child++) {
            TRY(build_subtree(tree, capacity, child, err));
            enclose(&node, tree->nodes[child].low, tree->nodes[child].high);
        }
    }
    tree->nodes[index] = node;
    return true;
}

bool kd_tree_build(kd_tree *tree, const float *points, uint32_t count, mote_error *err)
{
    size_t capacity = 1;
    *tree = (kd_tree){allocate(count, sizeof(kd_point), err),
                      allocate(capacity, sizeof(kd_node), err), 1};
    TRY(tree->points && tree->nodes);
    uint32_t finite = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float *at = points + (size_t)3 * i;
        if (isfinite(at[0]) && isfinite(at[1]) && isfinite(at[2]))
            tree->points[finite++] = (kd_point){{at[0], at[1], at[2]}, i};
    }
    tree->nodes[0] = empty_box(0, finite, 0);
    return build_subtree(tree, &capacity, 0, err);
}

void kd_tree_free(kd_tree *tree)
{
    free(tree->points);
    free(tree->nodes);
}

typedef struct search {
    const kd_tree *tree;
    const kd_point *query;
    double reach;     /* squared: nothing farther matters */
    uint32_t missing; /* when counting: neighbours still needed */
    /* Otherwise, the nearest so far: their squared distances, ascending, and their indices. */
    uint32_t wanted, found;
    double nearest[KD_NEIGHBOURS];
    uint32_t indices[KD_NEIGHBOURS];
} search;

typedef struct query_job {
    void (*ask)(const struct query_job *job, uint32_t leaf, const kd_point *point);
    kd_tree tree;
    double radius;
    uint32_t least;
    /* One of these takes the answers. */
    bool *has_enough;
    float *distances;
    uint32_t (*neighbours)[KD_NEIGHBOURS];
} query_job;

static inline double squared_distance(const float *a, const float *b)
{
    double x = (double)a[0] - b[0], y = (double)a[1] - b[1], z = (double)a[2] - b[2];
    return x * x + y * y + z * z;
}

static inline double squared_gap(const kd_node *node, const float *from)
{
    float nearest[3];
    for (size_t axis = 0; axis < 3; axis++) {
        float above_low = MAX(from[axis], node->low[axis]);
        nearest[axis] = MIN(above_low, node->high[axis]);
    }
    return squared_distance(from, nearest);
}

static inline void add_neighbour(search *state, uint32_t index, double squared)
{
    if (state->missing) {
        if (--state->missing == 0)
            state->reach = -1;
        return;
    }
    state->found += state->found < state->wanted;
    size_t at = state->found - 1;
    for (; at > 0 && squared < state->nearest[at - 1]; at--) {
        state->nearest[at] = state->nearest[at - 1];
        state->indices[at] = state->indices[at - 1];
    }
    state->nearest[at] = squared;
    state->indices[at] = index;
    /* A tie changes nothing, and there may be millions of points in one place. */
    if (state->found == state->wanted)
        state->reach = nextafter(state->nearest[state->found - 1], -1);
}

static void descend(search *state, uint32_t index)
{
    const float *from = state->query->position;
    const kd_node *nodes = state->tree->nodes;
    const kd_node *node = &nodes[index];
    if (!node->children) {
        const kd_point *other = state->tree->points + node->first;
        for (const kd_point *end = other + node->count; other < end && state->reach >= 0; other++) {
            double squared = squared_distance(from, other->position);
            if (squared <= state->reach && other != state->query)
                add_neighbour(state, other->index, squared);
        }
        return;
    }
    double gaps[2] = {squared_gap(&nodes[node->children], from),
                      squared_gap(&nodes[node->children + 1], from)};
    uint32_t nearer = gaps[1] < gaps[0];
    if (gaps[nearer] <= state->reach)
        descend(state, node->children + nearer);
    if (gaps[!nearer] <= state->reach)
        descend(state, node->children + !nearer);
}

static uint32_t kd_sibling(uint32_t node)
{
    return node % 2 ? node + 1 : node - 1;
}

/* Starts in the point's own leaf, where most searches end, and widens through its ancestors. */
static void search_outwards(search *state, uint32_t leaf)
{
    const kd_node *nodes = state->tree->nodes;
    descend(state, leaf);
    for (uint32_t node = leaf; node != 0 && state->reach >= 0; node = nodes[node].parent)
        if (squared_gap(&nodes[kd_sibling(node)], state->query->position) <= state->reach)
            descend(state, kd_sibling(node));
}

static void count_around(const query_job *job, uint32_t leaf, const kd_point *point)
{
    search state = {&job->tree, point, job->radius * job->radius, .missing = job->least};
    const kd_node *node = &job->tree.nodes[leaf];
    bool leaf_is_enough =
        node->count > job->least && squared_distance(node->low, node->high) <= state.reach;
    if (!leaf_is_enough && state.missing)
        search_outwards(&state, leaf);
    job->has_enough[point->index] = leaf_is_enough || !state.missing;
}

static void measure_around(const query_job *job, uint32_t leaf, const kd_point *point)
{
    search state = {&job->tree, point, INFINITY, .wanted = SPACING_NEIGHBOURS};
    search_outwards(&state, leaf);
    double mean = 0;
    for (uint32_t k = 0; k < state.found; k++)
        mean += sqrt(state.nearest[k]) / state.found;
    job->distances[point->index] = (float)mean;
}

static void list_around(const query_job *job, uint32_t leaf, const kd_point *point)
{
    search state = {&job->tree, point, INFINITY, .wanted = KD_NEIGHBOURS};
    search_outwards(&state, leaf);
    memcpy(job->neighbours[point->index], state.indices, state.found * sizeof *state.indices);
}

static bool query_leaves(void *user, size_t task, mote_error *err)
{
    (void)err;
    const query_job *job = user;
    size_t end = MIN((task + 1) * NODES_PER_TASK, job->tree.node_count);
    for (size_t index = task * NODES_PER_TASK; index < end; index++) {
        const kd_node *node = &job->tree.nodes[index];
        for (size_t i = 0; !node->children && i < node->count; i++)
            job->ask(job, (uint32_t)index, &job->tree.points[node->first + i]);
    }
    return true;
}

static bool query_all(query_job *job, const float *points, uint32_t count, mote_error *err)
{
    bool ok = kd_tree_build(&job->tree, points, count, err) &&
              parallel_for(divide_up(job->tree.node_count, NODES_PER_TASK), query_leaves, job, err);
    kd_tree_free(&job->tree);
    return ok;
}

bool neighbour_spacings(const float *points, uint32_t count, float *distances, mote_error *err)
{
    memset(distances, 0, count * sizeof *distances);
    return query_all(&(query_job){measure_around, .distances = distances}, points, count, err);
}

bool nearest_neighbours(const float *points, uint32_t count, uint32_t (*neighbours)[KD_NEIGHBOURS],
                        mote_error *err)
{
    for (uint32_t i = 0; i < count; i++)
        for (size_t k = 0; k < KD_NEIGHBOURS; k++)
            neighbours[i][k] = i;
    return query_all(&(query_job){list_around, .neighbours = neighbours}, points, count, err);
}

bool neighbours_within(const float *points, uint32_t count, double radius, uint32_t least,
                       bool *has_enough, mote_error *err)
{
    memset(has_enough, 0, count * sizeof *has_enough);
    return query_all(
        &(query_job){count_around, .radius = radius, .least = least, .has_enough = has_enough},
        points, count, err);
}
