/*
 * The loss of training: the background behind photos and renders, the comparison of a picture or of
 * rays with their photos, and the running mean that is logged.
 */
#ifndef MOTE_LOSS_TRAINING_LOSS_H
#define MOTE_LOSS_TRAINING_LOSS_H

#include "loss/image_loss.h"
#include "loss/robust.h"
#include "state/state.h"

enum background_choice {
    BACKGROUND_RANDOM,
    BACKGROUND_BLACK,
    BACKGROUND_WHITE,
    BACKGROUND_GREY,
};

#define BACKGROUND_NAMES "random|black|white"

/* The level of a plain background. Negative for a random one. */
float background_grey(int choice);
/* The first of the random colours that follow from the key, or the plain one. */
colour background_colour(int choice, uint64_t key);

typedef struct training_loss {
    device *dev;
    const loss_terms *terms; /* for pictures; NULL for rays */
    /* In the register: the sums since the mean was last restarted. */
    int64_t steps;
    buffer totals;
    void *ray_outliers; /* likewise, for each training photo; NULL unless that loss is robust */

    /* Made anew for each picture. */
    planes target, d_picture;
    photo_mask mask;
    buffer photo_bytes, scratch;
    buffer view_totals; /* of one view of a batch */
    picture_outliers outliers;

    /* Set anew for each batch of rays, for the kernels that include cl/loss/ray_loss.h. */
    ray_loss rays;
    uint64_t background_key;
} training_loss;

/* The caller keeps the recipe alive and up to date. */
bool loss_register(training_loss *loss, state_register *registry, const loss_terms *terms,
                   mote_error *err);
/* Adds what the robust loss keeps for rays. */
bool loss_register_outliers(training_loss *loss, state_register *registry, mote_error *err);
uint64_t loss_picture_bytes(uint32_t width, uint32_t height);
void loss_free_scratch(device *dev, training_loss *loss);

/* The resident photo or else the other, laid over the background and reduced by a whole factor. */
void loss_set_target(training_loss *loss, const image *photo, const device_photo *resident,
                     photo_sampling sampling, colour background);
/* Fills d_picture, and adds to the totals or, in a batch, to view_totals. */
void loss_of_picture(training_loss *loss, const planes *picture, bool is_in_batch);
/* Makes that loss robust. Waits. */
void loss_fade_outliers(training_loss *loss, const planes *picture);
/* Adds view_totals as one of a batch's views. */
void loss_add_view(training_loss *loss, uint32_t slot, uint32_t batch);

static inline ray_outliers *loss_outliers_of(const training_loss *loss, uint32_t place)
{
    return loss->ray_outliers ? (ray_outliers *)loss->ray_outliers + place : NULL;
}

/* Counts a step of so many rays, whose loss the method's backward kernel then adds. */
void loss_begin_rays(training_loss *loss, uint32_t rays, int background, uint64_t key);

/* The arguments for that kernel's RAY_LOSS_PARAMETERS, from a ray_batch. */
#define ARG_RAY_LOSS(batch, loss)                                                           \
    ARG_BUFFER(&(batch)->pixels), ARG_BUFFER(&(batch)->cameras), ARG_STRUCT(&(loss)->rays), \
        ARG_ULONG((loss)->background_key), ARG_BUFFER(&(loss)->totals),                     \
        ARG_BUFFER(&(batch)->by_ray), ARG_UINT((batch)->gradient_width)

/* Waits. The mean since the last restart: NaN for no steps, and infinite after divergence. */
bool loss_read_mean(training_loss *loss, bool restart, double *mean, mote_error *err);

#endif
