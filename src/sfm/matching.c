/*
 * The first round matches each photo with its neighbours in order, and with those most like it.
 * They tend to be each other's neighbours too, so later rounds take only partners that the matches
 * so far leave far away. Those close loops, and join what is apart.
 */
#include "sfm/matching.h"

#include "base/alloc.h"
#include "sfm/buckets.h"
#include "sfm/retrieval.h"

enum {
    NEIGHBOURS = 2, /* on each side */
    LIKELIEST = 12,
    FAR_ROUNDS = 3,
    LINK_MATCHES = 50, /* chance gives fewer */
    FEW_LINKS = 4,
    RATIO_STEPS = 1 << 15,
};

#define MAX_RATIO 0.85 /* of the distances to the nearest and the next: Lowe 2004 */
#define MAX_DISTANCE (0.7 * DESCRIPTOR_LENGTH)

typedef struct matching {
    device *dev;
    const feature_set *sets;
    uint32_t photo_count;
    const sfm_progress *progress;
    pair_list *list;
    size_t matched; /* the pairs before this one */
} matching;

static void get_sides(void *user, size_t index, descriptor_span sides[2])
{
    const matching *work = user;
    for (size_t side = 0; side < 2; side++) {
        const feature_set *set = &work->sets[work->list->pairs[work->matched + index].photos[side]];
        sides[side] = (descriptor_span){set->descriptors, set->count};
    }
}

static int compare_words(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Lists the first side's features that pass the ratio test both ways, each under its ratio. */
static uint32_t find_distinctive(const nearest_two *const results[2], uint32_t count,
                                 uint32_t *keys)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        nearest_two own = results[0][i], other = results[1][KEY_INDEX(own.best)];
        double nearest = descriptor_distance(KEY_PRODUCT(own.best));
        double next = descriptor_distance(KEY_PRODUCT(MAX(own.second, other.second)));
        if (KEY_INDEX(other.best) == i && nearest < MAX_RATIO * MAX_RATIO * next &&
            nearest < MAX_DISTANCE * MAX_DISTANCE)
            keys[found++] = (uint32_t)(RATIO_STEPS * nearest / next) << 16 | i;
    }
    qsort(keys, found, sizeof *keys, compare_words);
    return found;
}

/* A match of twins counts for their first features, of which each is matched only once. */
static void list_matches(const matching *work, photo_pair *pair, const nearest_two *results,
                         const uint32_t *keys, uint32_t count)
{
    uint8_t taken[MAX_FEATURES] = {0}; /* a bit for each side */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t a = keys[i] & UINT16_MAX, b = KEY_INDEX(results[a].best);
        a -= work->sets[pair->photos[0]].features[a].rank;
        b -= work->sets[pair->photos[1]].features[b].rank;
        if (taken[a] & 1 || taken[b] & 2)
            continue;
        taken[a] |= 1;
        taken[b] |= 2;
        pair->matches[pair->count++] = (match){{(uint16_t)a, (uint16_t)b}};
    }
}

static bool take_results(void *user, size_t index, const nearest_two *const results[2],
                         mote_error *err)
{
    const matching *work = user;
    photo_pair *pair = &work->list->pairs[work->matched + index];
    uint32_t features = work->sets[pair->photos[0]].count;
    uint32_t *keys = allocate(features, sizeof *keys, err);
    TRY(keys);
    uint32_t count = find_distinctive(results, features, keys);
    pair->matches = allocate(count, sizeof *pair->matches, err);
    if (pair->matches)
        list_matches(work, pair, results[0], keys, count);
    free(keys);
    return pair->matches;
}

static int compare_pairs(const void *first, const void *second)
{
    const uint32_t *a = ((const photo_pair *)first)->photos,
                   *b = ((const photo_pair *)second)->photos;
    return a[0] != b[0] ? compare_words(a, b) : compare_words(a + 1, b + 1);
}

static void sort_pairs(photo_pair *pairs, size_t count)
{
    if (count)
        qsort(pairs, count, sizeof *pairs, compare_pairs);
}

/* Matches the pairs that have been added, each once, and sorts all. */
static bool match_new_pairs(matching *work, mote_error *err)
{
    pair_list *list = work->list;
    if (list->count == work->matched)
        return true;
    sort_pairs(list->pairs + work->matched, list->count - work->matched);
    size_t end = work->matched + 1;
    for (size_t i = end; i < list->count; i++)
        if (compare_pairs(&list->pairs[end - 1], &list->pairs[i]) != 0)
            list->pairs[end++] = list->pairs[i];
    list->count = end;
    nearest_search search = {end - work->matched, get_sides, take_results, work, "matching pair"};
    TRY(nearest_find(work->dev, &search, work->progress, err));
    sort_pairs(list->pairs, list->count);
    work->matched = list->count;
    return true;
}

