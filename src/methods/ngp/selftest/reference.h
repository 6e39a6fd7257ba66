/* Instant-NGP in plain C: the field, and marching that skips nothing. */
#ifndef MOTE_METHODS_NGP_SELFTEST_REFERENCE_H
#define MOTE_METHODS_NGP_SELFTEST_REFERENCE_H

#include "methods/ngp/ngp.h"
#include "selftest/checks.h"
#include "selftest/reference_encodings.h"
#include "selftest/reference_ops.h"
#include "selftest/reference_rays.h"

enum {
    CELL_CORNERS = 8
};

typedef struct plain_field {
    workspace *space;
    const ngp_model *model; /* for its settings and shapes alone */
    double *entries;
    plain_mlp networks[NGP_NETWORKS];
    uint64_t *occupied;
    double *features, *colour_inputs; /* of the latest sample */
    bool met_kink;                    /* is set when rounding could change a gradient */
} plain_field;

/* The density network's outputs, which last until the next call. */
const double *reference_density(plain_field *field, const double position[3]);

typedef struct traced_ray {
    plain_ray line;
    plain_sample *samples;
    size_t count;
    bool is_doubtful; /* rounding could add or drop a sample */
} traced_ray;

double reference_step_length(const ngp_settings *settings, double distance);
void reference_position(const ngp_settings *settings, const plain_ray *line, double distance,
                        double position[3]);

/* Finds the samples' distances. */
traced_ray reference_march(const plain_field *field, plain_ray line, double jitter);
/*
 * Finds their thicknesses and colours. Returns the penalties on the densities of those that are
 * kept, as in a mean over rays.
 */
double reference_shade(plain_field *field, traced_ray *traced, const double *code);
/* Marches, shades and culls. */
traced_ray reference_trace_ray(plain_field *field, plain_ray line, const double *code,
                               double jitter, double carry);

/* A small random Instant-NGP model, on the device and in plain C. */

/*
 * All zeros, in SAMPLE_SPACE and for RAY_PHOTOS. It has a dense level, a hashed one and three
 * cascades, unless the settings, which are as for lend_method(), say otherwise.
 */
ngp_model *lend_ngp(workspace *space, const char *const *settings);

/* A word for each block of the cascades, with each bit set by that chance. */
uint64_t *sample_cells(workspace *space, const ngp_model *model, double chance);
/* Fills the occupancy, and one copy of the weights. The other stays zero. */
plain_field sample_field(workspace *space, ngp_model *model, weight_choice choice);

static inline size_t table_length(const ngp_model *model)
{
    return (size_t)model->grid.entry_count * ngp_features(&model->settings);
}

/* occupancy.c */
void check_ngp_occupancy(trial *test);

/* step.c */
typedef struct ngp_step_case {
    const char *const *settings;
    uint32_t rays;
    size_t stride;  /* one in so many of the table's and the networks' gradients is compared */
    bool overflows; /* some rays find no room; densities must then have no penalties */
} ngp_step_case;

void expect_ngp_step(trial *test, const ngp_step_case *wanted);

/* update.c */
void check_ngp_update(trial *test);

#endif
