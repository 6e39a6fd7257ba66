#include "dataset/layouts/layout.h"

#include "base/vfs.h"
#include "formats/image.h"

#define SOUGHT                                                                                \
    "no transforms.json or other JSON with \"frames\", no COLMAP model (as in sparse/0), no " \
    "poses_bounds.npy, no NSVF folder \"pose\", and no export of RealityCapture, Metashape, " \
    "OpenSfM, ODM, Polycam or Record3D"

/* For a program's own project file: what to have that program export. Else NULL. */
static const char *export_for(const char *file)
{
    if (path_has_ending(file, ".psx") || path_has_ending(file, ".psz"))
        return "in Metashape, choose File > Export > Export Cameras";
    if (path_has_ending(file, ".rcproj") || path_has_ending(file, ".rsproj"))
        return "in RealityScan, export \"Internal/External camera parameters\"";
    return NULL;
}

static bool is_project(const char *file)
{
    return export_for(file) != NULL;
}

static void advise_export(const char *project, mote_error *err)
{
    error_set(err, MOTE_ERROR_DATA,
              "%s is a project, which mote cannot read; %s, and save that beside the photos",
              project, export_for(project));
}

bool advice_find_project(const char *folder, file_path *project)
{
    mote_error ignored;
    if (is_project(folder))
        return path_format(project, &ignored, "%s", folder);
    folder_listing listing;
    finder_list(folder, is_project, &listing);
    bool found = listing.count && path_join(project, folder, listing.names[0], &ignored);
    folder_listing_free(&listing);
    return found;
}

static bool strip_folder(file_path *path, const char *name)
{
    TRY(path_same_but_for_case(path_base_name(path->text), name));
    path_parent(path, path->text);
    return true;
}

/* Whether a folder is a dataset's sparse or sparse/N. *root is that dataset, else the folder. */
static bool is_inside_sparse(const char *folder, file_path *root)
{
    mote_error ignored;
    TRY(path_format(root, &ignored, "%s", folder) && path_absolute(root, folder, &ignored));
    TRY(!vfs_is_zip(root->text));
    file_path above = *root;
    if (!strip_folder(&above, "sparse")) {
        path_parent(&above, above.text);
        TRY(strip_folder(&above, "sparse"));
    }
    TRY(!layout_holds_photos(folder));
    if (!layout_holds_photos(above.text) && !strip_folder(&above, "colmap"))
        strip_folder(&above, "distorted");
    *root = above;
    return true;
}

static bool only_a_part(const char *path, const char *root, mote_error *err)
{
    return FAIL_DATA(err, "%s is only a part of a COLMAP dataset; name the folder %s instead", path,
                     root);
}

bool advice_check_is_whole(finder *files, const char *folder, mote_error *err)
{
    file_path first, root;
    bool has_model = colmap_is_model(files, folder) || (finder_find(files, folder, "0", &first) &&
                                                        colmap_is_model(files, first.text));
    return !has_model || !is_inside_sparse(folder, &root) || only_a_part(folder, root.text, err);
}

void advice_for_file(finder *files, const char *file, mote_error *err)
{
    file_path folder, root;
    path_parent(&folder, file);
    if (is_project(file))
        advise_export(file, err);
    else if (has_video_ending(file))
        error_set(err, MOTE_ERROR_DATA,
                  "%s is a video, without camera poses; make a dataset of it with \"mote prepare "
                  "%s -o DATASET\"",
                  file, file);
    else if (colmap_is_model(files, folder.text))
        only_a_part(file, is_inside_sparse(folder.text, &root) ? root.text : folder.text, err);
    else if (has_image_ending(file))
        error_set(err, MOTE_ERROR_DATA,
                  "%s is one photo, not a dataset; name a folder with photos and their poses, or "
                  "make one with \"mote prepare %s -o DATASET\"",
                  file, folder.text);
    else
        error_set(err, MOTE_ERROR_DATA,
                  "%s is not a dataset; name a folder or a zip with photos and their poses, or a "
                  "file of poses such as transforms.json",
                  file);
}

void advice_for_folder(finder *files, const char *folder, bool has_footage,
                       const char *dataset_above, mote_error *err)
{
    file_path project;
    if (files->read_error.message[0])
        *err = files->read_error;
    else if (advice_find_project(folder, &project))
        advise_export(project.text, err);
    else if (!has_footage)
        error_set(err, MOTE_ERROR_DATA, "%s is not a dataset: it has " SOUGHT "; check the path",
                  folder);
    else if (dataset_above)
        error_set(err, MOTE_ERROR_DATA,
                  "%s has photos but no camera poses; try the folder above it, %s", folder,
                  dataset_above);
    else
        error_set(err, MOTE_ERROR_DATA,
                  "%s has photos or video but no camera poses (" SOUGHT
                  "); %smake a dataset of it with \"mote prepare %s -o DATASET\"",
                  folder, vfs_has_zip(folder) ? "unpack it, and " : "",
                  vfs_has_zip(folder) ? "FOLDER" : folder);
}
