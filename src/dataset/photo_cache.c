/*
 * Training visits every photo once an epoch, in a fresh order, so a photo just used is the one
 * needed last and evicting by recency would mostly miss. Instead a fixed set is resident, and hits
 * once an epoch each. The others live from their hint or acquisition to their release.
 */
#include "dataset/photo_cache.h"

#include "base/alloc.h"
#include "base/host_memory.h"
#include "base/system.h"
#include "base/thread.h"
#include "dataset/photos/faces.h"
#include "dataset/photos/mask.h"

#include <string.h>

enum {
    MAX_DECODERS = 32,
    /* One being decoded and one waiting, so that a slow photo leaves no decoder idle. */
    HINTS_PER_DECODER = 2,
    LEAST_DEPTH = 3,
    SPARE_HINTS = 5, /* for the photo that is about to be acquired, and for batches */
    MAX_HINTS = MAX_DECODERS * HINTS_PER_DECODER + SPARE_HINTS,
    /* Of the available memory. A device that shares it may take half, and the rest is the host's.
     */
    RESIDENT_DIVISOR = 3,
    AHEAD_DIVISOR = 16,
};

#define CAPACITY_IF_UNKNOWN (UINT64_C(2) << 30)

typedef struct entry {
    image photo; /* without pixels until loaded */
    unsigned users;
    bool resident, loading, hinted;
} entry;

struct photo_cache {
    const dataset *data;
    unsigned depth, max_decoders;
    monitor *guard; /* over all that follows */
    thread *decoders[MAX_DECODERS];
    unsigned decoder_count;
    entry *entries;
    size_t hints[MAX_HINTS]; /* oldest first; one stays until its photo is acquired */
    size_t hint_count;
    bool closing;
};

static void discard_if_idle(entry *item)
{
    if (!item->resident && !item->hinted && !item->users)
        image_free(&item->photo);
}

static void forget_hint(photo_cache *cache, size_t view)
{
    size_t kept = 0;
    for (size_t i = 0; i < cache->hint_count; i++)
        if (cache->hints[i] != view)
            cache->hints[kept++] = cache->hints[i];
    cache->hint_count = kept;
    cache->entries[view].hinted = false;
}

/*
 * Whether a view shares the previous view's photo and is resident, so that one decoding can serve
 * both.
 */
static bool loads_with_previous(const photo_cache *cache, size_t view)
{
    TRY(view < cache->data->view_count && !dataset_starts_photo(cache->data, view));
    const entry *item = &cache->entries[view];
    return item->resident && !item->loading && !item->photo.pixels;
}

/* Called inside the monitor, which it leaves while decoding. */
static bool load(photo_cache *cache, size_t view, mote_error *err)
{
    size_t count = 0;
    do
        cache->entries[view + count++].loading = true;
    while (loads_with_previous(cache, view + count));
    monitor_leave(cache->guard);
    image pictures[MAX_FACES];
    bool ok = dataset_load_views(cache->data, view, count, pictures, err);
    if (!ok && strncmp(err->message, OUT_OF_MEMORY, strlen(OUT_OF_MEMORY)) == 0)
        error_set(err, err->status, "%s, or lower data.cache_size or the size of the photos",
                  err->message);
    monitor_enter(cache->guard);
    for (size_t i = 0; i < count; i++) {
        cache->entries[view + i].photo = pictures[i];
        cache->entries[view + i].loading = false;
    }
    monitor_wake_all(cache->guard);
    return ok;
}

static bool find_work(const photo_cache *cache, size_t *view)
{
    for (size_t i = 0; i < cache->hint_count; i++) {
        *view = cache->hints[i];
        if (!cache->entries[*view].photo.pixels && !cache->entries[*view].loading)
            return true;
    }
    return false;
}

static void decode_ahead(void *user)
{
    photo_cache *cache = user;
    monitor_enter(cache->guard);
    while (!cache->closing) {
        size_t view;
        if (!find_work(cache, &view)) {
            monitor_wait(cache->guard);
            continue;
        }
        mote_error ignored; /* whoever acquires the photo tries again, and reports */
        if (!load(cache, view, &ignored))
            forget_hint(cache, view);
        discard_if_idle(&cache->entries[view]);
    }
    monitor_leave(cache->guard);
}

uint64_t photo_cache_bytes_for(const dataset_view *view)
{
    return (uint64_t)view->camera.width * view->camera.height * (4U + view->has_mask);
}

uint64_t photo_cache_usual_capacity(void)
{
    uint64_t available = host_memory_now().available;
    return available == UINT64_MAX ? CAPACITY_IF_UNKNOWN : available / RESIDENT_DIVISOR;
}

static void plan_decoders(photo_cache *cache)
{
    uint64_t largest = 1;
    for (size_t i = 0; i < cache->data->view_count; i++)
        largest = MAX(largest, photo_cache_bytes_for(&cache->data->views[i]));
    uint64_t fitting = host_memory_now().available / AHEAD_DIVISOR / largest;
    unsigned processors = system_processor_count();
    unsigned wanted = MIN(processors, MAX_DECODERS) * HINTS_PER_DECODER;
    cache->depth = (unsigned)MAX(MIN(fitting, wanted), LEAST_DEPTH);
    cache->max_decoders = cache->depth / HINTS_PER_DECODER;
}

