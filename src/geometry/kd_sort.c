
#include "base/alloc.h"
#include "base/random.h"
#include "base/thread.h"
#include "geometry/kd_tree.h"

enum {
    SHARED_SUBTREES = 256, /* from this level on, one thread sorts a whole subtree */
    MAX_UNEVEN_DEPTH = 64, /* below this, cuts are at the median, which bounds the time */
};

typedef struct subtree {
    kd_point *points;
    size_t count, depth;
} subtree;

static size_t measure(const kd_point *points, size_t count, float *least, float *most)
{
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (const kd_point *point = points; point < points + count; point++) {
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            low[axis] = MIN(low[axis], point->position[axis]);
            high[axis] = MAX(high[axis], point->position[axis]);
        }
    }
    size_t longest = high[1] - low[1] > high[0] - low[0];
    longest = high[2] - low[2] > high[longest] - low[longest] ? 2 : longest;
    *least = low[longest];
    *most = high[longest];
    return longest;
}

size_t kd_longest_side(const kd_point *points, size_t count, float *length)
{
    float low, high;
    size_t axis = measure(points, count, &low, &high);
    *length = high - low;
    return axis;
}

static inline void swap(kd_point *a, kd_point *b)
{
    kd_point kept = *a;
    *a = *b;
    *b = kept;
}

/* Quickselect, without a branch on the keys. */
void kd_select(kd_point *points, size_t count, size_t axis, size_t wanted)
{
    for (size_t start = 0, end = count; start < wanted && wanted < end;) {
        size_t last = end - 1, below = start;
        swap(&points[start + random_below(end, start, (uint32_t)(end - start))], &points[last]);
        uint64_t pivot = kd_key(&points[last], axis);
        for (size_t i = start; i < last; i++) {
            bool is_below = kd_key(&points[i], axis) < pivot;
            swap(&points[i], &points[below]);
            below += is_below;
        }
        swap(&points[below], &points[last]);
        if (below < wanted)
            start = below + 1;
        else
            end = below;
    }
}

/*
 * Cuts the longest side in the middle, moved towards the fuller half to a whole number of leaves.
 */
static void halve(subtree whole, size_t leaf_size, subtree halves[2])
{
    size_t front = whole.count;
    if (whole.count > leaf_size) {
        float low, high;
        size_t axis = measure(whole.points, whole.count, &low, &high), below = 0;
        float middle = low / 2 + high / 2;
        for (size_t i = 0; i < whole.count; i++)
            below += whole.points[i].position[axis] < middle;
        if (!below || whole.depth > MAX_UNEVEN_DEPTH)
            below = whole.count / 2;
        size_t leaves = 2 * below <= whole.count ? divide_up(below, leaf_size) : below / leaf_size;
        front = MAX(leaves, 1) * leaf_size;
        kd_select(whole.points, whole.count, axis, front);
    }
    halves[0] = (subtree){whole.points, front, whole.depth + 1};
    halves[1] = (subtree){whole.points + front, whole.count - front, whole.depth + 1};
}

static void sort_all(subtree whole, size_t leaf_size)
{
    if (whole.count <= leaf_size)
        return;
    subtree halves[2];
    halve(whole, leaf_size, halves);
    sort_all(halves[0], leaf_size);
    sort_all(halves[1], leaf_size);
}

typedef struct tree {
    subtree subtrees[2 * SHARED_SUBTREES]; /* the children of node i are 2i and 2i + 1 */
    size_t level_start, leaf_size;
} tree;

static bool sort_subtree(void *user, size_t index, mote_error *err)
{
    (void)err;
    tree *top = user;
    size_t i = top->level_start + index;
    if (i < SHARED_SUBTREES)
        halve(top->subtrees[i], top->leaf_size, &top->subtrees[2 * i]);
    else
        sort_all(top->subtrees[i], top->leaf_size);
    return true;
}

bool kd_sort(kd_point *points, size_t count, size_t leaf_size, mote_error *err)
{
    tree top = {.subtrees[1] = {points, count, 0}, .leaf_size = leaf_size};
    for (top.level_start = 1; top.level_start <= SHARED_SUBTREES; top.level_start *= 2)
        TRY(parallel_for(top.level_start, sort_subtree, &top, err));
    return true;
}
