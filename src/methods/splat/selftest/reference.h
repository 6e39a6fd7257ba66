/* From what the splat method stores to what is drawn: activations and spherical harmonics. */
#ifndef MOTE_METHODS_SPLAT_SELFTEST_REFERENCE_H
#define MOTE_METHODS_SPLAT_SELFTEST_REFERENCE_H

#include "methods/splat/splat.h"
#include "selftest/checks.h"
#include "selftest/reference_raster.h"
#include "selftest/sample_method.h"
#include "selftest/sample_scene.h"

enum stored_array {
    STORED_MEANS,
    STORED_SCALES,
    STORED_ROTATIONS,
    STORED_OPACITIES,
    STORED_SH,
    STORED_ARRAYS,
};

extern const char *const gradient_names[STORED_ARRAYS];

/* Laid out as in a splat_cloud. */
typedef struct stored_splats {
    size_t count;
    size_t widths[STORED_ARRAYS];
    double *arrays[STORED_ARRAYS];
} stored_splats;

static inline double *stored_row(const stored_splats *stored, size_t array, size_t splat)
{
    return stored->arrays[array] + splat * stored->widths[array];
}

/* Fills the scene's splats. Returns how near to its clamp at zero any colour came. */
double reference_activate(const stored_splats *stored, uint32_t degree, plain_scene *scene);

/* Splats that activate to the scene's shapes, with random harmonics and some negative colours. */
stored_splats store_scene(const plain_scene *scene, uint32_t sh_degree);

splat_cloud lend_cloud(workspace *space, const stored_splats *stored);

/* The splat method without a run around it. */

/*
 * Ready for training on one photo at full resolution, with the schedule in plain steps. Other
 * settings have their defaults, but for those given as names and values in turn, ended by NULL.
 */
splat_model *lend_model(workspace *space, const stored_splats *stored, const char *const *settings);

trained_array *model_array(splat_model *model, size_t array);
size_t moment_width(const splat_model *model, const stored_splats *layout, size_t array);

typedef struct array_copy {
    float *values, *first_moments, *second_moments;
} array_copy;

array_copy fetch_array(workspace *space, splat_model *model, const stored_splats *layout,
                       size_t array);
/* Gives every array moments of about this size. Only harmonics that are not in use get none. */
void sample_moments(workspace *space, splat_model *model, const stored_splats *layout, double size);

/* rasteriser.c */
void check_splat_rasteriser(trial *test);

/* refine.c */
void check_splat_growth(trial *test);
void check_splat_mcmc(trial *test);

#endif
