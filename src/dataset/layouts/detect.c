#include "dataset/layouts/detect.h"

#include "base/alloc.h"
#include "base/vfs.h"
#include "dataset/layouts/layout.h"
#include "dataset/layouts/split.h"
#include "formats/image.h"

#include <string.h>

enum {
    MAX_WRAPPERS = 16,
    FIRST_EDITION_KINDS = 6,
};

/* Where a folder has several, the first is used. */
static const layout_kind *const kinds[] = {
    &layout_transforms, &layout_colmap,  &layout_renamed_transforms,
    &layout_llff,       &layout_nsvf,    &layout_realitycapture,
    &layout_metashape,  &layout_opensfm, &layout_odm,
    &layout_polycam,    &layout_record3d};

typedef struct dataset_search {
    finder *files;
    size_t kind_count;       /* of those that are sought */
    const layout_kind *kind; /* NULL until one is found */
    file_path folder, poses;
    file_path second; /* a second dataset, which ends the search */
    bool has_footage;
} dataset_search;

static bool is_footage(const char *path)
{
    return has_image_ending(path) || has_video_ending(path);
}

static bool examine(dataset_search *search, const char *folder)
{
    for (size_t i = 0; i < search->kind_count && !search->files->fault.message[0]; i++) {
        file_path poses;
        if (!kinds[i]->find(search->files, folder, &poses))
            continue;
        if (search->kind)
            return path_format(&search->second, &search->files->fault, "%s", folder);
        search->kind = kinds[i];
        search->poses = poses;
        return path_format(&search->folder, &search->files->fault, "%s", folder);
    }
    return false;
}

/*
 * A dataset may be nested in other folders. The search descends through at most `forks` that have
 * several subfolders.
 */
static void search_in(dataset_search *search, const char *folder, int depth, int forks)
{
    if (search->second.text[0] || examine(search, folder) || search->files->fault.message[0])
        return;
    folder_listing listing;
    finder_list(folder, is_footage, &listing);
    search->has_footage |= listing.count > 0;
    folder_listing_free(&listing);

    finder_list_folders(folder, &listing);
    forks -= listing.count > 1;
    for (size_t i = 0; forks >= 0 && depth < MAX_WRAPPERS && i < listing.count; i++) {
        file_path below;
        if (path_join(&below, folder, listing.names[i], &search->files->read_error))
            search_in(search, below.text, depth + 1, forks);
    }
    folder_listing_free(&listing);
}

/* A zip is searched throughout, but a folder may be someone's whole disk. */
static dataset_search search_from(finder *files, const char *folder, size_t kind_count)
{
    dataset_search search = {.files = files, .kind_count = kind_count};
    search_in(&search, folder, 0, vfs_has_zip(folder) ? MAX_WRAPPERS : 1);
    return search;
}

/* Completes a capture from the other files in its folder. */
static bool read_companions(raw_capture *capture, finder *files, const char *folder,
                            mote_error *err)
{
    if (!capture->skip_points && !capture->point_count)
        loose_points_find(capture, files, folder);
    return capture->is_first_edition || converted_review(capture, files, err);
}

static bool has_poses_above(const char *folder, file_path *parent)
{
    mote_error ignored;
    TRY(path_absolute(parent, folder, &ignored) && !vfs_is_zip(parent->text));
    path_parent(parent, parent->text);
    return layout_lies_in(parent->text);
}

static bool read_folder(raw_capture *capture, finder *files, const char *folder, mote_error *err)
{
    folder_listing listing; /* only to learn whether it can be read */
    TRY(folder_list(folder, &listing, err));
    folder_listing_free(&listing);
    dataset_search search = {0};
    /*
     * A run may have trained on a dataset further down, which a layout of a later edition would
     * hide.
     */
    if (capture->is_first_edition)
        search = search_from(files, folder, FIRST_EDITION_KINDS);
    if (!search.kind)
        search = search_from(files, folder, COUNT_OF(kinds));
    if (!search.kind) {
        file_path parent;
        advice_for_folder(
            files, folder, search.has_footage,
            search.has_footage && has_poses_above(folder, &parent) ? parent.text : NULL, err);
        return false;
    }
    if (search.second.text[0])
        return FAIL_DATA(err, "%s holds more than one dataset; name one, such as %s or %s", folder,
                         search.folder.text, search.second.text);
    TRY(search.kind != &layout_colmap || advice_check_is_whole(files, search.folder.text, err));
    if (strcmp(search.folder.text, folder) != 0 && !vfs_has_zip(folder))
        notice(capture->log, "using the dataset in %s", search.folder.text);
    capture->layout = search.kind->name;
    return search.kind->read(capture, files, search.folder.text, search.poses.text, err) &&
           split_read_lists(capture, files, search.folder.text, err) &&
           read_companions(capture, files, search.folder.text, err);
}

