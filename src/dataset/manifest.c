/*
 *     manifest 1
 *     points HASH COUNT
 *     view PHOTO_HASH CAMERA_HASH SPLIT NAME      one for each photo, in name order
 *
 * A hash is XXH3's 64 bits in hexadecimal. SPLIT is T in the dataset's own test split, else -.
 * In a name, % and every byte that is not printable ASCII are written as %XX.
 * If supplied photos are wanted, PHOTO_HASH covers them at every size, so that it never depends on
 * the downscale. It covers the photo's mask too, where one is used.
 */
#include "dataset/manifest.h"

#include "base/alloc.h"
#include "base/file_hash.h"
#include "base/thread.h"
#include "dataset/layouts/supplied.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    HASH_LENGTH = 16,
    /* Columns of a view's line. */
    PHOTO_AT = sizeof "view",
    CAMERA_AT = PHOTO_AT + HASH_LENGTH + 1,
    SPLIT_AT = CAMERA_AT + HASH_LENGTH + 1,
    NAME_AT = SPLIT_AT + 2,
    NAMES_SHOWN = 3,
};

static void start_hash(XXH3_state_t *state)
{
    XXH3_INITSTATE(state);
    XXH3_64bits_reset(state);
}

/* Little-endian on every host, and -0 as 0. */
static void hash_reals(XXH3_state_t *state, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        if (values[i] != 0)
            memcpy(&bits, &values[i], sizeof bits);
        uint8_t bytes[sizeof bits];
        for (size_t b = 0; b < sizeof bytes; b++)
            bytes[b] = (uint8_t)(bits >> 8 * b);
        XXH3_64bits_update(state, bytes, sizeof bytes);
    }
}

static void hash_axis(XXH3_state_t *state, const stated_axis *axis)
{
    double values[] = {axis->size, axis->focal, axis->angle, axis->centre, axis->has_centre};
    hash_reals(state, values, COUNT_OF(values));
}

uint64_t manifest_hash_camera(const capture_frame *frame)
{
    XXH3_state_t state;
    start_hash(&state);
    hash_reals(&state, frame->stated_pose, COUNT_OF(frame->stated_pose));
    hash_axis(&state, &frame->intrinsics.x);
    hash_axis(&state, &frame->intrinsics.y);
    double numbers[LENS_MAX_NUMBERS];
    hash_reals(&state, numbers, lens_list_numbers(&frame->intrinsics.lens, numbers));
    return XXH3_64bits_digest(&state);
}

uint64_t manifest_hash_points(const dataset *data)
{
    XXH3_state_t state;
    start_hash(&state);
    for (size_t i = 0; i < data->point_count; i++) {
        const dataset_point *point = &data->points[i];
        hash_reals(&state, (double[]){point->position.x, point->position.y, point->position.z}, 3);
        XXH3_64bits_update(&state, point->colour, sizeof point->colour);
    }
    return XXH3_64bits_digest(&state);
}

typedef struct photo_hashes {
    const dataset *data;
    uint64_t *values;
} photo_hashes;

static bool hash_photo(void *user, size_t photo, mote_error *err)
{
    const photo_hashes *hashes = user;
    const capture_frame *frame = &hashes->data->capture->frames[photo];
    XXH3_state_t state;
    start_hash(&state);
    TRY(file_hash_add(frame->file, &state, err));
    TRY(!frame->mask || file_hash_add(frame->mask, &state, err));
    for (uint32_t factor = 2; hashes->data->wants_supplied_photos && factor <= SUPPLIED_MAX_FACTOR;
         factor++) {
        file_path copy;
        TRY(!supplied_find(frame->file, factor, &copy) || file_hash_add(copy.text, &state, err));
    }
    hashes->values[photo] = XXH3_64bits_digest(&state);
    return true;
}

static void add_view(text_buffer *manifest, const capture_frame *frame, uint64_t photo_hash)
{
    text_add(manifest, "view %016" PRIx64 " %016" PRIx64 " %c ", photo_hash,
             manifest_hash_camera(frame), frame->is_test ? 'T' : '-');
    for (const unsigned char *at = (const unsigned char *)frame->name; *at; at++) {
        if (*at >= ' ' && *at <= '~' && *at != '%')
            text_add_bytes(manifest, at, 1);
        else
            text_add(manifest, "%%%02X", *at);
    }
    text_add(manifest, "\n");
}

bool manifest_build(const dataset *data, text_buffer *manifest, mote_error *err)
{
    photo_hashes hashes = {data, allocate(data->photo_count, sizeof(uint64_t), err)};
    bool ok = hashes.values && parallel_for(data->photo_count, hash_photo, &hashes, err);
    if (ok)
        text_add(manifest, "manifest 1\npoints %016" PRIx64 " %zu\n", manifest_hash_points(data),
                 data->point_count);
    for (size_t i = 0; ok && i < data->photo_count; i++)
        add_view(manifest, &data->capture->frames[i], hashes.values[i]);
    free(hashes.values);
    return ok && text_check(manifest, err);
}

fingerprint manifest_fingerprint(const char *manifest)
{
    XXH128_hash_t hash = XXH3_128bits(manifest, strlen(manifest));
    fingerprint result;
    snprintf(result.text, sizeof result.text, "%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64,
             (uint64_t)hash.low64);
    return result;
}

