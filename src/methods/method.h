/* A way of representing and training a scene, as a table. train/step.c drives its steps. */
#ifndef MOTE_METHODS_METHOD_H
#define MOTE_METHODS_METHOD_H

#include "config/config.h"
#include "dataset/photo_cache.h"
#include "edit/source.h"
#include "geometry/box.h"
#include "imaging/imaging.h"
#include "imaging/sky_dome.h"
#include "loss/surface_loss.h"
#include "loss/training_loss.h"
#include "methods/model_file.h"
#include "methods/stored_camera.h"
#include "rays/batch.h"
#include "state/budget.h"

/* The method's settings that the trainer acts on. */
typedef struct step_settings {
    int background; /* a background_choice */
    correction_settings corrections;
    /* For whole pictures. */
    loss_terms loss;
    int64_t schedule_steps, num_downscales, resolution_schedule, pixel_stride;
    bool scale_schedule;
    surface_terms surface;
    int64_t surface_from; /* the schedule step at which its terms start, but for depth */
    /* For rays: the most photos that a step draws them from. */
    uint32_t photos_per_step;
    bool robust_loss;
} step_settings;

typedef struct ray_plan {
    uint32_t count, max_count; /* of rays, in this step and in any */
    ray_region region;
    double rate_scale; /* the method's decay of learning rates, which corrections follow */
} ray_plan;

/* The work of training on rays, since the model was created. */
typedef struct ray_stats {
    uint64_t rays;
    uint64_t marched, trained; /* samples */
    uint64_t touches;          /* of voxels, in place of samples */
} ray_stats;

/* A model, and all around it that is the same for every method. It must not move. */
typedef struct method_host {
    /* The owner keeps these up to date. */
    device *dev;
    state_register registry;
    memory_settings memory;
    memory_costs costs; /* those of method_costs(), plus the owner's reserve */
    uint32_t batch;     /* views in a training step; zero counts as one */
    const mote_log *log;
    map_placement place; /* a run's is its dataset's, and a splat file's its own */

    const struct method_type *method;
    void *model;
    assignment_list file_settings; /* those in force that the method's own file records */
    imaging imaging;
    sky_dome dome; /* that was last offered */
    training_loss loss;
    surface_loss surface_loss;
    bool has_depth_files; /* in the training photos' dataset */
    sensor_depths depths;
    ray_batch rays;
    ray_plan ray_plan; /* of the latest step */
    ray_stats ray_stats;
    bool has_reported_misses;

    /* A method registers these, the second if it needs them. */
    vec3 origin;             /* positions on the device are relative to it */
    void *cameras;           /* a stored_camera for each training photo */
    uint64_t camera_changes; /* how often they have been set */

    /* A method sets those of these that it has. */
    step_settings settings;
    buffer *d_camera;           /* for pictures: six floats, as in photo_gradients */
    const int64_t *level_count; /* of detail */
    uint64_t index_bytes;       /* what the present model needs beyond its costs */
} method_host;

typedef struct training_step {
    /* What schedules count: the views before this step. A step of rays counts as one. */
    int64_t index;
    int64_t number;            /* steps completed before this one, for messages */
    double progress;           /* through the run, from 0 to 1 */
    double furthest_progress;  /* before a new length set that back; else it may be zero */
    uint32_t batch, slot;      /* the step's views, with zero for one; and which of them this is */
    uint64_t seed, views_seen; /* before this view: what random numbers follow from */
    size_t training_views;
    uint32_t view;                /* the photo's index among them */
    double scene_radius, overlap; /* as in a scene_frame */
    const camera *cam;            /* as the dataset has it */
    const camera *next_cam;       /* of the training photo after it, if there is one */
    /* Either may be NULL: a photo that is on the device is not decoded unless the host needs it. */
    const image *photo;
    const device_photo *resident_photo;
    /* For the surface's loss. The first may be NULL, and the second's photo. */
    const sensor_map *sensed;
    posed_photo neighbour;
    /* In place of that one photo, in a step of rays. */
    const posed_photo *photos;
    uint32_t photo_count;
    bool is_timed; /* the steps before it were skipped, so nothing is to catch up with them */
} training_step;

/* Where to look at a scene from. */
typedef struct viewpoint {
    vec3 eye, focus, up;
} viewpoint;

/* For a method that has levels of detail. Zeros ask for nothing special. */
typedef struct level_choice {
    uint32_t count; /* of the coarsest levels, which alone are drawn; zero for all */
    bool tints;     /* gives each level a colour */
} level_choice;

