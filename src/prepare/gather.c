#include "prepare/publish.h"

#include "base/alloc.h"
#include "base/vfs.h"
#include "prepare/companions.h"
#include "prepare/incoming.h"
#include "prepare/records.h"
#include "prepare/trees.h"

#include <string.h>

typedef struct gathering {
    prepare_job *job;
    const source_set *sources;
    dataset_contents held;
    revision *next;
    bool keeps_all; /* every photo that the dataset has, whatever the inputs are */
} gathering;

/* A second copy of a photo adds nothing, and would let training see a held-out view. */
static void drop_copies(const prepare_job *job, photo_list *photos)
{
    for (size_t i = 0; i < photos->count;) {
        size_t first = 0;
        while (photos->items[first].content_key != photos->items[i].content_key)
            first++;
        if (first == i) {
            i++;
            continue;
        }
        notice(job->params->log, "leaving out %s, a copy of %s", photos->items[i].file,
               photos->items[first].file);
        photos_remove(photos, i);
    }
}

static bool identify(prepare_job *job, source_set *sources, mote_error *err)
{
    TRY(photos_examine(job, &sources->photos, err));
    drop_copies(job, &sources->photos);
    for (size_t i = 0; i < sources->photos.count; i++)
        sources->photos.items[i].origin = sources->photos.items[i].content_key;
    return sources_identify_videos(job, sources, err);
}

static bool add_as(photo_list *photos, const photo_entry *like, const char *name, const char *file,
                   mote_error *err)
{
    photo_entry *added = photos_add(photos, name, file, err);
    TRY(added);
    added->origin = like->origin;
    added->extraction_key = like->extraction_key;
    return true;
}

/* Sets `held` to the photos that are in the dataset now, with their recorded origins. */
static bool hold_as_found(gathering *work, const photo_list *found, mote_error *err)
{
    photo_list photos = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < found->count; i++) {
        const photo_entry *photo = &found->items[i];
        const photo_entry *recorded = photos_find(&work->held.photos, photo->name);
        file_path file;
        ok = path_join(&file, work->job->images.text, photo->name, err) &&
             add_as(&photos, recorded ? recorded : photo, photo->name, file.text, err);
    }
    photos_free(&work->held.photos);
    work->held.photos = photos;
    return ok;
}

/* An earlier release's records give a frame only its extraction key, so its origin is looked up. */
static void trace_frames(gathering *work)
{
    uint64_t extraction_key = 0, origin = 0;
    for (size_t i = 0; i < work->held.photos.count; i++) {
        photo_entry *photo = &work->held.photos.items[i];
        if (photo->origin)
            continue;
        if (photo->extraction_key != extraction_key)
            origin =
                sources_origin_of(work->job, work->sources, extraction_key = photo->extraction_key);
        photo->origin = origin;
    }
}

static bool find_held(gathering *work, mote_error *err)
{
    TRY(contents_read(work->job, &work->held, err));
    trace_frames(work);
    if (work->sources->is_in_place)
        return hold_as_found(work, &work->sources->photos, err);
    if (work->held.photos.count && !work->keeps_all)
        return true;
    source_set own = {0};
    bool ok = sources_find_in_dataset(work->job, &own, err) && identify(work->job, &own, err) &&
              hold_as_found(work, &own.photos, err);
    sources_free(&own);
    return ok;
}

static bool is_frame_of(const photo_entry *photo, const video_source *video)
{
    return photo->extraction_key && photo->origin == video->origin;
}

static bool is_from_a_video(const gathering *work, const photo_entry *photo)
{
    for (size_t i = 0; i < work->sources->video_count; i++)
        if (is_frame_of(photo, &work->sources->videos[i]))
            return true;
    return false;
}

static const photo_entry *find_origin(const photo_list *photos, uint64_t origin)
{
    for (size_t i = 0; i < photos->count; i++)
        if (photos->items[i].origin == origin && !photos->items[i].extraction_key)
            return &photos->items[i];
    return NULL;
}

static bool share_folder(const char *a, const char *b)
{
    size_t length = (size_t)(path_base_name(a) - a);
    return path_base_name(b) == b + length && strncmp(a, b, length) == 0;
}

/*
 * Deleting or retouching some photos leaves most of each folder as it was. A larger change means
 * that these are other inputs.
 */
