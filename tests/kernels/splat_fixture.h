/* The splat method on the test device, without a run around it. */
#ifndef MOTE_TESTS_KERNELS_SPLAT_FIXTURE_H
#define MOTE_TESTS_KERNELS_SPLAT_FIXTURE_H

#include "kernels/raster_fixture.h"
#include "methods/splat/splat.h"

/* Not one, so that a rate or size in the wrong unit shows. */
#define SCENE_RADIUS 2.5

/* The defaults, with the schedule in plain steps, as splatfacto has it. */
splat_settings splatfacto_settings(void);

/* Ready for training at full resolution, with splatfacto's settings, which a test may change. */
splat_model *create_model(const stored_splats *stored);
/* The same, but for one setting, which may be a fixed one. */
splat_model *create_model_with(const stored_splats *stored, const char *name, const char *value);
void destroy_model(splat_model *model);

trained_array *model_array(splat_model *model, size_t array);

typedef struct array_copy {
    float *values, *first_moments, *second_moments;
} array_copy;

size_t moment_width(const splat_model *model, const stored_splats *layout, size_t array);
array_copy read_array(splat_model *model, const stored_splats *layout, size_t array);
/* Gives every array moments of about this size. Only harmonics that are not in use get none. */
void draw_moments(splat_model *model, const stored_splats *layout, double size);

training_step step_at(int64_t index, const camera *lens, const image *photo);

#endif
