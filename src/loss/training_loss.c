#include "loss/training_loss.h"

#include "base/random.h"
#include "ops/rows.h"

#include <math.h>

/* A step's loss is under 4, so the total holds 2^27 steps even at the worst. */
#define UNITS_PER_MEAN_RAY_LOSS 0x1p34

float background_grey(int choice)
{
    static const float greys[] = {[BACKGROUND_RANDOM] = -1,
                                  [BACKGROUND_BLACK] = 0,
                                  [BACKGROUND_WHITE] = 1,
                                  [BACKGROUND_GREY] = 0.5F};
    return greys[choice];
}

colour background_colour(int choice, uint64_t key)
{
    float grey = background_grey(choice);
    if (grey >= 0)
        return (colour){grey, grey, grey, 0};
    return (colour){random_uniform(key, 0), random_uniform(key, 1), random_uniform(key, 2), 0};
}

bool loss_register(training_loss *loss, state_register *registry, const loss_terms *terms,
                   mote_error *err)
{
    *loss = (training_loss){.dev = registry->dev, .terms = terms};
    const state_array arrays[] = {
        {"loss.steps", TENSOR_I64, 1, 1, .training_only = true, .on_host = &loss->steps},
        {"loss.totals", TENSOR_I64, 1, terms ? LOSS_TOTALS : RAY_LOSS_CELLS, .training_only = true,
         .on_device = &loss->totals},
    };
    return state_add(registry, arrays, 2, err);
}

bool loss_register_outliers(training_loss *loss, state_register *registry, mote_error *err)
{
    const state_array array = {"loss.outliers",       TENSOR_U16,
                               STATE_PHOTO_ROWS,      sizeof(ray_outliers) / sizeof(short),
                               .training_only = true, .on_host = (void *)&loss->ray_outliers};
    return state_add(registry, &array, 1, err);
}

uint64_t loss_picture_bytes(uint32_t width, uint32_t height)
{
    /* The photo, the target, the gradient, and SSIM's. */
    return planes_bytes(width, height, 1 + 3 + 3 + LOSS_SCRATCH_PLANES) +
           robust_picture_bytes(width, height);
}

void loss_free_scratch(device *dev, training_loss *loss)
{
    buffer_free(dev, &loss->target.data);
    buffer_free(dev, &loss->d_picture.data);
    buffer_free(dev, &loss->photo_bytes);
    buffer_free(dev, &loss->scratch);
    buffer_free(dev, &loss->view_totals);
    buffer_free(dev, &loss->outliers.on_device);
}

void loss_set_target(training_loss *loss, const image *photo, const device_photo *resident,
                     photo_sampling sampling, colour background)
{
    loss->mask = resident ? planes_from_device_photo(loss->dev, &loss->target, resident, sampling,
                                                     background)
                          : planes_from_photo(loss->dev, &loss->target, photo, sampling, background,
                                              &loss->photo_bytes);
}

/* A masked pixel of the target takes the picture's value, and passes no gradient. */
void loss_of_picture(training_loss *loss, const planes *picture, bool is_in_batch)
{
    device *dev = loss->dev;
    planes_mask(dev, &loss->target, &loss->mask, picture);
    buffer *totals = is_in_batch ? &loss->view_totals : &loss->totals;
    if (is_in_batch) {
        buffer_reserve(dev, totals, LOSS_TOTALS_BYTES);
        buffer_clear(dev, totals, LOSS_TOTALS_BYTES);
    } else {
        loss->steps++;
    }
    loss_differentiate(dev, picture, &loss->target, loss->terms, totals, &loss->d_picture,
                       &loss->scratch);
    planes_mask(dev, &loss->d_picture, &loss->mask, NULL);
}

void loss_fade_outliers(training_loss *loss, const planes *picture)
{
    robust_fade_picture(loss->dev, &loss->outliers, picture, &loss->target, &loss->d_picture);
}

void loss_add_view(training_loss *loss, uint32_t slot, uint32_t batch)
{
    rows_add_to_fixed_mean(loss->dev, &loss->totals, &loss->view_totals, LOSS_TOTALS, batch,
                           LOSS_NON_FINITE_BLOCKS);
    loss->steps += slot == 0;
}

void loss_begin_rays(training_loss *loss, uint32_t rays, int background, uint64_t key)
{
    loss->steps++;
    loss->rays = (ray_loss){.grey = background_grey(background),
                            .units_per_loss = (float)(UNITS_PER_MEAN_RAY_LOSS / rays)};
    loss->background_key = key;
}

/* Infinite if any term was not finite. */
static bool read_sum(const training_loss *loss, double *sum, mote_error *err)
{
    if (loss->terms) {
        loss_sums sums;
        TRY(loss_read(loss->dev, &loss->totals, &sums, err));
        *sum = sums.is_finite ? loss_value(loss->terms, &sums) : INFINITY;
        return true;
    }
    int64_t cells[RAY_LOSS_CELLS];
    TRY(buffer_read(loss->dev, &loss->totals, 0, cells, sizeof cells, err));
    *sum =
        cells[RAY_LOSS_FAULTS] ? INFINITY : (double)cells[RAY_LOSS_SUM] / UNITS_PER_MEAN_RAY_LOSS;
    return true;
}

bool loss_read_mean(training_loss *loss, bool restart, double *mean, mote_error *err)
{
    double sum;
    TRY(read_sum(loss, &sum, err));
    *mean = isinf(sum) ? sum : loss->steps ? sum / (double)loss->steps : NAN;
    if (restart) {
        buffer_clear(loss->dev, &loss->totals,
                     (loss->terms ? LOSS_TOTALS : RAY_LOSS_CELLS) * sizeof(int64_t));
        loss->steps = 0;
    }
    return true;
}