static bool check_inputs_are_the_same(const gathering *work, mote_error *err)
{
    const photo_list *held = &work->held.photos;
    enum {
        GONE,
        GIVEN,
        MISSING
    } *states = allocate(held->count, sizeof *states, err);
    TRY(states);
    size_t missing = 0;
    for (size_t i = 0; i < held->count; i++) {
        const photo_entry *photo = &held->items[i];
        if (path_exists(photo->file))
            states[i] =
                is_from_a_video(work, photo) || find_origin(&work->sources->photos, photo->origin)
                    ? GIVEN
                    : MISSING;
        missing += states[i] == MISSING;
    }
    const photo_entry *example = NULL;
    for (size_t i = 0; !example && i < held->count; i++) {
        size_t counts[MISSING + 1] = {0};
        for (size_t k = 0; states[i] == MISSING && k < held->count; k++)
            counts[states[k]] += share_folder(held->items[i].name, held->items[k].name);
        example = counts[MISSING] > counts[GIVEN] ? &held->items[i] : NULL;
    }
    free(states);
    return !example ||
           FAIL_DATA(
               err,
               "%s has %zu photo%s that did not come from these inputs, such as %s; pass --add "
               "to add to them or --replace to set them aside, or name another folder with -o",
               work->job->params->output, missing, missing == 1 ? "" : "s", example->name);
}

static bool is_folder_taken(const gathering *work, const char *folder)
{
    file_path place;
    mote_error ignored;
    for (size_t i = 0; i < work->next->contents.photos.count; i++)
        if (path_is_within(work->next->contents.photos.items[i].name, folder))
            return true;
    return path_join(&place, work->job->images.text, folder, &ignored) && path_exists(place.text);
}

static bool choose_free_folder(const gathering *work, const char *preferred, file_path *folder,
                               mote_error *err)
{
    TRY(path_format(folder, err, "%s", preferred));
    for (int number = 2; is_folder_taken(work, folder->text); number++)
        TRY(path_format(folder, err, "%s-%d", preferred, number));
    return true;
}

/*
 * An added photo joins those from the same input folder. Otherwise it starts a new folder, and so a
 * new camera.
 */
static bool choose_folder(const gathering *work, const photo_entry *source, file_path *folder,
                          mote_error *err)
{
    const photo_list *sources = &work->sources->photos;
    for (size_t i = 0; i < sources->count; i++) {
        const photo_entry *joined =
            share_folder(source->name, sources->items[i].name)
                ? find_origin(&work->next->contents.photos, sources->items[i].origin)
                : NULL;
        if (joined)
            return path_format(folder, err, "%.*s",
                               (int)(path_base_name(joined->name) - joined->name), joined->name);
    }
    file_path preferred;
    path_parent(&preferred, source->name);
    return choose_free_folder(work, preferred.text, folder, err) &&
           path_join(folder, folder->text, "", err);
}

/* A photo that is copied unconverted has priority for its name. */
static bool is_name_taken(const gathering *work, const photo_entry *source, const char *name)
{
    const photo_entry *owner = work->keeps_all ? NULL : photos_find(&work->sources->photos, name);
    return (owner && owner != source) || photos_find(&work->next->contents.photos, name);
}

static bool choose_name(const gathering *work, const photo_entry *source, file_path *name,
                        mote_error *err)
{
    file_path preferred;
    TRY(work->keeps_all
            ? choose_folder(work, source, &preferred, err) &&
                  path_format(&preferred, err, "%s%s", preferred.text, path_base_name(source->name))
            : path_format(&preferred, err, "%s", source->name));
    int stem = path_stem_length(preferred.text);
    const char *ending =
        incoming_new_ending(source) ? incoming_new_ending(source) : preferred.text + stem;
    TRY(path_format(name, err, "%.*s%s", stem, preferred.text, ending));
    for (int number = 2; is_name_taken(work, source, name->text); number++)
        TRY(path_format(name, err, "%.*s-%d%s", stem, preferred.text, number, ending));
    return true;
}

/* Within the dataset, where docs/photos.md says that masks are sought. */
static bool name_mask(const char *photo, bool hides, file_path *path, mote_error *err)
{
    const char *base = path_base_name(photo);
    return hides ? path_format(path, err, IMAGES_FOLDER "/%.*sdynamic_mask_%.*s.png",
                               (int)(base - photo), photo, path_stem_length(base), base)
                 : path_format(path, err, MASKS_FOLDER "/%s.png", photo);
}

