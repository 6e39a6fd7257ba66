/* 3D Gaussian splatting: the model, shared by the files of this folder. */
#ifndef MOTE_METHODS_SPLAT_SPLAT_H
#define MOTE_METHODS_SPLAT_SPLAT_H

#include "cl/methods/splat/layout.h"
#include "formats/splat_file.h"
#include "methods/splat/settings.h"
#include "methods/trained_array.h"
#include "raster/raster.h"

extern const method_type splat_method;
extern const struct check_suite splat_selftest;

typedef struct splat_model {
    method_host *host;
    splat_settings settings;

    /* In the register. The arrays are laid out as in a splat_cloud. */
    trained_array means, scales, rotations, opacities, sh;
    buffer sampling_rates;  /* if any setting needs them; see shape_step.h */
    buffer stats;           /* see cl/methods/splat/layout.h */
    int64_t views_in_stats; /* registered only for culling by gradient */
    int64_t sh_degree_in_use;
    double scene_radius;
    vec3 up;
    float near_plane;

    uint32_t epsg; /* of a model that was opened from a file */

    /* Made anew for each picture. */
    buffer colours; /* until the update, which leaves a gradient by the mean in their place */
    buffer planes;  /* if they are asked for */
    raster raster;
    struct {
        buffer starts, packed; /* of one view */
        scan_scratch scan;
        buffer summed, summed_sh;
    } batch;

    bool has_reported_cap;
} splat_model;

static inline uint32_t splat_coefficients(const splat_model *model)
{
    return sh_coefficient_count((uint32_t)model->settings.sh_degree);
}

/* Zero in the classic mode. */
static inline float splat_antialiasing_filter(const splat_model *model)
{
    const splat_settings *settings = &model->settings;
    return settings->rasterize_mode == RASTERIZE_ANTIALIASED ? (float)settings->filter_size : 0;
}

/* What the picture that was last drawn adds to the variant of a program that reads its sums. */
static inline uint32_t splat_sums_variant(const splat_model *model)
{
    return model->raster.splats.extra_count == PLANE_CHANNELS ? VARIANT_WITH_PLANES : 0;
}

static inline bool splat_has_sampling_rates(const splat_settings *settings)
{
    return settings->means_lr_by_distance || settings->filter_3d > 0 ||
           settings->max_thickness > 0 || settings->common.max_screen_size > 0;
}

/* The lower of the user's cap and the budget's. */
uint32_t splat_cap(const splat_model *model);

/* step.c */
void splat_free_scratch(void *self);
memory_costs splat_costs(const void *self, kernel_family family, uint32_t width, uint32_t height);
const planes *splat_render(void *self, const render_request *request, mote_error *err);
void splat_backward(void *self, const training_step *step);

/* Colours the splats that have been projected. `coefficients` are stored for each channel. */
void splat_shade(device *dev, const raster *rast, const buffer *means, const buffer *sh,
                 uint32_t coefficients, sh_params params, buffer *colours);
sh_params splat_sh_params(const splat_model *model);
colour_update splat_colour_update(const splat_model *model, const splat_schedule *plan);
/* For the picture that was last drawn. */
screen_metric splat_screen_metric(const splat_model *model, const training_step *step);
shape_update splat_shape_update(const splat_model *model, const training_step *step,
                                const splat_schedule *plan);
void splat_update(void *self, const training_step *step);
/* Raises the sampling rates of the splats near the way from one camera to the next, or to NULL. */
void splat_note_path(splat_model *model, const camera *cam, const camera *next);

/* batch.c */
extern const batch_interface splat_batches;
void splat_update_by_batch(splat_model *model, const training_step *step);
uint64_t splat_batch_row_bytes(const splat_model *model);
void splat_free_batch(splat_model *model);

/* refine.c */
bool splat_refine(void *self, const training_step *step, mote_error *err);

/* densify.c and mcmc.c: the two strategies. */
bool splat_densify(splat_model *model, const training_step *step, const splat_schedule *plan,
                   mote_error *err);
bool splat_cull_idle(splat_model *model, const training_step *step, const splat_schedule *plan,
                     mote_error *err);
bool splat_relocate(splat_model *model, const training_step *step, mote_error *err);
void splat_add_noise(splat_model *model, const training_step *step, const splat_schedule *plan);

/* start.c */
bool splat_follow_start_file(config *cfg, const assignment_list *given, mote_error *err);
bool splat_start(void *self, const dataset *data, photo_cache *photos, uint64_t seed,
                 mote_error *err);

/* exchange.c */
bool splat_upload(splat_model *model, const splat_cloud *cloud, mote_error *err);
bool splat_offer(void *self, const level_choice *levels, splat_source *splats, mote_error *err);
bool splat_align_to_dataset(void *self, const dataset *data, viewpoint *view, mote_error *err);
/* Adds the fixed settings that splats imply. */
bool splat_describe(const splat_header *header, const char *name, assignment_list *settings,
                    mote_error *err);
/* Into an empty model of those settings. A sky is taken out of the cloud. */
bool splat_import(splat_model *model, const char *name, splat_cloud *cloud, viewpoint *view,
                  mote_error *err);
/* Keeps all else: the sky, the origin, the place on the map. */
bool splat_replace(splat_model *model, const splat_cloud *cloud, mote_error *err);
bool splat_describe_file(const char *file, uint64_t *size, assignment_list *settings,
                         mote_error *err);
bool splat_import_file(void *self, const char *file, viewpoint *view, mote_error *err);

#endif
