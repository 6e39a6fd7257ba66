/* Scores a scene on held-out photos. It changes nothing that training depends on. */
#ifndef MOTE_RUN_EVALUATE_H
#define MOTE_RUN_EVALUATE_H

#include "run/run_data.h"
#include "run/scene.h"

/* SSIM is NaN for a picture smaller than its window. */
typedef struct view_score {
    const char *name; /* the dataset's */
    double psnr, ssim;
} view_score;

typedef struct evaluation {
    view_score *views; /* in name order; the caller frees it */
    size_t count;
    double psnr, ssim; /* the means over the views */
    bool has_diverged; /* it failed because a render is not finite */
} evaluation;

/* The device memory that scoring adds to the method's. */
uint64_t evaluation_reserve(uint32_t width, uint32_t height);

/*
 * Scores the held-out views, or all of them if there are none. With a folder, also writes each
 * photo beside its render there.
 */
bool evaluate(scene *world, const run_data *data, colour background, const char *picture_folder,
              evaluation *result, mote_error *err);

#endif
