/* The parts of a training schedule that any method may have. Each is a pure function of a step. */
#ifndef MOTE_METHODS_SCHEDULE_H
#define MOTE_METHODS_SCHEDULE_H

#include "methods/method.h"
#include "ops/adam.h"

colour step_background(int choice, const training_step *step);

static inline uint32_t step_views(const training_step *step)
{
    return step->batch ? step->batch : 1;
}

/* How many of the step's views have a count that is a multiple of `every`. */
int64_t multiples_in_step(const training_step *step, int64_t every);

/* The refinements that a step which refines stands for: several, in a large batch. */
double refinements_in_step(const training_step *step, int64_t every);

/* With moments that decay for each view, whatever the batch. */
adam_rates adam_for_step(const training_step *step, double beta1, double beta2, double epsilon);

/* The place in a schedule of that length, which is either stretched over the run or not. */
int64_t schedule_position(int64_t length, bool is_stretched, const training_step *step);

/* From this share of a schedule on, steps fit the whole picture that every viewer draws. */
#define EXACT_FROM 0.85

/*
 * Training starts on reduced photos, and doubles their size at intervals. They never shrink. At
 * full size, a step may take only one pixel in pixel_stride each way. `rows` are the model's.
 */
photo_sampling step_sampling(const step_settings *settings, const training_step *step,
                             uint32_t rows);

/* An exponential fall that ends when `share` reaches one. */
double exponential_decay(double first, double last, double share);

typedef struct annealing {
    int64_t settle_after; /* in views: from then on, rates fall as one over their count's root */
    int64_t from, until;  /* in schedule steps: between them, they fall in a straight line */
    double to;
} annealing;

/* What all rates are multiplied by at a schedule step: that fall, and the root of the batch. */
double annealing_scale(annealing plan, const training_step *step, int64_t now);

#endif
