/* Plenoxels: the model, shared by the files of this folder. */
#ifndef MOTE_METHODS_VOXEL_VOXEL_H
#define MOTE_METHODS_VOXEL_VOXEL_H

#include "base/alloc.h"
#include "cl/methods/voxel/layout.h"
#include "methods/voxel/settings.h"
#include "ops/sort.h"
#include "rays/clearance.h"

extern const method_type voxel_method;
extern const struct check_suite voxel_selftest;

/* Where the lattice lies in the world. In doubles alone. */
typedef struct voxel_frame {
    vec3 axes[3]; /* with the host's origin, they place the scene's own space */
    double unit;  /* of that space, in the dataset's */
    double ndc[2];
    vec3 centre, radius; /* as in `tracing` */
    world_box subject;
} voxel_frame;

/* Made anew from the register, or for each step or picture. */
typedef struct voxel_scratch {
    bool is_indexed;
    buffer blocks, cluster_clearances, densities, faults; /* see grid_index */
    clearance_map clearance;

    buffer touch_starts, segments, bases, touches, smoothed;
    sorter items;
    uint32_t touch_count, item_count;
    planes picture;
} voxel_scratch;

typedef struct voxel_model {
    method_host *host;
    voxel_settings settings;

    /* In the register. */
    voxel_frame frame;
    lattice_shape lattice; /* but for its cascades, which are a setting */
    buffer cells, voxels, voxel_squares;
    buffer texels, texel_squares;
    int64_t stage, ray_count;

    voxel_scratch work;
} voxel_model;

static inline uint64_t cascade_cells(lattice_shape lattice)
{
    return (uint64_t)lattice.x * (uint64_t)lattice.y * (uint64_t)lattice.z;
}

static inline uint64_t lattice_blocks(lattice_shape lattice)
{
    return cascade_cells(lattice) / BLOCK_CELLS * (uint64_t)lattice.cascades;
}

static inline uint64_t lattice_clusters(lattice_shape lattice)
{
    return divide_up((uint64_t)lattice.x, CLUSTER_SIDE) *
           divide_up((uint64_t)lattice.y, CLUSTER_SIDE) *
           divide_up((uint64_t)lattice.z, CLUSTER_SIDE) * (uint64_t)lattice.cascades;
}

static inline int voxel_cascades(const voxel_settings *settings)
{
    return settings->scene == SCENE_360 ? (int)MAX(settings->cascades, 1) : 1;
}

static inline uint32_t voxel_texel_count(const voxel_settings *settings)
{
    int64_t layer = 2 * settings->sphere_resolution * settings->sphere_resolution;
    return settings->scene == SCENE_360 ? (uint32_t)(layer * settings->sphere_layers) : 0;
}

/* Training on a plain colour leans on what shows through. */
static inline bool voxel_fills_gaps(const voxel_settings *settings)
{
    return settings->fill_gaps && settings->scene == SCENE_360 &&
           settings->background_color == BACKGROUND_RANDOM;
}

#define ARG_INDEX(model)                                                                \
    ARG_BUFFER(&(model)->work.blocks), ARG_BUFFER(&(model)->work.clearance.clearances), \
        ARG_BUFFER(&(model)->work.cluster_clearances), ARG_BUFFER(&(model)->work.densities)

/* frame.c. A near_depth of zero asks for the dataset's, or an estimate. */
scene_kind voxel_choose_scene(const dataset *data, double near_depth);
void voxel_place(voxel_model *model, const dataset *data);
/* Whether voxel_place() could have made it. */
bool voxel_frame_is_sound(const voxel_model *model);
ray_region voxel_region(const voxel_model *model, const crop_box *crop);
/* Its longest side has that many cells, rounded up to whole blocks. */
lattice_shape voxel_lattice_at(const voxel_model *model, int64_t resolution);

/* memory.c */
uint32_t voxel_picture_rays(kernel_family family);
/* How many of that many voxels or texels a step smooths. */
uint32_t voxel_smoothed_count(const voxel_settings *settings, uint32_t total);
void voxel_reserve_step(voxel_model *model);
void voxel_free_step(voxel_model *model);
void voxel_free_scratch(void *self);
memory_costs voxel_costs(const void *self, kernel_family family, uint32_t width, uint32_t height);
uint64_t voxel_index_bytes(lattice_shape lattice);
/* Whether the present grid can be replaced by one of that size. */
bool voxel_has_room(const voxel_model *model, lattice_shape lattice, uint32_t rows);
bool voxel_check_memory(const voxel_model *model, mote_error *err);

/* index.c. It does nothing if the index is there, and refuses a grid that cannot be. */
bool voxel_index(voxel_model *model, mote_error *err);
/* Lets rays pass over cells that have emptied. Updates only ever add to those that they sample. */
void voxel_find_live(voxel_model *model);

/* trace.c */
/* As for a picture. */
trace_params voxel_trace_params(const voxel_model *model);
/* Traces the host's rays; a training batch also counts its touches. */
void voxel_trace(voxel_model *model, const trace_params *plan, double depth_scale);
/* Lists the touches, and adds to the loss. */
void voxel_trace_backward(voxel_model *model, const trace_params *plan, bool moves_cameras);
const planes *voxel_render(void *self, const render_request *request, mote_error *err);

/* step.c */
int64_t voxel_schedule_step(const voxel_settings *settings, const training_step *step);
extern const ray_interface voxel_rays;
void voxel_backward(void *self, const training_step *step);
void voxel_update(void *self, const training_step *step);

/* marks.c: the cells that a new lattice is to have. A zeroed one is empty. */
typedef struct cell_marks {
    lattice_shape lattice;
    uint32_t count;
    buffer words, spare, starts;
    scan_scratch scan;
} cell_marks;

/* All that could matter if the model has no voxels yet, and else those that pruning leaves. */
bool voxel_mark_cells(voxel_model *model, lattice_shape lattice, cell_marks *marks,
                      mote_error *err);
/* A bit for each cell that a sample of that density could read. The caller frees them. */
uint64_t *voxel_find_showing(voxel_model *model, double least_density, mote_error *err);
void voxel_free_marks(device *dev, cell_marks *marks);
/* These two give the model those cells: in a faint fog, or with what its grid has there. */
void voxel_fill_marked(voxel_model *model, const cell_marks *marks);
void voxel_resample_marked(voxel_model *model, const cell_marks *marks);
/* The cells that have their bits set in `words` get that density, and the rest none. */
bool voxel_set_densities(voxel_model *model, const uint64_t *words, double density,
                         mote_error *err);

/* seed.c */
bool voxel_seed(voxel_model *model, const dataset *data, photo_cache *photos, uint64_t seed,
                mote_error *err);

/* stages.c */
bool voxel_start(void *self, const dataset *data, photo_cache *photos, uint64_t seed,
                 mote_error *err);
bool voxel_refine(void *self, const training_step *step, mote_error *err);

/* compact.c */
bool voxel_write_compact(voxel_model *model, const model_format *format, const char *file,
                         mote_error *err);
bool voxel_load_compact(voxel_model *model, tensor_file *file, uint32_t rows, mote_error *err);

/* svox2.c */
bool voxel_write_svox2(void *self, const char *file, mote_error *err);

#endif
