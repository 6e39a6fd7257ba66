/* Octree-GS: the model, shared by the files of this folder. */
#ifndef MOTE_METHODS_OCTREE_OCTREE_H
#define MOTE_METHODS_OCTREE_OCTREE_H

#include "cl/methods/octree/layout.h"
#include "methods/octree/settings.h"
#include "methods/trained_array.h"
#include "ops/adam.h"
#include "ops/mlp.h"
#include "raster/raster.h"

extern const method_type octree_method;
extern const struct check_suite octree_selftest;

/* Worked out once from the dataset, and stored. */
typedef struct octree_frame {
    double cell;       /* the side of one at level 0 */
    double far;        /* the distance at which level 0 is due */
    double weed_share; /* never negative */
} octree_frame;

typedef struct decoder {
    mlp_shape shape;
    uint32_t first_input, first_output; /* rows of a view's table */
    trained_array weights;              /* in the register */
    buffer gradients, summed;           /* of a view, and of a batch */
} decoder;

/* The anchors that one camera sees, and all that is made from them. */
typedef struct visible_anchors {
    buffer starts; /* for each anchor and one more, the count of chosen ones before it */
    buffer chosen;
    scan_scratch scan;
    uint32_t count, padded_count; /* of chosen anchors, and up to a whole block */
    buffer table, gradients;      /* see anchor_rows */
    buffer code, coded_weights;   /* of the colour network, with appearance */
    mlp_scratch networks;
    buffer colours, counts;
    raster raster;
} visible_anchors;

typedef struct octree_model {
    method_host *host;
    octree_settings settings;
    anchor_rows rows;

    /* In the register. Anchors are in the order of their cells; see cells.h. */
    buffer places, stats;
    trained_array anchors;
    decoder networks[NETWORK_COUNT];
    trained_array codes, mixing; /* of appearance */
    octree_frame frame;
    int64_t levels, top_level; /* the finest that has been trained */
    double scene_radius;
    vec3 up;
    float near_plane;

    visible_anchors visible;
    buffer summed;     /* over a batch: for each anchor, its gradients and then its statistics */
    splat_cloud baked; /* while it is being exported */
    bool has_reported_cap;
} octree_model;

static inline size_t octree_network_count(const octree_model *model)
{
    return model->settings.feature_bank ? NETWORK_COUNT : BANK_NETWORK;
}

static inline uint32_t octree_stats_width(const octree_model *model)
{
    return model->rows.gradient_height - model->rows.stats;
}

static inline uint64_t octree_summed_row_bytes(const octree_model *model)
{
    return (model->rows.trained + octree_stats_width(model)) * sizeof(float);
}

/* The lower of the user's cap and the budget's. */
uint32_t octree_cap(const octree_model *model);

/* networks.c. A photo of MEAN_APPEARANCE stands for the mean code. */
void octree_lay_out(octree_model *model);
bool octree_can_fuse(const octree_model *model);
bool octree_check_networks(octree_model *model, mote_error *err);
void octree_decode(octree_model *model, int64_t photo);
void octree_decode_back(octree_model *model);
/* By the gradients of the latest view, or of a batch. */
void octree_update_networks(octree_model *model, const octree_schedule *plan, bool by_batch);
void octree_update_code(octree_model *model, const octree_schedule *plan, uint32_t photo);

/* draw.c */
void octree_free_scratch(void *self);
memory_costs octree_costs(const void *self, kernel_family family, uint32_t width, uint32_t height);
/* How many levels finer than is due an anchor may be. */
double octree_level_shift(const octree_settings *settings);
const planes *octree_draw(octree_model *model, const render_request *request, int64_t photo,
                          double extra_levels, mote_error *err);
void octree_project_back(octree_model *model, const training_step *step);
anchor_update octree_anchor_update(const octree_model *model, const octree_schedule *plan);
/* Shrinks the anchors whose splats could look too large from a camera. */
void octree_bound_sizes(octree_model *model, const camera *cam);
void octree_update_anchors(octree_model *model, const octree_schedule *plan);
bool octree_read_drawn(void *self, uint32_t *splats, mote_error *err);

/* step.c */
const planes *octree_render(void *self, const render_request *request, mote_error *err);
void octree_backward(void *self, const training_step *step);
void octree_update(void *self, const training_step *step);

/* batch.c */
extern const batch_interface octree_batches;
void octree_update_by_batch(octree_model *model, const training_step *step);

/* start.c */
bool octree_start(void *self, const dataset *data, photo_cache *photos, uint64_t seed,
                  mote_error *err);

/* refine.c */
bool octree_refine(void *self, const training_step *step, mote_error *err);

/* bake.c */
bool octree_offer(void *self, const level_choice *levels, splat_source *splats, mote_error *err);

#endif
