/* A view of a few splats, with the reference's picture, loss and gradients. */
#ifndef MOTE_METHODS_SPLAT_SELFTEST_WORKED_STEP_H
#define MOTE_METHODS_SPLAT_SELFTEST_WORKED_STEP_H

#include "methods/splat/selftest/reference.h"
#include "selftest/reference_ops.h"

#define NUDGE 1e-6
#define MOMENT_SIZE 1e-5

enum {
    WIDTH = 19,
    HEIGHT = 13,
    SPLATS = COLOUR_STEP_BLOCK + 3,
};

extern const loss_terms worked_loss;

typedef struct worked_step {
    uint32_t degree;
    uint32_t views; /* a batch repeats the one view, so its mean gradient is known */
    plain_scene scene;
    stored_splats stored;
    image photo;
    training_step step;
    traced_picture traced;
    picture_pair pair;
    const splat_gradient *gradients;
} worked_step;

/* The loss weighs every pixel, so a view is of use only if rounding can reverse nothing in it. */
bool sample_unambiguous_scene(workspace *space, worked_step *work);
/* Samples such a view, and finds its loss's gradients. */
void work_out_step(workspace *space, worked_step *work);
/* Carries the rasteriser's gradient back to one stored row, and returns the row's tolerance. */
double row_gradient(const worked_step *work, size_t array, size_t splat, double *gradient);

#endif