/* It never replaces one that the user put there. */
static bool take_mask(gathering *work, const photo_entry *source, const char *name, mote_error *err)
{
    photo_list *masks = &work->next->contents.masks;
    file_path path, place;
    TRY(name_mask(name, source->mask_hides, &path, err) &&
        path_join(&place, work->job->root.text, path.text, err));
    if (path_exists(place.text) && !photos_find(&work->held.masks, path.text))
        return true;
    const char *file = files_are_equal(source->mask, place.text) ? place.text : source->mask;
    const photo_entry *kept = photos_find(masks, path.text);
    if (kept)
        photos_remove(masks, (size_t)(kept - masks->items));
    return photos_add(masks, path.text, file, err) != NULL;
}

static bool take_photo(gathering *work, const photo_entry *source, bool *is_new, mote_error *err)
{
    photo_list *photos = &work->next->contents.photos;
    const photo_entry *kept = find_origin(photos, source->origin);
    file_path name, file;
    TRY(kept ? path_format(&name, err, "%s", kept->name) : choose_name(work, source, &name, err));
    const photo_entry *held = find_origin(&work->held.photos, source->origin);
    *is_new = !held || !path_exists(held->file);
    TRY(kept || (incoming_photo_path(work->job, source->origin, &file, err) &&
                 add_as(photos, source, name.text, *is_new ? file.text : held->file, err)));
    return !source->mask || take_mask(work, source, name.text, err);
}

static bool take_photos(gathering *work, mote_error *err)
{
    const photo_list *sources = &work->sources->photos;
    const photo_entry **lacking =
        (const photo_entry **)allocate(sources->count, sizeof(void *), err);
    size_t count = 0;
    bool ok = lacking != NULL;
    for (size_t i = 0; ok && i < sources->count; i++) {
        bool is_new = false;
        ok = take_photo(work, &sources->items[i], &is_new, err);
        if (is_new)
            lacking[count++] = &sources->items[i];
    }
    ok = ok && incoming_copy_photos(work->job, lacking, count, err);
    free((void *)lacking);
    return ok;
}

/* The folder in which the dataset has the video's frames, or an empty name. */
static file_path find_held_folder(const gathering *work, const video_source *video)
{
    file_path folder = {""};
    mote_error ignored;
    for (size_t i = 0; i < work->held.photos.count && strcmp(folder.text, video->name) != 0; i++) {
        const photo_entry *photo = &work->held.photos.items[i];
        if (is_frame_of(photo, video))
            path_format(&folder, &ignored, "%.*s", (int)strcspn(photo->name, "/"), photo->name);
    }
    return folder;
}

/* Lists none if they were extracted with other options, or if some are missing. */
static bool list_held_frames(const gathering *work, const video_source *video,
                             const char *old_folder, const char *folder, photo_list *photos,
                             mote_error *err)
{
    size_t before = photos->count;
    for (size_t i = 0; i < work->held.photos.count; i++) {
        const photo_entry *photo = &work->held.photos.items[i];
        file_path name;
        if (!path_is_within(photo->name, old_folder) ||
            photo->extraction_key != video->extraction_key)
            continue;
        if (!path_exists(photo->file)) {
            while (photos->count > before)
                photos_remove(photos, photos->count - 1);
            break;
        }
        TRY(path_format(&name, err, "%s%s", folder, photo->name + strlen(old_folder)) &&
            video_add_frame(video, name.text, photo->file, photos, err));
    }
    return true;
}

static bool take_video(gathering *work, const video_source *video, mote_error *err)
{
    photo_list *photos = &work->next->contents.photos;
    file_path old_folder = find_held_folder(work, video), folder = old_folder;
    if (!work->keeps_all)
        TRY(path_format(&folder, err, "%s", video->name));
    else if (!folder.text[0])
        TRY(choose_free_folder(work, video->name, &folder, err));
    size_t before = photos->count;
    TRY(list_held_frames(work, video, old_folder.text, folder.text, photos, err));
    if (photos->count == before)
        return incoming_extract_frames(work->job, video, folder.text, photos, err);
    announce(work->job->params->log, "%s: keeping its %zu frames", video->file,
             photos->count - before);
    return true;
}

