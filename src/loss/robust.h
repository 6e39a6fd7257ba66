/*
 * The robust loss: outliers, such as passers-by, pass OUTLIER_WEIGHT of their gradient. That is too
 * little to outweigh other photos or to make the model grow. But Adam and RMSprop ignore scale, so
 * what every photo finds wrong is still learnt.
 */
#ifndef MOTE_LOSS_ROBUST_H
#define MOTE_LOSS_ROBUST_H

#include "cl/rays/layout.h"
#include "config/setting.h"
#include "loss/outliers.h"
#include "ops/planes.h"

/* clang-format off */
#define ROBUST_LOSS_SETTING(owner, its_flags) \
    {SETTING(owner, robust_loss, FLAG, "false"), .flags = (its_flags), \
     .help = "Give little weight to patches of a photo whose colour is far from the render's, " \
             "such as passers-by."}
/* clang-format on */

/* A picture is judged by itself, so nothing lasts from step to step. */
typedef struct picture_outliers {
    buffer on_device;
    error_cell cells[OUTLIER_MAX_CELLS * OUTLIER_MAX_CELLS];
} picture_outliers;

cell_layout robust_cell_layout(const planes *picture);
uint64_t robust_picture_bytes(uint32_t width, uint32_t height);
/* Waits. A failure stays with the device. */
void robust_fade_picture(device *dev, picture_outliers *found, const planes *render,
                         const planes *target, planes *gradient);

enum {
    RAY_CELLS = 32 /* each way */
};

/* A step has few rays in each photo, so the register keeps running means of their errors. */
typedef struct ray_outliers {
    error_cell cells[RAY_CELLS * RAY_CELLS];
} ray_outliers;

float robust_ray_weight(const ray_outliers *own, const image *photo, uint32_t x, uint32_t y);
void robust_note_ray(ray_outliers *own, const image *photo, const ray_pixel *pixel);
/* Judges a photo anew, if this step is its turn. */
void robust_review_rays(ray_outliers *own, const image *photo, uint32_t place, int64_t step);

#endif