typedef struct render_request {
    const camera *cam;
    colour background;
    /*
     * Blend the depth along the camera's axis, over zero: as a fifth plane if the method
     * rasterises, or else in place of each colour. Dividing by alpha gives the expected depth.
     */
    bool wants_depth;
    const crop_box *crop; /* if given, only what is centred in it is drawn */
    level_choice levels;
    bool without_sky;
    bool is_orthographic; /* as in raster_options; for the method splat alone, and with a crop */
    const training_step *step; /* given if backward() follows */
    uint32_t pixel_stride;     /* as in raster_options */
    /*
     * With wants_depth, a method that rasterises gives the median depth instead. If its splats have
     * planes, three more planes hold the blended normal, in the camera's axes.
     */
    bool wants_median;
    bool wants_planes; /* blended, as cl/raster/layout.h has them; not with wants_depth */
} render_request;

/* The gradients of one of a batch's views: some buffers, or the start of each. */
typedef struct sparse_gradients {
    struct gradient_part {
        buffer *data;
        uint64_t size;
        bool is_per_photo; /* kept until the photo's own update; its size never varies */
    } parts[11];
    size_t count;
} sparse_gradients;

static inline void gradients_append(sparse_gradients *list, buffer *data, uint64_t size,
                                    bool is_per_photo)
{
    list->parts[list->count++] = (struct gradient_part){data, size, is_per_photo};
}

/*
 * A step of several views. Each is rendered, differentiated and packed, on any device that has the
 * model. Every such device then calls add() for each view in turn, and update() once. A call finds
 * the view's listed buffers in place. Nothing before update() changes what another view draws, or
 * what a checkpoint must hold.
 */
typedef struct batch_interface {
    /* Gives the count of model rows that the view touched. */
    bool (*pack)(void *self, const training_step *view, uint32_t *rows, mote_error *err);
    sparse_gradients (*list)(void *self, const training_step *view, uint32_t rows);
    void (*add)(void *self, const training_step *view, uint32_t rows);
    /* After update(), for what the model holds of each view's photo alone. May be NULL. */
    void (*update_photo)(void *self, const training_step *alone);
} batch_interface;

typedef enum ray_outcome {
    RAYS_HIT,
    RAYS_MISSED,     /* none met the scene */
    RAYS_OVERFLOWED, /* the batch must be planned and cast again */
} ray_outcome;

/* Training on batches of rays, in place of whole pictures. */
typedef struct ray_interface {
    ray_plan (*plan)(void *self, const training_step *step);
    /* Renders the host's rays. */
    bool (*render)(void *self, const training_step *step, ray_outcome *outcome, mote_error *err);
    const char *box_setting; /* the one to raise if rays miss */
} ray_interface;

/* For the method whose model file is a splat file, which other programs write too. */
typedef struct splat_file_interface {
    /* Gives the file's size, and the fixed settings that it implies. */
    bool (*describe)(const char *file, uint64_t *size, assignment_list *settings, mote_error *err);
    /* Lets a new run's settings, other than those given, follow a SETTING_FILE. */
    bool (*follow_start_file)(config *cfg, const assignment_list *given, mote_error *err);
    /* Brings what was loaded into a dataset's coordinates, if it was levelled. */
    bool (*align_to_dataset)(void *self, const dataset *data, viewpoint *view, mote_error *err);
} splat_file_interface;

typedef struct method_preset {
    const char *name;
    const char *const *settings; /* "section.key=value", ended by NULL */
    int64_t usual_steps;         /* for a small capture; zero in a recipe that is not mote's own */
} method_preset;

/* clang-format off */
#define METHOD_PRESET(name, ...) {name, (const char *const[]){__VA_ARGS__, NULL}, 0}
#define OWN_PRESET(name, usual_steps, ...) \
    {name, \
     (const char *const[]){"train.steps=auto", "train.reopen_schedule=true", "data.masks=auto", \
                           __VA_ARGS__, NULL}, \
     usual_steps}
/* clang-format on */

