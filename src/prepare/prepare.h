/* From photos and videos to a dataset, by way of the built-in solver or COLMAP, and ffmpeg. */
#ifndef MOTE_PREPARE_PREPARE_H
#define MOTE_PREPARE_PREPARE_H

#include "base/path.h"
#include "base/words.h"
#include "dataset/gps_fit.h"

enum {
    PREPARE_FEATURE_SIZE = 1600,
    /* The choice of frames is one of ffmpeg's arguments, and the system limits their length. */
    PREPARE_MAX_FRAMES = 4000,
};

typedef enum matcher_kind {
    MATCHER_AUTO,
    MATCHER_EXHAUSTIVE,
    MATCHER_SEQUENTIAL, /* neighbours in order, and photos that look alike */
} matcher_kind;

extern const char *const matcher_names[3];

typedef enum solver_kind {
    SOLVER_AUTO, /* the built-in one, and then COLMAP if that fails and it is installed */
    SOLVER_BUILTIN,
    SOLVER_COLMAP,
} solver_kind;

extern const char *const solver_names[3];

typedef struct known_distance {
    double metres; /* zero for none */
    const char
        *ends[2]; /* each a photo's name, or a point as the dataset would have it otherwise */
} known_distance;

/* What happens to the photos that a dataset already has. */
typedef enum prepare_mode {
    PREPARE_UPDATE,  /* they must be from these inputs, but for a few that were deleted there */
    PREPARE_ADD,     /* they stay */
    PREPARE_REPLACE, /* they are set aside, unless they are from these inputs */
} prepare_mode;

/* Lists are ended by NULL. */
typedef struct prepare_params {
    const char *const *inputs; /* folders, photos and videos */
    const char *output;
    prepare_mode mode;
    int64_t frames; /* of each track of a video; zero goes by its length */
    int64_t feature_size;
    solver_kind solver;
    const char *device; /* for the built-in solver; see device_list_choose() */
    known_distance distance;
    matcher_kind matcher;
    const char *camera_model; /* NULL goes by how many photos share the camera */
    bool separate_cameras;
    bool use_gpu;
    int64_t seed;
    int64_t threads;   /* zero for all */
    double min_placed; /* a share of the photos */
    const char *colmap, *ffmpeg;
    const char *const *colmap_options, *const *ffmpeg_options; /* each NAME=VALUE */
    const char *ffmpeg_filter;                                 /* or NULL */

    const mote_log *log;
    mote_reporter *on_progress; /* called several times a second */
    void *user;
} prepare_params;

typedef struct stage_report {
    bool has_run; /* rather than been kept, or not needed */
    double seconds;
} stage_report;

typedef enum prepare_stage {
    STAGE_PHOTOS,
    STAGE_FRAMES,
    STAGE_FEATURES,
    STAGE_MATCHES,
    STAGE_POSES,
    STAGE_COUNT,
} prepare_stage;

extern const char *const stage_names[STAGE_COUNT];

typedef struct prepare_report {
    bool was_stopped; /* by on_progress; that counts as a failure */
    size_t photo_count, placed_count, point_count;
    size_t camera_count; /* sets of intrinsics */
    size_t model_count;  /* pieces that could not be joined; the largest is used */
    word_list unplaced;
    matcher_kind matcher;
    solver_kind solver; /* whose model it is */
    bool is_metric;
    georeference georeference;
    gps_fit gps; /* if it has that */
    char colmap_version[32];
    file_path log_file;
    file_path previous; /* where the dataset that was replaced is kept, or an empty name */
    stage_report stages[STAGE_COUNT];
} prepare_report;

/* Those that need no choice. */
prepare_params prepare_usual_params(void);

/* Free the report either way. */
bool prepare_dataset(const prepare_params *params, prepare_report *report, mote_error *err);
void prepare_report_free(prepare_report *report);

#endif
