/* Finding a COLMAP model and its photos among the usual arrangements of folders. */
#include "base/alloc.h"
#include "dataset/layouts/colmap_model.h"
#include "dataset/layouts/coordinates.h"
#include "dataset/layouts/layout.h"

#include <string.h>

static bool find_part(finder *files, const char *folder, const char *stem, const char *ending,
                      file_path *file)
{
    file_path name;
    return path_format(&name, &files->fault, "%s.%s", stem, ending) &&
           finder_find(files, folder, name.text, file);
}

static int parts_present(finder *files, const char *folder, const colmap_form *form)
{
    file_path file;
    return find_part(files, folder, "cameras", form->ending, &file) +
           find_part(files, folder, "images", form->ending, &file);
}

bool colmap_is_model(finder *files, const char *folder)
{
    return parts_present(files, folder, &colmap_binary) ||
           parts_present(files, folder, &colmap_text);
}

/* Like COLMAP, prefer the binary form when both are whole. */
static const colmap_form *form_of(finder *files, const char *folder)
{
    return parts_present(files, folder, &colmap_binary) >=
                   parts_present(files, folder, &colmap_text)
               ? &colmap_binary
               : &colmap_text;
}

static bool read_part(colmap_model *model, const char *folder, const char *stem, const char *ending,
                      bool (*read)(colmap_model *, mote_error *), mote_error *err)
{
    static const char remedy[] = "copy the whole model again, or export it again from COLMAP";
    file_path file;
    if (!find_part(model->files, folder, stem, ending, &file))
        return FAIL_DATA(err, "%s is missing; %s", file.text, remedy);
    TRY(reader_open(&model->reader, file.text, remedy, err));
    bool ok = read(model, err);
    reader_close(&model->reader);
    return ok;
}

static bool read_points(colmap_model *model, const char *folder, const colmap_form *form,
                        mote_error *err)
{
    const colmap_form *other = form == &colmap_text ? &colmap_binary : &colmap_text;
    file_path file;
    bool has_list = find_part(model->files, folder, "points3D", form->ending, &file);
    if (!has_list && find_part(model->files, folder, "points3D", other->ending, &file)) {
        form = other;
        has_list = true;
    }
    TRY(!has_list || read_part(model, folder, "points3D", form->ending, form->points, err));
    if (model->capture->point_count)
        return true;

    /* Some exporters put the points beside the model, and leave its own list empty or out. */
    if (find_part(model->files, folder, "points3D", "ply", &file))
        return capture_read_points(model->capture, file.text, err);
    if (!has_list)
        return FAIL_DATA(err,
                         "%s/points3D.%s is missing; copy the whole model again, or create an "
                         "empty points3D.txt to start without points",
                         folder, form->ending);
    notice(model->capture->log, "%s has no points", model->reader.file.name.text);
    return true;
}

bool colmap_read_points(raw_capture *capture, finder *files, const char *folder, mote_error *err)
{
    return read_points(&(colmap_model){.capture = capture, .files = files}, folder,
                       form_of(files, folder), err);
}

static bool read_model(colmap_model model, const char *folder, mote_error *err)
{
    const colmap_form *form = form_of(model.files, folder);
    bool ok = read_part(&model, folder, "cameras", form->ending, form->cameras, err) &&
              colmap_index_cameras(&model, err) &&
              read_part(&model, folder, "images", form->ending, form->images, err) &&
              capture_set_source(model.capture, model.reader.file.name.text, err) &&
              (model.capture->skip_points || read_points(&model, folder, form, err));
    free(model.cameras);
    return ok;
}

static bool count_images(colmap_model model, const char *folder, size_t *count, mote_error *err)
{
    raw_capture trial = {.skip_points = true};
    model.capture = &trial;
    bool ok = read_model(model, folder, err);
    for (size_t i = 0; i < trial.frame_count; i++)
        *count += !trial.frames[i].fault;
    capture_free(&trial);
    return ok;
}

/*
 * The subfolders that hold a model: the numbered ones, else none if the parent is a model, else
 * those of any name. One that has photos too is a dataset of its own.
 */