typedef struct method_type {
    const char *name;
    const char *size_unit;  /* what a model row is, in the plural */
    const char *model_file; /* its name within a run */
    /* One of these two says what that file is. An own format fixes the fixed settings. */
    const model_format *own_format;
    const splat_file_interface *splat_files;
    const char *memory_advice; /* how else to save memory than by smaller photos; may be NULL */
    const setting_section *section;
    const method_preset *presets; /* the default first; ended by a NULL name */
    const struct check_suite *selftest;
    size_t model_size;

    /* Configures a zeroed model, and registers its state. Allocates nothing on the device. */
    bool (*set_up)(void *self, method_host *host, const config *cfg, mote_error *err);
    /* Takes the settings in force at a step, and gives back the memory of steps and pictures. */
    void (*configure)(void *self, const config *cfg, int64_t step);
    /* Gives back all device memory but the register's, the host's included. */
    void (*free_scratch)(void *self);
    /* For training on pictures of up to this size. */
    memory_costs (*costs)(const void *self, kernel_family family, uint32_t width, uint32_t height);
    /* These fill the register: for step 0, and from a model file. */
    bool (*start)(void *self, const dataset *data, photo_cache *photos, uint64_t seed,
                  mote_error *err);
    bool (*import_file)(void *self, const char *file, viewpoint *view, mote_error *err);

    /* Four planes: colour over the background, and alpha. They last until the next call. */
    const planes *(*render)(void *self, const render_request *request, mote_error *err);
    /* Starts from the host's loss: from its d_picture, or with a kernel that takes it for rays. */
    void (*backward)(void *self, const training_step *step);
    void (*update)(void *self, const training_step *step);
    bool (*refine)(void *self, const training_step *step, mote_error *err);
    const batch_interface *batches; /* one of these two is NULL */
    const ray_interface *rays;

    /* All that follows may be NULL. */

    /* Settles "auto" from the data, which it does not read once the local settings are settled. */
    bool (*fit_settings)(config *cfg, const dataset *data, mote_error *err);
    /* What any other "auto" stands for. */
    const char *(*resolve_setting)(const void *self, const char *name);
    /* Refuses settings that do not suit the model or the device, before any work. */
    bool (*check)(void *self, mote_error *err);
    /* Whether the model still grows at a step, of which only the index and the progress are set. */
    bool (*is_growing)(const void *self, const training_step *step);
    /* Frees host memory that can be worked out again. */
    void (*free_caches)(void *self);
    /* The splats that the latest render drew. */
    bool (*read_drawn)(void *self, uint32_t *splats, mote_error *err);
    /* The model as splats, to be fetched in parts until the next call. */
    bool (*offer_splats)(void *self, const level_choice *levels, splat_source *splats,
                         mote_error *err);
    /* For a field: the box that its mesh covers, without far surroundings. */
    world_box (*mesh_bounds)(const void *self);
    /* Writes its own format, if that is not simply what the register holds. */
    bool (*write_own_file)(void *self, const char *file, mote_error *err);
    /* The name and ending of its authors' format, and the writer of that. */
    const char *authors_format;
    bool (*write_authors_file)(void *self, const char *file, mote_error *err);
} method_type;

/* Ended by NULL; the default comes first. */
extern const method_type *const all_methods[];

/* These return NULL after describing the choices. */
const method_type *method_named(const char *name, mote_error *err);
const method_preset *method_preset_named(const method_type *method, const char *name,
                                         mote_error *err);

/* An empty model, of the fixed settings. After a failure the host's register is empty. */
void *method_create(const method_type *method, method_host *host, const config *cfg,
                    mote_error *err);
/* Frees the register too. Accepts a host without a model. */
void method_destroy(method_host *host);
void method_configure(method_host *host, const config *cfg, int64_t step);
/* Names the training photos, as state_set_photos() does, and stores their cameras. */
bool method_set_photos(method_host *host, const dataset *data, const uint64_t *keys, uint32_t count,
                       mote_error *err);
/* Those that the settings ask for, but none of depth if the dataset has none. */
surface_terms method_surface_terms(const method_host *host);
/* Fills host->depths, unless that is done, or they have no term. */
bool method_load_depths(method_host *host, const dataset *data, photo_cache *photos,
                        mote_error *err);
/* The method's own, and those of the loss and the corrections. */
memory_costs method_costs(const method_host *host, kernel_family family, uint32_t width,
                          uint32_t height);
/*
 * The method's render(), with the sky behind it unless it is cropped. Alpha and depth are the
 * scene's alone. `exposed` may be NULL, for the scene's own exposure.
 */
const planes *method_render(method_host *host, const render_request *request,
                            const exposure *exposed, mote_error *err);
/* "black" or "white" if training lays photos over that colour, else NULL. */
const char *method_fixed_background(const method_host *host);

/* For methods: the host's part of free_scratch(). */
void host_free_scratch(method_host *host);
/* The step's camera, with its pose corrected. */
camera host_camera(const method_host *host, const training_step *step);
/* For positions that are relative to `origin`. No box gives slabs that let all through. */
crop_slabs crop_slabs_of(const crop_box *crop, vec3 origin);
/* Refuses the setting SECTION.appearance, unless it is -1 or names a photo that has a code. */
bool method_check_appearance(const char *section, int64_t chosen, int64_t code_size,
                             uint32_t photos, mote_error *err);

/* export.c */

/* A subject that was filmed from close by juts out of its cube, so a mesh covers this many. */
#define MESH_BOUNDS_MARGIN 2.0

/* The method's offer_splats(), and the sky's. */
bool method_offer_splats(method_host *host, const level_choice *levels, splat_source *splats,
                         mote_error *err);
/* As splats, or in a format of its own. A NULL format goes by the file's ending. */
bool method_export(method_host *host, const char *file, const char *format, mote_error *err);
/* Whether a name and a format, which may be NULL, ask for a method's own file and not splats. */
bool names_own_model_file(const char *file, const char *format);
bool names_authors_file(const method_type *method, const char *file, const char *format);
/* NULL when no method takes the file. */
const method_type *method_of_file(const char *file);
/* A model file's size, and the settings that it records. */
bool method_describe_file(const method_type *method, const char *file, uint64_t *size,
                          assignment_list *settings, mote_error *err);

#endif
