/* Scores a scene on held-out photos. It changes nothing that training depends on. */
#ifndef MOTE_EVAL_EVALUATE_H
#define MOTE_EVAL_EVALUATE_H

#include "eval/pictures.h"
#include "run/data.h"
#include "run/scene.h"

/* SSIM is NaN for a picture that has no window, and the colour-corrected two unless asked for. */
typedef struct scores {
    double psnr, ssim;
    double cc_psnr, cc_ssim;
} scores;

typedef struct view_score {
    const dataset_view *view;
    scores own;
    uint32_t drawn; /* splats, where the method counts them */
} view_score;

typedef struct evaluation {
    view_score *views; /* in name order; the caller frees it */
    size_t count;
    size_t masked_count; /* views left out for being wholly masked */
    scores mean;
    bool has_diverged; /* it failed because a render is not finite */
} evaluation;

/*
 * Scores the held-out views, or all of them if there are none, by the settings at a step. Masked
 * pixels, and views that are wholly masked, do not count. With folders, also writes the
 * pictures that it compares.
 */
bool evaluate(device_scene *scene, const run_data *data, int64_t step,
              const picture_folders *folders, evaluation *result, mote_error *err);

#endif
