#include "prepare/stage_files.h"

#include "base/alloc.h"
#include "formats/reader.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

typedef struct stage_writer {
    output_file file;
    uint64_t hash;
    mote_error *err;
} stage_writer;

static bool put(stage_writer *out, const void *data, size_t size)
{
    out->hash = XXH3_64bits_withSeed(data, size, out->hash);
    return output_write(&out->file, data, size, out->err);
}

static bool finish(stage_writer *out, bool ok)
{
    return output_finish(&out->file,
                         ok && output_write(&out->file, &out->hash, sizeof out->hash, out->err),
                         out->err);
}

bool stage_save_features(const char *file, uint64_t key, const feature_set *sets, size_t count,
                         mote_error *err)
{
    stage_writer out = {.hash = key, err};
    TRY(output_open(&out.file, file, err));
    bool ok = true;
    for (const feature_set *set = sets; ok && set < sets + count; set++)
        ok = put(&out, &set->count, sizeof set->count) &&
             put(&out, set->features, set->count * sizeof *set->features) &&
             put(&out, set->descriptors, set->count * sizeof *set->descriptors);
    return finish(&out, ok);
}

bool stage_save_matches(const char *file, uint64_t key, const pair_list *list, mote_error *err)
{
    stage_writer out = {.hash = key, err};
    TRY(output_open(&out.file, file, err));
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        const photo_pair *pair = &list->pairs[i];
        const uint32_t head[] = {pair->photos[0], pair->photos[1], pair->count};
        ok = put(&out, head, sizeof head) &&
             put(&out, pair->matches, pair->count * sizeof *pair->matches);
    }
    return finish(&out, ok);
}

bool stage_save_bytes(const char *file, uint64_t key, const void *data, size_t size,
                      mote_error *err)
{
    stage_writer out = {.hash = key, err};
    return output_open(&out.file, file, err) && finish(&out, put(&out, data, size));
}

typedef struct stage_reader {
    file_reader file;
    uint64_t hash;
    mote_error ignored;
} stage_reader;

static bool begin(stage_reader *in, const char *file, uint64_t key)
{
    in->hash = key;
    return reader_open(&in->file, file, "", &in->ignored);
}

static bool take(stage_reader *in, void *data, size_t size)
{
    TRY(reader_bytes(&in->file, data, size, &in->ignored));
    in->hash = XXH3_64bits_withSeed(data, size, in->hash);
    return true;
}

static bool end(stage_reader *in, bool ok)
{
    uint64_t stated;
    ok = ok && reader_bytes(&in->file, &stated, sizeof stated, &in->ignored) && stated == in->hash;
    reader_close(&in->file);
    return ok;
}

static bool take_features(stage_reader *in, feature_set *set)
{
    uint32_t count;
    TRY(take(in, &count, sizeof count) && count <= MAX_FEATURES &&
        feature_set_create(set, count, &in->ignored) &&
        take(in, set->features, count * sizeof *set->features));
    for (uint32_t i = 0; i < count; i++)
        TRY(isfinite(set->features[i].x + set->features[i].y) && set->features[i].rank <= i);
    return take(in, set->descriptors, count * sizeof *set->descriptors);
}

bool stage_load_features(const char *file, uint64_t key, feature_set *sets, size_t count)
{
    stage_reader in;
    TRY(begin(&in, file, key));
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = take_features(&in, &sets[i]);
    ok = end(&in, ok);
    for (size_t i = 0; !ok && i < count; i++)
        feature_set_free(&sets[i]);
    return ok;
}

static bool take_pair(stage_reader *in, const feature_set *sets, size_t count, pair_list *list)
{
    uint32_t head[3];
    TRY(take(in, head, sizeof head) && head[0] < head[1] && head[1] < count &&
        head[2] <= MAX_FEATURES && pair_list_add(list, head[0], head[1], &in->ignored));
    photo_pair *pair = &list->pairs[list->count - 1];
    pair->count = head[2];
    pair->matches = allocate(pair->count, sizeof *pair->matches, &in->ignored);
    TRY(pair->matches && take(in, pair->matches, pair->count * sizeof *pair->matches));
    for (uint32_t i = 0; i < 2 * pair->count; i++)
        TRY(pair->matches[i / 2].features[i % 2] < sets[head[i % 2]].count);
    return true;
}

bool stage_load_matches(const char *file, uint64_t key, const feature_set *sets, size_t count,
                        pair_list *list)
{
    stage_reader in;
    TRY(begin(&in, file, key));
    bool ok = true;
    while (ok && reader_bytes_left(&in.file) > sizeof key)
        ok = take_pair(&in, sets, count, list);
    ok = end(&in, ok);
    if (!ok)
        pair_list_free(list);
    return ok;
}

bool stage_load_bytes(const char *file, uint64_t key, void *data, size_t size)
{
    stage_reader in;
    bool ok = begin(&in, file, key) && end(&in, take(&in, data, size));
    if (!ok)
        memset(data, 0, size);
    return ok;
}