static void list_models(finder *files, const char *parent, folder_listing *models)
{
    folder_listing all;
    finder_list_folders(parent, &all);
    *models = (folder_listing){0};
    size_t capacity = 0;
    for (int pass = 0; pass < 2 && !models->count && !(pass && colmap_is_model(files, parent));
         pass++) {
        for (size_t i = 0; i < all.count; i++) {
            const char *name = all.names[i];
            bool is_number = !name[strspn(name, "0123456789")];
            file_path folder;
            if (is_number == !pass && path_join(&folder, parent, name, &files->fault) &&
                colmap_is_model(files, folder.text) &&
                (is_number || !layout_holds_photos(folder.text)))
                folder_listing_add(models, &capacity, name, &files->fault);
        }
    }
    folder_listing_free(&all);
}

/* When COLMAP cannot join all the photos it writes several models, and 0 may be a fragment. */
static bool choose_largest(const colmap_model *model, const char *parent,
                           const folder_listing *models, file_path *best, mote_error *err)
{
    TRY(path_join(best, parent, models->names[0], err));
    if (models->count == 1)
        return true;
    text_buffer sizes = {0};
    size_t most = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < models->count; i++) {
        file_path folder;
        size_t count = 0;
        ok = path_join(&folder, parent, models->names[i], err) &&
             count_images(*model, folder.text, &count, err);
        text_add(&sizes, "%s%s has %zu", i ? ", " : "", models->names[i], count);
        if (count > most) {
            most = count;
            *best = folder;
        }
    }
    if (ok)
        notice(model->capture->log, "%s holds %zu models (%s images): using the largest, %s",
               parent, models->count, text_string(&sizes), best->text);
    text_free(&sizes);
    return ok;
}

static bool holds_models(finder *files, const char *parent)
{
    folder_listing models;
    list_models(files, parent, &models);
    bool found = models.count || colmap_is_model(files, parent);
    folder_listing_free(&models);
    return found;
}

/* *parent is a model, or has models in its subfolders. */
static bool find(finder *files, const char *folder, file_path *parent)
{
    /* The third is left by Inria's convert.py, and the fourth by instant-ngp's colmap2nerf.py. */
    static const char *const places[] = {"sparse", "colmap/sparse", "distorted/sparse",
                                         "colmap_sparse"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (finder_find(files, folder, places[i], parent) && holds_models(files, parent->text))
            return true;
    return path_format(parent, &files->fault, "%s", folder) &&
           (colmap_is_model(files, folder) ||
            (layout_holds_photos(folder) && holds_models(files, folder)));
}

/* Inria's convert.py has the photos in `input` until it has undistorted them into `images`. */
static void find_photos(const raw_capture *capture, finder *files, const char *folder,
                        const char *parent, file_path *photos)
{
    file_path input;
    bool has_input = finder_find(files, folder, "input", &input) && path_is_folder(input.text);
    if ((has_input && path_has_ending(parent, "/distorted/sparse")) ||
        (!layout_find_photos(files, folder, photos, capture->log) && has_input))
        *photos = input;
}

static bool read_largest(raw_capture *capture, finder *files, const char *folder,
                         const char *parent, mote_error *err)
{
    file_path photos, chosen;
    if (capture->photo_folder)
        TRY(path_format(&photos, err, "%s", capture->photo_folder));
    else
        find_photos(capture, files, folder, parent, &photos);
    colmap_model model = {
        .capture = capture, .files = files, .root = folder, .photos = photos.text};
    folder_listing models = {0};
    if (strcmp(parent, folder) != 0 || !colmap_is_model(files, folder))
        list_models(files, parent, &models);
    bool ok = models.count ? choose_largest(&model, parent, &models, &chosen, err)
                           : path_format(&chosen, err, "%s", parent);
    folder_listing_free(&models);
    TRY(ok && read_model(model, chosen.text, err) && coordinates_read(capture, chosen.text, err));
    return capture->frame_count || FAIL_DATA(err,
                                             "%s has no images, so COLMAP placed none; run its "
                                             "mapper on photos that overlap more",
                                             capture->source);
}

const layout_kind layout_colmap = {"colmap", find, read_largest, NULL, NULL};
