/* A capture is a dataset as its files state it. The reader of each layout fills one in. */
#ifndef MOTE_DATASET_CAPTURE_H
#define MOTE_DATASET_CAPTURE_H

#include "base/error.h"
#include "base/folder.h"
#include "base/path.h"
#include "formats/image.h"
#include "geometry/georeference.h"
#include "geometry/lens.h"
#include "geometry/quantile.h"

/* Larger coordinates are corrupt, and their squares would overflow a float. */
#define CAPTURE_MAX_COORDINATE 1e15

enum {
    CAPTURE_MAX_FRAMES = 1000000,
    CAPTURE_MAX_POINTS = 200000000,
};

static inline bool capture_is_in_range(vec3 position)
{
    return vec3_length(position) <= CAPTURE_MAX_COORDINATE;
}

/* The intrinsics along x or y, in pixels. What a file does not state is zero. */
typedef struct stated_axis {
    double size;
    double focal;
    double angle; /* the field of view in radians, where there is no focal length */
    double centre;
    bool has_centre;
} stated_axis;

typedef struct stated_intrinsics {
    stated_axis x, y;
    lens_model lens;
} stated_intrinsics;

typedef struct capture_frame {
    char *name;
    char *file;               /* for a missing photo, the first path tried */
    char *mask;               /* NULL, or the mask's file: see capture_set_mask() */
    char *depth, *confidence; /* NULL, or files that exist */
    const char *fault;        /* NULL, or why its camera is of no use: see capture_record_fault() */
    bool found;               /* whether the photo exists */
    bool is_test, is_unused;  /* by the dataset's own split */
    stated_intrinsics intrinsics;
    double stated_pose[12]; /* the file's own numbers, for the manifest */

    double photo_scale;    /* if not zero, the photo's size over that of the intrinsics */
    bool mask_hides;       /* its mask is inverted: white where the photo does not count */
    bool mask_is_upright;  /* its mask was drawn on the photo as EXIF orientation turns it */
    bool has_black_border; /* left by the undistortion of the program that wrote the photo */

    camera stored; /* readers set the pose; capture_fit_camera() sets the rest, and what follows */
    double zoom;   /* undistortion's factor on the focal lengths; zero when none is needed */
    bool is_wide;  /* it is resampled to pinhole faces instead */
    double circle; /* the lens's crop radius in the photo's pixels */
    bool has_alpha;
    uint8_t orientation; /* the photo's EXIF orientation; zero if it was not opened */
} capture_frame;

typedef struct dataset_point {
    vec3 position;
    uint8_t colour[3];
} dataset_point;

typedef struct raw_capture {
    const char *layout;
    const mote_log *log;
    const char *photo_folder; /* as in dataset_params */
    bool skip_points;         /* only its cameras are wanted */
    bool is_first_edition;    /* data.edition is 1: ignore what only later editions find */
    char *source;             /* the file that lists the frames, for messages */
    capture_frame *frames;
    size_t frame_count, frame_capacity;
    char **missing_names; /* of the frames that were dropped because they have no photo */
    size_t missing_count;
    folder_listing failed; /* the names of those that were dropped for a fault */
    size_t failed_capacity;
    text_buffer failed_notice; /* that says so */
    char *first_fault;         /* the error to give if every frame has a fault */
    dataset_point *points;
    size_t point_count, point_capacity;
    double box_scale;             /* zero unless it is stated */
    double near_depth;            /* likewise */
    vec3 up;                      /* likewise: what the layout or its file says is up */
    double depth_unit;            /* likewise: the length of a depth file's value 1 */
    double applied_transform[12]; /* likewise: 3x4 by rows, from the source model's coordinates */
    bool is_metric;
    georeference georeference;
    size_t bad_point_count; /* dropped for a position that is not finite */
} raw_capture;

void capture_free(raw_capture *capture);
/* Fails if a file has more `things` than the limit. */
bool capture_check_count(const char *file, uint64_t count, uint64_t limit, const char *things,
                         mote_error *err);
bool capture_set_source(raw_capture *capture, const char *file, mote_error *err);

/* With slashes for backslashes, and without a leading "./". Fails when it is too long. */
bool capture_tidy_name(file_path *tidy, const char *name);

/* Copies the frame, its name and its file. It starts without a mask, depth or confidence file. */
bool capture_add_frame(raw_capture *capture, const capture_frame *frame, const char *name,
                       const char *file, mote_error *err);
/*
 * Sets the mask that a layout names, which need not exist. mask_files_find() later finds those that
 * lie in conventional places.
 */
bool capture_set_mask(capture_frame *frame, const char *file, mote_error *err);
/* Gives the last frame those of these files that exist. The second may be NULL. */
bool capture_set_depth(raw_capture *capture, const char *depth, const char *confidence,
                       mote_error *err);
bool capture_has_any_photo(const raw_capture *capture);
position_list capture_camera_positions(const raw_capture *capture);
void capture_free_frame(capture_frame *frame);
bool capture_add_point(raw_capture *capture, const double position[3], const uint8_t colour[3],
                       mote_error *err);
/* Adds the vertices of a PLY file. */
bool capture_read_points(raw_capture *capture, const char *file, mote_error *err);

/* These return what is wrong, or NULL. */
const char *capture_check_intrinsics(const stated_intrinsics *intrinsics);
/* The same, for layouts that always give a size and a focal length. */
const char *capture_check_full_intrinsics(const stated_intrinsics *intrinsics);
/* Takes axes that are orthogonal and of equal length to within rounding, and makes them exact. */
const char *capture_set_pose(capture_frame *frame, vec3 right, vec3 down, vec3 forward,
                             vec3 position);
/* From a matrix of 3 rows of 4, camera to world, whose columns point right, up and back. */
const char *capture_set_opengl_pose(capture_frame *frame, const double m[12]);
/* From the quaternion w, x, y, z and the translation that take the world to the camera. */
const char *capture_set_inverse_pose(capture_frame *frame, const double pose[7]);

/*
 * Call it with each frame's fault, which may be NULL. A camera that the solver failed on only drops
 * its own photo. A mirrored or sheared pose is an error, since it suggests that the whole file is
 * misread.
 */
bool capture_record_fault(raw_capture *capture, const char *place, const char *fault,
                          mote_error *err);

/* Whether one size can be the other scaled, with each side rounded either way. */
bool capture_same_shape(double width, double height, double stated_width, double stated_height);
/*
 * Completes frame->stored for a photo of this size. If it fails because of the lens, it sets
 * frame->fault.
 */
bool capture_fit_camera(const raw_capture *capture, capture_frame *frame, uint32_t width,
                        uint32_t height, mote_error *err);
/* The camera after undistortion, at full size, of a frame that is not wide. */
camera capture_pinhole(const capture_frame *frame);

#endif
