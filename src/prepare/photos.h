/* The list of photos for a dataset that is being prepared. */
#ifndef MOTE_PREPARE_PHOTOS_H
#define MOTE_PREPARE_PHOTOS_H

#include "formats/image.h"
#include "prepare/job.h"

typedef struct photo_entry {
    char *name; /* within the dataset's images folder */
    char *file; /* where it lies now */
    /* The key of the input that it came from, a photo or a video. Zero if that is not known. */
    uint64_t origin;
    uint64_t extraction_key; /* for a frame, the key of its video and options; else zero */
    char *mask;              /* its file, or NULL */
    bool mask_hides;         /* it is white where the photo does not count */

    /* photos_examine() finds the rest. */
    const image_kind *kind;
    uint32_t width, height;
    bool has_alpha, has_focal_length;
    uint64_t content_key;
    uint64_t mask_key;   /* from revision_find_masks(); zero without one */
    uint64_t camera_key; /* equal for photos of one folder, size and focal length */
} photo_entry;

/* A zeroed one is empty. */
typedef struct photo_list {
    photo_entry *items;
    size_t count, capacity;
} photo_list;

/* The new entry, or NULL. */
photo_entry *photos_add(photo_list *photos, const char *name, const char *file, mote_error *err);
/* Removes one, and keeps the order of the rest. */
void photos_remove(photo_list *photos, size_t index);
void photos_free(photo_list *photos);
/* NULL if none has the name. */
const photo_entry *photos_find(const photo_list *photos, const char *name);
bool photo_set_file(photo_entry *photo, const char *file, mote_error *err);

/* Whether it lies in the dataset, under its name. */
bool photo_is_in_place(const prepare_job *job, const photo_entry *photo);
/* Writes it as image_jpeg or image_png. */
bool photo_convert(const photo_entry *photo, const image_kind *kind, const char *file,
                   mote_error *err);

/* Also sorts them by name, as COLMAP does. */
bool photos_examine(prepare_job *job, photo_list *photos, mote_error *err);
/* How many have this one's camera; zero if it is not the first of them. */
size_t photos_sharing_camera(const photo_list *photos, size_t first);
/*
 * A folder that holds them all under their names: the dataset's own, or else one in the scratch
 * folder. Those for which `converts`, if given, is true become JPEG files.
 */
bool photos_lay_out(prepare_job *job, const photo_list *photos,
                    bool (*converts)(const photo_entry *), file_path *folder, mote_error *err);
/* Of all names, contents and masks. */
uint64_t photos_key(const photo_list *photos);

#endif