unsigned photo_cache_depth(const photo_cache *cache)
{
    return cache->depth;
}

/* Held-out photos are seldom needed, so they get what room the others leave. */
static void choose_residents(photo_cache *cache, uint64_t room)
{
    for (int held_out = 0; held_out < 2; held_out++) {
        for (size_t i = 0; i < cache->data->view_count; i++) {
            const dataset_view *view = &cache->data->views[i];
            uint64_t size = photo_cache_bytes_for(view);
            if (view->held_out == held_out && size <= room) {
                cache->entries[i].resident = true;
                room -= size;
            }
        }
    }
}

photo_cache *photo_cache_create(const dataset *data, uint64_t capacity, mote_error *err)
{
    photo_cache *cache = allocate(1, sizeof *cache, err);
    if (!cache)
        return NULL;
    cache->data = data;
    cache->entries = allocate(data->view_count, sizeof *cache->entries, err);
    cache->guard = monitor_create(err);
    if (!cache->entries || !cache->guard) {
        photo_cache_destroy(&cache);
        return NULL;
    }
    choose_residents(cache, capacity);
    plan_decoders(cache);
    return cache;
}

void photo_cache_destroy(photo_cache **handle)
{
    photo_cache *cache = *handle;
    if (!cache)
        return;
    if (cache->decoder_count) {
        monitor_enter(cache->guard);
        cache->closing = true;
        monitor_wake_all(cache->guard);
        monitor_leave(cache->guard);
    }
    for (size_t i = 0; i < cache->decoder_count; i++)
        thread_join(&cache->decoders[i]);
    for (size_t i = 0; cache->entries && i < cache->data->view_count; i++)
        image_free(&cache->entries[i].photo);
    monitor_destroy(&cache->guard);
    free(cache->entries);
    free(cache);
    *handle = NULL;
}

static bool check_one(void *user, size_t view, mote_error *err)
{
    photo_cache *cache = user;
    if (!dataset_starts_photo(cache->data, view))
        return true;
    /* Only decoding can fail, so resampling what is not kept would be wasted. */
    if (!cache->entries[view].resident)
        return dataset_check_photo(cache->data, view, err);
    TRY(photo_cache_acquire(cache, view, err));
    photo_cache_release(cache, view);
    return true;
}

/* As a rule, the first training view settles it. */
static bool expect_unmasked_pixel(photo_cache *cache, mote_error *err)
{
    for (size_t i = 0; i < cache->data->view_count; i++) {
        const dataset_view *view = &cache->data->views[i];
        if (view->held_out)
            continue;
        if (!view->has_mask)
            return true;
        const image *photo = photo_cache_acquire(cache, i, err);
        TRY(photo);
        bool is_hidden = mask_hides_all(photo);
        photo_cache_release(cache, i);
        if (!is_hidden)
            return true;
    }
    return FAIL_DATA(err,
                     "%s: the masks leave no pixel to train on; make them white where a photo "
                     "counts, or set data.masks=ignore",
                     cache->data->source);
}

bool photo_cache_check_all(photo_cache *cache, mote_error *err)
{
    return parallel_for(cache->data->view_count, check_one, cache, err) &&
           expect_unmasked_pixel(cache, err);
}

/* One that cannot start only costs time, since whoever acquires a photo can decode it. */
static void add_decoder(photo_cache *cache)
{
    mote_error ignored;
    if (cache->decoder_count == cache->max_decoders)
        return;
    cache->decoders[cache->decoder_count] = thread_start(decode_ahead, cache, &ignored);
    cache->decoder_count += cache->decoders[cache->decoder_count] != NULL;
}

void photo_cache_prefetch(photo_cache *cache, size_t view)
{
    entry *item = &cache->entries[view];
    monitor_enter(cache->guard);
    if (!item->hinted && !(item->resident && item->photo.pixels)) {
        /* Dropping the oldest hint bounds what hints that were never followed up can hold. */
        if (cache->hint_count == cache->depth + SPARE_HINTS) {
            size_t oldest = cache->hints[0];
            forget_hint(cache, oldest);
            discard_if_idle(&cache->entries[oldest]);
        }
        cache->hints[cache->hint_count++] = view;
        item->hinted = true;
        add_decoder(cache);
        monitor_wake_all(cache->guard);
    }
    monitor_leave(cache->guard);
}

const image *photo_cache_acquire(photo_cache *cache, size_t view, mote_error *err)
{
    entry *item = &cache->entries[view];
    monitor_enter(cache->guard);
    item->users++;
    forget_hint(cache, view);
    while (item->loading)
        monitor_wait(cache->guard);
    bool ok = item->photo.pixels || load(cache, view, err);
    item->users -= !ok;
    monitor_leave(cache->guard);
    return ok ? &item->photo : NULL;
}

void photo_cache_release(photo_cache *cache, size_t view)
{
    monitor_enter(cache->guard);
    cache->entries[view].users--;
    discard_if_idle(&cache->entries[view]);
    monitor_leave(cache->guard);
}
