/* A batch of the caller's samples through a network, in pieces that bound its memory. */
#ifndef MOTE_NETWORKS_PASSES_H
#define MOTE_NETWORKS_PASSES_H

#include "networks/network.h"

bool network_forward(network *net, size_t count, const float *inputs, float *outputs,
                     mote_error *err);

/* These two add to the gradient by the parameters. `d_inputs` may be NULL. */
bool network_backward(network *net, size_t count, const float *inputs, const float *d_outputs,
                      float *d_inputs, mote_error *err);
bool network_compare(network *net, size_t count, const float *inputs, const float *targets,
                     mote_loss loss, double *value, mote_error *err);

#endif
