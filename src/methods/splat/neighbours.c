#include "methods/splat/neighbours.h"

#include "base/alloc.h"
#include "base/random.h"
#include "base/thread.h"

#include <math.h>
#include <string.h>

enum {
    NEIGHBOURS = 3,
    POINTS_PER_TASK = 4096,
};

/* A k-d tree without links: the node in the middle of a range splits it along its axis. */
typedef struct node {
    float position[3];
    uint32_t point;
    uint8_t axis;
} node;

typedef struct search_tree {
    node *nodes;
    ptrdiff_t count;
    float *distances;
} search_tree;

static uint8_t longest_axis(const node *nodes, ptrdiff_t count)
{
    uint8_t longest = 0;
    float most = 0;
    for (uint8_t axis = 0; axis < 3; axis++) {
        float low = nodes[0].position[axis];
        float high = low;
        for (ptrdiff_t i = 1; i < count; i++) {
            low = MIN(low, nodes[i].position[axis]);
            high = MAX(high, nodes[i].position[axis]);
        }
        if (high - low > most) {
            most = high - low;
            longest = axis;
        }
    }
    return longest;
}

/* Hoare's selection, which stays linear when many points coincide. */
static void place_median(node *nodes, ptrdiff_t count, uint8_t axis)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        uint32_t choice = random_below((uint64_t)low, (uint64_t)high, (uint32_t)(high - low + 1));
        float pivot = nodes[low + choice].position[axis];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (nodes[left].position[axis] < pivot)
                left++;
            while (nodes[right].position[axis] > pivot)
                right--;
            if (left <= right) {
                node other = nodes[left];
                nodes[left++] = nodes[right];
                nodes[right--] = other;
            }
        }
        if (right < count / 2)
            low = left;
        if (left > count / 2)
            high = right;
    }
}

static void build(node *nodes, ptrdiff_t count)
{
    if (count < 2)
        return;
    uint8_t axis = longest_axis(nodes, count);
    place_median(nodes, count, axis);
    nodes[count / 2].axis = axis;
    build(nodes, count / 2);
    build(nodes + count / 2 + 1, count - count / 2 - 1);
}

/* `nearest` holds the smallest squared distances so far, in rising order. */
static void search(const node *nodes, ptrdiff_t count, const node *query, double *nearest)
{
    if (count == 0)
        return;
    const node *middle = &nodes[count / 2];
    double offsets[3];
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        offsets[axis] = (double)query->position[axis] - middle->position[axis];
        squared += offsets[axis] * offsets[axis];
    }
    for (int i = 0; i < NEIGHBOURS && middle != query; i++) {
        double larger = MAX(squared, nearest[i]);
        nearest[i] = MIN(squared, nearest[i]);
        squared = larger;
    }
    const node *sides[2] = {nodes, middle + 1};
    ptrdiff_t counts[2] = {count / 2, count - count / 2 - 1};
    double offset = offsets[middle->axis];
    int own = offset > 0;
    search(sides[own], counts[own], query, nearest);
    if (offset * offset < nearest[NEIGHBOURS - 1])
        search(sides[!own], counts[!own], query, nearest);
}

static bool measure_some(void *user, size_t task, mote_error *err)
{
    (void)err;
    const search_tree *tree = user;
    ptrdiff_t first = (ptrdiff_t)task * POINTS_PER_TASK;
    ptrdiff_t others = MIN(tree->count - 1, NEIGHBOURS);
    for (ptrdiff_t i = first; i < MIN(first + POINTS_PER_TASK, tree->count); i++) {
        double nearest[NEIGHBOURS] = {INFINITY, INFINITY, INFINITY};
        search(tree->nodes, tree->count, &tree->nodes[i], nearest);
        double mean = 0;
        for (ptrdiff_t k = 0; k < others; k++)
            mean += sqrt(nearest[k]) / (double)others;
        tree->distances[tree->nodes[i].point] = (float)mean;
    }
    return true;
}

bool neighbour_distances(const float *points, uint32_t count, float *distances, mote_error *err)
{
    search_tree tree = {.nodes = allocate(count, sizeof(node), err), .count = count};
    TRY(tree.nodes);
    tree.distances = distances;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(tree.nodes[i].position, points + (size_t)3 * i, sizeof tree.nodes[i].position);
        tree.nodes[i].point = i;
    }
    build(tree.nodes, count);
    bool ok = parallel_for(divide_up(count, POINTS_PER_TASK), measure_some, &tree, err);
    free(tree.nodes);
    return ok;
}