fingerprint manifest_depth_fingerprint(const dataset *data)
{
    fingerprint result = {"none"};
    if (!data->depth_count)
        return result;
    XXH3_state_t state;
    start_hash(&state);
    hash_reals(&state, &data->depth_unit, 1);
    for (size_t i = 0; i < data->photo_count; i++) {
        const capture_frame *frame = &data->capture->frames[i];
        const char *files[] = {frame->depth, frame->confidence};
        for (size_t k = 0; k < COUNT_OF(files); k++) {
            mote_error reported_on_loading;
            bool is_read = files[k] && file_hash_add(files[k], &state, &reported_on_loading);
            XXH3_64bits_update(&state, &(uint8_t){is_read}, 1);
        }
    }
    snprintf(result.text, sizeof result.text, "%016" PRIx64, (uint64_t)XXH3_64bits_digest(&state));
    return result;
}

/* The first line from `text` on that starts with the keyword and is longer than `least`. */
static const char *find_line(const char *text, const char *keyword, size_t least)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (length > least && strncmp(text, keyword, strlen(keyword)) == 0)
            return text;
        text += length + (text[length] != '\0');
    }
    return NULL;
}

static const char *next_view(const char *line)
{
    return find_line(line + strcspn(line, "\n"), "view ", NAME_AT);
}

static file_path view_name(const char *line)
{
    file_path name;
    size_t length = 0;
    for (const char *at = line + NAME_AT; *at && *at != '\n' && length + 1 < PATH_SIZE; at++) {
        char byte = *at;
        if (byte == '%' && strspn(at + 1, "0123456789ABCDEF") >= 2) {
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        name.text[length++] = byte;
    }
    name.text[length] = '\0';
    return name;
}

typedef struct change {
    const char *noun, *verb;
    size_t count;
    const char *lines[NAMES_SHOWN];
} change;

enum {
    ADDED,
    REMOVED,
    ALTERED,
    CAMERA,
    SPLIT,
    CHANGE_KINDS
};

static void note(change *kind, const char *line)
{
    if (kind->count < NAMES_SHOWN)
        kind->lines[kind->count] = line;
    kind->count++;
}

/* Both lists are in name order, so one pass pairs them. */
static void compare_views(const char *before, const char *after, change *changes)
{
    const char *old = find_line(before, "view ", NAME_AT);
    const char *now = find_line(after, "view ", NAME_AT);
    while (old && now) {
        int order = strcmp(view_name(old).text, view_name(now).text);
        if (order != 0)
            note(&changes[order < 0 ? REMOVED : ADDED], order < 0 ? old : now);
        if (order == 0 && memcmp(old + PHOTO_AT, now + PHOTO_AT, HASH_LENGTH) != 0)
            note(&changes[ALTERED], now);
        if (order == 0 && memcmp(old + CAMERA_AT, now + CAMERA_AT, HASH_LENGTH) != 0)
            note(&changes[CAMERA], now);
        if (order == 0 && old[SPLIT_AT] != now[SPLIT_AT])
            note(&changes[SPLIT], now);
        old = order <= 0 ? next_view(old) : old;
        now = order >= 0 ? next_view(now) : now;
    }
    for (; old; old = next_view(old))
        note(&changes[REMOVED], old);
    for (; now; now = next_view(now))
        note(&changes[ADDED], now);
}

static void describe_change(const change *kind, text_buffer *description)
{
    text_add(description, "%zu %s%s %s (", kind->count, kind->noun, kind->count == 1 ? "" : "s",
             kind->verb);
    for (size_t i = 0; i < MIN(kind->count, NAMES_SHOWN); i++) {
        file_path name = view_name(kind->lines[i]);
        text_add(description, "%s%.*s", i ? ", " : "", (int)strcspn(name.text, "\r\n"), name.text);
    }
    text_add(description, "%s)", kind->count > NAMES_SHOWN ? ", ..." : "");
}

void manifest_describe_difference(const char *before, const char *after, text_buffer *description)
{
    change changes[CHANGE_KINDS] = {
        [ADDED] = {.noun = "photo", .verb = "added"},
        [REMOVED] = {.noun = "photo", .verb = "removed"},
        [ALTERED] = {.noun = "photo", .verb = "altered"},
        [CAMERA] = {.noun = "camera", .verb = "changed"},
        [SPLIT] = {.noun = "photo", .verb = "moved to another split"},
    };
    compare_views(before, after, changes);
    const char *separator = "";
    for (size_t i = 0; i < CHANGE_KINDS; i++) {
        if (changes[i].count) {
            text_add(description, "%s", separator);
            describe_change(&changes[i], description);
            separator = ", ";
        }
    }
    const size_t count_at = sizeof "points" + HASH_LENGTH;
    const char *old = find_line(before, "points ", count_at);
    const char *now = find_line(after, "points ", count_at);
    if (old && now && strncmp(old, now, count_at) != 0)
        text_add(description, "%sthe points changed (%llu before, %llu now)", separator,
                 strtoull(old + count_at, NULL, 10), strtoull(now + count_at, NULL, 10));
    else if (!separator[0])
        text_add(description, "%s",
                 strcmp(before, after) == 0 ? "nothing changed"
                                            : "the record of the dataset is in another form");
}
