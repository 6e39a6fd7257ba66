/*
 * A training step: pose, render, exposure, loss, backward, update. Only render, backward and update
 * are the method's. There are two drivers, for a whole picture and for a batch of rays.
 */
#ifndef MOTE_TRAIN_STEP_H
#define MOTE_TRAIN_STEP_H

#include "methods/method.h"

/* All up to the update. The step's photos may go after buffer_finish_uploads(). */
bool step_gradients(method_host *host, const training_step *step, mote_error *err);
/* Updates the model, and the corrections. If those learn on the host, it waits. */
void step_update(method_host *host, const training_step *step);

/* Parts of those: planning and casting the rays of a step, and updating the corrections alone. */
bool step_cast_rays(method_host *host, const training_step *step, mote_error *err);
void step_update_corrections(method_host *host, const training_step *step);

#endif
