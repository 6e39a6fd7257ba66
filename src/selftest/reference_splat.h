/* From what the splat method stores to what is drawn: activations and spherical harmonics. */
#ifndef MOTE_SELFTEST_REFERENCE_SPLAT_H
#define MOTE_SELFTEST_REFERENCE_SPLAT_H

#include "selftest/reference_raster.h"

enum stored_array {
    STORED_MEANS,
    STORED_SCALES,
    STORED_ROTATIONS,
    STORED_OPACITIES,
    STORED_SH,
    STORED_ARRAYS,
};

enum {
    MOST_HARMONICS = 16
};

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

/* In the direction from the eye to the mean. Those above the degree are zero. */
void reference_harmonics(const double mean[3], vec3 eye, uint32_t degree,
                         double basis[MOST_HARMONICS]);

/* Fills the scene's splats. Returns how near to its clamp at zero any colour came. */
double reference_activate(const stored_splats *stored, uint32_t degree, plain_scene *scene);

#endif
