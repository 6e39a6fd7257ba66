/* Instant-NGP: the model, shared by the files of this folder. */
#ifndef MOTE_METHODS_NGP_NGP_H
#define MOTE_METHODS_NGP_NGP_H

#include "cl/methods/ngp/layout.h"
#include "methods/ngp/settings.h"
#include "methods/trained_array.h"
#include "ops/hash_grid.h"
#include "ops/mlp.h"
#include "rays/clearance.h"
#include "rays/composite.h"

extern const method_type ngp_method;
extern const struct check_suite ngp_selftest;

/* Training changes one copy, and pictures are drawn with its running average. */
typedef struct averaged_array {
    trained_array trained;
    buffer averages;
    buffer sums; /* of a step's gradients; not in the register */
} averaged_array;

typedef enum weight_choice {
    TRAINED_WEIGHTS,
    AVERAGED_WEIGHTS,
} weight_choice;

enum {
    DENSITY_NETWORK,
    RADIANCE_NETWORK,
    NGP_NETWORKS,
};

/* Made anew for each step or picture. */
typedef struct ngp_scratch {
    ray_samples samples;
    buffer marched, kept; /* tables; see field_rows */
    buffer codes, ray_inputs;
    float *sent_codes;
    mlp_scratch networks;
    uint32_t kept_count;
    uint64_t marched_count, picked_count; /* of all rounds */
    planes picture;

    buffer seen; /* a bit for each cell that a training photo shows */
    clearance_map clearance;
    bool has_clearance; /* of the cells that are occupied now */
    buffer chosen, probe_starts, density_total;
} ngp_scratch;

typedef struct ngp_model {
    method_host *host;
    ngp_settings settings;

    /* These follow from the fixed settings. */
    hash_grid grid;
    mlp_shape shapes[NGP_NETWORKS];
    field_rows rows;
    cascade_shape cascades;

    /* In the register. The cube's centre is the host's origin. */
    double cube_side;
    averaged_array table, networks[NGP_NETWORKS];
    buffer update_counts; /* of each float in the table */
    double average_mass;  /* the total of the shares that the averages are made of */
    buffer densities, occupied;
    double mean_density;
    int64_t occupancy_updates, ray_count;

    uint64_t *seen;        /* as in the scratch; NULL until it is needed */
    uint64_t seen_cameras; /* the host's camera_changes when it was found */
    ngp_scratch work;
} ngp_model;

static inline buffer *ngp_values(averaged_array *array, weight_choice choice)
{
    return choice == AVERAGED_WEIGHTS ? &array->averages : &array->trained.values;
}

static inline ray_space ngp_space(const ngp_model *model)
{
    return (ray_space){model->host->origin, .side = model->cube_side};
}

static inline uint32_t ngp_blocks_in_cascade(const ngp_model *model)
{
    uint32_t side = model->cascades.resolution / BLOCK_SIDE;
    return side * side * side;
}

static inline uint32_t ngp_blocks(const ngp_model *model)
{
    return model->cascades.count * ngp_blocks_in_cascade(model);
}

/* layout.c */
/* What max_resolution = auto stands for. */
uint32_t ngp_fit_resolution(const ngp_settings *settings, const dataset *data);
void ngp_lay_out(ngp_model *model);

/* memory.c. A room is the samples that each of the two tables holds. */
uint32_t ngp_training_room(const ngp_settings *settings);
uint32_t ngp_picture_room(kernel_family family, uint32_t width, uint32_t height);
uint32_t ngp_most_rays(uint32_t room);
void ngp_reserve(ngp_model *model, uint32_t room);
void ngp_free_scratch(void *self);
memory_costs ngp_costs(const void *self, kernel_family family, uint32_t width, uint32_t height);

/* field.c. Counts are of samples, from the start of a table. */
bool ngp_can_fuse(const ngp_model *model);
/* Refuses networks and batches that the device cannot take. */
bool ngp_check_device(ngp_model *model, mote_error *err);
/* Multiplies the marched samples' thicknesses by their densities. */
void ngp_find_densities(ngp_model *model, weight_choice choice, uint32_t count);
/* Stores the appearance codes for ngp_encode_rays(): of a step's photos, or with NULL the chosen.
 */
bool ngp_choose_codes(ngp_model *model, const training_step *step, mote_error *err);
/* Finds the colour network's inputs for each of the host's rays. */
void ngp_encode_rays(ngp_model *model);
void ngp_gather(ngp_model *model, uint32_t first, uint32_t end, bool with_features);
void ngp_find_colours(ngp_model *model, weight_choice choice, uint32_t count);
/* From the gradients that compositing left, to the sums of the table and the networks. */
void ngp_field_backward(ngp_model *model, density_penalties penalties);
void ngp_rays_backward(ngp_model *model, bool moves_cameras);

/* march.c */
typedef struct march_round {
    uint32_t room;
    uint32_t allowance; /* each ray's samples in the round; zero at first */
    uint32_t taken;     /* the allowances so far */
    uint32_t marched, picked;
    bool is_last;
} march_round;

ray_region ngp_region(const ngp_model *model, const crop_box *crop);
/* Marches the scratch's batch further, and picks the samples that show. Waits. */
bool ngp_march(ngp_model *model, weight_choice choice, march_round *round, mote_error *err);
const planes *ngp_render(void *self, const render_request *request, mote_error *err);

/* step.c */
extern const ray_interface ngp_rays;
void ngp_backward(void *self, const training_step *step);
void ngp_update(void *self, const training_step *step);
bool ngp_refine(void *self, const training_step *step, mote_error *err);

/* occupancy.c */
/* Raises each cell's density to those of the kept samples in it. */
void ngp_absorb_samples(ngp_model *model);
bool ngp_update_occupancy(ngp_model *model, uint32_t empty_period, uint32_t occupied_period,
                          uint64_t key, mote_error *err);

/* seen.c. The caller frees the result. */
uint64_t *ngp_find_seen(const ngp_model *model, mote_error *err);

/* start.c */
bool ngp_start(void *self, const dataset *data, photo_cache *photos, uint64_t seed,
               mote_error *err);

#endif
