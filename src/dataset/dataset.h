/*
 * An open dataset: posed pinhole views of photos, and perhaps points, in the capture's own
 * coordinates.
 */
#ifndef MOTE_DATASET_DATASET_H
#define MOTE_DATASET_DATASET_H

#include "base/error.h"
#include "dataset/capture.h"
#include "dataset/findings.h"

/*
 * A posed pinhole picture. Most photos give one view; a fisheye or a panorama gives several
 * consecutive ones.
 */
typedef struct dataset_view {
    char *name;                       /* as the dataset names it, wherever the dataset lies */
    char *file;                       /* the photo to open, or its supplied copy */
    size_t photo;                     /* which of the dataset's photos it shows */
    const char *lens;                 /* the name of the photo's lens model */
    camera camera;                    /* of the photo as loaded: undistorted and reduced */
    uint32_t full_width, full_height; /* before it is reduced */
    const char *depth_file, *confidence_file; /* the whole photo's, or NULL */
    bool has_alpha;
    bool has_mask; /* its picture may come with one */
    bool held_out;
    bool is_outlying; /* so far from the other cameras that it must not set the scene's size */
} dataset_view;

/* Whether a view counts in measures of the whole scene. */
static inline bool view_is_typical(const dataset_view *view)
{
    return !view->held_out && !view->is_outlying;
}

/* What decided the up direction, from the most trusted down. */
typedef enum up_source {
    UP_BY_SETTING,
    UP_BY_LAYOUT,
    UP_BY_GIMBAL,
    UP_BY_AXES,
    UP_BY_GROUND,
    UP_BY_EXIF,
    UP_BY_CAMERAS,
} up_source;

/* Where the typical cameras stand and look. */
typedef struct scene_frame {
    vec3 centre;    /* their mean position */
    vec3 up;        /* against gravity, a unit vector */
    vec3 focus;     /* the point they look at, as far as there is one */
    double radius;  /* the scene's unit of length: how far they spread; always positive */
    double overlap; /* how many training views see a typical place */
} scene_frame;

/* In the order of the choices of data.masks. */
typedef enum mask_use {
    MASKS_USE,
    MASKS_IGNORE,
    MASKS_INVERT,
    MASKS_EMPTY, /* they become alpha */
    MASKS_AUTO,  /* that if they cut out a subject, else MASKS_USE */
} mask_use;

/* Read-only once open, so any thread may use it. */
typedef struct dataset {
    const char *layout;  /* "colmap", "transforms.json", "llff" and so on */
    const char *source;  /* the file that lists the frames */
    dataset_view *views; /* in the order of their photos' names; at least one */
    size_t view_count;
    size_t photo_count;
    size_t held_out_count;      /* of views */
    size_t missing_count;       /* frames skipped because they have no photo */
    char *const *missing_names; /* theirs, in name order */
    size_t failed_count;        /* frames skipped because they have no usable camera */
    char *const *failed_names;
    dataset_point *points;
    size_t point_count;
    bool scores_training_photos;          /* the holdout rule is "all" */
    bool has_alpha;                       /* some photo does, or is cut out by its mask */
    bool is_cut_out;                      /* and that leaves a subject with nothing around it */
    bool is_metric;                       /* its lengths are known to be metres */
    bool has_masks;                       /* some view's picture may come with a mask */
    size_t mask_count;                    /* photos that have a mask file */
    mask_use masks;                       /* never MASKS_AUTO */
    size_t depth_count, confidence_count; /* likewise */
    double depth_unit; /* the length of a depth file's value 1; zero unless it is stated */
    vec3 stated_up;    /* a unit vector; likewise */
    georeference georeference;
    scene_frame frame;
    up_source up_source;
    check_report checks;
    double stated_box_scale;  /* a transforms.json's "aabb_scale", or zero */
    double stated_near_depth; /* the least that a poses_bounds.npy gives, or zero */
    uint32_t downscale, max_size;
    bool wants_supplied_photos, has_supplied_photos; /* in place of reduced ones */

    /* Private. The capture has a frame for each photo, and owns the names and the points. */
    raw_capture *capture;
    raw_capture *copies;                /* the same for the supplied photos, if they are wanted */
    struct view_resampling *resampling; /* one for each view */
    bool alpha_is_mask, keeps_stored_colours;
    char *holdout_rule;
} dataset;