static bool add_all_pairs(matching *work, mote_error *err)
{
    for (uint32_t a = 0; a < work->photo_count; a++)
        for (uint32_t b = a + 1; b < work->photo_count; b++)
            TRY(pair_list_add(work->list, a, b, err));
    return true;
}

static bool add_near_pairs(matching *work, const shortlist *shortlists, mote_error *err)
{
    for (uint32_t a = 0; a < work->photo_count; a++) {
        for (uint32_t b = a + 1; b <= a + NEIGHBOURS && b < work->photo_count; b++)
            TRY(pair_list_add(work->list, a, b, err));
        for (uint32_t i = 0; i < MIN(shortlists[a].count, LIKELIEST); i++)
            TRY(pair_list_add(work->list, a, shortlists[a].photos[i], err));
    }
    return true;
}

static bool was_matched(const matching *work, uint32_t a, uint32_t b)
{
    return bsearch(&(photo_pair){.photos = {MIN(a, b), MAX(a, b)}}, work->list->pairs,
                   work->matched, sizeof(photo_pair), compare_pairs);
}

/* The pairs that have enough matches to overlap. */
typedef struct link_graph {
    uint32_t *ends; /* two for each pair */
    buckets by_photo;
    uint32_t *marks; /* for each photo, one more than the last that it was linked to */
} link_graph;

static uint32_t linked_photo(const link_graph *graph, uint32_t photo, uint32_t link)
{
    return graph->ends[bucket_items(&graph->by_photo, photo)[link] ^ 1];
}

static bool shares_link(const link_graph *graph, uint32_t marked, uint32_t photo)
{
    for (uint32_t i = 0; i < bucket_size(&graph->by_photo, photo); i++)
        if (graph->marks[linked_photo(graph, photo, i)] == marked + 1)
            return true;
    return false;
}

/* A photo with few links takes several more partners, wherever they are. */
static bool add_far_partners(matching *work, const link_graph *graph, uint32_t photo,
                             const shortlist *likely, mote_error *err)
{
    uint32_t links = bucket_size(&graph->by_photo, photo),
             wanted = links < FEW_LINKS ? FEW_LINKS : 1;
    for (uint32_t i = 0; i < links; i++)
        graph->marks[linked_photo(graph, photo, i)] = photo + 1;
    for (uint32_t i = 0; wanted && i < likely->count; i++) {
        uint32_t other = likely->photos[i];
        if (was_matched(work, photo, other) ||
            (links >= FEW_LINKS && shares_link(graph, photo, other)))
            continue;
        TRY(pair_list_add(work->list, photo, other, err));
        wanted--;
    }
    return true;
}

static bool add_far_pairs(matching *work, const shortlist *shortlists, mote_error *err)
{
    size_t end_count = 2 * work->matched;
    link_graph graph = {allocate(end_count, sizeof(uint32_t), err),
                        .marks = allocate(work->photo_count, sizeof(uint32_t), err)};
    bool ok = graph.ends && graph.marks;
    for (size_t i = 0; ok && i < end_count; i++) {
        const photo_pair *pair = &work->list->pairs[i / 2];
        graph.ends[i] = pair->count >= LINK_MATCHES ? pair->photos[i % 2] : NO_BUCKET;
    }
    ok = ok && buckets_fill(&graph.by_photo, work->photo_count, graph.ends, sizeof *graph.ends,
                            end_count, err);
    for (uint32_t photo = 0; ok && photo < work->photo_count; photo++)
        ok = add_far_partners(work, &graph, photo, &shortlists[photo], err);
    buckets_free(&graph.by_photo);
    free(graph.ends);
    free(graph.marks);
    return ok;
}

static bool match_likely_pairs(matching *work, mote_error *err)
{
    shortlist *shortlists = allocate(work->photo_count, sizeof *shortlists, err);
    bool ok =
        shortlists &&
        retrieval_rank(work->dev, work->sets, work->photo_count, work->progress, shortlists, err) &&
        add_near_pairs(work, shortlists, err) && match_new_pairs(work, err);
    for (int round = 0; ok && round < FAR_ROUNDS; round++)
        ok = add_far_pairs(work, shortlists, err) && match_new_pairs(work, err);
    free(shortlists);
    return ok;
}

bool match_photos(device *dev, const feature_set *sets, uint32_t count, bool is_exhaustive,
                  const sfm_progress *progress, pair_list *pairs, mote_error *err)
{
    *pairs = (pair_list){0};
    matching work = {dev, sets, count, progress, pairs, 0};
    TRY(is_exhaustive ? add_all_pairs(&work, err) && match_new_pairs(&work, err)
                      : match_likely_pairs(&work, err));
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        if (pairs->pairs[i].count >= MIN_MATCHES)
            pairs->pairs[kept++] = pairs->pairs[i];
        else
            free(pairs->pairs[i].matches);
    }
    pairs->count = kept;
    return true;
}
