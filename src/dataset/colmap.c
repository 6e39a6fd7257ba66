/* Finding a COLMAP model and its photos among the usual arrangements of folders. */
#include "dataset/colmap.h"

#include "base/alloc.h"
#include "base/folder.h"
#include "dataset/colmap_model.h"

#include <string.h>

static bool has_file(const char *folder, const char *stem, const char *ending)
{
    file_path file;
    mote_error ignored;
    return path_format(&file, &ignored, "%s/%s.%s", folder, stem, ending) && path_exists(file.text);
}

static int files_present(const char *folder, const colmap_form *form)
{
    return has_file(folder, "cameras", form->ending) + has_file(folder, "images", form->ending);
}

bool colmap_is_model(const char *folder)
{
    return files_present(folder, &colmap_binary) || files_present(folder, &colmap_text);
}

/* Like COLMAP, prefer the binary form when both are whole. */
static const colmap_form *form_of(const char *folder)
{
    bool binary = files_present(folder, &colmap_binary) >= files_present(folder, &colmap_text);
    return binary ? &colmap_binary : &colmap_text;
}

static bool read_file(colmap_model *model, const char *folder, const char *stem, const char *ending,
                      bool (*read)(colmap_model *, mote_error *), mote_error *err)
{
    static const char remedy[] = "copy the whole model again, or export it again from COLMAP";
    file_path file;
    TRY(path_join(&file, folder, stem, err) && path_format(&file, err, "%s.%s", file.text, ending));
    if (!path_exists(file.text))
        return FAIL_DATA(err, "%s is missing; %s", file.text, remedy);
    TRY(reader_open(&model->reader, file.text, remedy, err));
    bool ok = read(model, err);
    reader_close(&model->reader);
    return ok;
}

static bool read_points(colmap_model *model, const char *folder, mote_error *err)
{
    const colmap_form *form = form_of(folder);
    const colmap_form *other = form == &colmap_text ? &colmap_binary : &colmap_text;
    if (!has_file(folder, "points3D", form->ending) && has_file(folder, "points3D", other->ending))
        form = other;
    bool has_list = has_file(folder, "points3D", form->ending);
    TRY(!has_list || read_file(model, folder, "points3D", form->ending, form->points, err));
    if (model->scene->point_count)
        return true;

    /* Some exporters put the points beside the model, and leave its own list empty or out. */
    file_path ply;
    TRY(path_join(&ply, folder, "points3D.ply", err));
    if (path_exists(ply.text))
        return capture_read_points(model->scene, ply.text, err);
    if (!has_list)
        return FAIL_DATA(err,
                         "%s/points3D.%s is missing; copy the whole model again, or create an "
                         "empty points3D.txt to start without points",
                         folder, form->ending);
    notice(model->scene->log, "%s has no points", model->reader.file.name.text);
    return true;
}

/* Reduced copies serve when the full-size photos were left behind. */
static bool find_photos(const char *root, file_path *photos, const mote_log *log, mote_error *err)
{
    static const char *const names[] = {"images", "images_2", "images_4", "images_8"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        TRY(path_join(photos, root, names[i], err));
        if (!path_is_folder(photos->text))
            continue;
        if (i > 0)
            notice(log, "there is no folder \"images\": using the photos in %s", photos->text);
        return true;
    }
    return path_join(photos, root, names[0], err);
}

static bool read_model(capture *scene, const char *root, const char *folder, mote_error *err)
{
    file_path photos;
    TRY(find_photos(root, &photos, scene->log, err));
    const colmap_form *form = form_of(folder);
    colmap_model model = {.scene = scene, .root = root, .photos = photos.text};
    bool ok = read_file(&model, folder, "cameras", form->ending, form->cameras, err) &&
              colmap_index_cameras(&model, err) &&
              read_file(&model, folder, "images", form->ending, form->images, err) &&
              capture_set_source(scene, model.reader.file.name.text, err) &&
              (scene->skip_points || read_points(&model, folder, err));
    free(model.cameras);
    return ok;
}

static bool count_images(const char *root, const char *folder, size_t *count, mote_error *err)
{
    capture trial = {.skip_points = true};
    bool ok = read_model(&trial, root, folder, err);
    *count = trial.frame_count;
    capture_free(&trial);
    return ok;
}

/* Keeps the names of numbered subfolders that hold a model. */
static void keep_models(const char *parent, folder_listing *listing)
{
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        char *name = listing->names[i];
        file_path folder;
        mote_error ignored;
        if (!name[strspn(name, "0123456789")] && path_join(&folder, parent, name, &ignored) &&
            colmap_is_model(folder.text))
            listing->names[kept++] = name;
        else
            free(name);
    }
    listing->count = kept;
}

/* When COLMAP cannot join all the photos it writes several models, and 0 may be a fragment. */
static bool choose_largest(const capture *scene, const char *root, const char *parent,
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
             count_images(root, folder.text, &count, err);
        text_add(&sizes, "%s%s has %zu", i ? ", " : "", models->names[i], count);
        if (count > most) {
            most = count;
            *best = folder;
        }
    }
    if (ok)
        notice(scene->log, "%s holds %zu models (%s images): using the largest, %s", parent,
               models->count, text_string(&sizes), best->text);
    text_free(&sizes);
    return ok;
}

static bool find_model(const capture *scene, const char *root, const char *place, file_path *model,
                       bool *found, mote_error *err)
{
    file_path parent;
    TRY(path_join(&parent, root, place, err));
    if (!path_is_folder(parent.text))
        return true;
    folder_listing models;
    TRY(folder_list(parent.text, &models, err));
    keep_models(parent.text, &models);
    *model = parent;
    *found = models.count || colmap_is_model(parent.text);
    bool ok = !models.count || choose_largest(scene, root, parent.text, &models, model, err);
    folder_listing_free(&models);
    return ok;
}

bool colmap_read(capture *scene, const char *folder, bool *found, mote_error *err)
{
    file_path model;
    *found = false;
    TRY(find_model(scene, folder, "sparse", &model, found, err));
    TRY(*found || find_model(scene, folder, "colmap/sparse", &model, found, err));
    if (!*found && !colmap_is_model(folder))
        return true;
    const char *chosen = *found ? model.text : folder;
    *found = true;
    scene->layout = "colmap";
    TRY(read_model(scene, folder, chosen, err));
    return scene->frame_count ||
           FAIL_DATA(err, "%s has no images; copy the model again, or run COLMAP's mapper again",
                     scene->source);
}