typedef enum check_mode {
    CHECKS_MEND,     /* correct what is unambiguous, and give notice of the rest */
    CHECKS_DESCRIBE, /* the same, but silently, and keeping every photo and point */
    CHECKS_OFF,      /* take the dataset as it is stated */
} check_mode;

typedef struct dataset_params {
    const char *path;   /* a folder, a zip, or a file of poses */
    uint32_t downscale; /* 0 means 1 */
    uint32_t max_size;  /* a view with a longer side is reduced further; 0 means no limit */
    mask_use masks;
    bool alpha_is_mask;         /* rather than empty space */
    bool keeps_stored_colours;  /* rather than converting them to sRGB */
    bool wants_supplied_photos; /* where there is a folder images_N for the downscale */
    check_mode checks;
    vec3 up;               /* a unit vector, or zero to have it found */
    bool is_first_edition; /* data.edition is 1 */
    /*
     * Which photos to hold out, as docs/datasets.md lists the rules. NULL and "auto" mean "dataset"
     * where it names a split, else "every 8" (or "none" when that would leave nothing to train on).
     */
    const char *holdout;
    const char *transforms_holdout; /* if given, replaces that "every 8" for a transforms.json */
    const char *photo_folder;       /* if given, that of the photos of a COLMAP model */
    const mote_log *log;
} dataset_params;

/* Fails if the checks found that it cannot give a model. */
bool dataset_expect_trainable(const dataset *data, mote_error *err);

position_list dataset_point_positions(const dataset *data);

/* Whether a view is the first of its photo. */
static inline bool dataset_starts_photo(const dataset *data, size_t view)
{
    return view == 0 || data->views[view - 1].photo != data->views[view].photo;
}

/* As the dataset names it. A fisheye's or a panorama's views have names of their own. */
const char *dataset_photo_name(const dataset *data, size_t photo);

/* The holdout rule in force, with "auto" resolved. */
const char *dataset_holdout_rule(const dataset *data);

/* Whether max_size has made some view smaller than the downscale asks. */
bool dataset_is_capped(const dataset *data);

/* The greatest width and height that a view has at some downscale, or a little more. */
void dataset_largest_view(const dataset *data, uint32_t downscale, uint32_t *width,
                          uint32_t *height);

/* Decodes, undistorts and reduces a view's photo and mask to the size of its camera. */
bool dataset_load_photo(const dataset *data, size_t view, image *photo, mote_error *err);
/* The same for a run of views of one photo, which is decoded only once. */
bool dataset_load_views(const dataset *data, size_t first, size_t count, image *pictures,
                        mote_error *err);
/* Fails if those would, with less work. */
bool dataset_check_photo(const dataset *data, size_t view, mote_error *err);

/* The rest is for this folder alone. */

/* How a view is made from its photo. */
typedef struct view_resampling {
    uint32_t factor; /* by which the file is reduced; the same for all views of a photo */
    bool is_capped;  /* that is more than the downscale asks */
    bool has_gaps;   /* as in a pinhole_face */
    char *own_name;  /* NULL where the view has its photo's */
} view_resampling;

/* A view for each photo with only its name and file, which is all that a holdout rule needs. */
bool views_list_photos(dataset *data, mote_error *err);
/* Replaces each of those with the photo's pinhole views, which are held out if the photo is. */
bool views_make(dataset *data, const mote_log *log, mote_error *err);
void views_free(dataset *data);

/* The frame whose file is opened: the photo's own, or that of its supplied copy. */
const capture_frame *views_frame_to_load(const dataset *data, size_t photo);

#endif
