#include "prepare/photos.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/link.h"
#include "base/number.h"
#include "prepare/records.h"
#include "prepare/trees.h"

#include <string.h>

photo_entry *photos_add(photo_list *photos, const char *name, const char *file, mote_error *err)
{
    photo_entry *items =
        grow_array(photos->items, &photos->capacity, photos->count + 1, sizeof *items, err);
    if (!items)
        return NULL;
    photos->items = items;
    photo_entry *added = &items[photos->count++];
    *added = (photo_entry){.name = copy_string(name, err), .file = copy_string(file, err)};
    return added->name && added->file ? added : NULL;
}

void photos_remove(photo_list *photos, size_t index)
{
    photo_entry *photo = &photos->items[index];
    free(photo->name);
    free(photo->file);
    free(photo->mask);
    memmove(photo, photo + 1, (--photos->count - index) * sizeof *photo);
}

void photos_free(photo_list *photos)
{
    while (photos->count)
        photos_remove(photos, photos->count - 1);
    free(photos->items);
    *photos = (photo_list){0};
}

const photo_entry *photos_find(const photo_list *photos, const char *name)
{
    for (size_t i = 0; i < photos->count; i++)
        if (strcmp(photos->items[i].name, name) == 0)
            return &photos->items[i];
    return NULL;
}

bool photo_set_file(photo_entry *photo, const char *file, mote_error *err)
{
    free(photo->file);
    photo->file = copy_string(file, err);
    return photo->file != NULL;
}

bool photo_is_in_place(const prepare_job *job, const photo_entry *photo)
{
    return path_is_within(photo->file, job->images.text) &&
           strcmp(photo->file + strlen(job->images.text) + 1, photo->name) == 0;
}

bool photo_convert(const photo_entry *photo, const image_kind *kind, const char *file,
                   mote_error *err)
{
    text_buffer bytes = {0};
    bool ok = image_transcode(photo->file, kind, &bytes, err) &&
              file_write_all(file, bytes.data, bytes.length, err);
    text_free(&bytes);
    return ok;
}

static bool examine(void *user, size_t index, mote_error *err)
{
    photo_entry *photo = &((photo_list *)user)->items[index];
    image header;
    TRY(image_probe(photo->file, &header, err) && image_sniff(photo->file, &photo->kind, err) &&
        key_of_file(photo->file, &photo->content_key, err));
    image_facts facts = image_read_facts(photo->file);
    photo->width = header.width;
    photo->height = header.height;
    photo->has_alpha = header.has_alpha;
    photo->has_focal_length = facts.focal_length > 0;
    file_path folder;
    path_parent(&folder, photo->name);
    uint64_t key = key_with_text((uint64_t)header.width << 32 | header.height, folder.text);
    key = key_with_text(key, format_real(facts.focal_length).text);
    /* A digital zoom changes only the equivalent on film. */
    photo->camera_key = key_with_text(key, format_real(facts.focal_diagonals).text);
    return true;
}

static int compare_photos(const void *a, const void *b)
{
    return strcmp(((const photo_entry *)a)->name, ((const photo_entry *)b)->name);
}

bool photos_examine(prepare_job *job, photo_list *photos, mote_error *err)
{
    if (photos->count)
        qsort(photos->items, photos->count, sizeof *photos->items, compare_photos);
    return job_for_each(job, "reading photo", photos->count, examine, photos, err);
}

size_t photos_sharing_camera(const photo_list *photos, size_t first)
{
    size_t count = 0;
    for (size_t i = 0; i < photos->count; i++) {
        bool shares = photos->items[i].camera_key == photos->items[first].camera_key;
        if (shares && i < first)
            return 0;
        count += shares;
    }
    return count;
}

typedef struct laying_out {
    const photo_list *photos;
    bool (*converts)(const photo_entry *);
    const char *folder;
} laying_out;

/* A converted copy keeps the photo's name, since formats are told by content. */
static bool lay_out_photo(void *user, size_t index, mote_error *err)
{
    const laying_out *work = user;
    const photo_entry *photo = &work->photos->items[index];
    file_path place;
    return tree_make_place(work->folder, photo->name, &place, err) &&
           (work->converts && work->converts(photo)
                ? photo_convert(photo, &image_jpeg, place.text, err)
                : link_or_copy(photo->file, place.text, err));
}

bool photos_lay_out(prepare_job *job, const photo_list *photos,
                    bool (*converts)(const photo_entry *), file_path *folder, mote_error *err)
{
    *folder = job->images;
    for (const photo_entry *photo = photos->items; photo < photos->items + photos->count; photo++)
        if ((converts && converts(photo)) || !photo_is_in_place(job, photo))
            return job_fresh_folder(job, SCRATCH_FOLDER "/" IMAGES_FOLDER, folder, err) &&
                   job_for_each(job, "laying out photo", photos->count, lay_out_photo,
                                &(laying_out){photos, converts, folder->text}, err);
    return true;
}

uint64_t photos_key(const photo_list *photos)
{
    uint64_t key = 0;
    for (const photo_entry *photo = photos->items; photo < photos->items + photos->count; photo++) {
        key = key_with_number(key_with_text(key, photo->name), photo->content_key);
        if (photo->mask_key)
            key = key_with_number(key, photo->mask_key);
    }
    return key;
}
