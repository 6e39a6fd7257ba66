#include "methods/schedule.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"

#include <math.h>

/* With fewer, a stride costs more in quality than it saves in time. */
#define LEAST_STRIDED_PIXELS 20000
/* Beyond this, the model's rows take most of a step, and each gets too few pixels. */
#define MOST_ROWS_PER_PIXEL 4.0

colour step_background(int choice, const training_step *step)
{
    return background_colour(choice, random_key(step->seed, step->views_seen, "background"));
}

int64_t multiples_in_step(const training_step *step, int64_t every)
{
    uint64_t first = (uint64_t)step->index;
    return (int64_t)(divide_up(first + step_views(step), (uint64_t)every) -
                     divide_up(first, (uint64_t)every));
}

double refinements_in_step(const training_step *step, int64_t every)
{
    return (double)MAX(multiples_in_step(step, every), 1);
}

adam_rates adam_for_step(const training_step *step, double beta1, double beta2, double epsilon)
{
    double views = step_views(step);
    return adam_rates_at((double)step->index / views + 1, portable_pow(beta1, views),
                         portable_pow(beta2, views), epsilon);
}

int64_t schedule_position(int64_t length, bool is_stretched, const training_step *step)
{
    /* The nudge keeps n / N * N from rounding down to n - 1. */
    return is_stretched ? (int64_t)(step->progress * (double)length + 1e-6) : step->index;
}

static uint32_t step_downscale(const step_settings *settings, const training_step *step)
{
    training_step furthest = *step;
    furthest.progress = MAX(step->progress, step->furthest_progress);
    int64_t now = schedule_position(settings->schedule_steps, settings->scale_schedule, &furthest);
    int64_t halvings = MAX(settings->num_downscales - now / settings->resolution_schedule, 0);
    return camera_usable_factor(step->cam, 1U << halvings);
}

static uint32_t step_stride(const step_settings *settings, const training_step *step, uint32_t rows)
{
    int64_t now = schedule_position(settings->schedule_steps, settings->scale_schedule, step);
    if ((double)now / (double)settings->schedule_steps >= EXACT_FROM)
        return 1;
    double least_pixels = MAX(rows / MOST_ROWS_PER_PIXEL, LEAST_STRIDED_PIXELS);
    double most = sqrt((double)step->cam->width * step->cam->height / least_pixels);
    return camera_usable_factor(step->cam, (uint32_t)MIN((double)settings->pixel_stride, most));
}

photo_sampling step_sampling(const step_settings *settings, const training_step *step,
                             uint32_t rows)
{
    uint32_t factor = step_downscale(settings, step);
    if (factor > 1)
        return box_filter(factor);
    /* Each epoch moves a photo's samples along a diagonal, so that all its pixels take turns. */
    uint32_t stride = step_stride(settings, step, rows);
    uint64_t turn = step->views_seen / MAX(step->training_views, 1) + step->view;
    return (photo_sampling){1, stride, (uint32_t)(turn % stride),
                            (uint32_t)((turn + turn / stride) % stride)};
}

double exponential_decay(double first, double last, double share)
{
    share = MIN(share, 1);
    return portable_pow(first, 1 - share) * portable_pow(last, share);
}

double annealing_scale(annealing plan, const training_step *step, int64_t now)
{
    int64_t index = step->index;
    double length = (double)MAX(plan.until - plan.from, 1);
    double done = MIN((double)MAX(now - plan.from, 0) / length, 1);
    bool settles = plan.settle_after && index > plan.settle_after;
    double settled = settles ? sqrt((double)plan.settle_after / (double)index) : 1;
    return settled * (1 - done * (1 - plan.to)) * sqrt(step_views(step));
}
