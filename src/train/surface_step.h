/* What the terms of loss/surface_loss.h add to a step on a picture. */
#ifndef MOTE_TRAIN_SURFACE_STEP_H
#define MOTE_TRAIN_SURFACE_STEP_H

#include "methods/method.h"
#include "run/data.h"

/* Gives a view its depth map and its neighbour, if its terms need them. Release it either way. */
bool surface_step_acquire(method_host *host, run_data *data, training_step *view, mote_error *err);
void surface_step_release(run_data *data, training_step *view);

/* Those in force, for which the step has what they need. */
surface_terms surface_step_terms(const method_host *host, const training_step *step);
/* Before the view's own render: draws the neighbour, and makes room for the wider gradient. */
bool surface_step_begin(method_host *host, const training_step *step, uint32_t factor,
                        colour background, mote_error *err);
/* After the gradient by the colours is complete. */
void surface_step_differentiate(method_host *host, const training_step *step, const camera *cam,
                                const planes *render);

#endif
