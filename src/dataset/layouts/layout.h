/* The interface of a layout, which is a way to store poses, and what the layouts' readers share. */
#ifndef MOTE_DATASET_LAYOUTS_LAYOUT_H
#define MOTE_DATASET_LAYOUTS_LAYOUT_H

#include "dataset/capture.h"
#include "dataset/layouts/finder.h"

typedef struct layout_kind {
    const char *name;
    /* Whether the folder is a dataset of this kind, and the file or folder with its poses. */
    bool (*find)(finder *files, const char *folder, file_path *poses);
    /* Adds at least one frame. */
    bool (*read)(raw_capture *capture, finder *files, const char *folder, const char *poses,
                 mote_error *err);

    /* These are for kinds whose poses are one file, which a user may name. */
    const char *ending;
    bool (*recognise)(const char *file, mote_error *read_error);
} layout_kind;

/* The first has one of the usual names, and so outranks COLMAP; the second has any. */
extern const layout_kind layout_transforms, layout_renamed_transforms;
extern const layout_kind layout_colmap, layout_llff, layout_nsvf, layout_realitycapture;
extern const layout_kind layout_metashape, layout_opensfm, layout_odm, layout_polycam,
    layout_record3d;

/* One file, without the test file that may lie beside it. */
bool transforms_read_alone(raw_capture *capture, finder *files, const char *file, mote_error *err);
/* Whether the folder itself holds any file of a model. */
bool colmap_is_model(finder *files, const char *folder);
/* Adds the points of the model in a folder, and reads none of its cameras. */
bool colmap_read_points(raw_capture *capture, finder *files, const char *folder, mote_error *err);

/* Metres, with +y against gravity. */
void layout_use_arkit_world(raw_capture *capture);
/* Whether the folder has photos, or a folder for them. */
bool layout_holds_photos(const char *folder);
/* `images`, or else the largest reduced copies. If there is neither, *photos is the former. */
bool layout_find_photos(finder *files, const char *folder, file_path *photos, const mote_log *log);

/* Finds photos for layouts that give a name without its folders, and perhaps without its ending. */
typedef struct photo_index {
    finder *files;
    file_path folder;
    json_t *by_name, *by_stem; /* every photo below that folder, once one has been missed */
} photo_index;

/* Looks in the dataset's folder of photos, or else in the dataset's own. */
bool photo_index_open(photo_index *index, finder *files, const char *dataset_folder,
                      const mote_log *log, mote_error *err);
/* As finder_photo(), but also in subfolders. Two that fit are an error, which `place` begins. */
bool photo_index_find(photo_index *index, const char *place, file_path *name, file_path *file,
                      bool *found, mote_error *err);
void photo_index_close(photo_index *index);

/*
 * For a capture without points: takes those that an exporter left in the folder, as a PLY file or a
 * COLMAP model. A notice names what is used, and what is there but cannot be.
 */
void loose_points_find(raw_capture *capture, finder *files, const char *folder);

/*
 * Reviews the photos that were found under another ending than their dataset gives. Converted
 * copies are kept, with a notice. If the file is something else, such as a depth map, the frame's
 * photo counts as missing.
 */
bool converted_review(raw_capture *capture, finder *files, mote_error *err);

/* Fails for a COLMAP dataset's sparse or sparse/N. */
bool advice_check_is_whole(finder *files, const char *folder, mote_error *err);

/* These say why a path is not a dataset, and what to do instead. */
void advice_for_file(finder *files, const char *file, mote_error *err);
/*
 * `has_footage` says that photos or videos lie in or below it. `dataset_above` is its parent if
 * that is a dataset, else NULL.
 */
void advice_for_folder(finder *files, const char *folder, bool has_footage,
                       const char *dataset_above, mote_error *err);
/* The project file of a program that has the poses, but has not exported them. */
bool advice_find_project(const char *folder, file_path *project);

#endif