/* By content, else by ending, so that a damaged file reaches the reader that can name its fault. */
static const layout_kind *kind_of_file(const char *file)
{
    mote_error ignored;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->recognise && path_is_file(file) && kinds[i]->recognise(file, &ignored))
            return kinds[i];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->ending && path_has_ending(file, kinds[i]->ending))
            return kinds[i];
    return NULL;
}

static bool read_file(raw_capture *capture, finder *files, const char *file, mote_error *err)
{
    file_path folder; /* at first, only to learn why there is nothing */
    TRY(path_exists(file) || path_absolute(&folder, file, err));
    path_parent(&folder, file);
    /* A pipe cannot be looked at first. */
    const layout_kind *kind = path_is_file(file) ? kind_of_file(file) : &layout_transforms;
    if (!kind) {
        advice_for_file(files, file, err);
        return false;
    }
    capture->layout = kind->name;
    TRY(kind == &layout_transforms ? transforms_read_alone(capture, files, file, err)
                                   : kind->read(capture, files, folder.text, file, err) &&
                                         split_read_lists(capture, files, folder.text, err));
    return read_companions(capture, files, folder.text, err);
}

/* Names are matched loosely, and two that lead to one photo would give it two poses. */
static bool check_photos_differ(const raw_capture *capture, mote_error *err)
{
    json_t *names = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < capture->frame_count; i++) {
        const capture_frame *frame = &capture->frames[i];
        const char *other = json_string_value(json_object_get(names, frame->file));
        if (frame->found && other && strcmp(other, frame->name) != 0)
            ok = FAIL_DATA(err, "%s: both %s and %s lead to the photo %s; correct one of the names",
                           capture->source, other, frame->name, frame->file);
        else if (frame->found)
            ok = name_table_set(names, frame->file, frame->name, err);
    }
    json_decref(names);
    return ok;
}

bool layout_read(raw_capture *capture, const char *path, mote_error *err)
{
    finder files = {.keeps_endings = capture->is_first_edition};
    file_path old;
    if (path_format(&old, err, "%s/" LAYOUT_DURING_CHANGE "/sparse", path) &&
        path_exists(old.text)) {
        path_parent(&old, old.text);
        path = old.text;
    }
    bool ok = (path_is_folder_or_zip(path) ? read_folder : read_file)(capture, &files, path, err);
    finder_free(&files);
    /* Any other error may only be the result of an ambiguous search. */
    if (files.fault.message[0])
        *err = files.fault;
    return ok && !files.fault.message[0] && check_photos_differ(capture, err);
}

bool layout_is_dataset(const char *path)
{
    static const char sog_index[] = "meta.json";
    if (path_has_ending(path, ".sog"))
        return false;
    if (!path_is_folder_or_zip(path)) {
        mote_error ignored;
        if (path_same_but_for_case(path_base_name(path), sog_index))
            return path_is_file(path) && layout_transforms.recognise(path, &ignored);
        return is_footage(path) || kind_of_file(path);
    }
    finder files = {0};
    bool is_dataset =
        !finder_has(&files, path, sog_index) || search_from(&files, path, COUNT_OF(kinds)).kind;
    finder_free(&files);
    return is_dataset;
}

bool layout_lies_in(const char *folder)
{
    finder files = {0};
    bool is_found =
        examine(&(dataset_search){.files = &files, .kind_count = COUNT_OF(kinds)}, folder);
    finder_free(&files);
    return is_found;
}

bool layout_is_footage(const char *path)
{
    if (!path_is_folder_or_zip(path))
        return has_video_ending(path) && path_is_file(path);
    finder files = {0};
    file_path other;
    dataset_search search = search_from(&files, path, COUNT_OF(kinds));
    bool is_clear = !files.fault.message[0] && !files.read_error.message[0];
    finder_free(&files);
    return is_clear && !search.kind && search.has_footage && !has_poses_above(path, &other) &&
           !advice_find_project(path, &other);
}