static bool keep_held(gathering *work, mote_error *err)
{
    dataset_contents *next = &work->next->contents;
    for (size_t i = 0; i < work->held.photos.count; i++) {
        const photo_entry *photo = &work->held.photos.items[i];
        TRY(is_from_a_video(work, photo) ||
            add_as(&next->photos, photo, photo->name, photo->file, err));
    }
    for (size_t i = 0; i < work->held.masks.count; i++) {
        const photo_entry *mask = &work->held.masks.items[i];
        TRY(!path_exists(mask->file) || photos_add(&next->masks, mask->name, mask->file, err));
    }
    return true;
}

/* A file in the dataset is outgoing unless the revision keeps it at the same path. */
static void list_outgoing(const photo_list *held, const photo_list *next, const char *prefix,
                          word_list *outgoing)
{
    for (size_t i = 0; i < held->count; i++) {
        const photo_entry *old = &held->items[i], *successor = photos_find(next, old->name);
        if (path_exists(old->file) && (!successor || strcmp(successor->file, old->file) != 0))
            words_add(outgoing, "%s%s", prefix, old->name);
    }
}

static bool check_names_differ(const gathering *work, mote_error *err)
{
    const photo_list *photos = &work->next->contents.photos;
    for (size_t i = 1; i < photos->count; i++)
        if (strcmp(photos->items[i - 1].name, photos->items[i].name) == 0)
            return FAIL_DATA(err, "a photo and a frame would both be %s/%s; rename the video",
                             work->job->images.text, photos->items[i].name);
    return true;
}

static bool gather(gathering *work, mote_error *err)
{
    const source_set *sources = work->sources;
    revision *next = work->next;
    TRY(find_held(work, err));
    if (work->keeps_all)
        TRY(keep_held(work, err));
    else if (work->job->params->mode != PREPARE_REPLACE)
        TRY(check_inputs_are_the_same(work, err));
    TRY(sources->is_in_place || take_photos(work, err));
    for (size_t i = 0; i < sources->video_count; i++)
        TRY(take_video(work, &sources->videos[i], err));
    TRY(photos_examine(work->job, &next->contents.photos, err) && check_names_differ(work, err));
    list_outgoing(&work->held.photos, &next->contents.photos, IMAGES_FOLDER "/", &next->outgoing);
    list_outgoing(&work->held.masks, &next->contents.masks, "", &next->outgoing);
    return words_check(&next->outgoing, err);
}

bool gather_photos(prepare_job *job, source_set *sources, revision *next, mote_error *err)
{
    gathering work = {.job = job,
                      .sources = sources,
                      .next = next,
                      .keeps_all = sources->is_in_place || job->params->mode == PREPARE_ADD};
    bool ok = identify(job, sources, err) && gather(&work, err);
    contents_free(&work.held);
    return ok;
}

/* `in_place` is the photo as it will lie in the dataset, with any mask that is there now. */
static bool settle_mask(const prepare_job *job, const revision *next, photo_entry *photo,
                        const photo_entry *in_place, mote_error *err)
{
    const char *file = in_place->mask;
    photo->mask_hides = in_place->mask_hides;
    if (file && path_is_within(file, job->root.text) &&
        words_contain(&next->outgoing, file + strlen(job->root.text) + 1))
        file = NULL;
    for (int hides = 1; hides >= 0; hides--) {
        file_path path;
        TRY(name_mask(photo->name, hides, &path, err));
        const photo_entry *own = photos_find(&next->contents.masks, path.text);
        file = own ? own->file : file;
        photo->mask_hides = own ? hides : photo->mask_hides;
    }
    if (!file)
        return true;
    TRY((photo->mask = copy_string(file, err)) && key_of_file(file, &photo->mask_key, err));
    photo->mask_key = key_with_number(photo->mask_key, photo->mask_hides);
    return true;
}

bool revision_find_masks(const prepare_job *job, revision *next, mote_error *err)
{
    photo_list *photos = &next->contents.photos, in_place = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < photos->count; i++) {
        file_path file;
        ok = path_join(&file, job->images.text, photos->items[i].name, err) &&
             photos_add(&in_place, photos->items[i].name, file.text, err);
    }
    ok = ok && companion_find_masks(in_place.items, in_place.count, job->images.text, NULL, err);
    for (size_t i = 0; ok && i < in_place.count; i++)
        ok = settle_mask(job, next, &photos->items[i], &in_place.items[i], err);
    photos_free(&in_place);
    return ok;
}
