/*
 * An inverted file, as in Sivic and Zisserman 2003. Its words are descriptors drawn from the photos
 * themselves, and it has more words for more photos, so that each word's list stays short. A
 * feature votes for the photos of those in its list that are unusually near to it.
 */
#include "sfm/retrieval.h"

#include "base/alloc.h"
#include "base/random.h"
#include "base/thread.h"
#include "sfm/buckets.h"

#include <math.h>

enum {
    VOTERS = 2048, /* of a photo's features */
    USUAL_LIST = 64,
    MAX_WORDS = 1 << 14,
    LONG_LIST = 4, /* times the mean: a longer one is of something that shows everywhere */
    MAX_LIST = 8192,
};

#define NEAR_SHARE 0.5F /* of the mean squared distance within a list */

typedef struct inverted_file {
    const feature_set *sets;
    uint32_t photo_count;
    descriptor_span vocabulary;
    uint32_t *words; /* of VOTERS for each photo */
    buckets lists;   /* of places in `words` */
    uint32_t longest_list;
    shortlist *shortlists;
} inverted_file;

static uint32_t voter_count(const inverted_file *file, size_t photo)
{
    return MIN(file->sets[photo].count, VOTERS);
}

static uint32_t draw_words(inverted_file *file, descriptor *words)
{
    uint64_t voters = 0, key = random_key(0, 0, "visual words");
    for (uint32_t photo = 0; photo < file->photo_count; photo++)
        voters += voter_count(file, photo);
    uint32_t wanted = (uint32_t)MIN(divide_up(voters, USUAL_LIST), MAX_WORDS), count = 0;
    file->longest_list = (uint32_t)(LONG_LIST * voters / MAX(wanted, 1));
    for (uint64_t draw = 0; count < wanted; draw++) {
        size_t photo = draw % file->photo_count;
        uint32_t index = random_below(key, draw, VOTERS);
        if (index < voter_count(file, photo))
            words[count++] = file->sets[photo].descriptors[index];
    }
    return count;
}

static void get_sides(void *user, size_t photo, descriptor_span sides[2])
{
    const inverted_file *file = user;
    sides[0] = (descriptor_span){file->sets[photo].descriptors, voter_count(file, photo)};
    sides[1] = file->vocabulary;
}

static bool take_words(void *user, size_t photo, const nearest_two *const results[2],
                       mote_error *err)
{
    (void)err;
    const inverted_file *file = user;
    for (uint32_t i = 0; i < voter_count(file, photo); i++)
        file->words[photo * VOTERS + i] = KEY_INDEX(results[0][i].best);
    return true;
}

static float distance_between(const descriptor *a, const descriptor *b)
{
    int32_t sum = 0;
    for (size_t i = 0; i < DESCRIPTOR_SIZE; i++) {
        int16_t step = (int16_t)(a->bytes[i] - b->bytes[i]);
        sum += step * step;
    }
    return (float)sum;
}

/* Many votes from one feature count for less, as in Jegou, Douze and Schmid 2009. */
static void vote(const inverted_file *file, size_t photo, uint32_t voter, float *scores)
{
    const descriptor *own = &file->sets[photo].descriptors[voter];
    uint32_t word = file->words[photo * VOTERS + voter], count = bucket_size(&file->lists, word);
    const uint32_t *list = bucket_items(&file->lists, word);
    if (count > MIN(file->longest_list, MAX_LIST))
        return;
    float weights[MAX_LIST], reach = 0, total = 0;
    for (uint32_t i = 0; i < count; i++) {
        weights[i] =
            distance_between(own, &file->sets[list[i] / VOTERS].descriptors[list[i] % VOTERS]);
        reach += weights[i] * (NEAR_SHARE / (float)count);
    }
    for (uint32_t i = 0; i < count; i++) {
        float nearness = weights[i] < reach ? 1 - weights[i] / reach : 0;
        weights[i] = nearness * nearness;
        total += weights[i];
    }
    float share = total > 0 ? 1 / sqrtf(total) : 0;
    for (uint32_t i = 0; i < count; i++)
        scores[list[i] / VOTERS] += weights[i] * share;
}

static bool rank_for_photo(void *user, size_t photo, mote_error *err)
{
    const inverted_file *file = user;
    float *scores = allocate(file->photo_count, sizeof *scores, err);
    TRY(scores);
    for (uint32_t voter = 0; voter < voter_count(file, photo); voter++)
        vote(file, photo, voter, scores);
    scores[photo] = 0;
    shortlist *list = &file->shortlists[photo];
    for (list->count = 0; list->count < SHORTLIST_SIZE; list->count++) {
        uint32_t best = 0;
        for (uint32_t other = 0; other < file->photo_count; other++)
            best = scores[other] > scores[best] ? other : best;
        if (scores[best] == 0)
            break;
        list->photos[list->count] = best;
        scores[best] = 0;
    }
    free(scores);
    return true;
}

bool retrieval_rank(device *dev, const feature_set *sets, uint32_t count,
                    const sfm_progress *progress, shortlist *lists, mote_error *err)
{
    size_t places = (size_t)count * VOTERS;
    descriptor *vocabulary = allocate(MAX_WORDS, sizeof *vocabulary, err);
    inverted_file file = {sets, count, .words = allocate(places, sizeof(uint32_t), err),
                          .shortlists = lists};
    bool ok = vocabulary && file.words;
    if (ok)
        file.vocabulary = (descriptor_span){vocabulary, draw_words(&file, vocabulary)};
    for (size_t i = 0; ok && i < places; i++)
        file.words[i] = NO_BUCKET;
    nearest_search search = {count, get_sides, take_words, &file, "comparing photo"};
    ok = ok && nearest_find(dev, &search, progress, err) &&
         buckets_fill(&file.lists, file.vocabulary.count, file.words, sizeof *file.words, places,
                      err) &&
         parallel_for(count, rank_for_photo, &file, err);
    buckets_free(&file.lists);
    free(file.words);
    free(vocabulary);
    return ok;
}
